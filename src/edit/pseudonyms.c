#include "edit/pseudonyms.h"

#define GENERATION_BYTES (6U << 20)
#define ENTRY_BYTES 64 /* beside its text */

uint64_t evs_pseudonym(struct evs_pseudonyms *pseudonyms, struct evs_bytes text)
{
    const uint64_t *known = evs_keyed_find(&pseudonyms->young, text);
    if (known)
        return *known;

    known = evs_keyed_find(&pseudonyms->old, text);
    uint64_t number = known ? *known : ++pseudonyms->count;
    if (pseudonyms->young_bytes > GENERATION_BYTES) {
        evs_keyed_free(&pseudonyms->old);
        *pseudonyms = (struct evs_pseudonyms){.old = pseudonyms->young, .count = pseudonyms->count};
    }
    uint64_t *added = evs_keyed_add(&pseudonyms->young, text, sizeof *added);
    pseudonyms->young_bytes += ENTRY_BYTES + text.size;
    return added ? *added = number : 0;
}

void evs_pseudonyms_free(struct evs_pseudonyms *pseudonyms)
{
    evs_keyed_free(&pseudonyms->young);
    evs_keyed_free(&pseudonyms->old);
}
