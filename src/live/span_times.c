#include "live/span_times.h"

#include <stdlib.h>

#include "base/hash.h"
#include "format/fields.h"
#include "model/spans/marks.h"
#include "stats/name_groups.h"

#define PAIRING_MS 100
#define PAIRING_MARKS 8192 /* so that memory does not follow the speed of the source */

struct evs_live_mark {
    uint64_t key;   /* of its text, or its serial number */
    uint64_t owner; /* its thread or, if none is known, its capability; 0 with a serial number */
    uint64_t time_ns, number;
    uint32_t migrations;
    uint32_t outer; /* while pairing: one more than the index of the beginning around it */
    uint16_t cap, name;
    bool is_end, can_alarm;
    enum {
        ALONE,
        WAITING,
        DONE
    } state;
};

void evs_live_spans_want(struct evs_types *types)
{
    evs_types_add(types, EVS_USER_MSG);
    evs_types_add(types, EVS_USER_BINARY_MSG);
}

#define RETURN_IF_DIFFERENT(field)                                                                 \
    if (a->field != b->field)                                                                      \
    return a->field < b->field ? -1 : 1

static int by_time(const void *left, const void *right)
{
    const struct evs_live_mark *a = left, *b = right;

    RETURN_IF_DIFFERENT(time_ns);
    RETURN_IF_DIFFERENT(number);
    return 0;
}

static int by_key(const void *left, const void *right)
{
    const struct evs_live_mark *a = left, *b = right;

    RETURN_IF_DIFFERENT(key);
    return by_time(a, b);
}

static int by_owner(const void *left, const void *right)
{
    const struct evs_live_mark *a = left, *b = right;

    RETURN_IF_DIFFERENT(owner);
    return by_key(a, b);
}

static void sort_marks(struct evs_live_spans *spans, int (*order)(const void *, const void *))
{
    if (spans->marks.count > 0)
        qsort(spans->marks.items, spans->marks.count, sizeof *spans->marks.items, order);
}

static void drop_done(struct evs_live_spans *spans)
{
    size_t kept = 0;

    for (size_t i = 0; i < spans->marks.count; i++)
        if (spans->marks.items[i].state != DONE)
            spans->marks.items[kept++] = spans->marks.items[i];
    spans->marks.count = spans->left_count = kept;
}

static void count_span(struct evs_live_spans *spans, struct evs_live_mark *begin,
                       struct evs_live_mark *end)
{
    struct evs_live_span *span = &spans->figures->spans[begin->name];
    uint64_t length_ns = end->time_ns - begin->time_ns;

    evs_durations_add(&span->lengths, length_ns);
    begin->state = end->state = DONE;
    if (begin->can_alarm && length_ns >= spans->options.alarm_ns && spans->alarm->length_ns == 0)
        *spans->alarm = (struct evs_alarm){begin->time_ns, length_ns, span->name};
}

/* An end closes the latest beginning of its own thread. */
static void pair_own(struct evs_live_spans *spans, uint64_t heard_ns)
{
    struct evs_live_mark *marks = spans->marks.items;

    sort_marks(spans, by_owner);
    for (uint32_t i = 0, open = 0; i < spans->marks.count; i++) {
        struct evs_live_mark *mark = &marks[i];
        if (i > 0 && (mark[-1].owner != mark->owner || mark[-1].key != mark->key))
            open = 0;
        mark->state = ALONE;
        if (!mark->is_end) {
            mark->outer = open;
            open = i + 1;
        } else if (open > 0) {
            struct evs_live_mark *begin = &marks[open - 1];
            bool stayed = begin->cap == mark->cap && begin->migrations == mark->migrations;
            open = begin->outer;
            begin->state = mark->state = WAITING;
            if (stayed || mark->owner == 0 || mark->time_ns <= heard_ns)
                count_span(spans, begin, mark);
        }
    }
    drop_done(spans);
}

/* Failing that, it closes the oldest of any thread. */
static void pair_handed_over(struct evs_live_spans *spans, uint64_t heard_ns)
{
    struct evs_live_mark *marks = spans->marks.items;

    sort_marks(spans, by_key);
    for (size_t i = 0, oldest = 0; i < spans->marks.count; i++) {
        struct evs_live_mark *end = &marks[i];
        if (!end->is_end || end->state != ALONE || end->owner == 0 || end->time_ns > heard_ns)
            continue;
        while (oldest < i && (marks[oldest].key != end->key || marks[oldest].is_end ||
                              marks[oldest].state != ALONE))
            oldest++;
        if (oldest < i)
            count_span(spans, &marks[oldest], end);
        end->state = DONE;
    }
    drop_done(spans);
}

static void pair(struct evs_live_spans *spans, bool has_ended)
{
    uint64_t heard_ns = UINT64_MAX;

    for (size_t cap = 0; cap < EVS_MAX_LIVE_CAPS && !has_ended; cap++)
        if (spans->may_have_marks[cap])
            heard_ns = evs_min(heard_ns, spans->figures->caps[cap].heard_ns);
    pair_own(spans, heard_ns);
    pair_handed_over(spans, heard_ns);
}

