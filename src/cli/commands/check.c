#include "analysis/check.h"
#include "cli/input.h"
#include "cli/printer.h"

static enum exit_code run(const struct invocation *call)
{
    struct evs_result result = {0};
    struct printer printer;
    struct input input;
    uint64_t anomaly_count = 0;

    if (!printer_init(&printer, call, 100) || !input_open(&input, call, call->operands.items[0]))
        return EXIT_COULD_NOT;
    enum evs_status status =
        evs_check(input.log, printer.top, &result, &anomaly_count, &input.error);
    if (status == EVS_OK)
        status = print_result(&printer, &result, &input.error);
    evs_result_free(&result);
    if (status == EVS_OK) { /* the damage has been listed, and needs no warning as well */
        evs_log_close(input.log);
        input.log = NULL;
    }
    enum exit_code code = input_close(&input, status);
    return code == EXIT_DONE && anomaly_count > 0 ? EXIT_VERDICT_NO : code;
}

const struct command check_command = {
    .name = "check",
    .group = GROUP_INSPECT,
    .operands = "LOG",
    .summary = "Say whether a log is sound, and list what is wrong",
    .details = "Checks the framing, and the lifecycles of collections, threads, tasks, sparks\n"
               "and capabilities. Each anomaly has a time, a capability, a byte offset, and what\n"
               "was expected and found. Exits with 1 if the log is damaged, unfinished or\n"
               "inconsistent. It lists the first 100 anomalies unless --top says otherwise.\n",
    .examples = "  evscope check server.eventlog\n"
                "  evscope check --json --top 0 server.eventlog\n",
    .options = OPTIONS(RESULT_OPTIONS),
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
