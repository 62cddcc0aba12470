/* Collections and phases: their events and their figures, from the same readings of the clock. */
#include <sys/resource.h>

#include "runtime/state.h"

static struct evs_gc_time plus(struct evs_gc_time a, struct evs_gc_time b)
{
    return (struct evs_gc_time){a.cpu_ns + b.cpu_ns, a.elapsed_ns + b.elapsed_ns};
}

/* Stops at zero: the CPU time of a concurrent cycle and of a collection can overlap. */
static struct evs_gc_time minus(struct evs_gc_time a, struct evs_gc_time b)
{
    return (struct evs_gc_time){a.cpu_ns - evs_min(a.cpu_ns, b.cpu_ns),
                                a.elapsed_ns - evs_min(a.elapsed_ns, b.elapsed_ns)};
}

static struct evs_gc_time process_time(const struct evs_runtime *runtime)
{
    uint64_t cpu_ns = evs_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - runtime->origin_cpu_ns;
    return (struct evs_gc_time){cpu_ns, evs_runtime_now_ns(runtime)};
}

static struct evs_gc_time thread_time(uint64_t now_ns)
{
    return (struct evs_gc_time){evs_clock_ns(CLOCK_THREAD_CPUTIME_ID), now_ns};
}

static struct evs_gc_faults faults_since(struct evs_gc_faults then)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return (struct evs_gc_faults){(uint64_t)usage.ru_minflt - then.minor,
                                  (uint64_t)usage.ru_majflt - then.major};
}

static struct evs_gc_faults faults_now(void)
{
    return faults_since((struct evs_gc_faults){0});
}

void evs_rt_gc_reset(struct evs_runtime *runtime)
{
    runtime->origin_ns = evs_clock_ns(CLOCK_MONOTONIC);
    runtime->origin_cpu_ns = evs_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    runtime->gc = (struct evs_runtime_gc){.stats.generation_count = runtime->config.generations};
    runtime->gc.faults_at_open = runtime->gc.faults_at_end = faults_now();
}

static void pass(struct evs_runtime *runtime, struct evs_phase_mark *mark)
{
    pthread_mutex_lock(&runtime->lock);
    if (!mark->passed && !runtime->gc.exit_start.passed) {
        struct evs_gc_time now = process_time(runtime);
        now.elapsed_ns = evs_rt_global_hold_time(runtime);
        evs_rt_post_phase_change(runtime);
        evs_rt_global_release_time(runtime);
        *mark = (struct evs_phase_mark){true, now, runtime->gc.stats.gc};
    }
    pthread_mutex_unlock(&runtime->lock);
}

void evs_runtime_end_init(struct evs_runtime *runtime)
{
    pass(runtime, &runtime->gc.init_end);
}

void evs_runtime_start_exit(struct evs_runtime *runtime)
{
    pass(runtime, &runtime->gc.exit_start);
}

void evs_gc_add_allocated(struct evs_cap *cap, uint64_t bytes)
{
    __atomic_fetch_add(&cap->allocated_bytes, bytes, __ATOMIC_RELAXED);
}

void evs_gc_count_sparks(struct evs_cap *cap, const struct evs_spark_counts *counts)
{
    pthread_mutex_lock(&cap->runtime->lock);
    cap->sparks = *counts;
    evs_post_spark_counters(cap, counts->created, counts->dud, counts->overflowed,
                            counts->converted, counts->collected, counts->fizzled,
                            counts->remaining);
    pthread_mutex_unlock(&cap->runtime->lock);
}

static void join(struct evs_cap *cap, uint64_t now_ns)
{
    cap->collecting = true;
    cap->gc_started = thread_time(now_ns);
    evs_rt_cap_hold_time(cap, now_ns);
    evs_post_gc_start(cap);
    evs_post_gc_work(cap);
    evs_rt_cap_release_time(cap);
}

static void finish_work(struct evs_cap *cap, uint64_t now_ns)
{
    cap->gc_time = plus(cap->gc_time, minus(thread_time(now_ns), cap->gc_started));
    evs_post_gc_idle(cap);
    evs_post_gc_done(cap);
}

void evs_gc_start_helping(struct evs_cap *cap)
{
    join(cap, evs_runtime_now_ns(cap->runtime));
}

void evs_gc_end_helping(struct evs_cap *cap)
{
    pthread_mutex_lock(&cap->runtime->lock);
    if (cap->collecting)
        finish_work(cap, evs_runtime_now_ns(cap->runtime));
    pthread_mutex_unlock(&cap->runtime->lock);
}

