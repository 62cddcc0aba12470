#include "compat/machine.h"

#include "compat/event_text.h"
#include "format/fields.h"

void evs_machine_add_types(enum evs_machine_kind kind, struct evs_types *types)
{
    static const struct {
        size_t count;
        uint16_t types[7];
    } alphabets[EVS_MACHINE_KINDS] = {
        [EVS_MACHINE_THREADS] = {4,
                                 {EVS_CREATE_THREAD, EVS_RUN_THREAD, EVS_STOP_THREAD,
                                  EVS_THREAD_WAKEUP}},
        [EVS_MACHINE_THREADPOOL] = {3, {EVS_CREATE_THREAD, EVS_STOP_THREAD, EVS_MIGRATE_THREAD}},
        [EVS_MACHINE_THREADRUN] = {2, {EVS_RUN_THREAD, EVS_STOP_THREAD}},
        [EVS_MACHINE_TASKPOOL] = {3, {EVS_TASK_CREATE, EVS_TASK_MIGRATE, EVS_TASK_DELETE}},
        [EVS_MACHINE_TASKS] = {3, {EVS_TASK_CREATE, EVS_TASK_MIGRATE, EVS_TASK_DELETE}},
        [EVS_MACHINE_SPARKS] = {7,
                                {EVS_CREATE_SPARK_THREAD, EVS_RUN_THREAD, EVS_STOP_THREAD,
                                 EVS_SPARK_RUN, EVS_SPARK_STEAL, EVS_RUN_SPARK, EVS_STEAL_SPARK}},
    };

    for (size_t i = 0; i < alphabets[kind].count; i++)
        evs_types_add(types, alphabets[kind].types[i]);
}

struct evs_machine_input evs_machine_input_of(const struct evs_event *event)
{
    struct evs_machine_input input = {
        .time_ns = event->time_ns, .type = event->type, .cap = event->cap};

    switch (event->type) {
    case EVS_CREATE_THREAD:
        input.subject = evs_as_create_thread(event).thread;
        break;
    case EVS_RUN_THREAD:
        input.subject = evs_as_run_thread(event).thread;
        break;
    case EVS_STOP_THREAD:
        input.subject = evs_as_stop_thread(event).thread;
        input.status = evs_known_stop_status(event);
        input.owner = evs_as_stop_thread(event).info;
        input.has_owner = evs_names_black_hole_owner(event);
        break;
    case EVS_MIGRATE_THREAD:
        input.subject = evs_as_migrate_thread(event).thread;
        input.named_cap = evs_as_migrate_thread(event).new_cap;
        break;
    case EVS_THREAD_WAKEUP:
        input.subject = evs_as_thread_wakeup(event).thread;
        input.named_cap = evs_as_thread_wakeup(event).owner_cap;
        break;
    case EVS_CREATE_SPARK_THREAD:
        input.subject = evs_as_create_spark_thread(event).thread;
        break;
    case EVS_RUN_SPARK:
        input.type = EVS_SPARK_RUN;
        break;
    case EVS_STEAL_SPARK:
        input.type = EVS_SPARK_STEAL;
        input.named_cap = evs_as_steal_spark(event).victim_cap;
        break;
    case EVS_SPARK_STEAL:
        input.named_cap = evs_as_spark_steal(event).victim_cap;
        break;
    case EVS_TASK_CREATE:
        input.subject = evs_as_task_create(event).task;
        input.named_cap = evs_as_task_create(event).capability;
        input.kernel_thread = evs_as_task_create(event).kernel_thread;
        break;
    case EVS_TASK_MIGRATE:
        input.subject = evs_as_task_migrate(event).task;
        input.named_cap = evs_as_task_migrate(event).old_cap;
        input.new_cap = evs_as_task_migrate(event).new_cap;
        break;
    case EVS_TASK_DELETE:
        input.subject = evs_as_task_delete(event).task;
        break;
    default:
        break;
    }
    return input;
}

static bool runs_spark(const struct evs_machine_input *input)
{
    return input->type == EVS_SPARK_RUN || input->type == EVS_SPARK_STEAL;
}

static bool finishes(const struct evs_machine_input *input)
{
    return input->type == EVS_STOP_THREAD && input->status == EVS_STOP_FINISHED;
}

bool evs_machine_route(struct evs_machine *machine, const struct evs_machine_input *input,
                       uint64_t *thread)
{
    *thread = input->subject;
    if (machine->kind == EVS_MACHINE_THREADS)
        return input->type != EVS_THREAD_WAKEUP ||
               (input->cap != EVS_NO_CAP && input->named_cap == input->cap);
    if (machine->kind != EVS_MACHINE_SPARKS)
        return false;
    if (runs_spark(input) || input->type == EVS_CREATE_SPARK_THREAD)
        return evs_sorted_map_get(&machine->running, input->cap, thread);
    return evs_sorted_map_has(&machine->members, input->subject);
}

