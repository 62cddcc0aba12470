/* However an index divides a log, and however many threads read the segments, the answers stay. */
#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "engine/index.h"
#include "evscope/analysis.h"
#include "io/index_file.h"
#include "support/harm.h"
#include "support/random.h"
#include "support/unit.h"

#define SMALL_LOG_BYTES (120U << 10)
#define MOST_SEGMENTS 60

/* Those that follow the model, with all their rows. */
static const struct {
    const char *name, *options[3];
} questions[] = {
    {"summary", {NULL}},         {"gc", {"top=20", NULL}},   {"threads", {"top=0", NULL}},
    {"sparks", {"top=0", NULL}}, {"spans", {"top=9", NULL}}, {"check", {NULL}},
};

/* INDEX_ROUNDS=20 tries harder, and on the large logs too. */
static unsigned long rounds_asked(void)
{
    const char *asked = getenv("INDEX_ROUNDS");

    return asked ? strtoul(asked, NULL, 10) : 0;
}

static struct evs_buffer answers(const char *path, unsigned jobs, struct evs_window window,
                                 bool expects_index)
{
    struct evs_buffer all = {0};
    struct evs_input *input = NULL;
    struct evs_error error;

    if (evs_input_open(path, jobs, &input, &error) != EVS_OK)
        return all;
    assert_int_equal(evs_log_facts(input->log)->has_index, expects_index);
    for (size_t i = 0; i < EVS_COUNT_OF(questions); i++) {
        char *json = NULL;
        bool is_done = evs_ask(input, questions[i].name, window.from_ns, window.until_ns,
                               questions[i].options, &json, &error) == EVS_OK;
        evs_buffer_printf(&all, "%s: %s\n%s", questions[i].name, is_done ? json : error.message,
                          evs_input_warnings(input));
        free(json);
    }
    evs_input_close(input);
    return all;
}

/* Returns how many checkpoints it has. */
static size_t write_index(const char *path, const char *index_path, uint64_t checkpoint_stride)
{
    struct evs_input input;
    struct evs_output *output = NULL;
    struct evs_input_options options = {.log.ignores_index = true};

    assert_int_equal(evs_input_begin_path(&input, path, &options, NULL), EVS_OK);
    assert_int_equal(evs_output_open(index_path, &(struct evs_output_options){0}, &output, NULL),
                     EVS_OK);
    assert_int_equal(evs_index_begin(&input, NULL), EVS_OK);
    assert_int_equal(evs_index_finish(&input, checkpoint_stride, NULL, 0, output, NULL), EVS_OK);
    assert_int_equal(evs_output_commit(output, NULL), EVS_OK);
    size_t count = evs_log_checkpoints(input.log)->all.count;
    evs_output_close(output);
    evs_input_end(&input);
    return count;
}

static void assert_same_text(struct evs_buffer *found, struct evs_buffer *expected,
                             const char *trial)
{
    const char *ours = evs_buffer_string(found), *theirs = evs_buffer_string(expected);
    size_t line = 0, at = 0;

    for (; ours[at] && ours[at] == theirs[at]; at++)
        if (ours[at] == '\n')
            line = at + 1;
    if (ours[at] != theirs[at])
        fail_msg("%s\nwith an index: %.400s\nwithout: %.400s", trial, ours + line, theirs + line);
    evs_buffer_free(found);
    evs_buffer_free(expected);
}

static size_t try_log(const char *name, struct evs_bytes log, const struct transcript *events,
                      uint64_t seed)
{
    const char *path = scratch_log(log);
    uint64_t last_ns = 0, stops = 0, first_seed = seed;
    char index_path[4096], trial[4200];

    for (size_t i = 0; i < events->lines.count; i++) {
        last_ns = evs_max(last_ns, events->lines.items[i].time_ns);
        stops += events->lines.items[i].type == EVS_STOP_THREAD ||
                 events->lines.items[i].type == EVS_GC_END;
    }
    uint64_t from_ns = random_between(&seed, 0, last_ns);
    struct evs_window windows[] = {EVS_ALL_TIME,
                                   {from_ns, random_between(&seed, from_ns, last_ns)}};
    struct evs_buffer expected[] = {answers(path, 1, windows[0], false),
                                    answers(path, 1, windows[1], false)};
    if (expected[0].size == 0) /* its header is gone */
        return 0;

    snprintf(index_path, sizeof index_path, "%s" EVS_INDEX_SUFFIX, path);
    size_t count =
        write_index(path, index_path, 1 + stops / random_between(&seed, 3, MOST_SEGMENTS));
    struct evs_buffer found[] = {answers(path, random_between(&seed, 2, 5), windows[0], true),
                                 answers(path, random_between(&seed, 1, 3), windows[1], true)};
    unlink(index_path);
    for (size_t i = 0; i < EVS_COUNT_OF(windows); i++) {
        snprintf(trial, sizeof trial, "%s, seed %" PRIu64 ", from %" PRIu64 " until %" PRIu64, name,
                 first_seed, windows[i].from_ns, windows[i].until_ns);
        assert_same_text(&found[i], &expected[i], trial);
    }
    return count;
}

static void try_all(bool harms)
{
    glob_t paths;
    size_t checkpoints = 0;

    assert_int_equal(glob(RECORDED "../*/*.eventlog*", 0, NULL, &paths), 0);
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        struct evs_buffer log = load_log(paths.gl_pathv[i]);
        struct evs_bytes bytes = evs_buffer_bytes(&log);
        unsigned long rounds = evs_max(rounds_asked(), log.size <= SMALL_LOG_BYTES);
        struct transcript events = {0};
        if (rounds > 0)
            events = decode_in_chunks(bytes, 1 << 16, 1);
        for (uint64_t round = 0; round < rounds && events.lines.count > 100; round++) {
            uint64_t seed = 1000 * round + i + 1;
            struct harm harm = {0};
            if (harms)
                harm = do_harm(bytes, &events, random_next(&seed) % HARM_KINDS, &seed);
            checkpoints += try_log(paths.gl_pathv[i], harms ? evs_buffer_bytes(&harm.log) : bytes,
                                   &events, seed);
            evs_buffer_free(&harm.log);
        }
        transcript_free(&events);
        evs_buffer_free(&log);
    }
    globfree(&paths);
    assert_true(checkpoints > 300);
}

TEST(any_number_of_segments_gives_the_answer_of_one)
{
    try_all(false);
}

TEST(and_so_it_does_in_a_damaged_log)
{
    try_all(true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_number_of_segments_gives_the_answer_of_one),
        cmocka_unit_test(and_so_it_does_in_a_damaged_log),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
