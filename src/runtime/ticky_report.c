/* The report of `+RTS -r`, in the layout of GHC 9.0. */
#include <inttypes.h>

#include "runtime/state.h"

#define U "%" PRIu64
#define U8 "%8" PRIu64
#define U11 "%11" PRIu64
#define STARS "\n**************************************************\n"

/* The counter NAME_ctr, of the array `totals`. */
#define CTR(name) totals[EVS_TICKY_##name##_ctr]

/* Not "%.1f", whose decimal point is that of the user's locale. */
static void append_percent(struct evs_buffer *out, int width, uint64_t part, uint64_t whole)
{
    size_t start = out->size;
    evs_buffer_printf(out, "%*.1f%%", width, whole ? 100.0 * ((double)part / (double)whole) : 0);
    for (size_t i = start; i < out->size; i++)
        if (out->data[i] == ',')
            out->data[i] = '.';
}

static void append_share(struct evs_buffer *out, uint64_t part, uint64_t whole, const char *what)
{
    evs_buffer_printf(out, U11 " (", part);
    append_percent(out, 5, part, whole);
    evs_buffer_printf(out, ") %s\n", what);
}

static void append_entries(struct evs_buffer *out, const uint64_t *totals)
{
    uint64_t thunks = CTR(ENT_STATIC_THK_SINGLE) + CTR(ENT_STATIC_THK_MANY) +
                      CTR(ENT_DYN_THK_SINGLE) + CTR(ENT_DYN_THK_MANY);
    uint64_t values = CTR(ENT_STATIC_CON) + CTR(ENT_DYN_CON);
    uint64_t indirections = CTR(ENT_STATIC_IND) + CTR(ENT_DYN_IND);
    uint64_t functions = CTR(ENT_STATIC_FUN_DIRECT) + CTR(ENT_DYN_FUN_DIRECT);
    uint64_t all = thunks + values + indirections + functions + CTR(ENT_PERM_IND) + CTR(ENT_PAP);
    uint64_t direct = all - evs_min(all, CTR(ENT_VIA_NODE));

    evs_buffer_printf(out, "\nSTACK USAGE:\n\nENTERS: " U "  of which " U " (", all, direct);
    append_percent(out, 0, direct, all);
    evs_buffer_puts(out, ") direct to the entry code\n"
                         "\t\t  [the rest indirected via Node's info ptr]\n");
    append_share(out, thunks, all, "thunks");
    append_share(out, values, all, "data values");
    append_share(out, indirections, all, "normal indirections");
    append_share(out, CTR(ENT_PERM_IND), all, "permanent indirections");
    evs_buffer_printf(out, "\nFUNCTION ENTRIES: " U "\n", functions);
}

static void append_calls(struct evs_buffer *out, const uint64_t *totals)
{
    uint64_t known = CTR(KNOWN_CALL) + CTR(KNOWN_CALL_TOO_FEW_ARGS) + CTR(KNOWN_CALL_EXTRA_ARGS);
    uint64_t all = known + CTR(UNKNOWN_CALL);
    evs_buffer_printf(out, "\nTAIL CALLS: " U ", of which " U " (%.0f%%) were to known functions\n",
                      all, known, all ? 100.0 * ((double)known / (double)all) : 0);
    evs_buffer_printf(out, "\nSLOW APPLICATIONS: " U " evaluated, " U " unevaluated\n\n",
                      CTR(SLOW_CALL), CTR(SLOW_CALL_UNEVALD));
    evs_buffer_puts(out, "         Too few args   Correct args   Too many args\n");
    evs_buffer_printf(out, "   FUN     " U8 "       " U8 "        " U8 "\n",
                      CTR(SLOW_CALL_FUN_TOO_FEW), CTR(SLOW_CALL_FUN_CORRECT),
                      CTR(SLOW_CALL_FUN_TOO_MANY));
    evs_buffer_printf(out, "   PAP     " U8 "       " U8 "        " U8 "\n\n",
                      CTR(SLOW_CALL_PAP_TOO_FEW), CTR(SLOW_CALL_PAP_CORRECT),
                      CTR(SLOW_CALL_PAP_TOO_MANY));
}

static void append_histogram(struct evs_buffer *out, const char *title, uint64_t total,
                             const uint64_t *bins)
{
    evs_buffer_printf(out, "%-17s" U11 ": ", title, total);
    for (size_t i = 0; i < EVS_TICKY_BINS; i++)
        append_percent(out, 5, bins[i], total);
    evs_buffer_puts(out, "\n");
}

static void append_returns(struct evs_buffer *out, const uint64_t *totals)
{
    uint64_t all = CTR(RET_NEW) + CTR(RET_OLD) + CTR(RET_UNBOXED_TUP);
    evs_buffer_printf(out, "\nRETURNS: " U "\n", all);
    append_share(out, CTR(RET_NEW), all, "from entering a new constructor");
    evs_buffer_puts(out, "\t\t  [the rest from entering an existing constructor]\n\n");
    append_histogram(out, "RET_NEW:", CTR(RET_NEW), &totals[EVS_TICKY_RET_NEW_hst_0]);
    append_histogram(out, "RET_OLD:", CTR(RET_OLD), &totals[EVS_TICKY_RET_OLD_hst_0]);
    append_histogram(out, "RET_UNBOXED_TUP:", CTR(RET_UNBOXED_TUP),
                     &totals[EVS_TICKY_RET_UNBOXED_TUP_hst_0]);
}

