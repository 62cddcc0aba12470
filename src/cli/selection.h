/* The values of --cap, --thread and --type. */
#ifndef EVS_CLI_SELECTION_H
#define EVS_CLI_SELECTION_H

#include "analysis/filter.h"
#include "cli/command.h"

/* Each may repeat, and holds a list with commas. False after printing what is wrong. */
bool parse_selection(const struct invocation *call, struct evs_filter *filter);

#endif
