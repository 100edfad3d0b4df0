file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(face_sql OBJECT ${sources})
target_link_libraries(face_sql PUBLIC face_evaluation)
face_unify(face_sql)
