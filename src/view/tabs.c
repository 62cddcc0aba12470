#include "view/tabs.h"

#include <stdio.h>

#include "analysis/info/inventory.h"
#include "engine/registry.h"
#include "format/fields.h"
#include "view/asking.h"
#include "view/heap_chart.h"
#include "view/samples.h"

#define EXPLAINED_SPANS 5 /* in all of a large log, where each may lie in another segment */
#define BANDS_PER_GROUP 8 /* so that the four groupings take half the room of the bands */

static bool is_tab(const struct evs_side *side, const struct evs_analysis *analysis)
{
    return analysis->tab && evs_input_answers(side->input, analysis);
}

/* These two take longer than the summary and the outline together. */
static bool is_slow(const struct evs_analysis *analysis)
{
    return analysis == &evs_threads_analysis || analysis == &evs_spans_analysis;
}

static bool has_data(const struct evs_side *side, const struct evs_analysis *analysis)
{
    const struct evs_document *document = evs_side_document(side, analysis->tab);

    if (document)
        return !document->is_excuse;
    return analysis == &evs_spans_analysis ? side->outline.layout.span_names.count > 0
                                           : side->outline.has_scheduler;
}

struct request_text {
    char text[EVS_DOCUMENT_NAME_BYTES];
};

static struct request_text request_for(const char *name, enum evs_band_grouping by)
{
    struct request_text request;

    snprintf(request.text, sizeof request.text, "%s%s%s", name, by == EVS_UNGROUPED ? "" : "?by=",
             by == EVS_UNGROUPED ? "" : evs_band_grouping_name(by));
    return request;
}

void evs_write_tab_list(struct evs_json *json, const struct evs_side *side)
{
    evs_json_begin_object(json, "documents");
    for (const struct evs_analysis *const *each = evs_analyses; *each; each++)
        if (is_tab(side, *each))
            evs_json_bool(json, (*each)->tab, has_data(side, *each));
    for (int by = EVS_UNGROUPED; by <= EVS_GROUP_BY_PACKAGE; by++)
        if (side->heap_groupings & 1U << by)
            evs_json_bool(json, request_for(EVS_HEAP_CHART, by).text, true);
    if (evs_side_document(side, EVS_SAMPLES))
        evs_json_bool(json, EVS_SAMPLES, true);
    if (side->input->log)
        evs_json_bool(json, EVS_PROCESS_TAB, true);
    evs_json_end_object(json);
}

static void begin_tab(struct evs_json *json, const struct evs_analysis *analysis,
                      const struct evs_input *input)
{
    evs_json_begin_object(json, NULL);
    evs_json_string(json, "command", analysis->name);
    evs_json_begin_array(json, "takes");
    for (const char *const *option = analysis->options; *option; option++)
        if ((strcmp(*option, "from") == 0 && evs_has_times(input)) ||
            evs_view_takes(analysis, *option))
            evs_json_string(json, NULL, *option);
    evs_json_end_array(json);
}

/* An analysis that has no answer, or too large a one, has a tab that says why. */
static enum evs_status write_excuse(const struct evs_asking *asking, struct evs_json *json,
                                    enum evs_status status, struct evs_error *error)
{
    const struct evs_log *log = asking->side->input->log;

    /* A text holds one profile, so there is nothing else to show. */
    if ((status != EVS_NO_DATA && status != EVS_LIMIT && status != EVS_INVALID) ||
        (!asking->is_quiet && (!log || status == EVS_INVALID)))
        return status;
    if (log && evs_was_never_flushed(evs_log_facts(log)))
        evs_withdraw_advice(error, EVS_NEVER_FLUSHED);
    evs_json_shown_name(json, "missing", error->message);
    return EVS_OK;
}

static enum evs_status write_tab(struct evs_asking *asking, struct evs_reading *reading,
                                 const struct evs_analysis *analysis, struct evs_buffer *out,
                                 bool *is_excuse, struct evs_error *error)
{
    struct evs_json json = {.out = out};
    struct evs_result result = {0};

    /* A profile's rows are chosen only now, and can be as many as the page has room for. */
    reading->scope.top = analysis == &evs_heap_analysis
                             ? asking->profile_rows
                             : evs_max(asking->profile_rows / 2, asking->ranked_rows);
    enum evs_status status = evs_reading_answer(reading, analysis, &result, error);
    *is_excuse = status != EVS_OK;
    begin_tab(&json, analysis, asking->side->input);
    status = status == EVS_OK ? evs_asking_write(asking, &result, &json, error)
                              : write_excuse(asking, &json, status, error);
    evs_json_end_object(&json);
    evs_result_free(&result);
    return status;
}

