#include "analysis/heap_report.h"
#include "analysis/hp_file.h"
#include "cli/options.h"
#include "cli/printer.h"
#include "cli/profiles.h"
#include "cli/ranking.h"

static enum evs_status explain(struct input *input, const struct invocation *call,
                               const struct printer *printer, struct evs_heap_view *view)
{
    struct evs_heap_profile profile = {.keeps_values = true};
    struct evs_result result = {0};
    enum evs_status status = input_find_time(input, option_value(call, OPTION_AT),
                                             input->filter.window.from_ns, &view->instant_ns);
    if (status == EVS_OK)
        status = read_heap_profile(input, call, &profile);
    if (status == EVS_OK)
        status = evs_report_heap(&profile, view, &result, &input->error);
    if (status == EVS_OK)
        status = evs_patterns_status(&view->patterns, &input->error);
    if (status == EVS_OK)
        status = print_result(printer, &result, &input->error);
    evs_result_free(&result);
    evs_heap_free(&profile);
    return status;
}

static enum exit_code run(const struct invocation *call)
{
    static const char *const orders[] = {
        [EVS_BY_PEAK] = "peak", [EVS_BY_AREA] = "area", [EVS_BY_GROWTH] = "growth", NULL};
    struct evs_heap_view view = {.at_instant = option_given(call, OPTION_AT),
                                 .with_series = option_given(call, OPTION_SERIES)};
    enum exit_code code = EXIT_COULD_NOT;
    struct printer printer;
    struct input input;
    size_t order;

    if (!printer_init(&printer, call, 20) ||
        !options_exclusive(call, OPTIONS(OPTION_SORT, OPTION_AT)) ||
        !parse_ranking(call, orders, &order, &view.patterns))
        return code;
    view.top = printer.top;
    view.order = order;
    if (input_open_either(&input, call, call->operands.items[0], evs_is_hp_file))
        code = input_close(&input, explain(&input, call, &printer, &view));
    evs_patterns_free(&view.patterns);
    return code;
}

const struct command heap_command = {
    .name = "heap",
    .group = GROUP_EXPLAIN,
    .operands = "LOG",
    .summary = "Rank what fills the heap, from a heap profile",
    .details = "LOG is an eventlog from +RTS -l with -hT, -hi, -hc or any other breakdown, or a\n"
               ".hp file. --sort takes peak (the default), area or growth. Patterns are tried on\n"
               "a band's name, module, type and location. Tables: bands, censuses, series.\n",
    .examples = "  evscope heap server.eventlog\n"
                "  evscope heap --sort growth --from 10s --exclude '^ARR_WORDS$' server.eventlog\n"
                "  evscope heap --at 2.5s server.hp\n"
                "  evscope heap --top 5 --series --csv server.eventlog\n",
    .options = OPTIONS(WINDOW_OPTIONS, RANKING_OPTIONS, OPTION_AT, OPTION_SERIES, OPTION_RUN,
                       RESULT_OPTIONS),
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
