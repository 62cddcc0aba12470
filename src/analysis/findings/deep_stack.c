#include "analysis/findings/growing_bands.h"
#include "analysis/findings/rules.h"

#define LEAST_BYTES (8 * EVS_MIB)
#define MOST_LIVE_PER_STACK 5
#define LEAST_CHURN_BYTES (96 * EVS_MIB)
#define LEAST_CHURN_SHARE 0.2

/* Without scheduler events, only a census sees stacks, and it sees those of all threads as one. */
static uint64_t stack_band_bytes(const struct evs_summary *summary)
{
    const struct evs_heap_profile *profile = summary->heap_profile;

    for (size_t i = 0; !summary->model->seen.scheduler && i < profile->bands.count; i++)
        if (strcmp(evs_closure_type_of(profile->bands.items[i]), "STACK") == 0)
            return profile->bands.items[i]->peak_bytes;
    return 0;
}

static uint64_t most_stack_bytes(const struct evs_summary *summary)
{
    return evs_max(summary->heap.stacks.deepest.stack_bytes, stack_band_bytes(summary));
}

bool evs_has_deep_stack(const struct evs_summary *summary)
{
    uint64_t bytes = most_stack_bytes(summary);

    return bytes >= LEAST_BYTES &&
           bytes >= summary->gc->totals.max_live_bytes / MOST_LIVE_PER_STACK;
}

bool evs_rule_deep_stack(const struct evs_summary *summary, struct evs_finding *finding)
{
    const struct evs_stacks *stacks = &summary->heap.stacks;
    const struct evs_gc_totals *totals = &summary->gc->totals;
    uint64_t band_bytes = stack_band_bytes(summary);
    uint64_t stack_bytes = most_stack_bytes(summary);
    uint64_t churn_bytes = stacks->chunks.count * EVS_STACK_CHUNK_BYTES;
    double of_live = evs_share(stack_bytes, evs_max(totals->max_live_bytes, stack_bytes));
    double of_allocation = evs_share(churn_bytes, totals->allocated_bytes);
    bool is_deep = evs_has_deep_stack(summary);

    if (!is_deep && (churn_bytes < LEAST_CHURN_BYTES || of_allocation < LEAST_CHURN_SHARE ||
                     stack_bytes < 2ULL * EVS_STACK_CHUNK_BYTES))
        return false;

    finding->title = is_deep ? "A stack grows very deep" : "A stack grows deep again and again";
    finding->account =
        band_bytes > 0 ? "The heap profile shows up to {stack_bytes} of stack: calls that have not "
                         "yet returned, in one deep thread or in very many."
        : is_deep      ? "The stack of {who} reached {stack_bytes}. It holds every call that has "
                         "not yet returned."
                       : "Stacks outgrew their space {overflows} times, and new stack was "
                         "{allocation_share} of all allocation. That of {who} reached {stack_bytes}.";
    finding->advice =
        "Look for recursion that has work left after the call (foldr with a strict "
        "function, mapM over a long list, a loop inside catch), a chain of thunks "
        "(foldl, a lazy accumulator), or ++ nested to the left. Use foldl', mapM_, a "
        "strict accumulator or a builder. To find the place, record with `evscope run "
        "--sample` and look under \"(deeper)\" in `evscope time --tree`; or build "
        "with -prof -fprof-auto and run with +RTS -K32k -xc, which fails there.";
    finding->command = band_bytes > 0 ? "heap" : "threads";
    finding->range = band_bytes > 0 ? summary->range : stacks->chunks.range;
    finding->cost = is_deep ? of_live : of_allocation;
    finding->supplants = EVS_EXPLAINS(SLOW_MINOR_GC) | EVS_EXPLAINS(GC_BOUND) |
                         EVS_EXPLAINS(LONG_PAUSES) | EVS_EXPLAINS(PARALLEL_GC_HARM);
    finding->explains = finding->supplants;
    evs_cite(finding, "stack_bytes", EVS_UNIT_BYTES, evs_uint(stack_bytes));
    evs_cite(finding, "overflows", EVS_UNIT_COUNT,
             evs_if(band_bytes == 0, evs_uint(stacks->chunks.count)));
    evs_cite(finding, "allocation_share", EVS_UNIT_SHARE,
             evs_if(band_bytes == 0 && totals->has_allocation, evs_real(fmin(of_allocation, 1))));
    evs_cite_thread(finding, &(struct evs_thread_name){.id = stacks->deepest.thread});
    return true;
}
