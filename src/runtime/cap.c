#include "runtime/cap.h"

#include <errno.h>
#include <stdlib.h>

/* A block's marker goes just before its events: here at first, then over bytes already written. */
static uint8_t *first_event(const struct evs_cap *cap)
{
    return cap->memory + EVS_BLOCK_MARKER_BYTES;
}

static bool is_plain(const struct evs_cap *cap)
{
    return cap->number != EVS_NO_CAP && !cap->runtime->config.now_ns;
}

void evs_rt_cap_reset(struct evs_cap *cap)
{
    *cap = (struct evs_cap){
        .head.ticks = cap->ticks,
        .published = first_event(cap),
        .limit = cap->memory + cap->runtime->config.buffer_bytes,
        .plain = is_plain(cap),
        .number = cap->number,
        .runtime = cap->runtime,
        .memory = cap->memory,
        .flushed = first_event(cap),
    };
}

bool evs_rt_cap_init(struct evs_cap *cap, struct evs_runtime *runtime, uint16_t number)
{
    cap->runtime = runtime;
    cap->number = number;
    cap->memory = malloc(runtime->config.buffer_bytes);
    if (cap->memory)
        evs_rt_cap_reset(cap);
    return cap->memory != NULL;
}

static uint64_t count_events(const uint8_t *at, const uint8_t *end)
{
    uint64_t count = 0;
    for (; at < end; count++) {
        uint16_t size = evs_spec_size(evs_spec_of(evs_load16(at)));
        at += size == EVS_VARIABLE_SIZE
                  ? EVS_VARIABLE_HEAD_BYTES + evs_load16(at + EVS_FIXED_HEAD_BYTES)
                  : EVS_FIXED_HEAD_BYTES + size;
    }
    return count;
}

void evs_rt_cap_flush(struct evs_cap *cap)
{
    struct evs_runtime *runtime = cap->runtime;
    uint8_t *start = cap->flushed, *end = __atomic_load_n(&cap->published, __ATOMIC_ACQUIRE);
    cap->flushed = end;
    if (start == end || !runtime->log.running)
        return;

    /* A buffer's times never go back, so these are true bounds. */
    uint64_t first_ns = evs_load64(start + sizeof(uint16_t));
    uint64_t last_ns = __atomic_load_n(&cap->last_ns, __ATOMIC_RELAXED);
    uint8_t *block = start - EVS_BLOCK_MARKER_BYTES;
    evs_put_block(block, cap->number, (uint32_t)(end - block), first_ns, last_ns);
    if (!evs_rt_log_write(runtime, block, (size_t)(end - block)))
        runtime->log.losses.unwritten_events += count_events(start, end);
}

static void empty(struct evs_cap *cap)
{
    int saved_errno = errno;
    pthread_mutex_lock(&cap->runtime->log.lock);
    evs_rt_cap_flush(cap);
    cap->published = cap->flushed = first_event(cap);
    pthread_mutex_unlock(&cap->runtime->log.lock);
    errno = saved_errno;
}

static void drop_oversized(struct evs_runtime *runtime, uint16_t type, size_t payload_bytes)
{
    pthread_mutex_lock(&runtime->log.lock);
    if (runtime->log.losses.oversized_events++ == 0)
        evs_rt_warn(runtime, "dropped a %s event of %zu bytes; the most is %u",
                    evs_spec_of(type)->name, payload_bytes, EVS_MAX_PAYLOAD_BYTES);
    pthread_mutex_unlock(&runtime->log.lock);
}

struct evs_slot evs_rt_cap_reserve_slowly(struct evs_cap *cap, uint16_t type, size_t payload_bytes)
{
    if (payload_bytes > EVS_MAX_PAYLOAD_BYTES) {
        drop_oversized(cap->runtime, type, payload_bytes);
        return (struct evs_slot){0};
    }
    if (cap->number == EVS_NO_CAP)
        pthread_mutex_lock(&cap->runtime->global_lock); /* evs_cap_publish() unlocks it */
    /* Before any write, which would make the event late. */
    uint64_t time_ns = cap->time_held ? cap->held_ns : evs_runtime_now_ns(cap->runtime);
    if (!evs_cap_has_room(cap, payload_bytes))
        empty(cap);
    return (struct evs_slot){cap->published, evs_max(time_ns, cap->last_ns)};
}

void evs_rt_cap_hold_time(struct evs_cap *cap, uint64_t time_ns)
{
    cap->held_ns = time_ns;
    cap->time_held = true;
    cap->plain = false;
}

void evs_rt_cap_release_time(struct evs_cap *cap)
{
    cap->time_held = false;
    cap->plain = is_plain(cap);
}

uint64_t evs_rt_global_hold_time(struct evs_runtime *runtime)
{
    pthread_mutex_lock(&runtime->global_lock);
    runtime->global.time_held = true;
    return runtime->global.held_ns = evs_runtime_now_ns(runtime);
}

void evs_rt_global_release_time(struct evs_runtime *runtime)
{
    runtime->global.time_held = false;
    pthread_mutex_unlock(&runtime->global_lock);
}
