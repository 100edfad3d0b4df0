# One libFuzzer program per *_fuzzer.cpp (docs/development.md). Builds that cannot link libFuzzer
# still compile them, so that they never fall behind the code.
add_library(face_fuzzing STATIC blob.cpp folder.cpp host.cpp)
target_link_libraries(face_fuzzing PUBLIC face_support SQLite3::SQLite3)
set_source_files_properties(host.cpp PROPERTIES
                            COMPILE_DEFINITIONS FACE_EXTENSION="${PROJECT_BINARY_DIR}/face.so")

file(GLOB sources CONFIGURE_DEPENDS *_fuzzer.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM fuzzer)
  if(FACE_SANITIZE)
    add_executable(${fuzzer} ${source})
    # By name, since -fsanitize=fuzzer links libstdc++ ahead of ASan, which must come first.
    target_link_libraries(${fuzzer} PRIVATE
                          ${runtime_folder}/libclang_rt.fuzzer-${CMAKE_SYSTEM_PROCESSOR}.a)
    add_dependencies(${fuzzer} face)
  else()
    add_library(${fuzzer} OBJECT ${source})
  endif()
  target_link_libraries(${fuzzer} PRIVATE face_fuzzing face_loader)
endforeach()
