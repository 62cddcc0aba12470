/* The report of +RTS -p, -P and -pa. Its columns are those of its headings, whatever its age. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/utf8.h"
#include "base/words.h"
#include "input/prof_file.h"
#include "profile/time_profile.h"

#define TITLE "Time and Allocation Profiling Report"
#define HEADING "COST CENTRE"
#define MOST_NUMBERS 8

enum part {
    OUTSIDE, /* +RTS -hr writes lines before the report and after it */
    COMMAND,
    TOTALS,
    FLAT,
    TREE
};

struct layout {
    size_t indent;                    /* that a copy has put before every line */
    size_t module_column, src_column; /* in code points; the second is 0 without SRC */
    size_t numbers;
    bool has_counts; /* ticks and bytes */
};

struct reader {
    struct evs_time_profile *profile;
    struct evs_time_report *report;
    struct evs_text_faults *faults;
    enum part part;
    struct layout layout;
    bool has_total[EVS_ENTRIES];
    EVS_ARRAY(size_t) indents; /* of the rows above the next */
    struct evs_map sum_by_centre;
};

struct row {
    struct evs_bytes label, module, src;
    uint64_t numbers[MOST_NUMBERS]; /* a percentage in tenths */
};

static bool recognises(struct evs_bytes start)
{
    return !evs_bytes_start_with(start, evs_bytes_of(EVS_HEADER_BEGIN)) &&
           evs_bytes_find(start, evs_bytes_of(TITLE));
}

static struct evs_bytes trimmed(const uint8_t *from, const uint8_t *until)
{
    while (from < until && (*from == ' ' || *from == '\t'))
        from++;
    while (until > from && (until[-1] == ' ' || until[-1] == '\t'))
        until--;
    return (struct evs_bytes){from, (size_t)(until - from)};
}

static size_t word_size(struct evs_bytes text)
{
    return evs_min(strcspn((const char *)text.data, EVS_BLANKS), text.size);
}

static bool is_digit(uint8_t byte)
{
    return byte >= '0' && byte <= '9';
}

/* Takes the last number off `text`. Some runtimes wrote the decimal comma of their locale. */
static bool take_last_number(struct evs_bytes *text, bool is_share, bool may_touch,
                             uint64_t *number)
{
    const uint8_t *end = text->data + text->size, *at = end;

    if (is_share && (text->size < 3 || !is_digit(end[-1]) || (end[-2] != '.' && end[-2] != ',')))
        return false;
    for (at -= is_share ? 2 : 0; at > text->data && is_digit(at[-1]);)
        at--;
    const char *digits = (const char *)at;
    if (at == text->data || (at[-1] != ' ' && at[-1] != '\t' && !may_touch) ||
        !evs_take_decimal(&digits, (size_t)(end - at), number) || (is_share && *number > 100))
        return false;
    if (is_share)
        *number = 10 * *number + (end[-1] - '0');
    *text = trimmed(text->data, at);
    return true;
}

/* Where that column starts, if a word does; or NULL. */
static const uint8_t *word_at_column(const char *line, size_t column, struct evs_bytes names)
{
    struct evs_bytes rest = {(const uint8_t *)line,
                             (size_t)(names.data + names.size - (const uint8_t *)line)};

    for (; column > 0 && rest.size > 0; column--)
        evs_utf8_take(&rest);
    bool starts =
        rest.size > 0 && rest.data > names.data && rest.data[-1] == ' ' && rest.data[0] != ' ';
    return starts ? rest.data : NULL;
}

/* A label may hold spaces, so the heading's columns are tried before the words. */
static bool split_names(const struct layout *layout, const char *line, struct evs_bytes names,
                        struct row *row)
{
    const uint8_t *end = names.data + names.size;
    const uint8_t *module = word_at_column(line, layout->module_column, names);

    if (!module || (layout->src_column > 0 && !word_at_column(line, layout->src_column, names)))
        module = names.data + word_size(names);
    row->label = trimmed(names.data, module);
    row->module = trimmed(module, end);
    row->module.size = word_size(row->module);
    row->src = trimmed(row->module.data + row->module.size, end);
    return row->module.size > 0 && (row->src.size > 0) == (layout->src_column > 0);
}

static bool parse_row(const struct reader *reader, const struct evs_line *line, struct row *row)
{
    const struct layout *layout = &reader->layout;
    const uint8_t *start = (const uint8_t *)line->text;
    struct evs_bytes text = trimmed(start, start + line->size);
    size_t first_share = reader->part == TREE ? 2 : 0;
    size_t end_of_shares = layout->numbers - (layout->has_counts ? 2 : 0);

    if (strlen(line->text) < line->size)
        return false;
    for (size_t i = layout->numbers; i-- > 0;) {
        /* Before there was SRC, a long module's name could run into the stack's number. */
        bool may_touch = i == 0 && reader->part == TREE && layout->src_column == 0;
        if (!take_last_number(&text, i >= first_share && i < end_of_shares, may_touch,
                              &row->numbers[i]))
            return false;
    }
    return split_names(layout, line->text, text, row);
}

