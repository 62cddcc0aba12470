#include "edit/id_bitmap.h"

#include <stdlib.h>

#include "base/hash.h"

#define PAGE_IDS 2048
#define MOST_PAGES 16384 /* 6 MB, for 33 million consecutive ids */

struct evs_id_page {
    uint64_t number;
    uint8_t bits[PAGE_IDS / 8];
    UT_hash_handle hh;
};

static struct evs_id_page *find_page(struct evs_id_bitmap *bitmap, uint64_t id)
{
    uint64_t number = id / PAGE_IDS;

    if (!bitmap->recent || bitmap->recent->number != number)
        HASH_FIND(hh, bitmap->pages, &number, sizeof number, bitmap->recent);
    return bitmap->recent;
}

static struct evs_id_page *add_page(struct evs_id_bitmap *bitmap, uint64_t id)
{
    struct evs_id_page *page = calloc(1, sizeof *page);
    if (!page)
        return NULL;
    page->number = id / PAGE_IDS;
    HASH_ADD(hh, bitmap->pages, number, sizeof page->number, page);
    if (EVS_HASH_ADDED(page))
        return page;
    free(page);
    return NULL;
}

void evs_id_bitmap_add(struct evs_id_bitmap *bitmap, uint64_t id)
{
    if (bitmap->overflowed)
        return;
    struct evs_id_page *page = find_page(bitmap, id);
    if (!page && HASH_COUNT(bitmap->pages) < MOST_PAGES) {
        page = add_page(bitmap, id);
        bitmap->out_of_memory = !page;
    }
    if (page)
        page->bits[id % PAGE_IDS / 8] |= 1U << id % 8;
    else
        bitmap->overflowed = true;
}

bool evs_id_bitmap_has(struct evs_id_bitmap *bitmap, uint64_t id)
{
    const struct evs_id_page *page = find_page(bitmap, id);
    return bitmap->overflowed || (page && (page->bits[id % PAGE_IDS / 8] >> id % 8 & 1));
}

void evs_id_bitmap_free(struct evs_id_bitmap *bitmap)
{
    struct evs_id_page *page = bitmap->pages;

    HASH_CLEAR(hh, bitmap->pages);
    while (page) {
        struct evs_id_page *next = page->hh.next;
        free(page);
        page = next;
    }
}
