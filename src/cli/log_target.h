/* Where `run` has the runtime write its log. Whatever returns false here has printed why. */
#ifndef EVS_CLI_LOG_TARGET_H
#define EVS_CLI_LOG_TARGET_H

#include <sys/stat.h>

#include "cli/build_facts.h"
#include "cli/command.h"

struct log_target {
    struct evs_buffer name;           /* as the user knows it; empty under --no-log */
    struct evs_buffer path;           /* absolute, with no spaces: GHCRTS has no way to quote */
    struct evs_buffer folder;         /* a temporary one that holds `path`, or empty */
    struct stat before;               /* of an earlier log; zero if there was none */
    struct evs_buffer earlier, aside; /* its real path, and where it waits; or empty */
    bool was_cleared;
};

/* Appends to the runtime's flags. Close the target even after a failure. */
bool log_target_open(struct log_target *target, const struct invocation *call,
                     const struct build_facts *facts, struct evs_buffer *flags);
/*
 * Starts the file empty, as a watcher would take an earlier log for the new one. That log is set
 * aside, and closing puts it back if no new one came.
 */
bool log_target_clear(struct log_target *target);
/* Whether there is a log, and not just the one that was there before. */
bool log_target_was_written(struct log_target *target);
void log_target_close(struct log_target *target);

#endif
