# The exporters: SQLite, and protobuf-c for pprof.
pkg_check_modules(EXPORT_DEPENDENCIES REQUIRED IMPORTED_TARGET sqlite3>=3.38 libprotobuf-c)
find_program(PROTOC_C protoc-c REQUIRED)

# Generated while configuring, so that the linter finds the header without a build.
set(pprof_proto ${PROJECT_SOURCE_DIR}/src/export/pprof.proto)
set(pprof_folder ${PROJECT_BINARY_DIR}/generated/pprof)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pprof_proto})
if(${pprof_proto} IS_NEWER_THAN ${pprof_folder}/pprof.pb-c.c)
  file(MAKE_DIRECTORY ${pprof_folder})
  execute_process(COMMAND ${PROTOC_C} --c_out=${pprof_folder} pprof.proto
                  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/src/export RESULT_VARIABLE pprof_failure)
  if(pprof_failure)
    message(FATAL_ERROR "protoc-c could not compile ${pprof_proto}")
  endif()
endif()

target_sources(evscope_objects PRIVATE ${pprof_folder}/pprof.pb-c.c)
target_include_directories(evscope_objects SYSTEM PRIVATE ${pprof_folder})
target_link_libraries(evscope_objects PUBLIC PkgConfig::EXPORT_DEPENDENCIES)
