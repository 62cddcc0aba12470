/*
 * What an analysis found, in no format: groups of figures, tables and notes, in reading order.
 *
 *     struct evs_result result = {0};
 *     struct evs_group *run = evs_add_group(&result, NULL, "Run");
 *     evs_add_figure(run, "elapsed_ns", "Elapsed", EVS_UNIT_NS, evs_uint(elapsed_ns));
 *
 *     static const struct evs_column columns[] = {
 *         {"name", "Name", EVS_UNIT_NONE, 0},
 *         {"peak_bytes", "Peak", EVS_UNIT_BYTES, EVS_COLUMN_BAR},
 *     };
 *     struct evs_table *table = EVS_ADD_TABLE(&result, "bands", "Bands", columns);
 *     for (size_t i = 0, shown = evs_table_cut(table, count, top); i < shown; i++)
 *         EVS_ADD_ROW(table, evs_text(bands[i].name), evs_uint(bands[i].peak_bytes));
 *
 * Everything given is copied. A failed allocation sets `failed` and yields NULL, which every
 * builder accepts; the writers of output/ then fail their buffer. So nothing is checked on the way.
 * A result must stay where it is once something has been added.
 */
#ifndef EVS_RESULT_RESULT_H
#define EVS_RESULT_RESULT_H

#include <math.h>

#include "base/arena.h"
#include "base/buffer.h"
#include "base/quality.h"
#include "base/units.h"

enum evs_value_kind {
    EVS_VALUE_ABSENT, /* the log does not say: null in JSON */
    EVS_VALUE_UINT,
    EVS_VALUE_INT,
    EVS_VALUE_REAL,
    EVS_VALUE_BOOL,
    EVS_VALUE_TEXT, /* any bytes */
    EVS_VALUE_TEXTS,
    EVS_VALUE_SERIES, /* a sparkline in text, an array in JSON; NAN is a gap */
    EVS_VALUE_GROUP,  /* an object in JSON; see evs_new_group() */
};

/* All zero is absent. */
struct evs_value {
    uint8_t kind;    /* enum evs_value_kind */
    uint8_t unit;    /* enum evs_unit; if none, that of the figure or column is filled in */
    uint8_t quality; /* enum evs_quality */
    bool is_change;  /* text shows a plus sign too */
    union {
        uint64_t uint;
        int64_t sint;
        double real;
        bool truth;
        struct evs_bytes text;
        struct {
            const struct evs_bytes *items;
            size_t count;
        } texts;
        struct {
            const double *items;
            size_t count;
        } series;
        const struct evs_group *group;
    };
};

struct evs_figure {
    const char *key;   /* for programs; NULL shows it in text only */
    const char *label; /* for people; NULL leaves it out of text */
    struct evs_value value;
};

struct evs_group {
    struct evs_result *result;
    const char *key;   /* of its object in JSON; NULL puts its figures at the top level */
    const char *title; /* may be NULL */
    EVS_ARRAY(struct evs_figure) figures;
};

enum evs_column_flag {
    EVS_COLUMN_BAR = 1,    /* text adds a bar, scaled to the column's largest value */
    EVS_COLUMN_TREE = 2,   /* text indents it by the row's depth; JSON and CSV gain "depth" */
    EVS_COLUMN_CHANGE = 4, /* every cell is a change */
};

struct evs_column {
    const char *key, *label; /* either may be NULL, as in a figure */
    enum evs_unit unit;
    unsigned flags;
};

struct evs_row {
    const struct evs_value *cells;
    size_t depth;
};

struct evs_table {
    struct evs_result *result;
    const char *key;   /* NULL shows it in text only */
    const char *title; /* NULL leaves it out of text; "" shows it with no title */
    const struct evs_column *columns;
    size_t column_count;
    EVS_ARRAY(struct evs_row) rows;
    uint64_t omitted_rows; /* cut by --top */
    bool as_records;       /* text gives each row a paragraph, headed by its first cell */
};

enum evs_section_kind {
    EVS_SECTION_GROUP,
    EVS_SECTION_TABLE,
    EVS_SECTION_NOTE
};

struct evs_section {
    enum evs_section_kind kind;
    union {
        struct evs_group *group;
        struct evs_table *table;
        const char *note;
    };
};

/* All zero is empty. */
struct evs_result {
    EVS_ARRAY(struct evs_section) sections;
    const struct evs_table *main_table; /* what --csv prints: the first, unless it is set */
    EVS_ARRAY(struct evs_group *) groups;
    struct evs_arena arena;
    bool says_no; /* it is a verdict, and that is no */
    bool failed;
};

void evs_result_free(struct evs_result *result);

