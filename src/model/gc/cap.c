/* Putting a capability's events together as records, intervals and allocations. */
#include "model/gc/cap.h"

#include "format/fields.h"

/* One huge array counts at once, and the address space of the heap is 1 TiB. */
#define ALLOCATION_PACE ((struct evs_pace){.at_once = 1ULL << 40, .per_ns = 1000})

#define MOST_HELD_COLLECTIONS 65536

static void settle_times(struct evs_gc_cap *cap)
{
    struct evs_collection *record = &cap->record;

    record->has_times =
        cap->has_start && cap->has_end && record->start_ns <= record->end_ns && !cap->in_doubt;
    if (cap->in_doubt) /* its statistics come within it, and a doubted end may lie anywhere */
        record->end_ns = record->global_sync_ns > 0 ? record->global_sync_ns : record->end_ns;
    if (!record->has_times)
        record->request_ns = record->start_ns = record->end_ns;
    record->has_request &= record->has_times;
}

static void report(struct evs_collections *machine, struct evs_gc_cap *cap)
{
    struct evs_collection *record = &cap->record;

    settle_times(cap);
    machine->run.last_record_ns = evs_max(machine->run.last_record_ns, record->end_ns);
    if (record->has_allocated) {
        uint64_t total_bytes = record->total_allocated_bytes;
        uint64_t before_bytes = evs_max(machine->reported_bytes, machine->baseline_bytes);
        record->allocated_bytes = total_bytes - evs_min(before_bytes, total_bytes);
        record->allocated_before_log = machine->holds_earlier_bytes;
        machine->reported_bytes = total_bytes;
        machine->holds_earlier_bytes = false;
    }
    if (machine->observer.collection)
        machine->observer.collection(machine->observer.context, record);
}

void evs_gc_release_held(struct evs_collections *machine)
{
    for (size_t i = 0; i < machine->held.count && machine->observer.collection; i++)
        machine->observer.collection(machine->observer.context, &machine->held.items[i]);
    machine->held.count = 0;
    machine->is_alone = true;
}

/*
 * Before GHC 7.6 the leader is the one that made the request. With no request, capability 0 led
 * only if it is alone, and in file order the proof that it is not may come much later.
 */
static void report_without_statistics(struct evs_collections *machine, struct evs_gc_cap *cap)
{
    struct evs_collection *record = &cap->record;
    bool is_first_cap = record->leader == 0 || record->leader == EVS_NO_CAP;

    if (record->has_request || machine->mercury) {
        report(machine, cap);
    } else if (is_first_cap && !machine->has_helpers &&
               (machine->is_alone || !machine->file_order)) {
        report(machine, cap);
    } else if (is_first_cap && !machine->has_helpers) {
        settle_times(cap);
        machine->failed |= !EVS_PUSH(&machine->held, *record);
        if (machine->held.count == MOST_HELD_COLLECTIONS)
            evs_gc_release_held(machine);
    }
}

/* Reports the capability's record if it led, and begins an empty one. */
static void close_record(struct evs_collections *machine, struct evs_gc_cap *cap)
{
    static const struct evs_collection empty;

    if (cap->record.has_statistics)
        report(machine, cap);
    else if (cap->has_end && machine->declares_statistics && evs_gc_may_lack_statistics(machine))
        report_without_statistics(machine, cap);
    if (machine->last_leader == cap)
        machine->last_leader = NULL;
    if (cap->record.has_statistics || cap->has_start || cap->has_end)
        cap->record = empty;
    cap->has_start = cap->has_end = cap->sizes_end_with_heap = cap->in_doubt = false;
}

static void on_request(struct evs_collections *machine, struct evs_gc_cap *cap,
                       const struct evs_event *event)
{
    close_record(machine, cap);
    evs_gc_find_helpers(machine);
    cap->has_request = true;
    cap->requests_parallel = event->type == EVS_REQUEST_PAR_GC;
    cap->request_ns = event->time_ns;
    cap->request_offset = event->offset;
}

static void on_start(struct evs_collections *machine, struct evs_gc_cap *cap,
                     const struct evs_event *event)
{
    struct evs_collection *record = &cap->record;

    if (!machine->file_order && machine->last_leader)
        close_record(machine, machine->last_leader);
    close_record(machine, cap);
    record->has_request = cap->has_request && cap->request_ns <= event->time_ns;
    record->parallel = record->has_request && cap->requests_parallel;
    record->request_ns = record->has_request ? cap->request_ns : event->time_ns;
    record->offset = record->has_request ? cap->request_offset : event->offset;
    record->start_ns = cap->activity_since_ns = event->time_ns;
    record->leader = event->cap;
    if (!machine->run.has_collection || record->request_ns < machine->run.first_collection_ns)
        machine->run.first_collection_ns = record->request_ns;
    machine->run.last_start_ns = evs_max(machine->run.last_start_ns, event->time_ns);
    cap->has_start = machine->run.has_collection = true;
    cap->has_request = false;
    cap->activity = EVS_GC_IS_WAITING;
    cap->activity_ns[EVS_GC_IS_WORKING] = cap->activity_ns[EVS_GC_IS_IDLING] = 0;
}

