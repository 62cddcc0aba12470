/* Windows, types, callbacks and cancelling, through the public reader and evs_ask(). */
#include <errno.h>
#include <evscope/evscope.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "engine/index.h"
#include "io/index_file.h"
#include "support/transcript.h"
#include "support/unit.h"

#define LOG RECORDED "spans.eventlog.zst"

/* Bytes in memory, behind either callback. */
struct held {
    struct evs_buffer bytes;
    size_t streamed;
    pthread_t opener;
    atomic_size_t calls, calls_elsewhere;
    size_t fails_at_call, cancels_at_call; /* from 1; 0 is never */
    struct evs_reader *reader;
    struct evs_input *input;
};

static int count_call(struct held *held)
{
    size_t call = ++held->calls;

    held->calls_elsewhere += !pthread_equal(pthread_self(), held->opener);
    if (call == held->cancels_at_call && held->reader)
        evs_reader_cancel(held->reader);
    if (call == held->cancels_at_call && held->input)
        evs_input_cancel(held->input);
    return call == held->fails_at_call ? ENETDOWN : 0;
}

static int read_at(void *context, uint64_t offset, void *data, size_t size)
{
    struct held *held = context;

    if (offset + size > held->bytes.size)
        return ERANGE;
    memcpy(data, held->bytes.data + offset, size);
    return count_call(held);
}

static int read_next(void *context, void *data, size_t size, size_t *got)
{
    struct held *held = context;

    *got = evs_min(evs_min(size, 1 + held->streamed % 9973), held->bytes.size - held->streamed);
    held->streamed += *got;
    return read_at(held, held->streamed - *got, data, *got);
}

static struct evs_buffer stored_bytes(const char *path)
{
    struct evs_buffer bytes = {0};
    FILE *file = fopen(path, "rb");

    assert_non_null(file);
    for (int byte; (byte = getc(file)) != EOF;)
        evs_buffer_append(&bytes, &(uint8_t){byte}, 1);
    fclose(file);
    return bytes;
}

static struct evs_callbacks hold(struct held *held, struct evs_buffer bytes, bool streams)
{
    *held = (struct held){bytes, .opener = pthread_self()};
    return streams ? (struct evs_callbacks){held, .read = read_next}
                   : (struct evs_callbacks){held, .read_at = read_at, .total_bytes = bytes.size};
}

struct choice {
    uint64_t from_ns, until_ns;
    enum evs_type types[2];
};

/* The offsets of its events, or of those that the test itself finds to be chosen. Closes it. */
static struct evs_buffer offsets_of(struct evs_reader *reader, const struct choice *only)
{
    struct evs_buffer offsets = {0};
    const struct evs_event *event;

    while (evs_reader_next(reader, &event, NULL) == EVS_OK) {
        uint64_t time_ns = evs_event_time_ns(event), offset = evs_event_offset(event);
        enum evs_type type = evs_event_type(event);
        if (!only || (time_ns >= only->from_ns && time_ns <= only->until_ns &&
                      (type == only->types[0] || type == only->types[1])))
            evs_buffer_append(&offsets, &offset, sizeof offset);
    }
    assert_int_equal(evs_reader_next(reader, &event, NULL), EVS_END);
    assert_true(offsets.size > 0);
    evs_reader_close(reader);
    return offsets;
}

static void assert_offsets(struct evs_reader *reader, const struct evs_buffer *expected)
{
    struct evs_buffer found = offsets_of(reader, NULL);

    assert_int_equal(found.size, expected->size);
    assert_memory_equal(found.data, expected->data, found.size);
    evs_buffer_free(&found);
}

static struct evs_reader *open_path(const char *path, enum evs_order order)
{
    struct evs_reader *reader;

    assert_int_equal(evs_reader_open(path, order, 2, &reader, NULL), EVS_OK);
    return reader;
}

static void write_index(const char *path, const char *index_path)
{
    struct evs_input *input;
    struct evs_output *output;

    assert_int_equal(evs_input_open(path, 1, &input, NULL), EVS_OK);
    assert_int_equal(evs_output_open(index_path, &(struct evs_output_options){0}, &output, NULL),
                     EVS_OK);
    assert_int_equal(evs_index_begin(input, NULL), EVS_OK);
    assert_int_equal(evs_index_finish(input, 0, NULL, 0, output, NULL), EVS_OK);
    assert_int_equal(evs_output_commit(output, NULL), EVS_OK);
    evs_output_close(output);
    evs_input_close(input);
}

