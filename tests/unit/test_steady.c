/* Ranking settings on a machine whose speed is known for each run. */
#include "support/random.h"
#include "support/unit.h"
#include "tune/steady.h"

struct contest {
    struct evs_setting sides[2], *both[2];
    struct evs_tuning tuning;
};

static void begin(struct contest *contest)
{
    *contest = (struct contest){.both = {&contest->sides[0], &contest->sides[1]}};
    contest->tuning.settings.items = contest->both;
    contest->tuning.settings.count = 2;
}

static void end(struct contest *contest)
{
    evs_repeats_free(&contest->sides[0].searched);
    evs_repeats_free(&contest->sides[1].searched);
}

static void add_run(struct contest *contest, size_t side, double own_s, double gc_s, uint64_t caps)
{
    struct evs_error error;
    struct evs_measurement *run = evs_repeats_add(&contest->sides[side].searched, &error);

    assert_non_null(run);
    run->figures[EVS_KEY_ELAPSED] = evs_uint((uint64_t)((own_s + gc_s) * 1e9));
    run->figures[EVS_KEY_GC_TIME] = evs_uint((uint64_t)(gc_s * 1e9));
    run->figures[EVS_KEY_CAPS] = evs_uint(caps);
}

static double ratio(struct contest *contest)
{
    return evs_steady_time(&contest->tuning, &contest->sides[1]) /
           evs_steady_time(&contest->tuning, &contest->sides[0]);
}

static double chance(struct contest *contest)
{
    return evs_steady_chance(&contest->tuning, &contest->sides[0], &contest->sides[1], 0.03);
}

/* The second takes 0.8 of the time, but ran while the machine was 1.4 times slower. */
TEST(a_slow_spell_hides_no_gain)
{
    struct contest contest;

    begin(&contest);
    add_run(&contest, 0, 1, 1, 1);
    add_run(&contest, 1, 1.4, 1.4 * 0.6, 1);
    assert_true(ratio(&contest) > 0.8 && ratio(&contest) < 0.95);
    end(&contest);
}

/* The second collects less, and its own work really is slower, as with a nursery beyond the cache.
 */
TEST(a_quiet_machine_is_believed)
{
    struct contest contest;

    begin(&contest);
    for (size_t i = 0; i < 5; i++) {
        add_run(&contest, 0, 1, 1, 1);
        add_run(&contest, 1, 1.4, 0.8, 1);
    }
    assert_true(ratio(&contest) > 1.07 && ratio(&contest) <= 1.1);
    end(&contest);
}

/* The machine varies by a fifth either way, and the collector by 3% more. */
static unsigned sure_of_200(double gc_s, uint64_t caps)
{
    uint64_t seed = 1;
    unsigned sure = 0;
    struct contest contest;

    for (size_t trial = 0; trial < 200; trial++) {
        begin(&contest);
        for (size_t i = 0; i < 10; i++) {
            double slowness = (double)random_between(&seed, 80, 120) / 100;
            double gc_slowness = slowness * (double)random_between(&seed, 97, 103) / 100;
            add_run(&contest, i % 2, slowness, gc_slowness * (i % 2 ? gc_s : 1), i % 2 ? caps : 1);
        }
        sure += chance(&contest) < 0.02;
        end(&contest);
    }
    return sure;
}

TEST(a_gain_in_collections_is_told_from_noise)
{
    assert_in_range(sure_of_200(0.8, 1), 190, 200);
    assert_in_range(sure_of_200(1, 1), 0, 4);
    assert_int_equal(sure_of_200(1.2, 1), 0);
}

TEST(other_capabilities_do_other_work)
{
    assert_int_equal(sure_of_200(0.8, 2), 0);
}

/* Both take the same time, though the first's nursery of 64 MB is expected to slow it down. */
TEST(an_expected_gain_is_no_evidence)
{
    struct contest contest;

    begin(&contest);
    for (size_t i = 0; i < 10; i++) {
        add_run(&contest, i % 2, 1 + 0.01 * (double)i, 0.02, 1);
        struct evs_value *figures = contest.sides[i % 2].searched.runs.items[i / 2].figures;
        figures[EVS_KEY_ALLOCATED] = evs_uint(640000000);
        figures[EVS_KEY_MAX_SIZE] = evs_uint(70000000);
        figures[EVS_KEY_COLLECTIONS] = evs_uint(i % 2 ? 161 : 11);
    }
    assert_true(chance(&contest) > 0.5);
    end(&contest);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slow_spell_hides_no_gain),
        cmocka_unit_test(a_quiet_machine_is_believed),
        cmocka_unit_test(a_gain_in_collections_is_told_from_noise),
        cmocka_unit_test(other_capabilities_do_other_work),
        cmocka_unit_test(an_expected_gain_is_no_evidence),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
