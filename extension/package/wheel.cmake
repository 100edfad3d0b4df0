# What the wheel holds. All lies in the Python package, apart from the launcher on the PATH.
add_executable(launcher extension/package/launcher.cpp)
target_compile_definitions(launcher PRIVATE FACE_VERSION="${SKBUILD_PROJECT_VERSION}")
install(PROGRAMS $<TARGET_FILE:launcher> DESTINATION ${SKBUILD_SCRIPTS_DIR} RENAME sqlite-face)
install(TARGETS face face_core sqlite-face DESTINATION sqlite_face)
face_install_openvino(sqlite_face)
install(FILES ${cascade_notices} DESTINATION ${SKBUILD_METADATA_DIR}/licenses)

if(NOT FACE_BUNDLE)
  return()
endif()

# auditwheel cannot see the libraries that the command line opens on use. They go beside it, under
# the names that it asks for, and auditwheel adds what they need in turn.
get_directory_property(matio_file DIRECTORY loader DEFINITION matio_file)
install(FILES ${matio_file} DESTINATION sqlite_face RENAME ${matio_soname})
install(FILES ${FACE_BUNDLE}/libarchive.so.13 ${FACE_BUNDLE}/libcurl.so.4 DESTINATION sqlite_face)
set_target_properties(sqlite-face PROPERTIES INSTALL_RPATH $ORIGIN)
