/* A time profile as a whole: its figures and notes, and its ticks by capability, label and span. */
#include "analysis/time/result.h"
#include "stats/name_groups.h"

#define MOST_BREAKDOWN_ROWS 5 /* of the default 20, so that the functions stay in view */

struct evs_value evs_time_of_ticks(const struct evs_time_profile *profile, uint64_t ticks)
{
    uint64_t time_ns;

    if (profile->interval_ns == 0 || __builtin_mul_overflow(ticks, profile->interval_ns, &time_ns))
        return evs_absent();
    return evs_of_quality(EVS_ESTIMATE, evs_uint(time_ns));
}

static void add_report_figures(const struct evs_time_report *report, bool with_overhead,
                               struct evs_group *group)
{
    uint64_t overhead_bytes = report->overhead[EVS_ALLOCATION];

    evs_add_figure(group, "allocated_bytes", "Allocated", EVS_UNIT_BYTES,
                   evs_uint(report->stated[EVS_ALLOCATION]));
    evs_add_figure(group, "overhead_bytes", overhead_bytes > 0 ? "By the runtime" : NULL,
                   EVS_UNIT_BYTES, evs_uint(overhead_bytes));
    evs_add_figure(group, "counted_bytes", NULL, EVS_UNIT_BYTES,
                   evs_uint(report->stated[EVS_ALLOCATION] - (with_overhead ? 0 : overhead_bytes)));
    evs_add_figure(group, "processors", "Capabilities", EVS_UNIT_COUNT,
                   evs_if(report->processors > 0, evs_uint(report->processors)));
}

static void add_census(const struct evs_sample_census *census, uint64_t all,
                       struct evs_group *group)
{
    const struct {
        const char *key, *title;
        uint64_t part, whole;
    } shares[] = {
        {"haskell_share", "Haskell", census->haskell, all},
        {"gc_share", "Collector", census->collector, all},
        {"foreign_share", "Foreign calls", census->foreign, all},
        {"system_share", "Scheduler", census->scheduler, all},
        {"deeper_share", NULL, census->deeper, census->haskell},
        {"lost_share", NULL, census->lost, census->haskell},
    };

    for (size_t i = 0; i < EVS_COUNT_OF(shares); i++)
        evs_add_figure(group, shares[i].key, shares[i].title, EVS_UNIT_SHARE,
                       evs_ratio((double)shares[i].part, (double)shares[i].whole));
}

void evs_add_time_figures(const struct evs_time_profile *profile, bool with_overhead,
                          struct evs_result *result)
{
    static const char *const sources[] = {[EVS_FROM_COST_CENTRES] = "cost centres",
                                          [EVS_FROM_SAMPLER] = "run --sample",
                                          [EVS_FROM_STACK_PROFILER] = "ghc-stack-profiler",
                                          [EVS_FROM_REPORT] = ".prof file"};
    struct evs_group *group = evs_add_group(result, NULL, "Time profile");
    uint64_t ticks = profile->ticks - (with_overhead ? 0 : profile->overhead_ticks);
    bool is_report = profile->source == EVS_FROM_REPORT;
    bool shows_overhead = profile->source == EVS_FROM_COST_CENTRES || profile->overhead_ticks > 0;

    evs_add_figure(group, "source", NULL, EVS_UNIT_NONE, evs_string(sources[profile->source]));
    if (is_report) {
        evs_add_figure(group, "command_line", "Program", EVS_UNIT_NONE,
                       evs_string(profile->report.command));
        evs_add_figure(group, "date", "Date", EVS_UNIT_NONE, evs_string(profile->report.date));
    }
    evs_add_figure(group, "interval_ns", "Tick interval", EVS_UNIT_NS,
                   evs_if(profile->interval_ns > 0, evs_uint(profile->interval_ns)));
    evs_add_figure(group, "first_ns", "First", EVS_UNIT_TIME,
                   evs_if(!is_report, evs_uint(profile->first_ns)));
    evs_add_figure(group, "last_ns", "Last", EVS_UNIT_TIME,
                   evs_if(!is_report, evs_uint(profile->last_ns)));
    evs_add_figure(group, "sample_count", "Samples", EVS_UNIT_COUNT, evs_uint(profile->ticks));
    evs_add_figure(group, "overhead_ticks", shows_overhead ? "In the runtime" : NULL,
                   EVS_UNIT_COUNT, evs_uint(profile->overhead_ticks));
    evs_add_figure(group, "ticks", NULL, EVS_UNIT_COUNT,
                   evs_uint(is_report ? profile->ticks : ticks));
    evs_add_figure(group, "counted_ticks", shows_overhead ? "Ticks counted" : NULL, EVS_UNIT_COUNT,
                   evs_uint(ticks));
    evs_add_figure(group, "time_ns", "Time counted", EVS_UNIT_NS,
                   evs_time_of_ticks(profile, ticks));
    if (is_report)
        add_report_figures(&profile->report, with_overhead, group);
    if (profile->source == EVS_FROM_SAMPLER)
        add_census(&profile->samples.census, profile->ticks, group);
}

