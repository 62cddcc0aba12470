#include <fcntl.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "support.h"

static void collect(struct rig *rig, uint64_t start_ns, uint64_t end_ns,
                    struct evs_gc_result result)
{
    rig->now_ns = start_ns;
    evs_gc_start(rig->cap);
    rig->now_ns = end_ns;
    evs_gc_end(rig->cap, &result);
}

TEST(events_come_in_ghcs_order)
{
    struct rig rig;
    rig_open(&rig, (struct evs_runtime_config){
                       .options = "-l", .caps = 3, .generations = 2, .now_ns = rig_clock});
    struct evs_cap *helper = evs_runtime_cap(rig.runtime, 1);
    evs_gc_add_allocated(helper, 40);
    rig.now_ns = 100;
    evs_gc_start(rig.cap);
    rig.now_ns = 110;
    evs_gc_start_helping(helper);
    rig.now_ns = 140;
    evs_gc_end_helping(helper);
    rig.now_ns = 150;
    evs_gc_end(rig.cap, &(struct evs_gc_result){.generation = 1,
                                                .allocated_bytes = 60,
                                                .live_bytes = 11,
                                                .copied_bytes = 12,
                                                .slop_bytes = 13,
                                                .fragmentation_bytes = 14,
                                                .heap_bytes = 3 << 20,
                                                .blocks_bytes = 15,
                                                .gc_threads = 2,
                                                .par_max_bytes = 7,
                                                .par_total_bytes = 12,
                                                .par_balanced_bytes = 10,
                                                .needed_megablocks = 2,
                                                .returned_megablocks = 1});
    assert_int_equal(evs_gc_thread_time(rig.cap).elapsed_ns, 50);
    assert_int_equal(evs_gc_thread_time(helper).elapsed_ns, 30);
    rig.now_ns = 200;
    rig_close(&rig);

    const char *listing = rig_list(&rig, EVS_END);
    assert_has(listing, "0@100 gc_start\n0@100 gc_work\n0@149 gc_idle\n0@149 gc_done\n"
                        "0@149 gc_idle\n0@149 gc_done\n0@149 mem_return 0 3 2 1\n"
                        "0@149 heap_allocated 0 60\n0@150 gc_global_sync\n"
                        "0@150 gc_stats_ghc 0 1 12 13 14 2 7 12 10\n0@150 gc_end\n"
                        "0@150 heap_live 0 11\n0@150 heap_size 0 3145728\n"
                        "0@150 blocks_size 0 15\n0@200 heap_allocated 0 60\n");
    assert_has(listing, "1@110 gc_start\n1@110 gc_work\n1@140 gc_idle\n1@140 gc_done\n"
                        "1@149 heap_allocated 0 40\n1@150 gc_end\n1@200 heap_allocated 0 40\n"
                        "2@149 heap_allocated 0 0\n2@200 heap_allocated 0 0\n");
    rig_free(&rig);
}

TEST(a_clock_that_stands_still_keeps_allocation_before_the_statistics)
{
    struct rig rig;
    rig_open(&rig, (struct evs_runtime_config){.options = "-l", .caps = 2, .now_ns = rig_clock});
    collect(&rig, 10, 10, (struct evs_gc_result){0});
    collect(&rig, 10, 10, (struct evs_gc_result){0});
    struct evs_gc_stats stats;
    evs_gc_get_stats(rig.runtime, &stats);
    assert_int_equal(stats.gc.elapsed_ns, 14 - 10);
    rig_close(&rig);

    const char *listing = rig_list(&rig, EVS_END);
    assert_has(listing, "1@11 heap_allocated 0 0\n1@13 heap_allocated 0 0\n");
    assert_has(listing, "0@12 gc_stats_ghc");
    assert_has(listing, "0@14 gc_stats_ghc");
    rig_free(&rig);
}

TEST(figures_follow_ghcs_rules)
{
    struct rig rig;
    rig_open(&rig, (struct evs_runtime_config){.generations = 2, .now_ns = rig_clock});
    collect(&rig, 10, 13, (struct evs_gc_result){0, 1000, 9000, 1, 900, .gc_threads = 1});
    rig.now_ns = 20;
    evs_runtime_end_init(rig.runtime);
    collect(&rig, 100, 150, (struct evs_gc_result){1, 2000, 700, 20, 30, .gc_threads = 2});
    evs_gc_start(rig.cap);
    evs_gc_abandon(rig.cap);
    rig.now_ns = 900;
    evs_runtime_start_exit(rig.runtime);
    collect(&rig, 910, 930, (struct evs_gc_result){99, 4000, 500, 300, 40, .gc_threads = 1});
    rig.now_ns = 1000;

    struct evs_gc_stats stats;
    evs_gc_get_stats(rig.runtime, &stats);
    const uint64_t pairs[][2] = {
        {stats.collections, 3},
        {stats.major_collections, 2},
        {stats.allocated_bytes, 7000},
        {stats.copied_bytes, 321},
        {stats.par_copied_bytes, 20},
        {stats.live_bytes, 500},
        {stats.max_live_bytes, 700},
        {stats.cumulative_live_bytes, 1200},
        {stats.max_slop_bytes, 40},
        {stats.generations[1].parallel_collections, 1},
        {stats.generations[1].max_pause_ns, 50},
        {stats.generations[1].time.elapsed_ns, 70},
        {stats.init.elapsed_ns, 17},
        {stats.mutator.elapsed_ns, 830},
        {stats.gc.elapsed_ns, 73},
        {stats.exit.elapsed_ns, 80},
        {stats.init.cpu_ns + stats.mutator.cpu_ns + stats.gc.cpu_ns + stats.exit.cpu_ns,
         stats.total.cpu_ns},
    };
    for (size_t i = 0; i < EVS_COUNT_OF(pairs); i++)
        assert_int_equal(pairs[i][0], pairs[i][1]);
    rig_close(&rig);
    rig_free(&rig);
}

