/* Capabilities, and the clock that runs while the world is stopped. */
#include <stdlib.h>

#include "model/machines.h"

struct evs_cap *evs_cap_add(struct evs_model *model, uint16_t id)
{
    struct evs_cap *cap = evs_model_cap(model, id);
    if (cap || id == EVS_NO_CAP)
        return cap;

    cap = calloc(1, sizeof *cap);
    if (!cap || !EVS_RESERVE(&model->cap_by_id, id + 1U) || !EVS_PUSH(&model->caps, cap)) {
        free(cap);
        model->failed = true;
        return NULL;
    }
    while (model->cap_by_id.count <= id)
        model->cap_by_id.items[model->cap_by_id.count++] = NULL;
    model->cap_by_id.items[id] = cap;
    cap->id = id;
    return cap;
}

static enum evs_cap_state resting_state(const struct evs_model *model, const struct evs_cap *cap)
{
    if (cap->collecting)
        return EVS_CAP_COLLECTING;
    if (cap->syncing)
        return EVS_CAP_SYNCING;
    if (cap->disabled)
        return EVS_CAP_DISABLED;
    return cap->known && model->saw_thread ? EVS_CAP_IDLE : EVS_CAP_UNKNOWN;
}

void evs_cap_appear(struct evs_model *model, struct evs_cap *cap)
{
    cap->present = true;
    cap->known = cap->thread || evs_cap_is_from_start(model, cap);
    cap->since_ns = cap->last_ns = model->now_ns;
    cap->since_gc_ns = evs_model_gc_ns(model);
    cap->state = cap->thread ? EVS_CAP_RUNNING : resting_state(model, cap);
}

void evs_cap_tell_interval(struct evs_model *model, const struct evs_cap *cap,
                           struct evs_moment end, uint16_t stop_status)
{
    struct evs_cap_interval interval = {
        cap->thread, cap->since_ns, end.time_ns, end.gc_ns - cap->since_gc_ns,
        cap->state,  cap->id,       stop_status};

    EVS_TELL(model, cap_interval, &interval);
    if (interval.gc_ns > 0)
        EVS_TELL(model, paused_interval, &interval);
}

void evs_cap_turn(struct evs_model *model, struct evs_cap *cap, struct evs_moment end,
                  struct evs_thread *thread)
{
    evs_cap_enter(model, cap, end, thread ? EVS_CAP_RUNNING : resting_state(model, cap), thread, 0);
}

static void refresh(struct evs_model *model, struct evs_cap *cap)
{
    if (!cap->thread && cap->state != resting_state(model, cap))
        evs_cap_turn(model, cap, evs_model_now(model), NULL);
}

struct evs_moment evs_model_look_back(const struct evs_model *model, uint64_t time_ns,
                                      struct evs_moment since)
{
    time_ns = evs_max(time_ns, since.time_ns);
    uint64_t paused_ns = evs_model_gc_ns(model) - since.gc_ns;
    paused_ns -= evs_min(paused_ns, model->now_ns - time_ns);
    return (struct evs_moment){time_ns, since.gc_ns + evs_min(paused_ns, time_ns - since.time_ns)};
}

void evs_cap_lose(struct evs_model *model, struct evs_cap *cap, uint64_t from_ns)
{
    bool in_pause = (cap->syncing || cap->collecting) && cap->pause_number == model->pause_number;

    cap->known = cap->syncing = cap->collecting = false;
    cap->lost_sparks = true;

    struct evs_moment since = {cap->since_ns, cap->since_gc_ns};
    evs_cap_turn(model, cap, evs_model_look_back(model, from_ns, since), NULL);
    while (cap->threads) {
        since = (struct evs_moment){cap->threads->since_ns, cap->threads->since_gc_ns};
        evs_thread_lose(model, cap->threads, evs_model_look_back(model, from_ns, since));
    }
    if (in_pause)
        evs_caps_resume_world(model);
}

