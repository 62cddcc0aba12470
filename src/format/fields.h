/*
 * Typed fields, generated from the schema. For each event there is a struct and a function:
 *
 *     struct evs_heap_live live = evs_as_heap_live(event);    // live.capset, live.live_bytes
 *
 * The event must be of that type. Framing has checked that its fields fit, and the compiler drops
 * the reads of fields that go unused.
 */
#ifndef EVS_FORMAT_FIELDS_H
#define EVS_FORMAT_FIELDS_H

#include "format/event.h"

struct evs_stack {
    const uint8_t *frames;
    size_t depth;
};

/* Depth 0 is the innermost cost centre. */
static inline uint32_t evs_stack_frame(struct evs_stack stack, size_t depth)
{
    return evs_load32(stack.frames + 4 * depth);
}

typedef uint8_t evs_value_U8;
typedef uint16_t evs_value_U16, evs_value_STATUS;
typedef uint32_t evs_value_U32;
typedef uint64_t evs_value_U64, evs_value_BLOCK_BYTES;
typedef struct evs_bytes evs_value_Z, evs_value_TEXT, evs_value_TEXT_BEFORE_U32, evs_value_TEXTS,
    evs_value_BINARY;
typedef struct evs_stack evs_value_STACK;

struct evs_taker {
    const struct evs_event *event;
    size_t used;
};

static inline size_t evs_taker_rest(const struct evs_taker *in)
{
    return in->event->size - in->used;
}

static inline const uint8_t *evs_take(struct evs_taker *in, size_t size)
{
    in->used += size;
    return in->event->payload + in->used - size;
}

static inline uint8_t evs_take_U8(struct evs_taker *in)
{
    return *evs_take(in, 1);
}

static inline uint16_t evs_take_U16(struct evs_taker *in)
{
    return evs_load16(evs_take(in, 2));
}

static inline uint32_t evs_take_U32(struct evs_taker *in)
{
    return evs_load32(evs_take(in, 4));
}

static inline uint64_t evs_take_U64(struct evs_taker *in)
{
    return evs_load64(evs_take(in, 8));
}

static inline uint16_t evs_take_STATUS(struct evs_taker *in)
{
    uint16_t status = evs_take_U16(in);
    if (EVS_LIKELY(in->event->decl->header->stop_table != EVS_STOPS_7_8_2))
        return status;
    /* GHC 7.8.1 put "MVar read" at 8 and moved the rest up; 7.8.3 moved them back. */
    if (status == EVS_STOP_BLACK_HOLE)
        return EVS_STOP_MVAR_READ;
    return status > EVS_STOP_BLACK_HOLE && status <= EVS_STOP_MVAR_READ ? status - 1 : status;
}

static inline uint64_t evs_take_BLOCK_BYTES(struct evs_taker *in)
{
    if (in->event->size > evs_spec_least_size(in->event->decl->spec))
        return evs_take_U16(in);
    uint8_t log2 = evs_take_U8(in);
    return log2 < 64 ? 1ULL << log2 : 0;
}

static inline struct evs_bytes evs_take_TEXT(struct evs_taker *in)
{
    size_t size = evs_taker_rest(in);
    return (struct evs_bytes){evs_take(in, size), size};
}
#define evs_take_TEXTS evs_take_TEXT
#define evs_take_BINARY evs_take_TEXT

static inline struct evs_bytes evs_take_TEXT_BEFORE_U32(struct evs_taker *in)
{
    size_t size = evs_taker_rest(in) - 4;
    return (struct evs_bytes){evs_take(in, size), size};
}

static inline struct evs_bytes evs_take_Z(struct evs_taker *in)
{
    size_t rest = evs_taker_rest(in);
    size_t size = strnlen((const char *)in->event->payload + in->used, rest);
    return (struct evs_bytes){evs_take(in, evs_min(size + 1, rest)), size};
}

static inline struct evs_stack evs_take_STACK(struct evs_taker *in)
{
    size_t depth = evs_take_U8(in);
    return (struct evs_stack){evs_take(in, 4 * depth), depth};
}

/* Whether a LATER field is there. If not, neither is any after it. */
static inline bool evs_taker_has(struct evs_taker *in, enum evs_wire wire)
{
    size_t needed = wire <= EVS_WIRE_U64 ? 1U << wire : 1;
    if (evs_taker_rest(in) >= needed)
        return true;
    in->used = in->event->size;
    return false;
}

/* Takes the first text off a TEXTS field. False when none is left. */
bool evs_texts_next(struct evs_bytes *texts, struct evs_bytes *text);

#define FIELD(name, wire, unit) evs_value_##wire name;
#define LATER(name, wire, unit) evs_value_##wire name;
#define EVENT(id, NAME, name, class, buffer, era, description, fields)                             \
    struct evs_##name {                                                                            \
        fields char no_struct_may_be_empty;                                                        \
    };
#include <evscope/schema.def>

#define FIELD(name, wire, unit) out.name = evs_take_##wire(&in);
#define LATER(name, wire, unit)                                                                    \
    if (evs_taker_has(&in, EVS_WIRE_##wire))                                                       \
        out.name = evs_take_##wire(&in);
#define EVENT(id, NAME, name, class, buffer, era, description, fields)                             \
    static EVS_ALWAYS_INLINE struct evs_##name evs_as_##name(const struct evs_event *event)        \
    {                                                                                              \
        struct evs_taker in = {event, 0};                                                          \
        struct evs_##name out = {0};                                                               \
        (void)in;                                                                                  \
        fields return out;                                                                         \
    }
#include <evscope/schema.def>

/* Any event's fields, one by one: takes the field that `spec` describes. False if it is absent. */
bool evs_take_field(struct evs_taker *in, const struct evs_field_spec *spec,
                    struct evs_field *field);

#endif
