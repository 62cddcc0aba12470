/*
 * libevscope-boehm.so: GHC's eventlog and GC statistics for an unmodified program that uses the
 * Boehm collector.
 *
 *     LD_PRELOAD=libevscope-boehm.so EVSCOPE_RTS='-l -olguile.eventlog -s' guile script.scm
 *
 * The whole program is one thread on one capability. The collector's lock, which it holds during
 * every callback, is what makes a thread that capability's holder, and it guards `shim`.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define GC_THREADS
#define GC_NO_THREAD_REDIRECTS
#include <gc/gc.h>

#include <evscope/runtime.h>

/* Weak, since every child of the program inherits LD_PRELOAD, with a collector or without. */
#pragma weak GC_set_on_collection_event
#pragma weak GC_get_prof_stats
#pragma weak GC_get_prof_stats_unsafe
#pragma weak GC_call_with_alloc_lock
#pragma weak GC_get_version

#define MUTATOR 1
#define OWNER_VARIABLE "EVSCOPE_RTS_OWNER" /* the process whose files have the plain names */

static struct {
    char **arguments;
    char *options;
    bool descendant, reopen;
    struct evs_runtime *runtime;
    struct evs_cap *cap;
    bool collecting, marked;
    GC_word counted_bytes;
} shim;

static void complain(const struct evs_error *error)
{
    fprintf(stderr, "evscope-boehm: %s\n", error->message);
}

static struct GC_prof_stats_s read_heap(void)
{
    struct GC_prof_stats_s heap = {0};
    /* A collector built without threads has no lock, and only the second of these. */
    if (GC_get_prof_stats_unsafe)
        GC_get_prof_stats_unsafe(&heap, sizeof heap);
    else
        GC_get_prof_stats(&heap, sizeof heap);
    return heap;
}

static uint64_t take_allocated_bytes(const struct GC_prof_stats_s *heap)
{
    GC_word before = shim.counted_bytes;
    shim.counted_bytes = heap->allocd_bytes_before_gc + heap->bytes_allocd_since_gc;
    return shim.counted_bytes - before;
}

static void open_runtime(void)
{
    char name[32];
    unsigned version = GC_get_version();
    snprintf(name, sizeof name, "bdwgc-%u.%u.%u", version >> 16, version >> 8 & 255, version & 255);
    struct evs_runtime_config config = {.name = name,
                                        .arguments = shim.arguments,
                                        .options = shim.options,
                                        .name_files_by_pid = shim.descendant};
    struct evs_error error;
    if (evs_runtime_open(&config, &shim.runtime, &error) != EVS_OK) {
        complain(&error);
        return;
    }
    shim.cap = evs_runtime_cap(shim.runtime, 0);
    evs_runtime_end_init(shim.runtime);
    evs_post_create_thread(shim.cap, MUTATOR);
    evs_post_thread_label(shim.cap, MUTATOR, "mutator");
    evs_post_run_thread(shim.cap, MUTATOR);
}

static void start_collection(void)
{
    shim.collecting = true;
    shim.marked = false;
    evs_post_stop_thread(shim.cap, MUTATOR, EVS_STOP_HEAP_OVERFLOW, 0);
    evs_gc_start(shim.cap);
}

static void resume(void)
{
    shim.collecting = false;
    evs_post_run_thread(shim.cap, MUTATOR);
}

static void end_collection(void)
{
    /* It sweeps lazily, so all that it knows to be dead is the blocks with nothing marked. */
    struct GC_prof_stats_s heap = read_heap();
    struct evs_gc_result result = {
        .allocated_bytes = take_allocated_bytes(&heap),
        .live_bytes = heap.heapsize_full - heap.free_bytes_full,
        .heap_bytes = heap.heapsize_full - heap.unmapped_bytes,
        .gc_threads = (unsigned)heap.markers_m1 + 1,
    };
    evs_gc_end(shim.cap, &result);
    resume();
}

/*
 * An incremental collection has no START or END, so it starts as the world stops, or without
 * threads as marking does. Nothing is posted while the world is stopped, when a stopped thread
 * might hold a lock of libc's.
 */
static void GC_CALLBACK on_event(GC_EventType event)
{
    bool starts =
        event == GC_EVENT_START || event == GC_EVENT_PRE_STOP_WORLD || event == GC_EVENT_MARK_START;
    if (starts && shim.reopen) {
        shim.reopen = false;
        open_runtime();
    }
    if (!shim.runtime)
        return;

    if (!shim.collecting) {
        if (starts)
            start_collection();
    } else if (event == GC_EVENT_MARK_END) {
        shim.marked = true;
    } else if (event == GC_EVENT_POST_START_WORLD && !shim.marked) { /* out of its time limit */
        evs_gc_abandon(shim.cap);
        resume();
    } else if (event == GC_EVENT_RECLAIM_END) {
        end_collection();
    }
}

/*
 * Most children only exec, and should leave no file. So a child lets go of its copy of the
 * parent's runtime, whose locks it cannot trust, and opens its own if it ever collects.
 */
static void after_fork_in_child(void)
{
    struct GC_prof_stats_s heap = read_heap();
    take_allocated_bytes(&heap);
    shim.reopen |= shim.runtime != NULL;
    shim.runtime = NULL;
    shim.collecting = false;
    shim.descendant = true;
}

/* glibc and the BSDs give a constructor the arguments of main(); musl gives it none. */
__attribute__((constructor)) static void attach(int count, char **arguments)
{
    const char *options = getenv("EVSCOPE_RTS");
    if (!options || !GC_set_on_collection_event || !(shim.options = strdup(options)))
        return;
#if defined(__GLIBC__) || !defined(__linux__)
    shim.arguments = count > 0 ? arguments : NULL;
#else
    (void)count, (void)arguments;
#endif

    char pid[24];
    snprintf(pid, sizeof pid, "%ld", (long)getpid());
    const char *owner = getenv(OWNER_VARIABLE);
    shim.descendant = owner && strcmp(owner, pid) != 0;
    setenv(OWNER_VARIABLE, pid, 0);

    open_runtime();
    pthread_atfork(NULL, NULL, after_fork_in_child);
    GC_set_on_collection_event(on_event);
}

static void *GC_CALLBACK close_runtime(void *unused)
{
    struct GC_prof_stats_s heap = read_heap();
    evs_gc_add_allocated(shim.cap, take_allocated_bytes(&heap));
    evs_post_stop_thread(shim.cap, MUTATOR, EVS_STOP_FINISHED, 0);

    struct evs_error error;
    if (evs_runtime_close(shim.runtime, &error) != EVS_OK)
        complain(&error);
    shim.runtime = NULL;
    return unused;
}

__attribute__((destructor)) static void detach(void)
{
    if (shim.runtime)
        GC_call_with_alloc_lock(close_runtime, NULL);
}
