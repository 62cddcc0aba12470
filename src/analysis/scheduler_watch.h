/*
 * What the rules of findings need to know of threads: how many ran at once, and why no more did.
 * All its durations are mutator time, which stands still while the world is stopped.
 */
#ifndef EVS_ANALYSIS_SCHEDULER_WATCH_H
#define EVS_ANALYSIS_SCHEDULER_WATCH_H

#include "analysis/episodes.h"
#include "analysis/gc.h"
#include "analysis/trend.h"

#define EVS_WATCHED_CAPS 256 /* any more share their totals */

/* A thread to name in a finding. */
struct evs_suspect {
    uint32_t id;
    uint8_t label_size, label[EVS_GC_LABEL_BYTES];
};

enum evs_activity {
    EVS_ACTIVITY_OTHER,
    EVS_ACTIVITY_RUNNING,
    EVS_ACTIVITY_PREEMPTED,
    EVS_ACTIVITY_BLACK_HOLED,
    EVS_ACTIVITY_BLOCKED,
    EVS_ACTIVITY_COUNT
};

/* A lock, seen as threads that each wake the next when they are done. */
struct evs_turns {
    struct evs_episodes turns;
    uint64_t waited_ns;
    struct evs_suspect holder;
};

struct evs_scheduler_watch {
    uint64_t created, most_alive;
    uint64_t mutator_ns;
    uint64_t offered_ns, running_ns; /* summed over capabilities */
    uint64_t cap_running_ns[EVS_WATCHED_CAPS];
    uint64_t busy_ns; /* at least one thread ran */
    /* Capability time left idle while a thread was in that state. */
    struct evs_episodes idle_preempted, idle_black_holed;
    uint64_t most_black_holed;
    struct evs_suspect black_hole_owner;
    struct evs_turns mvar, stm;
    struct evs_episodes tails; /* a thread ran on after all that were forked with it had finished */
    uint64_t longest_tail_ns;
    struct evs_suspect laggard;
    struct evs_trend blocked;
    struct evs_suspect sleeper; /* it blocked when the most were blocked */

    const struct evs_model *model;
    size_t data_offset;
    uint64_t counts[EVS_ACTIVITY_COUNT], sampled_blocked, most_blocked, disabled_caps;
    uint64_t origin_ns, settled_ns; /* of the mutator's clock */
    bool ticking;
    struct {
        uint64_t began_ns, finished_ns, running_ns, time_ns;
    } sibling; /* the last thread to finish some real work */
};

/* `watch` must stay where it is. */
void evs_scheduler_watch_observe(struct evs_scheduler_watch *watch, struct evs_model *model);

#endif
