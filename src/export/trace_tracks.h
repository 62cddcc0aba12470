/*
 * Which track of a trace a slice goes on. Each group of tracks is one of the trace's "processes",
 * and groups and tracks are named when they are first used.
 */
#ifndef EVS_EXPORT_TRACE_TRACKS_H
#define EVS_EXPORT_TRACE_TRACKS_H

#include "export/trace_events.h"

enum evs_track_group {
    EVS_GROUP_RUNTIME,
    EVS_GROUP_CAPS,
    EVS_GROUP_SPANS,
    EVS_GROUP_THREADS,
    EVS_GROUP_COUNT
};

/* The tracks of EVS_GROUP_RUNTIME. */
enum evs_runtime_track {
    EVS_TRACK_MARKERS,
    EVS_TRACK_COLLECTIONS,
    EVS_TRACK_SYNC,
    EVS_TRACK_NONMOVING, /* and on, by kind */
    EVS_TRACK_COUNT = EVS_TRACK_NONMOVING + EVS_NONMOVING_KINDS
};

/* Set the first two, and leave the rest zero. It is large. */
struct evs_tracks {
    struct evs_trace *trace;
    const struct evs_model *model;

    /* The log of the input in which each was last named. */
    uint32_t group_named_in[EVS_GROUP_COUNT], runtime_named_in[EVS_TRACK_COUNT];
    uint32_t cap_named_in[EVS_NO_CAP + 1], no_thread_named_in;
    uint64_t runtime_end_ns[EVS_TRACK_COUNT]; /* of the last slice */
};

/* The caller names the track. */
struct evs_track evs_track_in(struct evs_tracks *tracks, enum evs_track_group group, uint64_t tid);
struct evs_track evs_track_of_runtime(struct evs_tracks *tracks, enum evs_runtime_track which);
struct evs_track evs_track_of_cap(struct evs_tracks *tracks, uint16_t cap);
/* For the spans whose thread is unknown. */
struct evs_track evs_track_of_no_thread(struct evs_tracks *tracks);

/* Two capabilities can ask for a collection at once; the later is shown from the first's end. */
void evs_begin_runtime_slice(struct evs_tracks *tracks, enum evs_runtime_track which,
                             const char *name, uint64_t from_ns, uint64_t until_ns);

/* The time that a track's spans cover so far, with neighbours of one depth merged. */
struct evs_cover {
    uint64_t from_ns, until_ns;
    uint32_t depth;
};

typedef EVS_ARRAY(struct evs_cover) evs_covers;

/*
 * Adds a span to its track if it nests there, which it does unless it begins inside an earlier one.
 * Spans come in the order of their ends. `covers` has room for one more.
 */
bool evs_span_nests(evs_covers *covers, const struct evs_span *span);

#endif