static uint64_t share_of(const struct reader *reader, enum evs_measure measure, uint64_t tenths)
{
    uint64_t whole = reader->report->stated[measure];

    tenths = evs_min(tenths, 1000);
    return whole / 1000 * tenths + (whole % 1000 * tenths + 500) / 1000;
}

/* `shares` are the row's own two. */
static struct evs_time_cost cost_of(const struct reader *reader, const struct row *row,
                                    const uint64_t *shares)
{
    const uint64_t *counts = row->numbers + reader->layout.numbers - 2;
    struct evs_time_cost cost = {.centre = evs_cost_centre_named(
                                     &reader->profile->centres, row->label, row->module, row->src)};

    for (size_t i = 0; i < EVS_ENTRIES; i++)
        cost.self[i] = reader->layout.has_counts ? counts[i] : share_of(reader, i, shares[i]);
    return cost;
}

/* Without SRC, two centres may have one name. */
static bool take_sum(struct reader *reader, const struct row *row)
{
    evs_cost_array *sums = &reader->report->sums;
    struct evs_time_cost cost = cost_of(reader, row, row->numbers);

    if (!cost.centre)
        return false;
    size_t *place = evs_map_get(&reader->sum_by_centre, cost.centre->index);
    for (size_t i = 0; place && i < EVS_ENTRIES; i++)
        evs_add_saturating(&sums->items[*place].self[i], cost.self[i]);
    if (place)
        return true;
    place = evs_arena_copy(&reader->profile->centres.by_id.arena, &sums->count, sizeof *place);
    return place && evs_map_put(&reader->sum_by_centre, cost.centre->index, place) &&
           EVS_PUSH(sums, cost);
}

static void leave_deeper_rows(struct reader *reader, size_t indent)
{
    while (reader->indents.count > 1 && reader->indents.items[reader->indents.count - 1] >= indent)
        reader->indents.count--;
}

static enum evs_status take_node(struct reader *reader, const struct evs_line *line,
                                 const struct row *row, struct evs_error *error)
{
    size_t indent = strspn(line->text, EVS_BLANKS), margin = reader->layout.indent;
    struct evs_time_cost node = cost_of(reader, row, row->numbers + 2);

    if (reader->indents.count > 0 && (indent <= evs_max(reader->indents.items[0], margin) ||
                                      memchr(line->text + margin, '\t', indent - margin)))
        return evs_fail(error, EVS_INVALID, EVS_NO_OFFSET,
                        "line %" PRIu64 ": the spaces that give this row's depth in the tree were "
                        "removed or turned into tabs; use the file as the program wrote it",
                        line->number);
    leave_deeper_rows(reader, indent);
    node.depth = (uint32_t)reader->indents.count;
    node.self[EVS_ENTRIES] = row->numbers[1];
    for (size_t i = 0; i < EVS_ENTRIES; i++)
        node.total[i] = share_of(reader, i, row->numbers[4 + i]);
    if (!node.centre || !EVS_PUSH(&reader->indents, indent))
        return evs_out_of_memory(error);
    return evs_report_add(reader->report, &node, error);
}

static enum evs_status take_row(struct reader *reader, const struct evs_line *line,
                                struct evs_error *error)
{
    struct row row;

    if (parse_row(reader, line, &row))
        return reader->part == TREE     ? take_node(reader, line, &row, error)
               : take_sum(reader, &row) ? EVS_OK
                                        : evs_out_of_memory(error);
    if (line->terminated)
        evs_note_bad_line(reader->faults, line);
    else
        reader->faults->cut_short = true;
    if (reader->part == TREE && line->text[0] == ' ') /* its children are not its neighbour's */
        leave_deeper_rows(reader, strspn(line->text, EVS_BLANKS));
    return EVS_OK;
}

static enum evs_status take_heading(struct reader *reader, const struct evs_line *line,
                                    struct evs_error *error)
{
    const char *text = line->text, *module = strstr(text, "MODULE"), *src = strstr(text, "SRC");
    bool is_tree = strstr(text, "entries"), has_counts = strstr(text, "ticks");

    if (!reader->has_total[EVS_TICKS] || !reader->has_total[EVS_ALLOCATION])
        return evs_fail(error, EVS_INVALID, EVS_NO_OFFSET,
                        "line %" PRIu64
                        ": expected `total time` and `total alloc` before the table",
                        line->number);
    if (line->terminated && (!module || !evs_ends_with(text, has_counts ? "bytes" : "%alloc")))
        return evs_fail(error, EVS_INVALID, EVS_NO_OFFSET,
                        "line %" PRIu64 ": expected a heading from COST CENTRE to %%alloc or "
                        "bytes; were long lines wrapped or cut?",
                        line->number);
    reader->part = is_tree ? TREE : FLAT;
    reader->layout = (struct layout){strspn(text, EVS_BLANKS), module ? (size_t)(module - text) : 0,
                                     src ? (size_t)(src - text) : 0,
                                     (is_tree ? 6 : 2) + (has_counts ? 2 : 0), has_counts};
    reader->report->is_rounded = !has_counts;
    return EVS_OK;
}

