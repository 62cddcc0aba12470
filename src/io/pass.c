/* A pass is a walk in file order, or a sweep in time order. */
#include <stdlib.h>

#include "io/log_private.h"
#include "io/sweep.h"
#include "io/walk.h"

struct evs_pass {
    struct evs_query query;
    struct evs_window window;
    struct evs_sweep *sweep;
    struct evs_walk *walk;
    struct evs_buffer text;
};

static size_t first_chunk_of(const evs_chunk_array *sorted, uint32_t part)
{
    size_t first = 0;

    for (size_t end = sorted->count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (sorted->items[middle].start.part < part)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

static enum evs_status begin_sweep(struct evs_log *log, struct evs_pass *pass,
                                   struct evs_error *error)
{
    enum evs_status status = evs_log_survey(log, error);
    if (status != EVS_OK)
        return status;
    pass->query.types.has[evs_type_slot(EVS_BLOCK_MARKER)] = false;
    pass->query.types.has[evs_type_slot(EVS_NOTE_END)] = false;
    uint32_t part = pass->query.only_part;
    size_t first = first_chunk_of(&log->index.chunks, part);
    size_t end = part > 0 ? first_chunk_of(&log->index.chunks, part + 1) : log->index.chunks.count;
    pass->sweep = evs_sweep_begin(log, first, end - first, &pass->query);
    return pass->sweep ? EVS_OK : evs_out_of_memory(error);
}

enum evs_status evs_pass_begin(struct evs_log *log, const struct evs_query *query,
                               struct evs_pass **pass, struct evs_error *error)
{
    struct evs_pass *begun = calloc(1, sizeof *begun);

    *pass = NULL;
    if (!begun)
        return evs_out_of_memory(error);
    begun->query = *query;
    begun->window = query->window ? *query->window : EVS_ALL_TIME;
    begun->query.window = &begun->window;

    enum evs_status status = query->order == EVS_TIME_ORDER
                                 ? begin_sweep(log, begun, error)
                                 : evs_walk_begin(log, &begun->query.types, &begun->walk, error);
    if (status == EVS_OK)
        *pass = begun;
    else
        evs_pass_end(begun);
    return status;
}

static void keep_window(evs_event_array *events, struct evs_window window)
{
    size_t kept = 0;

    if (evs_window_is_whole(window))
        return;
    for (size_t i = 0; i < events->count; i++)
        if (evs_window_has(window, events->items[i].time_ns))
            events->items[kept++] = events->items[i];
    events->count = kept;
}

enum evs_status evs_pass_next(struct evs_pass *pass, struct evs_batch *batch,
                              struct evs_error *error)
{
    if (pass->sweep)
        return evs_sweep_next(pass->sweep, batch, error);

    do {
        struct evs_stretch stretch;
        enum evs_status status = evs_walk_next(pass->walk, &stretch, error);
        if (status != EVS_OK)
            return status;
        evs_event_array *events = &stretch.yield->events;
        keep_window(events, pass->window);
        *batch = (struct evs_batch){events->items, events->count, stretch.start.part, &pass->text};
    } while (batch->count == 0);

    pass->text.size = 0;
    if (pass->query.render)
        pass->query.render(pass->query.render_context, batch);
    return pass->text.failed ? evs_out_of_memory(error) : EVS_OK;
}

void evs_pass_end(struct evs_pass *pass)
{
    if (!pass)
        return;
    evs_sweep_end(pass->sweep);
    evs_walk_end(pass->walk);
    evs_buffer_free(&pass->text);
    free(pass);
}

enum evs_status evs_log_fold(struct evs_log *log, const struct evs_query *query,
                             evs_fold_step *step, void *state, struct evs_error *error)
{
    struct evs_pass *pass;
    struct evs_batch batch;
    enum evs_status status = evs_pass_begin(log, query, &pass, error);

    while (status == EVS_OK && (status = evs_pass_next(pass, &batch, error)) == EVS_OK)
        status = step(state, &batch, error);
    evs_pass_end(pass);
    return status == EVS_END ? EVS_OK : status;
}
