/* From the stacks of a time profile to a flat profile and a call tree. */
#include <stdlib.h>

#include "analysis/time_profile.h"

struct node {
    struct evs_time_cost cost;
    struct node *parent, *first_child, *next_sibling;
    const struct evs_time_tally *last_tally; /* so that recursion counts a tick once */
    size_t number;
};

/* Nodes by parent and centre. In the flat profile none has a parent. */
struct nodes {
    struct evs_keyed by_place;
    EVS_ARRAY(struct node *) all;
};

static struct node *visit(struct nodes *nodes, struct node *parent,
                          const struct evs_cost_centre *centre, const struct evs_time_tally *tally,
                          bool is_innermost)
{
    const void *place[] = {parent, centre};
    struct node *node = evs_keyed_find(&nodes->by_place, EVS_KEY(place));

    if (!node) {
        node = evs_keyed_add(&nodes->by_place, EVS_KEY(place), sizeof *node);
        if (!node || !EVS_PUSH(&nodes->all, node))
            return NULL;
        *node =
            (struct node){.cost = {.centre = centre, .depth = parent ? parent->cost.depth + 1 : 0},
                          .parent = parent,
                          .number = nodes->all.count};
    }
    node->cost.total_ticks += node->last_tally != tally ? tally->ticks : 0;
    node->cost.self_ticks += is_innermost ? tally->ticks : 0;
    node->last_tally = tally;
    return node;
}

static bool add_tally(struct nodes *flat, struct nodes *tree, const struct evs_time_tally *tally)
{
    struct evs_frames frames = tally->stack->frames;
    size_t depth = frames.items[0] == &evs_main_cost_centre ? 0 : frames.count;
    struct node *node = NULL;

    for (size_t i = depth + 1; i-- > 0;) {
        const struct evs_cost_centre *centre = i == depth ? &evs_main_cost_centre : frames.items[i];
        node = visit(tree, node, centre, tally, i == 0);
        if (!node || !visit(flat, NULL, centre, tally, i == 0))
            return false;
    }
    return true;
}

static int by_total(const void *left, const void *right)
{
    const struct node *a = *(struct node *const *)left, *b = *(struct node *const *)right;
    int order = EVS_DESCENDING(a->cost.total_ticks, b->cost.total_ticks);
    return order ? order : -EVS_DESCENDING(a->number, b->number);
}

static int by_self(const void *left, const void *right)
{
    int order = EVS_DESCENDING((*(struct node *const *)left)->cost.self_ticks,
                               (*(struct node *const *)right)->cost.self_ticks);
    return order ? order : by_total(left, right);
}

static const struct node *next_depth_first(const struct node *node)
{
    if (node->first_child)
        return node->first_child;
    while (node && !node->next_sibling)
        node = node->parent;
    return node ? node->next_sibling : NULL;
}

static bool list_costs(struct nodes *flat, struct nodes *tree, struct evs_time_costs *costs)
{
    if (tree->all.count == 0 || flat->all.count == 0)
        return true;
    const struct node *root = tree->all.items[0];
    bool listed = true;

    qsort(flat->all.items, flat->all.count, sizeof(void *), by_self);
    for (size_t i = 0; listed && i < flat->all.count; i++)
        listed = EVS_PUSH(&costs->flat, flat->all.items[i]->cost);

    qsort(tree->all.items, tree->all.count, sizeof(void *), by_total);
    for (size_t i = tree->all.count; i-- > 0;) {
        struct node *node = tree->all.items[i];
        if (node->parent) {
            node->next_sibling = node->parent->first_child;
            node->parent->first_child = node;
        }
    }
    costs->ticks = root->cost.total_ticks;
    for (const struct node *node = root; listed && node; node = next_depth_first(node))
        listed = EVS_PUSH(&costs->tree, node->cost);
    return listed;
}

static void free_nodes(struct nodes *nodes)
{
    evs_keyed_free(&nodes->by_place);
    free(nodes->all.items);
}

enum evs_status evs_time_costs(struct evs_time_tally *const *tallies, size_t count,
                               bool with_overhead, struct evs_time_costs *costs,
                               struct evs_error *error)
{
    struct nodes flat = {0}, tree = {0};
    bool done = true;

    *costs = (struct evs_time_costs){0};
    for (size_t i = 0; done && i < count; i++)
        if (with_overhead || !tallies[i]->stack->is_overhead)
            done = add_tally(&flat, &tree, tallies[i]);
    done = done && list_costs(&flat, &tree, costs);
    free_nodes(&flat);
    free_nodes(&tree);
    return done ? EVS_OK : evs_out_of_memory(error);
}

void evs_time_costs_free(struct evs_time_costs *costs)
{
    free(costs->flat.items);
    free(costs->tree.items);
    *costs = (struct evs_time_costs){0};
}
