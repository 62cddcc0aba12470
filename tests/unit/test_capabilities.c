/* Telling a runtime's capability by its contents, which are laid out as rts/Capability.h has them.
 */
#include <stdio.h>

#include "record/sampling/capabilities.h"
#include "support/unit.h"

enum {
    CODE = 0x400000,
    BLACK_HOLE_CODE = CODE + 0x40,
    HEAP = 0x20000,
    WORDS = 128
};

static bool is_capability(uint64_t second, uint64_t third)
{
    struct evs_elf_segment segment = {.address = CODE, .size = 0x100000};
    struct evs_image image = {.elf.segments = {&segment, 1, 1}};
    struct evs_table black_hole = {.type = EVS_BLACKHOLE};
    uint64_t words[WORDS] = {BLACK_HOLE_CODE, second, third, [113] = HEAP + 0x1000};
    FILE *memory = tmpfile();

    assert_non_null(memory);
    struct evs_target target = {.memory = fileno(memory), .program.images = {&image, 1, 1}};
    assert_int_equal(pwrite(target.memory, words, sizeof words, HEAP), sizeof words);
    assert_true(evs_map_put(&target.tables, BLACK_HOLE_CODE, &black_hole));
    bool is = evs_read_capability(&target, HEAP, 0, &(struct evs_capability){0});
    evs_map_free(&target.tables);
    fclose(memory);
    return is;
}

TEST(a_capability_starts_with_three_routines)
{
    assert_true(is_capability(CODE + 0x800, CODE + 0x900));
}

/* A constant under evaluation is a black hole that points to its thread, or to a static value. */
TEST(a_black_hole_in_the_heap_is_none)
{
    assert_false(is_capability(HEAP + 0x2000, CODE + 0x900));
    assert_false(is_capability(CODE + 0x80000, CODE + 0x900));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_capability_starts_with_three_routines),
        cmocka_unit_test(a_black_hole_in_the_heap_is_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