static void change_activity(struct evs_gc_cap *cap, enum evs_gc_activity activity, uint64_t time_ns)
{
    if (time_ns > cap->activity_since_ns) {
        cap->activity_ns[cap->activity] += time_ns - cap->activity_since_ns;
        cap->activity_since_ns = time_ns;
    }
    cap->activity = activity;
}

static void report_interval(const struct evs_collections *machine, struct evs_gc_cap *cap,
                            const struct evs_event *event)
{
    change_activity(cap, EVS_GC_IS_WAITING, event->time_ns);

    uint64_t length_ns = event->time_ns - cap->record.start_ns;
    uint64_t working_ns = evs_min(cap->activity_ns[EVS_GC_IS_WORKING], length_ns);
    struct evs_gc_interval interval = {
        .start_ns = cap->record.start_ns,
        .end_ns = event->time_ns,
        .working_ns = working_ns,
        .idle_ns = evs_min(cap->activity_ns[EVS_GC_IS_IDLING], length_ns - working_ns),
        .cap = event->cap,
    };
    machine->observer.interval(machine->observer.context, &interval);
}

static void on_end(struct evs_collections *machine, struct evs_gc_cap *cap,
                   const struct evs_event *event)
{
    if (!cap->has_start || cap->has_end)
        return;
    cap->has_end = true;
    cap->record.end_ns = event->time_ns;
    if (machine->observer.interval && cap->record.start_ns <= event->time_ns)
        report_interval(machine, cap, event);
    cap->ended_ns = event->time_ns;
    cap->ended_offset = event->offset;
    if (cap->record.start_ns > event->time_ns)
        evs_tell_unexpected(&machine->observer.anomalies, "gc-negative-pause",
                            "a gc_end no earlier than its gc_start", event);
    if (!machine->declares_statistics)
        report_without_statistics(machine, cap);
}

static void note_allocation(const struct evs_collections *machine, struct evs_gc_cap *cap)
{
    cap->record.has_allocated = !machine->file_order && machine->allocated_bytes > 0;
    if (cap->record.has_allocated)
        cap->record.total_allocated_bytes = machine->allocated_bytes;
}

static void on_statistics(struct evs_collections *machine, struct evs_gc_cap *cap,
                          const struct evs_event *event)
{
    struct evs_gc_stats_ghc stats = evs_as_gc_stats_ghc(event);
    struct evs_collection *record = &cap->record;

    if (record->has_statistics)
        close_record(machine, cap);
    if (!cap->has_start)
        record->offset = event->offset;
    if (!cap->has_end)
        record->end_ns = event->time_ns;
    record->has_statistics = machine->saw_statistics = true;
    machine->held.count = 0;
    record->leader = event->cap;
    record->generation = stats.generation;
    record->threads = stats.gc_threads;
    record->parallel = stats.gc_threads > 1;
    record->copied_bytes = stats.copied_bytes;
    record->slop_bytes = stats.slop_bytes;
    record->fragmentation_bytes = stats.fragmentation_bytes;
    record->par_max_bytes = stats.par_max_bytes;
    record->par_balanced_bytes = stats.par_balanced_bytes;
    record->has_balance = event->size >= machine->balanced_size;
    note_allocation(machine, cap);
    machine->last_leader = cap;
}

static void on_size(struct evs_collections *machine, struct evs_gc_cap *cap,
                    const struct evs_event *event)
{
    struct evs_collection *record = &cap->record;
    bool is_last;

    machine->run.last_record_ns = evs_max(machine->run.last_record_ns, event->time_ns);
    if (!record->has_statistics)
        return;
    if (event->type == EVS_HEAP_LIVE) {
        record->major = true;
        record->live_bytes = evs_as_heap_live(event).live_bytes;
        is_last = record->has_heap;
    } else if (event->type == EVS_HEAP_SIZE) {
        record->has_heap = true;
        record->heap_bytes = evs_as_heap_size(event).size_bytes;
        note_allocation(machine, cap); /* GHC 7 posts it after GC_END */
        is_last = cap->sizes_end_with_heap && !machine->declares_blocks;
    } else {
        record->has_blocks = true;
        record->blocks_bytes = evs_as_blocks_size(event).size_bytes;
        is_last = record->has_heap;
    }
    evs_gc_check_sizes(machine, record, event);
    if (is_last && cap->has_end == cap->has_start)
        close_record(machine, cap);
}

