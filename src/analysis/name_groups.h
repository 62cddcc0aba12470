/*
 * Totals by a name from the log, such as a thread's label, when there may be millions of names.
 * Names that differ only in their numbers share a group, "request-#", once `exact_groups` groups
 * exist. Past EVS_MAX_NAME_GROUPS, or EVS_MAX_NAME_GROUP_BYTES of names, all share "(other)".
 */
#ifndef EVS_ANALYSIS_NAME_GROUPS_H
#define EVS_ANALYSIS_NAME_GROUPS_H

#include "base/buffer.h"
#include "base/keyed.h"

#define EVS_MAX_NAME_GROUPS 2048U
#define EVS_MAX_NAME_GROUP_BYTES (4U << 20U)

/* The first member of the caller's own struct, whose rest is zero at first. */
struct evs_name_group {
    struct evs_bytes name;    /* of its members if they all have one; otherwise `pattern` */
    struct evs_bytes pattern; /* its key */
    uint32_t index;           /* in order of appearance */
    uint64_t weight;          /* the caller's, for sorting */
};

/* Set the first two, and leave the rest zero. */
struct evs_name_groups {
    size_t group_bytes, exact_groups;
    EVS_ARRAY(struct evs_name_group *) all;
    struct evs_keyed by_pattern;
    struct evs_buffer scratch;
    size_t name_bytes;
    bool folded, overflowed; /* some group has several names; "(other)" is in use */
};

/* Finds or adds the name's group. NULL when out of memory. */
void *evs_name_group(struct evs_name_groups *groups, struct evs_bytes name);
/* Sorts `all` by weight, greatest first. */
void evs_name_groups_sort(struct evs_name_groups *groups);
void evs_name_groups_free(struct evs_name_groups *groups);

#endif