#define WORK_NS 5000000
#define PAGES 64
#define PAGE_STRIDE (2U << 20) /* even huge pages fault once each */

static void work(uint64_t units)
{
    volatile char *memory = malloc(units * PAGES * PAGE_STRIDE);
    assert_non_null((char *)memory);
    for (size_t i = 0; i < units * PAGES; i++)
        memory[i * PAGE_STRIDE] = 1;
    free((char *)memory);
    for (clock_t start = clock(); (uint64_t)(clock() - start) * 1000 <= units * WORK_NS;)
        ;
}

TEST(cpu_time_faults_and_counters_go_to_the_right_phase)
{
    struct rig rig;
    rig_open(&rig, (struct evs_runtime_config){.options = "-l --perf-counters=page-faults,cycles",
                                               .generations = 2});
    work(1);
    evs_gc_start(rig.cap);
    evs_gc_end(rig.cap, &(struct evs_gc_result){.generation = 0});
    evs_gc_start(rig.cap);
    work(2);
    evs_gc_end(rig.cap, &(struct evs_gc_result){.generation = 1});

    struct evs_gc_stats stats;
    evs_gc_get_stats(rig.runtime, &stats);
    assert_true(stats.mutator.cpu_ns >= WORK_NS && stats.generations[0].time.cpu_ns < WORK_NS);
    assert_true(stats.generations[1].time.cpu_ns >= 2 * WORK_NS);
    assert_true(evs_gc_thread_time(rig.cap).cpu_ns >= 2 * WORK_NS);
    assert_true(stats.mutator_faults.minor >= PAGES && stats.gc_faults.minor >= 2 * PAGES);

    struct evs_perf_count cycles, faults, none;
    assert_true(evs_gc_get_perf_count(rig.runtime, 0, &cycles));
    assert_true(evs_gc_get_perf_count(rig.runtime, 1, &faults));
    assert_true(!evs_gc_get_perf_count(rig.runtime, 2, &none));
    rig_close(&rig);
    const char *listing = rig_list(&rig, EVS_END), *warnings = evs_buffer_string(&rig.warnings);
    assert_int_equal(count_of(warnings, "cannot count cycles: "), cycles.missing != NULL);
    assert_int_equal(count_of(listing, "cycles:"), cycles.missing ? 0 : 3);
    if (faults.missing) {
        assert_has(warnings, "cannot count page-faults: ");
        print_message("counting page faults is skipped: %s\n", faults.missing);
    } else {
        assert_true(faults.mutator >= PAGES && faults.minor_gc < PAGES);
        assert_true(faults.major_gc >= 2 * PAGES);
        assert_has(listing, "perf_name 5 page-faults:major_gc\n");
        assert_int_equal(count_of(listing, "perf_counter 3 "), 3);
        assert_int_equal(count_of(listing, "perf_counter 5 "), 1);
    }
    rig_free(&rig);
}

TEST(a_nonmoving_cycle_is_timed_from_its_first_mark)
{
    struct rig rig;
    rig_open(&rig, (struct evs_runtime_config){
                       .options = "-ln -Sout", .nonmoving = true, .now_ns = rig_clock});
    for (uint64_t ms = 1; ms <= 2; ms++) {
        rig.now_ns = ms * 1000000;
        evs_nonmoving_start_mark(rig.runtime);
        evs_nonmoving_end_mark(rig.runtime, 9);
    }
    evs_nonmoving_start_sync(rig.runtime);
    rig.now_ns = 5000000;
    evs_nonmoving_end_sync(rig.runtime);
    evs_nonmoving_start_sweep(rig.runtime);
    rig.now_ns = 8000000;
    evs_nonmoving_end_sweep(rig.runtime);
    evs_nonmoving_census(rig.runtime, &(struct evs_nonmoving_size_class){24, 1, 2, 3}, 1);

    struct evs_gc_stats stats;
    evs_gc_get_stats(rig.runtime, &stats);
    assert_true(stats.max_sync_ns == 3000000 && stats.concurrent.elapsed_ns == 7000000);
    rig_close(&rig);
    assert_has(rig_list(&rig, EVS_END),
               "g@2000000 conc_mark_end 9\ng@2000000 conc_sync_begin\ng@5000000 conc_sync_end\n"
               "g@5000000 conc_sweep_begin\ng@8000000 conc_sweep_end\n"
               "g@8000000 nonmoving_heap_census 24 1 2 3\n");
    assert_has(read_file("out", &rig.log), "# sync  0.003\n");
    rig_free(&rig);
}

TEST(the_bell_rings_once_a_collection)
{
    int saved = dup(STDERR_FILENO), file = creat("stderr", 0600);
    struct rig rig;
    rig_open(&rig, (struct evs_runtime_config){.options = "-B"});
    dup2(file, STDERR_FILENO);
    collect(&rig, 0, 0, (struct evs_gc_result){0});
    collect(&rig, 0, 0, (struct evs_gc_result){0});
    dup2(saved, STDERR_FILENO);
    close(saved);
    close(file);
    rig_close(&rig);
    assert_string_equal(read_file("stderr", &rig.log), "\a\a");
    rig_free(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_come_in_ghcs_order),
        cmocka_unit_test(a_clock_that_stands_still_keeps_allocation_before_the_statistics),
        cmocka_unit_test(figures_follow_ghcs_rules),
        cmocka_unit_test(cpu_time_faults_and_counters_go_to_the_right_phase),
        cmocka_unit_test(a_nonmoving_cycle_is_timed_from_its_first_mark),
        cmocka_unit_test(the_bell_rings_once_a_collection),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
