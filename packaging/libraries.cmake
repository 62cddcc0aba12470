include(GNUInstallDirs)

# Makes and installs NAME_static, NAME_shared and FILE.pc. NEEDS are linker flags. To users of the
# CMake package they are evscope::EXPORT_static and evscope::EXPORT.
function(add_public_library name)
  cmake_parse_arguments(PARSE_ARGV 1 library "" "FILE;EXPORT;DESCRIPTION" "OBJECTS;NEEDS")
  list(TRANSFORM library_OBJECTS REPLACE ".+" "$<TARGET_OBJECTS:\\0>")
  foreach(folder ${CMAKE_C_IMPLICIT_LINK_DIRECTORIES})
    list(REMOVE_ITEM library_NEEDS -L${folder})
  endforeach()

  add_library(${name}_static STATIC ${library_OBJECTS})
  add_library(${name}_shared SHARED ${library_OBJECTS})
  foreach(target ${name}_static ${name}_shared)
    target_link_libraries(${target} PRIVATE ${library_NEEDS})
    target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${library_FILE}
      ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  endforeach()
  set_target_properties(${name}_static PROPERTIES EXPORT_NAME ${library_EXPORT}_static)
  set_target_properties(${name}_shared PROPERTIES EXPORT_NAME ${library_EXPORT}
                        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
  if(NOT APPLE)
    target_link_options(${name}_shared PRIVATE LINKER:--gc-sections,--as-needed)
  endif()
  install(TARGETS ${name}_static ${name}_shared EXPORT evscope
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

  # The prefix is filled in last, since `cmake --install --prefix` may change it.
  set(pc ${PROJECT_BINARY_DIR}/packaging/${library_FILE}.pc)
  string(CONCAT prefix @ CMAKE_INSTALL_PREFIX @)
  foreach(folder LIBDIR INCLUDEDIR)
    string(REGEX REPLACE "^[^/].*" "\${prefix}/\\0" ${folder} ${CMAKE_INSTALL_${folder}})
  endforeach()
  list(JOIN library_NEEDS " " needs)
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/library.pc.in ${pc}.in @ONLY)
  install(CODE "configure_file(\"${pc}.in\" \"${pc}\" @ONLY)")
  install(FILES ${pc} DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()
