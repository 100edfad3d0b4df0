# One GoogleTest program per layer, from tests/<layer>/*.cpp. SQL and the command line are tested
# from Python, through the real face.so and sqlite-face.
find_package(GTest REQUIRED)
include(GoogleTest)

foreach(layer support kernels metrics vision methods loader)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  if(sources)
    add_executable(${layer}_test ${sources})
    target_compile_options(${layer}_test PRIVATE -O1)
    target_link_libraries(${layer}_test PRIVATE face_${layer} GTest::gmock GTest::gtest_main)
    face_unify(${layer}_test)
    gtest_discover_tests(${layer}_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} DISCOVERY_MODE PRE_TEST
                         DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
  endif()
endforeach()

add_subdirectory(fuzz)

# A program looks for OpenVINO beside itself.
file(CREATE_LINK ${PROJECT_BINARY_DIR}/openvino ${CMAKE_CURRENT_BINARY_DIR}/openvino SYMBOLIC)
