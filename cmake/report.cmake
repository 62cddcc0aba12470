# Observers read intervals whose fields the model has just stored one by one. GCC would load two
# such fields as one vector, which stalls the processor at every thread switch.
file(GLOB interval_observers ${PROJECT_SOURCE_DIR}/src/report/timeline*.c
     ${PROJECT_SOURCE_DIR}/src/analysis/thread_stats.c ${PROJECT_SOURCE_DIR}/src/analysis/cap_use.c)
set_source_files_properties(${interval_observers} PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)
