# Bundles viewer/ into one page, and embeds that in the program. Packages and products stay in this
# build's own folder, so that several builds can run at once.
set(viewer_source ${PROJECT_SOURCE_DIR}/viewer)
set(viewer_binary ${PROJECT_BINARY_DIR}/viewer)

# A source archive comes with the page made, and needs no Node unless it is to be tested.
if(EXISTS ${viewer_source}/bundle/page.c AND NOT EVSCOPE_TESTS)
  target_sources(evscope PRIVATE ${viewer_source}/bundle/page.c)
  return()
endif()

file(GLOB_RECURSE viewer_inputs CONFIGURE_DEPENDS ${viewer_source}/src/* ${viewer_source}/tests/*)
file(GLOB_RECURSE viewer_headers CONFIGURE_DEPENDS src/view/*.h src/model/*.h include/*.h)

# Without Node or its packages there is no stamp, so the next build tries again.
add_custom_command(
  OUTPUT ${viewer_binary}/built
  BYPRODUCTS ${viewer_binary}/page.c
  COMMAND ${CMAKE_COMMAND} -Dsource=${viewer_source} -Dbinary=${viewer_binary}
          -Dheaders=${UTHASH_HEADERS} -P ${viewer_source}/build.cmake
  DEPENDS ${viewer_inputs} ${viewer_source}/package-lock.json ${viewer_source}/build.mjs
          ${viewer_source}/page.mjs ${viewer_source}/build.cmake ${viewer_source}/constants.c
          ${viewer_headers}
  COMMENT "Bundling the viewer"
  VERBATIM)
add_custom_target(viewer DEPENDS ${viewer_binary}/built)
add_dependencies(evscope viewer)
target_sources(evscope PRIVATE ${viewer_binary}/page.c)

if(EVSCOPE_TESTS)
  enable_testing()
  add_test(NAME viewer/browser COMMAND node ${viewer_binary}/browser.test.mjs)
  set_tests_properties(viewer/browser PROPERTIES COST 200 ENVIRONMENT
                       "EVSCOPE_BUILD=${PROJECT_BINARY_DIR};EVSCOPE_ROOT=${PROJECT_SOURCE_DIR}")
endif()
