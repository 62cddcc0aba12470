#include "io/piece.h"

#define TAIL_BYTES 1024

static enum evs_status read_range(struct evs_piece *piece, const struct evs_source *source,
                                  uint64_t start, uint64_t end, struct evs_error *error)
{
    end = evs_min(end, source->size);
    uint8_t *room = evs_buffer_room(&piece->bytes, end - start);
    if (!room)
        return evs_out_of_memory(error);
    piece->view = (struct evs_view){room, start, end, end == source->size, 0};
    evs_yield_clear(&piece->yield);
    return evs_source_read_at(source, start, room, end - start, error);
}

enum evs_status evs_piece_read(struct evs_piece *piece, const struct evs_source *source,
                               uint64_t start, uint64_t stop, struct evs_error *error)
{
    piece->stop = stop < source->size ? stop : UINT64_MAX;
    return read_range(piece, source, start, evs_min(stop, source->size) + TAIL_BYTES, error);
}

enum evs_status evs_piece_widen(struct evs_piece *piece, const struct evs_source *source,
                                struct evs_error *error)
{
    uint64_t tail = evs_max(piece->view.wanted, piece->view.end) - piece->stop;
    return read_range(piece, source, piece->view.start, piece->stop + 2 * tail, error);
}

void evs_piece_free(struct evs_piece *piece)
{
    evs_buffer_free(&piece->bytes);
    evs_yield_free(&piece->yield);
}
