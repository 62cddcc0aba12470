/* One question put to many logs at once, with a line of JSON for each, in the order given. */
#ifndef EVS_CLI_FLEET_H
#define EVS_CLI_FLEET_H

#include "analysis/result.h"
#include "cli/input.h"

/* Runs on any thread, so it prints nothing. It adds to the result only if it succeeds. */
typedef enum evs_status fleet_answer(struct input *input, struct evs_result *result);

/* Whether the command line has several logs, or asks for lines. */
bool is_fleet(const struct invocation *call);
enum exit_code run_fleet(const struct invocation *call, fleet_answer *answer);

#endif
