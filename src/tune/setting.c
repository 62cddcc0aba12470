/* Making a setting, running it, and what its runs say. */
#include <stdlib.h>

#include "engine/registry.h"
#include "os/clock.h"
#include "os/machine.h"
#include "tune/tune.h"

/* Scheduler events would slow the very programs that switch threads most. */
#define FULL_LOG "-l"
#define LIGHT_LOG "-l-agu"
#define SPARE_BYTES (64U << 20U)

static bool is_tunable(enum evs_rts_setting setting)
{
    return setting >= EVS_RTS_NONMOVING && setting != EVS_RTS_HEAP_LIMIT &&
           setting != EVS_RTS_STACK_LIMIT;
}

struct evs_setting *evs_setting_with(struct evs_tuning *tuning, const struct evs_setting *base,
                                     const char *more)
{
    struct evs_rts_flags flags = base ? base->flags : (struct evs_rts_flags){0},
                         all = tuning->default_flags;
    struct evs_buffer text = {0};
    struct evs_setting *setting = NULL;

    evs_rts_add_text(&flags, evs_bytes_of(more));
    for (enum evs_rts_setting each = 0; each < EVS_RTS_SETTING_COUNT; each++) {
        struct evs_bytes flag = flags.last[each];
        if (flag.size == 0 || !is_tunable(each) || evs_rts_has(&tuning->fixed_flags, each) ||
            evs_bytes_equal(flag, all.last[each]))
            continue;
        evs_buffer_printf(&text, "%s%.*s", text.size > 0 ? " " : "", (int)flag.size,
                          (const char *)flag.data);
        evs_rts_add(&all, flag);
    }
    for (size_t i = 0; i < tuning->settings.count; i++)
        if (strcmp(tuning->settings.items[i]->text, evs_buffer_string(&text)) == 0)
            setting = tuning->settings.items[i];
    if (!setting && !text.failed &&
        (!base || evs_rts_accepts(tuning->trials.command->facts.build, &all, NULL))) {
        const char *kept = evs_arena_copy(&tuning->arena, evs_buffer_string(&text), text.size);
        setting = kept ? evs_arena_alloc(&tuning->arena, sizeof *setting) : NULL;
        setting = setting && EVS_PUSH(&tuning->settings, setting) ? setting : NULL;
        if (setting)
            evs_rts_add_text(&setting->flags, evs_bytes_of(setting->text = kept));
    }
    evs_buffer_free(&text);
    return setting;
}

const struct evs_repeats *evs_runs_of(const struct evs_setting *setting)
{
    return setting->fresh.runs.count > 0 ? &setting->fresh : &setting->searched;
}

double evs_median_of(const struct evs_setting *setting, struct evs_figure_name name)
{
    double median = 0;

    return evs_value_number(evs_typical(evs_runs_of(setting), name).median, &median) ? median : NAN;
}

bool evs_keeps_bounds(const struct evs_tuning *tuning, const struct evs_setting *setting)
{
    struct evs_result unused = {0};
    enum evs_verdict verdict = evs_judge_budgets(tuning->bounds, evs_runs_of(setting),
                                                 evs_runs_of(tuning->settings.items[0]), &unused);

    evs_result_free(&unused);
    return verdict == EVS_WITHIN_BUDGET;
}

uint64_t evs_tuning_left_ns(const struct evs_tuning *tuning)
{
    return tuning->time_limit_ns -
           evs_min(evs_clock_ns(CLOCK_MONOTONIC) - tuning->began_ns, tuning->time_limit_ns);
}

/* The default is what the user runs anyway. Nothing else may bring the machine to its knees. */
static uint64_t most_resident_bytes(const struct evs_tuning *tuning,
                                    const struct evs_setting *setting)
{
    const struct evs_setting *usual = tuning->settings.items[0];
    double most = fmax((double)evs_memory_bytes() / 2, evs_median_of(usual, tuning->memory) * 1.25);
    /* Code and foreign data, which no heap figure counts. */
    double outside = fmax(evs_median_of(usual, evs_key_figure_name(EVS_KEY_MAX_RESIDENT)) -
                              evs_median_of(usual, evs_key_figure_name(EVS_KEY_MAX_SIZE)),
                          0);

    for (size_t i = 0; i < tuning->bounds->all.count; i++) {
        const struct evs_budget *bound = &tuning->bounds->all.items[i];
        bool is_of_heap = bound->figure.key == EVS_KEY_MAX_SIZE;
        if (!bound->is_floor && !bound->is_relative &&
            (is_of_heap || bound->figure.key == EVS_KEY_MAX_RESIDENT))
            most = fmin(most, bound->amount * 1.25 + SPARE_BYTES + (is_of_heap ? outside : 0));
    }
    return setting == usual ? UINT64_MAX : (uint64_t)most;
}

static void take_advice(struct evs_tuning *tuning, const struct evs_result *summary)
{
    const struct evs_table *findings = evs_find_table(summary, "findings");

    for (size_t row = 0; findings && row < findings->rows.count; row++)
        for (size_t i = 0; i < findings->column_count; i++) {
            struct evs_value flags = findings->rows.items[row].cells[i];
            const char *key = findings->columns[i].key, *kept = NULL;
            if (key && strcmp(key, "rts_flags") == 0 && flags.kind == EVS_VALUE_TEXT)
                kept = evs_arena_copy(&tuning->arena, flags.text.data, flags.text.size);
            if (kept && !EVS_PUSH(&tuning->advised, kept))
                return;
        }
}

