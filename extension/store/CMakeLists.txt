# The schema is embedded as one string literal.
file(GLOB schema_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/schema/*.sql)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${schema_files})
set(schema "")
foreach(path IN LISTS schema_files)
  file(READ ${path} text)
  string(APPEND schema "${text}")
endforeach()
file(CONFIGURE OUTPUT schema.inc CONTENT "R\"sql(@schema@)sql\"\n" @ONLY)

face_layer(store face_kernels face_methods face_vision face_metrics)
# SQLite's headers only: every call goes through the host's API table.
target_include_directories(face_store SYSTEM PUBLIC ${SQLite3_INCLUDE_DIRS})
target_include_directories(face_store PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
