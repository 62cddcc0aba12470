/* Which settings are tried, and in what order. */
#include <stdio.h>

#include "os/clock.h"
#include "record/plan.h"
#include "tune/confirm.h"
#include "tune/score.h"

#define LEAST_GC_SHARE 0.03
#define HEAVY_GC_SHARE 0.15
#define LEAST_HEAVY_GC_NS 2e8 /* it takes about so long to touch the largest nursery */
#define DUEL_PAIRS 3

enum need {
    ALWAYS,
    MUCH_GC,
    HEAVY_GC,
    MAJOR_GCS,
    MAJOR_GCS_AT_FIRST,
    SEVERAL_CAPS,
    MANY_CAPS,
    A_SERVICE,
};

/* Each of `flags` is added to the best before the move. With `climbs`, only while they help. */
static const struct move {
    enum evs_goal aim;
    enum need need;
    bool climbs;
    const char *flags[4];
} moves[] = {
    {EVS_GOAL_THROUGHPUT, SEVERAL_CAPS, false, {"-qg", "-qg1"}},
    {EVS_GOAL_THROUGHPUT, MAJOR_GCS, false, {"-O256m", "-F4"}},
    {EVS_GOAL_THROUGHPUT, MAJOR_GCS, false, {"-O1g"}},
    {EVS_GOAL_THROUGHPUT, MUCH_GC, false, {"-A16m", "-A64m"}},
    {EVS_GOAL_THROUGHPUT, HEAVY_GC, false, {"-A256m"}},
    {EVS_GOAL_THROUGHPUT, ALWAYS, false, {"-A4m", "-A1m"}},
    {EVS_GOAL_THROUGHPUT, MAJOR_GCS_AT_FIRST, false, {"-A1m -O256m"}},
    {EVS_GOAL_THROUGHPUT, MANY_CAPS, false, {"-qn2", "-qn4"}},
    {EVS_GOAL_THROUGHPUT, SEVERAL_CAPS, false, {"-n1m"}},
    {EVS_GOAL_THROUGHPUT, A_SERVICE, false, {"-I0"}},

    {EVS_GOAL_LATENCY, ALWAYS, false, {"--nonmoving-gc"}},
    {EVS_GOAL_LATENCY, SEVERAL_CAPS, false, {"-qg", "-qg1"}},
    {EVS_GOAL_LATENCY, MAJOR_GCS, true, {"-O256m -F3", "-O1g -F4"}},
    {EVS_GOAL_LATENCY, A_SERVICE, false, {"-I0", "-Iw60"}},
    {EVS_GOAL_LATENCY, ALWAYS, false, {"-A1m", "-A256k", "-A16m", "-A64m"}},
    {EVS_GOAL_LATENCY, MANY_CAPS, false, {"-qn2"}},

    {EVS_GOAL_MEMORY, MAJOR_GCS, true, {"-F1.5", "-F1.2"}},
    {EVS_GOAL_MEMORY, MAJOR_GCS, false, {"-c", "--nonmoving-gc"}},
    {EVS_GOAL_MEMORY, ALWAYS, true, {"-A1m", "-A256k"}},
};

/* Once there is something to confirm, the search leaves time for that, but at most half of all. */
static bool may_search(const struct evs_tuning *tuning)
{
    uint64_t round_ns = tuning->default_ns + evs_cost_ns(tuning, tuning->best);
    uint64_t kept_ns = tuning->best == tuning->settings.items[0]
                           ? 0
                           : evs_min(EVS_FIRST_LOOK * round_ns, tuning->time_limit_ns / 2);

    return evs_may_go_on(tuning) &&
           evs_tuning_left_ns(tuning) > kept_ns + evs_cost_ns(tuning, tuning->best);
}

static bool is_near(const struct evs_setting *a, const struct evs_setting *b,
                    enum evs_key_figure key)
{
    return fabs(evs_figure_of(a, key) - evs_figure_of(b, key)) <= 0.01 * evs_figure_of(b, key);
}

