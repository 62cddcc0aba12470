#include "model/gaps.h"

void evs_gaps_add(struct evs_gaps *gaps, const struct evs_event *note)
{
    struct evs_damage damage = evs_event_damage(note);

    /* Nothing of the same log follows a cut. */
    if (evs_damage_loses_events(&damage) && damage.cause != EVS_DAMAGE_CUT)
        gaps->recent[gaps->count++ % EVS_GAPS_KEPT] =
            (struct evs_gap){damage.offset, damage.cap, damage.crosses_block || damage.lost_marker};
}

bool evs_gaps_search(const struct evs_gaps *gaps, struct evs_gap_watch *watch,
                     const struct evs_event *event)
{
    /* A gap that is no longer kept might have lain anywhere. */
    bool crossed = gaps->count - watch->gaps_seen > EVS_GAPS_KEPT;

    watch->gaps_seen = gaps->count;
    for (size_t i = 0; i < evs_min(gaps->count, EVS_GAPS_KEPT) && !crossed; i++) {
        const struct evs_gap *gap = &gaps->recent[i];
        crossed = (gap->any_cap || gap->cap == event->cap) && watch->offset < gap->offset &&
                  gap->offset <= event->offset;
    }
    return crossed;
}
