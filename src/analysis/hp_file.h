/* The runtime's own heap profile, a .hp file. */
#ifndef EVS_ANALYSIS_HP_FILE_H
#define EVS_ANALYSIS_HP_FILE_H

#include "analysis/heap.h"
#include "io/lines.h"

bool evs_is_hp_file(struct evs_bytes start);

/* In place of evs_heap_step(). */
enum evs_status evs_read_hp_file(struct evs_source *source, struct evs_heap_profile *profile,
                                 struct evs_text_faults *faults, struct evs_error *error);

#endif
