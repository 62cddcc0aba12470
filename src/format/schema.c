#include "format/schema.h"

#include "base/bytes.h"

/* Each list ends with a blank entry, since C has no empty arrays. */
#define FIELD(name, wire, unit) {#name, EVS_WIRE_##wire, EVS_UNIT_##unit, false},
#define LATER(name, wire, unit) {#name, EVS_WIRE_##wire, EVS_UNIT_##unit, true},
#define EVENT(id, NAME, name, class, buffer, era, description, fields)                             \
    static const struct evs_field_spec name##_fields[] = {fields{0}};
#include <evscope/schema.def>

static const struct evs_spec specs[EVS_SCHEMA_IDS] = {
#define FIELD(name, wire, unit)
#define LATER(name, wire, unit)
#define EVS_ROLE(name) .role = EVS_ROLE_##name
#define EVENT(id, NAME, name, class, buffer, ERA, description, fields)                             \
    [id] = {#name,                                                                                 \
            description,                                                                           \
            name##_fields,                                                                         \
            id,                                                                                    \
            EVS_COUNT_OF(name##_fields) - 1,                                                       \
            EVS_CLASS_##class,                                                                     \
            EVS_POSTED_TO_##buffer,                                                                \
            .era = EVS_ERA_##ERA,                                                                  \
            fields},
#include <evscope/schema.def>
};

static const struct {
    uint8_t least, today; /* `today` is 0 when the size varies */
} wire_sizes[] = {
    [EVS_WIRE_U8] = {1, 1},    [EVS_WIRE_U16] = {2, 2},    [EVS_WIRE_U32] = {4, 4},
    [EVS_WIRE_U64] = {8, 8},   [EVS_WIRE_STATUS] = {2, 2}, [EVS_WIRE_BLOCK_BYTES] = {1, 2},
    [EVS_WIRE_Z] = {1, 0},     [EVS_WIRE_TEXT] = {0, 0},   [EVS_WIRE_TEXT_BEFORE_U32] = {0, 0},
    [EVS_WIRE_TEXTS] = {0, 0}, [EVS_WIRE_BINARY] = {0, 0}, [EVS_WIRE_STACK] = {1, 0},
};

const struct evs_spec *evs_spec_of(unsigned type)
{
    return type < EVS_SCHEMA_IDS && specs[type].name ? &specs[type] : NULL;
}

uint16_t evs_spec_size(const struct evs_spec *spec)
{
    uint16_t size = 0;
    for (size_t i = 0; i < spec->field_count; i++) {
        if (wire_sizes[spec->fields[i].wire].today == 0)
            return EVS_VARIABLE_SIZE;
        size += wire_sizes[spec->fields[i].wire].today;
    }
    return size;
}

uint16_t evs_spec_least_size(const struct evs_spec *spec)
{
    uint16_t size = 0;
    for (size_t i = 0; i < spec->field_count && !spec->fields[i].later; i++)
        size += wire_sizes[spec->fields[i].wire].least;
    return size;
}

static size_t size_before_empty_text(struct evs_bytes texts)
{
    const uint8_t *pair = evs_bytes_find(texts, (struct evs_bytes){(const uint8_t *)"\0", 2});
    return pair ? (size_t)(pair + 1 - texts.data) : texts.size;
}

/* More than `rest` when the field does not fit. */
static size_t field_size(enum evs_wire wire, const uint8_t *at, size_t rest)
{
    switch (wire) {
    case EVS_WIRE_Z:
        return strnlen((const char *)at, rest) + 1;
    case EVS_WIRE_TEXT:
        return strnlen((const char *)at, rest);
    case EVS_WIRE_TEXT_BEFORE_U32:
        return rest < 4 ? 0 : rest - 4;
    case EVS_WIRE_TEXTS:
        return size_before_empty_text((struct evs_bytes){at, rest});
    case EVS_WIRE_BINARY:
        return rest;
    case EVS_WIRE_STACK:
        return rest == 0 ? 1 : 1 + 4 * (size_t)at[0];
    default:
        return wire_sizes[wire].today;
    }
}

size_t evs_spec_measure(const struct evs_spec *spec, struct evs_bytes payload)
{
    size_t used = 0;
    for (size_t i = 0; i < spec->field_count; i++) {
        size_t rest = payload.size - used;
        size_t size = field_size(spec->fields[i].wire, payload.data + used, rest);
        if (size > rest)
            return spec->fields[i].later ? used : EVS_FIELDS_DO_NOT_FIT;
        used += size;
    }
    return used;
}