void evs_gc_start(struct evs_cap *leader)
{
    struct evs_runtime *runtime = leader->runtime;
    if (runtime->options.bell)
        evs_rt_write_stderr("\a");
    pthread_mutex_lock(&runtime->lock);
    evs_rt_perf_charge(runtime, EVS_PERF_MUTATOR);
    runtime->gc.faults_at_start = faults_now();
    runtime->gc.started = process_time(runtime);
    runtime->gc.started.elapsed_ns = evs_max(runtime->gc.started.elapsed_ns, leader->last_ns);
    join(leader, runtime->gc.started.elapsed_ns);
    pthread_mutex_unlock(&runtime->lock);
}

void evs_rt_gc_settle_allocation(struct evs_cap *payer)
{
    struct evs_runtime *runtime = payer->runtime;
    evs_gc_add_allocated(
        payer, __atomic_exchange_n(&runtime->global.allocated_bytes, 0, __ATOMIC_RELAXED));
    runtime->gc.stats.allocated_bytes = 0;
    for (unsigned i = 0; i < runtime->cap_count; i++) {
        uint64_t bytes = __atomic_load_n(&runtime->caps[i]->allocated_bytes, __ATOMIC_RELAXED);
        runtime->caps[i]->settled_bytes = bytes;
        runtime->gc.stats.allocated_bytes += bytes;
        evs_post_heap_allocated(runtime->caps[i], EVS_PROCESS_CAPSET, bytes);
    }
}

static void post_ends(struct evs_runtime *runtime)
{
    for (unsigned i = 0; i < runtime->cap_count; i++) {
        if (runtime->caps[i]->collecting)
            evs_post_gc_end(runtime->caps[i]);
        runtime->caps[i]->collecting = false;
    }
}

static bool is_major(const struct evs_runtime *runtime, const struct evs_gc_result *result)
{
    return result->generation + 1 == runtime->config.generations;
}

/* A coarse clock may not have moved, and post_result() needs two moments after every event. */
static uint64_t time_of_end(const struct evs_runtime *runtime, uint64_t now_ns)
{
    for (unsigned i = 0; i < runtime->cap_count; i++)
        now_ns = evs_max(now_ns, runtime->caps[i]->last_ns + 2);
    return now_ns;
}

static void hold_all(struct evs_runtime *runtime, uint64_t time_ns)
{
    for (unsigned i = 0; i < runtime->cap_count; i++)
        evs_rt_cap_hold_time(runtime->caps[i], time_ns);
}

/*
 * The statistics and all that follows carry `end_ns`, so no buffer's time goes back. What precedes
 * them is a nanosecond earlier, so that a sort by time puts every capability's allocation first.
 */
static void post_result(struct evs_cap *leader, const struct evs_gc_result *result, uint64_t end_ns)
{
    struct evs_runtime *runtime = leader->runtime;
    bool major = is_major(runtime, result);
    hold_all(runtime, end_ns - 1);

    finish_work(leader, end_ns);
    evs_post_gc_idle(leader); /* GHC's leader looks for work once more, after its helpers */
    evs_post_gc_done(leader);
    if (major && (result->needed_megablocks || result->returned_megablocks))
        evs_post_mem_return(leader, EVS_PROCESS_CAPSET,
                            (uint32_t)(result->heap_bytes / runtime->config.megablock_bytes),
                            result->needed_megablocks, result->returned_megablocks);
    evs_rt_gc_settle_allocation(leader);

    hold_all(runtime, end_ns);
    evs_post_gc_global_sync(leader);
    evs_post_gc_stats_ghc(leader, EVS_PROCESS_CAPSET, (uint16_t)result->generation,
                          result->copied_bytes, result->slop_bytes, result->fragmentation_bytes,
                          result->gc_threads, result->par_max_bytes, result->par_total_bytes,
                          result->par_balanced_bytes);
    post_ends(runtime);
    if (major)
        evs_post_heap_live(leader, EVS_PROCESS_CAPSET, result->live_bytes);
    evs_post_heap_size(leader, EVS_PROCESS_CAPSET, result->heap_bytes);
    if (result->blocks_bytes > 0)
        evs_post_blocks_size(leader, EVS_PROCESS_CAPSET, result->blocks_bytes);

    for (unsigned i = 0; i < runtime->cap_count; i++)
        evs_rt_cap_release_time(runtime->caps[i]);
}

