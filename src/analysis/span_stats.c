#include "analysis/span_stats.h"

#include <inttypes.h>

static void keep_slow(struct evs_span_stats *stats, const struct evs_span *span)
{
    struct evs_buffer *text = &stats->scratch;

    text->size = 0;
    evs_buffer_append(text, span->name.data, span->name.size);
    evs_buffer_append(text, span->detail.data, span->detail.size);
    evs_buffer_append(text, "", 1); /* so that even an empty name has an address */
    stats->failed |= text->failed;
    if (!text->failed)
        evs_leaders_add(&stats->slowest, span->until_ns - span->from_ns, span, sizeof *span,
                        evs_buffer_bytes(text));
}

static void on_span(void *context, const struct evs_span *span)
{
    struct evs_span_stats *stats = context;
    const struct evs_scope *scope = &stats->scope;
    uint64_t length_ns = span->until_ns - span->from_ns;

    if (!evs_scope_has_cap(scope, span->cap) || !evs_scope_has_thread(scope, span->thread_id) ||
        !(evs_scope_matches(scope, span->name) || evs_scope_matches(scope, span->detail))) {
        stats->has_unchosen = true;
        return;
    }
    size_t known_groups = stats->groups.all.count;
    struct evs_span_group *group = evs_name_group(&stats->groups, span->name);
    if (!group) {
        stats->failed = true;
        return;
    }
    if (stats->groups.all.count > known_groups)
        group->kind = span->kind;
    stats->outcomes[span->outcome]++;
    if (group->outcomes[span->outcome]++ == 0 || span->from_ns < group->first_ns[span->outcome])
        group->first_ns[span->outcome] = span->from_ns;
    if (span->outcome != EVS_SPAN_COMPLETE)
        return;

    stats->failed |= !evs_histogram_add(&group->durations_ns, length_ns);
    group->group.weight = group->durations_ns.total;
    group->self_ns += span->self_ns;
    for (size_t part = 0; part < EVS_PART_COUNT; part++)
        group->parts_ns[part] += span->parts_ns[part];
    if (evs_leaders_offer(&stats->slowest, length_ns))
        keep_slow(stats, span);
}

void evs_span_stats_observe(struct evs_span_stats *stats, struct evs_model *model,
                            const struct evs_scope *scope)
{
    *stats = (struct evs_span_stats){.groups = {.group_bytes = sizeof(struct evs_span_group),
                                                .exact_groups = EVS_MAX_EXACT_SPAN_NAMES},
                                     .slowest.most = scope->top,
                                     .model = model,
                                     .scope = *scope};
    evs_model_observe(model, &(struct evs_observer){.context = stats, .span = on_span});
}

static struct evs_span_group *group_at(const struct evs_span_stats *stats, size_t index)
{
    return (struct evs_span_group *)stats->groups.all.items[index];
}

/* A part is absent when the log lacks the events that would show it. */
static struct evs_value part_cell(const struct evs_span_stats *stats, const uint64_t *parts_ns,
                                  enum evs_span_part part)
{
    const struct evs_model_seen *seen = &stats->model->seen;
    bool known = part == EVS_PART_GC ? seen->gc : part == EVS_PART_UNKNOWN || seen->scheduler;
    return evs_if(known, evs_uint(parts_ns[part]));
}

#define PART_CELLS(stats, parts_ns)                                                                \
    part_cell(stats, parts_ns, EVS_PART_RUNNING), part_cell(stats, parts_ns, EVS_PART_GC),         \
        part_cell(stats, parts_ns, EVS_PART_BLOCKED),                                              \
        part_cell(stats, parts_ns, EVS_PART_RUNNABLE),                                             \
        part_cell(stats, parts_ns, EVS_PART_FOREIGN), part_cell(stats, parts_ns, EVS_PART_UNKNOWN)

