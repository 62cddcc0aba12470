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

/* What the loop seldom needs, kept apart so that the rest stays in registers. */
struct surroundings {
    const struct evs_block *block;
    const uint8_t *base; /* the byte at `offset` */
    uint64_t offset;
    struct evs_event *out;
    uint64_t least_ns, greatest_ns; /* of the events taken before each step back in time */
    uint64_t stepped_to_ns;         /* of the event after the last such step */
};

static inline void take(struct surroundings *around, const struct evs_decl *decl, const uint8_t *at,
                        size_t stride, uint64_t time_ns)
{
    *around->out++ = (struct evs_event){
        .time_ns = time_ns,
        .payload = at + decl->head_bytes,
        .decl = decl,
        .offset = around->offset + (size_t)(at - around->base),
        .size = stride - decl->head_bytes,
        .cap = around->block->cap,
        .type = decl->type,
    };
}

/* Times mostly rise, so the least and the greatest can only be where they fall. */
static __attribute__((noinline)) bool step_back(struct surroundings *around, uint64_t time_ns,
                                                uint64_t next_ns)
{
    if (next_ns < around->block->first_ns)
        return false;
    around->greatest_ns = evs_max(around->greatest_ns, time_ns);
    around->least_ns = evs_min(around->least_ns, around->stepped_to_ns);
    around->stepped_to_ns = next_ns;
    return true;
}

void evs_scan(struct evs_cursor *cursor, const struct evs_view *view, uint64_t stop,
              const struct evs_types *wanted, struct evs_yield *yield)
{
    const struct evs_header *header = cursor->header;
    const uint64_t end = evs_min(view->end, cursor->block.end), last_ns = cursor->block.last_ns;
    if (cursor->offset >= stop || cursor->offset + EVS_VARIABLE_HEAD_BYTES > end)
        return;

    const uint8_t *at = evs_view_at(view, cursor->offset), *taken = at;
    const uint8_t *const limit = evs_view_at(view, evs_min(stop, end));
    const uint8_t *const last_head = evs_view_at(view, end - EVS_VARIABLE_HEAD_BYTES);
    size_t id = at[1], stride = header->strides[id], count = 0;
    uint64_t time_ns = evs_load64(at + 2);
    if (at[0] != 0 || stride == EVS_STRIDE_UNUSUAL || !evs_block_spans(&cursor->block, time_ns))
        return;
    size_t most = (size_t)(limit - at) / EVS_FIXED_HEAD_BYTES + 1;
    if (!EVS_RESERVE(&yield->events, yield->events.count + most)) {
        yield->failed = true;
        return;
    }
    struct surroundings around = {
        &cursor->block, at, cursor->offset, yield->events.items + yield->events.count,
        time_ns,        0,  time_ns};

    do {
        if (stride == EVS_STRIDE_VARIABLE &&
            (stride = variable_stride(header->low_ids[id], at, (size_t)(last_head - at))) == 0)
            break;
        if (EVS_UNLIKELY(stride > (size_t)(last_head - at)))
            break;
        const uint8_t *next = at + stride;
        size_t next_id = next[1], next_stride = header->strides[next_id];
        uint64_t next_ns = evs_load64(next + 2);
        if (EVS_UNLIKELY(next[0] != 0 || next_stride == EVS_STRIDE_UNUSUAL || next_ns > last_ns))
            break;
        if (EVS_UNLIKELY(next_ns < time_ns) && !step_back(&around, time_ns, next_ns))
            break;

        if (wanted->has[header->slots[id]])
            take(&around, header->low_ids[id], at, stride, time_ns);
        count++;
        taken = at;
        at = next;
        id = next_id;
        stride = next_stride;
        time_ns = next_ns;
    } while (at < limit);
    if (count == 0)
        return;

    cursor->offset += (size_t)(at - around.base);
    cursor->time_ns = evs_load64(taken + 2);
    if (time_ns >= cursor->time_ns) /* or else the last step back was to an event not taken */
        around.least_ns = evs_min(around.least_ns, around.stepped_to_ns);
    yield->events.count = (size_t)(around.out - yield->events.items);
    evs_tally_add(&yield->tally,
                  &(struct evs_tally){count, around.least_ns,
                                      evs_max(around.greatest_ns, cursor->time_ns), 0});
}
