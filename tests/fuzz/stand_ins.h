/* What takes the place of the commands that would start a program, catch signals or nap. */
#ifndef TESTS_FUZZ_STAND_INS_H
#define TESTS_FUZZ_STAND_INS_H

#include "cli/command.h"

/*
 * Watches a finished file or pipe as `live --once` does, and writes the final figures in every
 * form. Checks the text of the metrics. EXIT_VERDICT_NO means that some dump was not a sound log.
 */
enum exit_code live_stand_in(struct invocation *call);
/* Only turns the options into flags, for builds of several kinds. */
enum exit_code run_stand_in(const struct invocation *call);

/* Makes standard input a pipe that holds as much of `bytes` as fits, and whose writer has gone. */
void pipe_in(struct evs_bytes bytes);

#endif
