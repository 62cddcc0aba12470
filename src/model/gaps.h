/*
 * Where events were lost. In time order a damage note can arrive long before the events on either
 * side of it, when they are another capability's; so gaps are found by offset, not by arrival.
 */
#ifndef EVS_MODEL_GAPS_H
#define EVS_MODEL_GAPS_H

#include "format/damage.h"

#define EVS_GAPS_KEPT 32

/* All zero is none. */
struct evs_gaps {
    struct evs_gap {
        uint64_t offset;
        uint16_t cap;
        bool any_cap;
    } recent[EVS_GAPS_KEPT];
    uint64_t count;
};

/* One buffer's place among the gaps. All zero is its start. */
struct evs_gap_watch {
    uint64_t offset, gaps_seen;
};

/* Takes an EVS_NOTE_DAMAGE, and ignores one that lost no events. */
void evs_gaps_add(struct evs_gaps *gaps, const struct evs_event *note);

bool evs_gaps_search(const struct evs_gaps *gaps, struct evs_gap_watch *watch,
                     const struct evs_event *event);

/* Whether events may be lost between the watch's last event and this one, which takes its place. */
static inline bool evs_gaps_crossed(const struct evs_gaps *gaps, struct evs_gap_watch *watch,
                                    const struct evs_event *event)
{
    bool crossed = EVS_UNLIKELY(gaps->count > 0) && evs_gaps_search(gaps, watch, event);
    watch->offset = event->offset;
    return crossed;
}

#endif
