/* The six state machines of `ghc-events validate`, `simulate` and `profile`. */
#ifndef EVS_COMPAT_MACHINE_H
#define EVS_COMPAT_MACHINE_H

#include "compat/sorted_map.h"
#include "format/event.h"

enum evs_machine_kind {
    EVS_MACHINE_THREADS,
    EVS_MACHINE_THREADPOOL,
    EVS_MACHINE_THREADRUN,
    EVS_MACHINE_TASKPOOL,
    EVS_MACHINE_TASKS,
    EVS_MACHINE_SPARKS,
    EVS_MACHINE_KINDS
};

/* A thread's state is one of these, plus EVS_STAGE_SPARK for each spark after its first. */
enum evs_machine_stage {
    EVS_STAGE_INITIAL,
    EVS_STAGE_READY, /* ThreadQueued, SparkThreadCreated */
    EVS_STAGE_RUNNING,
    EVS_STAGE_STOPPED, /* also SparkThreadPaused */
    EVS_STAGE_FINAL,
    EVS_STAGE_SPARK = 8,
};

/* An event that some machine reads, copied out of its batch. */
struct evs_machine_input {
    uint64_t time_ns;
    uint64_t subject; /* a thread or a task; 0 for a spark */
    uint64_t kernel_thread;
    uint32_t owner; /* of a black hole */
    uint16_t type;  /* the spark events of GHC 6.12 and 7.0 read as today's */
    uint16_t cap, status;
    uint16_t named_cap, new_cap; /* the first and second in the payload */
    bool has_owner;
};

/* Set `kind` and `timed`; all else starts as zero. */
struct evs_machine {
    enum evs_machine_kind kind;
    bool timed;                       /* keep `entered_ns` */
    struct evs_sorted_map states;     /* by thread */
    struct evs_sorted_map entered_ns; /* by thread */
    struct evs_sorted_map running;    /* by capability: its thread */
    struct evs_sorted_map homes;      /* by thread, task or kernel thread: its capability */
    struct evs_sorted_map members;    /* the spark threads; or by task: its kernel thread */
};

static inline bool evs_machine_is_of_tasks(const struct evs_machine *machine)
{
    return machine->kind == EVS_MACHINE_TASKPOOL || machine->kind == EVS_MACHINE_TASKS;
}

void evs_machine_add_types(enum evs_machine_kind kind, struct evs_types *types);
struct evs_machine_input evs_machine_input_of(const struct evs_event *event);

/* The thread whose state the input bears on, if any. */
bool evs_machine_route(struct evs_machine *machine, const struct evs_machine_input *input,
                       uint64_t *thread);
bool evs_machine_allows(struct evs_machine *machine, const struct evs_machine_input *input);
/* Makes the state agree with the input, allowed or not. */
void evs_machine_apply(struct evs_machine *machine, const struct evs_machine_input *input);

/* Whether all changes so far found memory. */
enum evs_status evs_machine_check(const struct evs_machine *machine, struct evs_error *error);
/* Back to the start, holding no memory. */
void evs_machine_clear(struct evs_machine *machine);

#endif
