#include "view/side.h"

#include <stdio.h>
#include <stdlib.h>

#include "engine/index.h"
#include "io/index_file.h"
#include "view/tabs.h"

#define SAVED_PART "view"
#define TILES_PART "view-tiles"

const struct evs_document *evs_side_document(const struct evs_side *side, const char *name)
{
    for (size_t i = 0; i < side->documents.count; i++)
        if (strcmp(name, side->documents.items[i].name) == 0)
            return &side->documents.items[i];
    return NULL;
}

enum evs_status evs_side_keep(struct evs_side *side, const char *name, struct evs_buffer *json,
                              bool is_excuse, struct evs_error *error)
{
    struct evs_document document = {.json = *json, .is_excuse = is_excuse};

    *json = (struct evs_buffer){0};
    snprintf(document.name, sizeof document.name, "%s", name);
    if (!document.json.failed && EVS_PUSH(&side->documents, document))
        return EVS_OK;
    evs_buffer_free(&document.json);
    return evs_out_of_memory(error);
}

static void free_documents(struct evs_side *side)
{
    while (side->documents.count > 0)
        evs_buffer_free(&side->documents.items[--side->documents.count].json);
}

static void save(const struct evs_side *side, struct evs_buffer *out)
{
    EVS_SAVE(out, evs_log_facts(side->input->log)->contradictions);
    evs_outline_save(&side->outline, out);
    EVS_SAVE(out, side->heap_groupings);
    for (size_t i = 0; i < side->documents.count; i++) {
        const struct evs_document *document = &side->documents.items[i];
        EVS_SAVE(out, document->name);
        EVS_SAVE(out, document->is_excuse);
        EVS_SAVE(out, document->json.size);
        evs_buffer_append(out, document->json.data, document->json.size);
    }
}

static void load_documents(struct evs_side *side, struct evs_saved *in)
{
    while (in->rest.size > 0 && !in->failed) {
        struct evs_document document = {0};
        size_t size = 0;
        EVS_LOAD(in, document.name);
        EVS_LOAD(in, document.is_excuse);
        EVS_LOAD(in, size);
        struct evs_bytes json = evs_saved_take(in, size);
        evs_buffer_append(&document.json, json.data, json.size);
        in->failed |=
            evs_side_keep(side, document.name, &document.json, document.is_excuse, NULL) != EVS_OK;
    }
}

static bool has_usual_timeline(const struct evs_question *question)
{
    return evs_window_is_whole(question->filter.window) &&
           evs_bytes_equal(question->start_prefix, evs_bytes_of(EVS_SPAN_START)) &&
           evs_bytes_equal(question->stop_prefix, evs_bytes_of(EVS_SPAN_STOP));
}

static bool has_usual_documents(const struct evs_side *side)
{
    const struct evs_program_files *program = &side->input->options.program;

    return side->question->run == 0 && !side->options.with_environment &&
           program->executable_count == 0 && !program->source_folder &&
           side->options.budget_bytes == EVS_DEFAULT_PAGE_BYTES;
}

/* False, with nothing changed, unless the index has this side's outline. */
static bool load(struct evs_side *side)
{
    struct evs_log *log = side->input->log;
    struct evs_index_part saved = {.name = SAVED_PART}, tiles = {.name = TILES_PART};
    struct evs_contradictions contradictions = {0};
    struct evs_buffer bytes = {0};
    struct evs_scratch file;

    if (!has_usual_timeline(side->question) || !evs_log_index_part(log, &saved) ||
        !evs_log_index_part(log, &tiles))
        return false;
    evs_scratch_borrow(&file, saved.fd, saved.offset, saved.size);
    bool is_read = evs_scratch_read(&file, 0, saved.size, &bytes, NULL) == EVS_OK;
    struct evs_saved in = {evs_buffer_bytes(&bytes), !is_read};

    EVS_LOAD(&in, contradictions);
    evs_outline_load(&side->outline, &in);
    EVS_LOAD(&in, side->heap_groupings);
    if (has_usual_documents(side))
        load_documents(side, &in);
    evs_buffer_free(&bytes);
    if (in.failed) {
        evs_outline_free(&side->outline);
        free_documents(side);
        return false;
    }
    evs_scratch_borrow(&side->outline.tiles.coarse, tiles.fd, tiles.offset, tiles.size);
    evs_log_note_contradictions(log, &contradictions);
    return true;
}

enum evs_status evs_side_open(struct evs_side *side, bool all_tabs, struct evs_error *error)
{
    struct evs_log *log = side->input->log;
    enum evs_status status = log ? evs_log_keep(log, error) : EVS_OK;
    bool needs_outline = status == EVS_OK && log && !load(side);

    /* This comes first, so that its walk lists the chunks too. */
    if (status == EVS_OK && log && !evs_side_document(side, EVS_PROCESS_TAB))
        status = evs_make_process_tab(side, error);
    return status == EVS_OK ? evs_make_tabs(side, all_tabs, needs_outline, error) : status;
}

enum evs_status evs_write_view_index(struct evs_input *input, const struct evs_question *question,
                                     struct evs_output *output, struct evs_error *error)
{
    struct evs_side side = {input, question, .options.budget_bytes = EVS_DEFAULT_PAGE_BYTES};
    struct evs_buffer saved = {0};
    enum evs_status status = evs_index_begin(input, error);

    if (status == EVS_OK)
        status = evs_side_open(&side, true, error);
    if (status == EVS_OK)
        save(&side, &saved);
    if (status == EVS_OK && saved.failed)
        status = evs_out_of_memory(error);

    const struct evs_scratch *tiles = &side.outline.tiles.coarse;
    const struct evs_index_part parts[] = {{SAVED_PART, .bytes = evs_buffer_bytes(&saved)},
                                           {TILES_PART, .fd = tiles->fd, .size = tiles->size}};
    /* A profile that is over its limit keeps only the viewer from the log. */
    if (status == EVS_OK || status == EVS_LIMIT)
        status = evs_index_finish(input, 0, parts, status == EVS_OK ? EVS_COUNT_OF(parts) : 0,
                                  output, error);
    evs_buffer_free(&saved);
    evs_side_free(&side);
    return status;
}

void evs_side_free(struct evs_side *side)
{
    free_documents(side);
    free(side->documents.items);
    evs_outline_free(&side->outline);
}
