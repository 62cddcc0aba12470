/* A set of 64-bit ids in bounded memory. Past its bound it holds every id, never too few. */
#ifndef EVS_EDIT_ID_BITMAP_H
#define EVS_EDIT_ID_BITMAP_H

#include "base/keyed.h"

/* All zero is empty. */
struct evs_id_bitmap {
    struct evs_keyed pages; /* of bits, by number */
    size_t page_count;
    uint8_t *recent;
    uint64_t recent_number;
    bool overflowed, out_of_memory; /* the latter implies the former */
};

void evs_id_bitmap_add(struct evs_id_bitmap *bitmap, uint64_t id);
bool evs_id_bitmap_has(struct evs_id_bitmap *bitmap, uint64_t id);
void evs_id_bitmap_free(struct evs_id_bitmap *bitmap);

#endif
