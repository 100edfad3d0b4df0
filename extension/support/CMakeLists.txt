pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
face_layer(support fmt::fmt nlohmann_json::nlohmann_json PkgConfig::utf8proc PkgConfig::xxhash
           Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(face_support PUBLIC FACE_VERSION="${PROJECT_VERSION}")
target_include_directories(face_support PUBLIC ${PROJECT_SOURCE_DIR}/extension ${PROJECT_SOURCE_DIR})
