/*
 * Finding runtime flags by experiment. The default is run first, and then what its findings advise.
 * One kind of flag after another is then varied from the best so far. Last, the winner is
 * confirmed.
 */
#ifndef EVS_TUNE_TUNE_H
#define EVS_TUNE_TUNE_H

#include "engine/budget.h"
#include "tune/trial.h"

/* Some flags on top of the default, and what came of them. */
struct evs_setting {
    const char *text; /* empty for the default */
    struct evs_rts_flags flags;
    struct evs_repeats searched, fresh; /* the second are those of the confirmation */
    const char *why_dropped;            /* or NULL */
    bool has_failed;                    /* rather than been ended */
    bool is_needless;                   /* its last flag changed nothing, or too little */
    bool is_finalist;
};

/* The caller fills in the first part, and opens and closes the trials. All is borrowed. */
struct evs_tuning {
    struct evs_trials trials;
    const char *own_flags; /* that are part of the default */
    const char *goal_name;
    enum evs_goal aim;
    struct evs_figure_name goal;      /* the less, the better */
    const struct evs_budgets *bounds; /* a relative one is measured from the default */
    uint64_t time_limit_ns;
    unsigned processors;
    void (*progress)(const struct evs_tuning *tuning, const struct evs_setting *setting,
                     const struct evs_measurement *run);

    uint64_t began_ns, runs, default_ns;             /* the last is what a run takes, all told */
    struct evs_rts_flags default_flags, fixed_flags; /* the command's own arguments overrule ours */
    struct evs_figure_name memory;
    EVS_ARRAY(struct evs_setting *) settings; /* the default first */
    EVS_ARRAY(const char *) advised;
    struct evs_setting *best;
    const struct evs_setting *unsure; /* it ended ahead of the default, but within the noise */
    struct evs_trial last_trial;
    bool is_confirming, ran_out_of_time, skipped_some, is_confirmed;
    unsigned default_failures;   /* after it was measured */
    bool is_only_steadily_ahead; /* the winner is sure by evs_steady_chance() alone */
    struct evs_arena arena;
};

/* EVS_NO_DATA if the default itself cannot be measured; `last_trial` then says why. */
enum evs_status evs_tune(struct evs_tuning *tuning, struct evs_error *error);
bool evs_keeps_bounds(const struct evs_tuning *tuning, const struct evs_setting *setting);
void evs_tuning_result(const struct evs_tuning *tuning, struct evs_result *result);
void evs_tuning_free(struct evs_tuning *tuning);

/* The rest is for the files of this folder. */

/* `base` with these flags too. NULL if the program cannot take them, or out of memory. */
struct evs_setting *evs_setting_with(struct evs_tuning *tuning, const struct evs_setting *base,
                                     const char *more);
/* One more run, which may drop the setting. It is ended after `most_ns`. */
enum evs_status evs_run_setting(struct evs_tuning *tuning, struct evs_setting *setting,
                                uint64_t most_ns, struct evs_error *error);
/* Its fresh runs if it has any, and otherwise those of the search. */
const struct evs_repeats *evs_runs_of(const struct evs_setting *setting);
/* NAN if it is unknown. */
double evs_median_of(const struct evs_setting *setting, struct evs_figure_name name);
uint64_t evs_tuning_left_ns(const struct evs_tuning *tuning);

#endif
