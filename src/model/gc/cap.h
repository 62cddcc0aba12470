/* One capability's part of the machine of collections. */
#ifndef EVS_MODEL_GC_CAP_H
#define EVS_MODEL_GC_CAP_H

#include "model/gc/collections.h"
#include "model/gc/order.h"

enum evs_gc_activity {
    EVS_GC_IS_WAITING,
    EVS_GC_IS_WORKING,
    EVS_GC_IS_IDLING,
    EVS_GC_ACTIVITIES
};

/* Any capability may turn out to lead, so each keeps a record until it knows. */
struct evs_gc_cap {
    struct evs_collection record;
    bool has_start, has_end;
    bool sizes_end_with_heap; /* as from GHC 8.2, which posts allocation before the statistics */
    bool has_request, requests_parallel;
    uint64_t request_ns, request_offset;

    enum evs_gc_activity activity;
    uint64_t activity_since_ns, activity_ns[EVS_GC_ACTIVITIES];

    struct evs_running_total allocated;
    bool created;
    bool has_allocated;              /* in this log */
    bool in_doubt;                   /* an anomaly has put the record's times in doubt */
    uint64_t ended_ns, ended_offset; /* of its latest GC_END */
    uint64_t posted_offset;          /* of its latest other event */

    struct evs_gap_watch watch;
    struct evs_gc_order order;
};

/* False when out of memory. */
bool evs_gc_cap_step(struct evs_collections *machine, struct evs_gc_cap *cap,
                     const struct evs_event *event);
/* At a gap or an end: reports its record if it led, and drops whatever else it has begun. */
void evs_gc_cap_forget(struct evs_collections *machine, struct evs_gc_cap *cap);

/* The two ends of the records that are held: capability 0 collects alone, or it does not. */
void evs_gc_release_held(struct evs_collections *machine);
static inline void evs_gc_find_helpers(struct evs_collections *machine)
{
    machine->has_helpers = true;
    machine->held.count = 0;
}

/* These three report anomalies, and leave out of the record what is in doubt. */
void evs_gc_check_order(struct evs_collections *machine, struct evs_gc_cap *cap,
                        const struct evs_event *event);
void evs_gc_check_time(struct evs_collections *machine, struct evs_gc_cap *cap,
                       const struct evs_event *event);
void evs_gc_check_sizes(struct evs_collections *machine, struct evs_collection *record,
                        const struct evs_event *event);

static inline void evs_gc_doubt(struct evs_gc_cap *cap)
{
    cap->in_doubt |= cap->has_start;
    cap->has_request = false;
}

/* A copy of an old log may declare today's events as well as its own, and yet have none of them. */
static inline bool evs_gc_may_lack_statistics(const struct evs_collections *machine)
{
    return !machine->declares_statistics || (machine->declares_startup && !machine->saw_statistics);
}

#endif
