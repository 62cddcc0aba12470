/* The profile folds as other analyses use them: sharing one pass, in either order. */
#include "analysis/heap.h"
#include "analysis/ticky.h"
#include "analysis/time_profile.h"
#include "support/unit.h"

struct profiles {
    struct evs_heap_profile heap;
    struct evs_time_profile time;
    struct evs_ticky_profile ticky;
};

static enum evs_status step(void *state, const struct evs_batch *batch, struct evs_error *error)
{
    struct profiles *all = state;

    assert_int_equal(evs_heap_step(&all->heap, batch, error), EVS_OK);
    assert_int_equal(evs_time_step(&all->time, batch, error), EVS_OK);
    return evs_ticky_step(&all->ticky, batch, error);
}

static void read_all(const char *path, enum evs_order order, struct profiles *all)
{
    struct evs_query query = {.order = order};
    struct evs_log *log;

    *all = (struct profiles){.heap = {.scope = EVS_WHOLE_PROFILE, .keeps_values = true},
                             .time = {.scope = EVS_WHOLE_PROFILE, .keeps_samples = true},
                             .ticky = {.scope = EVS_WHOLE_PROFILE}};
    evs_types_add_events(&query.types);
    evs_heap_want(&query.types);
    evs_time_want(&query.types);
    evs_ticky_want(&query.types);
    assert_int_equal(evs_log_open(path, NULL, &log, NULL), EVS_OK);
    assert_int_equal(evs_log_fold(log, &query, step, all, NULL), EVS_OK);
    evs_log_close(log);
    assert_int_equal(evs_heap_finish(&all->heap, NULL), EVS_OK);
    assert_int_equal(evs_time_finish(&all->time, NULL), EVS_OK);
    assert_int_equal(evs_ticky_finish(&all->ticky, NULL), EVS_OK);
}

static void free_all(struct profiles *all)
{
    evs_heap_free(&all->heap);
    evs_time_free(&all->time);
    evs_ticky_free(&all->ticky);
}

static bool take_tick_back(void *context, const struct evs_time_sample *sample)
{
    struct profiles *all = context;
    all->time.stacks.items[sample->stack]->ticks--;
    return true;
}

/* The figures are those of the runtime's .hp, .prof and .ticky files. */
TEST(folds_share_a_pass_in_either_order)
{
    const enum evs_order orders[] = {EVS_FILE_ORDER, EVS_TIME_ORDER};
    struct profiles all;

    for (size_t i = 0; i < EVS_COUNT_OF(orders); i++) {
        read_all(RECORDED "ghc96-time-and-heap.eventlog", orders[i], &all);
        assert_int_equal(all.heap.censuses.count, 38);
        assert_int_equal(evs_top_band(&all.heap, EVS_BY_AREA)->peak_bytes, 10463328);
        assert_int_equal(all.time.ticks - all.time.overhead_ticks, 1945);
        assert_int_equal(all.ticky.closures.count, 0);
        assert_int_equal(evs_time_replay(&all.time, take_tick_back, &all, NULL), EVS_OK);
        for (size_t j = 0; j < all.time.stacks.count; j++)
            assert_int_equal(all.time.stacks.items[j]->ticks, 0);
        free_all(&all);

        read_all(RECORDED "ghc96-ticky.eventlog", orders[i], &all);
        assert_int_equal(all.ticky.total.alloc_by_bytes, 5600016);
        assert_null(evs_top_band(&all.heap, EVS_BY_GROWTH));
        free_all(&all);
    }
}

TEST(a_series_sums_bands_and_keeps_peaks)
{
    struct evs_heap_profile heap = {.scope = EVS_WHOLE_PROFILE, .keeps_values = true};
    const uint64_t sizes[] = {1, 9, 2, 3};
    double series[2];

    for (size_t i = 0; i < EVS_COUNT_OF(sizes); i++) {
        evs_census_begin(&heap, i);
        evs_census_add(&heap, evs_bytes_of("a"), sizes[i]);
        evs_census_add(&heap, evs_bytes_of("b"), 100);
        evs_census_add(&heap, evs_bytes_of("c"), 10 - i);
    }
    assert_int_equal(evs_heap_finish(&heap, NULL), EVS_OK);
    assert_int_equal(evs_heap_series(&heap, (uint32_t[]){0, EVS_NO_ROW, 0}, 1, 2, series, NULL),
                     EVS_OK);
    assert_true(series[0] == 18 && series[1] == 10);
    evs_heap_free(&heap);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(folds_share_a_pass_in_either_order),
        cmocka_unit_test(a_series_sums_bands_and_keeps_peaks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
