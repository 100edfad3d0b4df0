# What `cmake --install` and the Debian package install, and where.
install(TARGETS face face_core DESTINATION lib/sqlite-face)
face_install_openvino(lib/sqlite-face)
install(TARGETS sqlite-face DESTINATION bin)
install(DIRECTORY docs DESTINATION share/doc/sqlite-face)
install(FILES README.md ${cascade_notices} DESTINATION share/doc/sqlite-face)
install(FILES LICENSE DESTINATION share/doc/sqlite-face RENAME copyright)
if(FACE_PORTABLE)
  install(FILES /usr/share/doc/libopencv-core-dev/copyright DESTINATION share/doc/sqlite-face
          RENAME opencv.txt)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "the sqlite-face authors")
set(CPACK_PACKAGE_DESCRIPTION
    "A loadable SQLite extension that keeps photos, landmarks and trained models as
tables, compares faces and reports error rates, with its command line.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# What dpkg-shlibdeps cannot see: libraries opened on use, and the oldest host.
string(REPLACE ".so." "" matio_package ${matio_soname})
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "libarchive13, libcurl4, libtbb12, ${matio_package}, libsqlite3-0 (>= 3.40.0)")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates, libheif1")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS sqlite3)
include(CPack)
