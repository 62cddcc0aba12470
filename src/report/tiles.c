#include "report/tiles.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "io/fd.h"

/* A leaf grows with the number of lanes, so that grids stay smaller than what they sum. */
#define LEAST_LEAF_SLICES 16384
#define LEAF_SLICES_PER_LANE 128
#define MOST_SLICE_BYTES 48

/* The first byte of a slice has its kind, and says what differs from the slice before it. */
enum {
    HAS_GAP = 8,
    STEPS_BACK = 16,
    HAS_VALUE = 32,
    HAS_NAME = 64,
    HAS_DETAIL = 128
};

static inline uint8_t *put_number(uint8_t *out, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        *out++ = (uint8_t)(number | 0x80);
    *out++ = (uint8_t)number;
    return out;
}

static void append_numbers(struct evs_buffer *out, const uint64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint8_t bytes[10];
        evs_buffer_append(out, bytes, (size_t)(put_number(bytes, numbers[i]) - bytes));
    }
}

#define APPEND_NUMBERS(out, ...)                                                                   \
    append_numbers(out, (const uint64_t[]){__VA_ARGS__},                                           \
                   EVS_COUNT_OF(((const uint64_t[]){__VA_ARGS__})))

static inline void encode_slice(struct evs_tile_stream *stream, const struct evs_slice *slice)
{
    struct evs_slice *last = &stream->last;
    uint8_t *head = evs_buffer_room(&stream->bytes, MOST_SLICE_BYTES);
    if (!head)
        return;

    uint8_t *out = put_number(head + 1, slice->until_ns - slice->from_ns);
    unsigned flags = slice->kind;
    if (slice->from_ns > last->until_ns) {
        flags |= HAS_GAP;
        out = put_number(out, slice->from_ns - last->until_ns);
    } else if (slice->from_ns < last->until_ns) {
        flags |= STEPS_BACK;
        out = put_number(out, last->until_ns - slice->from_ns);
    }
    if (slice->value != last->value) {
        flags |= HAS_VALUE;
        out = put_number(out, last->value = slice->value);
    }
    if (slice->name != last->name) {
        flags |= HAS_NAME;
        out = put_number(out, last->name = slice->name);
    }
    if (slice->detail != last->detail) {
        flags |= HAS_DETAIL;
        *out++ = last->detail = slice->detail;
    }
    *head = (uint8_t)flags;
    last->until_ns = slice->until_ns;
    stream->bytes.size += (size_t)(out - head);
    stream->count++;
}

/* Bins are scaled to the largest. Whatever is not nothing stays above zero. */
static void encode_channel(struct evs_buffer *out, const struct evs_channel *channel, size_t count)
{
    size_t first = 0, width = channel->mode == EVS_OCCUPANCY ? 1 : 2;
    float largest = 0;
    uint32_t largest_bits;

    while (count > 0 && channel->bins[count - 1] == 0)
        count--;
    while (first < count && channel->bins[first] == 0)
        first++;
    for (size_t i = first; i < count; i++)
        largest = channel->bins[i] > largest ? channel->bins[i] : largest;
    memcpy(&largest_bits, &largest, sizeof largest_bits);
    APPEND_NUMBERS(out, channel->count, channel->total_ns, channel->longest_ns, channel->amount,
                   largest_bits, first, count - first, width);

    uint8_t *at = evs_buffer_room(out, (count - first) * width);
    for (size_t i = first; at && i < count; i++) {
        unsigned step = (unsigned)(channel->bins[i] / largest * (width == 1 ? 255 : 65535) + 0.5F);
        step += step == 0 && channel->bins[i] > 0;
        if (width == 1)
            *at++ = (uint8_t)step;
        else
            at = evs_store16(at, (uint16_t)step);
        out->size += width;
    }
}

/* Each list ends with a zero, where its entries begin with an index plus one. */
static void encode_tile(struct evs_tiles *tiles, const struct evs_open_tile *open)
{
    struct evs_buffer *out = &tiles->encoded;
    const struct evs_grid *grid = &open->grid;

    out->size = 0;
    APPEND_NUMBERS(out, open->from_ns, tiles->clock_ns, grid->shift);
    for (size_t i = 0; i < open->child_count; i++) {
        const struct evs_tile *child = &tiles->all.items[open->children[i]];
        APPEND_NUMBERS(out, open->children[i] + 1, child->from_ns, child->until_ns, child->level);
    }
    APPEND_NUMBERS(out, 0);
    for (size_t at = 0; at < grid->channels.count; at++) {
        if (!grid->channels.items[at] || grid->channels.items[at]->count == 0)
            continue;
        APPEND_NUMBERS(out, at + 1);
        encode_channel(out, grid->channels.items[at], grid->used_bins);
    }
    APPEND_NUMBERS(out, 0);
    for (size_t lane = 0; lane < open->streams.count; lane++) {
        const struct evs_tile_stream *stream = &open->streams.items[lane];
        out->failed |= stream->bytes.failed;
        if (stream->count == 0)
            continue;
        APPEND_NUMBERS(out, lane + 1, stream->count, stream->bytes.size);
        evs_buffer_append(out, stream->bytes.data, stream->bytes.size);
    }
    APPEND_NUMBERS(out, 0);
    out->failed |= grid->failed;
}

