/* An eventlog, through the fold of `live`, its metrics, its dashboard and its recorder. */
#include "fuzz/fuzzer.h"
#include "fuzz/log_mutator.h"
#include "fuzz/program.h"
#include "fuzz/script.h"
#include "fuzz/stand_ins.h"
#include "support/transcript.h"

/* Most read a pipe, since the end of a file is known only after a wait. */
static const char *const lines[] = {
    "live -",
    "live --json -",
    "live --reorder 0 -",
    "live --json --reorder 1h -",
    "live --dump-on-pause 1ns --reorder 1h -",
    "live --dump-on-pause 1ns --reorder 0 -",
    "live --dump-on-pause 100us --record 1ms --reorder 0 -",
    "live --dump-on-pause 1ns --record 1us --max-dumps 1 --reorder 1h -",
    "live --json --dump-on-pause 1ns --record 64KiB @",
};

static void run(const char *line, struct evs_bytes file)
{
    pipe_in(file);
    run_line(line, scratch_log(file));
}

FUZZ_SCRIPT(lines, run, mutate_log)
