function(face_install_openvino destination)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/openvino DESTINATION ${destination}
          PATTERN include EXCLUDE PATTERN sanitizers EXCLUDE)
endfunction()

get_directory_property(cascade_notices DIRECTORY extension/vision DEFINITION cascade_notices)
get_directory_property(matio_soname DIRECTORY loader DEFINITION matio_soname)

if(FACE_PORTABLE)
  include(extension/package/portable.cmake)
endif()

if(SKBUILD)
  include(extension/package/wheel.cmake)
else()
  include(extension/package/system.cmake)
endif()