/* From the time of one of the log's messages to that of a later one, so that both ends matter. */
static struct choice choose(const char *path)
{
    struct choice choice = {.types = {EVS_USER_MSG, EVS_STOP_THREAD}};
    struct evs_reader *reader = open_path(path, EVS_TIME_ORDER);
    const struct evs_event *event;

    for (int messages = 0; messages < 300;) {
        assert_int_equal(evs_reader_next(reader, &event, NULL), EVS_OK);
        messages += evs_event_type(event) == EVS_USER_MSG;
        *(messages < 200 ? &choice.from_ns : &choice.until_ns) = evs_event_time_ns(event);
    }
    evs_reader_close(reader);
    return choice;
}

TEST(a_window_and_types_leave_out_just_the_rest)
{
    struct evs_buffer log = load_log(LOG);
    const char *path = scratch_log(evs_buffer_bytes(&log));
    struct choice choice = choose(path);
    char index_path[4096];

    snprintf(index_path, sizeof index_path, "%s" EVS_INDEX_SUFFIX, path);
    for (enum evs_order order = EVS_FILE_ORDER; order <= EVS_TIME_ORDER; order++) {
        struct evs_buffer expected = offsets_of(open_path(path, order), &choice);
        for (int has_index = 0; has_index < 2; has_index++) {
            if (has_index)
                write_index(path, index_path);
            struct evs_reader *reader = open_path(path, order);
            assert_int_equal(evs_reader_set_window(reader, choice.from_ns, choice.until_ns, NULL),
                             EVS_OK);
            assert_int_equal(evs_reader_set_types(reader, choice.types, 2, NULL), EVS_OK);
            assert_offsets(reader, &expected);
        }
        unlink(index_path);
        evs_buffer_free(&expected);
    }
    evs_buffer_free(&log);
}

TEST(a_choice_that_makes_no_sense_or_comes_late_is_refused)
{
    const enum evs_type wrong[] = {EVS_BLOCK_MARKER, 255, 0xfffe, 0x10000 + EVS_GC_START};
    struct evs_reader *reader = open_path(LOG, EVS_FILE_ORDER);
    const struct evs_event *event;

    assert_int_equal(evs_reader_set_window(reader, 2, 1, NULL), EVS_INVALID);
    for (size_t i = 0; i < EVS_COUNT_OF(wrong); i++)
        assert_int_equal(evs_reader_set_types(reader, &wrong[i], 1, NULL), EVS_INVALID);
    assert_int_equal(evs_reader_next(reader, &event, NULL), EVS_OK);
    assert_int_equal(evs_reader_set_window(reader, 0, EVS_LOG_END, NULL), EVS_INVALID);
    assert_int_equal(evs_reader_set_types(reader, NULL, 0, NULL), EVS_INVALID);
    evs_reader_close(reader);

    struct evs_callbacks neither = {0}, both = {NULL, read_next, read_at, 0};
    struct evs_input *input;
    assert_int_equal(evs_reader_open_callbacks(&neither, EVS_FILE_ORDER, 1, &reader, NULL),
                     EVS_INVALID);
    assert_int_equal(evs_input_open_callbacks(&both, 1, &input, NULL), EVS_INVALID);
    assert_true(!reader && !input);
}

TEST(callbacks_give_the_events_of_the_file)
{
    struct evs_buffer forms[] = {load_log(LOG), stored_bytes(LOG)};

    for (enum evs_order order = EVS_FILE_ORDER; order <= EVS_TIME_ORDER; order++) {
        struct evs_buffer expected = offsets_of(open_path(LOG, order), NULL);
        for (unsigned way = 0; way < 8; way++) {
            bool streams = way & 2, alone = way & 4;
            struct held held;
            struct evs_callbacks callbacks = hold(&held, forms[way & 1], streams);
            struct evs_reader *reader;
            assert_int_equal(
                evs_reader_open_callbacks(&callbacks, order, alone ? 1 : 3, &reader, NULL), EVS_OK);
            assert_offsets(reader, &expected);
            assert_true(held.calls_elsewhere == 0 || !(streams || alone));
        }
        evs_buffer_free(&expected);
    }
    evs_buffer_free(&forms[0]);
    evs_buffer_free(&forms[1]);
}

