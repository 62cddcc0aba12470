/*
 * Writes the log of an imaginary server with any number of capabilities, on a simulated clock:
 * threads, spans, sparks, markers and parallel collections. The same arguments give the same run.
 *
 *     synthetic_log CAPS [SECONDS] [+RTS -olFILE -s ...]
 *
 * A capability logs about 1.5 MB per simulated second.
 */
#include <stdio.h>
#include <stdlib.h>

#include <evscope/runtime.h>

#define MICROSECONDS 1000ULL
#define MILLISECONDS 1000000ULL
#define MIB (1ULL << 20)
#define NURSERY_BYTES (4 * MIB)

struct simulation {
    struct evs_runtime *runtime;
    unsigned caps;
    uint64_t now_ns, random;
    uint32_t last_thread;
    uint64_t old_bytes;
    struct evs_spark_counts sparks[EVS_MAX_RUNTIME_CAPS];
};

static uint64_t read_clock(void *simulation)
{
    return ((struct simulation *)simulation)->now_ns;
}

static uint64_t between(struct simulation *sim, uint64_t least, uint64_t most)
{
    sim->random = sim->random * 6364136223846793005ULL + 1442695040888963407ULL;
    return least + (sim->random >> 24) % (most - least + 1);
}

static void spend(struct simulation *sim, uint64_t least_us, uint64_t most_us)
{
    sim->now_ns += between(sim, least_us * MICROSECONDS, most_us * MICROSECONDS);
}

static void serve_request(struct simulation *sim, struct evs_cap *cap, unsigned number)
{
    static const char *const labels[] = {"GET /users", "GET /orders", "POST /orders"};
    static const enum evs_stop_status waits[] = {EVS_STOP_MVAR, EVS_STOP_STM, EVS_STOP_READ};
    uint32_t thread = ++sim->last_thread;
    uint64_t kind = between(sim, 0, 2);

    evs_post_create_thread(cap, thread);
    evs_post_thread_label(cap, thread, labels[kind]);
    spend(sim, 1, 3);
    evs_post_run_thread(cap, thread);
    evs_post_user_msg(cap, "START request");
    spend(sim, 10, 60);
    evs_post_user_msg(cap, "START db");
    evs_post_stop_thread(cap, thread, waits[kind], 0);
    spend(sim, 5, between(sim, 0, 99) == 0 ? 900 : 40);
    evs_post_thread_wakeup(cap, thread, (uint16_t)number);
    spend(sim, 1, 3);
    evs_post_run_thread(cap, thread);
    evs_post_user_msg(cap, "STOP db");
    spend(sim, 20, 150);
    evs_post_user_msg(cap, "STOP request");
    evs_post_stop_thread(cap, thread, EVS_STOP_FINISHED, 0);

    evs_gc_add_allocated(cap, between(sim, 20000, 120000));
    sim->sparks[number].created += 4;
    sim->sparks[number].converted += 4 - kind;
    sim->sparks[number].fizzled += kind;
}

/* Each capability lives through the same stretch in turn. Higher ones are idler. */
static void mutate(struct simulation *sim)
{
    uint64_t start_ns = sim->now_ns, end_ns = start_ns + between(sim, 6, 12) * MILLISECONDS;
    for (unsigned i = 0; i < sim->caps; i++) {
        struct evs_cap *cap = evs_runtime_cap(sim->runtime, i);
        for (sim->now_ns = start_ns; sim->now_ns + 1200 * MICROSECONDS < end_ns;) {
            serve_request(sim, cap, i);
            spend(sim, 0, 200 * i / sim->caps);
        }
    }
    sim->now_ns = end_ns;
}

static void collect(struct simulation *sim, bool major)
{
    struct evs_cap *leader = evs_runtime_cap(sim->runtime, between(sim, 0, sim->caps - 1));
    (sim->caps > 1 ? evs_post_request_par_gc : evs_post_request_seq_gc)(leader);
    spend(sim, 5, 80);
    evs_gc_start(leader);

    uint64_t start_ns = sim->now_ns, pause_us = major ? between(sim, 8000, 20000) : 600;
    for (unsigned i = 0; i < sim->caps; i++) {
        struct evs_cap *helper = evs_runtime_cap(sim->runtime, i);
        if (helper != leader) {
            sim->now_ns = start_ns;
            spend(sim, 1, 20);
            evs_gc_start_helping(helper);
            spend(sim, pause_us / 3, pause_us - 20);
            evs_gc_end_helping(helper);
        }
    }
    sim->now_ns = start_ns;
    spend(sim, pause_us, pause_us + 200);

    uint64_t survivors = between(sim, 20000, 90000) * sim->caps;
    sim->old_bytes = major ? sim->old_bytes * 2 / 3 : sim->old_bytes + survivors;
    uint64_t copied = major ? sim->old_bytes : survivors;
    struct evs_gc_result result = {
        .generation = major,
        .live_bytes = sim->old_bytes,
        .copied_bytes = copied,
        .slop_bytes = between(sim, 10000, 60000),
        .heap_bytes = (2 * sim->old_bytes / MIB + 1) * MIB + sim->caps * NURSERY_BYTES,
        .gc_threads = sim->caps,
        .par_max_bytes = copied * 3 / (2 * sim->caps + 1),
        .par_balanced_bytes = copied * between(sim, 60, 90) / 100,
    };
    evs_gc_end(leader, &result);
    for (unsigned i = 0; i < sim->caps; i++)
        evs_gc_count_sparks(evs_runtime_cap(sim->runtime, i), &sim->sparks[i]);
}

static void simulate(struct simulation *sim, uint64_t length_ns)
{
    spend(sim, 300, 500);
    evs_runtime_end_init(sim->runtime);
    for (unsigned round = 1; sim->now_ns < length_ns; round++) {
        if (round % 50 == 1) {
            char marker[32];
            snprintf(marker, sizeof marker, "wave %u", round / 50);
            evs_post_user_marker(evs_runtime_cap(sim->runtime, 0), marker);
        }
        mutate(sim);
        collect(sim, round % 20 == 0);
    }
    evs_runtime_start_exit(sim->runtime);
    collect(sim, true);
}

int main(int count, char **arguments)
{
    static struct simulation sim = {.old_bytes = 8 * MIB};
    sim.caps = count > 1 ? (unsigned)strtoul(arguments[1], NULL, 10) : 0;
    double seconds = count > 2 && arguments[2][0] != '+' ? strtod(arguments[2], NULL) : 1;
    if (sim.caps == 0 || !(seconds > 0 && seconds < 1e6)) {
        fprintf(stderr, "usage: synthetic_log CAPS [SECONDS] [+RTS -olFILE -s ...]\n");
        return 2;
    }

    struct evs_runtime_config config = {.name = "synthetic-" EVS_VERSION_STRING,
                                        .arguments = arguments,
                                        .options = "-l",
                                        .read_rts_arguments = true,
                                        .threaded = true,
                                        .caps = sim.caps,
                                        .generations = 2,
                                        .alloc_area_bytes = NURSERY_BYTES,
                                        .now_ns = read_clock,
                                        .context = &sim};
    struct evs_error error;
    if (evs_runtime_open(&config, &sim.runtime, &error) == EVS_OK) {
        simulate(&sim, (uint64_t)(seconds * 1e9));
        if (evs_runtime_close(sim.runtime, &error) == EVS_OK)
            return 0;
    }
    fprintf(stderr, "synthetic_log: %s\n", error.message);
    return 2;
}
