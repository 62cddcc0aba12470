/* One range of a seekable source in memory, with enough after it to judge its last event. */
#ifndef EVS_IO_PIECE_H
#define EVS_IO_PIECE_H

#include "format/cursor.h"
#include "format/yield.h"
#include "io/source.h"

/* All zero is empty. Its memory is reused from one read to the next. */
struct evs_piece {
    struct evs_buffer bytes;
    struct evs_view view;
    struct evs_yield yield;
    uint64_t stop; /* UINT64_MAX for the last piece of the source */
};

/* Reads from `start` to a little past `stop`, and clears `yield`. */
enum evs_status evs_piece_read(struct evs_piece *piece, const struct evs_source *source,
                               uint64_t start, uint64_t stop, struct evs_error *error);
/* Reads it again, further, after its view was starved. This too clears `yield`. */
enum evs_status evs_piece_widen(struct evs_piece *piece, const struct evs_source *source,
                                struct evs_error *error);
void evs_piece_free(struct evs_piece *piece);

#endif
