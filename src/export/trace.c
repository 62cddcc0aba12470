/* The model as a trace for Perfetto and Chrome. Each group of tracks is one of its "processes". */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "export/formats.h"
#include "export/thread_times.h"
#include "export/trace_events.h"
#include "format/fields.h"

enum group {
    GROUP_RUNTIME,
    GROUP_CAPS,
    GROUP_SPANS,
    GROUP_THREADS,
    GROUP_COUNT
};

/* The tracks of GROUP_RUNTIME. */
enum lane {
    LANE_MARKERS,
    LANE_COLLECTIONS,
    LANE_SYNC,
    LANE_NONMOVING, /* and on, by kind */
    LANE_COUNT = LANE_NONMOVING + EVS_NONMOVING_KINDS
};

/* The time that a track's spans cover so far, with neighbours of one depth merged. */
struct cover {
    uint64_t from_ns, until_ns;
    uint32_t depth;
};

struct thread_tracks {
    EVS_ARRAY(struct cover) covers;
    bool has_states;
};

struct cap_track {
    const char *phase; /* of a collection, or NULL */
    uint64_t phase_ns;
    uint32_t named_in_part;
};

struct tracer {
    struct evs_trace trace;
    struct evs_scope scope;
    struct evs_model model;
    struct evs_thread_times times;
    struct evs_buffer name;
    size_t thread_offset;
    struct thread_tracks no_thread;
    struct cap_track *caps; /* by id */
    uint32_t group_named_in[GROUP_COUNT], lane_named_in[LANE_COUNT], no_thread_named_in;
    uint64_t lane_end_ns[LANE_COUNT], loose_spans, sparks;
};

static void end(struct tracer *tracer)
{
    tracer->model.failed |= !evs_trace_end(&tracer->trace) || tracer->name.failed;
}

/* True once in each log of the input. */
static bool is_first_use(const struct tracer *tracer, uint32_t *named_in_part)
{
    uint32_t before = *named_in_part;

    *named_in_part = evs_reported_part(&tracer->model);
    return *named_in_part != before;
}

/* Each log has its own groups, since a later one may start its clock and its ids again. */
static struct evs_track track_in(struct tracer *tracer, enum group group, uint64_t tid)
{
    static const char *const names[] = {"Runtime", "Capabilities", "Spans", "Threads"};
    uint32_t part = evs_reported_part(&tracer->model);
    struct evs_track track = {(part - 1) * GROUP_COUNT + group + 1, tid};

    if (is_first_use(tracer, &tracer->group_named_in[group])) {
        char name[48];
        snprintf(name, sizeof name, part > 1 ? "%s (log %" PRIu32 ")" : "%s", names[group], part);
        evs_trace_name_process(&tracer->trace, track.pid, evs_bytes_of(name));
    }
    return track;
}

static struct evs_track lane_track(struct tracer *tracer, enum lane lane)
{
    static const char *const names[LANE_COUNT] = {
        "Markers",         "Collections",      "Waiting to collect", "Non-moving mark",
        "Non-moving sync", "Non-moving sweep", "Non-moving cycle"};
    struct evs_track track = track_in(tracer, GROUP_RUNTIME, lane + 1);

    if (is_first_use(tracer, &tracer->lane_named_in[lane])) {
        evs_trace_name_track(&tracer->trace, track, evs_bytes_of(names[lane]));
        tracer->lane_end_ns[lane] = 0;
    }
    return track;
}

/* Two capabilities can ask for a collection at once; the later one is shown from the first's end.
 */
static void begin_in_lane(struct tracer *tracer, enum lane lane, const char *name, uint64_t from_ns,
                          uint64_t until_ns)
{
    struct evs_track track = lane_track(tracer, lane);

    from_ns = evs_max(from_ns, tracer->lane_end_ns[lane]);
    tracer->lane_end_ns[lane] = evs_max(from_ns, until_ns);
    evs_trace_begin_slice(&tracer->trace, track, "gc", evs_bytes_of(name), from_ns,
                          tracer->lane_end_ns[lane]);
}

