#include "record/sampling/round.h"

#include <errno.h>
#include <stdlib.h>

#include "os/clock.h"
#include "os/tracer.h"
#include "record/log_names.h"
#include "record/sampling/c_stack.h"

#define MOST_SAFE_CALLS 64 /* of one capability; the oldest are the likeliest to be asleep */
#define ROUNDS_BETWEEN_FILE_SEARCHES 20
#define KERNEL_TICK_NS (10 * EVS_NS_PER_MS) /* at the most */
#define MOST_CREDIT_NS EVS_NS_PER_SECOND
#define RESERVED_STACK_BYTES 168 /* RESERVED_STACK_WORDS of rts/Constants.h */

static uint64_t address_of(const struct evs_rounds *rounds, uint32_t number)
{
    return rounds->caps.addresses.items[number];
}

static struct evs_sighting sighting_now(const struct evs_rounds *rounds, uint32_t number,
                                        enum evs_activity activity)
{
    return (struct evs_sighting){evs_clock_ns(CLOCK_MONOTONIC) + rounds->wall_lead_ns, number,
                                 EVS_NO_SAMPLED_THREAD, .activity = activity};
}

static bool has_seen(const struct evs_rounds *rounds, uint64_t task)
{
    for (size_t i = 0; i < rounds->seen_tasks.count; i++)
        if (rounds->seen_tasks.items[i] == task)
            return true;
    return false;
}

struct account {
    uint64_t paid_ns; /* the CPU time that its samples stand for */
    uint64_t turns;   /* at its last stop */
};

/*
 * A thread that waits for a processor is awake too. So that a busy machine does not distort the
 * profile, a thread gets no more samples than its CPU time pays for, and none before it has run on.
 */
static bool pays_for_sample(struct evs_rounds *rounds, pid_t thread)
{
    struct evs_thread_progress now = evs_thread_progress(rounds->target.pid, thread);
    struct account *account = evs_keyed_find(&rounds->accounts, EVS_KEY(thread));

    if (!account)
        account = evs_keyed_add(&rounds->accounts, EVS_KEY(thread), sizeof *account);
    if (!account || now.turns == 0)
        return true;
    if (account->paid_ns > now.cpu_ns + KERNEL_TICK_NS + rounds->period_ns)
        *account = (struct account){0}; /* the id is a new thread's */
    if (account->paid_ns > now.cpu_ns + KERNEL_TICK_NS || now.turns == account->turns)
        return false;
    account->paid_ns = rounds->period_ns +
                       evs_max(account->paid_ns, now.cpu_ns - evs_min(now.cpu_ns, MOST_CREDIT_NS));
    return true;
}

static void release(struct evs_rounds *rounds, const struct evs_stopped_thread *stopped)
{
    struct account *account = evs_keyed_find(&rounds->accounts, EVS_KEY(stopped->id));

    if (account)
        account->turns = evs_thread_progress(rounds->target.pid, stopped->id).turns;
    evs_release_thread(stopped);
}

/* Code that is in no known file is of a library that was loaded since, or of none. */
static void record(struct evs_rounds *rounds, uint64_t task, const struct evs_sighting *sighting)
{
    struct evs_target *target = &rounds->target;
    uint64_t code = sighting->c_code ? sighting->c_code : sighting->haskell_code;

    if (code && !evs_program_image_at(&target->program, code) &&
        rounds->count >= rounds->next_files) {
        evs_find_program_files(&target->program, target->pid, NULL);
        rounds->next_files = rounds->count + ROUNDS_BETWEEN_FILE_SEARCHES;
    }
    evs_put_sighting(&rounds->book, target, sighting);
    rounds->book.events.failed |= !EVS_PUSH(&rounds->seen_tasks, task);
}

/*
 * C keeps the register of Haskell's stack as it was, or else has saved it. It may have saved that
 * of the stack's limit too, which points into the same chunk.
 */
static uint64_t stack_pointer_of(const struct evs_stack_chunk *chunk,
                                 const struct evs_registers *registers,
                                 const struct evs_c_call *call)
{
    uint64_t limit = chunk->from + RESERVED_STACK_BYTES;

    for (size_t i = call->caller ? call->word_count : 0;
         i-- > 0 && !evs_chunk_has(chunk, registers->haskell_stack);)
        if (evs_chunk_has(chunk, call->words[i]) && call->words[i] != limit)
            return call->words[i];
    return registers->haskell_stack;
}

/* For a thread that stands still. Leaves `sighting` alone if no Haskell thread runs after all. */
static void read_running(struct evs_rounds *rounds, uint64_t tso,
                         const struct evs_registers *registers, struct evs_sighting *sighting)
{
    struct evs_target *target = &rounds->target;
    struct evs_haskell_thread thread;
    struct evs_stack_chunk chunk = {0};
    struct evs_c_call call;

    if (!evs_read_haskell_thread(target, tso, address_of(rounds, sighting->cap), &thread) ||
        !evs_find_c_call(target, registers->c_stack, &call)) {
        rounds->without_stacks++;
        return;
    }
    rounds->with_stacks++;
    evs_read_stack_chunk(target, thread.stack, &chunk);
    evs_copy_stack(target, chunk, stack_pointer_of(&chunk, registers, &call), &rounds->copy);
    sighting->thread = thread.id;
    sighting->stack = &rounds->copy;
    sighting->activity = call.caller ? EVS_IN_UNSAFE_CALL : EVS_IN_HASKELL;
    sighting->haskell_code = call.caller ? call.caller : registers->code;
    sighting->c_code = call.caller ? registers->code : 0;
    sighting->c_entry = call.callee;
}

