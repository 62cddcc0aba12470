#include "format/fields.h"

bool evs_texts_next(struct evs_bytes *texts, struct evs_bytes *text)
{
    if (texts->size == 0)
        return false;
    *text = (struct evs_bytes){texts->data, strnlen((const char *)texts->data, texts->size)};
    size_t taken = evs_min(text->size + 1, texts->size);
    *texts = (struct evs_bytes){texts->data + taken, texts->size - taken};
    return true;
}

static struct evs_field number(uint64_t value)
{
    return (struct evs_field){.kind = EVS_FIELD_NUMBER, .number = value};
}

static struct evs_field bytes(enum evs_field_kind kind, struct evs_bytes value)
{
    return (struct evs_field){.kind = kind, .bytes = value};
}

static struct evs_field take_value(struct evs_taker *in, enum evs_wire wire)
{
    switch (wire) {
    case EVS_WIRE_U8:
        return number(evs_take_U8(in));
    case EVS_WIRE_U16:
        return number(evs_take_U16(in));
    case EVS_WIRE_U32:
        return number(evs_take_U32(in));
    case EVS_WIRE_U64:
        return number(evs_take_U64(in));
    case EVS_WIRE_STATUS:
        return number(evs_take_STATUS(in));
    case EVS_WIRE_BLOCK_BYTES:
        return number(evs_take_BLOCK_BYTES(in));
    case EVS_WIRE_Z:
        return bytes(EVS_FIELD_TEXT, evs_take_Z(in));
    case EVS_WIRE_TEXT:
        return bytes(EVS_FIELD_TEXT, evs_take_TEXT(in));
    case EVS_WIRE_TEXT_BEFORE_U32:
        return bytes(EVS_FIELD_TEXT, evs_take_TEXT_BEFORE_U32(in));
    case EVS_WIRE_TEXTS:
        return bytes(EVS_FIELD_TEXTS, evs_take_TEXTS(in));
    case EVS_WIRE_BINARY:
        return bytes(EVS_FIELD_BINARY, evs_take_BINARY(in));
    case EVS_WIRE_STACK:
        break;
    }
    struct evs_stack stack = evs_take_STACK(in);
    return (struct evs_field){NULL, EVS_FIELD_STACK, stack.depth, {stack.frames, 4 * stack.depth}};
}

bool evs_take_field(struct evs_taker *in, const struct evs_field_spec *spec,
                    struct evs_field *field)
{
    if (spec->later && !evs_taker_has(in, spec->wire))
        return false;
    *field = take_value(in, spec->wire);
    field->name = spec->name;
    return true;
}