/* A tab and what is drawn in it. `by` is the grouping that the heap's profile now has. */
static enum evs_status keep_tab(struct evs_asking *asking, struct evs_reading *reading,
                                const struct evs_analysis *analysis, enum evs_band_grouping by,
                                struct evs_error *error)
{
    struct evs_side *side = asking->side;
    struct evs_buffer json = {0};
    bool is_excuse;
    enum evs_status status = write_tab(asking, reading, analysis, &json, &is_excuse, error);

    if (status == EVS_OK)
        status = evs_side_keep(side, request_for(analysis->tab, by).text, &json, is_excuse, error);
    if (status == EVS_OK && analysis == &evs_heap_analysis && !is_excuse) {
        status = evs_write_heap_chart(asking, reading, &json, error);
        if (status == EVS_OK)
            status = evs_side_keep(side, request_for(EVS_HEAP_CHART, by).text, &json, false, error);
    }
    if (status == EVS_OK && analysis == &evs_time_analysis && !is_excuse) {
        status = evs_write_samples(asking, reading, &json, error);
        if (status == EVS_OK && (json.size > 0 || json.failed))
            status = evs_side_keep(side, EVS_SAMPLES, &json, false, error);
    }
    evs_buffer_free(&json);
    return status;
}

static void note_heap_groupings(struct evs_side *side, struct evs_reading *reading)
{
    side->heap_groupings = 0;
    if (!has_data(side, &evs_heap_analysis))
        return;
    side->heap_groupings = 1U << EVS_UNGROUPED;
    for (int by = EVS_GROUP_BY_MODULE; by <= EVS_GROUP_BY_PACKAGE; by++)
        if (evs_heap_can_group(evs_reading_need(reading, &evs_heap_analysis), by))
            side->heap_groupings |= 1U << by;
}

/* For a report, which cannot ask later. Each grouping stands in for the bands in turn. */
static enum evs_status keep_heap_groups(struct evs_asking *asking, struct evs_reading *reading,
                                        struct evs_error *error)
{
    struct evs_heap_profile *profile = evs_reading_need(reading, &evs_heap_analysis);
    struct evs_heap_profile bands = *profile;
    size_t rows = asking->profile_rows;
    enum evs_status status = EVS_OK;

    asking->profile_rows /= BANDS_PER_GROUP;
    for (int by = EVS_GROUP_BY_MODULE; by <= EVS_GROUP_BY_PACKAGE && status == EVS_OK; by++) {
        if (!(asking->side->heap_groupings & 1U << by))
            continue;
        status = evs_heap_group(&bands, by, profile, error);
        if (status == EVS_OK)
            status = keep_tab(asking, reading, &evs_heap_analysis, by, error);
        evs_heap_free(profile);
    }
    *profile = bands;
    asking->profile_rows = rows;
    return status;
}

/* The tabs of those analyses that are `wanted`, which is by their place in the registry. */
static enum evs_status make_tabs(struct evs_side *side, const bool *wanted, bool all, bool draws,
                                 struct evs_error *error)
{
    struct evs_asking asking;
    struct evs_reading reading;

    evs_asking_begin(&asking, side, NULL, NULL, error);
    enum evs_status status =
        evs_reading_begin(&reading, side->input, &asking.question, asking.ranked_rows, error);
    if (asking.is_large)
        reading.scope.most_explained = EXPLAINED_SPANS;
    for (size_t i = 0; i < EVS_ANALYSIS_COUNT; i++)
        if (wanted[i])
            evs_reading_need(&reading, evs_analyses[i]);
    if (wanted[EVS_ANALYSIS_time])
        evs_want_samples(&reading);
    if (status == EVS_OK && draws)
        status = evs_outline_prepare(&side->outline, &reading, error);
    if (status == EVS_OK)
        status = draws ? evs_outline_draw(&side->outline, &reading, error)
                       : evs_reading_do(&reading, error);
    for (size_t i = 0; i < EVS_ANALYSIS_COUNT && status == EVS_OK; i++)
        if (wanted[i])
            status = keep_tab(&asking, &reading, evs_analyses[i], EVS_UNGROUPED, error);
    if (status == EVS_OK && wanted[EVS_ANALYSIS_heap])
        note_heap_groupings(side, &reading);
    if (status == EVS_OK && wanted[EVS_ANALYSIS_heap] && all && side->heap_groupings != 0)
        status = keep_heap_groups(&asking, &reading, error);
    evs_reading_end(&reading);
    evs_asking_end(&asking);
    return status;
}

enum evs_status evs_make_tabs(struct evs_side *side, bool all, bool draws, struct evs_error *error)
{
    bool wanted[EVS_ANALYSIS_COUNT], wants_any = draws;

