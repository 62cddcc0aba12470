/* The cycle of a concurrent collector. */
#include "runtime/state.h"

/* Posts `event`, and returns the time that it carries. */
static uint64_t stamp(struct evs_runtime *runtime, void (*event)(struct evs_runtime *))
{
    uint64_t now_ns = evs_rt_global_hold_time(runtime);
    event(runtime);
    evs_rt_global_release_time(runtime);
    return now_ns;
}

void evs_nonmoving_start_mark(struct evs_runtime *runtime)
{
    struct evs_runtime_gc *gc = &runtime->gc;
    pthread_mutex_lock(&runtime->lock);
    uint64_t now_ns = stamp(runtime, evs_post_conc_mark_begin);
    if (!gc->in_cycle)
        gc->cycle_started = (struct evs_gc_time){evs_clock_ns(CLOCK_THREAD_CPUTIME_ID), now_ns};
    gc->in_cycle = true;
    pthread_mutex_unlock(&runtime->lock);
}

void evs_nonmoving_end_mark(struct evs_runtime *runtime, uint32_t marked_objects)
{
    evs_post_conc_mark_end(runtime, marked_objects);
}

void evs_nonmoving_start_sync(struct evs_runtime *runtime)
{
    pthread_mutex_lock(&runtime->lock);
    runtime->gc.sync_started_ns = stamp(runtime, evs_post_conc_sync_begin);
    pthread_mutex_unlock(&runtime->lock);
}

void evs_nonmoving_end_sync(struct evs_runtime *runtime)
{
    struct evs_gc_stats *stats = &runtime->gc.stats;
    pthread_mutex_lock(&runtime->lock);
    uint64_t sync_ns = stamp(runtime, evs_post_conc_sync_end) - runtime->gc.sync_started_ns;
    stats->sync_ns += sync_ns;
    stats->max_sync_ns = evs_max(stats->max_sync_ns, sync_ns);
    evs_rt_report_sync(runtime, sync_ns);
    pthread_mutex_unlock(&runtime->lock);
}

void evs_nonmoving_start_sweep(struct evs_runtime *runtime)
{
    evs_post_conc_sweep_begin(runtime);
}

void evs_nonmoving_end_sweep(struct evs_runtime *runtime)
{
    struct evs_runtime_gc *gc = &runtime->gc;
    pthread_mutex_lock(&runtime->lock);
    uint64_t cycle_ns = stamp(runtime, evs_post_conc_sweep_end) - gc->cycle_started.elapsed_ns;
    if (gc->in_cycle) {
        gc->stats.concurrent.elapsed_ns += cycle_ns;
        gc->stats.concurrent.cpu_ns +=
            evs_clock_ns(CLOCK_THREAD_CPUTIME_ID) - gc->cycle_started.cpu_ns;
        gc->stats.max_concurrent_ns = evs_max(gc->stats.max_concurrent_ns, cycle_ns);
    }
    gc->in_cycle = false;
    pthread_mutex_unlock(&runtime->lock);
}

void evs_nonmoving_census(struct evs_runtime *runtime,
                          const struct evs_nonmoving_size_class *classes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        evs_post_nonmoving_heap_census(runtime, classes[i].block_bytes, classes[i].active_segments,
                                       classes[i].filled_segments, classes[i].live_blocks);
}
