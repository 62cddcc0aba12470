/* An eventlog, through `report` and into SQLite. These are slow, and would hold the others up. */
#include "fuzz/fuzzer.h"
#include "fuzz/log_mutator.h"
#include "fuzz/program.h"
#include "fuzz/script.h"
#include "support/transcript.h"

static const char *const lines[] = {
    "report @ -o -",
    "report --from 1ms --until 1000h --environment --max-size 1 @ -o -",
    "report --svg @ -o -",
    "report --svg --from 1ms --until 20ms @ -o -",
    "export --to sqlite @ -o -",
    "export --to sqlite --from 1ms --cap 0,none @ -o -",
    "sql --json @ SELECT * FROM events",
    "sql @ SELECT * FROM events WHERE type = 'stop_thread'",
    "sql --csv @ SELECT * FROM threads, collections LIMIT 50",
    "sql --json --from 1ms @ SELECT * FROM spans",
};

/* Text from a log must not become markup. */
static void check_svg(void)
{
    struct evs_buffer svg = printed();
    bool in_tag = false;

    check_text(evs_buffer_bytes(&svg));
    for (size_t i = 0; i < svg.size; i++) {
        if (svg.data[i] == '<' && in_tag)
            found("byte %zu of the SVG opens a tag within a tag", i);
        in_tag = svg.data[i] == '<' || (in_tag && svg.data[i] != '>');
    }
    evs_buffer_free(&svg);
}

static void run(const char *line, struct evs_bytes file)
{
    if (run_line(line, scratch_log(file)) == EXIT_DONE && strstr(line, "--svg"))
        check_svg();
}

FUZZ_SCRIPT(lines, run, mutate_log)
