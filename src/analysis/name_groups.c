#include "analysis/name_groups.h"

#include <stdlib.h>

static struct evs_name_group *add(struct evs_name_groups *groups, struct evs_bytes pattern,
                                  struct evs_bytes name)
{
    /* The key comes last, so that a half-made group is never found. */
    name.data = evs_arena_copy(&groups->by_pattern.arena, name.data, name.size);
    if (!name.data || !EVS_RESERVE(&groups->all, groups->all.count + 1))
        return NULL;
    struct evs_name_group *group = evs_keyed_add(&groups->by_pattern, pattern, groups->group_bytes);
    if (!group)
        return NULL;
    groups->all.items[groups->all.count++] = group;
    group->name = name;
    group->pattern = evs_keyed_key(group);
    group->index = (uint32_t)groups->all.count - 1;
    groups->name_bytes += name.size;
    return group;
}

/* Each run of digits becomes "#". The data is NULL when out of memory. */
static struct evs_bytes fold_numbers(struct evs_buffer *scratch, struct evs_bytes name)
{
    uint8_t *out = evs_buffer_room(scratch, name.size);
    size_t size = 0;
    bool in_number = false;

    for (size_t i = 0; out && i < name.size; i++) {
        bool digit = name.data[i] >= '0' && name.data[i] <= '9';
        if (!digit || !in_number)
            out[size++] = digit ? '#' : name.data[i];
        in_number = digit;
    }
    return (struct evs_bytes){out, size};
}

void *evs_name_group(struct evs_name_groups *groups, struct evs_bytes name)
{
    struct evs_name_group *group =
        groups->exact_groups > 0 ? evs_keyed_find(&groups->by_pattern, name) : NULL;
    struct evs_bytes pattern = name;

    if (!group && groups->all.count >= groups->exact_groups) {
        pattern = fold_numbers(&groups->scratch, name);
        if (!pattern.data)
            return NULL;
        group = evs_keyed_find(&groups->by_pattern, pattern);
    }
    if (!group && (groups->all.count >= EVS_MAX_NAME_GROUPS ||
                   groups->name_bytes > EVS_MAX_NAME_GROUP_BYTES)) {
        groups->overflowed = true;
        name = pattern = evs_bytes_of("(other)");
        group = evs_keyed_find(&groups->by_pattern, pattern);
    }
    if (!group)
        return add(groups, pattern, name);
    if (group->name.data != group->pattern.data && !evs_bytes_equal(group->name, name)) {
        group->name = group->pattern;
        groups->folded = true;
    }
    return group;
}

static int heavier_first(const void *left, const void *right)
{
    const struct evs_name_group *a = *(struct evs_name_group *const *)left;
    const struct evs_name_group *b = *(struct evs_name_group *const *)right;
    if (a->weight != b->weight)
        return a->weight < b->weight ? 1 : -1;
    return (a->index > b->index) - (a->index < b->index);
}

void evs_name_groups_sort(struct evs_name_groups *groups)
{
    if (groups->all.count > 0)
        qsort(groups->all.items, groups->all.count, sizeof(struct evs_name_group *), heavier_first);
}

void evs_name_groups_free(struct evs_name_groups *groups)
{
    evs_keyed_free(&groups->by_pattern);
    free(groups->all.items);
    evs_buffer_free(&groups->scratch);
}
