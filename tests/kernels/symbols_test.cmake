# Fails if code compiled for a faster instruction set could be linked in place of portable code:
# every function that OBJECTS export must be in their own, renamed, Eigen namespace.
execute_process(COMMAND ${NM} --defined-only --extern-only ${OBJECTS}
                OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
if(NOT symbols MATCHES "_matrix_routines")
  message(FATAL_ERROR "no matrix routines in ${OBJECTS}")
endif()
string(REGEX MATCHALL " [TW] [^\n]+" functions "${symbols}")
list(FILTER functions EXCLUDE REGEX "Eigen_avx|__clang_call_terminate")
if(functions)
  message(FATAL_ERROR "shared with portable code: ${functions}")
endif()