static void make_room(struct evs_live_spans *spans)
{
    size_t half = EVS_MAX_LIVE_MARKS / 2;

    pair(spans, false);
    if (spans->marks.count <= half)
        return;
    sort_marks(spans, by_time);
    for (size_t i = 0; i < spans->marks.count - half; i++) {
        spans->figures->forgotten_spans += !spans->marks.items[i].is_end;
        spans->marks.items[i].state = DONE;
    }
    drop_done(spans);
}

/* False when out of memory. */
static bool find_name(struct evs_live_spans *spans, struct evs_bytes name, uint16_t *index)
{
    struct evs_figures *figures = spans->figures;
    uint64_t hash = evs_hash_bytes(name);
    char text[EVS_LIVE_NAME_BYTES] = EVS_OTHER_SPANS;

    for (*index = 0; *index < figures->span_count; ++*index)
        if (spans->name_hashes[*index] == hash)
            return true;
    if (figures->span_count < EVS_MAX_LIVE_SPAN_NAMES - 1 && !evs_set_live_name(text, name))
        return false;
    /* Two names may be alike once cut, and a metric may not have one label twice. */
    for (*index = 0; *index < figures->span_count; ++*index)
        if (strcmp(figures->spans[*index].name, text) == 0)
            return true;
    memcpy(figures->spans[*index].name, text, sizeof text);
    spans->name_hashes[figures->span_count++] = hash;
    return true;
}

static uint32_t *migrations_of(struct evs_live_spans *spans, uint16_t cap, uint32_t thread)
{
    return &spans->migrations[evs_hash_mix(cap, (uint64_t)thread << 16U) % EVS_MIGRATION_COUNTERS];
}

static bool take_message(struct evs_live_spans *spans, const struct evs_event *event)
{
    const struct evs_live_span_options *options = &spans->options;
    uint32_t thread = spans->running[event->cap];
    struct evs_span_mark read;

    if (!evs_span_mark_parse(event, evs_bytes_of(options->start_prefix),
                             evs_bytes_of(options->stop_prefix), &read) ||
        read.role == EVS_MARK_TAG)
        return true;
    struct evs_live_mark mark = {.key = read.serial,
                                 .time_ns = event->time_ns,
                                 .number = spans->marks_made++,
                                 .migrations = *migrations_of(spans, event->cap, thread),
                                 .cap = event->cap,
                                 .is_end = read.role == EVS_MARK_END};
    if (read.kind != EVS_SPAN_OTEL) {
        mark.key = evs_hash_bytes(read.text) + read.kind;
        mark.owner = thread > 0 ? thread : 1ULL << 32U | event->cap;
    }
    if (!mark.is_end) {
        struct evs_span span = {.kind = read.kind};
        uint8_t room[2 * EVS_LIVE_NAME_BYTES];
        evs_span_name(&span, read.text);
        /* Names such as "GET /orders/17" would use up all the histograms at once. */
        struct evs_bytes family = evs_fold_numbers(
            room, (struct evs_bytes){span.name.data, evs_min(span.name.size, sizeof room)});
        mark.can_alarm =
            options->alarm_ns > 0 &&
            (options->alarm_name.size == 0 || evs_bytes_equal(options->alarm_name, span.name) ||
             evs_bytes_equal(options->alarm_name, family));
        if (!find_name(spans, family, &mark.name))
            return false;
    }
    spans->may_have_marks[event->cap] = true;
    if (spans->marks.count == EVS_MAX_LIVE_MARKS)
        make_room(spans);
    else if (spans->marks.count >= 2 * spans->left_count + PAIRING_MARKS)
        pair(spans, false);
    return EVS_PUSH(&spans->marks, mark);
}

bool evs_live_spans_step(struct evs_live_spans *spans, const struct evs_event *event)
{
    struct evs_migrate_thread migration;

    switch (event->type) {
    case EVS_RUN_THREAD:
        spans->running[event->cap] = evs_as_run_thread(event).thread;
        return true;
    case EVS_STOP_THREAD:
        spans->running[event->cap] = 0;
        return true;
    case EVS_MIGRATE_THREAD:
        migration = evs_as_migrate_thread(event);
        ++*migrations_of(spans, event->cap, migration.thread);
        if (migration.new_cap < EVS_MAX_LIVE_CAPS)
            spans->may_have_marks[migration.new_cap] = true;
        return true;
    case EVS_USER_MSG:
    case EVS_USER_BINARY_MSG:
        return take_message(spans, event);
    default:
        return true;
    }
}

void evs_live_spans_tick(struct evs_live_spans *spans, uint64_t steady_ms)
{
    /* Many marks that never pair must not be sorted again for every few new ones. */
    if (steady_ms - spans->paired_ms < PAIRING_MS + spans->left_count / 128)
        return;
    spans->paired_ms = steady_ms;
    pair(spans, false);
}

void evs_live_spans_clear(struct evs_live_spans *spans, bool has_ended)
{
    pair(spans, has_ended);
    free(spans->marks.items);
    memset(&spans->marks, 0, sizeof spans->marks);
    memset(spans->running, 0, sizeof spans->running);
    memset(spans->may_have_marks, 0, sizeof spans->may_have_marks);
    spans->left_count = 0;
}
