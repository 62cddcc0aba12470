#include "analysis/scheduler_watch.h"

#include "model/switches.h"

#define RARE __attribute__((noinline)) /* keeps the callbacks small */
#define BLOCKED_STEP 16     /* the trend gets a point when the count has moved this far */
#define LEAST_CHAIN 12      /* hand-overs in a row; a pipeline's chain ends at its last stage */
#define LEAST_HERD 3        /* a stage of a pipeline has two neighbours to wake */
#define REAL_WORK_NS 200000 /* less is housekeeping */

struct thread_data {
    uint64_t began_ns, blocked_ns;
    uint64_t turn_ns, turn_running_ns; /* when its turn began, and how long it had run by then */
    uint64_t last_turn_ns;             /* the length of its waker's turn */
    uint64_t running_ns;               /* as of its last stop */
    uint32_t waker, chain;
    uint32_t first_woken; /* by its latest commit */
    uint8_t herd_size, activity;
    bool in_ring, in_herd; /* it has been seen to queue for a lock */
};

static struct thread_data *data_of(const struct evs_scheduler_watch *watch,
                                   const struct evs_thread *thread)
{
    return evs_thread_data(thread, watch->data_offset);
}

static void name(struct evs_suspect *suspect, const struct evs_thread *thread)
{
    suspect->id = thread->id;
    suspect->label_size = evs_label_abridge(thread->label, suspect->label, sizeof suspect->label);
}

static uint64_t enabled_caps(const struct evs_scheduler_watch *watch)
{
    return watch->model->caps.count - watch->disabled_caps;
}

static RARE void charge_idle(struct evs_scheduler_watch *watch, uint64_t step_ns)
{
    uint64_t idle = enabled_caps(watch) - watch->counts[EVS_ACTIVITY_RUNNING];
    uint64_t preempted = evs_min(idle, watch->counts[EVS_ACTIVITY_PREEMPTED]);
    uint64_t black_holed = evs_min(idle, watch->counts[EVS_ACTIVITY_BLACK_HOLED]);
    uint64_t until_ns = watch->model->now_ns, from_ns = until_ns - step_ns;

    if (preempted > 0)
        evs_episodes_add(&watch->idle_preempted, from_ns, until_ns, preempted * step_ns);
    if (black_holed > 0)
        evs_episodes_add(&watch->idle_black_holed, from_ns, until_ns, black_holed * step_ns);
}

/* Brings the sums up to that time on the model's mutator clock. It runs for most events of a log.
 */
static EVS_ALWAYS_INLINE void advance(struct evs_scheduler_watch *watch, uint64_t model_ns)
{
    const uint64_t *counts = watch->counts;
    uint64_t step_ns = model_ns - watch->origin_ns - watch->mutator_ns;

    if (EVS_UNLIKELY(step_ns > INT64_MAX))
        return; /* an interval that a gap or a cut has ended lies in the past */
    watch->mutator_ns += step_ns;
    watch->busy_ns += step_ns & -(uint64_t)(counts[EVS_ACTIVITY_RUNNING] > 0); /* a toss-up */
    if (EVS_UNLIKELY((counts[EVS_ACTIVITY_PREEMPTED] | counts[EVS_ACTIVITY_BLACK_HOLED]) != 0) &&
        counts[EVS_ACTIVITY_RUNNING] > 0 && counts[EVS_ACTIVITY_RUNNING] < enabled_caps(watch))
        charge_idle(watch, step_ns);
}

/* For the rare events. A period's clock starts with its first thread. */
static void settle(struct evs_scheduler_watch *watch)
{
    const struct evs_model *model = watch->model;

    if (!watch->ticking) {
        watch->origin_ns = evs_model_mutator_ns(model) - watch->mutator_ns;
        watch->disabled_caps = 0;
        for (size_t i = 0; i < model->caps.count; i++)
            watch->disabled_caps += model->caps.items[i]->disabled;
        watch->ticking = true;
    }
    advance(watch, evs_model_mutator_ns(model));
    watch->offered_ns += enabled_caps(watch) * (watch->mutator_ns - watch->settled_ns);
    watch->settled_ns = watch->mutator_ns;
}

