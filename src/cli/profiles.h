/* Reading one profile from an input, whether that is a log or the runtime's own report. */
#ifndef EVS_CLI_PROFILES_H
#define EVS_CLI_PROFILES_H

#include "analysis/heap.h"
#include "analysis/ticky.h"
#include "analysis/time_profile.h"
#include "cli/input.h"

/*
 * The profile is zero but for its `keeps_` member. These set its scope from the window, --cap and
 * --run; read and finish it; and fail, saying what to try, if it is empty. Free it either way.
 */
enum evs_status read_heap_profile(struct input *input, const struct invocation *call,
                                  struct evs_heap_profile *profile);
enum evs_status read_time_profile(struct input *input, const struct invocation *call,
                                  struct evs_time_profile *profile);
enum evs_status read_ticky_profile(struct input *input, const struct invocation *call,
                                   struct evs_ticky_profile *profile);

#endif
