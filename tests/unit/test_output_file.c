/* Claiming a free name, which the command line cannot make two writers race for at will. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "io/output_file.h"
#include "support/unit.h"

static void assert_holds_and_remove(const char *path, const char *expected)
{
    char text[16] = {0};
    FILE *file = fopen(path, "r");

    assert_non_null(file);
    assert_int_equal(fread(text, 1, sizeof text - 1, file), strlen(expected));
    assert_string_equal(text, expected);
    fclose(file);
    unlink(path);
}

static bool claims(struct evs_output *output, const char *path)
{
    bool claimed;

    assert_int_equal(evs_output_claim(output, path, &claimed, NULL), EVS_OK);
    return claimed;
}

TEST(two_writers_of_one_name_both_keep_their_bytes)
{
    static const char *const texts[] = {"first", "second"};

    for (int named = 0; named < 2; named++) {
        struct evs_output_options options = {.only_new = true, .named_while_open = named};
        struct evs_output *outputs[2];
        char folder[] = "/tmp/evscope-test-XXXXXX";

        assert_true(mkdtemp(folder) && chdir(folder) == 0 && symlink("nowhere", "link") == 0);
        for (size_t i = 0; i < 2; i++) {
            assert_int_equal(evs_output_open("1", &options, &outputs[i], NULL), EVS_OK);
            assert_int_equal(evs_output_write(outputs[i], evs_bytes_of(texts[i]), NULL), EVS_OK);
        }
        assert_true(claims(outputs[0], "1"));
        assert_false(claims(outputs[1], "1"));
        assert_false(claims(outputs[1], "link"));
        assert_true(claims(outputs[1], "2"));
        evs_output_close(outputs[0]);
        evs_output_close(outputs[1]);

        assert_holds_and_remove("1", texts[0]);
        assert_holds_and_remove("2", texts[1]);
        assert_true(unlink("link") == 0 && chdir("/") == 0);
        assert_int_equal(rmdir(folder), 0); /* so nothing else was left */
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_writers_of_one_name_both_keep_their_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
