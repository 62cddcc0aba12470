/* From the options of `run` to flags for GHC's runtime, and what those need of a build. */
#ifndef EVS_CLI_RTS_FLAGS_H
#define EVS_CLI_RTS_FLAGS_H

#include "cli/build_facts.h"
#include "cli/command.h"

#define RTS_SPACES " \t\n\v\f\r"

/*
 * Appends the flags, each with a space after it, but none for the log's path. False, after saying
 * why, for a bad option or a build that is sure to refuse them.
 */
bool choose_rts_flags(const struct invocation *call, const struct build_facts *facts, bool watched,
                      struct evs_buffer *flags);

/* Says which build flags may have been missing, for a program that has run and left no log. */
void explain_missing_log(const struct invocation *call, const struct build_facts *facts);

/*
 * The path that the user gave the log, by -o or by an -ol in the program's arguments, in --rts or
 * else in GHCRTS. Its data is NULL if there is none. False, after saying why, for a conflict.
 */
bool choose_log_path(const struct invocation *call, struct evs_bytes *path);

#endif
