file(GLOB schema_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/schema/*.sql)
face_embed(schema.inc ${schema_files})
face_embed(from_format_1.inc ${PROJECT_SOURCE_DIR}/schema/migrations/from_format_1.sql)

face_layer(store face_methods)
# SQLite's headers only: every call goes through the host's API table.
target_include_directories(face_store SYSTEM PUBLIC ${SQLite3_INCLUDE_DIRS})
target_include_directories(face_store PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
