#include "compat/grouping.h"

#include <stdlib.h>

#include "compat/line_groups.h"
#include "format/fields.h"

struct grouper {
    enum evs_grouping grouping;
    struct evs_filter *filter;
    struct evs_listing_style style;
    struct evs_line_groups groups;
    uint32_t part;
    uint16_t highest_cap;
    uint64_t running[EVS_NO_CAP + 1]; /* by capability: the key of its thread */
};

/* Each capability's own runs and stops decide, so no fault elsewhere can mislead or stop this. */
static uint64_t thread_key(struct grouper *grouper, const struct evs_event *event)
{
    uint64_t *running = &grouper->running[event->cap];

    switch (event->type) {
    case EVS_RUN_THREAD:
        if (event->cap != EVS_NO_CAP) {
            *running = EVS_KEY_JUST(evs_as_run_thread(event).thread);
            grouper->highest_cap = evs_max(grouper->highest_cap, event->cap);
        }
        return EVS_KEY_JUST(evs_as_run_thread(event).thread);
    case EVS_STOP_THREAD:
        *running = EVS_KEY_NOTHING;
        return EVS_KEY_JUST(evs_as_stop_thread(event).thread);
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
        return *running;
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
    return status;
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
    free(grouper);
    return evs_printer_close(&out, status);
}