static void add_names(const struct evs_span_stats *stats, struct evs_result *result)
{
    static const struct evs_column columns[] = {
        {"name", "Name", EVS_UNIT_NONE, 0},    {"kind", NULL, EVS_UNIT_NONE, 0},
        {"count", "Count", EVS_UNIT_COUNT, 0}, {"total_ns", "Total", EVS_UNIT_NS, 0},
        {"self_ns", "Self", EVS_UNIT_NS, 0},   {"mean_ns", "Mean", EVS_UNIT_NS, 0},
        {"min_ns", NULL, EVS_UNIT_NS, 0},      EVS_SPREAD_COLUMNS,
        {"running_ns", NULL, EVS_UNIT_NS, 0},  {"gc_ns", NULL, EVS_UNIT_NS, 0},
        {"blocked_ns", NULL, EVS_UNIT_NS, 0},  {"runnable_ns", NULL, EVS_UNIT_NS, 0},
        {"foreign_ns", NULL, EVS_UNIT_NS, 0},  {"unknown_ns", NULL, EVS_UNIT_NS, 0},
    };
    struct evs_table *table = EVS_ADD_TABLE(result, "spans", "By name", columns);
    size_t count = 0;

    for (size_t i = 0; i < stats->groups.all.count; i++)
        count += group_at(stats, i)->durations_ns.count > 0;
    for (size_t i = 0, left = evs_table_cut(table, count, stats->scope.top); left > 0; i++) {
        const struct evs_span_group *group = group_at(stats, i);
        const struct evs_histogram *all = &group->durations_ns;
        if (all->count == 0)
            continue;
        EVS_ADD_ROW(table, evs_text(group->group.name), evs_string(evs_span_kind_name(group->kind)),
                    evs_uint(all->count), evs_uint(all->total), evs_uint(group->self_ns),
                    evs_uint(evs_histogram_mean(all)), evs_uint(all->min), EVS_SPREAD_CELLS(all),
                    PART_CELLS(stats, group->parts_ns));
        left--;
    }
}

static void add_slowest(const struct evs_span_stats *stats, struct evs_result *result)
{
    static const struct evs_column columns[] = {
        {"name", "Name", EVS_UNIT_NONE, 0},        {"detail", "Which", EVS_UNIT_NONE, 0},
        {"thread", "Thread", EVS_UNIT_ID, 0},      {"from_ns", "At", EVS_UNIT_TIME, 0},
        {"duration_ns", "Took", EVS_UNIT_NS, 0},   {"self_ns", NULL, EVS_UNIT_NS, 0},
        {"running_ns", "Running", EVS_UNIT_NS, 0}, {"gc_ns", "GC", EVS_UNIT_NS, 0},
        {"blocked_ns", "Blocked", EVS_UNIT_NS, 0}, {"runnable_ns", "Runnable", EVS_UNIT_NS, 0},
        {"foreign_ns", "Foreign", EVS_UNIT_NS, 0}, {"unknown_ns", NULL, EVS_UNIT_NS, 0},
    };
    struct evs_table *table = EVS_ADD_TABLE(result, "slowest", "Slowest", columns);

    evs_table_cut(table, stats->slowest.offered, stats->scope.top);
    for (size_t i = 0; i < stats->slowest.kept.count; i++) {
        const struct evs_leader *each = &stats->slowest.kept.items[i];
        const struct evs_span *span = each->item;
        struct evs_bytes name = {each->text.data, span->name.size};
        struct evs_bytes detail = {name.data + name.size, span->detail.size};
        EVS_ADD_ROW(table, evs_text(name), evs_if(detail.size > 0, evs_text(detail)),
                    evs_if(span->thread_id != 0, evs_uint(span->thread_id)),
                    evs_uint(span->from_ns), evs_uint(each->weight), evs_uint(span->self_ns),
                    PART_CELLS(stats, span->parts_ns));
    }
}

