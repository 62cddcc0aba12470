#include "edit/pseudonyms.h"

#include <stdlib.h>

#include "base/hash.h"

#define GENERATION_BYTES (6U << 20)

struct evs_pseudonym {
    UT_hash_handle hh;
    uint64_t number;
    uint8_t text[];
};

static void forget(struct evs_pseudonym *generation)
{
    struct evs_pseudonym *each = generation;

    HASH_CLEAR(hh, generation);
    while (each) {
        struct evs_pseudonym *next = each->hh.next;
        free(each);
        each = next;
    }
}

static struct evs_pseudonym *find(struct evs_pseudonym *generation, struct evs_bytes text)
{
    struct evs_pseudonym *found;
    HASH_FIND(hh, generation, text.data, text.size, found);
    return found;
}

static bool remember(struct evs_pseudonyms *pseudonyms, struct evs_bytes text, uint64_t number)
{
    if (pseudonyms->young_bytes > GENERATION_BYTES) {
        forget(pseudonyms->old);
        *pseudonyms = (struct evs_pseudonyms){.old = pseudonyms->young, .count = pseudonyms->count};
    }
    struct evs_pseudonym *added = malloc(sizeof *added + text.size);
    if (!added)
        return false;
    added->number = number;
    memcpy(added->text, text.data, text.size);
    pseudonyms->young_bytes += sizeof *added + text.size;
    HASH_ADD_KEYPTR(hh, pseudonyms->young, added->text, text.size, added);
    if (EVS_HASH_ADDED(added))
        return true;
    free(added);
    return false;
}

uint64_t evs_pseudonym(struct evs_pseudonyms *pseudonyms, struct evs_bytes text)
{
    const struct evs_pseudonym *known = find(pseudonyms->young, text);
    if (known)
        return known->number;

    known = find(pseudonyms->old, text);
    uint64_t number = known ? known->number : ++pseudonyms->count;
    return remember(pseudonyms, text, number) ? number : 0;
}

void evs_pseudonyms_free(struct evs_pseudonyms *pseudonyms)
{
    forget(pseudonyms->young);
    forget(pseudonyms->old);
}
