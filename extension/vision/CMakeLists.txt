# Debian ships OpenCV's CMake files only with libopencv-dev, which installs every module.
find_path(opencv_headers opencv2/core.hpp PATH_SUFFIXES opencv4 REQUIRED)
foreach(module objdetect imgproc core)
  if(FACE_PORTABLE)
    find_library(opencv_${module} libopencv_${module}.a REQUIRED)
  else()
    find_library(opencv_${module} opencv_${module} REQUIRED)
  endif()
  list(APPEND opencv ${opencv_${module}})
endforeach()

# The cascades are compiled in. Each opens with its licence, which is installed with the product.
find_path(opencv_cascades haarcascade_eye.xml REQUIRED
          PATHS ${opencv_headers}/../../share/opencv4/haarcascades)
set(cascade_notices ${CMAKE_CURRENT_BINARY_DIR}/haar-cascades.txt)
file(WRITE ${cascade_notices} "")
foreach(cascade frontalface_alt2 profileface eye lefteye_2splits)
  set(path ${opencv_cascades}/haarcascade_${cascade}.xml)
  face_embed(${cascade}.inc ${path})
  file(READ ${path} opening LIMIT 8000)
  string(REGEX MATCH "<!--.*-->" notice "${opening}")
  file(APPEND ${cascade_notices} "haarcascade_${cascade}.xml\n${notice}\n\n")
endforeach()

# The codecs themselves, since opencv_imgcodecs takes a tenth of a second to load, prints on
# stderr and accepts files that are cut short.
find_package(BZip2 REQUIRED)
pkg_check_modules(codecs REQUIRED IMPORTED_TARGET
                  libexif libgif libjpeg libpng libtiff-4>=4.5 libwebp libwebpdemux stb)
pkg_check_modules(heif REQUIRED libheif>=1.13)  # for its header: formats/heif.cpp loads it on use
pkg_check_modules(nettle REQUIRED IMPORTED_TARGET nettle)
find_package(tinyobjloader REQUIRED)

# Only OpenVINO's headers: its libraries are loaded when a network first runs.
set(openvino ${PROJECT_BINARY_DIR}/openvino)
set(fetcher ${CMAKE_CURRENT_SOURCE_DIR}/networks/fetch_openvino.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${fetcher})
file(SHA256 ${fetcher} fetcher_checksum)
if(NOT EXISTS ${openvino}/include/${fetcher_checksum})
  find_program(Python_EXECUTABLE python3 HINTS /usr/bin REQUIRED)
  file(REMOVE_RECURSE ${openvino})
  execute_process(COMMAND ${Python_EXECUTABLE} ${fetcher} ${openvino} COMMAND_ERROR_IS_FATAL ANY)
  file(TOUCH ${openvino}/include/${fetcher_checksum})
endif()

face_layer(vision face_kernels Eigen3::Eigen ${opencv} BZip2::BZip2 PkgConfig::codecs
           PkgConfig::nettle tinyobjloader::tinyobjloader ${CMAKE_DL_LIBS})
target_include_directories(face_vision SYSTEM PUBLIC ${opencv_headers})
target_include_directories(face_vision SYSTEM PRIVATE ${openvino}/include ${CMAKE_CURRENT_BINARY_DIR})
