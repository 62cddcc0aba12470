#include "cli/rts_flags.h"

#include <inttypes.h>
#include <stdlib.h>

#include "cli/console.h"
#include "cli/options.h"
#include "live/clock.h"

static const struct heap_kind {
    const char *name, *letter;
    bool needs_profiling;
} heap_kinds[] = {
    {"closure", "T", false}, {"info", "i", false},     {"centre", "c", true},
    {"module", "m", true},   {"type", "y", true},      {"description", "d", true},
    {"retainer", "r", true}, {"biography", "b", true}, {"era", "e", true},
};

/* NULL without --heap, and for an unknown kind. */
static const struct heap_kind *heap_kind(const struct invocation *call)
{
    const char *value = option_value(call, OPTION_HEAP_PROFILE);

    for (size_t i = 0; value && i < EVS_COUNT_OF(heap_kinds); i++)
        if (strcmp(value, heap_kinds[i].name) == 0 || strcmp(value, heap_kinds[i].letter) == 0)
            return &heap_kinds[i];
    return NULL;
}

/* Lists the flags for GHC that the options need, and that the build is not known to have. */
static void list_needs(const struct invocation *call, const struct build_facts *facts,
                       struct evs_buffer *needs)
{
    const struct heap_kind *heap = heap_kind(call);
    bool profiles = option_given(call, OPTION_TIME_PROFILE) || (heap && heap->needs_profiling);

    if (profiles && !facts->profiled)
        evs_buffer_puts(needs, " -prof -fprof-auto");
    else if (!facts->logs)
        evs_buffer_puts(needs, " -eventlog");
    if (option_given(call, OPTION_TICKY_PROFILE) && !facts->ticky)
        evs_buffer_puts(needs, " -ticky");
}

static bool suits_build(const struct invocation *call, const struct build_facts *facts)
{
    const char *program = call->operands.items[0];
    const struct heap_kind *heap = heap_kind(call);
    struct evs_buffer needs = {0};

    if (!facts->has_runtime)
        return true;
    if (heap && *heap->letter == 'i' && !facts->from_ghc_9_2) {
        complain("%s: --heap info needs GHC 9.2 or later, and -finfo-table-map; try --heap closure",
                 program);
        return false;
    }
    list_needs(call, facts, &needs);
    bool suits = needs.size == 0;
    if (!suits)
        complain("%s was built without%s; build it with `ghc%s -rtsopts`, or put those flags in "
                 "ghc-options",
                 program, evs_buffer_string(&needs), evs_buffer_string(&needs));
    evs_buffer_free(&needs);
    return suits;
}

void explain_missing_log(const struct invocation *call, const struct build_facts *facts)
{
    const char *program = call->operands.items[0];
    struct evs_buffer needs = {0};

    list_needs(call, facts, &needs);
    if (facts->ignores_flags)
        complain("%s wrote no log, as it was linked to ignore GHCRTS; link it with -rtsopts",
                 program);
    else if (facts->takes_only_safe_flags)
        complain("%s wrote no log; it was linked without -rtsopts, which most of the runtime's "
                 "flags need",
                 program);
    else if (facts->has_runtime)
        complain("%s wrote no log; it must be linked with -rtsopts, and its runtime must accept "
                 "every flag",
                 program);
    else
        complain(
            "%s wrote no log; it must be or start a Haskell program built with `ghc%s -rtsopts`%s",
            program, evs_buffer_string(&needs),
            strstr(evs_buffer_string(&needs), "-eventlog") ? " (from GHC 9.4, without -eventlog)"
                                                           : "");
    evs_buffer_free(&needs);
}

static bool add_heap_flags(const struct invocation *call, struct evs_buffer *flags)
{
    const char *kind = option_value(call, OPTION_HEAP_PROFILE);
    const char *every = option_value(call, OPTION_HEAP_EVERY);
    uint64_t every_ns = 0;

    if (kind && !heap_kind(call)) {
        usage_error(call,
                    "--heap takes closure, info, centre, module, type, description, retainer, "
                    "biography or era, not \"%s\"",
                    kind);
        return false;
    }
    if (every && !(kind && parse_duration(every, &every_ns))) {
        usage_error(call, "--heap-every goes with --heap, and takes a time such as 20ms");
        return false;
    }
    if (kind)
        evs_buffer_printf(flags, "-h%s ", heap_kind(call)->letter);
    if (every)
        evs_buffer_printf(flags, "-i%" PRIu64 ".%09" PRIu64 " ", every_ns / EVS_NS_PER_SECOND,
                          every_ns % EVS_NS_PER_SECOND);
    return true;
}

