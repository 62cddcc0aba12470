#include "format/scan.h"

/* The whole length of the variable-size event at `at`, or 0 if it is at all unusual. */
static size_t variable_stride(const struct evs_decl *decl, const uint8_t *at, size_t room)
{
    struct evs_bytes payload = {at + EVS_VARIABLE_HEAD_BYTES,
                                evs_load16(at + EVS_FIXED_HEAD_BYTES)};
    size_t stride = EVS_VARIABLE_HEAD_BYTES + payload.size;

    if (stride > room)
        return 0;
    if (decl->type == EVS_USER_MSG) /* by far the commonest, and nothing but text */
        return memchr(payload.data, '\0', payload.size) ? 0 : stride;
    size_t used = decl->spec ? evs_spec_measure(decl->spec, payload) : payload.size;
    if (used == payload.size)
        return stride;
    return decl->type == EVS_IPE && payload.size > 0 && used == payload.size - 1 ? stride - 1 : 0;
}

/*
 * One of the three types that make up most of a busy log. Looking a length up by the id just read
 * makes each event wait for two loads; a branch on the id lets the processor run ahead instead.
 */
struct common_type {
    size_t stride;
    bool wanted;
    struct evs_event pattern;
};

#define LEAST_BYTES_FOR_COMMON_TYPES 256

/* What the loop seldom needs, kept apart so that the rest stays in registers. */
struct surroundings {
    const struct evs_header *header;
    const struct evs_block *block;
    uint64_t least_ns, greatest_ns; /* of the events before each step back in time */
    const uint8_t *stepped_to;      /* the event after the last such step */
    struct common_type run, stop, wakeup;
    const uint8_t *common_end; /* before it, an event of those types needs no check of its length */
};

struct position {
    const uint8_t *at, *taken, *taken_before;
    struct evs_event *out;
    uint64_t offset_bias; /* an address plus this is an offset */
    size_t count;
};

static inline uint64_t time_at(const uint8_t *at)
{
    return evs_load64(at + 2);
}

static inline size_t stride_of(const struct evs_header *header, size_t id)
{
    return id < EVS_SCHEMA_IDS ? header->strides[id] : EVS_STRIDE_UNUSUAL;
}

static inline struct evs_event pattern_of(const struct evs_decl *decl, size_t stride, uint16_t cap)
{
    return (struct evs_event){
        .decl = decl, .size = stride - decl->head_bytes, .cap = cap, .type = decl->type};
}

/* False unless its events have one length. */
static inline bool describe(struct common_type *common, const struct surroundings *around,
                            size_t id, const struct evs_types *wanted)
{
    common->stride = around->header->strides[id];
    if (common->stride <= EVS_STRIDE_VARIABLE)
        return false;
    common->wanted = wanted->has[around->header->slots[id]];
    common->pattern = pattern_of(around->header->low_ids[id], common->stride, around->block->cap);
    return true;
}

static const uint8_t *prepare_common_types(struct surroundings *around,
                                           const struct evs_types *wanted, const uint8_t *at,
                                           const uint8_t *end)
{
    if (end - at < LEAST_BYTES_FOR_COMMON_TYPES ||
        !describe(&around->run, around, EVS_RUN_THREAD, wanted) ||
        !describe(&around->stop, around, EVS_STOP_THREAD, wanted) ||
        !describe(&around->wakeup, around, EVS_THREAD_WAKEUP, wanted))
        return at;
    size_t longest =
        evs_max(around->run.stride, evs_max(around->stop.stride, around->wakeup.stride));
    return end - evs_min(longest, (size_t)(end - at));
}

static EVS_ALWAYS_INLINE void give(struct position *here, const struct evs_event *pattern,
                                   size_t head_bytes, uint64_t time_ns)
{
    struct evs_event *event = here->out++;

    evs_prefetch_to_write(event, EVS_WRITE_AHEAD_BYTES);
    event->time_ns = time_ns;
    event->payload = here->at + head_bytes;
    event->decl = pattern->decl;
    event->offset = (uintptr_t)here->at + here->offset_bias;
    event->size = pattern->size;
    event->cap = pattern->cap;
    event->type = pattern->type;
}

static EVS_ALWAYS_INLINE void pass(struct position *here, size_t stride)
{
    here->taken_before = here->taken;
    here->taken = here->at;
    here->at += stride;
    here->count++;
}

static EVS_ALWAYS_INLINE void take_common(struct position *here, const struct common_type *common,
                                          uint64_t time_ns, bool may_be_wanted)
{
    if (may_be_wanted && common->wanted)
        give(here, &common->pattern, EVS_FIXED_HEAD_BYTES, time_ns);
    pass(here, common->stride);
}

/* Takes events of the common types for as long as time rises. Returns the time of the last. */
static EVS_ALWAYS_INLINE uint64_t take_commons(struct position *position,
                                               const struct surroundings *around,
                                               uint64_t before_ns, bool may_be_wanted)
{
    const uint8_t *const end = around->common_end;
    const uint64_t last_ns = around->block->last_ns;
    struct position here = *position;

    while (here.at < end) {
        uint16_t id = evs_load16(here.at);
        uint64_t time_ns = time_at(here.at);
        if (EVS_UNLIKELY(time_ns < before_ns || time_ns > last_ns))
            break;
        if (id == EVS_RUN_THREAD)
            take_common(&here, &around->run, time_ns, may_be_wanted);
        else if (id == EVS_STOP_THREAD)
            take_common(&here, &around->stop, time_ns, may_be_wanted);
        else if (id == EVS_THREAD_WAKEUP)
            take_common(&here, &around->wakeup, time_ns, may_be_wanted);
        else
            break;
        before_ns = time_ns;
    }
    *position = here;
    return before_ns;
}