static char *ask(struct evs_input *input, const char *analysis)
{
    char *json;

    assert_int_equal(evs_ask(input, analysis, 0, EVS_LOG_END, NULL, &json, NULL), EVS_OK);
    return json;
}

static void try_asking(const char *path, const char *analysis)
{
    struct evs_buffer bytes = load_log(path);
    struct evs_input *input;
    char *json;

    assert_int_equal(evs_input_open(path, 0, &input, NULL), EVS_OK);
    char *expected = ask(input, analysis);
    evs_input_close(input);
    for (int streams = 0; streams < 2; streams++) {
        struct held held;
        struct evs_callbacks callbacks = hold(&held, bytes, streams);
        assert_int_equal(evs_input_open_callbacks(&callbacks, 1, &input, NULL), EVS_OK);
        for (int round = 0; round < 2; round++) {
            json = ask(input, analysis);
            assert_string_equal(json, expected);
            free(json);
            evs_input_cancel(input);
            assert_int_equal(evs_ask(input, analysis, 0, EVS_LOG_END, NULL, &json, NULL),
                             EVS_CANCELLED);
        }
        assert_int_equal(held.calls_elsewhere, 0);
        evs_input_close(input);
    }
    free(expected);
    evs_buffer_free(&bytes);
}

TEST(callbacks_give_the_answers_of_the_file_before_and_after_cancelling)
{
    try_asking(LOG, "summary");
    try_asking(RECORDED "heap-hT.hp", "heap");
}

TEST(an_input_that_is_cancelled_at_any_read_can_be_asked_again)
{
    struct held held;
    struct evs_callbacks callbacks = hold(&held, load_log(LOG), false);
    char *json;

    assert_int_equal(evs_input_open_callbacks(&callbacks, 1, &held.input, NULL), EVS_OK);
    size_t opening_calls = held.calls;
    char *expected = ask(held.input, "threads");
    evs_input_close(held.input);
    for (size_t call = opening_calls + 1, calls = held.calls; call < calls; call += calls / 4) {
        callbacks = hold(&held, held.bytes, false);
        assert_int_equal(evs_input_open_callbacks(&callbacks, 1, &held.input, NULL), EVS_OK);
        held.cancels_at_call = call;
        assert_int_equal(evs_ask(held.input, "threads", 0, EVS_LOG_END, NULL, &json, NULL),
                         EVS_CANCELLED);
        assert_int_equal(held.calls, call);
        json = ask(held.input, "threads");
        assert_string_equal(json, expected);
        free(json);
        evs_input_close(held.input);
    }
    free(expected);
    evs_buffer_free(&held.bytes);
}

TEST(a_reader_stops_when_its_callback_fails_or_cancels)
{
    struct evs_buffer log = load_log(LOG);

    for (unsigned way = 0; way < 8; way++) {
        struct held held;
        struct evs_callbacks callbacks = hold(&held, log, way & 1);
        bool cancels = way & 2;
        const struct evs_event *event;
        struct evs_error error;
        assert_int_equal(evs_reader_open_callbacks(&callbacks, way / 4, 1, &held.reader, NULL),
                         EVS_OK);
        *(cancels ? &held.cancels_at_call : &held.fails_at_call) = held.calls + 2;
        while (evs_reader_next(held.reader, &event, &error) == EVS_OK)
            continue;
        assert_int_equal(error.status, cancels ? EVS_CANCELLED : EVS_SYSTEM);
        assert_int_equal(error.errnum, cancels ? 0 : ENETDOWN);
        assert_true(!cancels || held.calls == held.cancels_at_call);
        evs_reader_close(held.reader);
    }
    evs_buffer_free(&log);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_window_and_types_leave_out_just_the_rest),
        cmocka_unit_test(a_choice_that_makes_no_sense_or_comes_late_is_refused),
        cmocka_unit_test(callbacks_give_the_events_of_the_file),
        cmocka_unit_test(callbacks_give_the_answers_of_the_file_before_and_after_cancelling),
        cmocka_unit_test(an_input_that_is_cancelled_at_any_read_can_be_asked_again),
        cmocka_unit_test(a_reader_stops_when_its_callback_fails_or_cancels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
