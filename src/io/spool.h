/* Records that are put aside and read back in order. Past a few megabytes they go to $TMPDIR. */
#ifndef EVS_IO_SPOOL_H
#define EVS_IO_SPOOL_H

#include "base/buffer.h"

/* All zero is empty. */
struct evs_spool {
    struct evs_buffer recent;
    uint64_t stored_bytes;
    int fd;
    bool has_file;
    struct evs_error failure; /* matters only to whoever reads the records back */
};

void evs_spool_add(struct evs_spool *spool, struct evs_bytes record);

/* The record is borrowed, and not aligned. False means out of memory. */
typedef bool evs_spool_visit(void *context, struct evs_bytes record);

enum evs_status evs_spool_replay(const struct evs_spool *spool, evs_spool_visit *visit,
                                 void *context, struct evs_error *error);
void evs_spool_free(struct evs_spool *spool);

#endif
