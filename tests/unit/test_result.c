/* Results, and how text, JSON and CSV write them. */
#include <unistr.h>

#include "result/csv.h"
#include "result/json.h"
#include "result/text.h"
#include "result/value.h"
#include "support/random.h"
#include "support/strict_json.h"
#include "support/unit.h"

static void expect(struct evs_buffer *out, const char *text)
{
    assert_false(out->failed);
    assert_string_equal(evs_buffer_string(out), text);
    evs_buffer_free(out);
}

TEST(numbers_are_readable)
{
    struct evs_value growth = evs_uint(3 << 19);
    growth.is_change = true;
    const struct {
        enum evs_unit unit;
        struct evs_value value;
        const char *text;
    } cases[] = {
        {EVS_UNIT_COUNT, evs_uint(UINT64_MAX), "18,446,744,073,709,551,615"},
        {EVS_UNIT_COUNT, evs_int(INT64_MIN), "-9,223,372,036,854,775,808"},
        {EVS_UNIT_ID, evs_uint(12345), "12345"},
        {EVS_UNIT_BYTES, evs_uint(999), "999 B"},
        {EVS_UNIT_BYTES, growth, "+1.50 MiB"},
        {EVS_UNIT_NS, evs_uint(999999), "1.00 ms"},
        {EVS_UNIT_NS, evs_of_quality(EVS_ESTIMATE, evs_uint(3600000000000)), "~3,600 s"},
        {EVS_UNIT_TIME, evs_uint(1234567999), "1.234567s"},
        {EVS_UNIT_SHARE, evs_real(0.00001), "<0.1%"},
        {EVS_UNIT_SHARE, evs_ratio(1, 0), "-"},
        {EVS_UNIT_PER_SECOND, evs_of_quality(EVS_LOWER_BOUND, evs_real(1234.4)), ">=1,234/s"},
        {EVS_UNIT_ADDRESS, evs_uint(255), "0xff"},
        {EVS_UNIT_NONE, evs_series((const double[]){0, NAN, 4, 7}, 4), "▁ ▅█"},
    };

    for (size_t i = 0; i < EVS_COUNT_OF(cases); i++) {
        struct evs_buffer out = {0};
        evs_append_readable(&out, evs_in_unit(cases[i].unit, cases[i].value));
        expect(&out, cases[i].text);
    }
}

static void build(struct evs_result *result)
{
    static const struct evs_column columns[] = {{"name", "Name", EVS_UNIT_NONE, EVS_COLUMN_TREE},
                                                {"change", "By", EVS_UNIT_COUNT, EVS_COLUMN_CHANGE},
                                                {"unknown", "Unknown", EVS_UNIT_NONE, 0}};
    struct evs_group *run = evs_add_group(result, NULL, "Run");

    evs_add_figure(run, "elapsed_ns", "Elapsed", EVS_UNIT_NS,
                   evs_of_quality(EVS_LOWER_BOUND, evs_uint(1500)));
    evs_add_figure(run, "lost", "Lost", EVS_UNIT_NONE, evs_absent());
    evs_add_figure(evs_add_group(result, "gc", NULL), "share", NULL, EVS_UNIT_SHARE, evs_real(0.1));

    struct evs_table *table = EVS_ADD_TABLE(result, "rows", "Rows", columns);
    assert_int_equal(evs_table_cut(table, 1002, 2), 2);
    EVS_ADD_ROW(table, evs_string("日本語"), evs_int(-5));
    EVS_ADD_ROW_AT(table, 1, evs_string("=a,\"\n\x1b\xff"), evs_uint(1000));
    evs_add_note(result, "Try %s.", "-A");
}

TEST(one_result_in_every_format)
{
    struct evs_result result = {0};
    struct evs_buffer out = {0};

    build(&result);
    evs_write_text(&out, &result, false);
    expect(&out, "Run\n"
                 "  Elapsed  >=1.50 us\n\n"
                 "Rows\n"
                 "  Name                  By\n"
                 "  日本語                -5\n"
                 "    =a,\"\\n\\x1b\\xff  +1,000\n"
                 "  1,000 more rows (see --top)\n\n"
                 "Try -A.\n");
    evs_write_json(&out, &result, EVS_JSON_ONE_LINE);
    expect(&out, "{\"elapsed_ns\":1500,\"lost\":null,\"gc\":{\"share\":0.1},\"rows\":["
                 "{\"depth\":0,\"name\":\"日本語\",\"change\":-5,\"unknown\":null},"
                 "{\"depth\":1,\"name\":\"=a,\\\"\\n\\u001b\\ufffd\",\"change\":1000,"
                 "\"unknown\":null}],\"rows_omitted\":1000,\"lower_bounds\":[\"elapsed_ns\"],"
                 "\"notes\":[\"Try -A.\"]}\n");
    evs_write_csv(&out, &result, false);
    expect(&out, "depth,name,change,unknown\r\n"
                 "0,日本語,-5,\r\n"
                 "1,\"'=a,\"\"\n\x1b\xef\xbf\xbd\",1000,\r\n");
    result.main_table = NULL;
    evs_write_csv(&out, &result, false);
    expect(&out, "name,value,quality\r\nelapsed_ns,1500,lower_bound\r\nlost,,\r\n"
                 "gc.share,0.1,exact\r\n");

    evs_result_free(&result);
}

