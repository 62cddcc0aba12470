#include <limits.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/quantity.h"
#include "cli/budgets.h"
#include "cli/console.h"
#include "cli/options.h"
#include "cli/printer.h"
#include "cli/run_plan.h"
#include "os/clock.h"
#include "os/machine.h"
#include "result/value.h"
#include "tune/tune.h"

static volatile sig_atomic_t is_interrupted;

static void interrupt(int number)
{
    (void)number;
    is_interrupted = true;
}

static void catch_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    struct sigaction before;

    for (size_t i = 0; i < EVS_COUNT_OF(numbers); i++)
        if (sigaction(numbers[i], NULL, &before) == 0 &&
            (before.sa_handler != SIG_IGN || numbers[i] != SIGHUP))
            sigaction(numbers[i],
                      &(struct sigaction){.sa_handler = interrupt, .sa_flags = SA_RESTART}, NULL);
    signal(SIGCHLD, SIG_DFL);
    signal(SIGPIPE, SIG_IGN); /* a run must not be left behind */
}

static void show_run(const struct evs_tuning *tuning, const struct evs_setting *setting,
                     const struct evs_measurement *run)
{
    struct evs_buffer text = {0};

    if (run) {
        evs_append_readable(&text, evs_measured(run, tuning->goal));
        evs_buffer_puts(&text, ", heap of ");
        evs_append_readable(&text, run->figures[EVS_KEY_MAX_SIZE]);
        if (!evs_keeps_bounds(tuning, setting))
            evs_buffer_puts(&text, ", not within the bounds");
    }
    inform("%3.0fs  %-10s  %-26s  %s",
           (double)(evs_clock_ns(CLOCK_MONOTONIC) - tuning->began_ns) / 1e9,
           tuning->is_confirming ? "confirming" : "trying",
           *setting->text ? setting->text : "(default)",
           run ? evs_buffer_string(&text) : setting->why_dropped);
    evs_buffer_free(&text);
}

static bool choose_goal(const struct invocation *call, struct evs_tuning *tuning)
{
    static const enum evs_key_figure figures[EVS_GOAL_COUNT] = {EVS_KEY_ELAPSED, EVS_KEY_STOP_MAX,
                                                                EVS_KEY_MAX_RESIDENT};
    const char *name = tuning->goal_name = option_given(call, OPTION_TUNING_GOAL)
                                               ? option_value(call, OPTION_TUNING_GOAL)
                                               : evs_goal_name(EVS_GOAL_THROUGHPUT);

    for (tuning->aim = 0; tuning->aim < EVS_GOAL_COUNT; tuning->aim++) {
        tuning->goal = evs_key_figure_name(figures[tuning->aim]);
        if (strcmp(name, evs_goal_name(tuning->aim)) == 0)
            return true;
    }
    enum evs_unit unit = evs_parse_figure_name(evs_bytes_of(name), &tuning->goal)
                             ? evs_figure_unit(tuning->goal)
                             : EVS_UNIT_NONE;
    bool is_total = strncmp(name, "run.", 4) == 0 || strncmp(name, "gc.", 3) == 0;
    tuning->aim = is_total && tuning->goal.key != EVS_KEY_MAX_RESIDENT ? EVS_GOAL_THROUGHPUT
                  : unit == EVS_UNIT_BYTES                             ? EVS_GOAL_MEMORY
                                                                       : EVS_GOAL_LATENCY;
    if (unit != EVS_UNIT_NS && unit != EVS_UNIT_BYTES)
        usage_error(call, "--goal takes throughput, latency or memory, or a time or size to lower, "
                          "such as run.cpu or span.request.p99");
    return unit == EVS_UNIT_NS || unit == EVS_UNIT_BYTES;
}

static bool take_duration(const struct invocation *call, enum option_id id, const char *usual,
                          uint64_t *duration_ns)
{
    const char *text = option_given(call, id) ? option_value(call, id) : usual;

    if (evs_parse_duration(text, duration_ns))
        return true;
    usage_error(call, "--%s takes a time such as %s", option_specs[id].name, usual);
    return false;
}

static void announce(const struct evs_tuning *tuning)
{
    const struct evs_command *command = tuning->trials.command;
    struct stat input;

    inform("this runs %s many times, for up to %.3gs, with whatever effects it has on files and "
           "services. Its output is thrown away. Ctrl-C gives the best so far",
           command->words[command->program], (double)tuning->time_limit_ns / 1e9);
    if (fstat(STDIN_FILENO, &input) == 0 && S_ISFIFO(input.st_mode))
        inform("a pipe cannot be read twice, so the program gets no input; `< FILE` gives it some");
}