/* These two make no calls, so that all they need stays in registers. */
static __attribute__((noinline)) uint64_t
give_commons(struct position *here, const struct surroundings *around, uint64_t before_ns)
{
    return take_commons(here, around, before_ns, true);
}

static __attribute__((noinline)) uint64_t
skip_commons(struct position *here, const struct surroundings *around, uint64_t before_ns)
{
    return take_commons(here, around, before_ns, false);
}

/* Times mostly rise, so the least and the greatest can only be where they fall. */
static __attribute__((noinline)) bool step_back(struct surroundings *around, const uint8_t *at,
                                                uint64_t from_ns)
{
    if (time_at(at) < around->block->first_ns ||
        stride_of(around->header, evs_load16(at)) == EVS_STRIDE_UNUSUAL)
        return false;
    around->greatest_ns = evs_max(around->greatest_ns, from_ns);
    around->least_ns = evs_min(around->least_ns, time_at(around->stepped_to));
    around->stepped_to = at;
    return true;
}

/* Returns whether what follows the last event taken looks like an event of the block too. */
static EVS_ALWAYS_INLINE bool take_events(struct position *here, struct surroundings *around,
                                          const struct evs_types *wanted, const uint8_t *limit,
                                          const uint8_t *last_head)
{
    const struct evs_header *header = around->header;
    const uint64_t last_ns = around->block->last_ns;

    around->common_end =
        prepare_common_types(around, wanted, here->at, limit < last_head ? limit : last_head);
    for (uint64_t before_ns = 0, time_ns;; before_ns = time_ns) {
        const uint8_t *at = here->at;
        size_t id = evs_load16(at);

        time_ns = time_at(at);
        if (EVS_UNLIKELY(time_ns > last_ns) ||
            (EVS_UNLIKELY(time_ns < before_ns) && !step_back(around, at, before_ns)))
            return false;
        if (at < around->common_end && evs_is_thread_switch(id)) {
            time_ns = around->run.wanted || around->stop.wanted || around->wakeup.wanted
                          ? give_commons(here, around, time_ns)
                          : skip_commons(here, around, time_ns);
            continue;
        }

        size_t stride = stride_of(header, id), room = (size_t)(last_head - at);
        if (EVS_UNLIKELY(stride == EVS_STRIDE_UNUSUAL))
            return false;
        if (stride == EVS_STRIDE_VARIABLE && at < limit)
            stride = variable_stride(header->low_ids[id], at, room);
        if (EVS_UNLIKELY(at >= limit || stride == 0 || stride > room))
            return true;
        if (wanted->has[header->slots[id]]) {
            struct evs_event pattern = pattern_of(header->low_ids[id], stride, around->block->cap);
            give(here, &pattern, pattern.decl->head_bytes, time_ns);
        }
        pass(here, stride);
    }
}

void evs_scan(struct evs_cursor *cursor, const struct evs_view *view, uint64_t stop,
              const struct evs_types *wanted, struct evs_yield *yield)
{
    const uint64_t end = evs_min(view->end, cursor->block.end);
    if (cursor->offset >= stop || cursor->offset + EVS_VARIABLE_HEAD_BYTES > end)
        return;

    const uint8_t *const start = evs_view_at(view, cursor->offset);
    const uint8_t *const limit = evs_view_at(view, evs_min(stop, end));
    if (stride_of(cursor->header, evs_load16(start)) == EVS_STRIDE_UNUSUAL ||
        !evs_block_spans(&cursor->block, time_at(start)))
        return;
    size_t most = (size_t)(limit - start) / EVS_FIXED_HEAD_BYTES + 1;
    if (!EVS_RESERVE(&yield->events, yield->events.count + most)) {
        yield->failed = true;
        return;
    }
    struct position here = {.at = start,
                            .out = yield->events.items + yield->events.count,
                            .offset_bias = cursor->offset - (uintptr_t)start};
    struct surroundings around; /* the common types are filled in only if they will be used */
    around.header = cursor->header;
    around.block = &cursor->block;
    around.least_ns = around.greatest_ns = time_at(start);
    around.stepped_to = start;

    if (!take_events(&here, &around, wanted, limit,
                     evs_view_at(view, end - EVS_VARIABLE_HEAD_BYTES)) &&
        here.taken) {
        /* The damage may have begun inside the last event, so that one is given back. */
        here.out -= wanted->has[cursor->header->slots[evs_load16(here.taken)]];
        here.at = here.taken;
        here.taken = here.taken_before;
        here.count--;
    }
    if (!here.taken)
        return;

    cursor->offset += (size_t)(here.at - start);
    cursor->time_ns = time_at(here.taken);
    if (around.stepped_to < here.at)
        around.least_ns = evs_min(around.least_ns, time_at(around.stepped_to));
    yield->events.count = (size_t)(here.out - yield->events.items);
    evs_tally_add(&yield->tally,
                  &(struct evs_tally){here.count, around.least_ns,
                                      evs_max(around.greatest_ns, cursor->time_ns), 0});
}
