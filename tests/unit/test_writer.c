#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <evscope/evscope.h>

#include "format/encode.h"
#include "io/log.h"
#include "io/output_file.h"
#include "support/unit.h"

#define NUMBER(value)                                                                              \
    {                                                                                              \
        .kind = EVS_FIELD_NUMBER, .number = (value)                                                \
    }
#define TEXT(value)                                                                                \
    {                                                                                              \
        .kind = EVS_FIELD_TEXT, .bytes = {(const uint8_t *)(value), sizeof(value) - 1 }            \
    }

static char folder[] = "/tmp/evscope-writer-XXXXXX", path[64];

static size_t count_files(void)
{
    DIR *listing = opendir(folder);
    size_t count = 0;

    assert_non_null(listing);
    while (readdir(listing))
        count++;
    closedir(listing);
    return count - 2;
}

static struct evs_writer *open_writer(void)
{
    struct evs_writer *writer;
    unlink(path);
    assert_int_equal(evs_writer_open(path, &writer, NULL), EVS_OK);
    return writer;
}

static struct evs_reader *open_reader(const char *name)
{
    struct evs_reader *reader;
    assert_int_equal(evs_reader_open(name, EVS_FILE_ORDER, 1, &reader, NULL), EVS_OK);
    return reader;
}

static struct evs_reader *finish_and_read(struct evs_writer *writer)
{
    assert_int_equal(evs_writer_finish(writer, NULL), EVS_OK);
    assert_int_equal(evs_writer_finish(writer, NULL), EVS_INVALID);
    evs_writer_close(writer);
    return open_reader(path);
}

static const struct evs_event *next(struct evs_reader *reader)
{
    const struct evs_event *event = NULL;
    assert_int_equal(evs_reader_next(reader, &event, NULL), EVS_OK);
    return event;
}

static void expect_end(struct evs_reader *reader)
{
    const struct evs_event *event;
    assert_int_equal(evs_reader_next(reader, &event, NULL), EVS_END);
    evs_reader_close(reader);
}

static struct evs_field sample_field(const struct evs_field_spec *spec)
{
    if (evs_wire_max(spec->wire) > 0)
        return (struct evs_field){spec->name, EVS_FIELD_NUMBER, evs_wire_max(spec->wire) - 1, {0}};
    enum evs_field_kind kind = spec->wire == EVS_WIRE_STACK    ? EVS_FIELD_STACK
                               : spec->wire == EVS_WIRE_TEXTS  ? EVS_FIELD_TEXTS
                               : spec->wire == EVS_WIRE_BINARY ? EVS_FIELD_BINARY
                                                               : EVS_FIELD_TEXT;
    return (struct evs_field){spec->name, kind, kind == EVS_FIELD_STACK ? 2 : 0,
                              evs_bytes_of("12345678")};
}

static const struct evs_spec *writable(unsigned id)
{
    return id == EVS_BLOCK_MARKER ? NULL : evs_spec_of(id);
}

TEST(every_event_of_the_schema_reads_back)
{
    struct evs_writer *writer = open_writer();
    struct evs_field fields[16];

    for (unsigned id = 0; id < EVS_SCHEMA_IDS; id++)
        if (writable(id) && writable(id)->era != EVS_ERA_CURRENT)
            assert_int_equal(evs_writer_declare(writer, id, evs_spec_size(writable(id)), "", NULL),
                             EVS_OK);
    for (unsigned id = 0; id < EVS_SCHEMA_IDS; id++) {
        const struct evs_spec *spec = writable(id);
        for (size_t i = 0; spec && i < spec->field_count; i++)
            fields[i] = sample_field(&spec->fields[i]);
        if (spec)
            assert_int_equal(
                evs_writer_write(writer, id, id + 1, 3, fields, spec->field_count, NULL), EVS_OK);
    }

    struct evs_reader *reader = finish_and_read(writer);
    for (unsigned id = 0; id < EVS_SCHEMA_IDS; id++) {
        if (!writable(id))
            continue;
        const struct evs_event *event = next(reader);
        assert_true(event->type == id && event->time_ns == id + 1 && event->cap == 3);
        for (size_t i = 0; i < writable(id)->field_count; i++) {
            struct evs_field found, expected = sample_field(&writable(id)->fields[i]);
            assert_true(evs_event_field(event, i, &found));
            assert_int_equal(found.number, expected.number);
            assert_true(evs_bytes_equal(found.bytes, expected.bytes));
        }
    }
    expect_end(reader);
}