/* A size that changes none of the collector's work could win only by luck. */
static bool changes_nothing(const struct evs_setting *setting, const struct evs_setting *before,
                            const char *flags)
{
    for (const char *at = flags; (at = strchr(at, '-')); at++)
        if (!strchr("AFOn", at[1]))
            return false;
    return is_near(setting, before, EVS_KEY_COLLECTIONS) &&
           is_near(setting, before, EVS_KEY_MAJORS) && is_near(setting, before, EVS_KEY_COPIED) &&
           is_near(setting, before, EVS_KEY_MAX_SIZE);
}

static void run_again(struct evs_tuning *tuning, struct evs_setting *setting,
                      struct evs_error *error)
{
    if (error->status == EVS_OK && !setting->why_dropped &&
        evs_tuning_left_ns(tuning) > 25 * tuning->default_ns && may_search(tuning))
        error->status = evs_run_setting(tuning, setting, 2 * evs_patience_ns(tuning), error);
}

static void keep_if_better(struct evs_tuning *tuning, struct evs_setting *setting)
{
    if (evs_score(tuning, setting) < evs_score(tuning, tuning->best) * (1 - EVS_LEAST_GAIN))
        tuning->best = setting;
}

static double latest(const struct evs_tuning *tuning, const struct evs_setting *setting)
{
    return evs_goal_in(tuning, &setting->searched, setting->searched.runs.count - 1);
}

/*
 * Nothing steadies the times of different numbers of capabilities. So these run in turn, and as
 * such a flag suits only one machine, it must win clearly.
 */
static void duel(struct evs_tuning *tuning, struct evs_setting *setting, struct evs_error *error)
{
    double sum = 0, ratio = 1;

    for (int pairs = 1; pairs <= DUEL_PAIRS && ratio < 1 + EVS_CLOSE_CALL && ratio > 0.7; pairs++) {
        if (pairs > 1)
            run_again(tuning, setting, error);
        run_again(tuning, tuning->best, error);
        sum += log(latest(tuning, setting) / latest(tuning, tuning->best));
        ratio = exp(sum / pairs);
    }
    setting->is_needless = ratio > 1 - EVS_CLOSE_CALL && isfinite(evs_score(tuning, tuning->best));
    if (isfinite(evs_score(tuning, setting)))
        tuning->best = setting;
}

static bool has_bound_on_time(const struct evs_tuning *tuning)
{
    for (size_t i = 0; i < tuning->bounds->all.count; i++)
        if (evs_is_timing(tuning->bounds->all.items[i].figure))
            return true;
    return false;
}

/* One slow run must not rule out a setting that would be the best. */
static void retry_bounds(struct evs_tuning *tuning, struct evs_setting *setting,
                         struct evs_error *error)
{
    if (!has_bound_on_time(tuning) || setting->is_needless || evs_keeps_bounds(tuning, setting) ||
        !(evs_median_of(setting, tuning->goal) <
          evs_median_of(tuning->best, tuning->goal) * (1 - EVS_LEAST_GAIN)))
        return;
    for (int i = 0; i < 2; i++) {
        run_again(tuning, tuning->settings.items[0], error);
        run_again(tuning, setting, error);
    }
}

/* Returns whether `base` with these flags is now the best. */
static bool try_flags(struct evs_tuning *tuning, const struct evs_setting *base, const char *flags,
                      struct evs_error *error)
{
    struct evs_setting *best = tuning->best, *setting = evs_setting_with(tuning, base, flags);

    if (!setting || setting == best || error->status != EVS_OK)
        return setting == best;
    if (setting->searched.runs.count == 0 && !setting->why_dropped && may_search(tuning)) {
        error->status = evs_run_setting(tuning, setting, evs_patience_ns(tuning), error);
        setting->is_needless = changes_nothing(setting, base, flags);
        retry_bounds(tuning, setting, error);
        if (evs_can_steady(tuning, tuning->goal) && isfinite(evs_score(tuning, setting)) &&
            !is_near(setting, best, EVS_KEY_CAPS))
            duel(tuning, setting, error);
    }
    tuning->skipped_some |= setting->searched.runs.count == 0 && !setting->why_dropped;
    if (is_near(setting, best, EVS_KEY_CAPS) || !evs_can_steady(tuning, tuning->goal))
        keep_if_better(tuning, setting);
    return tuning->best == setting;
}