static enum evs_status measure(struct evs_tuning *tuning, struct evs_repeats *repeats,
                               struct evs_error *error)
{
    struct evs_question question;
    struct evs_input input;
    struct evs_result summary = {0};
    enum evs_status status = evs_input_begin_path(&input, evs_buffer_string(&tuning->trials.log),
                                                  &(struct evs_input_options){0}, error);

    evs_question_init(&question);
    question.goal = tuning->aim;
    if (status == EVS_OK)
        status = evs_repeats_measure(repeats, &input, &question, error);
    if (status == EVS_OK && tuning->runs == 1)
        status = evs_answer(&input, &evs_summary_analysis, &question, &summary, error);
    take_advice(tuning, &summary);
    evs_result_free(&summary);
    evs_question_free(&question);
    evs_input_end(&input);
    return status;
}

static const char *why_ended(const struct evs_trial *trial)
{
    static const char *const reasons[] = {
        [EVS_TRIAL_FAILED] = "the program failed",
        [EVS_TRIAL_LOAD_FAILED] = "the load failed",
        [EVS_TRIAL_LEFT_NO_LOG] = "it wrote no log",
        [EVS_TRIAL_TOO_SLOW] = "ended, as it took too long",
        [EVS_TRIAL_TOO_LARGE] = "ended, as it took too much memory",
        [EVS_TRIAL_INTERRUPTED] = NULL,
    };

    return reasons[trial->end];
}

/* Spans need the scheduler's events too: without them, those of different threads get mixed up. */
static bool is_in_light_log(struct evs_figure_name name)
{
    const char *flag = name.key < EVS_KEY_FIGURE_COUNT ? evs_key_figures[name.key].rts_flag : "-l";

    return !flag || strncmp(flag, "-lg", 3) == 0 || name.key == EVS_KEY_ELAPSED ||
           name.key == EVS_KEY_CAPS;
}

static const char *log_flag(const struct evs_tuning *tuning)
{
    bool is_light = tuning->runs > 0 && is_in_light_log(tuning->goal);

    for (size_t i = 0; i < tuning->bounds->all.count; i++)
        is_light &= is_in_light_log(tuning->bounds->all.items[i].figure);
    return is_light ? LIGHT_LOG : FULL_LOG;
}

/* Without -rtsopts a runtime still takes -l, so only a trial of some other flag shows it. */
static bool refuses_flags(const struct evs_trials *trials)
{
    struct evs_buffer said = {0};

    evs_trials_put_complaints(trials, &said);
    bool refuses =
        evs_bytes_find(evs_buffer_bytes(&said), evs_bytes_of("RTS options are disabled"));
    evs_buffer_free(&said);
    return refuses;
}

enum evs_status evs_run_setting(struct evs_tuning *tuning, struct evs_setting *setting,
                                uint64_t most_ns, struct evs_error *error)
{
    struct evs_repeats *repeats = tuning->is_confirming ? &setting->fresh : &setting->searched;
    struct evs_trial *trial = &tuning->last_trial;
    struct evs_buffer flags = {0};
    uint64_t left_ns = evs_tuning_left_ns(tuning);

    *trial = (struct evs_trial){.most_ns = evs_min(most_ns, left_ns),
                                .most_resident_bytes = most_resident_bytes(tuning, setting)};
    evs_buffer_printf(&flags, "%s %s %s", log_flag(tuning), tuning->own_flags, setting->text);
    tuning->runs++;
    const char *text = evs_buffer_string(&flags);
    enum evs_status status = flags.failed ? evs_out_of_memory(error)
                                          : evs_trial_run(&tuning->trials, text, trial, error);
    evs_buffer_free(&flags);
    if (status != EVS_OK || trial->end == EVS_TRIAL_INTERRUPTED)
        return status;
    if (trial->end == EVS_TRIAL_TOO_SLOW && left_ns < most_ns) {
        tuning->ran_out_of_time = true;
        return EVS_OK;
    }
    if (trial->end == EVS_TRIAL_FAILED && refuses_flags(&tuning->trials))
        return evs_fail(error, EVS_INVALID, EVS_NO_OFFSET,
                        "%.200s takes no runtime flags, so cannot be tuned; link it with -rtsopts",
                        tuning->trials.command->words[tuning->trials.command->program]);
    setting->why_dropped = why_ended(trial);
    setting->has_failed = trial->end == EVS_TRIAL_FAILED || trial->end == EVS_TRIAL_LOAD_FAILED ||
                          trial->end == EVS_TRIAL_LEFT_NO_LOG;
    if (!setting->why_dropped)
        status = measure(tuning, repeats, error);
    if (status != EVS_OK)
        return status;

    struct evs_measurement *run =
        setting->why_dropped ? NULL : &repeats->runs.items[repeats->runs.count - 1];
    if (run) /* a log leaves out the start and the exit, and of a service has the wait for load */
        run->figures[EVS_KEY_ELAPSED] = evs_in_unit(EVS_UNIT_NS, evs_uint(trial->work_ns));
    tuning->progress(tuning, setting, run);
    /* Were the default dropped, anything would beat it. */
    if (!run && setting == tuning->settings.items[0] && setting->searched.runs.count > 0) {
        tuning->default_failures++;
        setting->why_dropped = NULL;
    }
    return EVS_OK;
}

void evs_tuning_free(struct evs_tuning *tuning)
{
    for (size_t i = 0; i < tuning->settings.count; i++) {
        evs_repeats_free(&tuning->settings.items[i]->searched);
        evs_repeats_free(&tuning->settings.items[i]->fresh);
    }
    free(tuning->settings.items);
    free(tuning->advised.items);
    evs_arena_free(&tuning->arena);
}
