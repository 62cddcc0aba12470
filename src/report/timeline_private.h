/* What timeline.c, which has the runtime's lanes, shares with timeline_threads.c. */
#ifndef EVS_REPORT_TIMELINE_PRIVATE_H
#define EVS_REPORT_TIMELINE_PRIVATE_H

#include "report/timeline.h"

/* 0 when out of memory. */
uint16_t evs_timeline_add_lane(struct evs_timeline *timeline, enum evs_lane_type type,
                               uint32_t owner);
/* 0 when there is no room for it. */
uint16_t evs_timeline_cap_lane(struct evs_timeline *timeline, uint16_t cap);
/* To the most that a name may have, and not within a character. */
struct evs_bytes evs_timeline_shorten(struct evs_bytes text);
/* NULL when there is no room for it. */
struct evs_timeline_name *evs_timeline_name(struct evs_timeline *timeline, struct evs_bytes text);

/* Takes a slice in the log's own time, and changes it. */
static inline void evs_timeline_emit(struct evs_timeline *timeline, struct evs_slice *slice)
{
    const struct evs_clock *clock = timeline->clock;
    uint64_t until_ns = evs_min(slice->until_ns, timeline->part->window.until_ns);

    slice->from_ns = evs_max(evs_clock_time(timeline->part, slice->from_ns), clock->from_ns);
    slice->until_ns = evs_clock_time(timeline->part, until_ns);
    if (EVS_LIKELY(slice->from_ns <= slice->until_ns)) {
        timeline->lanes.items[slice->lane].slices++;
        timeline->add(timeline->sink, slice);
    }
}

void evs_timeline_observe_threads(struct evs_timeline *timeline);
/* The name of the thread's label, or 0. */
uint32_t evs_timeline_label(const struct evs_timeline *timeline, const struct evs_thread *thread);

#endif
