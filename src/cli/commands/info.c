#include "analysis/inventory.h"
#include "cli/input.h"
#include "cli/printer.h"

static enum exit_code run(const struct invocation *call)
{
    struct evs_inventory inventory = {0};
    struct evs_result result = {0};
    struct printer printer;
    struct input input;

    if (!printer_init(&printer, call, 0) || !input_open(&input, call, call->operands.items[0]))
        return EXIT_COULD_NOT;
    enum evs_status status = evs_inventory_run(&inventory, input.log, &input.error);
    if (status == EVS_OK) {
        evs_inventory_result(&inventory, evs_log_facts(input.log), printer.top, &result);
        status = print_result(&printer, &result, &input.error);
    }
    evs_result_free(&result);
    evs_inventory_free(&inventory);
    return input_close(&input, status);
}

const struct command info_command = {
    .name = "info",
    .group = GROUP_INSPECT,
    .operands = "LOG",
    .summary = "Say what a log holds, and what it lacks",
    .details = "Prints the program and its runtime, the events by type (named as --type takes\n"
               "them), and the classes of events that are missing, with the flags that add them.\n",
    .examples = "  evscope info server.eventlog\n"
                "  evscope info --json server.eventlog | jq -r .ghc_version\n"
                "  evscope info --csv server.eventlog > types.csv\n",
    .options = OPTIONS(RESULT_OPTIONS),
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
