#include "analysis/name_groups.h"

static struct evs_name_group *find(const struct evs_name_groups *groups, struct evs_bytes pattern)
{
    struct evs_name_group *group;
    HASH_FIND(hh, groups->by_pattern, pattern.data, pattern.size, group);
    return group;
}

static struct evs_name_group *add(struct evs_name_groups *groups, struct evs_bytes pattern,
                                  struct evs_bytes name)
{
    struct evs_name_group *group = evs_arena_alloc(&groups->arena, groups->group_bytes);

    pattern.data = evs_arena_copy(&groups->arena, pattern.data, pattern.size);
    name.data = evs_arena_copy(&groups->arena, name.data, name.size);
    if (!group || !pattern.data || !name.data || !EVS_PUSH(&groups->all, group))
        return NULL;
    group->name = name;
    group->pattern = pattern;
    group->index = (uint32_t)groups->all.count - 1;
    groups->name_bytes += name.size;
    HASH_ADD_KEYPTR(hh, groups->by_pattern, pattern.data, pattern.size, group);
    return EVS_HASH_ADDED(group) ? group : NULL;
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
    struct evs_name_group *group = groups->exact_groups > 0 ? find(groups, name) : NULL;
    struct evs_bytes pattern = name;

    if (!group && groups->all.count >= groups->exact_groups) {
        pattern = fold_numbers(&groups->scratch, name);
        if (!pattern.data)
            return NULL;
        group = find(groups, pattern);
    }
    if (!group && (groups->all.count >= EVS_MAX_NAME_GROUPS ||
                   groups->name_bytes > EVS_MAX_NAME_GROUP_BYTES)) {
        groups->overflowed = true;
        name = pattern = evs_bytes_of("(other)");
        group = find(groups, pattern);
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
    HASH_CLEAR(hh, groups->by_pattern);
    free(groups->all.items);
    evs_buffer_free(&groups->scratch);
    evs_arena_free(&groups->arena);
}
