#include "export/trace_tracks.h"

#include <inttypes.h>
#include <stdio.h>

/* True once in each log of the input. */
static bool is_first_use(const struct evs_tracks *tracks, uint32_t *named_in_part)
{
    uint32_t before = *named_in_part;

    *named_in_part = evs_reported_part(tracks->model);
    return *named_in_part != before;
}

/* Each log has its own groups, since a later one may start its clock and its ids again. */
struct evs_track evs_track_in(struct evs_tracks *tracks, enum evs_track_group group, uint64_t tid)
{
    static const char *const names[] = {"Runtime", "Capabilities", "Spans", "Threads"};
    uint32_t part = evs_reported_part(tracks->model);
    struct evs_track track = {(part - 1) * EVS_GROUP_COUNT + group + 1, tid};

    if (is_first_use(tracks, &tracks->group_named_in[group])) {
        char name[48];
        snprintf(name, sizeof name, part > 1 ? "%s (log %" PRIu32 ")" : "%s", names[group], part);
        evs_trace_name_process(tracks->trace, track.pid, evs_bytes_of(name));
    }
    return track;
}

struct evs_track evs_track_of_runtime(struct evs_tracks *tracks, enum evs_runtime_track which)
{
    static const char *const names[EVS_TRACK_COUNT] = {
        "Markers",         "Collections",      "Waiting to collect", "Non-moving mark",
        "Non-moving sync", "Non-moving sweep", "Non-moving cycle"};
    struct evs_track track = evs_track_in(tracks, EVS_GROUP_RUNTIME, which + 1);

    if (is_first_use(tracks, &tracks->runtime_named_in[which])) {
        evs_trace_name_track(tracks->trace, track, evs_bytes_of(names[which]));
        tracks->runtime_end_ns[which] = 0;
    }
    return track;
}

void evs_begin_runtime_slice(struct evs_tracks *tracks, enum evs_runtime_track which,
                             const char *name, uint64_t from_ns, uint64_t until_ns)
{
    struct evs_track track = evs_track_of_runtime(tracks, which);

    from_ns = evs_max(from_ns, tracks->runtime_end_ns[which]);
    tracks->runtime_end_ns[which] = evs_max(from_ns, until_ns);
    evs_trace_begin_slice(tracks->trace, track, "gc", evs_bytes_of(name), from_ns,
                          tracks->runtime_end_ns[which]);
}

struct evs_track evs_track_of_cap(struct evs_tracks *tracks, uint16_t cap)
{
    struct evs_track track = evs_track_in(tracks, EVS_GROUP_CAPS, cap + 1);

    if (is_first_use(tracks, &tracks->cap_named_in[cap])) {
        char name[24];
        snprintf(name, sizeof name, "cap %u", cap);
        evs_trace_name_track(tracks->trace, track, evs_bytes_of(name));
    }
    return track;
}

struct evs_track evs_track_of_no_thread(struct evs_tracks *tracks)
{
    struct evs_track track = evs_track_in(tracks, EVS_GROUP_SPANS, 0);

    if (is_first_use(tracks, &tracks->no_thread_named_in))
        evs_trace_name_track(tracks->trace, track, evs_bytes_of("unknown thread"));
    return track;
}

bool evs_span_nests(evs_covers *covers, const struct evs_span *span)
{
    struct evs_cover cover = {span->from_ns, span->until_ns, span->depth}, *earlier = covers->items;
    size_t kept = covers->count;

    if (kept > 0 && earlier[kept - 1].until_ns > span->until_ns)
        return false;
    while (kept > 0 && earlier[kept - 1].from_ns >= span->from_ns)
        kept--;
    if (kept > 0 && earlier[kept - 1].until_ns > span->from_ns)
        return false;
    while (kept > 0 && earlier[kept - 1].depth >= span->depth)
        cover.from_ns = earlier[--kept].from_ns;
    earlier[kept] = cover;
    covers->count = kept + 1;
    return true;
}