static struct evs_track cap_track(struct tracer *tracer, uint16_t cap)
{
    struct evs_track track = track_in(tracer, GROUP_CAPS, cap + 1);

    if (is_first_use(tracer, &tracer->caps[cap].named_in_part)) {
        char name[24];
        snprintf(name, sizeof name, "cap %u", cap);
        evs_trace_name_track(&tracer->trace, track, evs_bytes_of(name));
    }
    return track;
}

/* "thread 5" or "thread 5: worker". It lasts until the next call. */
static struct evs_bytes thread_name(struct tracer *tracer, const struct evs_thread *thread)
{
    struct evs_bytes label = evs_label_text(thread->label);

    tracer->name.size = 0;
    evs_buffer_puts(&tracer->name, "thread ");
    evs_append_decimal(&tracer->name, thread->id);
    evs_buffer_puts(&tracer->name, label.size > 0 ? ": " : "");
    evs_buffer_append(&tracer->name, label.data, label.size);
    return evs_buffer_bytes(&tracer->name);
}

static bool could_be_chromes(struct evs_bytes name)
{
    static const char *const others[] = {"Animation",       "Commit",       "Layout",
                                         "Paint",           "Profile",      "Screenshot",
                                         "navigationStart", "process_name", "thread_name"};
    size_t capitals = 0;

    for (size_t i = 0; i < EVS_COUNT_OF(others); i++)
        if (evs_bytes_equal(name, evs_bytes_of(others[i])))
            return true;
    for (size_t i = 0; i < name.size; i++) {
        bool is_capital = name.data[i] >= 'A' && name.data[i] <= 'Z';
        if ((i == 0 && !is_capital) || name.data[i] == ' ' || name.data[i] == '.')
            return false;
        capitals += is_capital;
    }
    return capitals > 1;
}

/* DevTools knows Chrome's events by name alone, and one span called "TimerFire" fails an import. */
static struct evs_bytes users_name(struct tracer *tracer, struct evs_bytes name)
{
    if (!could_be_chromes(name))
        return name;
    tracer->name.size = 0;
    evs_buffer_append(&tracer->name, name.data, name.size);
    evs_buffer_puts(&tracer->name, " ");
    return evs_buffer_bytes(&tracer->name);
}

static bool shows_thread(const struct tracer *tracer, const struct evs_thread *thread)
{
    return evs_scope_has_thread(&tracer->scope, thread->id) &&
           evs_scope_matches(&tracer->scope, evs_label_text(thread->label));
}

static void turn_phase(struct tracer *tracer, uint16_t cap, const char *phase, uint64_t time_ns)
{
    struct cap_track *track = &tracer->caps[cap];

    if (track->phase == phase)
        return;
    if (track->phase && time_ns > track->phase_ns) {
        evs_trace_begin_slice(&tracer->trace, cap_track(tracer, cap), "gc",
                              evs_bytes_of(track->phase), track->phase_ns, time_ns);
        end(tracer);
    }
    track->phase = phase;
    track->phase_ns = time_ns;
}

static void on_cap_interval(void *context, const struct evs_cap_interval *interval)
{
    static const char *const names[EVS_CAP_STATE_COUNT] = {[EVS_CAP_SYNCING] = "GC sync",
                                                           [EVS_CAP_COLLECTING] = "GC",
                                                           [EVS_CAP_DISABLED] = "disabled"};
    struct tracer *tracer = context;
    const struct evs_thread *thread = interval->thread;

    if (!evs_scope_has_cap(&tracer->scope, interval->cap) ||
        (thread ? !shows_thread(tracer, thread) : !names[interval->state]))
        return;
    turn_phase(tracer, interval->cap, NULL, interval->until_ns);
    struct evs_track track = cap_track(tracer, interval->cap);
    evs_trace_begin_slice(&tracer->trace, track, "cap",
                          thread ? thread_name(tracer, thread)
                                 : evs_bytes_of(names[interval->state]),
                          interval->from_ns, interval->until_ns);
    if (thread && interval->stop_status != 0)
        evs_trace_text(&tracer->trace, "stopped",
                       evs_bytes_of(evs_cause_name(interval->stop_status)));
    end(tracer);
}

