# The layers, lowest first. Each links only layers above it in this list.
foreach(layer support kernels algebra metrics vision model training methods store evaluation sql)
  add_subdirectory(${layer})
endforeach()
if(FACE_SANITIZE)
  # Instrumented loops cannot be vectorised, as the kernels ask.
  target_compile_options(face_kernels PRIVATE -Wno-pass-failed)
endif()

add_library(face_core MODULE entry.cpp)
target_link_libraries(face_core PRIVATE face_sql)
# Undefined symbols are errors, which catches a direct call into SQLite. Sanitizers leave some.
target_link_options(face_core PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
                    $<$<NOT:$<BOOL:${FACE_SANITIZE}>>:LINKER:-z,defs>)

add_library(face MODULE stub.cpp)
target_include_directories(face SYSTEM PRIVATE ${SQLite3_INCLUDE_DIRS})
target_link_libraries(face PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(face face_core)
set_target_properties(face PROPERTIES PREFIX "")
set_target_properties(face face_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
