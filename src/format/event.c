#include "format/event.h"

#include "format/fields.h"

void evs_types_add_class(struct evs_types *types, enum evs_class event_class)
{
    for (uint16_t type = 0; type < EVS_SCHEMA_IDS; type++) {
        const struct evs_spec *spec = evs_spec_of(type);
        if (spec && spec->event_class == event_class && type != EVS_BLOCK_MARKER)
            evs_types_add(types, type);
    }
}

void evs_types_add_events(struct evs_types *types)
{
    for (int event_class = 0; event_class < EVS_CLASS_COUNT; event_class++)
        evs_types_add_class(types, event_class);
    evs_types_add(types, EVS_UNKNOWN);
}

enum evs_type evs_event_type(const struct evs_event *event)
{
    return event->type;
}

uint16_t evs_event_id(const struct evs_event *event)
{
    return event->decl->id;
}

const char *evs_event_name(const struct evs_event *event)
{
    return event->decl->spec ? event->decl->spec->name : "unknown";
}

struct evs_bytes evs_event_description(const struct evs_event *event)
{
    return event->decl->description;
}

uint64_t evs_event_time_ns(const struct evs_event *event)
{
    return event->time_ns;
}

uint16_t evs_event_cap(const struct evs_event *event)
{
    return event->cap;
}

uint64_t evs_event_offset(const struct evs_event *event)
{
    return event->offset;
}

struct evs_bytes evs_event_payload(const struct evs_event *event)
{
    return (struct evs_bytes){event->payload, event->size};
}

bool evs_event_field(const struct evs_event *event, size_t index, struct evs_field *field)
{
    const struct evs_spec *spec = event->decl->spec;
    struct evs_taker in = {event, 0};

    if (!spec || index >= spec->field_count)
        return false;
    for (size_t i = 0; i <= index; i++)
        if (!evs_take_field(&in, &spec->fields[i], field))
            return false;
    return true;
}

bool evs_event_find(const struct evs_event *event, const char *name, struct evs_field *field)
{
    const struct evs_spec *spec = event->decl->spec;

    for (size_t i = 0; spec && i < spec->field_count; i++)
        if (strcmp(spec->fields[i].name, name) == 0)
            return evs_event_field(event, i, field);
    return false;
}

uint32_t evs_field_frame(const struct evs_field *stack, size_t depth)
{
    if (stack->kind != EVS_FIELD_STACK || depth >= stack->number)
        return 0;
    return evs_stack_frame((struct evs_stack){stack->bytes.data, stack->number}, depth);
}