static void on_thread_interval(void *context, const struct evs_thread_interval *interval)
{
    struct tracer *tracer = context;
    const struct evs_thread *thread = interval->thread;
    struct thread_tracks *tracks = evs_thread_data(thread, tracer->thread_offset);
    const char *cause = evs_interval_cause(&tracer->times, interval);

    if (thread->state == EVS_STATE_UNKNOWN || !shows_thread(tracer, thread) ||
        !evs_scope_has_cap(&tracer->scope, thread->cap))
        return;
    tracks->has_states = true;
    tracer->name.size = 0;
    evs_buffer_puts(&tracer->name, evs_thread_state_name(thread->state));
    if (thread->state == EVS_STATE_BLOCKED) {
        evs_buffer_puts(&tracer->name, ": ");
        evs_buffer_puts(&tracer->name, cause);
    }
    evs_trace_begin_slice(&tracer->trace, track_in(tracer, GROUP_THREADS, thread->id), "thread",
                          evs_buffer_bytes(&tracer->name), interval->from_ns, interval->until_ns);
    evs_trace_number(&tracer->trace, "cap", thread->cap);
    end(tracer);
}

static void free_covers(struct thread_tracks *tracks)
{
    free(tracks->covers.items);
    *tracks = (struct thread_tracks){0};
}

/* Tracks are named last, so that they have the thread's last label. */
static void name_thread(struct tracer *tracer, const struct evs_thread *thread)
{
    struct thread_tracks *tracks = evs_thread_data(thread, tracer->thread_offset);

    if (tracks->has_states)
        evs_trace_name_track(&tracer->trace, track_in(tracer, GROUP_THREADS, thread->id),
                             thread_name(tracer, thread));
    if (tracks->covers.count > 0)
        evs_trace_name_track(&tracer->trace, track_in(tracer, GROUP_SPANS, thread->id),
                             thread_name(tracer, thread));
    free_covers(tracks);
}

static void on_thread_ended(void *context, const struct evs_thread *thread)
{
    name_thread(context, thread);
}

static void name_live_threads(struct tracer *tracer)
{
    for (size_t i = 0; i < tracer->model.threads.capacity; i++)
        if (tracer->model.threads.slots[i].value)
            name_thread(tracer, tracer->model.threads.slots[i].value);
    free_covers(&tracer->no_thread);
}

/* Threads that outlive a restart go on in the next log's tracks. */
static void on_period(void *context, const struct evs_period *period)
{
    (void)period;
    name_live_threads(context);
}

/* Spans come in the order of their ends. One nests unless it begins inside an earlier one. */
static bool nest(struct tracer *tracer, struct thread_tracks *tracks, const struct evs_span *span)
{
    struct cover cover = {span->from_ns, span->until_ns, span->depth};
    const struct cover *covers = tracks->covers.items;
    size_t kept = tracks->covers.count;

    if (kept > 0 && covers[kept - 1].until_ns > span->until_ns)
        return false;
    while (kept > 0 && covers[kept - 1].from_ns >= span->from_ns)
        kept--;
    if (kept > 0 && covers[kept - 1].until_ns > span->from_ns)
        return false;
    while (kept > 0 && covers[kept - 1].depth >= span->depth)
        cover.from_ns = covers[--kept].from_ns;
    tracks->covers.count = kept;
    tracer->model.failed |= !EVS_PUSH(&tracks->covers, cover);
    return true;
}

