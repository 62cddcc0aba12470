#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support.h"

/* clang-format off */

/* For each wire, an argument that fills it and the text that must come back. */
static const uint32_t frames[] = {7, 0x01020304};
#define GIVE_U8 0xf1
#define GIVE_U16 0xf102
#define GIVE_U32 0xf1020304
#define GIVE_U64 0xf102030405060708
#define GIVE_STATUS EVS_STOP_MVAR_READ
#define GIVE_BLOCK_BYTES 4096
#define GIVE_Z "z"
#define GIVE_TEXT "text"
#define GIVE_TEXTS (struct evs_bytes){(const uint8_t *)"a\0b", 4}
#define GIVE_BINARY (struct evs_bytes){(const uint8_t *)"c\0d", 3}
#define GIVE_STACK frames, 2
#define BACK_U8 " 241"
#define BACK_U16 " 61698"
#define BACK_U32 " 4043440900"
#define BACK_U64 " 17366446428893087496"
#define BACK_STATUS " 20"
#define BACK_BLOCK_BYTES " 4096"
#define BACK_Z " z"
#define BACK_TEXT " text"
#define BACK_TEXTS " a|b|"
#define BACK_BINARY " c|d"
#define BACK_STACK " 7 16909060"
#define TARGET_CAP rig.cap
#define TARGET_ANY rig.cap
#define TARGET_GLOBAL rig.runtime
#define PLACE_CAP "0"
#define PLACE_ANY "0"
#define PLACE_GLOBAL "g"