static void count(struct evs_runtime *runtime, const struct evs_gc_result *result,
                  struct evs_gc_time pause)
{
    struct evs_gc_stats *stats = &runtime->gc.stats;
    struct evs_gc_generation *generation = &stats->generations[result->generation];
    stats->collections++;
    stats->copied_bytes += result->copied_bytes;
    stats->gc = plus(stats->gc, pause);
    generation->collections++;
    generation->time = plus(generation->time, pause);
    generation->max_pause_ns = evs_max(generation->max_pause_ns, pause.elapsed_ns);
    if (result->heap_bytes >= stats->max_heap_bytes) {
        stats->max_heap_bytes = result->heap_bytes;
        stats->fragmentation_bytes = result->fragmentation_bytes;
    }
    if (result->gc_threads > 1) {
        generation->parallel_collections++;
        stats->par_copied_bytes += result->copied_bytes;
        stats->par_max_bytes += result->par_max_bytes;
        stats->par_balanced_bytes += result->par_balanced_bytes;
    }
    if (is_major(runtime, result)) {
        stats->major_collections++;
        stats->live_bytes = result->live_bytes;
        stats->cumulative_live_bytes += result->live_bytes;
        stats->max_live_bytes = evs_max(stats->max_live_bytes, result->live_bytes);
        stats->max_slop_bytes = evs_max(stats->max_slop_bytes, result->slop_bytes);
    }
}

static void count_faults(struct evs_runtime_gc *gc, struct evs_collection_row *row)
{
    struct evs_gc_faults now = faults_now();
    gc->stats.gc_faults.minor += now.minor - gc->faults_at_start.minor;
    gc->stats.gc_faults.major += now.major - gc->faults_at_start.major;
    row->faults_during = now.major - gc->faults_at_start.major;
    row->faults_before = gc->faults_at_start.major - gc->faults_at_end.major;
    gc->faults_at_end = now;
}

static struct evs_gc_result with_defaults(const struct evs_runtime *runtime,
                                          struct evs_gc_result result)
{
    result.generation = (unsigned)evs_min(result.generation, runtime->config.generations - 1);
    result.gc_threads = (unsigned)evs_max(result.gc_threads, 1);
    if (result.par_total_bytes == 0)
        result.par_total_bytes = result.copied_bytes;
    if (result.heap_bytes == 0)
        result.heap_bytes = result.live_bytes + result.slop_bytes + result.fragmentation_bytes;
    return result;
}

void evs_gc_end(struct evs_cap *leader, const struct evs_gc_result *result)
{
    if (!leader->collecting)
        return;
    struct evs_runtime *runtime = leader->runtime;
    struct evs_runtime_gc *gc = &runtime->gc;
    struct evs_gc_result whole = with_defaults(runtime, *result);
    struct evs_collection_row row = {.result = &whole};

    pthread_mutex_lock(&runtime->lock);
    row.ended = process_time(runtime);
    row.ended.elapsed_ns = time_of_end(runtime, row.ended.elapsed_ns);
    row.pause = minus(row.ended, gc->started);
    count_faults(gc, &row);
    evs_rt_perf_charge(runtime, is_major(runtime, &whole) ? EVS_PERF_MAJOR_GC : EVS_PERF_MINOR_GC);

    uint64_t allocated_before = gc->stats.allocated_bytes;
    evs_gc_add_allocated(leader, whole.allocated_bytes);
    post_result(leader, &whole, row.ended.elapsed_ns);
    row.allocated_bytes = gc->stats.allocated_bytes - allocated_before;
    count(runtime, &whole, row.pause);
    evs_rt_report_collection(runtime, &row);
    pthread_mutex_unlock(&runtime->lock);
}

void evs_gc_abandon(struct evs_cap *leader)
{
    pthread_mutex_lock(&leader->runtime->lock);
    post_ends(leader->runtime);
    pthread_mutex_unlock(&leader->runtime->lock);
}

struct evs_gc_stats evs_rt_gc_stats_now(const struct evs_runtime *runtime)
{
    const struct evs_runtime_gc *gc = &runtime->gc;
    struct evs_gc_stats stats = gc->stats;
    stats.total = process_time(runtime);
    stats.init = minus(gc->init_end.now, gc->init_end.gc);
    if (gc->exit_start.passed)
        stats.exit =
            minus(minus(stats.total, gc->exit_start.now), minus(stats.gc, gc->exit_start.gc));
    struct evs_gc_time beside = {.cpu_ns = stats.concurrent.cpu_ns};
    stats.mutator = minus(stats.total, plus(plus(stats.init, stats.exit), plus(stats.gc, beside)));
    stats.mutator_faults = faults_since(gc->faults_at_open);
    stats.mutator_faults.minor -= stats.gc_faults.minor;
    stats.mutator_faults.major -= stats.gc_faults.major;
    return stats;
}

void evs_gc_get_stats(struct evs_runtime *runtime, struct evs_gc_stats *stats)
{
    pthread_mutex_lock(&runtime->lock);
    *stats = evs_rt_gc_stats_now(runtime);
    pthread_mutex_unlock(&runtime->lock);
}

struct evs_gc_time evs_gc_thread_time(struct evs_cap *cap)
{
    pthread_mutex_lock(&cap->runtime->lock);
    struct evs_gc_time time = cap->gc_time;
    pthread_mutex_unlock(&cap->runtime->lock);
    return time;
}
