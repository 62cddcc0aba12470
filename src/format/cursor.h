/* The decoder's whole state between two events, and the bytes that it looks at. */
#ifndef EVS_FORMAT_CURSOR_H
#define EVS_FORMAT_CURSOR_H

#include "format/damage.h"

/* Some bytes of the input, addressed by their offset in it. */
struct evs_view {
    const uint8_t *data; /* the byte at `start` */
    uint64_t start, end;
    bool complete;   /* `end` is the end of the input */
    uint64_t wanted; /* above `end` once someone has asked for bytes that are yet to come */
};

static inline const uint8_t *evs_view_at(const struct evs_view *view, uint64_t offset)
{
    return view->data + (offset - view->start);
}

/*
 * Whether `size` bytes at `offset` are in view. A "no" that more input might change marks the view
 * as starved, and whatever is decided on it must be thrown away. This is why the way in which
 * input is split can never change what is decoded.
 */
static inline bool evs_view_has(struct evs_view *view, uint64_t offset, uint64_t size)
{
    if (offset + size <= view->end)
        return true;
    if (!view->complete && view->wanted <= view->end)
        view->wanted = offset + size;
    return false;
}

static inline bool evs_view_starved(const struct evs_view *view)
{
    return view->wanted > view->end;
}

/* Up to `size` bytes at `offset`; fewer only at the end of the view. */
static inline struct evs_bytes evs_view_bytes(struct evs_view *view, uint64_t offset, uint64_t size)
{
    if (!evs_view_has(view, offset, size))
        size = view->end - offset;
    return (struct evs_bytes){evs_view_at(view, offset), size};
}

#define EVS_OPEN_END UINT64_MAX

struct evs_block {
    uint64_t end; /* EVS_OPEN_END outside blocks, and when the marker's size proved wrong */
    uint64_t first_ns, last_ns; /* times in this range need no second look */
    uint32_t size;              /* as the marker has it; 0 outside blocks */
    uint16_t cap;
    bool timed;      /* the range is the marker's own, and has held so far */
    bool by_runtime; /* it was opened before its first event; a tool gives that event's time */
    bool shifted;    /* damage may have added or removed bytes, so a wrong `end` is no news */
};

/* With no bounds to go by: not 0, as in a run of zeros, and within 52 days. */
#define EVS_USUAL_FIRST_NS 1
#define EVS_USUAL_LAST_NS (1ULL << 52)

#define EVS_NO_BLOCK                                                                               \
    ((struct evs_block){.end = EVS_OPEN_END,                                                       \
                        .first_ns = EVS_USUAL_FIRST_NS,                                            \
                        .last_ns = EVS_USUAL_LAST_NS,                                              \
                        .cap = EVS_NO_CAP})

static inline bool evs_block_spans(const struct evs_block *block, uint64_t time_ns)
{
    return time_ns - block->first_ns <= block->last_ns - block->first_ns;
}

enum evs_phase {
    EVS_AT_HEADER,    /* the caller must call evs_enter_log() */
    EVS_AFTER_HEADER, /* which has yet to be announced */
    EVS_IN_EVENTS,
    EVS_IN_DAMAGE,
    EVS_AFTER_END_MARKER,
    EVS_FINISHED,
};

/* Plain data: decoding from a copy of it gives the same events again. All zero is the start. */
struct evs_cursor {
    uint64_t offset;
    uint64_t time_ns; /* of the last event, or of the block marker */
    const struct evs_header *header;
    struct evs_block block;
    uint64_t damage_offset, damage_found; /* while EVS_IN_DAMAGE */
    uint32_t part;                        /* how many headers have been entered */
    uint8_t phase;                        /* enum evs_phase */
    uint8_t damage_cause;
};

#endif
