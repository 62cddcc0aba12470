#include "cli/lister.h"
#include "cli/options.h"

static enum exit_code run(const struct invocation *call)
{
    struct evs_listing_style style = listing_style(call);
    const char *first = call->operands.items[0];
    struct input input;

    style.unknown_by_id = true;
    if (call->operands.count == 2 && strcmp(first, "force") != 0)
        return usage_error(call, "expected `force` before the log, but found \"%s\"", first);
    if (call->operands.count == 2)
        return list_as_it_grows(call, call->operands.items[1], &style);
    if (!input_open(&input, call, first))
        return EXIT_COULD_NOT;
    return input_close(&input, list_input(&input, EVS_FILE_ORDER, &style));
}

const struct command inc_command = {
    .name = "inc",
    .group = GROUP_INSPECT,
    .operands = "[force] LOG",
    .summary = "Print every event as it is read, in file order",
    .details = "As `ghc-events inc`. Nothing is sorted, so a pipe streams through and needs no\n"
               "temporary file. With `force`, it follows a growing file until interrupted, as\n"
               "`tail -f` does.\n",
    .examples = "  evscope inc server.eventlog | head\n"
                "  evscope inc force --type user_msg server.eventlog\n"
                "  ssh host cat server.eventlog | evscope inc --type user_marker -\n",
    .options = OPTIONS(FILTER_OPTIONS, OPTION_MATCH, OPTION_PRETTY_TIME),
    .least_operands = 1,
    .most_operands = 2,
    .run = run,
};
