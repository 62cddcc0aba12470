#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/child.h"
#include "cli/console.h"
#include "cli/log_target.h"
#include "cli/options.h"
#include "cli/rts_flags.h"
#include "cli/watcher.h"

/* As a shell's. */
#define EXIT_CANNOT_EXECUTE 126
#define EXIT_NOT_FOUND 127

struct launch {
    const struct invocation *call;
    struct build_facts facts;
    struct log_target target;
    struct evs_buffer flags;
    bool watched;
    int status; /* as from waitpid() */
};

static struct watcher watcher;

static void dump(void)
{
    evs_watch_dump(watcher.watch);
}

static bool any_given(const struct invocation *call, const enum option_id *ids)
{
    while (*ids && !option_given(call, *ids))
        ids++;
    return *ids != OPTION_NONE;
}

static bool prepare(struct launch *launch)
{
    const struct invocation *call = launch->call;

    launch->watched = any_given(call, OPTIONS(OPTION_LIVE, WATCH_OUTPUTS));
    if (!launch->watched && any_given(call, OPTIONS(OPTION_NO_LOG, WATCH_OPTIONS))) {
        usage_error(call, "nothing is watched without --live, --prometheus, --otlp or --record");
        return false;
    }
    launch->facts = read_build_facts(call->operands.items[0]);
    if (!options_exclusive(call, OPTIONS(OPTION_LOG_PATH, OPTION_NO_LOG)) ||
        !choose_rts_flags(call, &launch->facts, launch->watched, &launch->flags) ||
        !log_target_open(&launch->target, call, &launch->facts, &launch->flags))
        return false;
    if (setenv("GHCRTS", evs_buffer_string(&launch->flags), true) != 0 || launch->flags.failed) {
        complain("out of memory");
        return false;
    }
    return !launch->watched ||
           (log_target_clear(&launch->target) &&
            watcher_start(&watcher, call, evs_buffer_string(&launch->target.path),
                          EVS_WATCH_FOREVER));
}

/* Returns 0 or an errno value. */
static int start(const struct launch *launch)
{
    size_t count = launch->call->operands.count;
    const char **arguments = calloc(count + 1, sizeof *arguments);
    bool records = launch->watched && watcher.options.recorder.keep_bytes > 0;

    if (!arguments)
        return ENOMEM;
    memcpy(arguments, launch->call->operands.items, count * sizeof *arguments);
    int errnum = child_start(arguments, records ? dump : NULL);
    free(arguments);
    return errnum;
}

static void await_end(struct launch *launch)
{
    bool shares_terminal = stdout_is_terminal(); /* so a dashboard would overwrite its output */
    enum display display = DISPLAY_NONE;

    dup2(STDERR_FILENO, STDOUT_FILENO); /* standard output is the program's alone */
    if (!launch->watched) {
        child_has_ended(true, &launch->status);
        return;
    }
    if (option_given(launch->call, OPTION_LIVE))
        display = !shares_terminal && can_draw_dashboard() ? DISPLAY_DASHBOARD : DISPLAY_LINES;
    watcher.dashboard.source = launch->call->operands.items[0];
    while (!child_has_ended(!watcher_poll(&watcher, display), &launch->status))
        continue;
    evs_watch_wind_down(watcher.watch);
    watcher_finish(&watcher);
}

static void summarise(struct launch *launch)
{
    const struct invocation *call = launch->call;
    const char *log = evs_buffer_string(&launch->target.name);
    struct invocation summary = {&summary_command, {0}, {&log, 1, 1}};

    summary.command->run(&summary);
    inform("the log is %s", log);
    if (option_given(call, OPTION_HEAP_PROFILE))
        inform("for the heap profile: evscope heap %s", log);
    if (option_given(call, OPTION_TIME_PROFILE))
        inform("for the time profile: evscope time %s", log);
    if (option_given(call, OPTION_TICKY_PROFILE)) {
        const char *program = call->operands.items[0], *slash = strrchr(program, '/');
        if (launch->facts.from_ghc_9_2)
            inform("for the counters: evscope ticky %s", log);
        else
            inform("for the counters: evscope ticky %s.ticky", slash ? slash + 1 : program);
    }
}

/* Whether there was a log. */
static bool report(struct launch *launch)
{
    bool keeps_log = launch->target.name.size > 0;

    if (launch->watched)
        evs_board_read(&watcher.board, &watcher.figures);
    if (keeps_log ? !log_target_was_written(&launch->target) : watcher.figures.logs == 0) {
        explain_missing_log(launch->call, &launch->facts);
        return false;
    }
    if (keeps_log && !option_given(launch->call, OPTION_NO_SUMMARY))
        summarise(launch);
    return true;
}

static int launch_and_report(struct launch *launch)
{
    if (!prepare(launch))
        return EXIT_COULD_NOT;
    int errnum = start(launch);
    if (errnum != 0) {
        const char *program = launch->call->operands.items[0];
        if (errnum == ENOENT && !strchr(program, '/') && access(program, X_OK) == 0)
            complain("%s is not on the PATH; did you mean ./%s?", program, program);
        else
            complain("%s: cannot run it: %s", program, strerror(errnum));
        if (launch->watched) {
            evs_watch_interrupt(watcher.watch);
            watcher_finish(&watcher);
        }
        return errnum == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE;
    }
    await_end(launch);
    return report(launch) ? EXIT_DONE : EXIT_COULD_NOT;
}

static enum exit_code run(const struct invocation *call)
{
    struct launch launch = {.call = call};
    int code = launch_and_report(&launch);

    log_target_close(&launch.target);
    evs_buffer_free(&launch.flags);
    return launch.status != 0 ? child_exit_code(launch.status) : code;
}

const struct command run_command = {
    .name = "run",
    .group = GROUP_CONNECT,
    .operands = "-- PROGRAM [ARGUMENT...]",
    .summary = "Run a Haskell program with logging on, and summarise the log",
    .details = "Sets GHCRTS and starts the program. Its input, output, signals and exit status\n"
               "are passed on; the summary goes to standard error. The log is kept as\n"
               "PROGRAM.eventlog, or as -o says. If the program was built without flags that\n"
               "are needed, the message names them.\n"
               "\n"
               "--heap takes closure (-hT) or info (-hi); or, for a build with -prof, centre,\n"
               "module, type, description, retainer, biography or era. --live and the options\n"
               "after it watch the program while it runs, as `evscope live` does.\n",
    .examples = "  evscope run -- ./server --port 8080\n"
                "  evscope run --heap closure --rts '-N4 -A64m' -- \"$(cabal list-bin server)\"\n"
                "  evscope run --no-log --prometheus 9464 --dump-on-pause 100ms -- ./server\n",
    .options = OPTIONS(OPTION_LOG_PATH, OPTION_HEAP_PROFILE, OPTION_HEAP_EVERY, OPTION_TIME_PROFILE,
                       OPTION_TICKY_PROFILE, OPTION_EVENT_CLASSES, OPTION_RTS, OPTION_NO_SUMMARY,
                       OPTION_LIVE, OPTION_NO_LOG, WATCH_OPTIONS),
    .least_operands = 1,
    .most_operands = INT_MAX,
    .run = run,
};
