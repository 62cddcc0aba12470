#include "cli/lister.h"

static enum exit_code run(const struct invocation *call)
{
    struct evs_listing_style style = listing_style(call);
    struct input input;

    style.unknown_by_id = true;
    if (!input_open(&input, call, call->operands.items[0]))
        return EXIT_COULD_NOT;
    return input_close(&input, list_input(&input, EVS_FILE_ORDER, &style));
}

const struct command inc_command = {
    .name = "inc",
    .group = GROUP_INSPECT,
    .operands = "LOG",
    .summary = "Print every event as it is read, in file order",
    .details = "As `ghc-events inc`. Nothing is sorted, so a pipe streams through and needs no\n"
               "temporary file.\n",
    .examples = "  evscope inc server.eventlog | head\n"
                "  ssh host cat server.eventlog | evscope inc --type user_marker -\n",
    .options = OPTIONS(FILTER_OPTIONS, OPTION_MATCH, OPTION_PRETTY_TIME),
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
