/* The figures of `evscope threads`, thread by thread and wait by wait, so that exports agree. */
#ifndef EVS_EXPORT_THREAD_TIMES_H
#define EVS_EXPORT_THREAD_TIMES_H

#include "analysis/thread_stats.h"

/* All zero may be freed. */
struct evs_thread_times {
    struct evs_thread_stats stats;
    uint64_t blocks_seen[EVS_TIME_COUNT];
};

/* It must come before the observers that ask it anything. */
void evs_thread_times_observe(struct evs_thread_times *times, struct evs_model *model);
/* Why a thread was blocked or runnable, or NULL. Call it once for every interval. */
const char *evs_interval_cause(struct evs_thread_times *times,
                               const struct evs_thread_interval *interval);
/* Such as "mvar". */
const char *evs_thread_time_key(enum evs_thread_time time);

#endif
