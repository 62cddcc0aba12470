#include "format/scan.h"

/* The whole length of the variable-size event at `at`, or 0 if it is at all unusual. */
static size_t variable_stride(const struct evs_decl *decl, const uint8_t *at, size_t room)
{
    size_t size = evs_load16(at + EVS_FIXED_HEAD_BYTES);
    if (EVS_VARIABLE_HEAD_BYTES + size > room)
        return 0;
    if (!decl->spec)
        return EVS_VARIABLE_HEAD_BYTES + size;

    size_t used =
        evs_spec_measure(decl->spec, (struct evs_bytes){at + EVS_VARIABLE_HEAD_BYTES, size});
    bool usual = used == size || (decl->type == EVS_IPE && size > 0 && used == size - 1);
    return usual ? EVS_VARIABLE_HEAD_BYTES + used : 0;
}

void evs_scan(struct evs_cursor *cursor, const struct evs_view *view, uint64_t stop,
              const struct evs_types *wanted, struct evs_yield *yield)
{
    const struct evs_header *header = cursor->header;
    const struct evs_block block = cursor->block;
    uint64_t end = evs_min(view->end, block.end);
    if (cursor->offset >= stop || cursor->offset + EVS_VARIABLE_HEAD_BYTES > end)
        return;

    /* Positions count from the first event. One at `last_head` or before has its head in view. */
    const uint8_t *const bytes = evs_view_at(view, cursor->offset);
    const uint64_t base = cursor->offset;
    const size_t last_head = end - EVS_VARIABLE_HEAD_BYTES - base;
    const size_t limit = evs_min(stop, end) - base;
    if (!EVS_RESERVE(&yield->events, yield->events.count + limit / EVS_FIXED_HEAD_BYTES + 1)) {
        yield->failed = true;
        return;
    }

    struct evs_event *out = yield->events.items + yield->events.count;
    struct evs_tally tally = {.first_ns = UINT64_MAX};
    size_t at = 0, id = bytes[1], stride = header->strides[id];
    uint64_t time_ns = evs_load64(bytes + 2), taken_ns = cursor->time_ns;
    if (bytes[0] != 0 || stride == EVS_STRIDE_UNUSUAL || !evs_block_spans(&block, time_ns))
        return;

    do {
        const struct evs_decl *decl = header->low_ids[id];
        if (stride == EVS_STRIDE_VARIABLE) {
            stride = variable_stride(decl, bytes + at, last_head - at);
            if (stride == 0)
                break;
        }
        size_t next = at + stride;
        if (EVS_UNLIKELY(next > last_head))
            break;
        id = bytes[next + 1];
        size_t next_stride = header->strides[id];
        uint64_t next_ns = evs_load64(bytes + next + 2);
        if (EVS_UNLIKELY(bytes[next] != 0 || next_stride == EVS_STRIDE_UNUSUAL ||
                         !evs_block_spans(&block, next_ns)))
            break;

        if (evs_types_have(wanted, decl->type))
            *out++ = (struct evs_event){
                .time_ns = time_ns,
                .payload = bytes + at + decl->head_bytes,
                .decl = decl,
                .offset = base + at,
                .size = stride - decl->head_bytes,
                .cap = block.cap,
                .type = decl->type,
            };
        tally.count++;
        tally.first_ns = evs_min(tally.first_ns, time_ns);
        tally.last_ns = evs_max(tally.last_ns, time_ns);
        taken_ns = time_ns;
        at = next;
        stride = next_stride;
        time_ns = next_ns;
    } while (at < limit);

    cursor->offset = base + at;
    cursor->time_ns = taken_ns;
    yield->events.count = (size_t)(out - yield->events.items);
    evs_tally_add(&yield->tally, &tally);
}
