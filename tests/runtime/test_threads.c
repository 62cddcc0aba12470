/* Built with ThreadSanitizer: everything that may happen at once does. */
#define EVS_TICKY
#include <pthread.h>
#include <time.h>

#include <evscope/runtime.h>

#include "base/bytes.h"
#include "format/schema.h"
#include "support/unit.h"

#define THREADS 4
#define ROUNDS 10
#define POSTS 3000

static struct evs_runtime *runtime;
static struct evs_ticky_closure closure = {.name = "shared"};
static unsigned arrivals, finished;

/* The sink's calls never overlap, so these need no lock. */
static uint64_t counts[EVS_SCHEMA_IDS], sampled_entries, bad_blocks;

static int check_block(void *unused, const void *data, size_t size)
{
    const uint8_t *at = data, *end = at + size;
    if (evs_load16(at) != EVS_BLOCK_MARKER)
        return unused != NULL;
    uint64_t earliest_ns = evs_load64(at + 2), latest_ns = evs_load64(at + 14);
    bad_blocks += evs_load32(at + 10) != size;
    for (at += EVS_BLOCK_MARKER_BYTES; at < end;) {
        uint16_t id = evs_load16(at), payload = evs_spec_size(evs_spec_of(id));
        bad_blocks += evs_load64(at + 2) < earliest_ns || evs_load64(at + 2) > latest_ns;
        earliest_ns = evs_load64(at + 2);
        counts[id]++;
        sampled_entries += id == EVS_TICKY_COUNTER_SAMPLE ? evs_load64(at + 18) : 0;
        at += payload == EVS_VARIABLE_SIZE ? 12 + evs_load16(at + 10) : 10 + payload;
    }
    bad_blocks += at != end;
    return 0;
}

static const struct evs_log_sink sink = {.write = check_block};

/* macOS has no pthread_barrier_t. */
static void meet(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static pthread_cond_t all_here = PTHREAD_COND_INITIALIZER;
    pthread_mutex_lock(&lock);
    unsigned meeting = arrivals++ / THREADS;
    pthread_cond_broadcast(&all_here);
    while (arrivals / THREADS == meeting)
        pthread_cond_wait(&all_here, &lock);
    pthread_mutex_unlock(&lock);
}

static void collect_together(struct evs_cap *cap, bool leads)
{
    meet();
    (leads ? evs_gc_start : evs_gc_start_helping)(cap);
    if (!leads)
        evs_gc_end_helping(cap);
    meet();
    if (leads)
        evs_gc_end(cap, &(struct evs_gc_result){.gc_threads = THREADS});
    meet();
}

static void *mutate(void *cap)
{
    struct evs_cap *global = evs_runtime_cap(runtime, EVS_NO_CAP);
    evs_task_start(cap);
    for (unsigned round = 0; round < ROUNDS; round++) {
        for (uint32_t i = 0; i < POSTS; i++) {
            evs_post_run_thread(cap, i);
            evs_gc_add_allocated(cap, 8);
            EVS_TICK(i % 2 ? cap : global, HEAP_CHK_ctr);
            EVS_TICK_ENTRY(cap, &closure);
            if (i % 10 == 0)
                evs_post_log_msg(global, "from any thread");
        }
        collect_together(cap, cap == evs_runtime_cap(runtime, round % THREADS));
        evs_gc_count_sparks(cap, &(struct evs_spark_counts){.created = round});
    }
    evs_task_end(cap);
    __atomic_fetch_add(&finished, 1, __ATOMIC_RELAXED);
    return NULL;
}

static void observe(bool restart)
{
    struct evs_gc_stats stats;
    struct evs_log_losses losses;
    evs_gc_get_stats(runtime, &stats);
    evs_gc_thread_time(evs_runtime_cap(runtime, 0));
    evs_ticky_count(runtime, EVS_TICKY_HEAP_CHK_ctr);
    evs_runtime_log_losses(runtime, &losses);
    evs_nonmoving_start_mark(runtime);
    evs_nonmoving_end_sweep(runtime);
    evs_runtime_flush_log(runtime);
    if (restart) {
        assert_int_equal(evs_runtime_stop_log(runtime, NULL), EVS_OK);
        assert_int_equal(evs_runtime_log_to_sink(runtime, &sink, NULL), EVS_OK);
    }
    nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
}

static void run(const char *options, bool restart)
{
    struct evs_runtime_config config = {
        .options = options, .caps = THREADS - 1, .buffer_bytes = 1, .sink = &sink};
    memset(counts, 0, sizeof counts);
    sampled_entries = finished = 0;
    assert_int_equal(evs_runtime_open(&config, &runtime, NULL), EVS_OK);

    pthread_t threads[THREADS];
    for (unsigned i = 0; i < THREADS; i++) {
        struct evs_cap *cap = evs_runtime_cap(runtime, i);
        if (!cap)
            assert_int_equal(evs_runtime_add_cap(runtime, &cap, NULL), EVS_OK);
        assert_int_equal(pthread_create(&threads[i], NULL, mutate, cap), 0);
    }
    while (__atomic_load_n(&finished, __ATOMIC_RELAXED) < THREADS)
        observe(restart);
    for (unsigned i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);

    struct evs_gc_stats stats;
    evs_gc_get_stats(runtime, &stats);
    assert_int_equal(stats.allocated_bytes, 8 * THREADS * ROUNDS * POSTS);
    assert_int_equal(evs_ticky_count(runtime, EVS_TICKY_HEAP_CHK_ctr), THREADS * ROUNDS * POSTS);
    assert_int_equal(evs_runtime_close(runtime, NULL), EVS_OK);
    assert_int_equal(sampled_entries, THREADS * ROUNDS * POSTS);
    assert_int_equal(bad_blocks, 0);
}

TEST(nothing_is_lost_while_others_flush_and_sample)
{
    run("-lT -i0.001 --eventlog-flush-interval=0.001", false);
    assert_int_equal(counts[EVS_RUN_THREAD], THREADS * ROUNDS * POSTS);
    assert_int_equal(counts[EVS_LOG_MSG], THREADS * ROUNDS * POSTS / 10);
    assert_int_equal(counts[EVS_GC_END], THREADS * ROUNDS);
    assert_int_equal(counts[EVS_TICKY_COUNTER_DEF], 1);
}

TEST(the_log_restarts_while_others_post)
{
    run("-lT -i0.001", true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_is_lost_while_others_flush_and_sample),
        cmocka_unit_test(the_log_restarts_while_others_post),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
