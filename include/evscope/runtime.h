/**
 * libevscope-runtime: GHC's eventlog, GC statistics and ticky counters for any language runtime.
 *
 * Open a runtime, post to its capabilities, and close it. A *capability* is the right to run the
 * language's code. It belongs to one OS thread at a time, which is why posting takes no lock; pass
 * it on as you would any other unshared memory. Any thread may call a function that takes a
 * `struct evs_runtime *`, but not from a signal handler or from one of the callbacks below.
 */
#ifndef EVSCOPE_RUNTIME_H
#define EVSCOPE_RUNTIME_H

#include <evscope/runtime_events.h>
#include <evscope/runtime_gc.h>
#include <evscope/runtime_ticky.h>

#define EVS_MAX_RUNTIME_CAPS 4096U

/** Where a log goes. Calls never overlap, but may come from any thread. */
struct evs_log_sink {
    /** Takes the header, one block or the end marker. Returns 0, or an errno value having kept
     * none of it. */
    int (*write)(void *context, const void *data, size_t size);
    /** Follows the end marker. Returns 0 or an errno value. May be NULL. */
    int (*close)(void *context);
    void *context;
};

/** Zero is the default of every field. The library copies what it needs. */
struct evs_runtime_config {
    const char *name;       /**< Of the runtime, with its version: "lazy-1.0". */
    char *const *arguments; /**< As main()'s argv. The first names the default files. */
    /** Options in GHC's spelling, apart by spaces; quotes keep a word together. */
    const char *options;
    /** Also obey what `arguments` has between +RTS and -RTS, after `options`. */
    bool read_rts_arguments;
    /** Put the process id into the name of every file, as after a fork. */
    bool name_files_by_pid;
    /** Report tasks, sparks and work balance. Implied by more than one capability. */
    bool threaded;
    unsigned caps;        /**< Default 1. */
    unsigned generations; /**< Default 1. A collection of the oldest is a major one. */
    bool nonmoving;       /**< The oldest generation is collected concurrently. */
    uint64_t max_heap_bytes, alloc_area_bytes;
    uint64_t megablock_bytes, block_bytes; /**< Defaults 1 MiB and 4 KiB. */
    size_t buffer_bytes;                   /**< Each. 128 KiB to 2 MiB; default 512 KiB. */
    /** Takes the log that `-l` starts, in place of a file. */
    const struct evs_log_sink *sink;
    /** Is told of lost events and missing counters, in place of standard error. */
    void (*warn)(void *context, const char *message);
    /** A simulator's time since the start. It never goes back for any one buffer. */
    uint64_t (*now_ns)(void *context);
    void *context; /**< For `warn` and `now_ns`. */
};

/** What did not reach a log, since the runtime was opened. */
struct evs_log_losses {
    uint64_t failed_writes;
    uint64_t unwritten_events; /**< In the blocks of those writes. */
    uint64_t oversized_events; /**< With more than 65535 bytes of payload. */
};

/**
 * Starts the clock and initialisation, opens the files that the options name, and under `-l`
 * starts the log.
 *
 * @retval EVS_OK      `*runtime` is set; otherwise it is NULL.
 * @retval EVS_INVALID The message names the option that is wrong.
 * @retval EVS_LIMIT, EVS_SYSTEM
 */
EVS_API enum evs_status evs_runtime_open(const struct evs_runtime_config *config,
                                         struct evs_runtime **runtime, struct evs_error *error);
/** Initialisation ends here, and the mutator starts. */
EVS_API void evs_runtime_end_init(struct evs_runtime *runtime);
/** The mutator ends here, and exit starts. Collections may follow. */
EVS_API void evs_runtime_start_exit(struct evs_runtime *runtime);
/**
 * Ends exit: takes the last ticky sample, ends the log, prints the reports and frees everything.
 * No other thread may still use the runtime or a capability. Accepts NULL.
 *
 * @retval EVS_SYSTEM A write to a log or a report failed at some time.
 * @retval EVS_LIMIT  None did, but an oversized event was dropped.
 */
EVS_API enum evs_status evs_runtime_close(struct evs_runtime *runtime, struct evs_error *error);

/** Removes every +RTS ... -RTS from main()'s arguments, and returns how many are left. */
EVS_API int evs_strip_rts_arguments(char **arguments);

/** Capability `number`, or NULL. EVS_NO_CAP gives the locked global buffer, for any thread. */
EVS_API struct evs_cap *evs_runtime_cap(struct evs_runtime *runtime, unsigned number);
/** Adds a capability with the next number. Returns EVS_OK, EVS_LIMIT or EVS_SYSTEM. */
EVS_API enum evs_status evs_runtime_add_cap(struct evs_runtime *runtime, struct evs_cap **cap,
                                            struct evs_error *error);

/** The calling OS thread starts work on `cap`, and stops: a task in the log and in `-s`. */
EVS_API void evs_task_start(struct evs_cap *cap);
EVS_API void evs_task_end(struct evs_cap *cap);

/**
 * Each of these starts a log, with a header and the start-up events. Others may post meanwhile.
 * A NULL `path` is the file of `-ol` or PROGRAM.eventlog; for a second log there, its number goes
 * into the name. `fd` stays the caller's to close. If starting fails, `sink` is not closed.
 *
 * @retval EVS_INVALID A log is running.
 * @retval EVS_SYSTEM  The file could not be made, or the header could not be written.
 */
EVS_API enum evs_status evs_runtime_log_to_file(struct evs_runtime *runtime, const char *path,
                                                struct evs_error *error);
EVS_API enum evs_status evs_runtime_log_to_fd(struct evs_runtime *runtime, int fd,
                                              struct evs_error *error);
EVS_API enum evs_status evs_runtime_log_to_sink(struct evs_runtime *runtime,
                                                const struct evs_log_sink *sink,
                                                struct evs_error *error);
/** Writes out every buffer, without stopping any capability. */
EVS_API void evs_runtime_flush_log(struct evs_runtime *runtime);
/** Ends the log, if one is running. Returns EVS_SYSTEM if any write to it failed. */
EVS_API enum evs_status evs_runtime_stop_log(struct evs_runtime *runtime, struct evs_error *error);
EVS_API void evs_runtime_log_losses(struct evs_runtime *runtime, struct evs_log_losses *losses);

/**
 * Calls fork() and returns what it does. The child starts afresh: its clock and all its figures
 * are zero, and its log and reports go to files with its process id in their names. If the parent
 * logs to a descriptor or a sink, the child has no log until it starts one.
 */
EVS_API int evs_runtime_fork(struct evs_runtime *runtime);

#endif
