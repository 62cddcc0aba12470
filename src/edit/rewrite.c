#include "edit/rewrite.h"

#include "io/cut_mark.h"

struct visitor {
    evs_visit *visit;
    void *state;
};

static enum evs_status visit_batch(void *state, const struct evs_batch *batch,
                                   struct evs_error *error)
{
    const struct visitor *visitor = state;
    enum evs_status status = EVS_OK;

    for (size_t i = 0; i < batch->count && status == EVS_OK; i++)
        status = visitor->visit(visitor->state, &batch->events[i], error);
    return status;
}

static struct evs_query events_and_headers(void)
{
    struct evs_query query = {.order = EVS_FILE_ORDER};

    evs_types_add_events(&query.types);
    evs_types_add(&query.types, EVS_NOTE_HEADER);
    return query;
}

enum evs_status evs_visit_events(struct evs_log *log, evs_visit *visit, void *state,
                                 struct evs_error *error)
{
    struct evs_query query = events_and_headers();
    return evs_log_fold(log, &query, visit_batch, &(struct visitor){visit, state}, error);
}

enum evs_status evs_visit_events_and_damage(struct evs_log *log, evs_visit *visit, void *state,
                                            struct evs_error *error)
{
    struct evs_query query = events_and_headers();

    evs_types_add(&query.types, EVS_NOTE_DAMAGE);
    return evs_log_fold(log, &query, visit_batch, &(struct visitor){visit, state}, error);
}

static enum evs_status write_raw(void *output, const struct evs_event *event,
                                 struct evs_error *error)
{
    return evs_output_write(output, evs_event_raw(event), error);
}

enum evs_status evs_copy_verbatim(struct evs_log *log, struct evs_output *output,
                                  struct evs_error *error)
{
    struct evs_query query = events_and_headers();

    evs_types_add(&query.types, EVS_BLOCK_MARKER);
    evs_types_add(&query.types, EVS_NOTE_END);
    return evs_log_fold(log, &query, visit_batch, &(struct visitor){write_raw, output}, error);
}

enum evs_status evs_begin_like(struct evs_log_writer *writer, const struct evs_event *note,
                               uint64_t start_ns, struct evs_error *error)
{
    enum evs_status status = evs_log_writer_begin_as(writer, note->decl->header, error);
    return status == EVS_OK ? evs_write_cut_mark(writer, start_ns, error) : status;
}

void evs_edit_texts(const struct evs_event *event, evs_text_edit *edit, void *state,
                    struct evs_buffer *payload)
{
    const struct evs_spec *spec = event->decl->spec;
    struct evs_taker in = {event, 0};
    struct evs_field field;

    payload->size = 0;
    for (size_t i = 0; i < spec->field_count && evs_take_field(&in, &spec->fields[i], &field);
         i++) {
        const struct evs_field_spec *about = &spec->fields[i];
        if (field.kind == EVS_FIELD_NUMBER || field.kind == EVS_FIELD_STACK) {
            evs_encode_field(payload, about->wire, &field);
        } else {
            edit(state, event, about, field.bytes, payload);
            evs_buffer_append(payload, "", about->wire == EVS_WIRE_Z);
        }
    }
}