/* The first number after `*text`, which may have commas in it, and then the blanks after it. */
static bool take_number(const char **text, uint64_t *number)
{
    *text = evs_skip_blanks(*text);
    if (!evs_take_decimal(text, SIZE_MAX, number))
        return false;
    for (uint64_t group; **text == ',' && strspn(*text + 1, EVS_DECIMAL_DIGITS) == 3;) {
        ++*text;
        if (!evs_take_decimal(text, 3, &group) || __builtin_mul_overflow(*number, 1000, number) ||
            __builtin_add_overflow(*number, group, number))
            return false;
    }
    *text = evs_skip_blanks(*text);
    return true;
}

/* "(397 ticks @ 1000 us, 2 processors)", or until 2011 "(4 ticks @ 20 ms)". */
static bool take_time(struct reader *reader, const char *text)
{
    uint64_t interval;

    if (!text || *text++ != '(' || !take_number(&text, &reader->report->stated[EVS_TICKS]) ||
        !(text = evs_after(text, "ticks @")) || !take_number(&text, &interval) ||
        !(evs_after(text, "us") || evs_after(text, "ms")) ||
        __builtin_mul_overflow(interval, *text == 'u' ? 1000 : 1000000,
                               &reader->profile->interval_ns))
        return false;
    text += 2;
    return *text++ != ',' || take_number(&text, &reader->report->processors);
}

static bool take_allocation(struct reader *reader, const char *text)
{
    return text && *text++ == '=' && take_number(&text, &reader->report->stated[EVS_ALLOCATION]) &&
           evs_after(text, "bytes");
}

static bool keep(struct reader *reader, const char *from, const char *until, const char **kept)
{
    struct evs_bytes text = trimmed((const uint8_t *)from, (const uint8_t *)until);

    *kept = evs_arena_copy(&reader->profile->centres.by_id.arena, text.data, text.size);
    return *kept;
}

static bool begin_report(struct reader *reader, const struct evs_line *line, const char *title)
{
    struct evs_profile_scope *scope = &reader->profile->scope;

    evs_scope_begin_run(scope);
    evs_scope_note_sample(scope);
    reader->part = evs_scope_in_run(scope) ? COMMAND : OUTSIDE;
    return reader->part == OUTSIDE || keep(reader, line->text, title, &reader->report->date);
}

/* The command's arguments may hold newlines, and anything else. */
static bool take_preamble(struct reader *reader, const struct evs_line *line, const char *text)
{
    if (evs_after(text, "total time "))
        reader->has_total[EVS_TICKS] = take_time(reader, strchr(text, '('));
    else if (evs_after(text, "total alloc "))
        reader->has_total[EVS_ALLOCATION] = take_allocation(reader, strchr(text, '='));
    else if (reader->part == COMMAND &&
             !keep(reader, text, line->text + line->size, &reader->report->command))
        return false;
    reader->part = TOTALS;
    return true;
}

static enum evs_status take_line(void *state, const struct evs_line *line, struct evs_error *error)
{
    struct reader *reader = state;
    const char *text = evs_skip_blanks(line->text);
    const char *title = evs_ends_with(text, ")") ? strstr(text, TITLE) : NULL;
    enum evs_status status = EVS_OK;

    if (title)
        status = begin_report(reader, line, title) ? EVS_OK : evs_out_of_memory(error);
    else if (reader->part == OUTSIDE || evs_after(text, "Retainer sets created"))
        reader->part = OUTSIDE;
    else if (evs_after(text, HEADING) && reader->part != TREE && reader->part != COMMAND)
        status = take_heading(reader, line, error);
    else if (reader->part < FLAT)
        status = take_preamble(reader, line, text) ? EVS_OK : evs_out_of_memory(error);
    else if (reader->part == TREE || !evs_after(text, "individual ") ||
             !evs_ends_with(text, " inherited"))
        status = take_row(reader, line, error);
    return status == EVS_OK ? evs_time_check_size(reader->profile, error) : status;
}

static enum evs_status read_all(struct evs_source *source, void *state,
                                struct evs_text_faults *faults, struct evs_error *error)
{
    struct evs_time_profile *profile = state;
    struct reader reader = {.profile = profile, .report = &profile->report, .faults = faults};
    enum evs_status status = evs_fold_lines(source, take_line, &reader, error);

    free(reader.indents.items);
    evs_map_free(&reader.sum_by_centre);
    return status == EVS_OK ? evs_end_prof_file(profile, faults, error) : status;
}

enum evs_status evs_end_prof_file(struct evs_time_profile *profile, struct evs_text_faults *faults,
                                  struct evs_error *error)
{
    struct evs_time_report *report = &profile->report;

    if (report->nodes.count == 0 &&
        profile->scope.chosen_run < evs_max(profile->scope.run_count, 1))
        return evs_fail(error, EVS_INVALID, EVS_NO_OFFSET,
                        "it has no row of a call tree, so it was cut short or reformatted");
    report->lacks_rows = faults->cut_short;
    evs_report_finish(report);
    faults->cut_short |= report->lacks_rows && faults->bad_lines == 0;
    return EVS_OK;
}

const struct evs_input_kind evs_prof_text = {".prof file", "time", false, recognises, read_all};
