/*
 * Writes a synthetic log of an unusual shape, so that no fast path of the reader is a special case.
 *
 *     shaped_log SHAPE PERCENT OUT      100 percent is about 100 MB, or as the shape says
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <evscope/runtime.h>

#define CAPS 4
#define BY_CLOSURE_TYPE 7
#define BY_INFO_TABLE 8

struct run {
    struct evs_runtime *runtime;
    uint64_t now_ns, random;
};

static uint64_t below(struct run *run, uint64_t bound)
{
    run->random = run->random * 6364136223846793005ULL + 1442695040888963407ULL;
    return (run->random >> 24) % bound;
}

static uint64_t tick(void *state)
{
    struct run *run = state;
    return run->now_ns += 50 + below(run, 400);
}

static struct evs_cap *any_cap(struct run *run)
{
    return evs_runtime_cap(run->runtime, below(run, CAPS));
}

static void post_censuses(struct run *run, uint32_t breakdown, const char *prefix, uint64_t bands,
                          uint64_t censuses)
{
    evs_post_heap_prof_begin(run->runtime, 0, 100000000, breakdown, "", "", "", "", "", "", "");
    for (uint64_t census = 0; census < censuses; census++) {
        run->now_ns += 100000000;
        evs_post_heap_prof_sample_begin(run->runtime, 0);
        for (uint64_t band = census % 25; band < bands; band += 25) {
            char label[64];
            snprintf(label, sizeof label, "%s%" PRIx64, prefix, 0x400000 + 32 * band);
            evs_post_heap_prof_sample_string(run->runtime, 0, 16 + below(run, 1000 + band), label);
        }
        evs_post_heap_prof_sample_end(run->runtime, 0);
    }
}

/* 50,000 bands in 2,000 censuses, each of which has one band in 25. */
static void heap_profile(struct run *run, uint64_t percent)
{
    post_censuses(run, BY_CLOSURE_TYPE, "Con", 50000, 20 * percent);
}

/* 500,000 of them. */
static void info_tables(struct run *run, uint64_t percent)
{
    for (uint64_t table = 0; table < 5000 * percent; table++) {
        char name[32], module[32], place[64];
        snprintf(name, sizeof name, "sat_s%" PRIx64 "_info", table);
        snprintf(module, sizeof module, "App.Module%" PRIu64, table / 500);
        snprintf(place, sizeof place, "src/App/Module%" PRIu64 ".hs:%" PRIu64 ":1-40", table / 500,
                 table % 500);
        evs_post_ipe(run->runtime, 0x400000 + 32 * table, name, "15", "Map Text [Int]", "go",
                     module, place);
    }
    post_censuses(run, BY_INFO_TABLE, "0x", 500 * percent, 50);
}

static void messages(struct run *run, uint64_t percent)
{
    static const char text[] = "cache miss for key 8f3a in shard 12; fetched from the origin "
                               "after 2 tries, with 48211 bytes in the reply";

    for (uint64_t i = 0; i < 14000 * percent; i++)
        evs_post_user_msg(any_cap(run), text + below(run, sizeof text - 10));
}

static void post_short_thread(struct run *run, uint32_t thread)
{
    struct evs_cap *cap = any_cap(run);

    evs_post_create_thread(cap, thread);
    evs_post_run_thread(cap, thread);
    evs_post_stop_thread(cap, thread, EVS_STOP_FINISHED, 0);
}

/* About six events each. */
static void tiny_blocks(struct run *run, uint64_t percent)
{
    for (uint32_t thread = 1; thread <= 17000 * percent; thread++) {
        post_short_thread(run, thread);
        if (thread % (2 * CAPS) == 0)
            evs_runtime_flush_log(run->runtime);
    }
}

/* Five million. */
static void threads(struct run *run, uint64_t percent)
{
    for (uint32_t thread = 1; thread <= 50000 * percent; thread++)
        post_short_thread(run, thread);
}

static const struct {
    const char *name;
    void (*post)(struct run *run, uint64_t percent);
} shapes[] = {
    {"heap-profile", heap_profile}, {"info-tables", info_tables}, {"messages", messages},
    {"tiny-blocks", tiny_blocks},   {"threads", threads},
};

static int write_log(void (*post)(struct run *, uint64_t), uint64_t percent, const char *path)
{
    struct run run = {0};
    struct evs_runtime_config config = {
        .name = "synthetic-" EVS_VERSION_STRING, .caps = CAPS, .now_ns = tick, .context = &run};
    struct evs_error error;
    enum evs_status status = evs_runtime_open(&config, &run.runtime, &error);

    if (status == EVS_OK)
        status = evs_runtime_log_to_file(run.runtime, path, &error);
    if (status == EVS_OK)
        post(&run, percent);
    if (evs_runtime_close(run.runtime, &error) == EVS_OK && status == EVS_OK)
        return 0;
    fprintf(stderr, "shaped_log: %s\n", error.message);
    return 2;
}

int main(int count, char **arguments)
{
    for (size_t i = 0; count == 4 && i < sizeof shapes / sizeof *shapes; i++)
        if (strcmp(arguments[1], shapes[i].name) == 0)
            return write_log(shapes[i].post, strtoul(arguments[2], NULL, 10), arguments[3]);
    fputs("usage: shaped_log SHAPE PERCENT OUT\n", stderr);
    return 2;
}
