# Each page's style sheet is embedded as one string literal, and its pictures by Nettle's base64.
face_embed(style.inc render/style.css)
face_embed(people.inc render/people/people.css)
target_include_directories(sqlite-face PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
pkg_check_modules(nettle REQUIRED IMPORTED_TARGET nettle)
target_link_libraries(sqlite-face PRIVATE PkgConfig::nettle)
