#include "compat/machine_text.h"

enum entry_form {
    NUMBERS,
    KEYS_ONLY,
    STATES,
    KERNEL_KEYS,
    KERNEL_VALUES,
};

static void print_state(struct evs_printer *out, enum evs_machine_kind kind, uint64_t state)
{
    static const char *const threads[] = {"ThreadInitial", "ThreadQueued", "ThreadRunning",
                                          "ThreadStopped", "ThreadFinal"};
    static const char *const sparks[] = {"SparkThreadInitial", "SparkThreadCreated",
                                         "SparkThreadRunning", "SparkThreadPaused",
                                         "SparkThreadFinal"};
    uint64_t phase = evs_min(state % EVS_STAGE_SPARK, EVS_STAGE_FINAL);

    evs_print(out, kind == EVS_MACHINE_SPARKS ? sparks[phase] : threads[phase]);
    if (kind == EVS_MACHINE_SPARKS && (phase == EVS_STAGE_RUNNING || phase == EVS_STAGE_STOPPED))
        evs_print_number(out, " ", state / EVS_STAGE_SPARK);
}

static void print_id(struct evs_printer *out, uint64_t id, bool of_kernel_thread)
{
    evs_print_number(out, of_kernel_thread ? "KernelThreadId {kernelThreadId = " : "", id);
    evs_print(out, of_kernel_thread ? "}" : "");
}

static void print_value(struct evs_printer *out, struct evs_machine *machine,
                        const struct evs_sorted_walk *entry, enum entry_form form)
{
    uint64_t entered_ns;

    if (form != STATES) {
        print_id(out, entry->value, form == KERNEL_VALUES);
    } else if (evs_sorted_map_get(&machine->entered_ns, entry->key, &entered_ns)) {
        evs_print(out, "Profile {profileState = ");
        print_state(out, machine->kind, entry->value);
        evs_print_number(out, ", profileTime = ", entered_ns);
        evs_print(out, "}");
    } else {
        print_state(out, machine->kind, entry->value);
    }
}

static void print_map(struct evs_printer *out, struct evs_machine *machine, const char *before,
                      struct evs_sorted_map *map, enum entry_form form)
{
    struct evs_sorted_walk entry = evs_sorted_map_walk(map);

    evs_print(out, before);
    evs_print(out, "fromList [");
    for (const char *comma = ""; evs_sorted_walk_next(&entry); comma = ",") {
        if (form == KEYS_ONLY) {
            evs_print_number(out, comma, entry.key);
            continue;
        }
        evs_print(out, *comma ? ",(" : "(");
        print_id(out, entry.key, form == KERNEL_KEYS);
        evs_print(out, ",");
        print_value(out, machine, &entry, form);
        evs_print(out, ")");
    }
    evs_print(out, "]");
}

void evs_print_machine(struct evs_printer *out, struct evs_machine *machine)
{
    switch (machine->kind) {
    case EVS_MACHINE_THREADS:
        print_map(out, machine, "(", &machine->states, STATES);
        print_map(out, machine, ",", &machine->running, NUMBERS);
        evs_print(out, ")");
        break;
    case EVS_MACHINE_SPARKS:
        print_map(out, machine, "(", &machine->states, STATES);
        print_map(out, machine, ",(", &machine->running, NUMBERS);
        print_map(out, machine, ",", &machine->members, KEYS_ONLY);
        evs_print(out, "))");
        break;
    case EVS_MACHINE_TASKS:
        print_map(out, machine, "(", &machine->homes, KERNEL_KEYS);
        print_map(out, machine, ",", &machine->members, KERNEL_VALUES);
        evs_print(out, ")");
        break;
    case EVS_MACHINE_THREADRUN:
        print_map(out, machine, "", &machine->running, NUMBERS);
        break;
    default:
        print_map(out, machine, "", &machine->homes, NUMBERS);
        break;
    }
}

static void print_indexed(struct evs_printer *out, struct evs_machine *machine,
                          struct evs_sorted_map *map, enum entry_form form)
{
    evs_print(out, map->count == 0 ? "Empty map\n" : "Indexed output:\n");
    for (struct evs_sorted_walk entry = evs_sorted_map_walk(map); evs_sorted_walk_next(&entry);) {
        evs_print_number(out, "Key: ", entry.key);
        evs_print(out, ", Value: ");
        print_value(out, machine, &entry, form);
        evs_print(out, "\n");
    }
}

