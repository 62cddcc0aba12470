/*
 * Gzip for tiles. They have runs of one byte but no other repeats, so this looks for none, and is
 * several times as fast as zlib told to do the same (Z_RLE).
 */
#ifndef EVS_REPORT_TILE_GZIP_H
#define EVS_REPORT_TILE_GZIP_H

#include "base/buffer.h"

void evs_append_tile_gzip(struct evs_buffer *out, struct evs_bytes tile);

#endif
