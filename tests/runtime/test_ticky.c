#define EVS_TICKY
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

#include "support.h"

#define STARS "**************************************************\n"

/* Gives the runtime every "NUMBER NAME" line that ends a real report. */
static void load_counters(struct rig *rig, const char *report)
{
    const char *line = strstr(strstr(report, STARS) + 1, STARS) + strlen(STARS);
    for (; *line; line = strchr(line, '\n') + 1) {
        char *at, name[64] = "";
        uint64_t value = strtoull(line, &at, 10);
        for (at++; *at != ' ' && *at != '\n'; at++)
            if (*at != '!')
                name[strlen(name)] = *at;
        unsigned counter = 0;
        while (counter < EVS_TICKY_COUNTERS && strcmp(evs_ticky_name(counter), name) != 0)
            counter++;
        assert_true(counter < EVS_TICKY_COUNTERS);
        evs_ticky_add(rig->cap, counter, value);
    }
}

static const char *report_from(struct rig *rig, const char *options, const char *real)
{
    /* The table of ticky.ticky, oldest first. */
    static const struct {
        const char *name, *kinds;
        uint64_t entries, allocs_bytes;
    } rows[] = {
        {":Main.main{v 01D} (fun)", "", 1, 0},
        {"Main.main13{v r3jr} (fun)", "", 1, 0},
        {"Main.main1{v r3ja} (fun)", "", 1, 0},
        {"Main.$wgo1{v r3jo} (fun)", "Li", 50001, 16},
        {"Main.$wgo9{v r3jf} (fun)", "i", 50000, 4799976},
        {"$wparse{v r3jz} (Main) (fun)", "i", 50000, 1200000},
        {"Main.$wdedupe{v r3jk} (fun)", "L", 1, 0},
        {"Main.user{v rjS} (fun)", "S", 50000, 800000},
        {"Main.$wchecksum{v r3jg} (fun)", "L", 1, 0},
        {"$wgo2{v r3jy} (Main) (fun)", "Li", 50001, 0},
    };
    struct evs_ticky_closure closures[EVS_COUNT_OF(rows)];
    rig_open(rig, (struct evs_runtime_config){.arguments = (char *[]){"./ticky", NULL},
                                              .options = options});
    for (size_t i = 0; i < EVS_COUNT_OF(rows); i++) {
        closures[i] = (struct evs_ticky_closure){.name = rows[i].name,
                                                 .argument_kinds = rows[i].kinds,
                                                 .arity = (uint16_t)strlen(rows[i].kinds)};
        for (uint64_t entry = 0; entry < rows[i].entries; entry++)
            EVS_TICK_ENTRY(rig->cap, &closures[i]);
        EVS_TICK_ALLOCS(rig->cap, &closures[i], rows[i].allocs_bytes);
    }
    load_counters(rig, real);
    rig_close(rig);
    return read_file("ticky.ticky", &rig->log);
}

TEST(ghcs_counts_give_ghcs_report)
{
    struct rig rig;
    struct evs_buffer file = {0};
    const char *real = read_file(RECORDED "ticky.ticky", &file);
    assert_string_equal(report_from(&rig, "-l -rticky.ticky -Sticky.rts-S", real), real);
    rig_free(&rig);

    /* GHC 9.6 has a wider table, and its run has the lines on generations. */
    read_file(RECORDED "ghc96-ticky-text.ticky", &file);
    const char *ours = report_from(&rig, "-r -Z", (char *)file.data);
    *strstr((char *)file.data, STARS) = '\0';
    assert_has(ours, strchr((char *)file.data, '\n'));
    assert_has(ours, "          0 ENT_PERM_IND_ctr\n");
    rig_free(&rig);
    evs_buffer_free(&file);
}

TEST(the_last_bin_takes_eight_fields_or_more)
{
    struct rig rig;
    rig_open(&rig, (struct evs_runtime_config){.caps = 2});
    for (size_t fields = 0; fields < 12; fields++)
        EVS_TICK_RETURN(evs_runtime_cap(rig.runtime, fields % 2), RET_OLD, fields);
    EVS_TICK_BY(evs_runtime_cap(rig.runtime, EVS_NO_CAP), ALLOC_TSO_gds, 96);
    assert_int_equal(evs_ticky_count(rig.runtime, EVS_TICKY_RET_OLD_ctr), 12);
    assert_int_equal(evs_ticky_count(rig.runtime, EVS_TICKY_RET_OLD_hst_7), 1);
    assert_int_equal(evs_ticky_count(rig.runtime, EVS_TICKY_RET_OLD_hst_8), 4);
    assert_int_equal(evs_ticky_count(rig.runtime, EVS_TICKY_ALLOC_TSO_gds), 96);
    rig_close(&rig);
    rig_free(&rig);
}

TEST(samples_are_differences_and_the_last_is_at_exit)
{
    struct rig rig;
    struct evs_ticky_closure busy = {.name = "busy", .info_pointer = 64, .json = "{}"};
    struct evs_ticky_closure once = {.name = "once", .argument_kinds = "Li", .arity = 2};
    rig_open(&rig, (struct evs_runtime_config){.options = "-lT -i0", .now_ns = rig_clock});
    EVS_TICK_ENTRY(rig.cap, &once);
    EVS_TICK_ALLOCS(rig.cap, &busy, 16);
    evs_ticky_sample(rig.runtime);
    EVS_TICK_ALLOCS(rig.cap, &busy, 24);
    EVS_TICK_ALLOCD(rig.cap, &busy, 8);
    rig.now_ns = 9;
    rig_close(&rig);

    char expected[400];
    uintptr_t b = (uintptr_t)&busy, o = (uintptr_t)&once;
    snprintf(expected, sizeof expected,
             "g@0 ticky_counter_def %" PRIuPTR " 2 Li once\n"
             "g@0 ticky_counter_def %" PRIuPTR " 0  busy 64 {}\ng@0 ticky_counter_begin_sample\n"
             "g@0 ticky_counter_sample %" PRIuPTR " 0 16 0\n"
             "g@0 ticky_counter_sample %" PRIuPTR " 1 0 0\n",
             o, b, b, o);
    const char *listing = rig_list(&rig, EVS_END);
    assert_has(listing, expected);
    snprintf(expected, sizeof expected, "g@9 ticky_counter_sample %" PRIuPTR " 0 24 8\n", b);
    assert_has(listing, expected);
    assert_int_equal(count_of(listing, "ticky_counter_sample"), 3);
    rig_free(&rig);
}

TEST(the_timer_takes_samples)
{
    struct rig rig;
    struct evs_ticky_closure closure = {.name = "f"};
    rig_open(&rig, (struct evs_runtime_config){.options = "-lT -i0.001"});
    EVS_TICK_ENTRY(rig.cap, &closure);
    for (int waits = 0; !strstr(rig_list(&rig, EVS_TRUNCATED), "ticky_counter_sample"); waits++) {
        assert_true(waits < 3000);
        poll(NULL, 0, 10);
        evs_runtime_flush_log(rig.runtime);
    }
    rig_close(&rig);
    rig_free(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ghcs_counts_give_ghcs_report),
        cmocka_unit_test(the_last_bin_takes_eight_fields_or_more),
        cmocka_unit_test(samples_are_differences_and_the_last_is_at_exit),
        cmocka_unit_test(the_timer_takes_samples),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
