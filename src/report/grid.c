#include "report/grid.h"

#include <stdlib.h>

/* A grid starts this much finer than its predecessor ended, which saves most of the doubling. */
#define HEAD_START_SHIFT 1

static struct evs_channel *add_channel(struct evs_grid *grid, size_t at, enum evs_slice_mode mode)
{
    struct evs_channel *channel = calloc(1, sizeof *channel);

    if (!channel || !EVS_RESERVE(&grid->channels, at + 1)) {
        free(channel);
        grid->failed = true;
        return NULL;
    }
    while (grid->channels.count <= at)
        grid->channels.items[grid->channels.count++] = NULL;
    channel->mode = mode;
    return grid->channels.items[at] = channel;
}

static inline struct evs_channel *channel_at(struct evs_grid *grid, size_t at,
                                             enum evs_slice_mode mode)
{
    if (EVS_LIKELY(at < grid->channels.count && grid->channels.items[at]))
        return grid->channels.items[at];
    return add_channel(grid, at, mode);
}

static inline size_t bin_of(const struct evs_grid *grid, uint64_t time_ns)
{
    return (time_ns >> grid->shift) - (grid->from_ns >> grid->shift);
}

static inline void combine(enum evs_slice_mode mode, float *bin, float more)
{
    if (mode != EVS_LEVEL)
        *bin += more;
    else if (more > *bin)
        *bin = more;
}

/* Makes the bins at least 2^shift wide, and enough to reach `until_ns`. */
static void widen(struct evs_grid *grid, unsigned shift, uint64_t until_ns)
{
    uint64_t old_first = grid->from_ns >> grid->shift;
    unsigned old_shift = grid->shift;

    grid->shift = (unsigned)evs_max(shift, old_shift);
    while (bin_of(grid, until_ns) >= (size_t)EVS_GRID_BINS >> grid->is_halved)
        grid->shift++;
    for (size_t at = 0; grid->shift > old_shift && at < grid->channels.count; at++) {
        struct evs_channel *channel = grid->channels.items[at];
        for (size_t i = 0; channel && channel->count > 0 && i < grid->used_bins; i++) {
            float held = channel->bins[i];
            channel->bins[i] = 0;
            combine(channel->mode, &channel->bins[bin_of(grid, (old_first + i) << old_shift)],
                    held);
        }
    }
    uint64_t used_ns = grid->used_bins ? (old_first + grid->used_bins - 1) << old_shift : until_ns;
    grid->used_bins = bin_of(grid, evs_max(used_ns, until_ns)) + 1;
}

static void spread(const struct evs_grid *grid, float *bins, uint64_t from_ns, uint64_t until_ns,
                   float weight)
{
    size_t first = bin_of(grid, from_ns), last = bin_of(grid, until_ns);
    uint64_t width_ns = 1ULL << grid->shift;

    bins[first] += weight * (float)(width_ns - (from_ns & (width_ns - 1)));
    for (size_t i = first + 1; i < last; i++)
        bins[i] += weight * (float)width_ns;
    bins[last] += weight * (float)(until_ns & (width_ns - 1));
}

void evs_grid_add(struct evs_grid *grid, const struct evs_slice *slice)
{
    struct evs_channel *channel =
        channel_at(grid, (size_t)slice->lane * EVS_SLICE_KINDS + slice->kind, slice->mode);
    uint64_t length_ns = slice->until_ns - slice->from_ns;

    if (!channel)
        return;
    if (EVS_UNLIKELY(bin_of(grid, slice->until_ns) >= grid->used_bins)) {
        if (bin_of(grid, slice->until_ns) >= (size_t)EVS_GRID_BINS >> grid->is_halved)
            widen(grid, 0, slice->until_ns);
        grid->used_bins = bin_of(grid, slice->until_ns) + 1;
    }
    channel->count++;
    channel->total_ns += length_ns;
    channel->longest_ns = evs_max(channel->longest_ns, length_ns);

    size_t first = bin_of(grid, slice->from_ns), last = bin_of(grid, slice->until_ns);
    if (EVS_LIKELY(slice->mode == EVS_OCCUPANCY)) {
        if (EVS_LIKELY(first == last))
            channel->bins[first] += (float)(int64_t)evs_max(length_ns, 1);
        else
            spread(grid, channel->bins, slice->from_ns, slice->until_ns, 1);
    } else if (slice->mode == EVS_LEVEL) {
        channel->amount = evs_max(channel->amount, slice->value);
        for (size_t i = first; i <= last; i++)
            combine(EVS_LEVEL, &channel->bins[i], (float)slice->value);
    } else {
        channel->amount += slice->value;
        if (first == last)
            channel->bins[first] += (float)slice->value;
        else
            spread(grid, channel->bins, slice->from_ns, slice->until_ns,
                   (float)slice->value / (float)length_ns);
    }
}

void evs_grid_merge(struct evs_grid *grid, const struct evs_grid *part)
{
    uint64_t first = part->from_ns >> part->shift;

    grid->failed |= part->failed;
    if (part->used_bins == 0)
        return;
    widen(grid, part->shift, evs_max(part->from_ns, (first + part->used_bins - 1) << part->shift));
    for (size_t at = 0; at < part->channels.count; at++) {
        const struct evs_channel *from = part->channels.items[at];
        struct evs_channel *to = from && from->count > 0 ? channel_at(grid, at, from->mode) : NULL;
        if (!to)
            continue;
        to->count += from->count;
        to->total_ns += from->total_ns;
        to->longest_ns = evs_max(to->longest_ns, from->longest_ns);
        to->amount =
            to->mode == EVS_LEVEL ? evs_max(to->amount, from->amount) : to->amount + from->amount;
        for (size_t i = 0; i < part->used_bins; i++)
            combine(to->mode, &to->bins[bin_of(grid, (first + i) << part->shift)], from->bins[i]);
    }
}

void evs_grid_restart(struct evs_grid *grid, uint64_t from_ns)
{
    for (size_t at = 0; at < grid->channels.count; at++) {
        struct evs_channel *channel = grid->channels.items[at];
        if (!channel || channel->count == 0)
            continue;
        channel->count = channel->total_ns = channel->longest_ns = channel->amount = 0;
        memset(channel->bins, 0, grid->used_bins * sizeof channel->bins[0]);
    }
    grid->from_ns = from_ns;
    grid->shift -= (unsigned)evs_min(grid->shift, HEAD_START_SHIFT);
    grid->used_bins = 0;
}

void evs_grid_free(struct evs_grid *grid)
{
    for (size_t at = 0; at < grid->channels.count; at++)
        free(grid->channels.items[at]);
    free(grid->channels.items);
}

const struct evs_channel *evs_grid_channel(const struct evs_grid *grid, size_t lane, size_t kind)
{
    size_t at = lane * EVS_SLICE_KINDS + kind;
    const struct evs_channel *channel = at < grid->channels.count ? grid->channels.items[at] : NULL;

    return channel && channel->count > 0 ? channel : NULL;
}
