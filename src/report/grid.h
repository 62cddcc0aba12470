/*
 * Slices summed into bins of equal width, for each lane and kind. The width is a power of two, and
 * doubles whenever the bins run out, so the end need not be known in advance.
 */
#ifndef EVS_REPORT_GRID_H
#define EVS_REPORT_GRID_H

#include "base/buffer.h"
#include "report/slice.h"

#define EVS_GRID_BINS 2048

struct evs_channel {
    enum evs_slice_mode mode;
    uint64_t count, total_ns, longest_ns; /* these are exact */
    uint64_t amount;                      /* the greatest level, or the sum of a rate's values */
    float bins[EVS_GRID_BINS];
};

/* All zero is empty. */
struct evs_grid {
    uint64_t from_ns;
    unsigned shift; /* bin i begins at ((from_ns >> shift) + i) << shift */
    size_t used_bins;
    bool is_halved;                           /* it uses half the bins */
    EVS_ARRAY(struct evs_channel *) channels; /* at lane * EVS_SLICE_KINDS + kind, or NULL */
    bool failed;
};

/* The slice must not begin before the grid. */
void evs_grid_add(struct evs_grid *grid, const struct evs_slice *slice);
/* Nor must `part`. */
void evs_grid_merge(struct evs_grid *grid, const struct evs_grid *part);
/* Empties it for the stretch that begins at `from_ns`. */
void evs_grid_restart(struct evs_grid *grid, uint64_t from_ns);
void evs_grid_free(struct evs_grid *grid);

/* NULL if it has no slices. */
const struct evs_channel *evs_grid_channel(const struct evs_grid *grid, size_t lane, size_t kind);

#endif