/* Without -threaded, a safe call does not give the capability up. */
static bool is_in_safe_call(const struct evs_capability *cap, const struct evs_os_thread *thread)
{
    return cap->tso == 0 && cap->first_call != 0 && cap->first_call == thread->own_call;
}

static void sample_holder(struct evs_rounds *rounds, uint32_t number)
{
    struct evs_target *target = &rounds->target;
    uint64_t address = address_of(rounds, number);
    struct evs_stopped_thread stopped = {0};
    struct evs_capability cap;

    if (!evs_read_capability(target, address, number, &cap) || cap.task == 0 ||
        has_seen(rounds, cap.task))
        return;
    uint64_t task = cap.task;
    struct evs_os_thread thread = evs_thread_of_task(target, task, address);
    if (is_in_safe_call(&cap, &thread))
        return;
    enum evs_thread_doing doing = evs_thread_doing(target->pid, thread.id);
    if (doing == EVS_THREAD_GONE ||
        (doing == EVS_THREAD_AWAKE && !pays_for_sample(rounds, thread.id)))
        return;
    /* Again, and last, so that it has no time to begin a safe call before it is stopped. */
    if (!evs_read_capability(target, address, number, &cap) || cap.task != task ||
        (cap.tso == 0 && doing == EVS_THREAD_ASLEEP))
        return;

    bool was_in_haskell = cap.tso != 0;
    int errnum = !was_in_haskell ? 0
                 : doing == EVS_THREAD_ASLEEP
                     ? evs_peek_at_sleeper(target->pid, thread.id, &stopped.registers)
                     : evs_stop_thread(thread.id, &stopped);
    if (errnum != 0 && errnum != ESRCH && errnum != EAGAIN && errnum != ENOENT &&
        rounds->refusal.status == EVS_OK && evs_thread_doing(target->pid, thread.id))
        evs_explain_untraceable(target->pid, errnum, &rounds->refusal);
    if (errnum != 0)
        return;
    struct evs_sighting sighting = sighting_now(rounds, number, EVS_IN_RUNTIME);
    bool holds =
        !was_in_haskell || (evs_read_capability(target, address, number, &cap) && cap.task == task);
    if (holds && cap.tso != 0)
        read_running(rounds, cap.tso, &stopped.registers, &sighting);
    if (stopped.id != 0)
        release(rounds, &stopped);
    if (holds && !is_in_safe_call(&cap, &thread))
        record(rounds, task, &sighting);
}

/* Its Haskell stack stands still, unless a collection moves it, and then the walk fails. */
static void sample_safe_call(struct evs_rounds *rounds, uint32_t number,
                             const struct evs_safe_call *call)
{
    struct evs_target *target = &rounds->target;
    uint64_t address = address_of(rounds, number);
    struct evs_os_thread caller = evs_thread_of_task(target, call->task, address);
    struct evs_haskell_thread thread;
    struct evs_stack_chunk chunk = {0};
    struct evs_c_call c_call;

    if (evs_thread_doing(target->pid, caller.id) != EVS_THREAD_AWAKE ||
        !evs_read_haskell_thread(target, call->tso, address, &thread))
        return;
    struct evs_sighting sighting = sighting_now(rounds, number, EVS_IN_SAFE_CALL);
    evs_read_stack_chunk(target, thread.stack, &chunk);
    evs_copy_stack(target, chunk, chunk.saved_pointer, &rounds->copy);
    uint64_t top = caller.stack_top ? caller.stack_top : evs_first_stack_start(target->pid);
    if (!call->is_nested && evs_find_outermost_c_call(target, top, &c_call))
        sighting.c_entry = c_call.callee;
    if (evs_only_waits(&rounds->book, target, &sighting) || !pays_for_sample(rounds, caller.id))
        return;
    sighting.thread = thread.id;
    sighting.stack = &rounds->copy;
    record(rounds, call->task, &sighting);
}

static void sample_safe_calls(struct evs_rounds *rounds, uint32_t number)
{
    uint64_t address = address_of(rounds, number);
    struct evs_capability cap;

    if (!evs_read_capability(&rounds->target, address, number, &cap))
        return;
    struct evs_safe_call call = {.next = cap.first_call};
    for (size_t i = 0;
         i < MOST_SAFE_CALLS && evs_read_safe_call(&rounds->target, call.next, address, &call); i++)
        if (!has_seen(rounds, call.task))
            sample_safe_call(rounds, number, &call);
}

void evs_take_round(struct evs_rounds *rounds)
{
    /* The runtime makes its capabilities a moment after it opens the log. */
    if (rounds->caps.lists.count == 0 && rounds->count >= rounds->next_search) {
        evs_find_capabilities(&rounds->caps, &rounds->target);
        rounds->next_search = rounds->count + rounds->count / 4;
    }
    evs_update_capabilities(&rounds->caps, &rounds->target);
    rounds->seen_tasks.count = 0;
    for (uint32_t number = 0; number < rounds->caps.addresses.count; number++)
        sample_holder(rounds, number);
    for (uint32_t number = 0; number < rounds->caps.addresses.count; number++)
        sample_safe_calls(rounds, number);
    rounds->count++;
}

void evs_rounds_free(struct evs_rounds *rounds)
{
    if (rounds->target.memory >= 0)
        close(rounds->target.memory);
    evs_program_free(&rounds->target.program);
    evs_map_free(&rounds->target.tables);
    evs_arena_free(&rounds->target.arena);
    evs_frame_book_free(&rounds->book);
    evs_capabilities_free(&rounds->caps);
    evs_keyed_free(&rounds->accounts);
    free(rounds->seen_tasks.items);
}
