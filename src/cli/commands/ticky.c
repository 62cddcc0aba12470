#include "analysis/ticky_file.h"
#include "analysis/ticky_report.h"
#include "cli/printer.h"
#include "cli/profiles.h"
#include "cli/ranking.h"

static enum evs_status explain(struct input *input, const struct invocation *call,
                               const struct printer *printer, const struct evs_ticky_view *view)
{
    struct evs_ticky_profile profile = {0};
    struct evs_result result = {0};
    enum evs_status status = read_ticky_profile(input, call, &profile);

    if (status == EVS_OK)
        status = evs_report_ticky(&profile, view, &result, &input->error);
    if (status == EVS_OK)
        status = evs_patterns_status(&view->patterns, &input->error);
    if (status == EVS_OK)
        status = print_result(printer, &result, &input->error);
    evs_result_free(&result);
    evs_ticky_free(&profile);
    return status;
}

static enum exit_code run(const struct invocation *call)
{
    static const char *const orders[] = {[EVS_BY_ALLOC_BY] = "alloc-by",
                                         [EVS_BY_ENTRIES] = "entries",
                                         [EVS_BY_ALLOC_OF] = "alloc-of",
                                         [EVS_BY_BYTES_PER_ENTRY] = "per-entry",
                                         NULL};
    struct evs_ticky_view view = {0};
    enum exit_code code = EXIT_COULD_NOT;
    struct printer printer;
    struct input input;
    size_t order;

    if (!printer_init(&printer, call, 20) || !parse_ranking(call, orders, &order, &view.patterns))
        return code;
    view.top = printer.top;
    view.order = order;
    if (input_open_either(&input, call, call->operands.items[0], evs_is_ticky_file))
        code = input_close(&input, explain(&input, call, &printer, &view));
    evs_patterns_free(&view.patterns);
    return code;
}

const struct command ticky_command = {
    .name = "ticky",
    .group = GROUP_EXPLAIN,
    .operands = "LOG",
    .summary = "Rank closures by allocation and entries, from ticky counters",
    .details = "LOG comes from a -ticky build: an eventlog from +RTS -lT, or the .ticky report\n"
               "of +RTS -r, which also has program-wide counters. --sort takes alloc-by (the\n"
               "default), alloc-of, entries or per-entry. Tables: closures; and for a report,\n"
               "counters and histograms.\n",
    .examples = "  evscope ticky server.eventlog\n"
                "  evscope ticky --sort entries --match Parser. server.eventlog\n"
                "  evscope ticky --table counters --csv server.ticky\n",
    .options = OPTIONS(WINDOW_OPTIONS, RANKING_OPTIONS, OPTION_RUN, RESULT_OPTIONS),
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
