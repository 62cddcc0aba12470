/* Many small allocations that never move and are freed together. */
#ifndef EVS_BASE_ARENA_H
#define EVS_BASE_ARENA_H

#include "base/bytes.h"

/* All zero is empty. */
struct evs_arena {
    struct evs_arena_block *newest;
    size_t used, capacity; /* of the newest block */
    size_t held_bytes;     /* in all blocks */
};

/* Zeroed, and aligned for integers, doubles and pointers. NULL when out of memory. */
void *evs_arena_alloc(struct evs_arena *arena, size_t size);
/* A copy with a zero byte after it. */
void *evs_arena_copy(struct evs_arena *arena, const void *data, size_t size);
void evs_arena_free(struct evs_arena *arena);

#endif
