# Only libcurl's header: download.cpp loads the library when it is needed.
find_path(curl_headers curl/curl.h REQUIRED)
target_include_directories(sqlite-face SYSTEM PRIVATE ${curl_headers})
target_link_libraries(sqlite-face PRIVATE ${CMAKE_DL_LIBS})
