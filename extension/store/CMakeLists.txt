# Embeds the named SQL files as one string literal, in the file `output`.
function(embed_sql output)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  set(sql "")
  foreach(path IN LISTS ARGN)
    file(READ ${path} text)
    string(APPEND sql "${text}")
  endforeach()
  file(CONFIGURE OUTPUT ${output} CONTENT "R\"sql(@sql@)sql\"\n" @ONLY)
endfunction()

file(GLOB schema_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/schema/*.sql)
embed_sql(schema.inc ${schema_files})
embed_sql(from_format_1.inc ${PROJECT_SOURCE_DIR}/schema/migrations/from_format_1.sql)

face_layer(store face_methods)
# SQLite's headers only: every call goes through the host's API table.
target_include_directories(face_store SYSTEM PUBLIC ${SQLite3_INCLUDE_DIRS})
target_include_directories(face_store PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
