#include "analysis/spark_stats.h"
#include "cli/printer.h"
#include "cli/question.h"

static enum evs_status answer(struct evs_model *model, struct evs_log *log,
                              const struct evs_scope *scope, struct evs_result *result,
                              struct evs_error *error)
{
    struct evs_spark_stats stats;

    evs_spark_stats_observe(&stats, model, scope);
    enum evs_status status = evs_model_run(model, log, error);
    if (status == EVS_OK)
        status = evs_spark_stats_report(&stats, result, error);
    evs_spark_stats_free(&stats);
    return status;
}

static enum exit_code run(const struct invocation *call)
{
    return ask_model(call, 0, answer);
}

const struct command sparks_command = {
    .name = "sparks",
    .group = GROUP_EXPLAIN,
    .operands = "LOG",
    .summary = "What became of sparks, and how long they took",
    .details = "The fates of sparks on each capability, and the size of the pools over time.\n"
               "Needs a -threaded program and +RTS -l; with -lf, also shows how long each spark\n"
               "took to evaluate.\n",
    .examples = "  evscope sparks solver.eventlog\n"
                "  evscope sparks --csv --table pool solver.eventlog\n",
    .options = OPTIONS(WINDOW_OPTIONS, OPTION_CAP, RESULT_OPTIONS),
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