/* Beyond ghc-events: the runtime may wake a thread that has finished. */
static bool thread_allows(uint64_t state, const struct evs_machine_input *input)
{
    switch (input->type) {
    case EVS_CREATE_THREAD:
        return state == EVS_STAGE_INITIAL;
    case EVS_RUN_THREAD:
        return state == EVS_STAGE_READY || state == EVS_STAGE_STOPPED;
    case EVS_STOP_THREAD:
        return state == EVS_STAGE_RUNNING;
    default:
        return state != EVS_STAGE_INITIAL && state != EVS_STAGE_RUNNING;
    }
}

static uint64_t thread_after(uint64_t state, const struct evs_machine_input *input)
{
    if (input->type == EVS_RUN_THREAD)
        return EVS_STAGE_RUNNING;
    if (finishes(input) || (input->type == EVS_THREAD_WAKEUP && state == EVS_STAGE_FINAL))
        return EVS_STAGE_FINAL;
    if (input->type != EVS_STOP_THREAD || input->status == EVS_STOP_HEAP_OVERFLOW ||
        input->status == EVS_STOP_STACK_OVERFLOW || input->status == EVS_STOP_FOREIGN_CALL)
        return EVS_STAGE_READY;
    return EVS_STAGE_STOPPED;
}

/* Beyond ghc-events: a spark thread may be stopped before it has found a spark. */
static bool spark_thread_allows(uint64_t state, const struct evs_machine_input *input)
{
    uint64_t phase = state % EVS_STAGE_SPARK;

    if (input->type == EVS_RUN_THREAD)
        return phase == EVS_STAGE_INITIAL || phase == EVS_STAGE_STOPPED;
    return phase == EVS_STAGE_READY || phase == EVS_STAGE_RUNNING;
}

static uint64_t spark_thread_after(uint64_t state, const struct evs_machine_input *input)
{
    uint64_t phase = state % EVS_STAGE_SPARK, sparks = state - phase;
    bool has_sparked = phase == EVS_STAGE_RUNNING || phase == EVS_STAGE_STOPPED;

    if (finishes(input))
        return EVS_STAGE_FINAL;
    if (runs_spark(input))
        return EVS_STAGE_RUNNING + (has_sparked ? sparks + EVS_STAGE_SPARK : 0);
    if (input->type == EVS_RUN_THREAD)
        return has_sparked ? sparks + EVS_STAGE_RUNNING : EVS_STAGE_READY;
    return has_sparked ? sparks + EVS_STAGE_STOPPED : EVS_STAGE_INITIAL;
}

static bool caps_allow(struct evs_machine *machine, const struct evs_machine_input *input)
{
    bool has_cap = input->cap != EVS_NO_CAP;

    switch (input->type) {
    case EVS_RUN_THREAD:
        return has_cap && !evs_sorted_map_has(&machine->running, input->cap) &&
               !evs_sorted_map_has(&machine->homes, input->subject);
    case EVS_STOP_THREAD:
        return has_cap && (machine->kind == EVS_MACHINE_SPARKS ||
                           evs_sorted_map_has(&machine->homes, input->subject));
    case EVS_CREATE_SPARK_THREAD:
        return has_cap && !evs_sorted_map_has(&machine->members, input->subject);
    default:
        return true;
    }
}

static void take_off_cap(struct evs_machine *machine, uint64_t thread)
{
    uint64_t cap;

    if (evs_sorted_map_get(&machine->homes, thread, &cap)) {
        evs_sorted_map_remove(&machine->running, cap);
        evs_sorted_map_remove(&machine->homes, thread);
    }
}

static void apply_to_caps(struct evs_machine *machine, const struct evs_machine_input *input)
{
    uint64_t ousted;

    if (input->type == EVS_CREATE_SPARK_THREAD)
        evs_sorted_map_put(&machine->members, input->subject, 0);
    else if (!runs_spark(input) &&
             (input->type != EVS_THREAD_WAKEUP || input->named_cap == input->cap))
        take_off_cap(machine, input->subject);
    if (input->type != EVS_RUN_THREAD || input->cap == EVS_NO_CAP)
        return;

    if (evs_sorted_map_get(&machine->running, input->cap, &ousted))
        take_off_cap(machine, ousted);
    if (machine->kind != EVS_MACHINE_SPARKS ||
        evs_sorted_map_has(&machine->members, input->subject)) {
        evs_sorted_map_put(&machine->running, input->cap, input->subject);
        evs_sorted_map_put(&machine->homes, input->subject, input->cap);
    }
}

