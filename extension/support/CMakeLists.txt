pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
face_layer(support fmt::fmt nlohmann_json::nlohmann_json PkgConfig::xxhash Threads::Threads)
target_include_directories(face_support PUBLIC ${PROJECT_SOURCE_DIR}/extension ${PROJECT_SOURCE_DIR})
