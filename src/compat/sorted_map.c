#include "compat/sorted_map.h"

#include <stdlib.h>

#include "base/hash.h"

#define PAGE_KEYS 16
#define SPARE_PAGES 64 /* so that a key which comes and goes allocates nothing */

struct evs_sorted_page {
    uint64_t number;
    uint64_t values[PAGE_KEYS];
    uint32_t present; /* a bit per value */
    UT_hash_handle hh;
};

static struct evs_sorted_page *find_page(struct evs_sorted_map *map, uint64_t number)
{
    struct evs_sorted_page *page = map->last_used;

    if (page && page->number == number)
        return page;
    HASH_FIND(hh, map->pages, &number, sizeof number, page);
    if (page)
        map->last_used = page;
    return page;
}

static struct evs_sorted_page *add_page(struct evs_sorted_map *map, uint64_t number)
{
    if (HASH_COUNT(map->pages) == EVS_MAX_MAP_PAGES) {
        map->status = EVS_LIMIT;
        return NULL;
    }
    struct evs_sorted_page *page = calloc(1, sizeof *page);
    if (page) {
        page->number = number;
        HASH_ADD(hh, map->pages, number, sizeof number, page);
    }
    if (!page || !EVS_HASH_ADDED(page)) {
        free(page);
        map->status = EVS_SYSTEM;
        return NULL;
    }
    const struct evs_sorted_page *before = page->hh.prev;
    map->unsorted |= before && before->number > number;
    map->empty_pages++;
    return page;
}

static void drop_empty_pages(struct evs_sorted_map *map)
{
    for (struct evs_sorted_page *page = map->pages, *next; page; page = next) {
        next = page->hh.next;
        if (page->present == 0) {
            /* NOLINTNEXTLINE(clang-analyzer-*): it cannot see that only the head has no `prev` */
            HASH_DEL(map->pages, page);
            free(page);
        }
    }
    map->last_used = NULL;
    map->empty_pages = 0;
}

bool evs_sorted_map_get(struct evs_sorted_map *map, uint64_t key, uint64_t *value)
{
    const struct evs_sorted_page *page = find_page(map, key / PAGE_KEYS);

    if (!page || !(page->present >> key % PAGE_KEYS & 1))
        return false;
    if (value)
        *value = page->values[key % PAGE_KEYS];
    return true;
}

void evs_sorted_map_put(struct evs_sorted_map *map, uint64_t key, uint64_t value)
{
    struct evs_sorted_page *page = find_page(map, key / PAGE_KEYS);
    uint32_t bit = 1U << key % PAGE_KEYS;

    if (!page)
        page = add_page(map, key / PAGE_KEYS);
    if (!page)
        return;
    map->empty_pages -= page->present == 0;
    map->count += !(page->present & bit);
    page->present |= bit;
    page->values[key % PAGE_KEYS] = value;
}

void evs_sorted_map_remove(struct evs_sorted_map *map, uint64_t key)
{
    struct evs_sorted_page *page = find_page(map, key / PAGE_KEYS);
    uint32_t bit = 1U << key % PAGE_KEYS;

    if (!page || !(page->present & bit))
        return;
    page->present &= ~bit;
    map->count--;
    map->empty_pages += page->present == 0;
    if (map->empty_pages > SPARE_PAGES + HASH_COUNT(map->pages) / 2)
        drop_empty_pages(map);
}

void evs_sorted_map_clear(struct evs_sorted_map *map)
{
    struct evs_sorted_page *page = map->pages;

    HASH_CLEAR(hh, map->pages);
    while (page) {
        struct evs_sorted_page *next = page->hh.next;
        free(page);
        page = next;
    }
    *map = (struct evs_sorted_map){.status = map->status};
}

enum evs_status evs_sorted_map_check(const struct evs_sorted_map *map, struct evs_error *error)
{
    if (map->status == EVS_LIMIT)
        return evs_fail(error, EVS_LIMIT, EVS_NO_OFFSET,
                        "too many threads or tasks: the limit is %u, or %u with scattered ids",
                        EVS_MAX_MAP_PAGES * PAGE_KEYS, EVS_MAX_MAP_PAGES);
    return map->status == EVS_OK ? EVS_OK : evs_out_of_memory(error);
}

static int compare_pages(const struct evs_sorted_page *a, const struct evs_sorted_page *b)
{
    return (a->number > b->number) - (a->number < b->number);
}

struct evs_sorted_walk evs_sorted_map_walk(struct evs_sorted_map *map)
{
    if (map->unsorted)
        HASH_SORT(map->pages, compare_pages);
    map->unsorted = false;
    return (struct evs_sorted_walk){.page = map->pages};
}

bool evs_sorted_walk_next(struct evs_sorted_walk *walk)
{
    for (; walk->page; walk->page = walk->page->hh.next, walk->next_slot = 0) {
        uint32_t rest = walk->page->present >> walk->next_slot;
        if (rest == 0)
            continue;
        unsigned slot = walk->next_slot + (unsigned)__builtin_ctz(rest);
        walk->key = walk->page->number * PAGE_KEYS + slot;
        walk->value = walk->page->values[slot];
        walk->next_slot = slot + 1;
        return true;
    }
    return false;
}