static void explain_default(const struct evs_tuning *tuning, const struct evs_plan *plan)
{
    const struct evs_trial *trial = &tuning->last_trial;
    struct evs_buffer said = {0};
    char *rest = NULL;

    evs_trials_put_complaints(&tuning->trials, &said);
    evs_buffer_string(&said);
    for (char *line = said.size > 0 && !said.failed ? strtok_r((char *)said.data, "\n", &rest)
                                                    : NULL;
         line; line = strtok_r(NULL, "\n", &rest))
        inform("it said: %s", line);
    evs_buffer_free(&said);
    if (trial->end == EVS_TRIAL_INTERRUPTED)
        complain("interrupted during the first run, so nothing is known");
    else if (trial->end == EVS_TRIAL_LEFT_NO_LOG)
        explain_missing_log(plan);
    else if (trial->end == EVS_TRIAL_TOO_SLOW)
        complain("one run takes more than the time limit; give it a smaller job or a longer "
                 "--time-limit%s",
                 tuning->trials.load ? "" : ", or for a service, --load");
    else if (trial->end == EVS_TRIAL_LOAD_FAILED)
        complain("the load failed with the default flags; if the service was not yet up, raise "
                 "--load-delay");
    else
        complain("the program %s %d with its default flags%s, so there is nothing to compare with",
                 WIFSIGNALED(trial->status) ? "died of signal" : "exited with",
                 WIFSIGNALED(trial->status) ? WTERMSIG(trial->status) : WEXITSTATUS(trial->status),
                 tuning->trials.load ? ", before the load was done" : "");
}

static enum exit_code tune_and_print(struct evs_tuning *tuning, const struct evs_plan *plan,
                                     const struct printer *printer)
{
    struct evs_result result = {0};
    struct evs_error error;

    catch_signals();
    announce(tuning);
    enum evs_status status = evs_trials_open(&tuning->trials, &error);
    if (status == EVS_OK)
        status = evs_tune(tuning, &error);
    if (status == EVS_OK) {
        evs_tuning_result(tuning, &result);
        status = print_result(printer, &result, &error);
    }
    if (status == EVS_NO_DATA)
        explain_default(tuning, plan);
    else if (status != EVS_OK)
        complain_of(NULL, &error);
    enum exit_code code = status != EVS_OK ? EXIT_COULD_NOT
                          : result.says_no ? EXIT_VERDICT_NO
                                           : EXIT_DONE;
    evs_result_free(&result);
    evs_trials_close(&tuning->trials);
    return code;
}

static enum exit_code run(const struct invocation *call)
{
    struct run_plan planned = {0};
    struct evs_budgets bounds = {0};
    struct printer printer;
    struct evs_tuning tuning = {
        .trials = {&planned.command, option_value(call, OPTION_LOAD),
                   .is_interrupted = &is_interrupted},
        .own_flags = option_given(call, OPTION_RTS) ? option_value(call, OPTION_RTS) : "",
        .bounds = &bounds,
        .processors = evs_usable_processors(),
        .progress = show_run};
    enum exit_code code = EXIT_COULD_NOT;

    if (printer_init(&printer, call, 0) && choose_goal(call, &tuning) &&
        parse_budgets(call, true, &bounds) &&
        take_duration(call, OPTION_TIME_LIMIT, "60s", &tuning.time_limit_ns) &&
        take_duration(call, OPTION_LOAD_DELAY, "500ms", &tuning.trials.load_delay_ns) &&
        plan_trials(call, &planned))
        code = tune_and_print(&tuning, &planned.plan, &printer);
    evs_tuning_free(&tuning);
    evs_budgets_free(&bounds);
    run_plan_free(&planned);
    return code;
}

const struct command tune_command = {
    .name = "tune",
    .group = GROUP_CONNECT,
    .operands = "-- PROGRAM [ARGUMENT...]",
    .summary = "Find runtime flags by running a program many times",
    .details = "Runs the program as it is, then with the flags that its log suggests and others,\n"
               "and confirms the best on fresh runs, in turn with the default. Give it a job of\n"
               "a few seconds that is safe to repeat, on a quiet machine. It must be linked with\n"
               "-rtsopts. A setting that fails, hangs or breaks a bound is dropped. Bounds are\n"
               "those of `gate`, where +10% is measured from the default. Exits with 1 if no\n"
               "setting keeps them.\n",
    .examples = "  evscope tune -- ./batch input.csv\n"
                "  evscope tune --max heap.max_size=1GiB --time-limit 5min -- ./batch input.csv\n"
                "  evscope tune --goal latency --load './replay requests.txt' -- ./server\n",
    .options = OPTIONS(OPTION_TUNING_GOAL, OPTION_MAX, OPTION_MIN, OPTION_TIME_LIMIT, OPTION_LOAD,
                       OPTION_LOAD_DELAY, OPTION_RTS, OPTION_JSON, OPTION_CSV, OPTION_MARKDOWN,
                       OPTION_TABLE),
    .least_operands = 1,
    .most_operands = INT_MAX,
    .run = run,
};