static bool is_needed(const struct evs_tuning *tuning, enum need need)
{
    const struct evs_setting *best = tuning->best;
    bool has_much_gc = evs_figure_of(best, EVS_KEY_GC_SHARE) > LEAST_GC_SHARE;

    switch (need) {
    case MUCH_GC:
        return has_much_gc || evs_figure_of(best, EVS_KEY_CAPS) > 1;
    case HEAVY_GC:
        return evs_figure_of(best, EVS_KEY_GC_SHARE) > HEAVY_GC_SHARE &&
               (tuning->goal.key != EVS_KEY_ELAPSED ||
                evs_figure_of(best, EVS_KEY_GC_TIME) > LEAST_HEAVY_GC_NS);
    case MAJOR_GCS: /* there is one at the start and one at the exit */
    case MAJOR_GCS_AT_FIRST:
        return evs_figure_of(need == MAJOR_GCS ? best : tuning->settings.items[0], EVS_KEY_MAJORS) >
                   2 &&
               (has_much_gc || tuning->aim != EVS_GOAL_THROUGHPUT);
    case SEVERAL_CAPS:
        return evs_figure_of(best, EVS_KEY_CAPS) > 1;
    case MANY_CAPS:
        return evs_figure_of(best, EVS_KEY_CAPS) > 2 &&
               !evs_bytes_equal(best->flags.last[EVS_RTS_PARALLEL_GC], evs_bytes_of("-qg"));
    case A_SERVICE:
        return tuning->trials.load != NULL;
    default:
        return true;
    }
}

static void try_moves(struct evs_tuning *tuning, enum evs_goal aim, struct evs_error *error)
{
    for (const struct move *move = moves; move < moves + EVS_COUNT_OF(moves); move++) {
        const struct evs_setting *base = tuning->best;
        bool goes_on = move->aim == aim && is_needed(tuning, move->need);
        for (size_t i = 0; goes_on && i < EVS_COUNT_OF(move->flags) && move->flags[i]; i++)
            goes_on = try_flags(tuning, base, move->flags[i], error) || !move->climbs ||
                      isinf(evs_score(tuning, tuning->best));
    }
}

/* More cores may pay only without the parallel collector, so both are tried. */
static void try_capabilities(struct evs_tuning *tuning, struct evs_error *error)
{
    const unsigned counts[] = {tuning->processors, tuning->processors / 2, 1};
    const struct evs_setting *base = tuning->best;
    double caps = evs_figure_of(base, EVS_KEY_CAPS);
    char flags[32];

    if (tuning->trials.command->facts.build.lacks & EVS_WAY_THREADED)
        return;
    for (size_t i = 0; i < EVS_COUNT_OF(counts); i++) {
        if (counts[i] == 0 || counts[i] == caps)
            continue;
        snprintf(flags, sizeof flags, "-N%u", counts[i]);
        if (try_flags(tuning, base, flags, error) || counts[i] < caps || i > 0 ||
            tuning->aim == EVS_GOAL_MEMORY)
            continue;
        snprintf(flags, sizeof flags, "-N%u -qg", counts[i]);
        try_flags(tuning, base, flags, error);
    }
}

static void search(struct evs_tuning *tuning, struct evs_error *error)
{
    for (size_t i = 0; i < tuning->advised.count; i++)
        try_flags(tuning, tuning->best, tuning->advised.items[i], error);
    try_moves(tuning, tuning->aim, error);

    const struct evs_setting *before = tuning->best;
    try_capabilities(tuning, error);
    if (tuning->best != before)
        try_moves(tuning, tuning->aim, error);
    /* What would keep a bound may be of no use for the goal. */
    for (enum evs_goal aim = EVS_GOAL_COUNT; aim-- > 0 && isinf(evs_score(tuning, tuning->best));)
        try_moves(tuning, aim, error);
}