static void describe_span(struct tracer *tracer, const struct evs_span *span)
{
    static const char *const keys[EVS_PART_COUNT] = {"running_ns", "gc_ns",      "runnable_ns",
                                                     "foreign_ns", "blocked_ns", "unknown_ns"};

    if (span->detail.size > 0)
        evs_trace_text(&tracer->trace, "detail", span->detail);
    if (span->outcome != EVS_SPAN_COMPLETE)
        evs_trace_text(&tracer->trace, "outcome",
                       evs_bytes_of(evs_span_outcome_name(span->outcome)));
    for (size_t i = 0; i < EVS_PART_COUNT; i++)
        if (span->parts_ns[i] > 0)
            evs_trace_number(&tracer->trace, keys[i], span->parts_ns[i]);
    end(tracer);
}

static void begin_loose(struct tracer *tracer, char letter, struct evs_track track,
                        struct evs_bytes name, uint64_t time_ns)
{
    char phase[48];

    snprintf(phase, sizeof phase, "\"%c\",\"id\":\"0x%" PRIx64 "\"", letter, tracer->loose_spans);
    evs_trace_begin(&tracer->trace, phase, track, "span", name, time_ns);
}

static void on_span(void *context, const struct evs_span *span)
{
    struct tracer *tracer = context;

    if (!evs_scope_has_thread(&tracer->scope, span->thread_id) ||
        !evs_scope_has_cap(&tracer->scope, span->cap) ||
        !evs_scope_matches(&tracer->scope, span->name))
        return;
    struct evs_track track = track_in(tracer, GROUP_SPANS, span->thread_id);
    struct thread_tracks *tracks = NULL;
    if (span->thread)
        tracks = evs_thread_data(span->thread, tracer->thread_offset);
    else if (span->thread_id == 0)
        tracks = &tracer->no_thread;
    if (tracks == &tracer->no_thread && is_first_use(tracer, &tracer->no_thread_named_in))
        evs_trace_name_track(&tracer->trace, track, evs_bytes_of("unknown thread"));

    struct evs_bytes name = users_name(tracer, span->name);
    if (tracks && nest(tracer, tracks, span)) {
        evs_trace_begin_slice(&tracer->trace, track, "span", name, span->from_ns, span->until_ns);
        describe_span(tracer, span);
        return;
    }
    tracer->loose_spans++;
    begin_loose(tracer, 'b', track, name, span->from_ns);
    describe_span(tracer, span);
    begin_loose(tracer, 'e', track, name, span->until_ns);
    end(tracer);
}

static void count(struct tracer *tracer, const char *name, const char *unit, uint64_t time_ns,
                  uint64_t value)
{
    evs_trace_begin(&tracer->trace, EVS_TRACE_COUNTER, track_in(tracer, GROUP_RUNTIME, 0),
                    "counter", evs_bytes_of(name), time_ns);
    evs_trace_number(&tracer->trace, unit, value);
    end(tracer);
}

static void on_collection(void *context, const struct evs_collection *gc)
{
    struct tracer *tracer = context;
    char name[32] = "GC";

    if (evs_collection_sync_ns(gc) > 0) {
        begin_in_lane(tracer, LANE_SYNC, "GC sync", gc->request_ns, gc->start_ns);
        end(tracer);
    }
    if (gc->has_statistics)
        snprintf(name, sizeof name, "GC generation %u", gc->generation);
    begin_in_lane(tracer, LANE_COLLECTIONS, name, gc->start_ns, gc->end_ns);
    evs_trace_number(&tracer->trace, "leader_cap", gc->leader);
    if (gc->has_statistics) {
        evs_trace_number(&tracer->trace, "gc_threads", gc->threads);
        evs_trace_number(&tracer->trace, "copied_bytes", gc->copied_bytes);
    }
    end(tracer);

    if (gc->has_heap)
        count(tracer, "Heap size", "bytes", gc->end_ns, gc->heap_bytes);
    if (gc->has_blocks)
        count(tracer, "Heap in blocks", "bytes", gc->end_ns, gc->blocks_bytes);
    if (gc->major)
        count(tracer, "Heap live", "bytes", gc->end_ns, gc->live_bytes);
    if (gc->has_allocated)
        count(tracer, "Heap allocated", "bytes", gc->end_ns, gc->total_allocated_bytes);
}