static enum evs_activity activity_of(enum evs_thread_state state, uint32_t cause)
{
    if (state == EVS_STATE_RUNNING)
        return EVS_ACTIVITY_RUNNING;
    if (state == EVS_STATE_BLOCKED)
        return cause == EVS_STOP_BLACK_HOLE ? EVS_ACTIVITY_BLACK_HOLED : EVS_ACTIVITY_BLOCKED;
    if (state == EVS_STATE_RUNNABLE && (cause == EVS_STOP_YIELD || cause == EVS_STOP_HEAP_OVERFLOW))
        return EVS_ACTIVITY_PREEMPTED;
    return EVS_ACTIVITY_OTHER;
}

static RARE void sample_blocked(struct evs_scheduler_watch *watch, const struct evs_thread *thread)
{
    uint64_t blocked = watch->counts[EVS_ACTIVITY_BLOCKED];

    watch->sampled_blocked = blocked;
    evs_trend_add(&watch->blocked,
                  (struct evs_progress){watch->model->now_ns, watch->mutator_ns, 0}, blocked);
    if (blocked > watch->most_blocked) {
        watch->most_blocked = blocked;
        name(&watch->sleeper, thread);
    }
}

static RARE void note_black_hole(struct evs_scheduler_watch *watch, uint32_t owner_id)
{
    const struct evs_thread *owner = evs_model_thread(watch->model, owner_id);

    if (watch->counts[EVS_ACTIVITY_BLACK_HOLED] < watch->most_black_holed)
        return;
    watch->most_black_holed = watch->counts[EVS_ACTIVITY_BLACK_HOLED];
    if (owner)
        name(&watch->black_hole_owner, owner);
}

static EVS_ALWAYS_INLINE void on_interval(void *context, const struct evs_thread_interval *interval)
{
    struct evs_scheduler_watch *watch = context;
    struct thread_data *data = data_of(watch, interval->thread);
    enum evs_activity last = data->activity,
                      next = activity_of(interval->next, interval->next_cause);

    if (interval->thread->state == EVS_STATE_RUNNING) {
        uint64_t length_ns = interval->until_ns - interval->from_ns - interval->gc_ns;
        data->running_ns += length_ns;
        watch->cap_running_ns[interval->thread->cap % EVS_WATCHED_CAPS] += length_ns;
    }
    if (interval->next_cause == EVS_CAUSE_WOKEN && interval->thread->state == EVS_STATE_BLOCKED)
        return; /* on_wakeup() has done the rest */
    advance(watch, interval->mutator_ns);
    if (next == last)
        return;
    watch->counts[last]--;
    watch->counts[next]++;
    data->activity = next;
    if (next == EVS_ACTIVITY_BLOCKED) {
        data->blocked_ns = watch->mutator_ns;
        data->chain = data->first_woken = 0;
        if (watch->counts[next] - watch->sampled_blocked + BLOCKED_STEP >
            2 * (uint64_t)BLOCKED_STEP)
            sample_blocked(watch, interval->thread);
    } else if (next == EVS_ACTIVITY_BLACK_HOLED) {
        note_black_hole(watch, interval->black_hole_owner);
    }
}

/* On the watch's own clock. */
static inline uint64_t time_of(const struct evs_scheduler_watch *watch,
                               const struct evs_wakeup *wakeup)
{
    return wakeup->mutator_ns - watch->origin_ns;
}

static EVS_ALWAYS_INLINE void add_turn(struct evs_scheduler_watch *watch, struct evs_turns *lock,
                                       const struct evs_wakeup *wakeup, uint64_t turn_ns)
{
    evs_episodes_add(&lock->turns, wakeup->thread->since_ns, wakeup->time_ns, turn_ns);
    lock->waited_ns += time_of(watch, wakeup) - data_of(watch, wakeup->thread)->blocked_ns;
    if ((lock->turns.count & (lock->turns.count - 1)) == 0)
        name(&lock->holder, wakeup->waker);
}

