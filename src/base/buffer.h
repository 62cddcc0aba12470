/* Growable memory: a buffer of bytes, and arrays of anything. */
#ifndef EVS_BASE_BUFFER_H
#define EVS_BASE_BUFFER_H

#include "base/bytes.h"
#include "base/error.h"

/* All zero is empty. A failed allocation sets `failed`, so a run of appends is checked once. */
struct evs_buffer {
    uint8_t *data;
    size_t size, capacity;
    bool failed;
};

uint8_t *evs_buffer_grow(struct evs_buffer *buffer, size_t more);

/* Room for `more` bytes after the last, or NULL. The caller adds what it wrote to `size`. */
static inline uint8_t *evs_buffer_room(struct evs_buffer *buffer, size_t more)
{
    if (EVS_LIKELY(buffer->capacity - buffer->size > more))
        return buffer->data + buffer->size;
    return evs_buffer_grow(buffer, more);
}

static inline void evs_buffer_append(struct evs_buffer *buffer, const void *data, size_t size)
{
    uint8_t *room = size > 0 ? evs_buffer_room(buffer, size) : NULL;
    if (room) {
        memcpy(room, data, size);
        buffer->size += size;
    }
}

static inline void evs_buffer_puts(struct evs_buffer *buffer, const char *text)
{
    evs_buffer_append(buffer, text, strlen(text));
}

static inline struct evs_bytes evs_buffer_bytes(const struct evs_buffer *buffer)
{
    return (struct evs_bytes){buffer->data, buffer->size};
}

void evs_buffer_printf(struct evs_buffer *buffer, const char *format, ...) EVS_PRINTF(2, 3);
/* The contents with a NUL after them; "" when out of memory. */
const char *evs_buffer_string(struct evs_buffer *buffer);
void evs_buffer_drop_front(struct evs_buffer *buffer, size_t size);
void evs_buffer_free(struct evs_buffer *buffer);

/* A growable array. All zero is empty; free `items` when done. */
#define EVS_ARRAY(type)                                                                            \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* Makes room for `wanted` items in all. False when out of memory; the array is then unchanged. */
#define EVS_RESERVE(array, wanted)                                                                 \
    ((wanted) <= (array)->capacity ||                                                              \
     ((array)->items = evs_array_grow((array)->items, &(array)->capacity, (wanted),                \
                                      sizeof(__typeof__(*(array)->items))),                        \
      (array)->items && (wanted) <= (array)->capacity))

/* Appends one item. False when out of memory. */
#define EVS_PUSH(array, ...)                                                                       \
    (EVS_RESERVE(array, (array)->count + 1) &&                                                     \
     ((array)->items[(array)->count++] = (__VA_ARGS__), true))

void *evs_array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size);

#endif
