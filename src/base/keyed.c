#include "base/keyed.h"

#include "base/hash.h"

/* The record follows its head, and the key follows the record. */
struct evs_keyed_head {
    UT_hash_handle hh;
};

void *evs_keyed_find(const struct evs_keyed *table, struct evs_bytes key)
{
    const uint8_t *data = key.size > 0 ? key.data : (const uint8_t *)"";
    struct evs_keyed_head *head;

    HASH_FIND(hh, table->heads, data, key.size, head);
    return head ? head + 1 : NULL;
}

void *evs_keyed_add(struct evs_keyed *table, struct evs_bytes key, size_t record_size)
{
    struct evs_keyed_head *head =
        evs_arena_alloc(&table->arena, sizeof *head + record_size + key.size + 1);

    if (!head)
        return NULL;
    uint8_t *kept = (uint8_t *)(head + 1) + record_size;
    if (key.size > 0)
        memcpy(kept, key.data, key.size);
    HASH_ADD_KEYPTR(hh, table->heads, kept, key.size, head);
    return EVS_HASH_ADDED(head) ? head + 1 : NULL;
}

struct evs_bytes evs_keyed_key(const void *record)
{
    const struct evs_keyed_head *head = (const struct evs_keyed_head *)record - 1;
    return (struct evs_bytes){head->hh.key, head->hh.keylen};
}

void evs_keyed_free(struct evs_keyed *table)
{
    HASH_CLEAR(hh, table->heads);
    evs_arena_free(&table->arena);
}
