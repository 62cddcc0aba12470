#include "cli/lister.h"

#include "cli/console.h"
#include "cli/options.h"

struct lister {
    struct evs_filter *filter;
    const struct evs_listing_style *style;
};

struct evs_listing_style listing_style(const struct invocation *call)
{
    const char *match = option_value(call, OPTION_MATCH);

    return (struct evs_listing_style){
        .pretty_time = option_given(call, OPTION_PRETTY_TIME),
        .terminal = stdout_is_terminal(),
        .colour = stdout_has_colour(),
        .match = evs_bytes_of(match ? match : ""),
    };
}

static void render(const void *context, const struct evs_batch *batch)
{
    const struct lister *lister = context;

    if (!evs_filter_is_selective(lister->filter)) {
        evs_list_events(batch->text, batch->events, batch->count, lister->style);
        return;
    }
    for (size_t i = 0; i < batch->count; i++)
        if (evs_filter_admits(lister->filter, &batch->events[i]))
            evs_list_events(batch->text, &batch->events[i], 1, lister->style);
}

static enum evs_status print(void *state, const struct evs_batch *batch, struct evs_error *error)
{
    (void)state;
    return print_buffer(batch->text, error);
}

static enum evs_status render_and_print(void *state, const struct evs_batch *batch,
                                        struct evs_error *error)
{
    render(state, batch);
    return print(state, batch, error);
}

enum evs_status list_input(struct input *input, enum evs_order order,
                           const struct evs_listing_style *style)
{
    struct lister lister = {&input->filter, style};
    bool sequential = input->filter.threads.count > 0; /* see evs_filter_admits() */
    struct evs_query query = {
        .order = order, .render = sequential ? NULL : render, .render_context = &lister};
    struct evs_window window;

    evs_filter_shape_query(&input->filter, &query, &window);
    return evs_log_fold(input->log, &query, sequential ? render_and_print : print, &lister,
                        &input->error);
}
