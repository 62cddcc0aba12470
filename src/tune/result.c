/* What a tuning found, and the line to paste. */
#include "tune/score.h"

static struct evs_value flags_cell(const struct evs_setting *setting)
{
    return evs_string(*setting->text ? setting->text : "(default)");
}

static struct evs_value change_of(const struct evs_tuning *tuning,
                                  const struct evs_setting *setting, struct evs_figure_name name)
{
    const struct evs_setting *usual = tuning->settings.items[0];
    double before = evs_median_of(usual, name);

    return evs_if(setting != usual, evs_ratio(evs_median_of(setting, name) - before, before));
}

static const char *label_of(const struct evs_tuning *tuning)
{
    switch (tuning->goal.key) {
    case EVS_KEY_ELAPSED:
        return tuning->trials.load ? "Load took" : "Elapsed";
    case EVS_KEY_STOP_MAX:
        return "Longest stop";
    default:
        return tuning->goal.key == tuning->memory.key ? "Memory" : tuning->goal_name;
    }
}

static bool breaks_bounds(const struct evs_tuning *tuning, const struct evs_setting *setting)
{
    return evs_runs_of(setting)->runs.count > 0 && !evs_keeps_bounds(tuning, setting);
}

static void add_setting(struct evs_table *table, const struct evs_tuning *tuning,
                        const struct evs_setting *setting, struct evs_result *result)
{
    const struct evs_repeats *runs = evs_runs_of(setting);
    struct evs_typical goal = evs_typical(runs, tuning->goal);

    EVS_ADD_ROW(table, flags_cell(setting), evs_string(setting->text), evs_uint(runs->runs.count),
                goal.median, evs_spread_text(goal, result), goal.low, goal.high,
                change_of(tuning, setting, tuning->goal),
                evs_typical(runs, evs_key_figure_name(EVS_KEY_ELAPSED)).median,
                evs_typical(runs, evs_key_figure_name(EVS_KEY_CPU)).median,
                evs_typical(runs, evs_key_figure_name(EVS_KEY_STOP_MAX)).median,
                evs_typical(runs, tuning->memory).median,
                change_of(tuning, setting, tuning->memory),
                evs_string(setting->why_dropped             ? setting->why_dropped
                           : breaks_bounds(tuning, setting) ? "not within the bounds"
                                                            : NULL));
}

static void add_settings(const struct evs_tuning *tuning, struct evs_result *result)
{
    enum evs_key_figure goal = tuning->goal.key;
    bool is_memory = goal == tuning->memory.key;
    const struct evs_column columns[] = {
        {NULL, "Flags", EVS_UNIT_NONE, 0},
        {"rts_flags", NULL, EVS_UNIT_NONE, 0},
        {"runs", "Runs", EVS_UNIT_COUNT, 0},
        {"value", label_of(tuning), EVS_UNIT_NONE, 0},
        {NULL, "", EVS_UNIT_NONE, 0},
        {"low", NULL, EVS_UNIT_NONE, 0},
        {"high", NULL, EVS_UNIT_NONE, 0},
        {"change_share", "Change", EVS_UNIT_SHARE, EVS_COLUMN_CHANGE},
        {"elapsed_ns", goal == EVS_KEY_ELAPSED ? NULL : "Elapsed", EVS_UNIT_NS, 0},
        {"cpu_ns", "CPU", EVS_UNIT_NS, 0},
        {"max_stop_ns", goal == EVS_KEY_STOP_MAX ? NULL : "Longest stop", EVS_UNIT_NS, 0},
        {"memory_bytes", is_memory ? NULL : "Memory", EVS_UNIT_BYTES, 0},
        {"memory_change_share", is_memory ? NULL : "Change", EVS_UNIT_SHARE, EVS_COLUMN_CHANGE},
        {"dropped", "Dropped", EVS_UNIT_NONE, 0},
    };
    const struct evs_setting *usual = tuning->settings.items[0];
    struct evs_table *best = EVS_ADD_TABLE(result, "trade_offs", "Best trade-offs", columns);
    struct evs_table *all = EVS_ADD_TABLE(result, "tried", NULL, columns);

    add_setting(best, tuning, usual, result);
    if (tuning->best != usual)
        add_setting(best, tuning, tuning->best, result);
    for (size_t i = 0; i < tuning->settings.count; i++) {
        const struct evs_setting *setting = tuning->settings.items[i];
        if (setting->is_finalist && setting != usual && setting != tuning->best)
            add_setting(best, tuning, setting, result);
        if (setting->why_dropped || setting->searched.runs.count > 0)
            add_setting(all, tuning, setting, result);
    }
}

