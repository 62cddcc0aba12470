#include "record/sampling/sampler.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

#include "os/clock.h"
#include "os/procfs.h"
#include "os/thread.h"
#include "os/tracer.h"
#include "record/log_names.h"
#include "record/sampling/round.h"

#define MOST_UNTAKEN_BYTES (64U << 20U)
#define TELLING_ROUNDS 20 /* after so many, having found nothing is no accident */

struct evs_sampler {
    struct evs_sampler_options options;
    pthread_t thread;
    struct evs_rounds rounds;
    struct evs_spool kept;

    pthread_mutex_t lock;
    pthread_cond_t wake;
    bool ending;
    struct evs_buffer untaken;
};

enum evs_status evs_check_sampling(struct evs_error *error)
{
    enum evs_status status = evs_check_tracing(error);

    return status == EVS_OK ? evs_check_elf_support(error) : status;
}

static void pass_on(struct evs_sampler *sampler)
{
    struct evs_buffer *events = &sampler->rounds.book.events;

    if (sampler->options.keeps && events->size > 0)
        evs_spool_add(&sampler->kept, evs_buffer_bytes(events));
    pthread_mutex_lock(&sampler->lock);
    if (sampler->options.streams && sampler->untaken.size < MOST_UNTAKEN_BYTES)
        evs_buffer_append(&sampler->untaken, events->data, events->size);
    pthread_mutex_unlock(&sampler->lock);
    events->size = 0;
}

/* False if it is asked to end first. */
static bool sleep_until(struct evs_sampler *sampler, uint64_t due_ns)
{
    pthread_mutex_lock(&sampler->lock);
    for (uint64_t now_ns; !sampler->ending && (now_ns = evs_clock_ns(CLOCK_MONOTONIC)) < due_ns;) {
        uint64_t wall_ns = evs_clock_ns(CLOCK_REALTIME) + (due_ns - now_ns);
        pthread_cond_timedwait(&sampler->wake, &sampler->lock,
                               &(struct timespec){(time_t)(wall_ns / EVS_NS_PER_SECOND),
                                                  (long)(wall_ns % EVS_NS_PER_SECOND)});
    }
    bool goes_on = !sampler->ending;
    pthread_mutex_unlock(&sampler->lock);
    return goes_on;
}

static void put_beginning(struct evs_rounds *rounds, uint64_t time_ns)
{
    uint8_t bytes[EVS_FIXED_HEAD_BYTES + sizeof rounds->period_ns];

    evs_put_sampling_begin(bytes, time_ns + rounds->wall_lead_ns,
                           &(struct evs_sampling_begin){.interval_ns = rounds->period_ns});
    evs_buffer_append(&rounds->book.events, bytes, sizeof bytes);
}

/* Each round comes anywhere in its period, or it could keep step with the runtime's own timer. */
static void *run(void *argument)
{
    struct evs_sampler *sampler = argument;
    uint64_t period_ns = sampler->rounds.period_ns;
    uint64_t start_ns = evs_clock_ns(CLOCK_MONOTONIC), random = start_ns;

    evs_ask_for_prompt_turns();
    put_beginning(&sampler->rounds, start_ns);
    while (sleep_until(sampler, start_ns + (random >> 16U) % period_ns)) {
        evs_take_round(&sampler->rounds);
        pass_on(sampler);
        random = random * 6364136223846793005U + 1442695040888963407U;
        /* Rounds that it was too late for are not made up. */
        start_ns = evs_max(start_ns + period_ns, evs_clock_ns(CLOCK_MONOTONIC) - period_ns);
    }
    return NULL;
}

enum evs_status evs_sampler_start(pid_t pid, const struct evs_sampler_options *options,
                                  struct evs_sampler **started, struct evs_error *error)
{
    if (pid <= 0)
        return evs_fail(error, EVS_INVALID, EVS_NO_OFFSET,
                        "the process that writes the log was not found");
    struct evs_sampler *sampler = calloc(1, sizeof *sampler);
    if (!sampler)
        return evs_out_of_memory(error);
    struct evs_target *target = &sampler->rounds.target;
    sampler->options = *options;
    sampler->rounds.period_ns = EVS_NS_PER_SECOND / options->rate;
    pthread_mutex_init(&sampler->lock, NULL);
    pthread_cond_init(&sampler->wake, NULL);
    sampler->rounds.wall_lead_ns = evs_clock_ns(CLOCK_REALTIME) - evs_clock_ns(CLOCK_MONOTONIC);
    target->pid = pid;
    target->memory = evs_proc_open_memory(pid, O_RDONLY);
    int errnum = errno;
    enum evs_status status = target->memory < 0 && evs_proc_is_alive(pid)
                                 ? evs_explain_untraceable(pid, errnum, error)
                                 : evs_find_program_files(&target->program, pid, error);
    if (status == EVS_OK)
        status = evs_start_thread(&sampler->thread, run, sampler, error);
    if (status == EVS_OK)
        *started = sampler;
    else
        evs_sampler_free(sampler);
    return status;
}

void evs_sampler_take_new(struct evs_sampler *sampler, struct evs_buffer *events)
{
    pthread_mutex_lock(&sampler->lock);
    evs_buffer_append(events, sampler->untaken.data, sampler->untaken.size);
    sampler->untaken.size = 0;
    pthread_mutex_unlock(&sampler->lock);
}

enum evs_status evs_sampler_stop(struct evs_sampler *sampler, struct evs_error *error)
{
    if (!sampler)
        return EVS_OK;
    const struct evs_rounds *rounds = &sampler->rounds;
    pthread_mutex_lock(&sampler->lock);
    sampler->ending = true;
    pthread_cond_signal(&sampler->wake);
    pthread_mutex_unlock(&sampler->lock);
    pthread_join(sampler->thread, NULL);
    if (rounds->refusal.status != EVS_OK)
        return (*error = rounds->refusal).status;
    if (rounds->book.events.failed)
        return evs_out_of_memory(error);
    if ((rounds->caps.addresses.count == 0 && rounds->count >= sampler->options.rate / 2 + 2) ||
        (rounds->with_stacks == 0 && rounds->without_stacks >= TELLING_ROUNDS))
        return evs_fail(error, EVS_INVALID, EVS_NO_OFFSET,
                        "its runtime is not laid out as those of GHC 9.0 to 9.6 are");
    return EVS_OK;
}

const struct evs_spool *evs_sampler_events(const struct evs_sampler *sampler)
{
    return &sampler->kept;
}

void evs_sampler_free(struct evs_sampler *sampler)
{
    if (!sampler)
        return;
    evs_rounds_free(&sampler->rounds);
    evs_spool_free(&sampler->kept);
    evs_buffer_free(&sampler->untaken);
    pthread_cond_destroy(&sampler->wake);
    pthread_mutex_destroy(&sampler->lock);
    free(sampler);
}
