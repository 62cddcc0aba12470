/* The runtime's own ticky report, which +RTS -r writes. */
#ifndef EVS_ANALYSIS_TICKY_FILE_H
#define EVS_ANALYSIS_TICKY_FILE_H

#include "analysis/ticky.h"
#include "io/lines.h"

bool evs_is_ticky_file(struct evs_bytes start);

/* In place of evs_ticky_step(). */
enum evs_status evs_read_ticky_file(struct evs_source *source, struct evs_ticky_profile *profile,
                                    struct evs_text_faults *faults, struct evs_error *error);

#endif
