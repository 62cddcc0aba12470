# What `make install` puts in place, besides the libraries.
install(TARGETS evscope)
install(DIRECTORY ../include/evscope TYPE INCLUDE)
install(DIRECTORY ../docs/ TYPE DOC)
install(FILES ../LICENSE TYPE DOC)

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/evscope)
write_basic_package_version_file(evscope-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT evscope NAMESPACE evscope:: FILE evscope-config.cmake DESTINATION ${package_folder})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/evscope-config-version.cmake
        DESTINATION ${package_folder})

if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  message(WARNING "The man pages and completions are left out: their generator cannot run here.")
  return()
endif()

# The generator is the program with another main(), so it sees the very tables that parse options.
file(GLOB generator_sources CONFIGURE_DEPENDS manual/*.c)
add_executable(write_manual ${generator_sources})
target_include_directories(write_manual PRIVATE ${PROJECT_BINARY_DIR}/generated)
get_target_property(program_libraries evscope LINK_LIBRARIES)
target_link_libraries(write_manual PRIVATE
  "$<FILTER:$<TARGET_OBJECTS:evscope>,EXCLUDE,/cli/main[.]c[.]o$>" ${program_libraries})
add_dependencies(write_manual evscope)

set(manual ${CMAKE_CURRENT_BINARY_DIR}/manual)
add_custom_command(
  OUTPUT ${manual}/evscope.1
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${manual}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${manual}
  COMMAND write_manual ${CMAKE_CURRENT_SOURCE_DIR}/manual ${manual}
  DEPENDS write_manual manual/closing.roff manual/complete.bash manual/complete.fish
  COMMENT "Writing the man pages and completions"
  VERBATIM)
add_custom_target(manual ALL DEPENDS ${manual}/evscope.1)

set(share ${CMAKE_INSTALL_DATADIR})
install(DIRECTORY ${manual}/ DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 FILES_MATCHING PATTERN *.1)
install(FILES manual/libevscope.3 manual/libevscope-runtime.3
        DESTINATION ${CMAKE_INSTALL_MANDIR}/man3)
install(FILES ${manual}/evscope.bash RENAME evscope DESTINATION ${share}/bash-completion/completions)
install(FILES ${manual}/evscope.zsh RENAME _evscope DESTINATION ${share}/zsh/site-functions)
install(FILES ${manual}/evscope.fish DESTINATION ${share}/fish/vendor_completions.d)
