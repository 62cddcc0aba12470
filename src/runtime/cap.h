/* Appending one event to a capability's buffer. */
#ifndef EVS_RUNTIME_CAP_H
#define EVS_RUNTIME_CAP_H

#include "format/encode.h"
#include "runtime/state.h"

/* Where an event goes, and its time. */
struct evs_slot {
    uint8_t *at; /* NULL when the event is too large; it has then been counted as lost */
    uint64_t time_ns;
};

static inline struct evs_bytes evs_rt_text(const char *text)
{
    return evs_bytes_of(text ? text : "");
}

struct evs_slot evs_rt_cap_reserve_slowly(struct evs_cap *cap, uint16_t type, size_t payload_bytes);

static EVS_ALWAYS_INLINE bool evs_cap_has_room(const struct evs_cap *cap, size_t payload_bytes)
{
    return (size_t)(cap->limit - cap->published) >= EVS_VARIABLE_HEAD_BYTES + payload_bytes;
}

static EVS_ALWAYS_INLINE struct evs_slot evs_cap_reserve(struct evs_cap *cap, uint16_t type,
                                                         size_t payload_bytes)
{
    if (EVS_UNLIKELY(!cap->plain || payload_bytes > EVS_MAX_PAYLOAD_BYTES ||
                     !evs_cap_has_room(cap, payload_bytes)))
        return evs_rt_cap_reserve_slowly(cap, type, payload_bytes);
    uint64_t time_ns = evs_clock_ns(CLOCK_MONOTONIC) - cap->runtime->origin_ns;
    return (struct evs_slot){cap->published, evs_max(time_ns, cap->last_ns)};
}

static EVS_ALWAYS_INLINE void evs_cap_publish(struct evs_cap *cap, uint8_t *end, uint64_t time_ns)
{
    __atomic_store_n(&cap->last_ns, time_ns, __ATOMIC_RELAXED);
    __atomic_store_n(&cap->published, end, __ATOMIC_RELEASE);
    if (EVS_UNLIKELY(cap->number == EVS_NO_CAP))
        pthread_mutex_unlock(&cap->runtime->global_lock);
}

#endif