/* Two threads on a lock: each has a capability, yet blocks as soon as it has woken the other. */
static inline bool take_turns(const struct evs_wakeup *wakeup, const struct thread_data *waker,
                              const struct thread_data *woken, uint64_t turn_ns)
{
    return wakeup->thread->cap != wakeup->waker->cap &&
           woken->blocked_ns < waker->turn_ns + turn_ns / 2 && turn_ns / 8 < waker->last_turn_ns &&
           waker->last_turn_ns / 8 < turn_ns;
}

/* An MVar is fair, so a lock goes round its queue: the one woken has waited through this turn. */
static EVS_ALWAYS_INLINE void hand_over_mvar(struct evs_scheduler_watch *watch,
                                             const struct evs_wakeup *wakeup,
                                             struct thread_data *waker, struct thread_data *woken)
{
    uint64_t turn_ns = time_of(watch, wakeup) - waker->turn_ns;
    bool goes_on = wakeup->thread->id == waker->waker
                       ? take_turns(wakeup, waker, woken, turn_ns)
                       : woken->blocked_ns <= waker->turn_ns + turn_ns / 2;

    woken->chain = goes_on ? evs_min(waker->chain + 1, LEAST_CHAIN) : 1;
    woken->waker = wakeup->waker->id;
    woken->last_turn_ns = turn_ns;
    waker->in_ring |= goes_on && waker->chain == LEAST_CHAIN;
    if (goes_on && waker->chain > 0 && waker->in_ring && woken->in_ring)
        add_turn(watch, &watch->mvar, wakeup, turn_ns);
    waker->chain = 0;
}

/* A commit wakes all who retried. On a lock, whoever wakes that herd has been one of it. */
static EVS_ALWAYS_INLINE void hand_over_stm(struct evs_scheduler_watch *watch,
                                            const struct evs_wakeup *wakeup,
                                            struct thread_data *waker, struct thread_data *woken)
{
    const struct evs_thread *first = evs_model_thread(watch->model, waker->first_woken);

    if (!first || first->state == EVS_STATE_BLOCKED || first == wakeup->thread ||
        woken->blocked_ns > data_of(watch, first)->turn_ns) {
        waker->first_woken = wakeup->thread->id;
        waker->herd_size = 1;
        return;
    }
    waker->herd_size += waker->herd_size < LEAST_HERD;
    if (waker->herd_size < LEAST_HERD)
        return;
    uint64_t running_ns = waker->running_ns + (wakeup->time_ns - wakeup->waker->since_ns);
    woken->in_herd = data_of(watch, first)->in_herd = true;
    if (waker->in_herd && running_ns > waker->turn_running_ns)
        add_turn(watch, &watch->stm, wakeup, running_ns - waker->turn_running_ns);
    waker->turn_running_ns = running_ns;
}

static EVS_ALWAYS_INLINE void on_wakeup(void *context, const struct evs_wakeup *wakeup)
{
    struct evs_scheduler_watch *watch = context;
    struct thread_data *woken = data_of(watch, wakeup->thread);

    if (woken->activity == EVS_ACTIVITY_BLACK_HOLED) /* no other wait is in the sums */
        advance(watch, wakeup->mutator_ns);
    if (wakeup->waker && wakeup->thread->cause == EVS_STOP_MVAR)
        hand_over_mvar(watch, wakeup, data_of(watch, wakeup->waker), woken);
    else if (wakeup->waker && wakeup->thread->cause == EVS_STOP_STM)
        hand_over_stm(watch, wakeup, data_of(watch, wakeup->waker), woken);
    watch->counts[woken->activity]--;
    watch->counts[woken->activity = EVS_ACTIVITY_OTHER]++;
    woken->turn_ns = time_of(watch, wakeup);
    woken->turn_running_ns = woken->running_ns;
}