static void on_mem_return(struct evs_gc_cap *cap, const struct evs_event *event)
{
    struct evs_mem_return fields = evs_as_mem_return(event);

    if (!cap->has_start || cap->record.has_statistics)
        return;
    cap->record.has_megablocks = true;
    cap->record.megablocks = fields.current;
    cap->record.megablocks_needed = fields.needed;
    cap->record.megablocks_returned = fields.returned;
}

static void on_allocated(struct evs_collections *machine, struct evs_gc_cap *cap,
                         const struct evs_event *event)
{
    uint64_t total_bytes = evs_as_heap_allocated(event).allocated_bytes;

    cap->sizes_end_with_heap |= cap->has_start && !cap->has_end && !cap->record.has_statistics;
    if (event->cap == EVS_NO_CAP) /* a running total means nothing without its owner */
        return;

    /* A total that falls as a log begins is another process's. */
    if (total_bytes < cap->allocated.value && !cap->has_allocated)
        cap->allocated = (struct evs_running_total){0};

    uint64_t before_bytes = cap->allocated.value;
    struct evs_allocation allocation = {
        .time_ns = event->time_ns,
        .bytes = evs_total_advance(&cap->allocated, total_bytes, event->time_ns, ALLOCATION_PACE),
        .cap = event->cap,
        .first = !cap->has_allocated,
    };
    if (EVS_UNLIKELY(allocation.bytes.fault)) {
        evs_tell_total(&machine->observer.anomalies, "gc-allocated", "bytes allocated", event,
                       allocation.bytes, before_bytes, total_bytes);
        machine->reported_bytes -= evs_min(machine->reported_bytes, allocation.bytes.taken_back);
    }
    cap->has_allocated = true;
    evs_total_sum(&machine->allocated_bytes, allocation.bytes, 0);
    if (machine->run.first_allocation_ns == 0 || event->time_ns < machine->run.first_allocation_ns)
        machine->run.first_allocation_ns = event->time_ns;
    machine->run.last_allocation_ns = evs_max(machine->run.last_allocation_ns, event->time_ns);
    if (allocation.first && !machine->run.has_collection)
        machine->baseline_bytes += allocation.bytes.added;
    allocation.precedes_log = allocation.first && !machine->file_order &&
                              evs_first_total_precedes_log(machine, event->cap, event->time_ns);
    machine->holds_earlier_bytes |= allocation.precedes_log && machine->run.has_collection;
    if (machine->observer.allocation)
        machine->observer.allocation(machine->observer.context, &allocation);
}

void evs_gc_cap_forget(struct evs_collections *machine, struct evs_gc_cap *cap)
{
    close_record(machine, cap);
    cap->record.global_sync_ns = 0;
    cap->has_request = false;
    cap->ended_ns = cap->posted_offset = 0;
    cap->order = (struct evs_gc_order){0};
}

bool evs_gc_cap_step(struct evs_collections *machine, struct evs_gc_cap *cap,
                     const struct evs_event *event)
{
    if (evs_gaps_crossed(&machine->gaps, &cap->watch, event))
        evs_gc_cap_forget(machine, cap);
    /* With no blocks, the events of all capabilities lie mixed in one stream. */
    if (event->cap != EVS_NO_CAP && machine->checks != EVS_CHECK_FIGURES)
        evs_gc_check_order(machine, cap, event);
    evs_gc_check_time(machine, cap, event);

    switch (event->type) {
    case EVS_REQUEST_SEQ_GC:
    case EVS_REQUEST_PAR_GC:
        on_request(machine, cap, event);
        break;
    case EVS_GC_START:
        on_start(machine, cap, event);
        break;
    case EVS_GC_WORK:
        change_activity(cap, EVS_GC_IS_WORKING, event->time_ns);
        break;
    case EVS_GC_IDLE:
        change_activity(cap, EVS_GC_IS_IDLING, event->time_ns);
        break;
    case EVS_GC_DONE:
        change_activity(cap, EVS_GC_IS_WAITING, event->time_ns);
        break;
    case EVS_MEM_RETURN:
        on_mem_return(cap, event);
        break;
    case EVS_HEAP_ALLOCATED:
        on_allocated(machine, cap, event);
        break;
    case EVS_GC_GLOBAL_SYNC:
        cap->record.global_sync_ns = event->time_ns;
        break;
    case EVS_GC_STATS_GHC:
        on_statistics(machine, cap, event);
        break;
    case EVS_GC_END:
        on_end(machine, cap, event);
        break;
    case EVS_HEAP_LIVE:
    case EVS_HEAP_SIZE:
    case EVS_BLOCKS_SIZE:
        on_size(machine, cap, event);
        break;
    default: /* the capability is back at work */
        if (cap->record.has_statistics && cap->has_end)
            close_record(machine, cap);
        break;
    }
    return !machine->failed;
}
