/*
 * A map of integers that can be walked in the order of its keys, as Haskell's Data.Map is shown.
 * Neighbouring keys share a page, so a million threads take 13 MB.
 */
#ifndef EVS_COMPAT_SORTED_MAP_H
#define EVS_COMPAT_SORTED_MAP_H

#include "base/buffer.h"
#include "base/limits.h"

struct evs_sorted_page;

/* All zero is empty. */
struct evs_sorted_map {
    struct evs_sorted_page *pages, *last_used;
    size_t count, empty_pages;
    bool unsorted;
    enum evs_status status; /* EVS_LIMIT or EVS_SYSTEM once a key could not be added */
};

/* Leaves `*value` alone when the key is absent. `value` may be NULL. */
bool evs_sorted_map_get(struct evs_sorted_map *map, uint64_t key, uint64_t *value);
void evs_sorted_map_put(struct evs_sorted_map *map, uint64_t key, uint64_t value);
void evs_sorted_map_remove(struct evs_sorted_map *map, uint64_t key);
/* Frees all its memory. A failure is remembered. */
void evs_sorted_map_clear(struct evs_sorted_map *map);
enum evs_status evs_sorted_map_check(const struct evs_sorted_map *map, struct evs_error *error);

static inline bool evs_sorted_map_has(struct evs_sorted_map *map, uint64_t key)
{
    return evs_sorted_map_get(map, key, NULL);
}

struct evs_sorted_walk {
    const struct evs_sorted_page *page;
    unsigned next_slot;
    uint64_t key, value;
};

/* The walk starts before the least key. The map must not change during it. */
struct evs_sorted_walk evs_sorted_map_walk(struct evs_sorted_map *map);
bool evs_sorted_walk_next(struct evs_sorted_walk *walk);

#endif
