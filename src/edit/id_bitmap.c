#include "edit/id_bitmap.h"

#define PAGE_IDS 2048
#define MOST_PAGES 16384 /* 6 MB, for 33 million consecutive ids */

static uint8_t *find_page(struct evs_id_bitmap *bitmap, uint64_t number)
{
    if (!bitmap->recent || bitmap->recent_number != number) {
        bitmap->recent = evs_keyed_find(&bitmap->pages, EVS_KEY(number));
        bitmap->recent_number = number;
    }
    return bitmap->recent;
}

void evs_id_bitmap_add(struct evs_id_bitmap *bitmap, uint64_t id)
{
    uint64_t number = id / PAGE_IDS;

    if (bitmap->overflowed)
        return;
    uint8_t *page = find_page(bitmap, number);
    if (!page && bitmap->page_count++ < MOST_PAGES) {
        page = evs_keyed_add(&bitmap->pages, EVS_KEY(number), PAGE_IDS / 8);
        bitmap->out_of_memory = !page;
    }
    if (page)
        page[id % PAGE_IDS / 8] |= 1U << id % 8;
    else
        bitmap->overflowed = true;
}

bool evs_id_bitmap_has(struct evs_id_bitmap *bitmap, uint64_t id)
{
    const uint8_t *page = find_page(bitmap, id / PAGE_IDS);
    return bitmap->overflowed || (page && (page[id % PAGE_IDS / 8] >> id % 8 & 1));
}

void evs_id_bitmap_free(struct evs_id_bitmap *bitmap)
{
    evs_keyed_free(&bitmap->pages);
}
