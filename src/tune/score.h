/* How good a setting is, and how long its runs take. */
#ifndef EVS_TUNE_SCORE_H
#define EVS_TUNE_SCORE_H

#include "tune/tune.h"

#define EVS_LEAST_GAIN 0.03 /* for a flag to be worth having */
#define EVS_CLOSE_CALL 0.1

double evs_figure_of(const struct evs_setting *setting, enum evs_key_figure key);
/* A load may keep its own pace, so its time says nothing of the machine's speed. */
bool evs_can_steady(const struct evs_tuning *tuning, struct evs_figure_name name);
/* The less, the better. A little weight on the other cost makes the cheaper of equals win. */
double evs_score(const struct evs_tuning *tuning, const struct evs_setting *setting);
/* Never zero, so that it can divide. */
double evs_goal_in(const struct evs_tuning *tuning, const struct evs_repeats *repeats, size_t run);
/* Of those that are not yet finalists and score below `most`, the one with the least of `what`. */
struct evs_setting *evs_pick_rival(const struct evs_tuning *tuning, double most,
                                   const struct evs_figure_name *what);
bool evs_may_go_on(const struct evs_tuning *tuning);
uint64_t evs_cost_ns(const struct evs_tuning *tuning, const struct evs_setting *setting);
/* How long a run may take before it is surely no winner. */
uint64_t evs_patience_ns(const struct evs_tuning *tuning);

#endif
