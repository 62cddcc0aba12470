# The exporters: SQLite, and protobuf-c for pprof.
include(${CMAKE_CURRENT_LIST_DIR}/protobuf.cmake)
pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3>=3.38)
target_link_libraries(evscope_objects PUBLIC PkgConfig::SQLITE)
add_protobuf(export pprof)
