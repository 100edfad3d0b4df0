# One build serves the fuzzers and the sanitized SQL tests. ASan's runtime is a shared library, so
# that it can be preloaded into Python and the sqlite3 shell.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  message(FATAL_ERROR "FACE_SANITIZE needs clang: see .ci/sanitize.sh")
endif()

if(FACE_SANITIZE STREQUAL "thread")
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -gline-tables-only -DNDEBUG")
  add_compile_options(-fsanitize=thread)
  add_link_options(-fsanitize=thread)
  return()
endif()

# Without NDEBUG, so Eigen checks shapes as the standard library checks indexes.
set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1 -D_GLIBCXX_ASSERTIONS")
add_compile_options(
  -fsanitize=address,undefined -fno-sanitize-recover=all
  # These would slow the build and the tests severalfold, for faults that ASan finds anyway.
  -fno-sanitize=null,object-size,pointer-overflow,vptr,function
  # The coverage that libFuzzer needs, without its costly call at every comparison.
  -fsanitize-coverage=inline-8bit-counters,pc-table)

execute_process(COMMAND ${CMAKE_CXX_COMPILER} --print-runtime-dir
                OUTPUT_VARIABLE runtime_folder OUTPUT_STRIP_TRAILING_WHITESPACE)
add_link_options(-fsanitize=address,undefined -shared-libasan LINKER:-rpath,${runtime_folder})
