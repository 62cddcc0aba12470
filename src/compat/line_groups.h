/*
 * Lines gathered under keys: a stable sort in bounded memory. Whenever 8 MB have come, they are
 * sorted and written to a temporary file as a run; at the end the runs are merged.
 */
#ifndef EVS_COMPAT_LINE_GROUPS_H
#define EVS_COMPAT_LINE_GROUPS_H

#include "compat/printer.h"

/* Keys are Haskell's `Maybe`, and sort like it. */
#define EVS_KEY_NOTHING 0
#define EVS_KEY_JUST(number) ((uint64_t)(number) + 1)

struct evs_line_stretch;
struct evs_line_run;

/* All zero is empty. */
struct evs_line_groups {
    struct evs_buffer text; /* append lines to this, then call evs_line_groups_file() */
    size_t filed_bytes;
    EVS_ARRAY(struct evs_line_stretch) stretches;
    EVS_ARRAY(struct evs_line_run) runs;
    bool has_scratch;
    int scratch;
    uint64_t scratch_bytes;
};

/* Files the lines appended since the last call, if any, under `key`. */
enum evs_status evs_line_groups_file(struct evs_line_groups *groups, uint64_t key,
                                     struct evs_error *error);
/* Prints each key on a line, and then its lines. Only once. */
enum evs_status evs_line_groups_print(struct evs_line_groups *groups, struct evs_printer *out);
void evs_line_groups_free(struct evs_line_groups *groups);

#endif
