/* The inside of struct evs_log, for the files of this folder. */
#ifndef EVS_IO_LOG_PRIVATE_H
#define EVS_IO_LOG_PRIVATE_H

#include "io/chunk.h"
#include "io/log.h"
#include "io/pool.h"
#include "io/source.h"

struct evs_log {
    struct evs_log_options options; /* with the defaults filled in, once the size is known */
    struct evs_source source;
    struct evs_headers headers;
    struct evs_pool *pool;
    struct evs_log_facts facts;
    uint64_t stretches_counted; /* in `facts`, so that a second pass adds nothing twice */
    bool streamed, kept;
    enum {
        EVS_NO_CHUNKS,
        EVS_CHUNKS_LISTED,
        EVS_INDEXED,
    } survey;
    struct evs_index index;
    const struct evs_walk *lister; /* the walk that is listing the chunks now, or NULL */
};

static inline void evs_forget_chunks(struct evs_log *log)
{
    evs_index_free(&log->index);
    log->survey = EVS_NO_CHUNKS;
    log->lister = NULL;
}

static inline void evs_log_progress(const struct evs_log *log, const char *activity, uint64_t done,
                                    uint64_t total)
{
    if (log->options.progress)
        log->options.progress(log->options.progress_context, activity, done, total);
}

#endif
