#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#include "analysis/info/inventory.h"
#include "format/fields.h"
#include "result/result.h"

static const struct {
    const char *name, *holds, *ghc_flags, *rts_flags;
} classes[EVS_CLASS_COUNT] = {
    [EVS_CLASS_SCHEDULER] = {"scheduler", "threads and tasks", NULL, "-ls"},
    [EVS_CLASS_GC] = {"gc", "collections, heap sizes", NULL, "-lg"},
    [EVS_CLASS_SPARKS] = {"sparks", "spark counters", "-threaded", "-lp"},
    [EVS_CLASS_SPARKS_FULL] = {"sparks_full", "each spark", "-threaded", "-lf"},
    [EVS_CLASS_USER] = {"user", "traceEvent, traceMarker", NULL, "-lu"},
    [EVS_CLASS_NONMOVING] = {"nonmoving", "non-moving heap census", NULL, "-ln --nonmoving-gc"},
    [EVS_CLASS_TICKY] = {"ticky", "entry counters (GHC 9.2)", "-ticky", "-lT"},
    [EVS_CLASS_HEAP_PROFILE] = {"heap_profile", "heap samples", NULL, "-l -hT"},
    [EVS_CLASS_TIME_PROFILE] = {"time_profile", "cost-centre samples", "-prof", "-l -p"},
    [EVS_CLASS_COST_CENTRES] = {"cost_centres", "cost-centre names", "-prof", "-l -p"},
    [EVS_CLASS_INFO_TABLES] = {"info_tables", "source places (GHC 9.2)", "-finfo-table-map",
                               "-l -hi"},
};

static struct evs_value number_if_any(uint64_t number)
{
    return evs_if(number > 0, evs_uint(number));
}

/* `rest` has a NUL after each word. JSON gets a list, and text a line. */
static void add_words(struct evs_result *result, struct evs_group *group, const char *key,
                      const char *label, bool known, struct evs_bytes rest)
{
    EVS_ARRAY(struct evs_bytes) words = {0};
    struct evs_buffer line = {0};

    for (struct evs_bytes word; evs_texts_next(&rest, &word);) {
        bool quoted = word.size == 0 || memchr(word.data, ' ', word.size);
        evs_buffer_puts(&line, words.count > 0 ? " " : "");
        evs_buffer_puts(&line, quoted ? "'" : "");
        evs_buffer_append(&line, word.data, word.size);
        evs_buffer_puts(&line, quoted ? "'" : "");
        result->failed |= !EVS_PUSH(&words, word) || line.failed;
    }
    evs_add_figure(group, key, NULL, EVS_UNIT_NONE,
                   evs_if(known, evs_texts(words.items, words.count)));
    evs_add_figure(group, NULL, label, EVS_UNIT_NONE, evs_text_if_any(evs_buffer_bytes(&line)));
    free(words.items);
    evs_buffer_free(&line);
}

static void add_arguments(struct evs_result *result, struct evs_group *group,
                          const struct evs_process *process)
{
    struct evs_bytes rest = evs_buffer_bytes(&process->arguments), program;
    struct evs_buffer flags = {0};
    bool known = evs_texts_next(&rest, &program);

    add_words(result, group, "arguments", "Arguments", known, rest);
    evs_process_list_flags(process, &flags);
    add_words(result, group, "rts_flags", "Runtime flags", known || flags.size > 0,
              evs_buffer_bytes(&flags));
    result->failed |= flags.failed;
    evs_buffer_free(&flags);
}

/* A killed program's log often has no identifier, but its header still dates it. */
static const char *least_version(const struct evs_header *header)
{
    static const struct {
        uint16_t type;
        const char *version;
    } signs[] = {{EVS_MEM_RETURN, "9.2"},
                 {EVS_CONC_MARK_BEGIN, "8.10"},
                 {EVS_HEAP_PROF_BEGIN, "8.2"},
                 {EVS_GC_STATS_GHC, "7.6"}};

    for (size_t i = 0; i < EVS_COUNT_OF(signs); i++) {
        if (evs_header_find(header, signs[i].type))
            return signs[i].version;
    }
    return NULL;
}

