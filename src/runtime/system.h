/* What only Linux offers: perf_event_open() and the kernel's thread ids. */
#ifndef EVS_RUNTIME_SYSTEM_H
#define EVS_RUNTIME_SYSTEM_H

#include <evscope/runtime_gc.h>

/* KIND(name as perf(1) has it, type, config), in the words of perf_event_open(2). */
#define EVS_EACH_PERF_KIND(KIND)                                                                   \
    KIND("cycles", HARDWARE, HW_CPU_CYCLES)                                                        \
    KIND("instructions", HARDWARE, HW_INSTRUCTIONS)                                                \
    KIND("cache-references", HARDWARE, HW_CACHE_REFERENCES)                                        \
    KIND("cache-misses", HARDWARE, HW_CACHE_MISSES)                                                \
    KIND("branches", HARDWARE, HW_BRANCH_INSTRUCTIONS)                                             \
    KIND("branch-misses", HARDWARE, HW_BRANCH_MISSES)                                              \
    KIND("task-clock", SOFTWARE, SW_TASK_CLOCK)                                                    \
    KIND("page-faults", SOFTWARE, SW_PAGE_FAULTS)                                                  \
    KIND("context-switches", SOFTWARE, SW_CONTEXT_SWITCHES)                                        \
    KIND("cpu-migrations", SOFTWARE, SW_CPU_MIGRATIONS)
#define EVS_PERF_KINDS 10

struct evs_perf_reading {
    uint64_t value;
    uint64_t enabled_ns, running_ns; /* they differ when counters take turns on the hardware */
};

const char *evs_rt_perf_kind_name(unsigned kind);
/* A descriptor that reads as a struct evs_perf_reading, or -1 with `count->missing` set. */
int evs_rt_perf_kind_open(unsigned kind, struct evs_perf_count *count);

/* The process id where threads have none. */
uint64_t evs_rt_kernel_thread(void);

#endif