struct evs_group *evs_add_group(struct evs_result *result, const char *key, const char *title);
/* A group that is no section, to be the value of a figure or cell: evs_nested(group). */
struct evs_group *evs_new_group(struct evs_result *result);
/* Text leaves out a figure that is absent. */
void evs_add_figure(struct evs_group *group, const char *key, const char *label, enum evs_unit unit,
                    struct evs_value value);

/* Text leaves out a table with no rows, and a column with no values. */
struct evs_table *evs_add_table(struct evs_result *result, const char *key, const char *title,
                                const struct evs_column *columns, size_t column_count);
#define EVS_ADD_TABLE(result, key, title, columns)                                                 \
    evs_add_table(result, key, title, columns, EVS_COUNT_OF(columns))

/* Cells that are not given are absent. */
void evs_add_row(struct evs_table *table, size_t depth, const struct evs_value *cells,
                 size_t cell_count);
#define EVS_ADD_ROW_AT(table, depth, ...)                                                          \
    evs_add_row(table, depth, (const struct evs_value[]){__VA_ARGS__},                             \
                sizeof((const struct evs_value[]){__VA_ARGS__}) / sizeof(struct evs_value))
#define EVS_ADD_ROW(table, ...) EVS_ADD_ROW_AT(table, 0, __VA_ARGS__)

/* How many of `count` rows to add under `top` (0 is all). Records the rest as omitted. */
size_t evs_table_cut(struct evs_table *table, size_t count, size_t top);
void evs_table_as_records(struct evs_table *table);

/* A sentence or two of explanation or advice. Text wraps it; JSON gathers them in "notes". */
void evs_add_note(struct evs_result *result, const char *format, ...) EVS_PRINTF(2, 3);

/* NULL if there is none. */
const struct evs_table *evs_find_table(const struct evs_result *result, const char *key);
/* False unless the value is a number. */
bool evs_value_number(struct evs_value value, double *number);

/* Values. They borrow what they point to until they are added. */

static inline struct evs_value evs_absent(void)
{
    return (struct evs_value){.kind = EVS_VALUE_ABSENT};
}

static inline struct evs_value evs_uint(uint64_t number)
{
    return (struct evs_value){EVS_VALUE_UINT, .quality = EVS_EXACT, .uint = number};
}

static inline struct evs_value evs_int(int64_t number)
{
    return (struct evs_value){EVS_VALUE_INT, .quality = EVS_EXACT, .sint = number};
}

/* Absent unless finite. */
static inline struct evs_value evs_real(double number)
{
    return isfinite(number)
               ? (struct evs_value){EVS_VALUE_REAL, .quality = EVS_EXACT, .real = number}
               : evs_absent();
}

/* Absent when `whole` is zero. */
static inline struct evs_value evs_ratio(double part, double whole)
{
    return whole != 0 ? evs_real(part / whole) : evs_absent();
}

static inline struct evs_value evs_bool(bool truth)
{
    return (struct evs_value){EVS_VALUE_BOOL, .quality = EVS_EXACT, .truth = truth};
}

static inline struct evs_value evs_text(struct evs_bytes text)
{
    return (struct evs_value){EVS_VALUE_TEXT, .quality = EVS_EXACT, .text = text};
}

/* Absent when it is empty. */
static inline struct evs_value evs_text_if_any(struct evs_bytes text)
{
    return text.size > 0 ? evs_text(text) : evs_absent();
}

/* Absent for NULL. */
static inline struct evs_value evs_string(const char *text)
{
    return text ? evs_text(evs_bytes_of(text)) : evs_absent();
}

struct evs_value evs_textf(struct evs_result *result, const char *format, ...) EVS_PRINTF(2, 3);

static inline struct evs_value evs_texts(const struct evs_bytes *items, size_t count)
{
    return (struct evs_value){EVS_VALUE_TEXTS, .quality = EVS_EXACT, .texts = {items, count}};
}

static inline struct evs_value evs_series(const double *items, size_t count)
{
    return (struct evs_value){EVS_VALUE_SERIES, .quality = EVS_EXACT, .series = {items, count}};
}

static inline struct evs_value evs_nested(const struct evs_group *group)
{
    return group ? (struct evs_value){EVS_VALUE_GROUP, .quality = EVS_EXACT, .group = group}
                 : evs_absent();
}

static inline struct evs_value evs_if(bool known, struct evs_value value)
{
    return known ? value : evs_absent();
}

/* For a column whose rows differ in unit. */
static inline struct evs_value evs_in_unit(enum evs_unit unit, struct evs_value value)
{
    value.unit = (uint8_t)unit;
    return value;
}

static inline struct evs_value evs_of_quality(enum evs_quality quality, struct evs_value value)
{
    value.quality = (uint8_t)quality;
    return evs_if(quality != EVS_ABSENT, value);
}

#endif
