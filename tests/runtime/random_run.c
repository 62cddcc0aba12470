/* random_run SEED +RTS ...: a run of a random runtime. Odd seeds use the real clock. */
#include <stdio.h>
#include <stdlib.h>

#include <evscope/runtime.h>

#include "support/random.h"

#define MOST_CAPS 9

static uint64_t seed, now_ns;
static struct evs_runtime *runtime;
static struct evs_runtime_config config;
static struct evs_spark_counts sparks[MOST_CAPS];

static uint64_t up_to(uint64_t most)
{
    return random_between(&seed, 0, most);
}

/* Of every size, from bytes to gigabytes. */
static uint64_t some_bytes(void)
{
    return up_to(1ULL << up_to(33));
}

static uint64_t read_clock(void *unused)
{
    (void)unused;
    return now_ns += up_to(1ULL << up_to(22));
}

static void mutate(unsigned number)
{
    static uint32_t thread;
    struct evs_cap *cap = evs_runtime_cap(runtime, number);
    evs_post_create_thread(cap, ++thread);
    evs_post_run_thread(cap, thread);
    evs_post_user_msg(cap, "working");
    evs_post_stop_thread(cap, thread, EVS_STOP_FINISHED, 0);
    evs_gc_add_allocated(cap, some_bytes());

    struct evs_spark_counts *counts = &sparks[number];
    uint64_t *fates[] = {&counts->converted, &counts->collected, &counts->fizzled};
    uint64_t made = up_to(1000);
    counts->created += made;
    *fates[up_to(2)] += made;
    counts->dud += up_to(10);
    counts->overflowed += up_to(10);
}

static void finish_cycle(void)
{
    evs_nonmoving_end_mark(runtime, (uint32_t)up_to(1000));
    if (config.threaded) {
        evs_nonmoving_start_sync(runtime);
        evs_nonmoving_start_mark(runtime);
        evs_nonmoving_end_mark(runtime, 0);
        evs_nonmoving_end_sync(runtime);
    }
    evs_nonmoving_start_sweep(runtime);
    evs_nonmoving_end_sweep(runtime);
    evs_nonmoving_census(runtime, &(struct evs_nonmoving_size_class){16, 1, 2, 3}, 1);
}

static void collect(void)
{
    struct evs_cap *leader = evs_runtime_cap(runtime, (unsigned)up_to(config.caps - 1));
    struct evs_gc_result result = {.generation = (unsigned)up_to(config.generations - 1),
                                   .gc_threads = 1};
    uint64_t *sizes[] = {&result.allocated_bytes,     &result.live_bytes,
                         &result.copied_bytes,        &result.slop_bytes,
                         &result.fragmentation_bytes, &result.blocks_bytes};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        *sizes[i] = some_bytes();

    evs_gc_start(leader);
    for (unsigned i = 0; i < config.caps; i++) {
        struct evs_cap *helper = evs_runtime_cap(runtime, i);
        if (helper != leader && up_to(2) == 0) {
            evs_gc_start_helping(helper);
            evs_gc_end_helping(helper);
            result.gc_threads++;
            result.par_max_bytes = up_to(result.copied_bytes);
            result.par_balanced_bytes = up_to(result.copied_bytes);
        }
    }
    bool starts_cycle = config.nonmoving && result.generation == config.generations - 1;
    if (starts_cycle)
        evs_nonmoving_start_mark(runtime);
    evs_gc_end(leader, &result);
    if (starts_cycle)
        finish_cycle();
}

static void run(void)
{
    evs_runtime_end_init(runtime);
    for (uint64_t rounds = 1 + up_to(60); rounds > 0; rounds--) {
        struct evs_cap *added;
        if (config.threaded && config.caps < MOST_CAPS && up_to(30) == 0)
            config.caps += evs_runtime_add_cap(runtime, &added, NULL) == EVS_OK;
        mutate((unsigned)up_to(config.caps - 1));
        if (up_to(5) == 0)
            evs_runtime_flush_log(runtime);
        collect();
    }
    mutate(0);
    evs_runtime_start_exit(runtime);
    if (up_to(1))
        collect();
    for (unsigned i = 0; i < config.caps && config.threaded; i++)
        evs_gc_count_sparks(evs_runtime_cap(runtime, i), &sparks[i]);
}

int main(int count, char **arguments)
{
    seed = count > 1 ? strtoull(arguments[1], NULL, 10) : 0;
    config = (struct evs_runtime_config){.name = "random",
                                         .arguments = arguments,
                                         .read_rts_arguments = true,
                                         .now_ns = seed % 2 ? NULL : read_clock};
    config.threaded = up_to(3) > 0;
    config.caps = config.threaded ? 1 + (unsigned)up_to(5) : 1;
    config.generations = 1 + (unsigned)up_to(3);
    config.nonmoving = config.generations > 1 && up_to(2) == 0;

    struct evs_error error;
    if (evs_runtime_open(&config, &runtime, &error) == EVS_OK) {
        run();
        if (evs_runtime_close(runtime, &error) == EVS_OK)
            return 0;
    }
    fprintf(stderr, "%s\n", error.message);
    return 2;
}
