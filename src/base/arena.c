#include "base/arena.h"

#include <stdlib.h>

#define FIRST_BLOCK_BYTES 4096U
#define LARGEST_BLOCK_BYTES (256U << 10)

struct evs_arena_block {
    struct evs_arena_block *older;
    uint64_t words[];
};

void *evs_arena_alloc(struct evs_arena *arena, size_t size)
{
    if (size > SIZE_MAX / 2)
        return NULL;
    size = (size + sizeof(uint64_t) - 1) / sizeof(uint64_t) * sizeof(uint64_t);
    if (!arena->newest || size > arena->capacity - arena->used) {
        size_t usual = evs_min(2 * arena->capacity + FIRST_BLOCK_BYTES, LARGEST_BLOCK_BYTES);
        size_t capacity = evs_max(size, usual);
        struct evs_arena_block *block = calloc(1, sizeof *block + capacity);
        if (!block)
            return NULL;
        block->older = arena->newest;
        *arena = (struct evs_arena){
            .newest = block, .capacity = capacity, .held_bytes = arena->held_bytes + capacity};
    }
    arena->used += size;
    return (uint8_t *)arena->newest->words + arena->used - size;
}

void *evs_arena_copy(struct evs_arena *arena, const void *data, size_t size)
{
    void *copy = size < SIZE_MAX ? evs_arena_alloc(arena, size + 1) : NULL;
    if (copy && size > 0)
        memcpy(copy, data, size);
    return copy;
}

void evs_arena_free(struct evs_arena *arena)
{
    while (arena->newest) {
        struct evs_arena_block *older = arena->newest->older;
        free(arena->newest);
        arena->newest = older;
    }
    *arena = (struct evs_arena){0};
}
