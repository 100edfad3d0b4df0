# The layers, lowest first. Each links only layers above it in this list.
foreach(layer support kernels metrics vision methods store sql)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${layer}/CMakeLists.txt)
    add_subdirectory(${layer})
  endif()
endforeach()
