# libevscope-runtime needs only libc and pthreads, so it compiles in the little that it shares.
file(GLOB runtime_sources CONFIGURE_DEPENDS *.c ../format/rts_*.c)
foreach(shared base/buffer base/bytes base/error format/encode format/schema)
  list(APPEND runtime_sources ${PROJECT_SOURCE_DIR}/src/${shared}.c)
endforeach()

add_library(evscope_runtime_objects OBJECT ${runtime_sources})
target_include_directories(evscope_runtime_objects PRIVATE ../../include ..)

foreach(kind static shared)
  string(TOUPPER ${kind} KIND)
  add_library(evscope_runtime_${kind} ${KIND} $<TARGET_OBJECTS:evscope_runtime_objects>)
  target_include_directories(evscope_runtime_${kind} INTERFACE ../../include)
  target_link_libraries(evscope_runtime_${kind} PUBLIC Threads::Threads)
  set_target_properties(evscope_runtime_${kind} PROPERTIES OUTPUT_NAME evscope-runtime
    ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endforeach()
set_target_properties(evscope_runtime_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

foreach(program runtime_cost synthetic_log)
  add_executable(${program} ${PROJECT_SOURCE_DIR}/bench/${program}.c)
  target_link_libraries(${program} PRIVATE evscope_runtime_static)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endforeach()

add_subdirectory(boehm)
