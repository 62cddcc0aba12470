/* One log, under one header, from the logs of several inputs or of one. */
#ifndef EVS_EDIT_MERGE_H
#define EVS_EDIT_MERGE_H

#include "base/limits.h"
#include "edit/placement.h"
#include "io/log_writer.h"

/* Start from all zero, and set the options. Add each input; then write each, in the same order. */
struct evs_merge {
    bool aligns; /* by wall clock */
    bool mends;  /* see edit/mend.h */
    uint64_t mended_events, dropped_events, padded_events;
    struct evs_placement placement;
    struct evs_log_writer writer;
    uint64_t start_ns; /* of the last input, whose cut mark is kept if it holds the only run */
    size_t parts_begun;
    struct evs_buffer mended, shifted;
};

enum evs_status evs_merge_add(struct evs_merge *merge, struct evs_log *log,
                              struct evs_error *error);
/* Writing the last input ends the log. */
enum evs_status evs_merge_write(struct evs_merge *merge, struct evs_log *log,
                                struct evs_output *output, struct evs_error *error);
void evs_merge_free(struct evs_merge *merge);

#endif