size_t evs_end_of_cap(const struct evs_time_profile *profile, size_t from)
{
    size_t end = from;

    while (end < profile->tallies.count &&
           profile->tallies.items[end]->cap == profile->tallies.items[from]->cap)
        end++;
    return end;
}

static void add_caps(const struct evs_time_profile *profile, struct evs_result *result)
{
    enum {
        PROGRAM,
        GC,
        IDLE,
        OTHER,
        USES
    };
    static const struct evs_column columns[] = {
        {"cap", "Cap", EVS_UNIT_ID, 0},
        {"sample_count", "Samples", EVS_UNIT_COUNT, 0},
        {"program_ticks", "Program", EVS_UNIT_COUNT, 0},
        {"gc_ticks", "GC", EVS_UNIT_COUNT, 0},
        {"idle_ticks", "Idle", EVS_UNIT_COUNT, 0},
        {"other_ticks", "Other runtime", EVS_UNIT_COUNT, 0},
    };
    struct evs_table *table = EVS_ADD_TABLE(
        result, "caps", evs_time_has_threads(profile) ? NULL : "Capabilities", columns);

    for (size_t from = 0, end; from < profile->tallies.count; from = end) {
        uint64_t ticks[USES] = {0}, all = 0;
        uint32_t cap = profile->tallies.items[from]->cap;

        end = evs_end_of_cap(profile, from);
        for (size_t i = from; i < end; i++) {
            const struct evs_time_tally *tally = profile->tallies.items[i];
            const struct evs_cost_centre *centre = tally->stack->frames.items[0];
            int use = strcmp(centre->name, "GC") == 0     ? GC
                      : strcmp(centre->name, "IDLE") == 0 ? IDLE
                                                          : OTHER;
            ticks[tally->stack->frames.count == 1 && centre->is_overhead ? use : PROGRAM] +=
                tally->ticks;
            all += tally->ticks;
        }
        EVS_ADD_ROW(table, evs_if(cap != EVS_NO_CAP, evs_uint(cap)), evs_uint(all),
                    evs_uint(ticks[PROGRAM]), evs_uint(ticks[GC]), evs_uint(ticks[IDLE]),
                    evs_uint(ticks[OTHER]));
    }
}

#define TICK_COLUMNS                                                                               \
    {"share", "Share", EVS_UNIT_SHARE, 0},                                                         \
    {                                                                                              \
        "ticks", "Ticks", EVS_UNIT_COUNT, 0                                                        \
    }

static void add_lines(const struct evs_time_profile *profile, size_t top, struct evs_result *result)
{
    static const struct evs_column columns[] = {TICK_COLUMNS,
                                                {"name", "Function", EVS_UNIT_NONE, 0},
                                                {"module", NULL, EVS_UNIT_NONE, 0},
                                                {"location", "Location", EVS_UNIT_NONE, 0}};
    struct evs_table *table = EVS_ADD_TABLE(result, "lines", "Lines", columns);
    struct evs_time_place *const *places = profile->samples.places.items;
    size_t count = 0;

    for (size_t i = 0; i < profile->samples.places.count; i++)
        count += places[i]->location && places[i]->self_ticks > 0;
    for (size_t shown = evs_table_cut(table, count, top); shown > 0; places++) {
        const struct evs_time_place *place = *places;
        if (!place->location)
            continue;
        EVS_ADD_ROW(table, evs_ratio((double)place->self_ticks, (double)profile->ticks),
                    evs_uint(place->self_ticks), evs_string(place->centre->name),
                    evs_text_if_any(evs_bytes_or_none(place->centre->module)),
                    evs_string(place->location));
        shown--;
    }
}

static void add_names(const struct evs_time_profile *profile, bool of_spans, size_t top,
                      struct evs_result *result)
{
    const struct evs_column columns[] = {TICK_COLUMNS,
                                         {"name", of_spans ? "Span" : "Label", EVS_UNIT_NONE, 0}};
    struct evs_table *table = EVS_ADD_TABLE(result, of_spans ? "spans" : "labels",
                                            of_spans ? "Spans" : "Threads", columns);
    struct evs_name_groups groups = {.group_bytes = sizeof(struct evs_name_group),
                                     .grouping = EVS_GROUP_FAMILIES};

