#include "compat/grouping.h"

#include <stdlib.h>

#include "compat/line_groups.h"
#include "compat/sorted_map.h"
#include "format/fields.h"

struct grouper {
    enum evs_grouping grouping;
    struct evs_filter *filter;
    struct evs_listing_style style;
    struct evs_line_groups groups;
    struct evs_sorted_map homes; /* by running thread: its capability */
    uint32_t part;
    uint16_t highest_cap;
    uint64_t running[EVS_NO_CAP + 1]; /* by capability: the key of its thread */
};

static uint64_t note_run(struct grouper *grouper, uint16_t cap, uint32_t thread)
{
    if (cap != EVS_NO_CAP) {
        grouper->running[cap] = EVS_KEY_JUST(thread);
        grouper->highest_cap = evs_max(grouper->highest_cap, cap);
        evs_sorted_map_put(&grouper->homes, thread, cap);
    }
    return EVS_KEY_JUST(thread);
}

/* A thread may seem to run twice when times are equal, so the stop's own capability comes first. */
static uint64_t note_stop(struct grouper *grouper, uint16_t cap, uint32_t thread)
{
    uint64_t home = cap;

    evs_sorted_map_get(&grouper->homes, thread, &home);
    uint64_t left = grouper->running[cap] == EVS_KEY_JUST(thread) ? cap : home;
    if (grouper->running[left] == EVS_KEY_JUST(thread))
        grouper->running[left] = EVS_KEY_NOTHING;
    if (left == home)
        evs_sorted_map_remove(&grouper->homes, thread);
    return EVS_KEY_JUST(thread);
}

/* Runs and stops are believed, valid or not, so that every event gets a key. */
static uint64_t thread_key(struct grouper *grouper, const struct evs_event *event)
{
    switch (event->type) {
    case EVS_RUN_THREAD:
        return note_run(grouper, event->cap, evs_as_run_thread(event).thread);
    case EVS_STOP_THREAD:
        return note_stop(grouper, event->cap, evs_as_stop_thread(event).thread);
    case EVS_CREATE_THREAD:
        return EVS_KEY_JUST(evs_as_create_thread(event).thread);
    case EVS_THREAD_RUNNABLE:
        return EVS_KEY_JUST(evs_as_thread_runnable(event).thread);
    case EVS_MIGRATE_THREAD:
        return EVS_KEY_JUST(evs_as_migrate_thread(event).thread);
    case EVS_CREATE_SPARK_THREAD:
        return EVS_KEY_JUST(evs_as_create_spark_thread(event).thread);
    case EVS_THREAD_WAKEUP:
        if (event->cap == EVS_NO_CAP || evs_as_thread_wakeup(event).owner_cap != event->cap)
            return EVS_KEY_NOTHING;
        return EVS_KEY_JUST(evs_as_thread_wakeup(event).thread);
    default:
        return grouper->running[event->cap];
    }
}

static enum evs_status add_event(struct grouper *grouper, const struct evs_event *event,
                                 struct evs_error *error)
{
    uint64_t key = event->cap == EVS_NO_CAP ? EVS_KEY_NOTHING : EVS_KEY_JUST(event->cap);

    if (event->type == EVS_NOTE_DAMAGE) { /* a stop may have been lost */
        struct evs_damage damage = evs_event_damage(event);
        if (evs_damage_loses_events(&damage) && damage.cause != EVS_DAMAGE_CUT)
            grouper->running[event->cap] = EVS_KEY_NOTHING;
        return EVS_OK;
    }
    if (grouper->grouping == EVS_GROUPED_BY_THREAD)
        key = thread_key(grouper, event);
    if (!evs_filter_admits(grouper->filter, event))
        return EVS_OK;
    evs_list_events(&grouper->groups.text, event, 1, &grouper->style);
    return evs_line_groups_file(&grouper->groups, key, error);
}

static enum evs_status add_batch(void *state, const struct evs_batch *batch,
                                 struct evs_error *error)
{
    struct grouper *grouper = state;
    enum evs_status status = EVS_OK;

    if (batch->part != grouper->part) {
        memset(grouper->running, 0, (grouper->highest_cap + 1U) * sizeof(uint64_t));
        grouper->highest_cap = 0;
        grouper->part = batch->part;
    }
    for (size_t i = 0; i < batch->count && status == EVS_OK; i++)
        status = add_event(grouper, &batch->events[i], error);
    return status == EVS_OK ? evs_sorted_map_check(&grouper->homes, error) : status;
}

enum evs_status evs_list_groups(struct evs_log *log, struct evs_filter *filter,
                                enum evs_grouping grouping, const struct evs_listing_style *style,
                                evs_print_function *print, struct evs_error *error)
{
    struct grouper *grouper = calloc(1, sizeof *grouper);
    struct evs_printer out = {.print = print, .error = error};
    struct evs_query query = {.order = EVS_TIME_ORDER};
    struct evs_window window;

    if (!grouper)
        return evs_out_of_memory(error);
    grouper->grouping = grouping;
    grouper->filter = filter;
    grouper->style = *style;
    grouper->style.indented = true;
    evs_filter_shape_query(filter, &query, &window);
    if (grouping == EVS_GROUPED_BY_THREAD) {
        evs_types_add(&query.types, EVS_RUN_THREAD);
        evs_types_add(&query.types, EVS_STOP_THREAD);
        evs_types_add(&query.types, EVS_NOTE_DAMAGE);
        window.from_ns = 0;
    }

    enum evs_status status = evs_log_fold(log, &query, add_batch, grouper, error);
    if (status == EVS_OK)
        status = evs_line_groups_print(&grouper->groups, &out);
    evs_line_groups_free(&grouper->groups);
    evs_sorted_map_clear(&grouper->homes);
    free(grouper);
    return evs_printer_close(&out, status);
}