TEST(typed_encoders_write_the_bytes_of_the_format)
{
    static const char expected[] = "\0\2\0\0\0\0\0\0\1\0"
                                   "\0\0\0\7\0\x08\0\0\0\x09"
                                   "\0\xa4\0\0\0\0\0\0\0\5\0\x0c"
                                   "\0\0\0\0\0\0\0\0\x10hi";
    uint8_t bytes[64], *at = bytes;

    at = evs_put_stop_thread(at, 256,
                             &(struct evs_stop_thread){.thread = 7, .status = 8, .info = 9});
    at = evs_put_heap_prof_sample_string(
        at, 5,
        &(struct evs_heap_prof_sample_string){.residency_bytes = 16, .label = evs_bytes_of("hi")});
    assert_int_equal(at - bytes, sizeof expected);
    assert_memory_equal(bytes, expected, sizeof expected);
}

TEST(a_refused_event_leaves_the_writer_good)
{
    static const struct {
        enum evs_type type;
        size_t count;
        struct evs_field fields[3];
        const char *message;
    } refusals[] = {
        {EVS_RUN_THREAD, 0, {{0}}, "run_thread.thread is missing"},
        {EVS_RUN_THREAD, 2, {NUMBER(1), NUMBER(1)}, "run_thread has 1 fields, not 2"},
        {EVS_RUN_THREAD, 1, {NUMBER(1ULL << 32)}, "run_thread.thread is too large"},
        {EVS_RUN_THREAD, 1, {TEXT("1")}, "run_thread.thread is given as the wrong kind"},
        {EVS_RUN_THREAD, 1, {{.name = "task"}}, "run_thread.thread is given another name"},
        {EVS_USER_MSG, 1, {TEXT("a\0b")}, "user_msg.message holds a NUL"},
        {EVS_SHUTDOWN, 0, {{0}}, "id 7 is not declared; see evs_writer_declare()"},
        {EVS_BLOCK_MARKER, 3, {{0}}, "block markers are the writer's own to make"},
    };
    static uint8_t large[EVS_MAX_PAYLOAD_BYTES + 1];
    struct evs_writer *writer = open_writer();
    struct evs_field stop[] = {NUMBER(1), NUMBER(EVS_STOP_YIELD)};
    struct evs_error error;

    for (size_t i = 0; i < EVS_COUNT_OF(refusals); i++) {
        assert_int_equal(evs_writer_write(writer, refusals[i].type, 1, 0, refusals[i].fields,
                                          refusals[i].count, &error),
                         EVS_INVALID);
        assert_string_equal(error.message, refusals[i].message);
    }
    assert_int_equal(evs_writer_write_payload(writer, EVS_USER_BINARY_MSG, 1, 0,
                                              (struct evs_bytes){large, sizeof large}, NULL),
                     EVS_INVALID);
    assert_int_equal(evs_writer_declare(writer, EVS_RUN_THREAD, 5, "", NULL), EVS_INVALID);
    assert_int_equal(evs_writer_write(writer, EVS_STOP_THREAD, 1, 0, stop, 2, NULL), EVS_OK);
    assert_int_equal(evs_writer_declare(writer, 300, 0, "too late", NULL), EVS_INVALID);

    struct evs_reader *reader = finish_and_read(writer);
    assert_int_equal(evs_as_stop_thread(next(reader)).status, EVS_STOP_YIELD);
    expect_end(reader);
}

TEST(unknown_events_are_copied)
{
    struct evs_writer *writer = open_writer();
    assert_int_equal(evs_writer_declare(writer, 300, 2, "Mine", NULL), EVS_OK);
    assert_int_equal(evs_writer_write_payload(writer, 300, 5, 1, evs_bytes_of("abc"), NULL),
                     EVS_INVALID);
    assert_int_equal(evs_writer_write_payload(writer, 300, 5, 1, evs_bytes_of("ab"), NULL), EVS_OK);
    struct evs_reader *source = finish_and_read(writer);
    const struct evs_event *event = next(source);

    writer = open_writer();
    assert_int_equal(evs_writer_write(writer, EVS_GC_START, 1, 0, NULL, 0, NULL), EVS_OK);
    assert_int_equal(evs_writer_copy(writer, event, NULL), EVS_INVALID);
    evs_writer_close(writer);

    writer = open_writer();
    assert_int_equal(evs_writer_copy(writer, event, NULL), EVS_OK);
    expect_end(source);
    struct evs_reader *reader = finish_and_read(writer);
    event = next(reader);
    assert_true(evs_event_id(event) == 300 && event->time_ns == 5 && event->cap == 1);
    assert_true(evs_bytes_equal(evs_event_payload(event), evs_bytes_of("ab")));
    assert_true(evs_bytes_equal(evs_event_description(event), evs_bytes_of("Mine")));
    expect_end(reader);
}