static const struct evs_switch *take_switches(void *context, struct evs_model *model,
                                              const struct evs_switch *first)
{
    return evs_take_switches(model, first, (struct evs_inlined){context, on_interval, on_wakeup});
}

static void on_began(void *context, const struct evs_thread *thread)
{
    struct evs_scheduler_watch *watch = context;
    struct thread_data *data = data_of(watch, thread);

    settle(watch);
    data->began_ns = watch->mutator_ns;
    data->activity = activity_of(thread->state, thread->cause);
    watch->counts[data->activity]++;
    watch->created += thread->created && thread->began_ns >= watch->model->period_from_ns;
    watch->most_alive = evs_max(watch->most_alive, watch->model->threads.count);
}

/* Whether it was forked with the sibling, did nothing but compute, and is the last to run. */
static bool is_laggard(const struct evs_scheduler_watch *watch, const struct thread_data *data)
{
    uint64_t life_ns = watch->mutator_ns - data->began_ns, other_ns = watch->sibling.began_ns;
    uint64_t apart_ns = evs_max(other_ns, data->began_ns) - evs_min(other_ns, data->began_ns);

    return watch->sibling.running_ns > data->running_ns / 1000 && apart_ns < life_ns / 10 &&
           watch->sibling.finished_ns > data->began_ns && data->running_ns > life_ns / 4 * 3 &&
           watch->counts[EVS_ACTIVITY_RUNNING] == 0;
}

static void on_ended(void *context, const struct evs_thread *thread)
{
    struct evs_scheduler_watch *watch = context;
    const struct thread_data *data = data_of(watch, thread);

    watch->counts[data->activity]--;
    if (thread->state != EVS_STATE_FINISHED || data->running_ns < REAL_WORK_NS)
        return;
    if (is_laggard(watch, data)) {
        uint64_t tail_ns = watch->mutator_ns - watch->sibling.finished_ns;
        evs_episodes_add(&watch->tails, watch->sibling.time_ns, watch->model->now_ns, tail_ns);
        if (tail_ns > watch->longest_tail_ns)
            name(&watch->laggard, thread);
        watch->longest_tail_ns = evs_max(watch->longest_tail_ns, tail_ns);
    }
    watch->sibling.began_ns = data->began_ns;
    watch->sibling.finished_ns = watch->mutator_ns;
    watch->sibling.time_ns = watch->model->now_ns;
    watch->sibling.running_ns = data->running_ns;
}

static void on_cap_change(void *context, const struct evs_event *event)
{
    struct evs_scheduler_watch *watch = context;

    if (!watch->ticking)
        return;
    settle(watch);
    if (event->type == EVS_CAP_DISABLE)
        watch->disabled_caps += watch->disabled_caps < watch->model->caps.count;
    else
        watch->disabled_caps -= watch->disabled_caps > 0;
}

static void on_period(void *context, const struct evs_period *period)
{
    struct evs_scheduler_watch *watch = context;

    (void)period;
    settle(watch);
    watch->running_ns = 0;
    for (size_t cap = 0; cap < EVS_WATCHED_CAPS; cap++)
        watch->running_ns += watch->cap_running_ns[cap];
    watch->ticking = watch->model->threads.count > 0; /* logging restarts, and they live on */
    watch->disabled_caps = 0;
}

void evs_scheduler_watch_observe(struct evs_scheduler_watch *watch, struct evs_model *model)
{
    struct evs_observer observer = {
        .context = watch,
        .event = on_cap_change,
        .thread_began = on_began,
        .thread_interval = on_interval,
        .thread_ended = on_ended,
        .wakeup = on_wakeup,
        .period = on_period,
        .take_switches = take_switches,
    };

    *watch = (struct evs_scheduler_watch){
        .model = model, .data_offset = evs_model_reserve(model, sizeof(struct thread_data))};
    evs_types_add(&observer.types, EVS_CAP_DISABLE);
    evs_types_add(&observer.types, EVS_CAP_ENABLE);
    evs_model_observe(model, &observer);
}
