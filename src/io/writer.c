/* The public writer: checks what it is given, and hands it to a log writer. */
#include <evscope/writer.h>

#include <stdlib.h>

#include "io/log_writer.h"

#define refuse(error, ...) evs_fail(error, EVS_INVALID, EVS_NO_OFFSET, __VA_ARGS__)

struct evs_writer {
    struct evs_log_writer log;
    struct evs_buffer payload;
    struct evs_error outcome; /* EVS_OK until it is final */
};

enum evs_status evs_writer_open(const char *path, struct evs_writer **writer,
                                struct evs_error *error)
{
    struct evs_writer *opened = calloc(1, sizeof *opened);

    *writer = NULL;
    if (!opened)
        return evs_out_of_memory(error);
    opened->log.gathers = true;
    enum evs_status status =
        evs_output_open(path, &(struct evs_output_options){0}, &opened->log.output, error);
    if (status == EVS_OK)
        *writer = opened;
    else
        evs_writer_close(opened);
    return status;
}

/* Passes on the status of a step that wrote any error to `writer->outcome`. */
static enum evs_status settle(struct evs_writer *writer, enum evs_status status,
                              struct evs_error *error)
{
    if (status != EVS_OK)
        evs_copy_error(error, &writer->outcome);
    if (status == EVS_INVALID)
        writer->outcome.status = EVS_OK;
    return status;
}

static enum evs_status check_open(const struct evs_writer *writer, struct evs_error *error)
{
    return writer->outcome.status == EVS_OK ? EVS_OK : evs_copy_error(error, &writer->outcome);
}

static enum evs_status check_no_header(const struct evs_writer *writer, struct evs_error *error)
{
    if (writer->log.begun && writer->outcome.status == EVS_OK)
        return refuse(error, "types must be declared before the first event");
    return check_open(writer, error);
}

enum evs_status evs_writer_declare(struct evs_writer *writer, uint16_t id, uint16_t size,
                                   const char *description, struct evs_error *error)
{
    const struct evs_spec *spec = evs_spec_of(id);
    struct evs_entry entry = {id, size, evs_bytes_of(description)};
    enum evs_status status = check_no_header(writer, error);

    if (status != EVS_OK)
        return status;
    if (id == EVS_END_MARKER_ID || evs_catalog_find(&writer->log.catalog, id))
        return refuse(error, "id %u is taken", id);
    if (spec && size != evs_spec_size(spec))
        return refuse(error, "id %u is %s, whose size is %u, not %u", id, spec->name,
                      evs_spec_size(spec), size);
    status =
        evs_catalog_add(&writer->log.catalog, spec ? id : EVS_UNKNOWN, entry, &writer->outcome);
    return settle(writer, status, error);
}

enum evs_status evs_writer_declare_from(struct evs_writer *writer, const struct evs_event *event,
                                        struct evs_error *error)
{
    enum evs_status status = check_no_header(writer, error);
    if (status != EVS_OK)
        return status;
    status = evs_catalog_add_header(&writer->log.catalog, event->decl->header, &writer->outcome);
    return settle(writer, status, error);
}

/* The size that the header gives `id`, or will give it. False if it is undeclared. */
static bool declared_size(const struct evs_writer *writer, uint16_t id, uint16_t *size)
{
    const struct evs_catalog_type *type = evs_catalog_find(&writer->log.catalog, id);
    const struct evs_spec *spec = evs_spec_of(id);

    if (spec && !writer->log.catalog.known[id].present) {
        *size = evs_spec_size(spec);
        return spec->era == EVS_ERA_CURRENT;
    }
    *size = type ? type->size : 0;
    /* With today's stop statuses comes today's layout. */
    if (id == EVS_STOP_THREAD)
        *size = evs_max(*size, evs_spec_size(spec));
    return type != NULL;
}

static enum evs_status fix_header(struct evs_writer *writer, struct evs_error *error)
{
    struct evs_catalog *catalog = &writer->log.catalog;
    struct evs_entry today[EVS_SCHEMA_IDS];
    enum evs_status status = EVS_OK;

    if (writer->log.begun)
        return EVS_OK;
    catalog->stop_tables |= 1U << EVS_STOPS_7_8_3;
    /* A copied log's types keep their sizes, so that no figure is made up for its events. */
    for (size_t i = 0, count = evs_schema_entries(today); i < count && status == EVS_OK; i++)
        if (!catalog->known[today[i].id].present || today[i].id == EVS_STOP_THREAD)
            status = evs_catalog_add(catalog, today[i].id, today[i], error);
    return status == EVS_OK ? evs_log_writer_begin(&writer->log, error) : status;
}

static enum evs_status check_payload(uint16_t id, uint16_t size, struct evs_bytes payload,
                                     struct evs_error *error)
{
    const struct evs_spec *spec = evs_spec_of(id);

    if (size != EVS_VARIABLE_SIZE && payload.size != size)
        return refuse(error, "the header gives id %u a payload of %u bytes, not %zu", id, size,
                      payload.size);
    if (payload.size > EVS_MAX_PAYLOAD_BYTES)
        return refuse(error, "a payload holds at most %u bytes, not %zu", EVS_MAX_PAYLOAD_BYTES,
                      payload.size);
    if (spec && size == EVS_VARIABLE_SIZE &&
        evs_spec_measure(spec, payload) == EVS_FIELDS_DO_NOT_FIT)
        return refuse(error, "the fields of %s do not fit its payload", spec->name);
    return EVS_OK;
}

enum evs_status evs_writer_write_payload(struct evs_writer *writer, uint16_t id, uint64_t time_ns,
                                         uint16_t cap, struct evs_bytes payload,
                                         struct evs_error *error)
{
    uint16_t size;
    enum evs_status status = check_open(writer, error);

