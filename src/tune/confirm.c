#include "tune/confirm.h"

#include "tune/score.h"
#include "tune/steady.h"

#define FINALISTS 3
#define RIVALS_ROUNDS 3 /* after which only the best goes on */
#define LAST_LOOK 22
#define LEAST_ROUNDS 2
#define LUCK 0.02 /* twice the chance of calling noise a gain, at each of the five looks */

/* The best, its nearest rival, and the cheapest that gains at least half as much. */
static void choose_finalists(struct evs_tuning *tuning)
{
    struct evs_setting *usual = tuning->settings.items[0], *best = tuning->best;
    struct evs_figure_name cost =
        tuning->aim == EVS_GOAL_THROUGHPUT ? tuning->memory : evs_key_figure_name(EVS_KEY_ELAPSED);
    uint64_t round_ns = tuning->default_ns + evs_cost_ns(tuning, best);
    double top = evs_score(tuning, best),
           halfway = fmin((top + evs_score(tuning, usual)) / 2, 2 * top);

    usual->is_finalist = best->is_finalist = true;
    for (size_t count = 1; count < FINALISTS; count++) {
        struct evs_setting *next = count == 1
                                       ? evs_pick_rival(tuning, top * (1 + EVS_CLOSE_CALL), NULL)
                                       : evs_pick_rival(tuning, halfway, &cost);
        if (!next || (count > 1 && evs_median_of(next, cost) > 0.8 * evs_median_of(best, cost)))
            continue;
        round_ns += evs_cost_ns(tuning, next);
        next->is_finalist = evs_tuning_left_ns(tuning) > EVS_FIRST_LOOK * round_ns;
    }
}

static void choose_best(struct evs_tuning *tuning)
{
    struct evs_setting *best = tuning->best;

    for (size_t i = 1; i < tuning->settings.count; i++)
        if (tuning->settings.items[i]->is_finalist &&
            evs_score(tuning, tuning->settings.items[i]) < evs_score(tuning, best))
            best = tuning->settings.items[i];
    tuning->best = best;
}

/* Each run is set against the default's of its round, since a machine is slow for a while. */
static double chance_by_rounds(const struct evs_tuning *tuning)
{
    const struct evs_repeats *usual = &tuning->settings.items[0]->fresh,
                             *best = &tuning->best->fresh;
    struct evs_repeated ones = {.count = evs_min(usual->runs.count, best->runs.count)},
                        ratios = ones;

    for (size_t i = 0; i < ones.count; i++) {
        ones.values[i] = 1;
        ratios.values[i] = evs_goal_in(tuning, best, i) / evs_goal_in(tuning, usual, i);
    }
    evs_repeated_sort(&ratios);
    return ones.count > 1 && evs_repeated_median(&ratios) < 1
               ? evs_chance_of_noise(&ones, &ratios, EVS_LEAST_GAIN)
               : 1;
}

static bool surely_wins(struct evs_tuning *tuning)
{
    const struct evs_setting *usual = tuning->settings.items[0], *best = tuning->best;

    if (isinf(evs_score(tuning, best)) || isinf(evs_score(tuning, usual)))
        return isfinite(evs_score(tuning, best));
    if (evs_median_of(best, tuning->goal) >=
        evs_median_of(usual, tuning->goal) * (1 - EVS_LEAST_GAIN))
        return false;
    if (chance_by_rounds(tuning) < LUCK)
        return true;
    tuning->is_only_steadily_ahead =
        evs_can_steady(tuning, tuning->goal) &&
        evs_score(tuning, best) < evs_score(tuning, usual) * (1 - 2 * EVS_LEAST_GAIN) &&
        evs_steady_chance(tuning, usual, best, EVS_LEAST_GAIN) < LUCK;
    return tuning->is_only_steadily_ahead;
}