static void on_nonmoving_phase(void *context, const struct evs_nonmoving_phase *phase)
{
    begin_in_lane(context, LANE_NONMOVING + phase->kind, evs_nonmoving_name(phase->kind),
                  phase->start_ns, phase->end_ns);
    end(context);
}

static void on_spark_sample(void *context, const struct evs_spark_sample *sample)
{
    struct tracer *tracer = context;

    if (sample->all_pools != tracer->sparks)
        count(tracer, "Spark pools", "sparks", sample->time_ns, sample->all_pools);
    tracer->sparks = sample->all_pools;
}

static void on_gap(void *context, const struct evs_damage *damage)
{
    struct tracer *tracer = context;

    evs_trace_begin(&tracer->trace, EVS_TRACE_GLOBAL_INSTANT, lane_track(tracer, LANE_MARKERS),
                    "damage", evs_bytes_of("events lost"), damage->from_ns);
    evs_trace_number(&tracer->trace, "skipped_bytes", damage->skipped_bytes);
    end(tracer);
}

static void on_event(void *context, const struct evs_event *event)
{
    static const char work[] = "GC work", idle[] = "GC idle";
    struct tracer *tracer = context;
    const struct evs_cap *cap = evs_model_cap(&tracer->model, event->cap);

    if (!evs_scope_has_cap(&tracer->scope, event->cap))
        return;
    if (event->type == EVS_USER_MARKER) {
        struct evs_bytes text = evs_as_user_marker(event).marker;
        if (!evs_scope_matches(&tracer->scope, text))
            return;
        evs_trace_begin(&tracer->trace, EVS_TRACE_GLOBAL_INSTANT, lane_track(tracer, LANE_MARKERS),
                        "marker", users_name(tracer, text), event->time_ns);
        end(tracer);
    } else if (cap && cap->state == EVS_CAP_COLLECTING) {
        const char *phase = event->type == EVS_GC_WORK ? work : idle;
        turn_phase(tracer, event->cap, event->type == EVS_GC_DONE ? NULL : phase, event->time_ns);
    }
}

void evs_export_trace(struct evs_export *job)
{
    static const uint16_t types[] = {EVS_USER_MARKER, EVS_GC_WORK, EVS_GC_IDLE, EVS_GC_DONE};
    struct tracer tracer = {.scope = evs_export_scope(job)};
    struct evs_observer observer = {.context = &tracer,
                                    .event = on_event,
                                    .cap_interval = on_cap_interval,
                                    .thread_interval = on_thread_interval,
                                    .thread_ended = on_thread_ended,
                                    .spark_sample = on_spark_sample,
                                    .span = on_span,
                                    .gap = on_gap,
                                    .period = on_period,
                                    .collection = on_collection,
                                    .nonmoving_phase = on_nonmoving_phase};

    for (size_t i = 0; i < EVS_COUNT_OF(types); i++)
        evs_types_add(&observer.types, types[i]);
    evs_export_init_model(job, &tracer.model);
    evs_thread_times_observe(&tracer.times, &tracer.model);
    tracer.thread_offset = evs_model_reserve(&tracer.model, sizeof(struct thread_tracks));
    evs_model_observe(&tracer.model, &observer);
    tracer.caps = calloc(EVS_NO_CAP + 1, sizeof *tracer.caps);
    tracer.model.failed |= !tracer.caps;

    evs_trace_open(&tracer.trace, job);
    evs_export_run_model(job, &tracer.model);
    name_live_threads(&tracer); /* which only a failure leaves */
    evs_trace_close(&tracer.trace);

    evs_model_free(&tracer.model);
    evs_thread_stats_free(&tracer.times.stats);
    evs_buffer_free(&tracer.name);
    free(tracer.caps);
}
