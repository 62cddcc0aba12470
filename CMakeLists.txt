cmake_minimum_required(VERSION 3.18)
file(STRINGS include/evscope/status.h version_line REGEX "define EVS_VERSION_STRING")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(evscope VERSION ${version} LANGUAGES C)

option(EVSCOPE_TESTS "Build the tests, and everything under ASan and UBSan" OFF)
option(EVSCOPE_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_FLAGS_RELEASE "-O2 -g1") # line numbers only, since -g makes a build a quarter longer
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_XOPEN_SOURCE=700 _DARWIN_C_SOURCE _FILE_OFFSET_BITS=64)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla)
# Observers read intervals whose fields the model has just stored one by one. Loading two such
# fields as one vector stalls the processor, at every thread switch.
add_compile_options(-fno-tree-slp-vectorize)
if(EVSCOPE_WERROR)
  add_compile_options(-Werror)
endif()
if(EVSCOPE_TESTS)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  # The tests spend more on building than on running, and reports need only line numbers.
  add_compile_options(-Og -g1 -fno-omit-frame-pointer ${sanitizers})
  add_link_options(${sanitizers})
  # The tests start thousands of processes, and each would relocate the sanitizers' large tables.
  if(CMAKE_SYSTEM_NAME STREQUAL Linux)
    add_link_options($<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:-no-pie>)
  endif()
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(COMPRESSION REQUIRED zlib libzstd liblzma)
pkg_check_modules(JSON_C REQUIRED IMPORTED_TARGET json-c)
pkg_check_modules(MICROHTTPD REQUIRED libmicrohttpd) # for its headers; it is loaded on first use
find_library(UNISTRING unistring REQUIRED)
find_path(UNISTRING_HEADERS unistr.h REQUIRED)
find_path(UTHASH_HEADERS uthash.h REQUIRED)

include(packaging/libraries.cmake)

# Every source is compiled once, in one of three sets: what the two public libraries share, the
# rest of libevscope, and what only the program and the tests use.
file(GLOB common_sources CONFIGURE_DEPENDS src/base/buffer.c src/base/bytes.c src/base/error.c
     src/base/quantity.c src/format/encode.c src/format/schema.c src/rts_stats/*.c)
set(public_folders base os format rts_stats io model stats result filter profile input analysis engine)
list(TRANSFORM public_folders REPLACE ".+" "src/\\0/*.c")
file(GLOB_RECURSE public_sources CONFIGURE_DEPENDS ${public_folders})
list(FILTER public_sources EXCLUDE REGEX "/src/os/(browser|dynamic|http_[a-z_]*|lease|process|procfs|tracer)\\.c$")
file(GLOB_RECURSE internal_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER internal_sources EXCLUDE REGEX "/src/((cli|runtime|web)/[^.]*|os/browser)\\.c$")
list(REMOVE_ITEM internal_sources ${public_sources})
list(REMOVE_ITEM public_sources ${common_sources})

add_library(evscope_headers INTERFACE)
target_include_directories(evscope_headers INTERFACE include src)
target_include_directories(evscope_headers SYSTEM INTERFACE ${UNISTRING_HEADERS} ${UTHASH_HEADERS}
                           ${COMPRESSION_INCLUDE_DIRS} ${MICROHTTPD_INCLUDE_DIRS})

add_library(evscope_common_objects OBJECT ${common_sources})
add_library(evscope_public_objects OBJECT ${public_sources})
target_link_libraries(evscope_common_objects PRIVATE evscope_headers)
target_link_libraries(evscope_public_objects PRIVATE evscope_headers PkgConfig::JSON_C)
get_filename_component(unistring_folder ${UNISTRING} DIRECTORY)
add_public_library(evscope_public FILE evscope EXPORT evscope
  DESCRIPTION "Reads, analyses and writes GHC eventlogs"
  OBJECTS evscope_public_objects evscope_common_objects
  NEEDS ${COMPRESSION_LDFLAGS} ${JSON_C_LDFLAGS} -L${unistring_folder} -lunistring -lm -pthread)

add_library(evscope_objects OBJECT ${internal_sources})
target_link_libraries(evscope_objects PUBLIC evscope_headers evscope_public_static PkgConfig::JSON_C
                      ${CMAKE_DL_LIBS})
add_library(evscope_static STATIC)
target_link_libraries(evscope_static PUBLIC evscope_objects)
set_target_properties(evscope_static PROPERTIES OUTPUT_NAME evscope-internal)

# A command is one file: src/cli/commands/NAME.c defines `NAME_command`.
file(GLOB commands CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src/cli/commands src/cli/commands/*.c)
list(TRANSFORM commands REPLACE "(.*)\\.c" "COMMAND(\\1)\n")
string(CONCAT command_list ${commands} "#undef COMMAND\n")
file(CONFIGURE OUTPUT generated/commands.def CONTENT "${command_list}")

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(evscope ${cli_sources})
target_include_directories(evscope PRIVATE ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(evscope PRIVATE evscope_static)
if(EVSCOPE_TESTS AND CMAKE_SYSTEM_NAME STREQUAL Linux AND CMAKE_C_COMPILER_ID STREQUAL GNU)
  target_link_options(evscope PRIVATE -static-libasan -static-libubsan) # it starts sooner
endif()

# Parts that need more (the viewer, the exporters) add their own generated sources and libraries.
file(GLOB parts CONFIGURE_DEPENDS cmake/*.cmake)
foreach(part ${parts})
  include(${part})
endforeach()

add_subdirectory(src/runtime)
add_subdirectory(examples)
add_subdirectory(packaging)
if(EVSCOPE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
