/* An eventlog, through recovery, the model, every analysis and rewriter, and each result writer. */
#include <stdlib.h>

#include "fuzz/fuzzer.h"
#include "fuzz/log_mutator.h"
#include "fuzz/program.h"
#include "fuzz/script.h"
#include "support/transcript.h"

#define READINGS "(readings)"
#define REPAIR "repair @ -o -"

static const char *const lines[] = {
    READINGS,
    "show @",
    "show threads --pretty-time @",
    "show caps --from 1ms --thread 4,5 @",
    "summary @",
    "summary --json @",
    "summary --json --from 1ms --until 1000h @",
    "diff --json @ @",
    "gate --baseline @ --max heap.allocated=+5% --max pause.p99=10ms @",
    "info @",
    "info --json @",
    "check @",
    "check --json --top 0 @",
    "stats @",
    "stats --verbose @",
    "stats --machine-readable --from 1ms @",
    "stats --json @",
    "gc @",
    "gc --json --top 0 @",
    "gc --csv --table timeline --from 1ms --until 1000h @",
    "threads @",
    "threads --json --top 0 --exact-labels @",
    "threads --csv --from 1ms --until 1000h --cap 0,1 @",
    "spans @",
    "spans --json --top 0 --from 1ms @",
    "sparks @",
    "sparks --json --from 1ms @",
    "heap --sort growth @",
    "heap --json --series @",
    "time --per-cap @",
    "time --tree --json --all-ticks @",
    "ticky --sort per-entry @",
    "ticky --json --from 1ms @",
    "validate threads @",
    "validate threadpool @",
    "validate tasks @",
    "simulate threadrun @",
    "simulate taskpool @",
    "simulate sparks @",
    "profile threads @",
    "profile sparks @",
    "export --to jsonl @",
    "export --to csv --table collections @",
    "export --to trace @",
    "export --to speedscope @",
    "export --to pprof --profile heap @ -o -",
    "export --to folded --profile blocked @",
    "export --to hp @",
    REPAIR,
    "cut --from 1ms --until 1s @ -o -",
    "cut --thread 4,5 --cap 0 @ -o -",
    "scrub --user-text --paths @ -o -",
    "merge --wall-clock - @ @",
};

static void assert_same_and_free(struct transcript reading, const struct transcript *expected)
{
    assert_same_transcript(&reading, expected);
    transcript_free(&reading);
}

/* Pieces, guesses, chunks and sorting on disk never change the events. */
static void compare_readings(struct evs_bytes file)
{
    const char *path = scratch_log(file);
    uint64_t seed = digest_of(file);
    struct evs_log_options whole = {.jobs = 1};
    struct evs_log_options split = {1, .piece_bytes = 200 + seed % 800, .sort_budget_bytes = 4096};
    struct transcript events = read_with(path, whole, EVS_FILE_ORDER, false);
    struct transcript with_notes = read_with(path, whole, EVS_FILE_ORDER, true);

    assert_same_and_free(read_with(path, split, EVS_FILE_ORDER, true), &with_notes);
    if (events.lines.count > 0)
        assert_same_and_free(decode_in_chunks(file, 500, seed), &events);
    transcript_sort(&events);
    assert_same_and_free(read_with(path, split, EVS_TIME_ORDER, false), &events);
    transcript_free(&with_notes);
    transcript_free(&events);
}

static void check_repaired(void)
{
    struct evs_buffer log = printed();

    if (!is_sound(evs_buffer_bytes(&log)))
        found("the repaired log is not sound");
    evs_buffer_free(&log);
}

static void run(const char *line, struct evs_bytes file)
{
    if (strcmp(line, READINGS) == 0)
        compare_readings(file);
    else if (run_line(line, scratch_log(file)) == EXIT_DONE && strcmp(line, REPAIR) == 0)
        check_repaired();
}

FUZZ_SCRIPT(lines, run, mutate_log)