void evs_caps_resume_world(struct evs_model *model)
{
    model->paused_total_ns = evs_model_gc_ns(model);
    if (model->world_stopped)
        model->resumed_ns = model->now_ns;
    model->world_stopped = false;

    /* A helper with nothing to run sleeps, and may post its GC_END only at the next collection. */
    while (model->collectors.count > 0) {
        struct evs_cap *cap = model->collectors.items[--model->collectors.count];
        cap->collecting = false;
        refresh(model, cap);
    }
}

static void stop_world(struct evs_model *model, struct evs_cap *cap)
{
    /* One that is already in this pause has missed its end. */
    if (model->world_stopped && cap->collecting && cap->pause_number == model->pause_number)
        evs_caps_resume_world(model);
    if (!model->world_stopped) {
        model->world_stopped = true;
        model->stopped_ns = model->now_ns;
        model->pause_number++;
    }
    cap->pause_number = model->pause_number;
}

void evs_caps_take_gc(struct evs_model *model, struct evs_cap *cap, const struct evs_event *event)
{
    model->seen.gc = true;
    if (cap->thread) {
        evs_model_object(model, event, "thread-in-gc", "no thread running on the capability",
                         "%s while thread %u runs", event->decl->spec->name, cap->thread->id);
        evs_cap_lose(model, cap, cap->last_ns);
    }
    if (event->type != EVS_GC_END)
        stop_world(model, cap);
    else if (cap->pause_number == model->pause_number) /* a helper may end during the next one */
        evs_caps_resume_world(model);

    if (event->type == EVS_GC_START)
        model->failed |= !EVS_PUSH(&model->collectors, cap);
    cap->known = true;
    cap->collecting = event->type == EVS_GC_START;
    cap->syncing = event->type == EVS_REQUEST_SEQ_GC || event->type == EVS_REQUEST_PAR_GC;
    refresh(model, cap);
}

static void create(struct evs_model *model, struct evs_cap *cap, const struct evs_event *event)
{
    if (cap->created)
        evs_model_object(model, event, "cap-create", "a capability that does not exist yet",
                         "a second creation of capability %u", cap->id);
    cap->created = true;
    cap->deleted = false;
    if (!cap->present)
        evs_cap_appear(model, cap);
}

static void change(struct evs_model *model, struct evs_cap *cap, const struct evs_event *event)
{
    const char *name = event->decl->spec->name;
    bool whole = evs_model_is_whole(model);

    if (!cap->created && (whole || cap->deleted))
        evs_model_object(model, event, "cap-unknown", "a capability that exists",
                         "%s of capability %u, which %s", name, cap->id,
                         cap->deleted ? "was deleted" : "was never created");
    else if (whole && event->type != EVS_CAP_DELETE &&
             cap->disabled == (event->type == EVS_CAP_DISABLE))
        evs_model_object(model, event, "cap-enable", "disabling and enabling in turn",
                         "%s of capability %u, which is already so", name, cap->id);

    if (event->type == EVS_CAP_DELETE) {
        evs_cap_turn(model, cap, evs_model_now(model), cap->thread);
        cap->present = cap->created = cap->disabled = false;
        cap->deleted = true;
    } else {
        if (!cap->present)
            evs_cap_appear(model, cap);
        cap->disabled = event->type == EVS_CAP_DISABLE;
        refresh(model, cap);
    }
}

void evs_caps_take_life(struct evs_model *model, const struct evs_event *event)
{
    if (event->type == EVS_STARTUP) {
        model->saw_startup = true;
        return;
    }
    struct evs_cap *cap = evs_cap_add(model, evs_as_cap_create(event).capability);
    if (cap && event->type == EVS_CAP_CREATE) {
        model->saw_startup = model->saw_cap_create = true;
        create(model, cap, event);
    } else if (cap) {
        change(model, cap, event);
    }
}

void evs_model_flush_caps(struct evs_model *model)
{
    for (size_t i = 0; i < model->caps.count; i++) {
        struct evs_cap *cap = model->caps.items[i];
        evs_cap_turn(model, cap, evs_model_now(model), cap->thread);
    }
}
