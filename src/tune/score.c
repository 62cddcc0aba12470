#include "tune/score.h"

#include "os/clock.h"
#include "tune/steady.h"

#define GRACE_NS (100 * EVS_NS_PER_MS)

double evs_figure_of(const struct evs_setting *setting, enum evs_key_figure key)
{
    return evs_median_of(setting, evs_key_figure_name(key));
}

bool evs_can_steady(const struct evs_tuning *tuning, struct evs_figure_name name)
{
    return name.key == EVS_KEY_ELAPSED && !tuning->trials.load;
}

static double share_of_default(const struct evs_tuning *tuning, const struct evs_setting *setting,
                               struct evs_figure_name name)
{
    if (evs_can_steady(tuning, name))
        return evs_steady_time(tuning, setting) /
               evs_steady_time(tuning, tuning->settings.items[0]);
    return (evs_median_of(setting, name) + 1) /
           (evs_median_of(tuning->settings.items[0], name) + 1);
}

double evs_score(const struct evs_tuning *tuning, const struct evs_setting *setting)
{
    double value = share_of_default(tuning, setting, tuning->goal);

    if (setting->why_dropped || setting->is_needless || isnan(value) ||
        !evs_keeps_bounds(tuning, setting))
        return INFINITY;
    if (tuning->aim != EVS_GOAL_THROUGHPUT)
        value *= pow(share_of_default(tuning, setting, evs_key_figure_name(EVS_KEY_ELAPSED)), 0.1);
    return tuning->aim == EVS_GOAL_MEMORY
               ? value
               : value * pow(fmax(share_of_default(tuning, setting, tuning->memory), 1), 0.005);
}

double evs_goal_in(const struct evs_tuning *tuning, const struct evs_repeats *repeats, size_t run)
{
    double value = 0;

    evs_value_number(evs_measured(&repeats->runs.items[run], tuning->goal), &value);
    return value + 1;
}

struct evs_setting *evs_pick_rival(const struct evs_tuning *tuning, double most,
                                   const struct evs_figure_name *what)
{
    struct evs_setting *picked = NULL;
    double least = INFINITY;

    for (size_t i = 1; i < tuning->settings.count; i++) {
        struct evs_setting *setting = tuning->settings.items[i];
        double value = what ? evs_median_of(setting, *what) : evs_score(tuning, setting);
        if (!setting->is_finalist && evs_score(tuning, setting) < most && value < least) {
            picked = setting;
            least = value;
        }
    }
    return picked;
}

bool evs_may_go_on(const struct evs_tuning *tuning)
{
    return !*tuning->trials.is_interrupted && !tuning->ran_out_of_time;
}

uint64_t evs_cost_ns(const struct evs_tuning *tuning, const struct evs_setting *setting)
{
    double elapsed = share_of_default(tuning, setting, evs_key_figure_name(EVS_KEY_ELAPSED));

    return (uint64_t)((double)tuning->default_ns * fmin(elapsed, 3));
}

uint64_t evs_patience_ns(const struct evs_tuning *tuning)
{
    bool races = tuning->goal.key == EVS_KEY_ELAPSED && !tuning->is_confirming &&
                 isfinite(evs_score(tuning, tuning->best));

    return GRACE_NS +
           (uint64_t)(races ? 2.5 * evs_figure_of(tuning->best, EVS_KEY_ELAPSED)
                            : 4 * evs_figure_of(tuning->settings.items[0], EVS_KEY_ELAPSED));
}
