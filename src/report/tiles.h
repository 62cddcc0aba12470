/*
 * The timeline at every scale: a tree of tiles, built in one pass and kept in a scratch file.
 *
 * A leaf holds a few thousand slices, exactly. Every tile above has up to eight children, and a
 * grid that sums all that is in it and below it. A slice arrives when it ends, and goes to the
 * lowest open tile that had begun by its start; so it lies wholly inside its tile, and a window
 * needs only the tiles that it overlaps. docs/viewer.md has the bytes.
 */
#ifndef EVS_REPORT_TILES_H
#define EVS_REPORT_TILES_H

#include "report/grid.h"

#define EVS_TILE_CHILDREN 8
#define EVS_TILE_LEVELS 12 /* more than the largest log can fill */

struct evs_tile {
    uint64_t from_ns, until_ns;
    uint64_t bin_ns; /* 0 in a leaf */
    uint64_t offset;
    uint32_t size, level;
};

struct evs_tile_stream {
    struct evs_buffer bytes;
    struct evs_slice last;
    size_t count;
};

struct evs_open_tile {
    uint64_t from_ns;
    EVS_ARRAY(struct evs_tile_stream) streams; /* by lane */
    struct evs_grid grid;
    size_t children[EVS_TILE_CHILDREN], child_count;
};

struct evs_tiles {
    EVS_ARRAY(struct evs_tile) all; /* children before their parent, and the root last */

    struct evs_open_tile open[EVS_TILE_LEVELS];
    uint64_t clock_ns, file_bytes;
    size_t leaf_slices, lane_count;
    int fd;
    struct evs_buffer encoded;
    struct evs_error error; /* the first failure; nothing is done after it */
};

/* No slice may begin before `from_ns`. Free it even if this fails. */
enum evs_status evs_tiles_begin(struct evs_tiles *tiles, uint64_t from_ns, struct evs_error *error);
void evs_tiles_add(void *tiles, const struct evs_slice *slice);
enum evs_status evs_tiles_finish(struct evs_tiles *tiles, uint64_t until_ns,
                                 struct evs_error *error);
/* Appends the bytes of `all.items[index]`. */
enum evs_status evs_tiles_read(const struct evs_tiles *tiles, size_t index, struct evs_buffer *out,
                               struct evs_error *error);
/* Accepts all zero. */
void evs_tiles_free(struct evs_tiles *tiles);

#endif
