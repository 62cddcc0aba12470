#include "cli/console.h"
#include "cli/lister.h"

static enum evs_status show(struct input *input, const struct evs_listing_style *style,
                            struct evs_buffer *text)
{
    enum evs_status status = evs_log_survey(input->log, &input->error);
    if (status != EVS_OK)
        return status;

    evs_list_types(text, evs_log_facts(input->log)->header, style);
    evs_buffer_puts(text, "Events:\n");
    status = print_buffer(text, &input->error);
    if (status == EVS_OK)
        status = list_input(input, EVS_TIME_ORDER, style);
    evs_buffer_puts(text, "\n");
    return status == EVS_OK ? print_buffer(text, &input->error) : status;
}

static enum exit_code run(const struct invocation *call)
{
    struct evs_listing_style style = listing_style(call);
    struct evs_buffer text = {0};
    struct input input;

    if (!input_open(&input, call, call->operands.items[0]))
        return EXIT_COULD_NOT;
    enum evs_status status = show(&input, &style, &text);
    evs_buffer_free(&text);
    return input_close(&input, status);
}

const struct command show_command = {
    .name = "show",
    .group = GROUP_INSPECT,
    .operands = "LOG",
    .summary = "Print every event, in time order",
    .details = "In a pipe the output is that of `ghc-events show`. On a terminal it has colour,\n"
               "and control characters are escaped. An event must pass every filter given.\n",
    .examples = "  evscope show server.eventlog | less\n"
                "  evscope show --pretty-time --from 1.5s --until 1.6s server.eventlog\n"
                "  evscope show --type user_msg --match timeout server.eventlog\n",
    .options = OPTIONS(FILTER_OPTIONS, OPTION_MATCH, OPTION_PRETTY_TIME),
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