/* Back and forth, so that a drift of the machine favours nobody. */
static void run_round(struct evs_tuning *tuning, size_t round, struct evs_error *error)
{
    size_t count = tuning->settings.count;
    uint64_t most_ns = evs_patience_ns(tuning);

    for (size_t i = 0; i < count && evs_may_go_on(tuning) && error->status == EVS_OK; i++) {
        size_t place = round % 2 ? i : count - 1 - i;
        struct evs_setting *setting = tuning->settings.items[place];
        bool takes_part =
            place == 0 || setting == tuning->best ||
            (round <= RIVALS_ROUNDS && setting->is_finalist && setting->fresh.runs.count < round);
        if (takes_part && !setting->why_dropped)
            error->status = evs_run_setting(tuning, setting, most_ns, error);
    }
}

/* Until the best surely wins, its lead is gone, or no finalist is left. */
static void run_rounds(struct evs_tuning *tuning, struct evs_error *error)
{
    const struct evs_setting *usual = tuning->settings.items[0];

    for (size_t round = 1, look = EVS_FIRST_LOOK;
         round <= LAST_LOOK && evs_may_go_on(tuning) && error->status == EVS_OK; round++) {
        run_round(tuning, round, error);
        if (round == RIVALS_ROUNDS || tuning->best->why_dropped ||
            (round > RIVALS_ROUNDS && isinf(evs_score(tuning, tuning->best))))
            choose_best(tuning);
        if (tuning->best->why_dropped)
            break;
        if (round < look)
            continue;
        double least_gain = round == EVS_FIRST_LOOK ? -EVS_LEAST_GAIN : EVS_LEAST_GAIN;
        if (surely_wins(tuning) ||
            evs_score(tuning, tuning->best) >= evs_score(tuning, usual) * (1 - least_gain))
            break;
        look += look / 2;
    }
    size_t rounds = usual->fresh.runs.count;
    if ((rounds >= LEAST_ROUNDS && rounds <= RIVALS_ROUNDS) ||
        isinf(evs_score(tuning, tuning->best)))
        choose_best(tuning);
}

/* If every finalist failed or broke a bound, the next best of the search starts anew. */
static bool call_reserve(struct evs_tuning *tuning)
{
    struct evs_setting *usual = tuning->settings.items[0];
    struct evs_setting *next =
        evs_pick_rival(tuning, evs_score(tuning, usual) * (1 - EVS_LEAST_GAIN), NULL);

    if (isfinite(evs_score(tuning, tuning->best)) || !next)
        return false;
    next->is_finalist = true;
    tuning->best = next;
    if (evs_may_go_on(tuning))
        evs_repeats_free(&usual->fresh);
    return true;
}

void evs_confirm(struct evs_tuning *tuning, struct evs_error *error)
{
    struct evs_setting *usual = tuning->settings.items[0];

    choose_finalists(tuning);
    tuning->is_confirming = true;
    do
        run_rounds(tuning, error);
    while (error->status == EVS_OK && call_reserve(tuning));

    size_t rounds = evs_min(usual->fresh.runs.count, tuning->best->fresh.runs.count);
    double score = evs_score(tuning, tuning->best), usual_score = evs_score(tuning, usual);
    tuning->is_confirmed = rounds >= LEAST_ROUNDS && surely_wins(tuning);
    tuning->is_only_steadily_ahead &= tuning->is_confirmed;
    /* After a few runs, no sure gain is not yet a sure lack of one. */
    bool is_open = !evs_may_go_on(tuning) && rounds < EVS_FIRST_LOOK &&
                   score < (rounds > 0 ? usual_score : INFINITY);
    if (tuning->is_confirmed || is_open)
        return;
    if (score < usual_score * (1 - EVS_LEAST_GAIN) &&
        evs_median_of(tuning->best, tuning->goal) <
            evs_median_of(usual, tuning->goal) * (1 - EVS_LEAST_GAIN))
        tuning->unsure = tuning->best;
    tuning->best = usual;
}
