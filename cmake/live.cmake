# Generated while configuring, so that the linter finds the header in a tree that was never built.
find_program(PROTOC_C protoc-c REQUIRED)
pkg_check_modules(PROTOBUF_C REQUIRED IMPORTED_TARGET libprotobuf-c)
pkg_check_modules(CURL REQUIRED libcurl) # for its headers; it is loaded when a push begins

set(otlp_proto ${PROJECT_SOURCE_DIR}/src/live/otlp.proto)
set(otlp_folder ${PROJECT_BINARY_DIR}/generated/otlp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${otlp_proto})
if(${otlp_proto} IS_NEWER_THAN ${otlp_folder}/otlp.pb-c.c)
  file(MAKE_DIRECTORY ${otlp_folder})
  execute_process(COMMAND ${PROTOC_C} --c_out=${otlp_folder} otlp.proto
                  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/src/live RESULT_VARIABLE otlp_failed)
  if(otlp_failed)
    message(FATAL_ERROR "protoc-c could not compile ${otlp_proto}")
  endif()
endif()

target_sources(evscope_objects PRIVATE ${otlp_folder}/otlp.pb-c.c)
target_include_directories(evscope_objects SYSTEM PRIVATE ${otlp_folder} ${CURL_INCLUDE_DIRS})
target_link_libraries(evscope_objects PUBLIC PkgConfig::PROTOBUF_C)
