#include "model/gc/collections.h"

#include <stdlib.h>

#include "format/fields.h"
#include "model/gc/cap.h"

/* A runtime creates its first capability at once. Later than this, a restart is repeating it. */
#define LATEST_START_UP_NS 1000000000

static void add_types(struct evs_types *types, const uint16_t *list, size_t count)
{
    for (size_t i = 0; i < count; i++)
        evs_types_add(types, list[i]);
}

void evs_collections_want(const struct evs_collections *machine, struct evs_types *types)
{
    static const uint16_t records[] = {
        EVS_REQUEST_SEQ_GC, EVS_REQUEST_PAR_GC, EVS_GC_START,   EVS_GC_END,      EVS_GC_GLOBAL_SYNC,
        EVS_GC_STATS_GHC,   EVS_HEAP_ALLOCATED, EVS_HEAP_LIVE,  EVS_HEAP_SIZE,   EVS_BLOCKS_SIZE,
        EVS_MEM_RETURN,     EVS_STARTUP,        EVS_CAP_CREATE, EVS_NOTE_DAMAGE,
    };
    static const uint16_t work[] = {EVS_GC_WORK, EVS_GC_IDLE, EVS_GC_DONE};
    static const uint16_t rules[] = {EVS_SPARK_COUNTERS, EVS_RUN_THREAD};

    add_types(types, records, EVS_COUNT_OF(records));
    if (machine->observer.interval || machine->checks == EVS_CHECK_ALL)
        add_types(types, work, EVS_COUNT_OF(work));
    if (machine->checks == EVS_CHECK_ALL)
        add_types(types, rules, EVS_COUNT_OF(rules));
    for (uint16_t type = 0; type < EVS_SCHEMA_IDS; type++) {
        if (evs_is_nonmoving(type))
            evs_types_add(types, type);
    }
    evs_runs_want(types, machine->file_order);
}

static void read_header(struct evs_collections *machine, const struct evs_header *header)
{
    machine->header = header;
    machine->balanced_size = evs_spec_size(evs_spec_of(EVS_GC_STATS_GHC));
    machine->declares_statistics = machine->declares_blocks = machine->mercury = false;
    machine->declares_startup = false;
    for (size_t i = 0; i < header->decls.count; i++) {
        const struct evs_decl *decl = &header->decls.items[i];
        machine->declares_statistics |= decl->type == EVS_GC_STATS_GHC;
        machine->declares_blocks |= decl->type == EVS_BLOCKS_SIZE;
        machine->declares_startup |= decl->type == EVS_STARTUP;
        machine->mercury |= decl->spec && decl->spec->era == EVS_ERA_MERCURY;
    }
}

static struct evs_gc_cap *add_cap(struct evs_collections *machine, size_t slot)
{
    while (machine->caps.count <= slot) {
        if (!EVS_PUSH(&machine->caps, NULL))
            return NULL;
    }
    machine->caps.items[slot] = calloc(1, sizeof(struct evs_gc_cap));
    return machine->caps.items[slot];
}

static struct evs_gc_cap *cap_of(struct evs_collections *machine, uint16_t number)
{
    size_t slot = (uint16_t)(number + 1);

    if (EVS_LIKELY(slot < machine->caps.count && machine->caps.items[slot]))
        return machine->caps.items[slot];
    return add_cap(machine, slot);
}

void evs_collections_doubt(struct evs_collections *machine, uint16_t number)
{
    size_t slot = (uint16_t)(number + 1);

    if (slot < machine->caps.count && machine->caps.items[slot])
        evs_gc_doubt(machine->caps.items[slot]);
}

static bool step_cap(struct evs_collections *machine, const struct evs_event *event)
{
    struct evs_gc_cap *cap = cap_of(machine, event->cap);

    if (!cap)
        return false;
    if (EVS_UNLIKELY(event->decl->header != machine->header))
        read_header(machine, event->decl->header);
    return evs_gc_cap_step(machine, cap, event);
}

static struct evs_nonmoving_observer nonmoving_observer(const struct evs_gc_observer *observer)
{
    return (struct evs_nonmoving_observer){observer->phase, observer->census, observer->context,
                                           &observer->anomalies};
}

static void step_nonmoving(struct evs_collections *machine, const struct evs_event *event)
{
    struct evs_nonmoving_observer observer = nonmoving_observer(&machine->observer);

    if (evs_gaps_crossed(&machine->gaps, &machine->nonmoving_watch, event))
        machine->nonmoving = (struct evs_nonmoving){0};
    evs_nonmoving_step(&machine->nonmoving, event, &observer);
}

