/* The events that say what is running: the process, its capabilities and its tasks. */
#include <unistd.h>

#include "runtime/state.h"

enum {
    CAPSET_OF_PROCESS = 2,
    CAPSET_OF_CLOCK = 3
};

static uint64_t this_task(void)
{
    return (uint64_t)(uintptr_t)pthread_self();
}

static void post_main_task(struct evs_runtime *runtime)
{
    evs_post_task_create(runtime, (uintptr_t)runtime, 0, (uint64_t)getpid());
}

/* GHC's non-threaded runtime logs no task during initialisation. */
static bool has_main_task(const struct evs_runtime *runtime)
{
    return runtime->config.threaded || runtime->gc.init_end.passed;
}

void evs_rt_post_new_cap(struct evs_runtime *runtime, uint16_t number)
{
    evs_post_cap_create(runtime, number);
    evs_post_capset_assign_cap(runtime, EVS_PROCESS_CAPSET, number);
    evs_post_capset_assign_cap(runtime, EVS_CLOCK_CAPSET, number);
}

void evs_rt_post_startup(struct evs_runtime *runtime)
{
    const struct evs_runtime_config *config = &runtime->config;
    evs_post_capset_create(runtime, EVS_PROCESS_CAPSET, CAPSET_OF_PROCESS);
    evs_post_capset_create(runtime, EVS_CLOCK_CAPSET, CAPSET_OF_CLOCK);
    for (unsigned i = 0; i < runtime->cap_count; i++)
        evs_rt_post_new_cap(runtime, (uint16_t)i);

    uint64_t wall_ns = evs_clock_ns(CLOCK_REALTIME);
    evs_post_wall_clock_time(runtime, EVS_CLOCK_CAPSET, wall_ns / EVS_NS_PER_SECOND,
                             (uint32_t)(wall_ns % EVS_NS_PER_SECOND));
    evs_post_osprocess_pid(runtime, EVS_PROCESS_CAPSET, (uint32_t)getpid());
    evs_post_osprocess_ppid(runtime, EVS_PROCESS_CAPSET, (uint32_t)getppid());
    evs_post_rts_identifier(runtime, EVS_PROCESS_CAPSET, evs_buffer_string(&runtime->identifier));
    evs_post_program_args(runtime, EVS_PROCESS_CAPSET, evs_buffer_bytes(&runtime->arguments));
    evs_post_heap_info_ghc(runtime, EVS_PROCESS_CAPSET, (uint16_t)config->generations,
                           config->max_heap_bytes, config->alloc_area_bytes,
                           config->megablock_bytes, config->block_bytes);
    if (has_main_task(runtime))
        post_main_task(runtime);
    evs_rt_perf_post_names(runtime);
    evs_rt_ticky_post_definitions(runtime);
}

void evs_rt_post_phase_change(struct evs_runtime *runtime)
{
    if (has_main_task(runtime))
        evs_post_task_delete(runtime, (uintptr_t)runtime);
    post_main_task(runtime);
}

void evs_rt_post_teardown(struct evs_runtime *runtime)
{
    evs_post_task_delete(runtime, (uintptr_t)runtime);
    for (unsigned i = 0; i < runtime->cap_count; i++) {
        evs_post_capset_remove_cap(runtime, EVS_PROCESS_CAPSET, (uint16_t)i);
        evs_post_capset_remove_cap(runtime, EVS_CLOCK_CAPSET, (uint16_t)i);
        evs_post_cap_delete(runtime, (uint16_t)i);
    }
    evs_post_capset_delete(runtime, EVS_PROCESS_CAPSET);
    evs_post_capset_delete(runtime, EVS_CLOCK_CAPSET);
}

void evs_task_start(struct evs_cap *cap)
{
    struct evs_runtime *runtime = cap->runtime;
    struct evs_runtime_gc *gc = &runtime->gc;
    pthread_mutex_lock(&runtime->lock);
    gc->total_workers++;
    gc->workers++;
    gc->peak_workers = (unsigned)evs_max(gc->peak_workers, gc->workers);
    evs_post_task_create(runtime, this_task(), cap->number, evs_rt_kernel_thread());
    pthread_mutex_unlock(&runtime->lock);
}

void evs_task_end(struct evs_cap *cap)
{
    struct evs_runtime *runtime = cap->runtime;
    pthread_mutex_lock(&runtime->lock);
    runtime->gc.workers -= runtime->gc.workers > 0; /* a fork resets it */
    evs_post_task_delete(runtime, this_task());
    pthread_mutex_unlock(&runtime->lock);
}
