# Eigen picks its vector instructions at compile time, so eigen_routines.cpp, which face_kernels
# already holds in portable form, is compiled again for each faster instruction set.
#
# The linker keeps one copy of each inline function, and must never hand a portable caller one of
# these copies. So Eigen's namespace is renamed, and the standard library's small functions are
# inlined away in every build type. A test checks that nothing else is shared.
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
  return()
endif()

set(flags_avx2 -mavx2 -mfma)
set(flags_avx512 -mavx512f -mavx512dq -mavx512vl -mfma)
foreach(set avx2 avx512)
  add_library(face_matrix_${set} OBJECT eigen_routines.cpp)
  target_link_libraries(face_matrix_${set} PRIVATE face_support Eigen3::Eigen)
  # Eigen's shortcut for tiny products rounds according to where its result lies in memory.
  target_compile_definitions(face_matrix_${set} PRIVATE
    FACE_MATRIX_ROUTINES=${set}_matrix_routines Eigen=Eigen_${set} NDEBUG
    EIGEN_GEMM_TO_COEFFBASED_THRESHOLD=0)
  target_compile_options(face_matrix_${set} PRIVATE
    ${flags_${set}} -O2 -ffp-contract=off -fno-math-errno -fno-sanitize=all)
  target_sources(face_kernels PRIVATE $<TARGET_OBJECTS:face_matrix_${set}>)
  if(FACE_TESTS)
    add_test(NAME matrix_symbols_${set} COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM}
      -DOBJECTS=$<TARGET_OBJECTS:face_matrix_${set}>
      -P ${PROJECT_SOURCE_DIR}/tests/kernels/symbols_test.cmake)
  endif()
endforeach()
