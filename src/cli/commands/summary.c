#include <limits.h>

#include "cli/fleet.h"
#include "cli/printer.h"
#include "report/summary.h"

static enum evs_status summarise(struct input *input, struct evs_result *result)
{
    struct evs_summary summary;
    struct evs_model model;

    evs_model_init(&model);
    model.window = input->filter.window;
    enum evs_status status = evs_summary_run(&summary, &model, input->log, &input->error);
    if (status == EVS_OK)
        evs_summary_result(&summary, result);
    evs_model_free(&model);
    evs_summary_free(&summary);
    return status;
}

static enum exit_code run(const struct invocation *call)
{
    struct evs_result result = {0};
    struct printer printer;
    struct input input;

    if (is_fleet(call))
        return run_fleet(call, summarise);
    if (!printer_init(&printer, call, 0) || !input_open(&input, call, call->operands.items[0]))
        return EXIT_COULD_NOT;
    enum evs_status status = summarise(&input, &result);
    if (status == EVS_OK)
        status = print_result(&printer, &result, &input.error);
    evs_result_free(&result);
    return input_close(&input, status);
}

const struct command summary_command = {
    .name = "summary",
    .group = GROUP_EXPLAIN,
    .operands = "LOG...",
    .summary = "Say what is wrong with a run, and what to try (the default)",
    .details = "Prints key figures, then findings, worst first: each with its evidence, its time\n"
               "range and a next step. A plain +RTS -l log is enough. Several logs need --json,\n"
               "and are read in parallel to give one line each.\n",
    .examples = "  evscope server.eventlog\n"
                "  evscope summary --from 'warmed up' server.eventlog\n"
                "  evscope summary --json server.eventlog | jq -r '.findings[].id'\n"
                "  evscope summary --json logs/*.eventlog > fleet.jsonl\n",
    .options = OPTIONS(WINDOW_OPTIONS, OPTION_JSON, OPTION_JSONL, OPTION_CSV, OPTION_TABLE),
    .least_operands = 1,
    .most_operands = INT_MAX,
    .run = run,
};
