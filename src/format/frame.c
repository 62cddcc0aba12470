#include "format/frame.h"

/* An address, then six strings of at most 65535 bytes. */
#define LONGEST_IPE_BYTES (8 + 6 * 65536)

/*
 * From GHC 9.6 an IPE event declares one byte more than it has, and with huge strings its length
 * wraps around. So its NULs decide where it ends, unless it declares several bytes more.
 */
static size_t measure_ipe(struct evs_view *view, struct evs_frame *frame, size_t declared)
{
    uint64_t payload = frame->offset + EVS_VARIABLE_HEAD_BYTES;

    for (size_t size = declared; size <= LONGEST_IPE_BYTES; size += UINT16_MAX + 1) {
        struct evs_bytes bytes = evs_view_bytes(view, payload, size);
        size_t used = evs_spec_measure(frame->decl->spec, bytes);
        if (used == EVS_FIELDS_DO_NOT_FIT && bytes.size == size)
            continue;
        if (used != EVS_FIELDS_DO_NOT_FIT && size - used <= 1)
            frame->end = payload + used;
        else if (size > declared)
            break;
        return used;
    }
    return EVS_FIELDS_DO_NOT_FIT;
}

static enum evs_frame_kind frame_variable(struct evs_view *view, struct evs_frame *frame)
{
    uint64_t payload = frame->offset + EVS_VARIABLE_HEAD_BYTES;
    if (!evs_view_has(view, frame->offset, EVS_VARIABLE_HEAD_BYTES))
        return EVS_FRAME_CUT;

    size_t size = evs_load16(evs_view_at(view, payload - 2)), used = size;
    frame->end = payload + size;
    if (frame->decl->type == EVS_IPE)
        used = measure_ipe(view, frame, size);
    else if (frame->decl->spec)
        used = evs_spec_measure(frame->decl->spec, evs_view_bytes(view, payload, size));

    if (!evs_view_has(view, payload, frame->end - payload))
        return EVS_FRAME_CUT;
    if (used == EVS_FIELDS_DO_NOT_FIT)
        return EVS_FRAME_SHORT;
    frame->fields_end = payload + used;
    return EVS_FRAME_EVENT;
}

static enum evs_frame_kind frame_declared(struct evs_view *view, struct evs_frame *frame)
{
    if (frame->decl->size == EVS_VARIABLE_SIZE)
        return frame_variable(view, frame);

    frame->end = frame->offset + EVS_FIXED_HEAD_BYTES + frame->decl->size;
    frame->fields_end = frame->end - frame->decl->surplus_bytes;
    if (!evs_view_has(view, frame->offset, frame->end - frame->offset))
        return EVS_FRAME_CUT;
    if (frame->decl->type == EVS_BLOCK_MARKER)
        return EVS_FRAME_BLOCK_MARKER;
    /* Zeros read as the creation of thread 0 at time 0, but thread ids start at 1. */
    if (frame->id == 0 && frame->time_ns == 0 && frame->decl->spec &&
        evs_load32(evs_view_at(view, frame->offset + EVS_FIXED_HEAD_BYTES)) == 0)
        return EVS_FRAME_ZEROS;
    return EVS_FRAME_EVENT;
}

static enum evs_frame_kind classify(const struct evs_header *header, struct evs_view *view,
                                    struct evs_frame *frame)
{
    if (!evs_view_has(view, frame->offset, 2))
        return EVS_FRAME_CUT;
    const uint8_t *at = evs_view_at(view, frame->offset);
    frame->id = evs_load16(at);
    if (frame->id == EVS_END_MARKER_ID) {
        frame->end = frame->offset + EVS_END_MARKER_BYTES;
        return EVS_FRAME_END_MARKER;
    }
    if ((at[0] == 'h' || frame->id == EVS_BLOCK_MARKER) &&
        evs_header_starts(evs_view_bytes(view, frame->offset, EVS_HEADER_PROBE_BYTES)))
        return EVS_FRAME_HEADER;

    frame->decl = evs_header_find(header, frame->id);
    if (!evs_view_has(view, frame->offset, EVS_FIXED_HEAD_BYTES))
        return frame->decl ? EVS_FRAME_CUT : EVS_FRAME_UNDECLARED;
    frame->time_ns = evs_load64(at + 2);
    if (frame->decl)
        return frame_declared(view, frame);
    return frame->id == 0 && frame->time_ns == 0 ? EVS_FRAME_ZEROS : EVS_FRAME_UNDECLARED;
}

struct evs_frame evs_frame_at(const struct evs_header *header, struct evs_view *view,
                              uint64_t offset)
{
    struct evs_frame frame = {.offset = offset, .end = offset};
    frame.kind = classify(header, view, &frame);
    return frame;
}

struct evs_block evs_block_at(const struct evs_view *view, uint64_t offset)
{
    const uint8_t *marker = evs_view_at(view, offset);
    uint64_t first_ns = evs_max(evs_load64(marker + 2), EVS_USUAL_FIRST_NS);
    uint64_t last_ns = evs_load64(marker + 14);
    struct evs_block block = EVS_NO_BLOCK;

    block.size = evs_load32(marker + 10);
    block.cap = evs_load16(marker + 22);
    if (block.size >= EVS_BLOCK_MARKER_BYTES)
        block.end = offset + block.size;
    if (first_ns <= last_ns && last_ns - first_ns < EVS_USUAL_LAST_NS) {
        block.first_ns = first_ns;
        block.last_ns = last_ns;
        block.timed = true;
    }
    return block;
}