    for (size_t i = 0; i < profile->samples.all.count && !result->failed; i++) {
        const struct evs_time_sample *sample = &profile->samples.all.items[i];
        const char *name = of_spans ? sample->span : sample->label;
        struct evs_name_group *group = name ? evs_name_group(&groups, evs_bytes_of(name)) : NULL;
        if (group)
            group->weight++;
        result->failed |= name && !group;
    }
    evs_name_groups_sort(&groups);
    for (size_t i = 0, shown = evs_table_cut(table, groups.all.count, top); i < shown; i++) {
        const struct evs_name_group *group = groups.all.items[i];
        EVS_ADD_ROW(table, evs_ratio((double)group->weight, (double)profile->ticks),
                    evs_uint(group->weight), evs_text(group->name));
    }
    evs_name_groups_free(&groups);
}

void evs_add_time_breakdowns(const struct evs_time_profile *profile, size_t top,
                             struct evs_result *result)
{
    add_caps(profile, result);
    if (!evs_time_has_threads(profile))
        return;
    top = top == evs_time_analysis.default_top ? MOST_BREAKDOWN_ROWS : top;
    add_lines(profile, top, result);
    add_names(profile, false, top, result);
    add_names(profile, true, top, result);
}

static void add_report_notes(const struct evs_time_profile *profile, bool with_overhead,
                             struct evs_result *result)
{
    const struct evs_time_report *report = &profile->report;

    if (report->lacks_rows)
        evs_add_note(result, "Rows of the tree are missing, so amounts are estimates (~), and a "
                             "cost centre may have had more.");
    else if (report->is_rounded)
        evs_add_note(result, "Amounts marked ~ are worked out from rounded percentages. "
                             "+RTS -P writes exact ones.");
    if (!with_overhead && report->overhead[EVS_TICKS] + report->overhead[EVS_ALLOCATION] > 0)
        evs_add_note(result, "As under +RTS -p, rows and shares leave out the runtime's own time "
                             "and allocation; --all-ticks counts them.");
}

/* Each is said only if it concerns a twentieth of the samples in Haskell code. */
static void add_sampler_notes(const struct evs_sample_census *census, struct evs_result *result)
{
    double percent = 100.0 / (double)evs_max(census->haskell, 1);
    uint64_t least = census->haskell / 20 + 1;

    if (census->stripped >= least)
        evs_add_note(result, "The program is stripped, so its functions are addresses. Sample a "
                             "build that is not (with Cabal, --disable-executable-stripping).");
    else if (census->nameless >= least)
        evs_add_note(result,
                     "%.0f%% of the Haskell samples are in code with no name of its own, shown as "
                     "\"(in Module)\". From GHC 9.2, building that module with -finfo-table-map "
                     "gives names and lines, and -fexpose-internal-symbols gives names.",
                     percent * (double)census->nameless);
    else if (census->located == 0 && census->haskell > 0)
        evs_add_note(result, "For files and lines, build with -finfo-table-map (GHC 9.2).");
    if (census->deeper >= least)
        evs_add_note(result,
                     "%.0f%% of the Haskell stacks are too deep to read whole. Their inner parts "
                     "hang under \"(deeper)\", so totals of their outer callers are too low.",
                     percent * (double)census->deeper);
}

void evs_add_time_notes(const struct evs_time_profile *profile, bool with_overhead,
                        struct evs_result *result)
{
    bool bare_id = false;

    for (size_t i = 0; i < profile->stacks.count; i++)
        bare_id |= !profile->stacks.items[i]->frames.items[0]->module;
    if (bare_id)
        evs_add_note(result,
                     "Cost centres shown by id have no definition in this log; those are written "
                     "when the program starts. Some may be the runtime's own, such as GC and IDLE, "
                     "so shares can differ from those of the .prof file.");
    if (profile->source == EVS_FROM_REPORT)
        add_report_notes(profile, with_overhead, result);
    else if (profile->overhead_ticks > 0 && !with_overhead)
        evs_add_note(result, "As in a .prof file, shares leave out the ticks in the "
                             "runtime; --all-ticks counts them.");
    if (profile->source == EVS_FROM_SAMPLER)
        add_sampler_notes(&profile->samples.census, result);
    if (profile->samples.may_lack_spans && profile->samples.choice.span.size > 0)
        evs_add_note(result, "This log starts midway, so a span that began earlier may lack its "
                             "samples. On the whole log, --from and --until lose none.");
    if (profile->source == EVS_FROM_STACK_PROFILER)
        evs_add_note(result,
                     "ghc-stack-profiler also samples threads that are runnable or wait for an "
                     "MVar, so these are not shares of CPU time.%s",
                     profile->samples.order_is_guessed
                         ? " The log does not show which release wrote them; for 0.1 or 0.2, give "
                           "--innermost-first, or stacks are upside down."
                         : "");
}
