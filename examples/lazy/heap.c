/* Cheney's copying collector. After it, there is room for the survivors again and a nursery. */
#include <stdlib.h>

#include "lazy.h"

static uint64_t bytes_between(const struct object *start, const struct object *end)
{
    return (uint64_t)(end - start) * sizeof *start;
}

void make_heap(struct machine *machine, size_t nursery_bytes)
{
    machine->nursery_objects = nursery_bytes / sizeof(struct object);
    machine->space = checked(malloc(nursery_bytes));
    machine->fresh = machine->next = machine->space;
    machine->limit = machine->space + machine->nursery_objects;
}

bool in_heap(const struct machine *machine, const struct object *object)
{
    return (uintptr_t)object - (uintptr_t)machine->space <
           bytes_between(machine->space, machine->limit);
}

struct object *allocate(struct machine *machine, struct object object)
{
    EVS_TICK(machine->cap, ALLOC_HEAP_ctr);
    EVS_TICK_BY(machine->cap, ALLOC_HEAP_tot, sizeof object);
    *machine->next = object;
    return machine->next++;
}

static void evacuate(const struct machine *machine, struct object **end, struct object **pointer)
{
    struct object *object = *pointer;
    while (object && object->kind == INDIRECTION)
        object = object->first;
    if (object && in_heap(machine, object)) { /* constants live in the code */
        if (object->kind != MOVED) {
            **end = *object;
            *object = (struct object){.kind = MOVED, .first = (*end)++};
        }
        object = object->first;
    }
    *pointer = object;
}

/* Returns the end of the copies. */
static struct object *copy_live_objects(struct machine *machine, struct object *to)
{
    struct object *end = to;
    evacuate(machine, &end, &machine->bindings);
    evacuate(machine, &end, &machine->value);
    for (size_t i = 0; i < machine->depth; i++) {
        evacuate(machine, &end, &machine->stack[i].bindings);
        evacuate(machine, &end, &machine->stack[i].held);
    }
    for (struct object *scan = to; scan < end; scan++) {
        evacuate(machine, &end, &scan->first);
        evacuate(machine, &end, &scan->second);
    }
    return end;
}

void collect(struct machine *machine)
{
    evs_gc_start(machine->cap);

    /* Everything may survive. Pages beyond the new limit are never touched. */
    size_t used = (size_t)(machine->next - machine->space);
    struct object *to = checked(malloc((2 * used + machine->nursery_objects) * sizeof *to));
    struct object *end = copy_live_objects(machine, to);
    struct object *limit = end + (end - to) + machine->nursery_objects;
    struct evs_gc_result result = {
        .allocated_bytes = bytes_between(machine->fresh, machine->next),
        .live_bytes = bytes_between(to, end),
        .copied_bytes = bytes_between(to, end),
        .heap_bytes = bytes_between(machine->space, machine->limit) + bytes_between(to, end),
    };
    free(machine->space);
    machine->space = to;
    machine->fresh = machine->next = end;
    machine->limit = limit;

    evs_gc_end(machine->cap, &result);
}

void check_heap(struct machine *machine, size_t objects)
{
    EVS_TICK(machine->cap, HEAP_CHK_ctr);
    if ((size_t)(machine->limit - machine->next) >= objects)
        return;
    evs_post_stop_thread(machine->cap, MAIN_THREAD, EVS_STOP_HEAP_OVERFLOW, 0);
    collect(machine);
    evs_post_run_thread(machine->cap, MAIN_THREAD);
}
