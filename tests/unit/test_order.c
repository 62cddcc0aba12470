/* Chunking, threads and disorder must never change what is read. */
#include <stdlib.h>

#include "support/random.h"
#include "support/transcript.h"
#include "support/unit.h"

enum disorder {
    STEPS_BACK,
    SHUFFLED,
    REVERSED,
    ALL_EQUAL,
    FEW_VALUES,
    OUTLIERS,
    ANY_64_BITS,
    DISORDERS
};

struct shape {
    unsigned caps, events, block_events; /* with no `block_events`, there are no blocks */
    enum disorder disorder;
    bool loose_bounds; /* markers give the first and last event's time, as simple tools write */
};

/* A made-up log, and what was put into it. */
struct made {
    struct evs_buffer log;
    struct transcript expected;
};

static uint64_t next_time(const struct shape *shape, uint64_t *clock_ns, uint64_t *seed)
{
    *clock_ns += random_between(seed, 0, 2000);
    switch (shape->disorder) {
    case STEPS_BACK:
        return *clock_ns - (random_next(seed) % 20 == 0 ? 3000 : 0);
    case SHUFFLED:
        return random_between(seed, 0, 5000000000);
    case REVERSED:
        return 5000000000 - *clock_ns;
    case ALL_EQUAL:
        return 7;
    case FEW_VALUES:
        return random_between(seed, 0, 3);
    case OUTLIERS:
        return random_next(seed) % 500 == 0 ? random_between(seed, 0, 1ULL << 38) : *clock_ns;
    default:
        return random_next(seed) % 50 == 0 ? UINT64_MAX : random_next(seed);
    }
}

static void add_event(struct made *made, uint16_t cap, uint64_t time_ns, uint64_t *seed)
{
    bool message = random_next(seed) % 4 == 0;
    size_t size = !message ? 4 : random_between(seed, 0, random_next(seed) % 3000 ? 40 : 65535);
    uint8_t *start = evs_buffer_room(&made->log, EVS_VARIABLE_HEAD_BYTES + size);

    assert_non_null(start);
    uint8_t *at = evs_store64(evs_store16(start, message ? EVS_USER_MSG : EVS_RUN_THREAD), time_ns);
    if (message)
        at = evs_store16(at, size);
    memset(at, 'a' + (int)(*seed % 26), size);
    size += (size_t)(at - start);
    struct line line = {
        time_ns, made->log.size,   digest_of((struct evs_bytes){start, size}), size, 1,
        cap,     evs_load16(start)};
    assert_true(EVS_PUSH(&made->expected.lines, line));
    made->log.size += size;
}

static void add_block(struct made *made, const struct shape *shape, uint16_t cap,
                      uint64_t *clock_ns, uint64_t *seed)
{
    size_t marker = made->log.size, count = random_between(seed, 0, shape->block_events);
    uint64_t first_ns = count > 0 ? UINT64_MAX : 0, last_ns = 0;

    evs_buffer_append(&made->log, (uint8_t[EVS_BLOCK_MARKER_BYTES]){0}, EVS_BLOCK_MARKER_BYTES);
    for (size_t i = 0; i < count; i++) {
        uint64_t time_ns = next_time(shape, clock_ns, seed);
        add_event(made, cap, time_ns, seed);
        first_ns = shape->loose_bounds && i > 0 ? first_ns : evs_min(first_ns, time_ns);
        last_ns = shape->loose_bounds ? time_ns : evs_max(last_ns, time_ns);
    }
    uint8_t *at = evs_store64(evs_store16(made->log.data + marker, EVS_BLOCK_MARKER), first_ns);
    evs_store16(evs_store64(evs_store32(at, made->log.size - marker), last_ns), cap);
}

static struct made make_log(struct shape shape, uint64_t seed)
{
    struct made made = {load_log(RECORDED "killed-early.eventlog"), {.verdict = EVS_END}};
    uint64_t clocks_ns[129];