    if (status != EVS_OK)
        return status;
    if (id == EVS_BLOCK_MARKER)
        return refuse(error, "block markers are the writer's own to make");
    if (!declared_size(writer, id, &size))
        return refuse(error, "id %u is not declared; see evs_writer_declare()", id);
    if (payload.size == 0)
        payload = evs_bytes_of(""); /* `data` may have been NULL */
    status = check_payload(id, size, payload, error);
    if (status != EVS_OK)
        return status;

    struct evs_record record = {time_ns, payload, id, cap, size == EVS_VARIABLE_SIZE};
    status = fix_header(writer, &writer->outcome);
    if (status == EVS_OK)
        status = evs_log_writer_put(&writer->log, &record, &writer->outcome);
    return settle(writer, status, error);
}

/* NULL, or what is wrong with the field. */
static const char *field_fault(const struct evs_field_spec *spec, const struct evs_field *field)
{
    static const enum evs_field_kind kinds[] = {
        [EVS_WIRE_Z] = EVS_FIELD_TEXT,
        [EVS_WIRE_TEXT] = EVS_FIELD_TEXT,
        [EVS_WIRE_TEXT_BEFORE_U32] = EVS_FIELD_TEXT,
        [EVS_WIRE_TEXTS] = EVS_FIELD_TEXTS,
        [EVS_WIRE_BINARY] = EVS_FIELD_BINARY,
        [EVS_WIRE_STACK] = EVS_FIELD_STACK,
    };
    struct evs_bytes bytes = field->bytes;

    if (field->name && strcmp(field->name, spec->name) != 0)
        return "is given another name";
    if (field->kind != kinds[spec->wire])
        return "is given as the wrong kind";
    if (field->kind == EVS_FIELD_NUMBER)
        return field->number > evs_wire_max(spec->wire) ? "is too large" : NULL;
    if (bytes.size > EVS_MAX_PAYLOAD_BYTES)
        return "is too long";
    if (field->kind == EVS_FIELD_STACK &&
        (field->number > EVS_MAX_STACK_DEPTH || bytes.size != 4 * field->number))
        return "needs four bytes for each of at most 255 cost centres";
    if (field->kind == EVS_FIELD_TEXT && bytes.size > 0 && memchr(bytes.data, 0, bytes.size))
        return "holds a NUL";
    return NULL;
}

static enum evs_status encode_fields(struct evs_buffer *out, const struct evs_spec *spec,
                                     const struct evs_field *fields, size_t count,
                                     struct evs_error *error)
{
    if (count > spec->field_count)
        return refuse(error, "%s has %u fields, not %zu", spec->name, spec->field_count, count);
    if (count < spec->field_count && !spec->fields[count].later)
        return refuse(error, "%s.%s is missing", spec->name, spec->fields[count].name);
    for (size_t i = 0; i < count; i++) {
        const char *fault = field_fault(&spec->fields[i], &fields[i]);
        if (fault)
            return refuse(error, "%s.%s %s", spec->name, spec->fields[i].name, fault);
        evs_encode_field(out, spec->fields[i].wire, &fields[i]);
    }
    return EVS_OK;
}

enum evs_status evs_writer_write(struct evs_writer *writer, enum evs_type type, uint64_t time_ns,
                                 uint16_t cap, const struct evs_field *fields, size_t count,
                                 struct evs_error *error)
{
    const struct evs_spec *spec = evs_spec_of(type);
    struct evs_buffer *payload = &writer->payload;
    uint16_t size;
    enum evs_status status = check_open(writer, error);

    if (status != EVS_OK)
        return status;
    if (!spec)
        return refuse(error, "type %d has no fields; see evs_writer_write_payload()", (int)type);
    payload->size = 0;
    status = encode_fields(payload, spec, fields, count, error);
    if (status != EVS_OK)
        return status;

    if (declared_size(writer, type, &size) && size != EVS_VARIABLE_SIZE)
        while (payload->size < size && !payload->failed)
            evs_buffer_append(payload, "", 1);
    if (payload->failed)
        return settle(writer, evs_out_of_memory(&writer->outcome), error);
    return evs_writer_write_payload(writer, type, time_ns, cap, evs_buffer_bytes(payload), error);
}

enum evs_status evs_writer_copy(struct evs_writer *writer, const struct evs_event *event,
                                struct evs_error *error)
{
    enum evs_status status = writer->log.begun ? check_open(writer, error)
                                               : evs_writer_declare_from(writer, event, error);
    if (status != EVS_OK)
        return status;
    status = fix_header(writer, &writer->outcome);
    if (status == EVS_OK)
        status = evs_log_writer_copy(&writer->log, event, &writer->outcome);
    return settle(writer, status, error);
}

enum evs_status evs_writer_finish(struct evs_writer *writer, struct evs_error *error)
{
    enum evs_status status = check_open(writer, error);
    if (status != EVS_OK)
        return status;

    status = fix_header(writer, &writer->outcome);
    if (status == EVS_OK)
        status = evs_log_writer_end(&writer->log, &writer->outcome);
    if (status == EVS_OK)
        status = evs_output_commit(writer->log.output, &writer->outcome);
    if (status == EVS_OK)
        evs_set_error(&writer->outcome, EVS_INVALID, 0, EVS_NO_OFFSET, "the log is finished");
    return settle(writer, status, error);
}

void evs_writer_close(struct evs_writer *writer)
{
    if (!writer)
        return;
    evs_output_close(writer->log.output);
    evs_log_writer_free(&writer->log);
    evs_buffer_free(&writer->payload);
    free(writer);
}
