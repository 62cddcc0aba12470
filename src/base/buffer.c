#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void *evs_array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
    size_t larger = evs_max(evs_max(wanted, 8), *capacity + *capacity / 2);
    void *moved = larger <= SIZE_MAX / item_size ? realloc(items, larger * item_size) : NULL;
    if (!moved)
        return items;
    *capacity = larger;
    return moved;
}

uint8_t *evs_buffer_grow(struct evs_buffer *buffer, size_t more)
{
    if (more < SIZE_MAX / 2 && !buffer->failed) {
        size_t wanted = buffer->size + more + 1; /* evs_buffer_string() adds a NUL */
        buffer->data = evs_array_grow(buffer->data, &buffer->capacity, wanted, 1);
        if (buffer->capacity >= wanted)
            return buffer->data + buffer->size;
    }
    buffer->failed = true;
    return NULL;
}

void evs_buffer_printf(struct evs_buffer *buffer, const char *format, ...)
{
    for (size_t needed = 128;;) {
        char *room = (char *)evs_buffer_room(buffer, needed);
        if (!room)
            return;
        va_list arguments;
        va_start(arguments, format);
        int written = vsnprintf(room, needed + 1, format, arguments);
        va_end(arguments);
        if (written < 0) {
            buffer->failed = true;
            return;
        }
        if ((size_t)written <= needed) {
            buffer->size += (size_t)written;
            return;
        }
        needed = (size_t)written;
    }
}

const char *evs_buffer_string(struct evs_buffer *buffer)
{
    uint8_t *end = evs_buffer_room(buffer, 0);
    if (!end)
        return "";
    *end = '\0';
    return (const char *)buffer->data;
}

void evs_buffer_drop_front(struct evs_buffer *buffer, size_t size)
{
    buffer->size -= size;
    if (size > 0)
        memmove(buffer->data, buffer->data + size, buffer->size);
}

void evs_buffer_free(struct evs_buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct evs_buffer){0};
}