    for (size_t i = 0; i < EVS_COUNT_OF(clocks_ns); i++)
        clocks_ns[i] = 100000;
    while (made.expected.lines.count < shape.events) {
        unsigned cap = random_between(&seed, 0, shape.caps);
        if (shape.block_events == 0)
            add_event(&made, EVS_NO_CAP, next_time(&shape, clocks_ns, &seed), &seed);
        else
            add_block(&made, &shape, cap < shape.caps ? cap : EVS_NO_CAP, &clocks_ns[cap], &seed);
    }
    evs_buffer_puts(&made.log, "\xff\xff");
    return made;
}

static void assert_read(const char *path, struct evs_log_options options, enum evs_order order,
                        const struct transcript *expected)
{
    struct transcript read = read_with(path, options, order, false);
    assert_same_transcript(&read, expected);
    transcript_free(&read);
}

static void assert_sorts(struct shape shape, uint64_t seed)
{
    struct made made = make_log(shape, seed);
    const char *path = scratch_log(evs_buffer_bytes(&made.log));
    struct evs_log_options small = {.jobs = random_between(&seed, 1, 5),
                                    .piece_bytes = random_between(&seed, 200, 5000)};

    assert_read(path, small, EVS_FILE_ORDER, &made.expected);
    transcript_sort(&made.expected);
    assert_read(path, (struct evs_log_options){0}, EVS_TIME_ORDER, &made.expected);
    assert_read(path, small, EVS_TIME_ORDER, &made.expected);
    small.sort_budget_bytes = 20 * small.piece_bytes; /* several rounds on disk */
    assert_read(path, small, EVS_TIME_ORDER, &made.expected);
    transcript_free(&made.expected);
    evs_buffer_free(&made.log);
}

TEST(time_order_is_a_stable_sort_under_any_disorder)
{
    for (int disorder = 0; disorder < DISORDERS; disorder++) {
        assert_sorts((struct shape){2, 8000, 3000, disorder, false}, disorder);
        assert_sorts((struct shape){128, 24000, 200, disorder, false}, disorder + 100);
        assert_sorts((struct shape){128, 3000, 3, disorder, false}, disorder + 200);
    }
}

TEST(blocks_may_be_missing_or_have_loose_bounds)
{
    for (int disorder = 0; disorder < ANY_64_BITS; disorder++) {
        assert_sorts((struct shape){0, 4000, 0, disorder, false}, disorder);
        assert_sorts((struct shape){4, 8000, 300, disorder, true}, disorder + 300);
    }
}

TEST(any_chunking_and_any_jobs_give_the_same_events)
{
    static const char *const logs[] = {RECORDED "ghc96-leak-hi.eventlog",
                                       RECORDED "ghc96-time-and-heap.eventlog",
                                       RECORDED "healthy-par.eventlog"};
    static const size_t chunks[] = {1, 7, 100, 5000};

    for (size_t i = 0; i < EVS_COUNT_OF(logs); i++) {
        struct evs_buffer log = load_log(logs[i]);
        struct transcript whole = decode_in_chunks(evs_buffer_bytes(&log), SIZE_MAX, 0);
        assert_true(whole.lines.count > 1000);
        for (size_t k = 0; k < EVS_COUNT_OF(chunks); k++) {
            struct transcript chunked = decode_in_chunks(evs_buffer_bytes(&log), chunks[k], k);
            assert_same_transcript(&chunked, &whole);
            transcript_free(&chunked);
            struct evs_log_options options = {.jobs = 1 << k, .piece_bytes = 61 + chunks[k] * 3};
            assert_read(logs[i], options, EVS_FILE_ORDER, &whole);
        }
        transcript_free(&whole);
        evs_buffer_free(&log);
    }
}