static bool pool_allows(struct evs_machine *machine, const struct evs_machine_input *input)
{
    uint64_t cap = 0;
    bool present = evs_sorted_map_get(&machine->homes, input->subject, &cap);

    if (machine->kind == EVS_MACHINE_THREADPOOL && input->cap == EVS_NO_CAP)
        return false;
    if (input->type == EVS_CREATE_THREAD || input->type == EVS_TASK_CREATE)
        return !present;
    if (input->type == EVS_TASK_MIGRATE)
        return present && cap == input->named_cap;
    return present || (input->type == EVS_STOP_THREAD && !finishes(input));
}

static void apply_to_pool(struct evs_machine *machine, const struct evs_machine_input *input)
{
    if (input->type == EVS_TASK_DELETE || finishes(input))
        evs_sorted_map_remove(&machine->homes, input->subject);
    else if (input->type == EVS_CREATE_THREAD)
        evs_sorted_map_put(&machine->homes, input->subject, input->cap);
    else if (input->type == EVS_TASK_MIGRATE)
        evs_sorted_map_put(&machine->homes, input->subject, input->new_cap);
    else if (input->type != EVS_STOP_THREAD)
        evs_sorted_map_put(&machine->homes, input->subject, input->named_cap);
}

static bool tasks_allow(struct evs_machine *machine, const struct evs_machine_input *input)
{
    bool present = evs_sorted_map_has(&machine->members, input->subject);

    if (input->type == EVS_TASK_CREATE)
        return !present && !evs_sorted_map_has(&machine->homes, input->kernel_thread);
    return present;
}

static void apply_to_tasks(struct evs_machine *machine, const struct evs_machine_input *input)
{
    uint64_t kernel_thread;

    if (evs_sorted_map_get(&machine->members, input->subject, &kernel_thread)) {
        if (input->type == EVS_TASK_MIGRATE) {
            evs_sorted_map_put(&machine->homes, kernel_thread, input->new_cap);
        } else {
            evs_sorted_map_remove(&machine->homes, kernel_thread);
            evs_sorted_map_remove(&machine->members, input->subject);
        }
    }
    if (input->type == EVS_TASK_CREATE) {
        evs_sorted_map_put(&machine->homes, input->kernel_thread, input->named_cap);
        evs_sorted_map_put(&machine->members, input->subject, input->kernel_thread);
    }
}

static bool is_pool(const struct evs_machine *machine)
{
    return machine->kind == EVS_MACHINE_THREADPOOL || machine->kind == EVS_MACHINE_TASKPOOL;
}

static bool changes_thread(struct evs_machine *machine, const struct evs_machine_input *input,
                           uint64_t *thread, uint64_t *state)
{
    if (input->type == EVS_CREATE_SPARK_THREAD || !evs_machine_route(machine, input, thread))
        return false;
    *state = EVS_STAGE_INITIAL;
    evs_sorted_map_get(&machine->states, *thread, state);
    return true;
}

bool evs_machine_allows(struct evs_machine *machine, const struct evs_machine_input *input)
{
    uint64_t thread, state;

    if (is_pool(machine))
        return pool_allows(machine, input);
    if (machine->kind == EVS_MACHINE_TASKS)
        return tasks_allow(machine, input);
    if (!caps_allow(machine, input))
        return false;
    if (!changes_thread(machine, input, &thread, &state))
        return true;
    return machine->kind == EVS_MACHINE_SPARKS ? spark_thread_allows(state, input)
                                               : thread_allows(state, input);
}

static void apply_to_threads(struct evs_machine *machine, const struct evs_machine_input *input)
{
    uint64_t thread, state;

    apply_to_caps(machine, input);
    if (!changes_thread(machine, input, &thread, &state))
        return;
    evs_sorted_map_put(&machine->states, thread,
                       machine->kind == EVS_MACHINE_SPARKS ? spark_thread_after(state, input)
                                                           : thread_after(state, input));
    if (machine->timed)
        evs_sorted_map_put(&machine->entered_ns, thread, input->time_ns);
}

void evs_machine_apply(struct evs_machine *machine, const struct evs_machine_input *input)
{
    if (is_pool(machine))
        apply_to_pool(machine, input);
    else if (machine->kind == EVS_MACHINE_TASKS)
        apply_to_tasks(machine, input);
    else
        apply_to_threads(machine, input);
}

enum evs_status evs_machine_check(const struct evs_machine *machine, struct evs_error *error)
{
    const struct evs_sorted_map *maps[] = {&machine->states, &machine->entered_ns,
                                           &machine->running, &machine->homes, &machine->members};
    enum evs_status status = EVS_OK;

    for (size_t i = 0; i < EVS_COUNT_OF(maps) && status == EVS_OK; i++)
        status = evs_sorted_map_check(maps[i], error);
    return status;
}

void evs_machine_clear(struct evs_machine *machine)
{
    evs_sorted_map_clear(&machine->states);
    evs_sorted_map_clear(&machine->entered_ns);
    evs_sorted_map_clear(&machine->running);
    evs_sorted_map_clear(&machine->homes);
    evs_sorted_map_clear(&machine->members);
}