/* Of each capability's events, in their order. */
static uint64_t digest(struct evs_reader *reader, struct evs_writer *copy)
{
    uint64_t by_cap[8] = {0}, sum = 0;
    const struct evs_event *event;

    while (evs_reader_next(reader, &event, NULL) == EVS_OK) {
        uint64_t *hash = &by_cap[event->cap % EVS_COUNT_OF(by_cap)];
        *hash = *hash * 31 + event->time_ns + event->type;
        for (size_t i = 0; i < event->size; i++)
            *hash = *hash * 31 + event->payload[i];
        sum += *hash;
        assert_true(!copy || evs_writer_copy(copy, event, NULL) == EVS_OK);
    }
    expect_end(reader);
    return sum;
}

TEST(a_real_log_is_copied)
{
    struct evs_writer *writer = open_writer();
    uint64_t expected = digest(open_reader(RECORDED "ghc96-leak-hi.eventlog"), writer);
    assert_int_equal(digest(finish_and_read(writer), NULL), expected);
}

struct blocks {
    uint64_t end, count, largest;
};

static enum evs_status check_blocks(void *state, const struct evs_batch *batch,
                                    struct evs_error *error)
{
    struct blocks *blocks = state;

    (void)error;
    for (const struct evs_event *at = batch->events; at < batch->events + batch->count; at++) {
        assert_true(blocks->count++ == 0 || at->offset == blocks->end);
        blocks->end = at->offset + evs_as_block_marker(at).block_bytes;
        blocks->largest = evs_max(blocks->largest, blocks->end - at->offset);
    }
    return EVS_OK;
}

static struct blocks write_messages(unsigned count, unsigned caps)
{
    static const uint8_t message[1000];
    struct evs_writer *writer = open_writer();
    struct evs_query query = {.order = EVS_FILE_ORDER};
    struct blocks blocks = {0};
    struct evs_log *log;

    for (unsigned i = 0; i < count; i++)
        assert_int_equal(evs_writer_write_payload(writer, EVS_USER_BINARY_MSG, i + 1, i % caps,
                                                  (struct evs_bytes){message, sizeof message},
                                                  NULL),
                         EVS_OK);
    evs_reader_close(finish_and_read(writer));
    evs_types_add(&query.types, EVS_BLOCK_MARKER);
    assert_int_equal(evs_log_open(path, NULL, &log, NULL), EVS_OK);
    assert_int_equal(evs_log_fold(log, &query, check_blocks, &blocks, NULL), EVS_OK);
    assert_int_equal(evs_log_verdict(log, NULL), EVS_END);
    assert_int_equal(evs_log_facts(log)->tally.count, count);
    evs_log_close(log);
    return blocks;
}

TEST(blocks_are_full_but_never_above_two_mebibytes)
{
    struct blocks blocks = write_messages(5000, 1);
    assert_int_equal(blocks.count, 3);
    assert_in_range(blocks.largest, (2 << 20) - 1012, 2 << 20);
}

TEST(many_capabilities_share_one_budget)
{
    struct blocks blocks = write_messages(40000, 128);
    assert_in_range(blocks.largest * 128, 4 << 20, 16 << 20);
}

TEST(nothing_appears_before_the_commit)
{
    for (int named = 0; named < 2; named++) {
        for (size_t commits = 0; commits < 2; commits++) {
            struct evs_output_options options = {.named_while_open = named};
            struct evs_output *output;
            unlink(path);
            assert_int_equal(evs_output_open(path, &options, &output, NULL), EVS_OK);
            assert_int_equal(evs_output_write(output, evs_bytes_of("x"), NULL), EVS_OK);
            assert_int_equal(access(path, F_OK), -1);
            assert_true(!commits || evs_output_commit(output, NULL) == EVS_OK);
            evs_output_close(output);
            assert_int_equal(count_files(), commits);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_event_of_the_schema_reads_back),
        cmocka_unit_test(typed_encoders_write_the_bytes_of_the_format),
        cmocka_unit_test(a_refused_event_leaves_the_writer_good),
        cmocka_unit_test(unknown_events_are_copied),
        cmocka_unit_test(a_real_log_is_copied),
        cmocka_unit_test(blocks_are_full_but_never_above_two_mebibytes),
        cmocka_unit_test(many_capabilities_share_one_budget),
        cmocka_unit_test(nothing_appears_before_the_commit),
    };

    if (!mkdtemp(folder))
        return 1;
    snprintf(path, sizeof path, "%s/out.eventlog", folder);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    unlink(path);
    rmdir(folder);
    return failures;
}
