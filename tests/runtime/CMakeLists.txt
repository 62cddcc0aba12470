# These link libevscope-runtime beside libevscope, and read back what they post.
add_library(runtime_support STATIC support.c)
target_link_libraries(runtime_support PUBLIC test_support evscope_runtime_static)
foreach(name events gc ticky)
  add_executable(test_runtime_${name} test_${name}.c)
  target_link_libraries(test_runtime_${name} PRIVATE runtime_support)
  add_test(NAME runtime/test_${name} COMMAND test_runtime_${name})
endforeach()

# cli/test_runtime.py compares what this reports with what evscope finds in its log.
add_executable(random_run random_run.c)
target_link_libraries(random_run PRIVATE runtime_support)

# ThreadSanitizer excludes the other sanitizers, so this test has its own copy of the library.
get_directory_property(runtime_sources DIRECTORY ../../src/runtime DEFINITION runtime_sources)
add_executable(test_runtime_threads test_threads.c ${runtime_sources})
target_include_directories(test_runtime_threads PRIVATE .. ../../include ../../src)
target_compile_options(test_runtime_threads PRIVATE -fno-sanitize=all -fsanitize=thread)
target_link_options(test_runtime_threads PRIVATE -fno-sanitize=all -fsanitize=thread)
target_link_libraries(test_runtime_threads PRIVATE Threads::Threads PkgConfig::CMOCKA)
add_test(NAME runtime/test_threads COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/fixed-addresses
                                           $<TARGET_FILE:test_runtime_threads>)
