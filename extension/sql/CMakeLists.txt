file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(face_sql OBJECT ${sources})
target_link_libraries(face_sql PUBLIC face_store)
set_source_files_properties(setup.cpp PROPERTIES COMPILE_DEFINITIONS FACE_VERSION="${PROJECT_VERSION}")
