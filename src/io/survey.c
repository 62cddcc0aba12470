/* The first half of time order: one walk that notes the times each stretch of the log spans. */
#include "io/log_private.h"
#include "io/spill.h"
#include "io/walk.h"

/* In pieces' worth of bytes. A loaded chunk takes three to five, and a capability up to three. */
#define BUDGET_PIECES 256
#define BUDGET_PIECES_PER_CAP 13
#define MOST_BUDGETED_CAPS 1024

static bool add_chunk(struct evs_log *log, const struct evs_stretch *stretch)
{
    const struct evs_yield *yield = stretch->yield;
    const struct evs_cursor *start = &stretch->start;
    struct evs_tally span = yield->tally;
    uint64_t end = evs_min(stretch->stop, log->source.size);

    for (size_t i = 0; i < yield->damage.count; i++) {
        uint64_t time_ns = yield->damage.items[i].from_ns;
        evs_tally_add(&span, &(struct evs_tally){1, time_ns, time_ns, 0});
    }
    struct evs_key first = {span.first_ns, start->offset};
    if (start->phase == EVS_AFTER_HEADER && start->offset < stretch->stop) {
        evs_tally_add(&span, &(struct evs_tally){.count = 1});
        first = (struct evs_key){0, 0};
    } else if (start->phase == EVS_IN_DAMAGE) {
        first.offset = start->damage_offset;
    }
    if (span.count == 0)
        return true;

    struct evs_chunk chunk = {
        .start = *start,
        .stop = stretch->stop,
        .first = first,
        .last_ns = span.last_ns,
        .event_count = yield->tally.count,
        .cost_bytes = end - start->offset + span.count * sizeof(struct evs_event),
    };
    return EVS_PUSH(&log->index.chunks, chunk);
}

static enum evs_status build_index(struct evs_log *log, struct evs_error *error)
{
    static const struct evs_types nothing;
    struct evs_walk *walk = NULL;
    struct evs_stretch stretch;
    enum evs_status status = evs_walk_begin(log, &nothing, &walk, error);

    while (status == EVS_OK && (status = evs_walk_next(walk, &stretch, error)) == EVS_OK)
        if (!add_chunk(log, &stretch))
            status = evs_out_of_memory(error);
    evs_walk_end(walk);
    return status == EVS_END ? EVS_OK : status;
}

static uint64_t sort_budget_bytes(const struct evs_log *log)
{
    uint64_t caps = evs_min(log->facts.tally.caps, MOST_BUDGETED_CAPS);

    if (log->options.sort_budget_bytes > 0)
        return log->options.sort_budget_bytes;
    return (BUDGET_PIECES + BUDGET_PIECES_PER_CAP * caps) * log->options.piece_bytes;
}

enum evs_status evs_log_survey(struct evs_log *log, struct evs_error *error)
{
    if (log->indexed)
        return EVS_OK;
    enum evs_status status = evs_log_keep(log, error);
    if (status == EVS_OK)
        status = build_index(log, error);
    if (status == EVS_OK)
        status = evs_fit_index(log, sort_budget_bytes(log), error);
    log->indexed = status == EVS_OK;
    if (!log->indexed)
        evs_index_free(&log->index);
    return status;
}