TEST(a_window_takes_exactly_the_events_inside_it)
{
    struct made made = make_log((struct shape){4, 8000, 500, STEPS_BACK, false}, 1);
    struct evs_log_options options = {.piece_bytes = 1000};
    struct evs_log *log;
    uint64_t seed = 2;

    assert_int_equal(evs_log_open(scratch_log(evs_buffer_bytes(&made.log)), &options, &log, NULL),
                     EVS_OK);
    for (int trial = 0; trial < 20; trial++) {
        uint64_t a_ns = made.expected.lines.items[random_next(&seed) % 8000].time_ns;
        uint64_t b_ns = made.expected.lines.items[random_next(&seed) % 8000].time_ns;
        struct evs_window window = {evs_min(a_ns, b_ns), evs_max(a_ns, b_ns)};
        struct evs_query query = {.order = trial % 2, .window = &window};
        struct evs_pass *pass;
        struct evs_batch batch;
        size_t expected = 0, found = 0;

        for (size_t i = 0; i < made.expected.lines.count; i++)
            expected += made.expected.lines.items[i].time_ns >= window.from_ns &&
                        made.expected.lines.items[i].time_ns <= window.until_ns;
        evs_types_add_events(&query.types);
        assert_int_equal(evs_pass_begin(log, &query, &pass, NULL), EVS_OK);
        while (evs_pass_next(pass, &batch, NULL) == EVS_OK)
            found += batch.count;
        evs_pass_end(pass);
        assert_int_equal(found, expected);
    }
    assert_int_equal(evs_log_facts(log)->tally.count, made.expected.lines.count);
    evs_log_close(log);
    transcript_free(&made.expected);
    evs_buffer_free(&made.log);
}

static void skip_batches(struct evs_pass *pass, size_t most)
{
    struct evs_batch batch;

    while (most > 0 && evs_pass_next(pass, &batch, NULL) == EVS_OK)
        most--;
}

/* A kept log takes its index from a pass in file order, if that is whole. */
TEST(passes_in_file_order_never_spoil_time_order)
{
    struct made made = make_log((struct shape){4, 8000, 500, STEPS_BACK, false}, 3);
    const char *path = scratch_log(evs_buffer_bytes(&made.log));
    struct evs_query query = {0};

    transcript_sort(&made.expected);
    evs_types_add_events(&query.types);
    for (unsigned way = 0; way < 4; way++) {
        bool is_whole = way % 2, stays_open = way / 2;
        struct evs_pass *earlier, *pass;
        struct evs_log *log;
        struct evs_batch batch;
        size_t count = 0;

        assert_int_equal(
            evs_log_open(path, &(struct evs_log_options){.piece_bytes = 1000}, &log, NULL), EVS_OK);
        assert_int_equal(evs_log_keep(log, NULL), EVS_OK);
        query.order = EVS_FILE_ORDER;
        assert_int_equal(evs_pass_begin(log, &query, &earlier, NULL), EVS_OK);
        skip_batches(earlier, is_whole ? SIZE_MAX : 5);
        if (!stays_open)
            evs_pass_end(earlier);
        query.order = EVS_TIME_ORDER;
        assert_int_equal(evs_pass_begin(log, &query, &pass, NULL), EVS_OK);
        if (stays_open) {
            skip_batches(earlier, SIZE_MAX);
            evs_pass_end(earlier);
        }
        while (evs_pass_next(pass, &batch, NULL) == EVS_OK)
            for (size_t i = 0; i < batch.count; i++) {
                assert_true(count < made.expected.lines.count);
                assert_int_equal(batch.events[i].offset, made.expected.lines.items[count++].offset);
            }
        assert_int_equal(count, made.expected.lines.count);
        evs_pass_end(pass);
        evs_log_close(log);
    }
    transcript_free(&made.expected);
    evs_buffer_free(&made.log);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(time_order_is_a_stable_sort_under_any_disorder),
        cmocka_unit_test(blocks_may_be_missing_or_have_loose_bounds),
        cmocka_unit_test(any_chunking_and_any_jobs_give_the_same_events),
        cmocka_unit_test(passes_in_file_order_never_spoil_time_order),
        cmocka_unit_test(a_window_takes_exactly_the_events_inside_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