void evs_print_machine_indexed(struct evs_printer *out, struct evs_machine *machine)
{
    evs_print(out, "\nThread States:\n");
    print_indexed(out, machine, &machine->states, STATES);
    evs_print(out, "\nCap States:\n");
    print_indexed(out, machine, &machine->running, NUMBERS);
}

/* These are the names of ghc-events' constructors, so 18 keeps its wrong one. */
static void print_stop_status(struct evs_printer *out, const struct evs_machine_input *input)
{
    static const char *const names[EVS_STOP_MVAR_READ + 1] = {"NoStatus",
                                                              "HeapOverflow",
                                                              "StackOverflow",
                                                              "ThreadYielding",
                                                              "ThreadBlocked",
                                                              "ThreadFinished",
                                                              "ForeignCall",
                                                              "BlockedOnMVar",
                                                              "BlockedOnBlackHole",
                                                              "BlockedOnRead",
                                                              "BlockedOnWrite",
                                                              "BlockedOnDelay",
                                                              "BlockedOnSTM",
                                                              "BlockedOnDoProc",
                                                              "BlockedOnCCall",
                                                              "BlockedOnCCall_NoUnblockExc",
                                                              "BlockedOnMsgThrowTo",
                                                              "ThreadMigrating",
                                                              "BlockedOnMsgGlobalise",
                                                              "NoStatus",
                                                              "BlockedOnMVarRead"};

    evs_print(out, ", status = ");
    evs_print(out, names[input->status]);
    if (input->has_owner)
        evs_print_number(out, "OwnedBy ", input->owner);
}

static void print_spec(struct evs_printer *out, const struct evs_machine_input *input)
{
    static const struct {
        const char *before_subject, *before_cap;
    } records[] = {
        [EVS_CREATE_THREAD] = {"CreateThread {thread = ", NULL},
        [EVS_RUN_THREAD] = {"RunThread {thread = ", NULL},
        [EVS_STOP_THREAD] = {"StopThread {thread = ", NULL},
        [EVS_MIGRATE_THREAD] = {"MigrateThread {thread = ", ", newCap = "},
        [EVS_THREAD_WAKEUP] = {"WakeupThread {thread = ", ", otherCap = "},
        [EVS_CREATE_SPARK_THREAD] = {"CreateSparkThread {sparkThread = ", NULL},
        [EVS_SPARK_STEAL] = {NULL, "SparkSteal {victimCap = "},
        [EVS_TASK_CREATE] = {"TaskCreate {taskId = ", ", cap = "},
        [EVS_TASK_MIGRATE] = {"TaskMigrate {taskId = ", ", cap = "},
        [EVS_TASK_DELETE] = {"TaskDelete {taskId = ", NULL},
    };

    if (records[input->type].before_subject)
        evs_print_number(out, records[input->type].before_subject, input->subject);
    if (records[input->type].before_cap)
        evs_print_number(out, records[input->type].before_cap, input->named_cap);
    if (input->type == EVS_STOP_THREAD)
        print_stop_status(out, input);
    if (input->type == EVS_TASK_MIGRATE)
        evs_print_number(out, ", new_cap = ", input->new_cap);
    if (input->type == EVS_TASK_CREATE) {
        evs_print(out, ", tid = ");
        print_id(out, input->kernel_thread, true);
    }
    evs_print(out, input->type == EVS_SPARK_RUN ? "SparkRun" : "}");
}

void evs_print_machine_input(struct evs_printer *out, const struct evs_machine_input *input)
{
    evs_print_number(out, "Event {evTime = ", input->time_ns);
    evs_print(out, ", evSpec = ");
    print_spec(out, input);
    if (input->cap == EVS_NO_CAP)
        evs_print(out, ", evCap = Nothing");
    else
        evs_print_number(out, ", evCap = Just ", input->cap);
    evs_print(out, "}");
}

void evs_print_time_in_state(struct evs_printer *out, struct evs_machine *machine,
                             const struct evs_machine_input *input)
{
    uint64_t thread, state, entered_ns;

    if (!evs_machine_route(machine, input, &thread) ||
        !evs_sorted_map_get(&machine->states, thread, &state) ||
        !evs_sorted_map_get(&machine->entered_ns, thread, &entered_ns))
        return;
    evs_print_number(out, "(", thread);
    evs_print(out, ",(");
    print_state(out, machine->kind, state);
    evs_print_number(out, ",", entered_ns);
    evs_print_number(out, ",", input->time_ns - entered_ns);
    evs_print(out, "))\n");
}
