# OTLP: protobuf-c, and the headers of libcurl, which is loaded when a push begins.
include(${CMAKE_CURRENT_LIST_DIR}/protobuf.cmake)
pkg_check_modules(CURL REQUIRED libcurl)
target_include_directories(evscope_objects SYSTEM PRIVATE ${CURL_INCLUDE_DIRS})
add_protobuf(live otlp)
