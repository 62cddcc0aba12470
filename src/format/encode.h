/*
 * The bytes of a log: headers, framing and fields. Needs only libc.
 *
 * An evs_put_ function writes where the caller has made room, and returns the position after it.
 * For each event of the schema there are two functions on its struct from format/fields.h:
 *
 *     struct evs_user_msg message = {.message = text};
 *     size_t size = evs_payload_size_user_msg(&message);   // at most EVS_MAX_PAYLOAD_BYTES
 *     at = evs_put_user_msg(at, time_ns, &message);        // the head, then the payload
 *
 * They write today's layout, which is the one that evs_schema_entries() declares.
 */
#ifndef EVS_FORMAT_ENCODE_H
#define EVS_FORMAT_ENCODE_H

#include "format/fields.h"

#define EVS_MAX_PAYLOAD_BYTES 65535U
#define EVS_MAX_STACK_DEPTH 255U
#define EVS_MAX_BLOCK_BYTES (2U << 20) /* the size of GHC's own buffers */

/* One entry of a header to be written. */
struct evs_entry {
    uint16_t id, size; /* `size` may be EVS_VARIABLE_SIZE */
    struct evs_bytes description;
};

struct evs_entry evs_spec_entry(const struct evs_spec *spec);
/* What today's GHC declares, by ascending id. Returns how many. */
size_t evs_schema_entries(struct evs_entry entries[EVS_SCHEMA_IDS]);

/* Appends a whole header, up to the first event. The caller checks `out->failed`. */
void evs_encode_header(struct evs_buffer *out, const struct evs_entry *entries, size_t count);

static inline uint8_t *evs_put_head(uint8_t *at, uint16_t id, uint64_t time_ns)
{
    return evs_store64(evs_store16(at, id), time_ns);
}

static inline uint8_t *evs_put_variable_head(uint8_t *at, uint16_t id, uint64_t time_ns,
                                             uint16_t payload_bytes)
{
    return evs_store16(evs_put_head(at, id, time_ns), payload_bytes);
}

static inline uint8_t *evs_put_end_marker(uint8_t *at)
{
    return evs_store16(at, EVS_END_MARKER_ID);
}

/* `block_bytes` counts the marker itself. */
static inline uint8_t *evs_put_block(uint8_t *at, uint16_t cap, uint32_t block_bytes,
                                     uint64_t first_ns, uint64_t last_ns)
{
    at = evs_store32(evs_put_head(at, EVS_BLOCK_MARKER, first_ns), block_bytes);
    return evs_store16(evs_store64(at, last_ns), cap);
}

static inline uint8_t *evs_put_U8(uint8_t *at, uint8_t value)
{
    *at = value;
    return at + 1;
}
#define evs_put_U16 evs_store16
#define evs_put_U32 evs_store32
#define evs_put_U64 evs_store64
#define evs_put_STATUS evs_store16
#define evs_put_BLOCK_BYTES(at, value) evs_store16(at, (uint16_t)(value))

static inline uint8_t *evs_put_BINARY(uint8_t *at, struct evs_bytes bytes)
{
    if (bytes.size > 0)
        memcpy(at, bytes.data, bytes.size);
    return at + bytes.size;
}
#define evs_put_TEXT evs_put_BINARY
#define evs_put_TEXT_BEFORE_U32 evs_put_BINARY
#define evs_put_TEXTS evs_put_BINARY

/* `text` holds no NUL. */
static inline uint8_t *evs_put_Z(uint8_t *at, struct evs_bytes text)
{
    return evs_put_U8(evs_put_BINARY(at, text), 0);
}

/* The frames are big-endian already, and at most EVS_MAX_STACK_DEPTH. */
static inline uint8_t *evs_put_STACK(uint8_t *at, struct evs_stack stack)
{
    at = evs_put_U8(at, (uint8_t)stack.depth);
    return evs_put_BINARY(at, (struct evs_bytes){stack.frames, 4 * stack.depth});
}

#define EVS_SIZE_OF_U8(value) 1
#define EVS_SIZE_OF_U16(value) 2
#define EVS_SIZE_OF_U32(value) 4
#define EVS_SIZE_OF_U64(value) 8
#define EVS_SIZE_OF_STATUS(value) 2
#define EVS_SIZE_OF_BLOCK_BYTES(value) 2
#define EVS_SIZE_OF_Z(value) ((value).size + 1)
#define EVS_SIZE_OF_TEXT(value) (value).size
#define EVS_SIZE_OF_TEXT_BEFORE_U32(value) (value).size
#define EVS_SIZE_OF_TEXTS(value) (value).size
#define EVS_SIZE_OF_BINARY(value) (value).size
#define EVS_SIZE_OF_STACK(value) (1 + 4 * (value).depth)

#define FIELD(name, wire, unit) size += EVS_SIZE_OF_##wire(in->name);
#define LATER FIELD
#define EVENT(id, NAME, name, class, buffer, era, description, fields)                             \
    static inline size_t evs_payload_size_##name(const struct evs_##name *in)                      \
    {                                                                                              \
        size_t size = 0;                                                                           \
        (void)in;                                                                                  \
        fields return size;                                                                        \
    }
#include <evscope/schema.def>

#define FIELD(name, wire, unit) varies |= EVS_WIRE_##wire >= EVS_WIRE_Z;
#define LATER FIELD
#define EVENT(id, NAME, name, class, buffer, era, description, fields)                             \
    static inline uint8_t *evs_put_head_of_##name(uint8_t *at, uint64_t time_ns, size_t size)      \
    {                                                                                              \
        bool varies = false;                                                                       \
        fields return varies ? evs_put_variable_head(at, id, time_ns, (uint16_t)size)              \
                             : evs_put_head(at, id, time_ns);                                      \
    }
#include <evscope/schema.def>

#define FIELD(name, wire, unit) at = evs_put_##wire(at, in->name);
#define LATER FIELD
#define EVENT(id, NAME, name, class, buffer, era, description, fields)                             \
    static inline uint8_t *evs_put_##name(uint8_t *at, uint64_t time_ns,                           \
                                          const struct evs_##name *in)                             \
    {                                                                                              \
        at = evs_put_head_of_##name(at, time_ns, evs_payload_size_##name(in));                     \
        fields return at;                                                                          \
    }
#include <evscope/schema.def>

/* The largest number that a field of this wire holds; 0 when it holds no number. */
uint64_t evs_wire_max(enum evs_wire wire);

/* Any field in today's layout, as evs_take_field() gives it. It must suit its wire. */
void evs_encode_field(struct evs_buffer *out, enum evs_wire wire, const struct evs_field *field);

#endif
