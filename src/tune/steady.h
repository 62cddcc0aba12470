/*
 * A setting's elapsed time, with less of the machine's noise. The program does the same work of its
 * own under every setting, so the time of that work says how fast the machine was during a run.
 */
#ifndef EVS_TUNE_STEADY_H
#define EVS_TUNE_STEADY_H

#include "tune/tune.h"

/* Nears the plain time as the machine gets quieter and the runs more. NAN without a run. */
double evs_steady_time(const struct evs_tuning *tuning, const struct evs_setting *setting);
/*
 * The chance that noise alone makes `b` so much faster, with all runs brought to one speed. So it
 * is about what collections cost. What the nursery does is only assumed, so that can count against
 * `b` but not for it. 1 if their capabilities differ.
 */
double evs_steady_chance(const struct evs_tuning *tuning, const struct evs_setting *a,
                         const struct evs_setting *b, double least_share);

#endif
