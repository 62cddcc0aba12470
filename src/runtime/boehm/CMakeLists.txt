find_path(BOEHM_HEADERS gc/gc.h)
if(NOT BOEHM_HEADERS OR APPLE)
  message(STATUS "libevscope-boehm.so is left out: it needs gc/gc.h (libgc-dev) and LD_PRELOAD")
  return()
endif()

# It is not linked with libgc: it uses the program's own, and is idle where there is none.
add_library(evscope_boehm MODULE preload.c)
target_include_directories(evscope_boehm SYSTEM PRIVATE ${BOEHM_HEADERS})
target_link_options(evscope_boehm PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(evscope_boehm PROPERTIES OUTPUT_NAME evscope-boehm
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS evscope_boehm DESTINATION ${CMAKE_INSTALL_LIBDIR}/evscope)

if(EVSCOPE_TESTS)
  # ASan cannot be preloaded into a program whose collector scans its stacks.
  target_sources(evscope_boehm PRIVATE ${runtime_sources})
  target_include_directories(evscope_boehm PRIVATE ../../../include ../..)
  target_compile_options(evscope_boehm PRIVATE -fno-sanitize=address)
  target_link_options(evscope_boehm PRIVATE -fno-sanitize=address)
  target_link_libraries(evscope_boehm PRIVATE Threads::Threads)
else()
  target_link_libraries(evscope_boehm PRIVATE evscope_runtime_static)
endif()