static void append_update(struct evs_buffer *out, uint64_t in_place, uint64_t in_new, uint64_t all,
                          const char *what)
{
    append_share(out, in_place + in_new, all, what);
    evs_buffer_printf(out, "\t\t  [" U " in place, " U " allocated new space]\n", in_place, in_new);
}

static void append_generation(struct evs_buffer *out, const char *age, uint64_t part, uint64_t all)
{
    evs_buffer_printf(out, "%s GEN UPDATES: %9" PRIu64 " (", age, part);
    append_percent(out, 5, part, all);
    evs_buffer_puts(out, ")\n");
}

static void append_updates(struct evs_buffer *out, const uint64_t *totals)
{
    evs_buffer_printf(out, "\nUPDATE FRAMES: " U " (" U " omitted from thunks)\nCATCH FRAMES:  " U,
                      CTR(UPDF_PUSHED), CTR(UPDF_OMITTED), CTR(CATCHF_PUSHED));
    if (CTR(UPDF_RCC_PUSHED) > 0)
        evs_buffer_printf(out, U11 " restore cost centre frames (" U " omitted)\n",
                          CTR(UPDF_RCC_PUSHED), CTR(UPDF_RCC_OMITTED));

    uint64_t all = CTR(UPD_CON_IN_PLACE) + CTR(UPD_CON_IN_NEW) + CTR(UPD_PAP_IN_PLACE) +
                   CTR(UPD_PAP_IN_NEW) + CTR(UPD_SQUEEZED);
    evs_buffer_printf(out, "\nUPDATES: " U "\n", all);
    append_update(out, CTR(UPD_CON_IN_PLACE), CTR(UPD_CON_IN_NEW), all, "data values");
    append_update(out, CTR(UPD_PAP_IN_PLACE), CTR(UPD_PAP_IN_NEW), all, "partial applications");
    append_share(out, CTR(UPD_SQUEEZED), all, "updates by squeezing");

    uint64_t young = CTR(UPD_NEW_IND) + CTR(UPD_NEW_PERM_IND);
    uint64_t old = CTR(UPD_OLD_IND) + CTR(UPD_OLD_PERM_IND);
    if (young + old > 0) {
        evs_buffer_puts(out, "\n");
        append_generation(out, "NEW", young, young + old);
        append_generation(out, "OLD", old, young + old);
    }
}

static void append_closures(struct evs_buffer *out, const struct evs_ticky_closure *closures)
{
    if (closures)
        evs_buffer_puts(out, "\nThe following table is explained by "
                             "https://gitlab.haskell.org/ghc/ghc/wikis/debugging/ticky-ticky\n"
                             "All allocation numbers are in bytes.\n" STARS);
    evs_buffer_puts(out, "\n    Entries      Alloc    Alloc'd  Non-void Arguments      STG Name\n"
                         "----------------------------------------"
                         "----------------------------------------\n");
    for (const struct evs_ticky_closure *each = closures; each; each = each->next)
        evs_buffer_printf(out, U11 U11 U11 " %3u %-20.20s %s\n", each->totals.entries,
                          each->totals.allocs_bytes, each->totals.allocd_bytes, each->arity,
                          each->argument_kinds ? each->argument_kinds : "",
                          each->name ? each->name : "");
}

static void append_counters(struct evs_buffer *out, const uint64_t *totals, bool no_squeezing)
{
    static const enum {
        ALWAYS,
        WITH_Z,
        NEVER
    } shown[] = {
#define EVS_COUNTER(name, when) when,
#include <evscope/runtime_ticky.def>
    };
    evs_buffer_puts(out, STARS);
    for (unsigned i = 0; i < EVS_TICKY_COUNTERS; i++) {
        const char *name = evs_ticky_name(i);
        if (shown[i] == WITH_Z && !no_squeezing)
            evs_buffer_printf(out, U11 " %c!%s requires +RTS -Z\n", totals[i], *name, name + 1);
        else if (shown[i] != NEVER)
            evs_buffer_printf(out, U11 " %s\n", totals[i], name);
    }
}

void evs_rt_ticky_append_report(struct evs_buffer *out, const struct evs_runtime *runtime)
{
    uint64_t totals[EVS_TICKY_COUNTERS];
    for (unsigned i = 0; i < EVS_TICKY_COUNTERS; i++)
        totals[i] = evs_rt_ticky_total(runtime, i);
    append_entries(out, totals);
    append_calls(out, totals);
    append_returns(out, totals);
    append_updates(out, totals);
    append_closures(out, runtime->closures);
    append_counters(out, totals, runtime->options.no_squeezing);
}
