#include "analysis/thread_stats.h"
#include "cli/printer.h"
#include "cli/question.h"

static enum evs_status answer(struct evs_model *model, struct evs_log *log,
                              const struct evs_scope *scope, struct evs_result *result,
                              struct evs_error *error)
{
    struct evs_thread_stats stats;

    evs_thread_stats_observe(&stats, model, scope);
    enum evs_status status = evs_model_run(model, log, error);
    if (status == EVS_OK)
        status = evs_thread_stats_report(&stats, result, error);
    evs_thread_stats_free(&stats);
    return status;
}

static enum exit_code run(const struct invocation *call)
{
    return ask_model(call, 10, answer);
}

const struct command threads_command = {
    .name = "threads",
    .group = GROUP_EXPLAIN,
    .operands = "LOG",
    .summary = "Where threads spend their time, and who wakes whom",
    .details = "Time running, runnable, in foreign calls and blocked, by thread and by label;\n"
               "the use of each capability; scheduling latency; wake-ups; and the threads still\n"
               "blocked at the end. Label threads with GHC.Conc.labelThread; --match looks at\n"
               "labels. Needs +RTS -l.\n",
    .examples = "  evscope threads server.eventlog\n"
                "  evscope threads --match worker --from 2s --until 3s server.eventlog\n"
                "  evscope threads --csv --table labels --top 0 server.eventlog\n",
    .options = OPTIONS(WINDOW_OPTIONS, OPTION_CAP, OPTION_THREAD, OPTION_MATCH, OPTION_EXACT_LABELS,
                       RESULT_OPTIONS),
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
