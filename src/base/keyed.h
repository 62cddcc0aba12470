/* Records found by a key of any bytes. They never move, and are freed together. */
#ifndef EVS_BASE_KEYED_H
#define EVS_BASE_KEYED_H

#include "base/arena.h"

/* All zero is empty. */
struct evs_keyed {
    struct evs_keyed_head *heads;
    struct evs_arena arena; /* may also hold what the records point to */
};

/* A key that is an object with no padding. */
#define EVS_KEY(object) ((struct evs_bytes){(const uint8_t *)&(object), sizeof(object)})

void *evs_keyed_find(const struct evs_keyed *table, struct evs_bytes key);
/* A zeroed record for a key that is not there yet. NULL when out of memory. */
void *evs_keyed_add(struct evs_keyed *table, struct evs_bytes key, size_t record_size);
/* The table's own copy of a record's key, which has a NUL after it. */
struct evs_bytes evs_keyed_key(const void *record);
void evs_keyed_free(struct evs_keyed *table);

#endif
