/* The luckiest of many runs always looks better than it is, so the few best are run afresh. */
#ifndef EVS_TUNE_CONFIRM_H
#define EVS_TUNE_CONFIRM_H

#include "tune/tune.h"

/* Rounds until the first verdict. Each later one comes after half as many rounds again. */
#define EVS_FIRST_LOOK 5

/* Runs them in turn with the default, and settles `best` and `is_confirmed`. */
void evs_confirm(struct evs_tuning *tuning, struct evs_error *error);

#endif
