# libevscope-runtime needs only libc and pthreads, so it carries the little that it shares.
file(GLOB own_sources CONFIGURE_DEPENDS *.c)
set(runtime_sources ${own_sources} ${common_sources}) # for copies under other sanitizers

add_library(evscope_runtime_objects OBJECT ${own_sources})
target_include_directories(evscope_runtime_objects PRIVATE ../../include ..)
add_public_library(evscope_runtime FILE evscope-runtime EXPORT runtime
  DESCRIPTION "GHC's eventlog, GC statistics and ticky counters for any language runtime"
  OBJECTS evscope_runtime_objects evscope_common_objects
  NEEDS -pthread)

foreach(program runtime_cost synthetic_log)
  add_executable(${program} ${PROJECT_SOURCE_DIR}/bench/${program}.c)
  target_link_libraries(${program} PRIVATE evscope_runtime_static)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endforeach()

add_subdirectory(boehm)