static void store_tile(struct evs_tiles *tiles, unsigned level)
{
    const struct evs_open_tile *open = &tiles->open[level];

    if (tiles->error.status != EVS_OK)
        return;
    encode_tile(tiles, open);
    struct evs_tile tile = {open->from_ns,
                            tiles->clock_ns,
                            level > 0 ? 1ULL << open->grid.shift : 0,
                            tiles->file_bytes,
                            (uint32_t)tiles->encoded.size,
                            level};
    if (tiles->encoded.failed || !EVS_PUSH(&tiles->all, tile))
        evs_out_of_memory(&tiles->error);
    else
        evs_scratch_write(tiles->fd, evs_buffer_bytes(&tiles->encoded), &tiles->error);
    tiles->file_bytes += tile.size;
}

/* Hands the tile to its parent, and begins the next. */
static void close_tile(struct evs_tiles *tiles, unsigned level)
{
    struct evs_open_tile *open = &tiles->open[level], *parent = open + 1;

    store_tile(tiles, level);
    if (tiles->error.status == EVS_OK)
        parent->children[parent->child_count++] = tiles->all.count - 1;
    if (level > 0)
        evs_grid_merge(&parent->grid, &open->grid);
    evs_grid_restart(&open->grid, tiles->clock_ns);
    /* The lowest grids are most of the work. Only the first may have to be the root. */
    open->grid.is_halved = level == 1;
    open->from_ns = tiles->clock_ns;
    open->child_count = 0;
    for (size_t lane = 0; lane < open->streams.count; lane++) {
        struct evs_tile_stream *stream = &open->streams.items[lane];
        /* Lanes take turns at being busy, and must not each keep the room of their busiest time. */
        if (stream->bytes.capacity > 4 * stream->bytes.size)
            evs_buffer_free(&stream->bytes);
        *stream = (struct evs_tile_stream){.bytes = stream->bytes};
        stream->bytes.size = 0;
    }
}

static bool add_streams(struct evs_tiles *tiles, struct evs_open_tile *open, size_t count)
{
    if (!EVS_RESERVE(&open->streams, count)) {
        evs_out_of_memory(&tiles->error);
        return false;
    }
    while (open->streams.count < count)
        open->streams.items[open->streams.count++] = (struct evs_tile_stream){0};
    tiles->lane_count = evs_max(tiles->lane_count, count);
    return true;
}

void evs_tiles_add(void *state, const struct evs_slice *slice)
{
    struct evs_tiles *tiles = state;
    struct evs_open_tile *open = tiles->open;

    while (EVS_UNLIKELY(slice->from_ns < open->from_ns))
        open++;
    if (EVS_UNLIKELY(slice->lane >= open->streams.count) &&
        !add_streams(tiles, open, slice->lane + 1U))
        return;
    encode_slice(&open->streams.items[slice->lane], slice);
    evs_grid_add(open == tiles->open ? &open[1].grid : &open->grid, slice);
    tiles->clock_ns = evs_max(tiles->clock_ns, slice->until_ns);

    if (++tiles->leaf_slices < LEAST_LEAF_SLICES + LEAF_SLICES_PER_LANE * tiles->lane_count)
        return;
    tiles->leaf_slices = 0;
    close_tile(tiles, 0);
    for (unsigned level = 1; tiles->open[level].child_count == EVS_TILE_CHILDREN; level++)
        close_tile(tiles, level);
}

enum evs_status evs_tiles_begin(struct evs_tiles *tiles, uint64_t from_ns, struct evs_error *error)
{
    *tiles = (struct evs_tiles){.clock_ns = from_ns, .fd = -1};
    for (unsigned level = 0; level < EVS_TILE_LEVELS; level++)
        tiles->open[level].from_ns = tiles->open[level].grid.from_ns = from_ns;
    return evs_scratch_open(&tiles->fd, error);
}

enum evs_status evs_tiles_finish(struct evs_tiles *tiles, uint64_t until_ns,
                                 struct evs_error *error)
{
    unsigned root = EVS_TILE_LEVELS - 1;

    while (root > 1 && tiles->open[root].child_count == 0)
        root--;
    tiles->clock_ns = evs_max(tiles->clock_ns, until_ns);
    for (unsigned level = 0; level < root; level++)
        close_tile(tiles, level);
    store_tile(tiles, root);
    return tiles->error.status == EVS_OK ? EVS_OK : evs_copy_error(error, &tiles->error);
}

enum evs_status evs_tiles_read(const struct evs_tiles *tiles, size_t index, struct evs_buffer *out,
                               struct evs_error *error)
{
    const struct evs_tile *tile = &tiles->all.items[index];
    uint8_t *room = evs_buffer_room(out, tile->size);
    size_t got = 0;

    if (!room)
        return evs_out_of_memory(error);
    int errnum = evs_read_at(tiles->fd, tile->offset, room, tile->size, &got);
    if (errnum != 0 || got < tile->size)
        return evs_fail_system(error, errnum ? errnum : EIO, "cannot read a temporary file");
    out->size += got;
    return EVS_OK;
}

void evs_tiles_free(struct evs_tiles *tiles)
{
    for (unsigned level = 0; level < EVS_TILE_LEVELS; level++) {
        struct evs_open_tile *open = &tiles->open[level];
        for (size_t lane = 0; lane < open->streams.count; lane++)
            evs_buffer_free(&open->streams.items[lane].bytes);
        free(open->streams.items);
        evs_grid_free(&open->grid);
    }
    if (tiles->fd > 0)
        close(tiles->fd);
    evs_buffer_free(&tiles->encoded);
    free(tiles->all.items);
}