    for (size_t i = 0; i < EVS_ANALYSIS_COUNT; i++) {
        const struct evs_analysis *analysis = evs_analyses[i];
        wanted[i] = is_tab(side, analysis) && (all || !is_slow(analysis)) &&
                    !evs_side_document(side, analysis->tab);
        wants_any |= wanted[i];
    }
    return wants_any ? make_tabs(side, wanted, all, draws, error) : EVS_OK;
}

static enum evs_status answer_anew(struct evs_side *side, const struct evs_analysis *analysis,
                                   const struct evs_request *request, struct evs_buffer *out,
                                   struct evs_error *error)
{
    struct evs_asking asking;
    struct evs_reading reading;
    enum evs_status status = evs_asking_begin(&asking, side, analysis, request, error);
    bool is_excuse;

    if (status == EVS_OK) {
        status =
            evs_reading_begin(&reading, side->input, &asking.question, asking.ranked_rows, error);
        reading.model.rereads = true;
        if (asking.is_large)
            reading.scope.most_explained = EXPLAINED_SPANS;
        evs_reading_need(&reading, analysis);
        if (status == EVS_OK)
            status = evs_reading_do(&reading, error);
        if (status == EVS_OK)
            status = strcmp(request->name, EVS_HEAP_CHART) == 0
                         ? evs_write_heap_chart(&asking, &reading, out, error)
                         : write_tab(&asking, &reading, analysis, out, &is_excuse, error);
        evs_reading_end(&reading);
    }
    evs_asking_end(&asking);
    return status;
}

enum evs_status evs_answer_tab(struct evs_side *side, const struct evs_request *request,
                               struct evs_buffer *out, struct evs_error *error)
{
    const char *name = request->name;
    const char *tab = strcmp(name, EVS_HEAP_CHART) == 0 ? evs_heap_analysis.tab : name;
    enum evs_status status = EVS_OK;

    for (size_t i = 0; i < EVS_ANALYSIS_COUNT; i++) {
        bool wanted[EVS_ANALYSIS_COUNT] = {0};
        if (!is_tab(side, evs_analyses[i]) || strcmp(tab, evs_analyses[i]->tab) != 0)
            continue;
        if (request->argument_count > 0)
            return answer_anew(side, evs_analyses[i], request, out, error);
        wanted[i] = true;
        if (!evs_side_document(side, tab))
            status = make_tabs(side, wanted, false, false, error);
    }
    const struct evs_document *document = evs_side_document(side, name);
    if (status != EVS_OK || !document)
        return status != EVS_OK ? status : EVS_END;
    evs_buffer_append(out, document->json.data, document->json.size);
    return EVS_OK;
}

static enum evs_status add_environment(void *table, const struct evs_batch *batch,
                                       struct evs_error *error)
{
    (void)error;
    for (size_t i = 0; i < batch->count; i++) {
        struct evs_bytes all = evs_as_program_env(&batch->events[i]).environment, one;
        while (evs_texts_next(&all, &one))
            EVS_ADD_ROW(table, evs_text(one));
    }
    return EVS_END;
}

static enum evs_status describe_process(const struct evs_side *side, struct evs_result *result,
                                        struct evs_error *error)
{
    static const struct evs_column columns[] = {{"variable", "Variable", EVS_UNIT_NONE, 0}};
    struct evs_log *log = side->input->log;
    struct evs_inventory inventory = {0};
    struct evs_query query = {.order = EVS_FILE_ORDER};
    enum evs_status status = evs_inventory_read(&inventory, log, error);
    bool has_environment = status == EVS_OK && inventory.known[EVS_PROGRAM_ENV].events > 0;

    if (status == EVS_OK)
        evs_inventory_result(&inventory, evs_log_facts(log), 0, result);
    evs_inventory_free(&inventory);
    evs_types_add(&query.types, EVS_PROGRAM_ENV);
    if (has_environment && side->options.with_environment)
        status = evs_log_fold(log, &query, add_environment,
                              EVS_ADD_TABLE(result, "environment", "Environment", columns), error);
    else if (has_environment)
        evs_add_note(result, "The log has the program's environment, which is left out here; "
                             "--environment keeps it.");
    return status;
}

enum evs_status evs_make_process_tab(struct evs_side *side, struct evs_error *error)
{
    struct evs_buffer out = {0};
    struct evs_json json = {.out = &out};
    struct evs_result result = {0};
    enum evs_status status = describe_process(side, &result, error);

    if (status == EVS_OK) {
        begin_tab(&json, &evs_info_analysis, side->input);
        evs_write_sections(&json, &result, (struct evs_section_choice){.most_rows = SIZE_MAX});
        evs_json_end_object(&json);
        status = evs_side_keep(side, EVS_PROCESS_TAB, &out, false, error);
    }
    evs_result_free(&result);
    return status;
}