/* The time of the log's first event if it joins a run, whose clock need not start with it. */
static struct evs_value start_time(struct evs_result *result, const struct evs_process *process,
                                   uint64_t first_ns)
{
    uint64_t epoch_ns;
    struct tm utc;
    char text[32];

    if (!evs_process_epoch_ns(process, &epoch_ns))
        return evs_absent();
    epoch_ns += evs_min(first_ns, process->wall_read_ns);
    time_t seconds = (time_t)(epoch_ns / 1000000000);
    if (!gmtime_r(&seconds, &utc) || strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", &utc) == 0)
        return evs_absent();
    return evs_textf(result, "%s.%03" PRIu64 "Z", text, epoch_ns / 1000000 % 1000);
}

static void add_run(struct evs_result *result, const struct evs_process *process,
                    const struct evs_log_facts *facts)
{
    struct evs_group *group = evs_add_group(result, NULL, "Run");
    const struct evs_tally *tally = &facts->tally;
    const char *least = least_version(facts->header);
    bool identified = process->identifier.size > 0;
    bool timed = tally->count > 0 && process->runs.later_runs == 0;
    uint64_t first_ns = process->started ? 0 : tally->first_ns;
    /* Under -l-a, the start-up names the runtime but creates nothing, and no exit is logged. */
    bool may_go_on = evs_was_cut(&facts->damage) || (identified && !process->started);

    evs_add_figure(group, "program", "Program", EVS_UNIT_NONE,
                   evs_text_if_any(evs_process_program(process)));
    add_arguments(result, group, process);
    evs_add_figure(group, "ghc_version", "GHC", EVS_UNIT_NONE,
                   evs_text_if_any(evs_process_version(process)));
    if (!identified && least)
        evs_add_figure(group, NULL, "GHC", EVS_UNIT_NONE,
                       evs_textf(result, "%s or later, by the header", least));
    evs_add_figure(group, "runtime", "Runtime", EVS_UNIT_NONE,
                   evs_text_if_any(evs_buffer_bytes(&process->identifier)));
    evs_add_figure(group, "threaded", NULL, EVS_UNIT_NONE,
                   evs_if(identified, evs_bool(process->threaded)));
    evs_add_figure(group, "profiled", NULL, EVS_UNIT_NONE,
                   evs_if(identified, evs_bool(process->profiled)));
    evs_add_figure(group, "pid", "Process", EVS_UNIT_ID, number_if_any(process->pid));
    evs_add_figure(group, "parent_pid", NULL, EVS_UNIT_ID, number_if_any(process->parent_pid));
    evs_add_figure(group, "start_time", "Started", EVS_UNIT_NONE,
                   start_time(result, process, first_ns));
    evs_add_figure(group, "duration_ns", "Duration", EVS_UNIT_NS,
                   evs_if(timed, evs_of_quality(may_go_on ? EVS_LOWER_BOUND : EVS_EXACT,
                                                evs_uint(tally->last_ns - first_ns))));
    evs_add_figure(group, "capabilities", "Capabilities", EVS_UNIT_COUNT,
                   evs_of_quality(process->started ? EVS_EXACT : EVS_LOWER_BOUND,
                                  number_if_any(evs_max(process->caps, tally->caps))));
    evs_add_figure(group, "generations", "Generations", EVS_UNIT_COUNT,
                   number_if_any(process->heap.generations));
    evs_add_figure(group, "allocation_area_bytes", "Allocation area (-A)", EVS_UNIT_BYTES,
                   number_if_any(process->heap.alloc_area_bytes));
    evs_add_figure(group, "heap_limit_bytes", "Heap limit (-M)", EVS_UNIT_BYTES,
                   number_if_any(process->heap.max_bytes));
}

static void add_log(struct evs_result *result, const struct evs_process *process,
                    const struct evs_log_facts *facts)
{
    struct evs_group *group = evs_add_group(result, NULL, "Log");
    const struct evs_tally *tally = &facts->tally;
    const struct evs_damage_summary *damage = &facts->damage;
    const char *condition = damage->cut_count > 0 ? "truncated" : "complete";
    if (damage->cut_count == 0 && damage->healed_count + damage->healed_cut_count > 0)
        condition = "repaired";

    evs_add_figure(group, "condition", "Condition", EVS_UNIT_NONE,
                   evs_string(damage->count > 0 ? "damaged" : condition));
    evs_add_figure(group, "bytes", "Size", EVS_UNIT_BYTES, evs_uint(facts->bytes));
    evs_add_figure(group, "compression", "Compression", EVS_UNIT_NONE,
                   evs_string(facts->compression));
    evs_add_figure(group, "events", "Events", EVS_UNIT_COUNT, evs_uint(tally->count));
    evs_add_figure(group, "first_event_ns", "First event", EVS_UNIT_TIME,
                   evs_if(tally->count > 0, evs_uint(tally->first_ns)));
    evs_add_figure(group, "last_event_ns", "Last event", EVS_UNIT_TIME,
                   evs_if(tally->count > 0, evs_uint(tally->last_ns)));
    evs_add_figure(group, "runs", process->runs.later_runs > 0 ? "Runs" : NULL, EVS_UNIT_COUNT,
                   evs_uint(process->runs.later_runs + 1ULL));
    evs_add_figure(group, "restarts", process->runs.restarts > 0 ? "Restarts" : NULL,
                   EVS_UNIT_COUNT, evs_uint(process->runs.restarts));
}

static int larger_first(const void *left, const void *right)
{
    const struct evs_type_count *a = left, *b = right;

    if (a->bytes != b->bytes)
        return a->bytes > b->bytes ? -1 : 1;
    return a->decl->id != b->decl->id ? a->decl->id - b->decl->id : a->decl->type - b->decl->type;
}

static void add_types(struct evs_result *result, const struct evs_inventory *inventory,
                      uint64_t log_bytes, size_t top)
{
    static const struct evs_column columns[] = {
        {"type", "Type", EVS_UNIT_NONE, 0},      {"id", "Id", EVS_UNIT_ID, 0},
        {"class", "Class", EVS_UNIT_NONE, 0},    {"events", "Events", EVS_UNIT_COUNT, 0},
        {"bytes", "Size", EVS_UNIT_BYTES, 0},    {"share", "Share", EVS_UNIT_SHARE, EVS_COLUMN_BAR},
        {"description", NULL, EVS_UNIT_NONE, 0},
    };
    struct evs_table *table = EVS_ADD_TABLE(result, "types", "Events by type", columns);
    EVS_ARRAY(struct evs_type_count) rows = {0};

    for (size_t i = 0; i < EVS_SCHEMA_IDS + inventory->unknown.count; i++) {
        struct evs_type_count count =
            i < EVS_SCHEMA_IDS ? inventory->known[i] : inventory->unknown.items[i - EVS_SCHEMA_IDS];
        if (count.events > 0 && i != EVS_BLOCK_MARKER)
            result->failed |= !EVS_PUSH(&rows, count);
    }
    if (rows.count > 0)
        qsort(rows.items, rows.count, sizeof *rows.items, larger_first);
    for (size_t i = 0, shown = evs_table_cut(table, rows.count, top); i < shown && rows.items;
         i++) {
        const struct evs_type_count *row = &rows.items[i];
        const struct evs_spec *spec = row->decl->spec;
        EVS_ADD_ROW(table, evs_string(spec ? spec->name : "unknown"), evs_uint(row->decl->id),
                    evs_string(spec ? classes[spec->event_class].name : NULL),
                    evs_uint(row->events), evs_uint(row->bytes),
                    evs_ratio((double)row->bytes, (double)log_bytes),
                    evs_text(row->decl->description));
    }
    free(rows.items);
}

/* The table names the build that a class needs, but not a flag of the run that is in its way. */
static void add_obstacle(struct evs_result *result, const struct evs_process *process,
                         const char *flags)
{
    struct evs_rts_refusal refusal;
    struct evs_buffer why = {0};

    if (evs_process_would_take(process, flags, &refusal) || refusal.rival.size == 0)
        return;
    evs_rts_explain(&why, &refusal);
    evs_add_note(result, "For this runtime, %s.", evs_buffer_string(&why));
    evs_buffer_free(&why);
}

static void add_missing(struct evs_result *result, const struct evs_inventory *inventory,
                        bool never_flushed)
{
    static const struct evs_column columns[] = {
        {"class", "Class", EVS_UNIT_NONE, 0},
        {"holds", "Holds", EVS_UNIT_NONE, 0},
        {"ghc_flags", "Build with", EVS_UNIT_NONE, 0},
        {"rts_flags", "Run with +RTS", EVS_UNIT_NONE, 0},
    };
    struct evs_table *table = EVS_ADD_TABLE(result, "missing", "Missing classes", columns);
    bool present[EVS_CLASS_COUNT] = {0};

    for (size_t type = 0; type < EVS_SCHEMA_IDS; type++) {
        /* A spark thread is announced under -ls too, in old logs. */
        if (inventory->known[type].events > 0 && type != EVS_CREATE_SPARK_THREAD)
            present[evs_spec_of(type)->event_class] = true;
    }
    for (size_t i = 0; i < EVS_CLASS_COUNT; i++) {
        if (!classes[i].name || present[i])
            continue;
        EVS_ADD_ROW(table, evs_string(classes[i].name), evs_string(classes[i].holds),
                    evs_string(classes[i].ghc_flags), evs_string(classes[i].rts_flags));
        add_obstacle(result, &inventory->process, classes[i].rts_flags);
    }
    if (never_flushed)
        evs_add_note(result, "The run may have had these classes, but " EVS_NEVER_FLUSHED ".");
    else
        evs_add_note(result, "Plain -l is -lsgpu, and letters combine, as in -lfn. A class is also "
                             "missing when the program had nothing to post.");
    if (!present[EVS_CLASS_TIME_PROFILE] && inventory->known[EVS_STACK_SAMPLE].events == 0)
        evs_add_note(result, "For a time profile without -prof, use `evscope run --sample`.");
}

static void add_caveats(struct evs_result *result, const struct evs_process *process,
                        const struct evs_log_facts *facts)
{
    if (process->runs.later_runs > 0)
        evs_add_note(result, "The input holds several runs. The program described is the first; "
                             "events are counted over all.");
    if (evs_was_cut(&facts->damage) && process->identifier.size == 0 &&
        !evs_was_never_flushed(facts))
        evs_add_note(result, "The runtime writes the program's name, version and profiles last, so "
                             "this log has lost them. " EVS_HOW_TO_KEEP_EVENTS ".");
}

void evs_inventory_result(const struct evs_inventory *inventory, const struct evs_log_facts *facts,
                          size_t top, struct evs_result *result)
{
    add_run(result, &inventory->process, facts);
    add_log(result, &inventory->process, facts);
    add_types(result, inventory, facts->bytes, top);
    add_missing(result, inventory, evs_was_never_flushed(facts));
    add_caveats(result, &inventory->process, facts);
}