/* One lucky run of the default must not end the search. */
static void look_again(struct evs_tuning *tuning, struct evs_error *error)
{
    struct evs_setting *usual = tuning->settings.items[0];
    struct evs_setting *rival =
        evs_pick_rival(tuning, evs_score(tuning, usual) * (1 + EVS_CLOSE_CALL), NULL);

    if (tuning->best != usual || !rival || !evs_is_timing(tuning->goal))
        return;
    for (int i = 0; i < 2 && rival; i++) {
        run_again(tuning, usual, error);
        run_again(tuning, rival, error);
        rival = evs_pick_rival(tuning, INFINITY, NULL);
    }
    if (rival)
        keep_if_better(tuning, rival);
}

/* The first run also warms the machine's caches, so it only counts if there is time for no more. */
static enum evs_status run_default(struct evs_tuning *tuning, struct evs_error *error)
{
    struct evs_setting *usual = tuning->best = evs_setting_with(tuning, NULL, "");
    enum evs_status status =
        usual ? evs_run_setting(tuning, usual, UINT64_MAX, error) : evs_out_of_memory(error);

    tuning->default_ns = evs_clock_ns(CLOCK_MONOTONIC) - tuning->began_ns;
    if (status == EVS_OK && usual->searched.runs.count > 0 &&
        evs_tuning_left_ns(tuning) > 12 * tuning->default_ns) {
        struct evs_repeats first = usual->searched;
        usual->searched = (struct evs_repeats){0};
        uint64_t from_ns = evs_clock_ns(CLOCK_MONOTONIC);
        status = evs_run_setting(tuning, usual, UINT64_MAX, error);
        tuning->default_ns = evs_clock_ns(CLOCK_MONOTONIC) - from_ns;
        if (usual->searched.runs.count == 0)
            usual->searched = first;
        else
            evs_repeats_free(&first);
    }
    if (status == EVS_OK && (usual->why_dropped || usual->searched.runs.count == 0))
        return evs_no_data(error, "it could not be measured as it is");
    return status;
}

/* No setting could keep a bound on a figure that the program does not give. */
static enum evs_status check_bounds(const struct evs_tuning *tuning, struct evs_error *error)
{
    struct evs_result names = {0};
    enum evs_status status = EVS_OK;

    for (size_t i = 0; i < tuning->bounds->all.count && status == EVS_OK; i++) {
        struct evs_figure_name figure = tuning->bounds->all.items[i].figure;
        struct evs_bytes name = evs_figure_name_text(figure, &names).text;
        if (isnan(evs_median_of(tuning->best, figure)))
            status = evs_fail(error, EVS_INVALID, EVS_NO_OFFSET,
                              "its run has no figure for the bound on %.*s",
                              (int)evs_min(name.size, 200), (const char *)name.data);
    }
    evs_result_free(&names);
    return status;
}

enum evs_status evs_tune(struct evs_tuning *tuning, struct evs_error *error)
{
    struct evs_plan plan = {tuning->trials.command, tuning->own_flags, .keeps_no_log = true};

    evs_plan_settle(&plan, &(struct evs_rts_refusal){0});
    tuning->default_flags = plan.all_flags;
    evs_plan_free(&plan);
    evs_command_add_flags(tuning->trials.command, &tuning->fixed_flags);
    tuning->began_ns = evs_clock_ns(CLOCK_MONOTONIC);
    tuning->memory = evs_key_figure_name(EVS_KEY_MAX_SIZE);
    error->status = run_default(tuning, error);
    if (error->status != EVS_OK)
        return error->status;

    struct evs_value resident = tuning->best->searched.runs.items->figures[EVS_KEY_MAX_RESIDENT];
    if (resident.kind != EVS_VALUE_ABSENT && resident.quality == EVS_EXACT)
        tuning->memory.key = EVS_KEY_MAX_RESIDENT;
    else if (tuning->goal.key == EVS_KEY_MAX_RESIDENT)
        tuning->goal = tuning->memory;
    if (isnan(evs_median_of(tuning->best, tuning->goal)))
        return evs_fail(error, EVS_INVALID, EVS_NO_OFFSET,
                        "its run has no figure for the goal %.200s", tuning->goal_name);
    if (check_bounds(tuning, error) != EVS_OK)
        return error->status;
    search(tuning, error);
    if (error->status == EVS_OK)
        look_again(tuning, error);
    if (error->status == EVS_OK && tuning->best != tuning->settings.items[0])
        evs_confirm(tuning, error);
    return error->status;
}
