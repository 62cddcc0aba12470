/**
 * Ticky counters: exact counts of what an abstract machine does. The EVS_TICK macros count only
 * where EVS_TICKY is defined before this header; elsewhere they compile to nothing, and do not
 * evaluate their arguments. Any number of threads may bump one counter.
 */
#ifndef EVSCOPE_RUNTIME_TICKY_H
#define EVSCOPE_RUNTIME_TICKY_H

#include <evscope/runtime_events.h>

#define EVS_TICKY_BINS 9

/** One constant per counter of runtime_ticky.def, such as EVS_TICKY_ALLOC_HEAP_ctr. */
enum evs_ticky_counter {
#define EVS_COUNTER(name, shown) EVS_TICKY_##name,
#include <evscope/runtime_ticky.def>
    EVS_TICKY_COUNTERS
};

struct evs_ticky_totals {
    uint64_t entries;
    uint64_t allocs_bytes; /**< Allocated by a closure's code. */
    uint64_t allocd_bytes; /**< Allocated as that closure. */
};

/**
 * The counters of one piece of code. Set the first five fields and zero the rest. Its first bump
 * gives it to a runtime, and it must live, with its strings, until that is closed.
 */
struct evs_ticky_closure {
    const char *name;           /**< "Main.fib (fun)" */
    const char *argument_kinds; /**< A letter per argument, as GHC's. May be NULL. */
    uint64_t info_pointer;      /**< Joins it to an IPE event, or 0. */
    const char *json;           /**< May be NULL. */
    uint16_t arity;

    bool registered;
    struct evs_ticky_totals totals, sampled;
    struct evs_ticky_closure *next;
};

/** GHC's name for a counter; static. NULL if there is no such counter. */
EVS_API const char *evs_ticky_name(enum evs_ticky_counter counter);
/** A counter's total over all capabilities. */
EVS_API uint64_t evs_ticky_count(struct evs_runtime *runtime, enum evs_ticky_counter counter);
/** Under class `T`, logs what each closure has counted since the last sample. `-i` does so too. */
EVS_API void evs_ticky_sample(struct evs_runtime *runtime);

/* What the macros need, up to the first of them; not for use by name. */

/* The start of every struct evs_cap. A row of counters each keeps threads off shared lines. */
struct evs_cap_head {
    uint32_t classes;
    uint64_t *ticks;
};

EVS_API void evs_ticky_register(struct evs_cap *cap, struct evs_ticky_closure *closure);

static inline void evs_ticky_add(struct evs_cap *cap, size_t counter, uint64_t amount)
{
    __atomic_fetch_add(&((struct evs_cap_head *)cap)->ticks[counter], amount, __ATOMIC_RELAXED);
}

static inline size_t evs_ticky_bin(size_t fields)
{
    return fields < EVS_TICKY_BINS ? fields : EVS_TICKY_BINS - 1;
}

static inline struct evs_ticky_totals *evs_ticky_totals_of(struct evs_cap *cap,
                                                           struct evs_ticky_closure *closure)
{
    if (!__atomic_load_n(&closure->registered, __ATOMIC_RELAXED))
        evs_ticky_register(cap, closure);
    return &closure->totals;
}

#ifdef EVS_TICKY
#define EVS_IF_TICKY(action) ((void)(action))
#else
#define EVS_IF_TICKY(action) (0 ? (void)(action) : (void)0) /* still checks names and types */
#endif

#define EVS_TICK_CLOSURE(cap, closure, total, amount)                                              \
    EVS_IF_TICKY(                                                                                  \
        __atomic_fetch_add(&evs_ticky_totals_of(cap, closure)->total, amount, __ATOMIC_RELAXED))

/** EVS_TICK(cap, UPDF_PUSHED_ctr); EVS_TICK_BY(cap, ALLOC_HEAP_tot, bytes); */
#define EVS_TICK(cap, name) EVS_IF_TICKY(evs_ticky_add(cap, EVS_TICKY_##name, 1))
#define EVS_TICK_BY(cap, name, amount) EVS_IF_TICKY(evs_ticky_add(cap, EVS_TICKY_##name, amount))
/** Counts a return and its number of fields. `kind` is RET_NEW, RET_OLD or RET_UNBOXED_TUP. */
#define EVS_TICK_RETURN(cap, kind, fields)                                                         \
    EVS_IF_TICKY((evs_ticky_add(cap, EVS_TICKY_##kind##_ctr, 1),                                   \
                  evs_ticky_add(cap, EVS_TICKY_##kind##_hst_0 + evs_ticky_bin(fields), 1)))
/** The closure's code was entered; it allocated `bytes`; `bytes` were allocated to build it. */
#define EVS_TICK_ENTRY(cap, closure) EVS_TICK_CLOSURE(cap, closure, entries, 1)
#define EVS_TICK_ALLOCS(cap, closure, bytes) EVS_TICK_CLOSURE(cap, closure, allocs_bytes, bytes)
#define EVS_TICK_ALLOCD(cap, closure, bytes) EVS_TICK_CLOSURE(cap, closure, allocd_bytes, bytes)

#endif