/* A second -with-rtsopts replaces the first, so the line has what was linked in too. */
static struct evs_value link_flag(const struct evs_tuning *tuning, struct evs_result *result)
{
    const char *const parts[] = {tuning->trials.command->facts.linked_flags, tuning->own_flags,
                                 tuning->best->text};
    struct evs_rts_flags last = {0};
    struct evs_buffer text = {0};
    struct evs_bytes word;

    for (size_t i = 0; i < EVS_COUNT_OF(parts); i++)
        evs_rts_add_text(&last, evs_bytes_of(parts[i]));
    for (size_t i = 0; i < EVS_COUNT_OF(parts); i++)
        for (struct evs_bytes rest = evs_bytes_of(parts[i]); evs_rts_next_word(&rest, &word);) {
            struct evs_rts_flags with = last;
            evs_rts_add(&with, word);
            with.last[EVS_RTS_UNLISTED] = last.last[EVS_RTS_UNLISTED];
            if (memcmp(&with, &last, sizeof last) == 0) /* so no later flag overrules it */
                evs_buffer_printf(&text, "%s%.*s", text.size > 0 ? " " : "", (int)word.size,
                                  (const char *)word.data);
        }
    struct evs_value flag = evs_textf(result, "\"-with-rtsopts=%s\"", evs_buffer_string(&text));
    result->failed |= text.failed;
    evs_buffer_free(&text);
    return flag;
}

static void add_verdict(const struct evs_tuning *tuning, struct evs_result *result)
{
    const struct evs_setting *usual = tuning->settings.items[0], *best = tuning->best;
    bool is_interrupted = *tuning->trials.is_interrupted;
    const char *cut_short = is_interrupted ? "It was interrupted" : "The time limit came";
    const char *advice = is_interrupted ? "" : " Try a longer --time-limit.";
    size_t failed = 0, out_of_bounds = 0;

    for (size_t i = 1; i < tuning->settings.count; i++) {
        const struct evs_setting *setting = tuning->settings.items[i];
        failed += setting->has_failed;
        out_of_bounds += breaks_bounds(tuning, setting);
    }
    if (best != usual) {
        if (!tuning->is_confirmed)
            evs_add_note(result,
                         "%s before this could be told from noise, so it is only the best so "
                         "far.%s",
                         cut_short, advice);
        else if (tuning->skipped_some)
            evs_add_note(result, "There was no time for some settings, which may do better. Try a "
                                 "longer --time-limit.");
    } else if (failed > 0 && failed == tuning->settings.count - 1) {
        evs_add_note(result, "The runs failed under every other setting, so nothing is known of "
                             "those. The job must be safe to repeat.");
    } else if (!evs_keeps_bounds(tuning, usual)) {
        evs_add_note(result,
                     "No setting that was tried keeps within the bounds, the default included.%s",
                     tuning->skipped_some ? advice : "");
    } else if (tuning->unsure) {
        evs_add_note(result,
                     "Nothing beats the default beyond noise, though %s was still ahead when the "
                     "runs ended.%s",
                     tuning->unsure->text,
                     evs_may_go_on(tuning) ? " Try a quieter machine or a larger job." : advice);
    } else if (tuning->skipped_some) {
        evs_add_note(result,
                     "%s before the search was done, and nothing beats the default so far.%s",
                     cut_short, advice);
    } else {
        evs_add_note(result,
                     "Nothing beats the default beyond noise%s, so leave the flags as they are.",
                     out_of_bounds > 0 ? " and within the bounds" : "");
    }
}

