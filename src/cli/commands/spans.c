#include "analysis/span_stats.h"
#include "cli/printer.h"
#include "cli/question.h"

static enum evs_status answer(struct evs_model *model, struct evs_log *log,
                              const struct evs_scope *scope, struct evs_result *result,
                              struct evs_error *error)
{
    struct evs_span_stats stats;

    evs_span_stats_observe(&stats, model, scope);
    enum evs_status status = evs_model_run(model, log, error);
    if (status == EVS_OK)
        status = evs_span_stats_report(&stats, result, error);
    evs_span_stats_free(&stats);
    return status;
}

static enum exit_code run(const struct invocation *call)
{
    return ask_model(call, 20, answer);
}

const struct command spans_command = {
    .name = "spans",
    .group = GROUP_EXPLAIN,
    .operands = "LOG",
    .summary = "How long marked spans take, and why the slowest were slow",
    .details =
        "Pairs the messages \"START name\" and \"STOP name\" of traceEventIO on each thread,\n"
        "and also GHC's own phases and the spans of the opentelemetry package. A number\n"
        "before the name, as in \"START 17 request\", tells one span from its like. With a\n"
        "window, the spans that end in it count, at their whole length. Needs +RTS -l.\n",
    .examples = "  evscope spans server.eventlog\n"
                "  evscope spans --match db --top 50 server.eventlog\n"
                "  evscope spans --start 'begin: ' --stop 'end: ' server.eventlog\n",
    .options = OPTIONS(WINDOW_OPTIONS, OPTION_CAP, OPTION_THREAD, OPTION_MATCH, OPTION_SPAN_START,
                       OPTION_SPAN_STOP, RESULT_OPTIONS),
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
