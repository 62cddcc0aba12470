/* The options that choose and order the rows of a profile. What returns false has said why. */
#ifndef EVS_CLI_RANKING_H
#define EVS_CLI_RANKING_H

#include "analysis/patterns.h"
#include "cli/command.h"

#define RANKING_OPTIONS OPTION_SORT, OPTION_MATCH, OPTION_INCLUDE, OPTION_EXCLUDE

/* `orders` ends with NULL, and its first is the default. On failure there is nothing to free. */
bool parse_ranking(const struct invocation *call, const char *const *orders, size_t *order,
                   struct evs_patterns *patterns);

#endif
