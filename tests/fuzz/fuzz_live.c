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

static enum evs_status find_surplus(void *seen, const struct evs_batch *batch,
                                    struct evs_error *error)
{
    (void)error;
    for (const struct evs_event *event = batch->events; event < batch->events + batch->count;
         event++) {
        const struct evs_spec *spec = event->decl->spec;
        *(bool *)seen |=
            !spec ||
            evs_spec_measure(spec, (struct evs_bytes){event->payload, event->size}) < event->size;
    }
    return EVS_OK;
}

/*
 * The recorder keeps bytes after an event's known fields, since a later GHC may have put them
 * there. If they look like other events, a reader of the dump may rightly take that for damage.
 */
static bool has_surplus(const char *path)
{
    struct evs_query query = {.order = EVS_FILE_ORDER};
    struct evs_error error;
    struct evs_log *log;
    bool seen = false;

    evs_types_add_events(&query.types);
    if (evs_log_open(path, &(struct evs_log_options){.jobs = 1}, &log, &error) == EVS_OK)
        evs_log_fold(log, &query, find_surplus, &seen, &error);
    evs_log_close(log);
    return seen;
}

static void run(const char *line, struct evs_bytes file)
{
    const char *path = scratch_log(file);

    pipe_in(file);
    if (run_line(line, path) == EXIT_VERDICT_NO && !has_surplus(path))
        found("a dump is not a sound log");
}

FUZZ_SCRIPT(lines, run, mutate_log)
