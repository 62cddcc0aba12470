#include "format/encode.h"

struct evs_entry evs_spec_entry(const struct evs_spec *spec)
{
    return (struct evs_entry){spec->type, evs_spec_size(spec), evs_bytes_of(spec->description)};
}

size_t evs_schema_entries(struct evs_entry entries[EVS_SCHEMA_IDS])
{
    size_t count = 0;
    for (unsigned id = 0; id < EVS_SCHEMA_IDS; id++) {
        const struct evs_spec *spec = evs_spec_of(id);
        if (spec && spec->era == EVS_ERA_CURRENT)
            entries[count++] = evs_spec_entry(spec);
    }
    return count;
}

static void encode_entry(struct evs_buffer *out, const struct evs_entry *entry)
{
    static const uint8_t no_extra_bytes[4];
    uint8_t head[8];

    evs_store32(evs_store16(evs_store16(head, entry->id), entry->size),
                (uint32_t)entry->description.size);
    evs_buffer_append(out, EVS_ENTRY_BEGIN, sizeof EVS_ENTRY_BEGIN);
    evs_buffer_append(out, head, sizeof head);
    evs_buffer_append(out, entry->description.data, entry->description.size);
    evs_buffer_append(out, no_extra_bytes, sizeof no_extra_bytes);
    evs_buffer_append(out, EVS_ENTRY_END, sizeof EVS_ENTRY_END);
}

void evs_encode_header(struct evs_buffer *out, const struct evs_entry *entries, size_t count)
{
    evs_buffer_puts(out, EVS_HEADER_BEGIN);
    for (size_t i = 0; i < count; i++)
        encode_entry(out, &entries[i]);
    evs_buffer_puts(out, EVS_HEADER_END);
}

uint64_t evs_wire_max(enum evs_wire wire)
{
    switch (wire) {
    case EVS_WIRE_U8:
        return UINT8_MAX;
    case EVS_WIRE_U16:
    case EVS_WIRE_STATUS:
    case EVS_WIRE_BLOCK_BYTES:
        return UINT16_MAX;
    case EVS_WIRE_U32:
        return UINT32_MAX;
    case EVS_WIRE_U64:
        return UINT64_MAX;
    default:
        return 0;
    }
}

static uint8_t *put_field(uint8_t *at, enum evs_wire wire, const struct evs_field *field)
{
    switch (wire) {
    case EVS_WIRE_U8:
        return evs_put_U8(at, (uint8_t)field->number);
    case EVS_WIRE_U16:
    case EVS_WIRE_STATUS:
    case EVS_WIRE_BLOCK_BYTES:
        return evs_put_U16(at, (uint16_t)field->number);
    case EVS_WIRE_U32:
        return evs_put_U32(at, (uint32_t)field->number);
    case EVS_WIRE_U64:
        return evs_put_U64(at, field->number);
    case EVS_WIRE_Z:
        return evs_put_Z(at, field->bytes);
    case EVS_WIRE_STACK:
        return evs_put_STACK(at, (struct evs_stack){field->bytes.data, field->bytes.size / 4});
    default:
        return evs_put_BINARY(at, field->bytes);
    }
}

void evs_encode_field(struct evs_buffer *out, enum evs_wire wire, const struct evs_field *field)
{
    uint8_t *room = evs_buffer_room(out, sizeof field->number + field->bytes.size);
    if (room)
        out->size += (size_t)(put_field(room, wire, field) - room);
}
