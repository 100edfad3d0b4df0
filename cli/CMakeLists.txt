find_package(CLI11 2.1 REQUIRED)

# Commands register themselves, so a new one is one file.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(sqlite-face ${sources})
target_link_libraries(sqlite-face PRIVATE face_sql face_loader CLI11::CLI11 SQLite3::SQLite3)
target_compile_options(sqlite-face PRIVATE -O1)
face_unify(sqlite-face)
set_target_properties(sqlite-face PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

file(GLOB extra_settings CONFIGURE_DEPENDS *.cmake)
foreach(settings IN LISTS extra_settings)
  include(${settings})
endforeach()