static void begin_run(struct evs_collections *machine)
{
    machine->allocated_bytes = machine->reported_bytes = machine->baseline_bytes = 0;
    machine->has_helpers = machine->is_alone = machine->saw_statistics = false;
    memset(&machine->run, 0, sizeof machine->run);
    for (size_t i = 0; i < machine->caps.count; i++) {
        if (!machine->caps.items[i])
            continue;
        machine->caps.items[i]->allocated = (struct evs_running_total){0};
        machine->caps.items[i]->created = false;
    }
}

static bool on_cap_create(struct evs_collections *machine, const struct evs_event *event)
{
    uint16_t number = evs_as_cap_create(event).capability;
    struct evs_gc_cap *cap = cap_of(machine, number);

    machine->run.creates_caps = true;
    machine->run.has_start_up |= number == 0 && event->time_ns < LATEST_START_UP_NS;
    if (cap)
        cap->created = true;
    return cap != NULL;
}

bool evs_collections_step(struct evs_collections *machine, const struct evs_event *event)
{
    if (evs_runs_step(&machine->runs, event))
        begin_run(machine);

    switch (event->type) {
    case EVS_RUN_THREAD:
    case EVS_SPARK_COUNTERS:
        /* These matter only to the rules, and to a record that waits for a size. */
        if (machine->checks == EVS_CHECK_FIGURES && !machine->last_leader)
            return true;
        return step_cap(machine, event);
    case EVS_REQUEST_SEQ_GC:
    case EVS_REQUEST_PAR_GC:
    case EVS_GC_START:
    case EVS_GC_WORK:
    case EVS_GC_IDLE:
    case EVS_GC_DONE:
    case EVS_MEM_RETURN:
    case EVS_HEAP_ALLOCATED:
    case EVS_GC_GLOBAL_SYNC:
    case EVS_GC_STATS_GHC:
    case EVS_GC_END:
    case EVS_HEAP_LIVE:
    case EVS_HEAP_SIZE:
    case EVS_BLOCKS_SIZE:
        return step_cap(machine, event);
    case EVS_CAP_CREATE:
        return on_cap_create(machine, event);
    case EVS_STARTUP:
        machine->run.has_start_up = true;
        if (evs_as_startup(event).caps > 1)
            evs_gc_find_helpers(machine);
        return true;
    case EVS_NOTE_DAMAGE:
        machine->run.was_cut |= evs_event_damage(event).cause == EVS_DAMAGE_CUT;
        evs_gaps_add(&machine->gaps, event);
        return true;
    case EVS_NOTE_HEADER:
        evs_collections_finish(machine);
        return true;
    default:
        if (evs_is_nonmoving(event->type))
            step_nonmoving(machine, event);
        return true;
    }
}

void evs_collections_finish(struct evs_collections *machine)
{
    struct evs_nonmoving_observer observer = nonmoving_observer(&machine->observer);

    for (size_t i = 0; i < machine->caps.count; i++) {
        struct evs_gc_cap *cap = machine->caps.items[i];
        if (cap) {
            if (machine->file_order) /* a window may end between a GC_END and what it follows */
                evs_gc_order_finish(&cap->order, &machine->observer.anomalies);
            evs_gc_cap_forget(machine, cap);
            cap->has_allocated = false;
        }
    }
    if (machine->held.count > 0)
        evs_gc_release_held(machine);
    evs_nonmoving_finish(&machine->nonmoving, &observer);
}

/* A cut keeps the start-up events, but also each capability's last totals before it. */
bool evs_collections_have_start(const struct evs_collections *machine)
{
    uint64_t allocation_ns = machine->run.first_allocation_ns;

    return machine->run.has_start_up &&
           !(allocation_ns > 0 && allocation_ns < machine->run.first_collection_ns);
}

/*
 * The runtime tears nothing down while a task is in a foreign call, or is slow to end. But it
 * always posts each capability's allocation once more, after the last collection.
 */
bool evs_collections_reach_exit(const struct evs_collections *machine)
{
    return machine->runs.torn_down ||
           (machine->run.has_collection && !machine->run.was_cut &&
            machine->run.last_start_ns <= machine->run.last_record_ns &&
            machine->run.last_record_ns < machine->run.last_allocation_ns);
}

bool evs_first_total_precedes_log(const struct evs_collections *machine, uint16_t number,
                                  uint64_t time_ns)
{
    size_t slot = (uint16_t)(number + 1);
    const struct evs_gc_cap *cap = slot < machine->caps.count ? machine->caps.items[slot] : NULL;
    /* A merge may bring in the capabilities of a log that joined its run late. */
    bool is_new = !machine->run.creates_caps || (cap && cap->created);

    return !machine->run.has_start_up || !is_new || machine->runs.is_restart ||
           !machine->run.has_collection || time_ns < machine->run.first_collection_ns;
}

void evs_collections_free(struct evs_collections *machine)
{
    for (size_t i = 0; i < machine->caps.count; i++)
        free(machine->caps.items[i]);
    free(machine->caps.items);
    free(machine->held.items);
}
