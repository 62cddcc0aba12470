#include "cli/viewer.h"

#include "cli/console.h"
#include "cli/options.h"

bool find_viewer(struct evs_bytes *page)
{
    *page = (struct evs_bytes){viewer_page_data, viewer_page_size};
    if (page->size == 0)
        complain("this evscope was built without its viewer; run `make viewer`, which needs Node "
                 "18 or later, and npm to fetch packages");
    return page->size > 0;
}

/* A page is made to be shared, so it names no folder. */
static const char *title_of(const char *path)
{
    const char *slash = strrchr(path, '/');

    return strcmp(path, "-") == 0 ? "standard input" : slash ? slash + 1 : path;
}

bool open_viewed(struct viewed *viewed, const struct invocation *call, size_t budget_bytes)
{
    struct evs_input_options options = {.analysis = EVS_ANY_ANALYSIS, .keeps_text = true};
    struct evs_view *view = &viewed->view;

    *viewed = (struct viewed){0};
    for (; view->side_count < call->operands.count; view->side_count++) {
        const char *path = call->operands.items[view->side_count];
        struct input *input = &viewed->inputs[view->side_count];
        if (!input_open_for(input, call, path, options)) {
            if (view->side_count > 0)
                input_close(viewed->inputs, EVS_OK);
            return false;
        }
        view->sides[view->side_count] =
            (struct evs_side){&input->opened, &input->question, title_of(path),
                              .options = {option_given(call, OPTION_ENVIRONMENT),
                                          budget_bytes / call->operands.count}};
    }
    return true;
}

enum evs_status read_viewed(struct viewed *viewed, bool all_tabs)
{
    for (size_t i = 0; i < viewed->view.side_count; i++) {
        enum evs_status status =
            evs_side_open(&viewed->view.sides[i], all_tabs, &viewed->inputs[i].error);
        if (status != EVS_OK) {
            viewed->at_fault = i;
            return status;
        }
    }
    return EVS_OK;
}

struct input *narrow_viewed(struct viewed *viewed)
{
    evs_view_free(&viewed->view);
    if (viewed->view.side_count > 1)
        input_close(&viewed->inputs[!viewed->at_fault], EVS_OK);
    return &viewed->inputs[viewed->at_fault];
}
