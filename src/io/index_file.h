/*
 * The index that `evscope index` keeps beside a log: its facts, its chunks and the model's
 * checkpoints. It holds nothing that the log does not, and only the build that wrote it reads it.
 */
#ifndef EVS_IO_INDEX_FILE_H
#define EVS_IO_INDEX_FILE_H

#include "format/sniff.h"
#include "io/log.h"
#include "io/output_file.h"

#define EVS_INDEX_SUFFIX ".index"

/* A named part of the file. What `fd` holds from `offset` on, or else `bytes`. */
struct evs_index_part {
    const char *name; /* of at most 15 letters */
    struct evs_bytes bytes;
    int fd;
    uint64_t offset, size;
};

/*
 * Uses the index beside `path`, if there is one that is sound, of this build and of this very log.
 * If there is one that is not, the log's `ignored_index` says why. Call it before any pass.
 */
void evs_log_find_index(struct evs_log *log, const char *path);

/* Sets the part's `fd`, which is borrowed, and its place. False if it is missing or damaged. */
bool evs_log_index_part(const struct evs_log *log, struct evs_index_part *part);

/* The log must have been opened by path, and read by a model that makes checkpoints. */
enum evs_status evs_log_write_index(struct evs_log *log, const struct evs_index_part *more,
                                    size_t count, struct evs_output *output,
                                    struct evs_error *error);
/* Comes first, for a log that is to be indexed. It waits until a further change would show. */
enum evs_status evs_log_prepare_index(struct evs_log *log, struct evs_error *error);

#endif
