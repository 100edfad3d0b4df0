# The report's style sheet is embedded as one string literal, and its pictures by Nettle's base64.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS render/style.css)
file(READ render/style.css style)
file(CONFIGURE OUTPUT style.inc CONTENT "R\"css(@style@)css\"\n" @ONLY)
target_include_directories(sqlite-face PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
pkg_check_modules(nettle REQUIRED IMPORTED_TARGET nettle)
target_link_libraries(sqlite-face PRIVATE PkgConfig::nettle)
