#include "analysis/time_report.h"
#include "cli/options.h"
#include "cli/printer.h"
#include "cli/profiles.h"
#include "cli/ranking.h"

static enum evs_status explain(struct input *input, const struct invocation *call,
                               const struct printer *printer, const struct evs_time_view *view)
{
    struct evs_time_profile profile = {0};
    struct evs_result result = {0};
    enum evs_status status = read_time_profile(input, call, &profile);

    if (status == EVS_OK)
        status = evs_report_time(&profile, view, &result, &input->error);
    if (status == EVS_OK)
        status = evs_patterns_status(&view->patterns, &input->error);
    if (status == EVS_OK)
        status = print_result(printer, &result, &input->error);
    evs_result_free(&result);
    evs_time_free(&profile);
    return status;
}

static enum exit_code run(const struct invocation *call)
{
    static const char *const orders[] = {"self", "total", NULL};
    struct evs_time_view view = {.as_tree = option_given(call, OPTION_TREE),
                                 .per_cap = option_given(call, OPTION_PER_CAP),
                                 .with_overhead = option_given(call, OPTION_ALL_TICKS)};
    enum exit_code code = EXIT_COULD_NOT;
    struct printer printer;
    struct input input;
    size_t order;

    for (const enum option_id *id = OPTIONS(RANKING_OPTIONS); *id; id++)
        if (!options_exclusive(call, OPTIONS(OPTION_TREE, *id)))
            return code;
    if (!printer_init(&printer, call, view.as_tree ? 40 : 20) ||
        !parse_ranking(call, orders, &order, &view.patterns))
        return code;
    view.top = printer.top;
    view.by_total = order > 0;
    view.omits_tree = printer.table ? strcmp(printer.table, "tree") != 0
                                    : !view.as_tree && printer.format != FORMAT_JSON;
    if (input_open(&input, call, call->operands.items[0]))
        code = input_close(&input, explain(&input, call, &printer, &view));
    evs_patterns_free(&view.patterns);
    return code;
}

const struct command time_command = {
    .name = "time",
    .group = GROUP_EXPLAIN,
    .operands = "LOG",
    .summary = "Rank cost centres by time, flat or as a tree",
    .details = "LOG comes from a -prof build run with +RTS -l -p. Shares are reckoned as in the\n"
               ".prof file, but for any window and capability. --sort takes self (the default)\n"
               "or total; it and the patterns apply to the flat profile. Tables: cost_centres,\n"
               "tree, caps.\n",
    .examples = "  evscope time server.eventlog\n"
                "  evscope time --tree --from 'load begins' --until 'load ends' server.eventlog\n"
                "  evscope time --per-cap --top 3 server.eventlog\n",
    .options = OPTIONS(WINDOW_OPTIONS, OPTION_CAP, RANKING_OPTIONS, OPTION_TREE, OPTION_PER_CAP,
                       OPTION_ALL_TICKS, OPTION_RUN, RESULT_OPTIONS),
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
