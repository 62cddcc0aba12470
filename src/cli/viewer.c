#include "cli/viewer.h"

#include "analysis/hp_file.h"
#include "analysis/ticky_file.h"
#include "cli/console.h"
#include "cli/options.h"
#include "cli/profiles.h"
#include "report/tabs.h"

bool find_viewer(struct evs_bytes *page)
{
    *page = (struct evs_bytes){viewer_page_data, viewer_page_size};
    if (page->size == 0)
        complain("this evscope was built without its viewer; install Node 18 or later with npm "
                 "(Debian: nodejs npm), and run `make` again while npm can fetch packages");
    return page->size > 0;
}

static bool is_profile(struct evs_bytes start)
{
    return evs_is_hp_file(start) || evs_is_ticky_file(start);
}

bool open_report(struct evs_report *report, struct input *input, const struct invocation *call,
                 size_t budget_bytes)
{
    const char *path = call->operands.items[0], *slash = strrchr(path, '/');
    struct evs_report_options *options = &report->options;

    /* A page is made to be shared, so it names no folder. */
    options->title = strcmp(path, "-") == 0 ? "standard input" : slash ? slash + 1 : path;
    options->start_prefix = option_value(call, OPTION_SPAN_START);
    options->stop_prefix = option_value(call, OPTION_SPAN_STOP);
    options->with_environment = option_given(call, OPTION_ENVIRONMENT);
    options->chooses_run = option_given(call, OPTION_RUN);
    options->budget_bytes = budget_bytes;
    if (!input_open_either(input, call, path, is_profile))
        return false;
    options->window = input->filter.window;
    return true;
}

/* With a log, a profile that is not there is only a tab that says so. */
static enum evs_status excuse(struct evs_report *report, struct input *input, const char *tab,
                              enum evs_status status)
{
    if (status == EVS_INVALID && strstr(input->error.message, "--run"))
        return status; /* the user's slip, and no lack of the log's */
    return input->log ? evs_excuse_tab(report, tab, status, &input->error) : status;
}

static enum evs_status add_heap(struct evs_report *report, struct input *input,
                                const struct invocation *call)
{
    struct evs_heap_profile profile = {.keeps_values = true};
    enum evs_status status = read_heap_profile(input, call, &profile);

    if (status == EVS_OK)
        status = evs_add_heap_tab(report, &profile, &input->error);
    evs_heap_free(&profile);
    return excuse(report, input, "heap", status);
}

static enum evs_status add_time(struct evs_report *report, struct input *input,
                                const struct invocation *call)
{
    struct evs_time_profile profile = {0};
    enum evs_status status = read_time_profile(input, call, &profile);

    if (status == EVS_OK)
        status = evs_add_time_tab(report, &profile, &input->error);
    evs_time_free(&profile);
    return excuse(report, input, "time", status);
}

static enum evs_status add_ticky(struct evs_report *report, struct input *input,
                                 const struct invocation *call)
{
    struct evs_ticky_profile profile = {0};
    enum evs_status status = read_ticky_profile(input, call, &profile);

    if (status == EVS_OK)
        status = evs_add_ticky_tab(report, &profile, &input->error);
    evs_ticky_free(&profile);
    return excuse(report, input, "ticky", status);
}

enum evs_status index_report(struct evs_report *report, struct input *input,
                             const struct invocation *call)
{
    bool is_hp_file = !input->log && evs_is_hp_file(evs_buffer_bytes(&input->text.ahead));
    enum evs_status status = EVS_OK;

    if (input->log)
        status = evs_report_index(report, input->log, &input->error);
    if (status == EVS_OK && (input->log || is_hp_file) && !evs_report_find(report, "heap"))
        status = add_heap(report, input, call);
    if (status == EVS_OK && input->log && !evs_report_find(report, "time"))
        status = add_time(report, input, call);
    if (status == EVS_OK && !is_hp_file && !evs_report_find(report, "ticky"))
        status = add_ticky(report, input, call);
    return status == EVS_OK ? evs_report_add_manifest(report, &input->error) : status;
}
