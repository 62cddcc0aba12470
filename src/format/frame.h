/* Where one record begins and ends, judged by its own bytes and the header alone. */
#ifndef EVS_FORMAT_FRAME_H
#define EVS_FORMAT_FRAME_H

#include "format/cursor.h"

enum evs_frame_kind {
    EVS_FRAME_EVENT,
    EVS_FRAME_BLOCK_MARKER,
    EVS_FRAME_END_MARKER,
    EVS_FRAME_HEADER,
    EVS_FRAME_CUT, /* the input ends here, or inside this record */
    EVS_FRAME_UNDECLARED,
    EVS_FRAME_ZEROS,
    EVS_FRAME_SHORT, /* `end` is known, but the fields do not fit */
};

struct evs_frame {
    enum evs_frame_kind kind;
    const struct evs_decl *decl;
    uint64_t offset, end;
    uint64_t fields_end; /* before `end` when the payload has bytes that no known field takes */
    uint64_t time_ns;    /* 0 when the input ends before it */
    uint16_t id;
};

struct evs_frame evs_frame_at(const struct evs_header *header, struct evs_view *view,
                              uint64_t offset);

/* The block that the 24 bytes at `offset`, which are in view, would open as a marker. */
struct evs_block evs_block_at(const struct evs_view *view, uint64_t offset);

#endif
