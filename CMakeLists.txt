cmake_minimum_required(VERSION 4.4)
project(sqlite-face VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Face verification across pose, inside SQLite")

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "sqlite-face needs GCC 16 or later, and ${CMAKE_CXX_COMPILER} is "
                      "${CMAKE_CXX_COMPILER_VERSION}. Name a newer one in CXX, and delete "
                      "${PROJECT_BINARY_DIR}.")
endif()

option(FACE_TESTS "Build the tests" OFF)
option(FACE_WERROR "Treat compiler warnings as errors" OFF)
set(FACE_SANITIZE "" CACHE STRING "address (with UBSan and the fuzzers) or thread; needs clang")
option(FACE_PORTABLE "For packages: link OpenCV and the C++ library statically" OFF)
set(FACE_BUNDLE "" CACHE PATH "For `./run package`: the folder of libraries rebuilt for the wheel")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)  # there are none, and looking would preprocess every unit again
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${FACE_WERROR}>:-Werror>)
add_link_options(LINKER:--as-needed)
if(FACE_SANITIZE)
  include(tests/fuzz/sanitize.cmake)
endif()

find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(PkgConfig REQUIRED)
find_package(SQLite3 3.40 REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

# Compiles the sources of each folder as one unit, since most of a file's time goes into the
# templates of its headers. Names in unnamed namespaces must therefore differ within a folder.
function(face_unify target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# Builds the current folder's sources as the static library face_<name>, linked with the rest.
function(face_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(face_${name} STATIC ${sources})
  target_link_libraries(face_${name} PUBLIC ${ARGN})
  face_unify(face_${name})
endfunction()

# Writes the named files' text as one string literal, for the current folder's code to include.
function(face_embed output)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  set(whole "")
  foreach(path IN LISTS ARGN)
    file(READ ${path} text)
    string(APPEND whole "${text}")
  endforeach()
  file(CONFIGURE OUTPUT ${output} CONTENT "R\"text(@whole@)text\"\n" @ONLY)
endfunction()

enable_testing()
add_subdirectory(extension)
add_subdirectory(loader)
add_subdirectory(cli)
include(extension/package/install.cmake)

if(FACE_TESTS)
  add_subdirectory(tests)
endif()
