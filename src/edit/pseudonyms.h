/*
 * Numbers for texts, in order of first appearance, so that a number tells nothing of its text.
 * Different texts never share one. Memory is bounded: a text that has not been seen for some tens
 * of thousands of others is forgotten, and gets a new number.
 */
#ifndef EVS_EDIT_PSEUDONYMS_H
#define EVS_EDIT_PSEUDONYMS_H

#include "base/keyed.h"

/* All zero is empty. */
struct evs_pseudonyms {
    struct evs_keyed young, old; /* numbers by text */
    size_t young_bytes;
    uint64_t count;
};

/* From 1; 0 when out of memory. */
uint64_t evs_pseudonym(struct evs_pseudonyms *pseudonyms, struct evs_bytes text);
void evs_pseudonyms_free(struct evs_pseudonyms *pseudonyms);

#endif
