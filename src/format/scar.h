/*
 * How a rewritten log shows where its original had lost events. Without that, a run that lost its
 * stop would look like one long run. A scar is three empty blocks of one capability that start at
 * one time; no runtime writes that, and other readers pass over it. docs/format.md has the
 * layout.
 */
#ifndef EVS_FORMAT_SCAR_H
#define EVS_FORMAT_SCAR_H

#include "format/cursor.h"

#define EVS_SCAR_BYTES (3 * (size_t)EVS_BLOCK_MARKER_BYTES)

/* For damage that loses events. */
void evs_put_scar(uint8_t scar[EVS_SCAR_BYTES], const struct evs_damage *damage);

/* Whether the block marker at `offset` begins a scar. If so, sets `*damage`. */
bool evs_scar_at(struct evs_view *view, uint64_t offset, struct evs_damage *damage);

#endif