#define TIMES_4(text) text text text text
#define TIMES_23(text) TIMES_4(text text text text text) text text text

TEST(a_terminal_gets_the_ends_of_a_long_cell)
{
    static const struct evs_column columns[] = {{"name", "Name", EVS_UNIT_NONE, 0},
                                                {"count", "N", EVS_UNIT_COUNT, 0}};
    struct evs_result result = {0};
    struct evs_buffer out = {0};
    struct evs_table *table = EVS_ADD_TABLE(&result, "rows", "Rows", columns);

    EVS_ADD_ROW(table, evs_string(TIMES_23("aaa") "aaa"), evs_uint(1));
    EVS_ADD_ROW(table, evs_string(TIMES_23("bb") "cut" TIMES_23("d") "e"), evs_uint(2));
    EVS_ADD_ROW(table, evs_string("x" TIMES_23("日日") "y"), evs_uint(3));
    evs_write_terminal_text(&out, &result, false);
    expect(&out,
           "Rows\n"
           "  Name" TIMES_23("   ") " N\n"
                                    "  " TIMES_23(
                                        "aaa") "aaa  1\n"
                                               "  " TIMES_23("bb") "…" TIMES_23(
                                                   "d") "e   2\n"
                                                        "  x" TIMES_4("日日日日日") "日日…" TIMES_4(
                                                            "日日日") "y   3\n");
    evs_write_text(&out, &result, false);
    assert_non_null(strstr(evs_buffer_string(&out), "bcutd"));
    evs_buffer_free(&out);
    evs_result_free(&result);
}

TEST(a_shortened_cell_keeps_its_characters_whole)
{
    static const struct evs_column columns[] = {{"name", "Name", EVS_UNIT_NONE, 0}};

    for (int before = 40; before < 60; before++) {
        struct evs_result result = {0};
        struct evs_buffer out = {0};
        EVS_ADD_ROW(EVS_ADD_TABLE(&result, "rows", "Rows", columns),
                    evs_textf(&result, "%0*d日%0*d", before, 0, 71 - before, 0));
        evs_write_terminal_text(&out, &result, false);
        assert_null(u8_check(out.data, out.size));
        assert_non_null(strstr(evs_buffer_string(&out), "…"));
        evs_buffer_free(&out);
        evs_result_free(&result);
    }
}

TEST(a_failed_result_takes_more_and_fails_every_writer)
{
    struct evs_result result = {.failed = true};
    struct evs_buffer outs[3] = {0};

    build(&result);
    evs_write_text(&outs[0], &result, true);
    evs_write_json(&outs[1], &result, EVS_JSON_PRETTY);
    evs_write_csv(&outs[2], &result, false);
    for (size_t i = 0; i < EVS_COUNT_OF(outs); i++) {
        assert_true(outs[i].failed);
        evs_buffer_free(&outs[i]);
    }
    evs_result_free(&result);
}

TEST(no_cell_is_a_formula)
{
    static const char *const cases[][2] = {
        {"+1", "'+1"},         {"-1", "'-1"},        {"@a", "'@a"},  {" =a", "' =a"},
        {"\t=a", "\"'\t=a\""}, {"a;=b", "\"a;=b\""}, {"a-b", "a-b"}, {"", ""}};

    for (size_t i = 0; i < EVS_COUNT_OF(cases); i++) {
        struct evs_buffer out = {0};
        evs_append_csv_cell(&out, evs_bytes_of(cases[i][0]));
        expect(&out, cases[i][1]);
    }
}

static json_object *parse_strictly(struct evs_buffer *out)
{
    json_object *parsed = parse_strict_json(evs_buffer_bytes(out));

    assert_non_null(parsed);
    evs_buffer_free(out);
    return parsed;
}

TEST(any_bytes_make_valid_json_and_the_same_string_both_ways)
{
    for (uint64_t seed = 1, round = 0; round < 2000; round++) {
        struct evs_result result = {0};
        struct evs_buffer whole = {0}, alone = {0};
        uint8_t data[12];
        struct evs_bytes text = {data, random_between(&seed, 0, sizeof data)};

        for (size_t i = 0; i < sizeof data; i++)
            data[i] = (uint8_t)random_next(&seed);
        evs_add_figure(evs_add_group(&result, NULL, NULL), "a", NULL, EVS_UNIT_NONE,
                       evs_text(text));
        evs_write_json(&whole, &result, EVS_JSON_PRETTY);
        evs_append_json_string(&alone, text);

        json_object *object = parse_strictly(&whole), *string = parse_strictly(&alone);
        assert_true(json_object_equal(json_object_object_get(object, "a"), string));
        json_object_put(object);
        json_object_put(string);
        evs_result_free(&result);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_readable),
        cmocka_unit_test(one_result_in_every_format),
        cmocka_unit_test(a_terminal_gets_the_ends_of_a_long_cell),
        cmocka_unit_test(a_shortened_cell_keeps_its_characters_whole),
        cmocka_unit_test(a_failed_result_takes_more_and_fails_every_writer),
        cmocka_unit_test(no_cell_is_a_formula),
        cmocka_unit_test(any_bytes_make_valid_json_and_the_same_string_both_ways),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
