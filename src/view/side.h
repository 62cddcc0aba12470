/* One input of the viewer, and what has been worked out about all of it. */
#ifndef EVS_VIEW_SIDE_H
#define EVS_VIEW_SIDE_H

#include "io/output_file.h"
#include "view/outline.h"

#define EVS_DEFAULT_PAGE_BYTES 10000000U
#define EVS_DOCUMENT_NAME_BYTES 32

struct evs_view_options {
    bool with_environment;
    size_t budget_bytes; /* of a page, which bounds the tables of one side */
};

struct evs_document {
    char name[EVS_DOCUMENT_NAME_BYTES];
    struct evs_buffer json;
    bool is_excuse; /* it only says why there is nothing */
};

/* Set the first group, which is borrowed, and leave the rest zero. */
struct evs_side {
    struct evs_input *input; /* a text must have been opened to be kept */
    const struct evs_question *question;
    const char *title;
    struct evs_view_options options;

    struct evs_outline outline; /* of a log; a text has no timeline */
    EVS_ARRAY(struct evs_document) documents;
    unsigned heap_groupings; /* a bit for each that has a chart, EVS_UNGROUPED too */
};

/*
 * Draws the outline, and makes the documents that come cheaply with it, or with `all_tabs` every
 * one. It takes what it can from the log's index.
 */
enum evs_status evs_side_open(struct evs_side *side, bool all_tabs, struct evs_error *error);
/* Writes the log's index, with all that a side of the default options can take from it. */
enum evs_status evs_write_view_index(struct evs_input *input, const struct evs_question *question,
                                     struct evs_output *output, struct evs_error *error);
void evs_side_free(struct evs_side *side);

/* NULL if it has not been made. */
const struct evs_document *evs_side_document(const struct evs_side *side, const char *name);
/* Takes the buffer, and leaves it empty. */
enum evs_status evs_side_keep(struct evs_side *side, const char *name, struct evs_buffer *json,
                              bool is_excuse, struct evs_error *error);

#endif
