/*
 * Looking at one thread of a process that we started. This needs Linux on x86-64; elsewhere every
 * thread seems to be gone.
 *
 * A thread is traced only from its stop to its release. So between samples the process takes
 * signals and debuggers as it would without us, and if we die the kernel releases it.
 */
#ifndef EVS_OS_TRACER_H
#define EVS_OS_TRACER_H

#include <sys/types.h>

#include "base/error.h"

/* Tries it on a child of its own. The error says what forbids it. */
enum evs_status evs_check_tracing(struct evs_error *error);
/* For a process that refused with this errno value, though tracing as such works. */
enum evs_status evs_explain_untraceable(pid_t pid, int errnum, struct evs_error *error);

/*
 * Asks that the calling thread may run as soon as it wakes. Otherwise it would get a shared
 * processor when the process next reads its CPU time, which the runtime does at each collection.
 */
void evs_ask_for_prompt_turns(void);

enum evs_thread_doing {
    EVS_THREAD_GONE,   /* or stopped */
    EVS_THREAD_AWAKE,  /* it runs, or waits for a processor */
    EVS_THREAD_ASLEEP, /* in the kernel */
};

enum evs_thread_doing evs_thread_doing(pid_t pid, pid_t thread);

/* All zero if unknown. */
struct evs_thread_progress {
    uint64_t cpu_ns; /* it lags by up to a tick of the kernel */
    uint64_t turns;  /* on a processor */
};

struct evs_thread_progress evs_thread_progress(pid_t pid, pid_t thread);
/* Where the stack of the process's first thread starts; or 0. */
uint64_t evs_first_stack_start(pid_t pid);

struct evs_registers {
    uint64_t code, c_stack;
    uint64_t haskell_stack; /* 0 if unknown */
};

/* Does not wake it. Returns 0, or an errno value: EAGAIN if it is awake. */
int evs_peek_at_sleeper(pid_t pid, pid_t thread, struct evs_registers *registers);

struct evs_stopped_thread {
    struct evs_registers registers;
    pid_t id;
    int signal; /* that it was about to take, or 0 */
};

/*
 * Returns 0 or an errno value. The caller is a thread that has no children, and releases each one
 * before it stops the next. Any other wait for the process may meanwhile see CLD_TRAPPED, and must
 * use WNOWAIT.
 */
int evs_stop_thread(pid_t thread, struct evs_stopped_thread *stopped);
void evs_release_thread(const struct evs_stopped_thread *stopped);

#endif
