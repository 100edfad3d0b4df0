# Packages go to machines whose C++ library is older than the compiler's, so they hold their own,
# privately. OpenCV throws exceptions at our code, and so must use the same one.
add_library(opencv_alone OBJECT extension/package/opencv_alone.cpp)
target_include_directories(opencv_alone SYSTEM PRIVATE ${opencv_headers})
target_link_libraries(face_vision PUBLIC tbb z)
foreach(target face_core sqlite-face)
  target_link_libraries(${target} PRIVATE opencv_alone)
  target_link_options(${target} PRIVATE
                      -static-libstdc++ LINKER:--exclude-libs,libstdc++.a LINKER:--gc-sections)
endforeach()
