#include "export/thread_times.h"

void evs_thread_times_observe(struct evs_thread_times *times, struct evs_model *model)
{
    evs_thread_stats_observe(&times->stats, model, &(struct evs_scope){.top = 1});
}

const char *evs_thread_time_key(enum evs_thread_time time)
{
    static const char *const keys[] = {
#define X(NAME, key, label) key,
        EVS_THREAD_TIMES(X)
#undef X
    };
    return keys[time];
}

const char *evs_interval_cause(struct evs_thread_times *times,
                               const struct evs_thread_interval *interval)
{
    const struct evs_thread *thread = interval->thread;

    if (thread->state == EVS_STATE_RUNNABLE && thread->cause != EVS_CAUSE_NONE)
        return evs_cause_name(thread->cause);
    if (thread->state != EVS_STATE_BLOCKED)
        return NULL;
    /* The analysis tells a delay or I/O from the MVar that it waits on, and has just counted it. */
    enum evs_thread_time time = EVS_TIME_FIRST_BLOCKED;
    while (time < EVS_TIME_OTHER && times->blocks_seen[time] == times->stats.blocks[time])
        time++;
    times->blocks_seen[time] = times->stats.blocks[time];
    return evs_thread_time_key(time);
}