TEST(every_typed_call_comes_back_from_the_decoder)
{
    struct rig rig;
    rig_open(&rig, (struct evs_runtime_config){.options = "-la -i0", .now_ns = rig_clock});
    rig.now_ns = 5;
#define FIELD(name, wire, unit) , GIVE_##wire
#define LATER FIELD
#define EVENT(id, NAME, name, class, buffer, era, description, fields)                             \
    EVS_GEN_IF_POSTED(NAME, era)(evs_post_##name(TARGET_##buffer fields);)
#include <evscope/schema.def>
    rig.now_ns = 6;
    rig_close(&rig);

    const char *listing = rig_list(&rig, EVS_END);
#define FIELD(name, wire, unit) BACK_##wire
#define LATER FIELD
#define EVENT(id, NAME, name, class, buffer, era, description, fields)                             \
    EVS_GEN_IF_POSTED(NAME, era)(assert_has(listing, PLACE_##buffer "@5 " #name fields "\n");)
#include <evscope/schema.def>
    /* Of the ids to 59, 49 are current and are not framing; then 2, 3, 10, 1, 9 and 3 more. */
    assert_int_equal(count_of(listing, "@5 "), 77);
    rig_free(&rig);
}

/* clang-format on */

TEST(classes_have_ghcs_spellings)
{
    static const char *const cases[][2] = {
        {"-l", "csgpu"},      {"-lu", "csgpu"},    {"-l-agu", "cgu"},
        {"-l-a", ""},         {"-l-g", "cspu"},    {"-l-an", "n"},
        {"-lfT-s", "cgpfuT"}, {"-la", "csgpfunT"}, {"-l-s-gf", "cpfu"},
    };
    for (size_t i = 0; i < EVS_COUNT_OF(cases); i++) {
        struct rig rig;
        rig_open(&rig, (struct evs_runtime_config){.options = cases[i][0]});
        evs_post_run_thread(rig.cap, 1);
        evs_post_gc_work(rig.cap);
        evs_gc_count_sparks(rig.cap, &(struct evs_spark_counts){0});
        evs_post_spark_dud(rig.cap);
        evs_post_user_msg(rig.cap, NULL);
        evs_nonmoving_census(rig.runtime, &(struct evs_nonmoving_size_class){8, 1, 2, 3}, 1);
        evs_post_ticky_counter_begin_sample(rig.runtime);
        rig_close(&rig);

        static const char *const signs[] = {"cap_create", "run_thread", "gc_work", "spark_counters",
                                            "spark_dud",  "user_msg",   "census",  "ticky"};
        const char *listing = rig_list(&rig, EVS_END);
        char found[9] = "";
        for (size_t sign = 0; sign < EVS_COUNT_OF(signs); sign++)
            if (strstr(listing, signs[sign]))
                found[strlen(found)] = "csgpfunT"[sign];
        assert_string_equal(found, cases[i][1]);
        assert_has(listing, "rts_identifier");
        rig_free(&rig);
    }
}

TEST(a_wrong_option_is_named)
{
    static const char *const cases[][2] = {
        {"-lx", "-lx: a class"},
        {"-l-", "-l-: a class"},
        {"-ol", "-ol: expected a file"},
        {"-A1m", "-A1m: unknown option"},
        {"-i1s", "-i1s: expected a number"},
        {"-i99999999999", "expected a number"},
        {"--perf-counters=cycles,", "the counters are cycles"},
        {"-l '-ola b", "a quote is not closed"},
        {"-l -olno/such/folder", "cannot create no/such/folder"},
        {"-lT -sno/such/folder", "cannot create no/such/folder"},
    };
    for (size_t i = 0; i < EVS_COUNT_OF(cases); i++) {
        struct evs_runtime *runtime;
        struct evs_error error;
        struct evs_runtime_config config = {.options = cases[i][0]};
        assert_true(evs_runtime_open(&config, &runtime, &error) != EVS_OK && !runtime);
        assert_has(error.message, cases[i][1]);
    }
}

TEST(rts_arguments_are_obeyed_logged_and_stripped)
{
    char *words[] = {"bin/p", "a", "+RTS", "-l", "-RTS", "b", "--RTS", "+RTS", "-x", NULL};
    struct evs_runtime_config config = {
        .arguments = words, .read_rts_arguments = true, .options = "-t'my stats'"};
    struct rig rig = {0};
    assert_int_equal(evs_runtime_open(&config, &rig.runtime, NULL), EVS_OK);
    rig_close(&rig);
    assert_has(read_file("my stats", &rig.log),
               "'bin/p' 'a' 'b' '+RTS' '-x' +RTS '-tmy stats' '-l' \n<<ghc: 0 bytes");
    read_file("p.eventlog", &rig.log);
    assert_has(rig_list(&rig, EVS_END), "program_args 0 bin/p|a|+RTS|-l|-RTS|b|--RTS|+RTS|-x|\n");
    assert_int_equal(evs_strip_rts_arguments(words), 5);
    assert_string_equal(words[2], "b");
    rig_free(&rig);
}

TEST(an_oversized_event_is_dropped_and_a_deep_stack_is_cut)
{
    static char text[65537];
    static uint32_t deep[300];
    memset(text, 'x', 65536);
    struct rig rig;
    rig_open(&rig, (struct evs_runtime_config){.options = "-l", .buffer_bytes = 1});
    evs_post_user_msg(rig.cap, text);
    evs_post_thread_label(rig.cap, 1, text + 4);
    for (int i = 0; i < 5; i++)
        evs_post_user_msg(rig.cap, text + 1);
    evs_post_prof_sample_cost_centre(rig.runtime, 1, 1, deep, EVS_COUNT_OF(deep));

    struct evs_error error;
    assert_int_equal(evs_runtime_close(rig.runtime, &error), EVS_LIMIT);
    assert_has(error.message, "lacks 2 events");
    assert_string_equal(evs_buffer_string(&rig.warnings),
                        "dropped a user_msg event of 65536 bytes; the most is 65535\n");
    const char *listing = rig_list(&rig, EVS_END);
    assert_int_equal(count_of(listing, "user_msg"), 5);
    assert_int_equal(count_of(listing, "x"), 5 * 65535);
    assert_int_equal(strcspn(strstr(listing, "cost_centre 1 1"), "\n"), 15 + 2 * 255);
    rig_free(&rig);
}

#define MANY 40000

static struct evs_log_losses post_many(struct rig *rig)
{
    errno = EDOM;
    for (uint32_t i = 1; i <= MANY; i++)
        evs_post_create_thread(rig->cap, i);
    assert_int_equal(errno, EDOM);
    evs_runtime_flush_log(rig->runtime);
    struct evs_log_losses losses;
    evs_runtime_log_losses(rig->runtime, &losses);
    return losses;
}

static void close_after_losses(struct rig *rig, int errnum)
{
    struct evs_error error;
    assert_int_equal(evs_runtime_close(rig->runtime, &error), EVS_SYSTEM);
    assert_int_equal(error.errnum, errnum);
    assert_int_equal(count_of(evs_buffer_string(&rig->warnings), "cannot write"), 1);
}

TEST(a_failed_write_loses_its_block_alone)
{
    struct rig rig;
    rig_open(&rig, (struct evs_runtime_config){.options = "-l", .buffer_bytes = 1});
    rig.failures_left = 2;
    struct evs_log_losses losses = post_many(&rig);
    close_after_losses(&rig, ENOSPC);
    assert_int_equal(losses.failed_writes, 2);
    assert_int_equal(count_of(rig_list(&rig, EVS_END), "create_thread"),
                     MANY - losses.unwritten_events);
    rig_free(&rig);
}

TEST(half_a_block_is_taken_back_from_a_file)
{
    struct rig rig;
    struct rlimit before, small;
    getrlimit(RLIMIT_FSIZE, &before);
    small = (struct rlimit){200000, before.rlim_max};
    rig_open(&rig, (struct evs_runtime_config){.options = "-l -olfull", .buffer_bytes = 1});
    setrlimit(RLIMIT_FSIZE, &small);
    struct evs_log_losses losses = post_many(&rig);
    setrlimit(RLIMIT_FSIZE, &before);
    close_after_losses(&rig, EFBIG);

    read_file("full", &rig.log);
    assert_int_equal(count_of(rig_list(&rig, EVS_END), "create_thread"),
                     MANY - losses.unwritten_events);
    rig_free(&rig);
}

TEST(a_closed_pipe_does_not_end_the_program)
{
    struct rig rig;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    rig_open(&rig, (struct evs_runtime_config){0});
    assert_int_equal(evs_runtime_log_to_fd(rig.runtime, ends[1], NULL), EVS_OK);
    close(ends[0]);
    assert_int_equal(post_many(&rig).unwritten_events, MANY);
    close_after_losses(&rig, EPIPE);
    assert_int_equal(close(ends[1]), 0);
    rig_free(&rig);
}

TEST(a_restarted_log_stands_alone)
{
    struct rig rig;
    struct evs_cap *added;
    rig_open(&rig, (struct evs_runtime_config){.options = "-l -ola.eventlog"});
    assert_int_equal(evs_runtime_log_to_file(rig.runtime, NULL, NULL), EVS_INVALID);
    assert_int_equal(evs_runtime_add_cap(rig.runtime, &added, NULL), EVS_OK);
    evs_post_user_msg(added, "first");
    assert_int_equal(evs_runtime_stop_log(rig.runtime, NULL), EVS_OK);
    evs_post_user_msg(added, "between");
    assert_int_equal(evs_runtime_log_to_file(rig.runtime, NULL, NULL), EVS_OK);
    evs_post_user_msg(added, "second");
    rig_close(&rig);

    static const char *const logs[][2] = {{"a.eventlog", "first"}, {"a.2.eventlog", "second"}};
    for (size_t i = 0; i < EVS_COUNT_OF(logs); i++) {
        read_file(logs[i][0], &rig.log);
        const char *listing = rig_list(&rig, EVS_END);
        assert_has(listing, "cap_create 1\n");
        assert_has(listing, logs[i][1]);
        assert_int_equal(count_of(listing, "user_msg"), 1);
    }
    rig_free(&rig);
}

TEST(a_log_that_starts_late_says_what_was_allocated_before_it)
{
    struct rig rig;
    rig_open(&rig, (struct evs_runtime_config){.now_ns = rig_clock, .context = &rig});
    evs_gc_start(rig.cap);
    evs_gc_end(rig.cap, &(struct evs_gc_result){.allocated_bytes = 700});
    evs_gc_add_allocated(rig.cap, 50);
    rig.now_ns = 100;
    struct evs_log_sink sink = rig_sink(&rig);
    assert_int_equal(evs_runtime_log_to_sink(rig.runtime, &sink, NULL), EVS_OK);
    rig.now_ns = 200;
    rig_close(&rig);
    assert_has(rig_list(&rig, EVS_END), "0@100 heap_allocated 0 700\n0@200 heap_allocated 0 750\n");
    rig_free(&rig);
}

TEST(the_interval_flushes_a_capability_that_is_asleep)
{
    struct rig rig;
    rig_open(&rig, (struct evs_runtime_config){.options = "-l -olf --eventlog-flush-interval=.01"});
    struct stat before, now;
    assert_int_equal(stat("f", &before), 0);
    evs_post_user_msg(rig.cap, "only");
    for (int waits = 0; stat("f", &now) == 0 && now.st_size == before.st_size; waits++) {
        assert_true(waits < 3000);
        poll(NULL, 0, 10);
    }
    read_file("f", &rig.log);
    assert_has(rig_list(&rig, EVS_TRUNCATED), "user_msg only\n");
    rig_close(&rig);
    rig_free(&rig);
}

TEST(a_child_has_a_log_and_a_report_of_its_own)
{
    struct rig rig;
    rig_open(&rig, (struct evs_runtime_config){
                       .options = "-l -olp.log -tp.txt --eventlog-flush-interval=100"});
    evs_post_user_msg(rig.cap, "before");
    evs_gc_add_allocated(rig.cap, 100);
    int child = evs_runtime_fork(rig.runtime), status;
    evs_post_user_msg(rig.cap, child ? "parent" : "child");
    evs_gc_add_allocated(rig.cap, 7);
    if (child == 0)
        _exit(evs_runtime_close(rig.runtime, NULL));
    assert_true(waitpid(child, &status, 0) == child && status == 0);
    rig_close(&rig);

    char name[64];
    assert_has(read_file("p.txt", &rig.log), "<<ghc: 107 bytes");
    snprintf(name, sizeof name, "p.%d.txt", child);
    assert_has(read_file(name, &rig.log), "<<ghc: 7 bytes");
    read_file("p.log", &rig.log);
    const char *listing = rig_list(&rig, EVS_END);
    assert_true(count_of(listing, "before") == 1 && count_of(listing, "child") == 0);
    snprintf(name, sizeof name, "p.%d.log", child);
    read_file(name, &rig.log);
    listing = rig_list(&rig, EVS_END);
    assert_true(count_of(listing, "before") == 0 && count_of(listing, "child") == 1);
    snprintf(name, sizeof name, "osprocess_pid 0 %d\n", child);
    assert_has(listing, name);
    rig_free(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_typed_call_comes_back_from_the_decoder),
        cmocka_unit_test(classes_have_ghcs_spellings),
        cmocka_unit_test(a_wrong_option_is_named),
        cmocka_unit_test(rts_arguments_are_obeyed_logged_and_stripped),
        cmocka_unit_test(an_oversized_event_is_dropped_and_a_deep_stack_is_cut),
        cmocka_unit_test(a_failed_write_loses_its_block_alone),
        cmocka_unit_test(half_a_block_is_taken_back_from_a_file),
        cmocka_unit_test(a_closed_pipe_does_not_end_the_program),
        cmocka_unit_test(a_restarted_log_stands_alone),
        cmocka_unit_test(a_log_that_starts_late_says_what_was_allocated_before_it),
        cmocka_unit_test(the_interval_flushes_a_capability_that_is_asleep),
        cmocka_unit_test(a_child_has_a_log_and_a_report_of_its_own),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
