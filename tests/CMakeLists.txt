pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_program(PYTHON python3 REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_compile_definitions(test_support PUBLIC PROJECT_ROOT="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC evscope_static PkgConfig::CMOCKA)

# unit/test_*.c test the library with cmocka.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME unit/${name} COMMAND ${name})
endforeach()

# cli/test_*.py run the programs as a user does.
file(GLOB cli_tests CONFIGURE_DEPENDS cli/test_*.py)
foreach(source ${cli_tests})
  get_filename_component(name ${source} NAME_WE)
  add_test(NAME cli/${name} COMMAND ${PYTHON} -B -m unittest -v ${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/cli)
  set_tests_properties(cli/${name} PROPERTIES ENVIRONMENT EVSCOPE_BUILD=${PROJECT_BINARY_DIR})
endforeach()

# These start first, so that none is left to run alone at the end.
set_tests_properties(cli/test_faults cli/test_agreement unit/test_index cli/test_run cli/test_no_harm
                     cli/test_tune cli/test_sample PROPERTIES COST 100)

# A program written against the first release, which must go on building.
add_executable(released_copy released/copy.c)
target_link_libraries(released_copy PRIVATE evscope_static)

add_subdirectory(runtime)
add_subdirectory(fuzz)