/* Says why a bound cannot be judged, or is kept only by allowing for noise. */
static void add_notes_on_bounds(const struct evs_tuning *tuning, struct evs_result *result)
{
    struct evs_result judged = {0};
    enum evs_verdict verdict = evs_judge_budgets(tuning->bounds, evs_runs_of(tuning->best),
                                                 evs_runs_of(tuning->settings.items[0]), &judged);

    for (size_t i = 0; i < judged.sections.count && verdict != EVS_OVER_BUDGET; i++)
        if (judged.sections.items[i].kind == EVS_SECTION_NOTE)
            evs_add_note(result, "%s", judged.sections.items[i].note);
    evs_result_free(&judged);
}

static void add_notes(const struct evs_tuning *tuning, struct evs_result *result)
{
    const struct evs_setting *best = tuning->best;

    add_verdict(tuning, result);
    add_notes_on_bounds(tuning, result);
    if (tuning->is_only_steadily_ahead)
        evs_add_note(result, "The machine is noisy. The winner surely saves time in collections, "
                             "and was ahead overall, but the size of its gain is rough.");
    if (tuning->default_failures > 0)
        evs_add_note(result,
                     "The default itself failed or hung in %u of its runs, so a setting may have "
                     "been dropped for no fault of its own.",
                     tuning->default_failures);
    for (enum evs_rts_setting each = EVS_RTS_NONMOVING; each < EVS_RTS_SETTING_COUNT; each++)
        if (evs_rts_has(&tuning->fixed_flags, each))
            evs_add_note(result,
                         "%.*s is among the program's arguments, so was not varied. To have it "
                         "tuned, give it with --rts.",
                         (int)tuning->fixed_flags.last[each].size,
                         (const char *)tuning->fixed_flags.last[each].data);
    if (evs_rts_has(&best->flags, EVS_RTS_CAPABILITIES))
        evs_add_note(result,
                     "The -N suits this machine's %u cores. Tune on one like that which will run "
                     "the program.",
                     tuning->processors);
}

void evs_tuning_result(const struct evs_tuning *tuning, struct evs_result *result)
{
    const struct evs_setting *best = tuning->best;
    bool has_winner = *best->text;

    add_settings(tuning, result);
    struct evs_group *group = evs_add_group(result, NULL,
                                            !has_winner            ? NULL
                                            : tuning->is_confirmed ? "Winner"
                                                                   : "Best so far");
    struct evs_value link = has_winner ? link_flag(tuning, result) : evs_absent();
    evs_add_figure(group, "goal", NULL, EVS_UNIT_NONE, evs_figure_name_text(tuning->goal, result));
    evs_add_figure(group, "runs", NULL, EVS_UNIT_COUNT, evs_uint(tuning->runs));
    evs_add_figure(group, "rts_flags", NULL, EVS_UNIT_NONE,
                   evs_if(has_winner, evs_string(best->text)));
    evs_add_figure(group, "confirmed", NULL, EVS_UNIT_NONE, evs_bool(tuning->is_confirmed));
    evs_add_figure(group, "change_share", NULL, EVS_UNIT_SHARE,
                   change_of(tuning, best, tuning->goal));
    evs_add_figure(group, "ghc_options", NULL, EVS_UNIT_NONE, link);
    if (has_winner) {
        evs_add_figure(group, NULL, "To try it", EVS_UNIT_NONE,
                       evs_textf(result, "+RTS %s%s%s -RTS", tuning->own_flags,
                                 *tuning->own_flags ? " " : "", best->text));
        evs_add_figure(group, NULL, "To keep it", EVS_UNIT_NONE,
                       evs_textf(result, "ghc-options: %.*s", (int)link.text.size,
                                 (const char *)link.text.data));
    }
    add_notes(tuning, result);
    result->says_no = !evs_keeps_bounds(tuning, best);
}
