/**
 * GC statistics. Tell the library when collections start and end; it posts their events, keeps the
 * figures, and prints what `-s`, `-S` and `-t` ask for.
 *
 * A collection stops the world. Its leader holds every capability from evs_gc_start() to
 * evs_gc_end(), and may lend them to helpers.
 */
#ifndef EVSCOPE_RUNTIME_GC_H
#define EVSCOPE_RUNTIME_GC_H

#include <evscope/runtime_events.h>

#define EVS_MAX_RUNTIME_GENERATIONS 16U

/** What a collection did. Leave at zero what your collector does not have. */
struct evs_gc_result {
    unsigned generation;      /**< The oldest that it collected; too high counts as major. */
    uint64_t allocated_bytes; /**< Since the last one, beyond what evs_gc_add_allocated() had. */
    uint64_t live_bytes, copied_bytes, slop_bytes, fragmentation_bytes;
    uint64_t heap_bytes;   /**< Held from the OS. Zero means live, slop and fragmentation. */
    uint64_t blocks_bytes; /**< In blocks that are in use. Logged unless zero. */
    unsigned gc_threads;   /**< More than one makes it a parallel collection. */
    uint64_t par_max_bytes, par_total_bytes, par_balanced_bytes;
    /** Logged for a major collection, unless all are zero. */
    uint32_t needed_megablocks, returned_megablocks;
};

struct evs_gc_time {
    uint64_t cpu_ns, elapsed_ns;
};

struct evs_gc_faults {
    uint64_t minor, major; /**< A major page fault waits for the disk. */
};

struct evs_gc_generation {
    uint64_t collections, parallel_collections, max_pause_ns;
    struct evs_gc_time time;
};

/** Running totals of one capability's sparks, and how many are in its pool. */
struct evs_spark_counts {
    uint64_t created, dud, overflowed, converted, collected, fizzled, remaining;
};

struct evs_gc_stats {
    uint64_t collections, major_collections;
    uint64_t allocated_bytes, copied_bytes; /**< Up to the last collection. */
    /** From major collections only. */
    uint64_t live_bytes, max_live_bytes, cumulative_live_bytes, max_slop_bytes;
    uint64_t max_heap_bytes;
    uint64_t fragmentation_bytes; /**< When the heap was last at its largest. */
    /** Summed over parallel collections. */
    uint64_t par_copied_bytes, par_max_bytes, par_balanced_bytes;
    /** The first four add up to `total`, with the CPU time of `concurrent`. */
    struct evs_gc_time init, mutator, gc, exit, total;
    struct evs_gc_faults gc_faults, mutator_faults;
    /** Of the non-moving collector. */
    struct evs_gc_time concurrent;
    uint64_t max_concurrent_ns, sync_ns, max_sync_ns;
    unsigned generation_count;
    struct evs_gc_generation generations[EVS_MAX_RUNTIME_GENERATIONS];
};

/** Counts bytes that `cap` has allocated since its last such call. Takes no lock. */
EVS_API void evs_gc_add_allocated(struct evs_cap *cap, uint64_t bytes);
/** Logs the counts, and keeps them for the report. Call it after each collection and at exit. */
EVS_API void evs_gc_count_sparks(struct evs_cap *cap, const struct evs_spark_counts *counts);

/** Call it once the world has stopped. End the collection on the same OS thread. */
EVS_API void evs_gc_start(struct evs_cap *leader);
EVS_API void evs_gc_end(struct evs_cap *leader, const struct evs_gc_result *result);
/** Ends a collection that gave up. The log shows the pause; the figures leave it out. */
EVS_API void evs_gc_abandon(struct evs_cap *leader);

/** Around a helper's share of a parallel collection, on its own OS thread. */
EVS_API void evs_gc_start_helping(struct evs_cap *cap);
EVS_API void evs_gc_end_helping(struct evs_cap *cap);

/** The figures up to now. */
EVS_API void evs_gc_get_stats(struct evs_runtime *runtime, struct evs_gc_stats *stats);
/** What the threads that held `cap` spent in finished collections. Any thread may ask. */
EVS_API struct evs_gc_time evs_gc_thread_time(struct evs_cap *cap);

/**
 * A cycle of a non-moving collector, all on one OS thread: marks, then a sync with more marks
 * inside it if mutators run meanwhile, then the sweep. It lasts from its first mark to the end of
 * its sweep, and begins in a major collection.
 */
EVS_API void evs_nonmoving_start_mark(struct evs_runtime *runtime);
EVS_API void evs_nonmoving_end_mark(struct evs_runtime *runtime, uint32_t marked_objects);
EVS_API void evs_nonmoving_start_sync(struct evs_runtime *runtime);
EVS_API void evs_nonmoving_end_sync(struct evs_runtime *runtime);
EVS_API void evs_nonmoving_start_sweep(struct evs_runtime *runtime);
EVS_API void evs_nonmoving_end_sweep(struct evs_runtime *runtime);

struct evs_nonmoving_size_class {
    uint16_t block_bytes;
    uint32_t active_segments, filled_segments, live_blocks;
};

/** Logs a census under class `n`. Call it after the sweep. */
EVS_API void evs_nonmoving_census(struct evs_runtime *runtime,
                                  const struct evs_nonmoving_size_class *classes, size_t count);

/** One counter of `--perf-counters`, over every thread started since the runtime was opened. */
struct evs_perf_count {
    const char *name;                     /**< As perf(1) calls it; static. */
    const char *missing;                  /**< Why this machine cannot count it, or NULL; static. */
    bool user_only;                       /**< The kernel's share is not open to this user. */
    uint64_t mutator, minor_gc, major_gc; /**< Up to the last collection. */
};

/** Reads counter `index`, from 0. False past the last. */
EVS_API bool evs_gc_get_perf_count(struct evs_runtime *runtime, size_t index,
                                   struct evs_perf_count *count);

#endif