/* Before GHC 9.2 the counters are in no event, only in the runtime's own report. */
static void add_ticky_report(const struct invocation *call, const struct build_facts *facts,
                             struct evs_buffer *flags)
{
    if (option_given(call, OPTION_TICKY_PROFILE) && !facts->from_ghc_9_2)
        evs_buffer_puts(flags, "-r ");
}

/* The runtime splits GHCRTS at spaces, and has no quoting. Empty at the end. */
static struct evs_bytes next_flag(const char **text)
{
    const char *start = *text + strspn(*text, RTS_SPACES);

    *text = start + strcspn(start, RTS_SPACES);
    return (struct evs_bytes){(const uint8_t *)start, (size_t)(*text - start)};
}

/* Advice is written as "+RTS -A16m", but GHCRTS refuses those brackets. */
static void add_users_flags(const char *text, struct evs_buffer *flags)
{
    for (struct evs_bytes flag; (flag = next_flag(&text)).size > 0;)
        if (!evs_bytes_equal(flag, evs_bytes_of("+RTS")) &&
            !evs_bytes_equal(flag, evs_bytes_of("-RTS")))
            evs_buffer_printf(flags, "%.*s ", (int)flag.size, (const char *)flag.data);
}

bool choose_rts_flags(const struct invocation *call, const struct build_facts *facts, bool watched,
                      struct evs_buffer *flags)
{
    const char *classes = option_value(call, OPTION_EVENT_CLASSES), *inherited = getenv("GHCRTS");
    bool ticky_events = option_given(call, OPTION_TICKY_PROFILE) && facts->from_ghc_9_2;

    if (classes && classes[strspn(classes, "-asgnpfuT")] != '\0') {
        usage_error(call,
                    "--events takes letters from asgnpfuT, each with - before it to turn it "
                    "off, not \"%s\"",
                    classes);
        return false;
    }
    /* Without -threaded, a flush interval corrupts the log. Later flags overrule earlier ones. */
    if (watched && facts->from_ghc_9_2 && facts->threaded && !facts->takes_only_safe_flags)
        evs_buffer_puts(flags, "--eventlog-flush-interval=1 ");
    if (inherited && *inherited)
        evs_buffer_printf(flags, "%s ", inherited);
    evs_buffer_printf(flags, "-l%s%s ", classes ? classes : "", ticky_events ? "T" : "");
    if (option_given(call, OPTION_TIME_PROFILE))
        evs_buffer_puts(flags, "-p ");
    add_ticky_report(call, facts, flags);
    if (!add_heap_flags(call, flags))
        return false;
    for (size_t i = 0; i < call->uses.count; i++)
        if (call->uses.items[i].id == OPTION_RTS)
            add_users_flags(call->uses.items[i].value, flags);
    return suits_build(call, facts);
}

static void find_path_flag(const char *flags, struct evs_bytes *path)
{
    for (struct evs_bytes flag; flags && (flag = next_flag(&flags)).size > 0;)
        if (evs_bytes_start_with(flag, evs_bytes_of("-ol")))
            *path = (struct evs_bytes){flag.data + 3, flag.size - 3};
}

static void find_path_argument(const struct invocation *call, struct evs_bytes *path)
{
    bool for_runtime = false;

    for (size_t i = 1; i < call->operands.count; i++) {
        const char *word = call->operands.items[i];
        if (strcmp(word, "--RTS") == 0 || strcmp(word, "--") == 0)
            break;
        if (strcmp(word, "+RTS") == 0 || strcmp(word, "-RTS") == 0)
            for_runtime = *word == '+';
        else if (for_runtime && strncmp(word, "-ol", 3) == 0)
            *path = evs_bytes_of(word + 3);
    }
}

bool choose_log_path(const struct invocation *call, struct evs_bytes *path)
{
    const char *chosen = option_value(call, OPTION_LOG_PATH);

    *path = (struct evs_bytes){0};
    for (size_t i = 0; i < call->uses.count; i++)
        if (call->uses.items[i].id == OPTION_RTS)
            find_path_flag(call->uses.items[i].value, path);
    find_path_argument(call, path);
    if (path->data && (chosen || option_given(call, OPTION_NO_LOG))) {
        usage_error(call, "+RTS -ol%.*s names the log, so it does not go with -o or --no-log",
                    (int)path->size, (const char *)path->data);
        return false;
    }
    if (chosen)
        *path = evs_bytes_of(chosen);
    if (!path->data)
        find_path_flag(getenv("GHCRTS"), path);
    return true;
}