static void add_unmatched(const struct evs_span_stats *stats, struct evs_result *result)
{
    static const struct evs_column columns[] = {
        {"name", "Name", EVS_UNIT_NONE, 0},
        {"problem", "Problem", EVS_UNIT_NONE, 0},
        {"count", "Count", EVS_UNIT_COUNT, 0},
        {"first_ns", "First at", EVS_UNIT_TIME, 0},
    };
    struct evs_table *table = EVS_ADD_TABLE(result, "unmatched", "Unmatched", columns);
    size_t count = 0;

    for (size_t i = 0; i < stats->groups.all.count; i++) {
        const struct evs_span_group *group = group_at(stats, i);
        for (size_t outcome = EVS_SPAN_COMPLETE + 1; outcome < EVS_SPAN_OUTCOME_COUNT; outcome++)
            if (group->outcomes[outcome] > 0 &&
                (++count <= stats->scope.top || stats->scope.top == 0))
                EVS_ADD_ROW(table, evs_text(group->group.name),
                            evs_string(evs_span_outcome_name(outcome)),
                            evs_uint(group->outcomes[outcome]), evs_uint(group->first_ns[outcome]));
    }
    evs_table_cut(table, count, stats->scope.top);
}

static void add_notes(const struct evs_span_stats *stats, struct evs_result *result)
{
    if (stats->groups.all.count == 0 && stats->has_unchosen)
        evs_add_note(result,
                     "There are spans here, but --match, --thread or --cap leaves out all.");
    else if (stats->groups.all.count == 0)
        evs_add_note(result, "No span is here. Mark one with traceEventIO \"START name\" and "
                             "\"STOP name\", or give your own prefixes with --start and --stop.");
    else if (!stats->model->seen.scheduler)
        evs_add_note(result, "Without scheduler events, spans are paired by their text alone, and "
                             "self time is right only if one thread at a time has spans open. "
                             "+RTS -l gives threads, and the split into running and blocked.");
    if (stats->groups.folded || stats->groups.overflowed)
        evs_add_note(result, "There are very many names, so the later ones are grouped, with # for "
                             "any number. Put a number first to keep it out of the name: "
                             "\"START 17 request\".");
    if (stats->outcomes[EVS_SPAN_DROPPED] > 0)
        evs_add_note(result, "%" PRIu64 " spans were dropped, as too many were open at once.",
                     stats->outcomes[EVS_SPAN_DROPPED]);
}

enum evs_status evs_span_stats_report(struct evs_span_stats *stats, struct evs_result *result,
                                      struct evs_error *error)
{
    uint64_t unmatched = 0;

    if (!stats->model->seen.user)
        return evs_fail(error, EVS_INVALID, EVS_NO_OFFSET,
                        "%s has no user messages; mark spans with Debug.Trace.traceEventIO "
                        "\"START name\" and \"STOP name\", and run with +RTS -l",
                        evs_scope_place(stats->model));
    result->failed |= stats->failed || stats->slowest.failed;
    evs_name_groups_sort(&stats->groups);
    evs_leaders_sort(&stats->slowest);
    for (size_t outcome = EVS_SPAN_COMPLETE + 1; outcome < EVS_SPAN_OUTCOME_COUNT; outcome++)
        unmatched += stats->outcomes[outcome];

    struct evs_group *figures = evs_add_group(result, NULL, "Spans");
    evs_add_figure(figures, "span_count", "Complete", EVS_UNIT_COUNT,
                   evs_uint(stats->outcomes[EVS_SPAN_COMPLETE]));
    evs_add_figure(figures, "unmatched_count", "Unmatched", EVS_UNIT_COUNT, evs_uint(unmatched));
    add_names(stats, result);
    add_slowest(stats, result);
    add_unmatched(stats, result);
    add_notes(stats, result);
    return EVS_OK;
}

void evs_span_stats_free(struct evs_span_stats *stats)
{
    for (size_t i = 0; i < stats->groups.all.count; i++)
        evs_histogram_free(&group_at(stats, i)->durations_ns);
    evs_name_groups_free(&stats->groups);
    evs_leaders_free(&stats->slowest);
    evs_buffer_free(&stats->scratch);
}
