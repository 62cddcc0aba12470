#include "analysis/gc_timeline.h"

#define MEGABLOCK_BYTES (1U << 20)
#define USABLE_MEGABLOCK_BYTES (252U * 4096U) /* the rest describes its blocks; 64-bit words */

static void merge(struct evs_gc_slice *slice, const struct evs_gc_slice *later)
{
    if (later->collections > 0)
        slice->time_ns = later->time_ns;
    slice->collections += later->collections;
    slice->pause_ns += later->pause_ns;
    slice->max_pause_ns = evs_max(slice->max_pause_ns, later->max_pause_ns);
    slice->allocated_bytes += later->allocated_bytes;
    for (size_t i = 0; i < EVS_HEAP_MEASURES; i++)
        slice->max_bytes[i] = evs_max(slice->max_bytes[i], later->max_bytes[i]);
}

static void widen(struct evs_gc_timeline *timeline)
{
    struct evs_gc_slice *slices = timeline->slices;

    for (size_t i = 0; i < EVS_GC_SLICES / 2; i++) {
        slices[i] = slices[2 * i];
        merge(&slices[i], &slices[2 * i + 1]);
    }
    memset(slices + EVS_GC_SLICES / 2, 0, EVS_GC_SLICES / 2 * sizeof *slices);
    timeline->width_log2++;
}

static uint64_t blocks_bytes(struct evs_gc_timeline *timeline,
                             const struct evs_collection *collection)
{
    uint64_t usable_bytes = collection->heap_bytes / MEGABLOCK_BYTES * USABLE_MEGABLOCK_BYTES;

    if (collection->has_blocks || collection->fragmentation_bytes >= usable_bytes)
        return collection->blocks_bytes;
    timeline->infers_blocks = true;
    return usable_bytes - collection->fragmentation_bytes;
}

static void sample(struct evs_heap_extremes *extremes, uint64_t bytes, uint64_t time_ns)
{
    if (extremes->samples++ == 0)
        extremes->first_bytes = bytes;
    extremes->last_bytes = bytes;
    if (bytes > extremes->peak_bytes) {
        extremes->peak_bytes = bytes;
        extremes->peak_ns = time_ns;
    }
}

void evs_gc_timeline_add(struct evs_gc_timeline *timeline, const struct evs_collection *collection,
                         uint64_t allocated_bytes)
{
    struct evs_gc_slice one = {
        .time_ns = collection->end_ns,
        .collections = 1,
        .pause_ns = evs_collection_pause_ns(collection),
        .max_pause_ns = evs_collection_pause_ns(collection),
        .allocated_bytes = allocated_bytes,
        .max_bytes = {collection->live_bytes, blocks_bytes(timeline, collection),
                      collection->heap_bytes},
    };

    for (size_t i = 0; i < EVS_HEAP_MEASURES; i++) {
        if (one.max_bytes[i] > 0)
            sample(&timeline->heap[i], one.max_bytes[i], one.time_ns);
    }
    if (timeline->count > 0 && one.time_ns > timeline->last_ns)
        timeline->place_ns +=
            evs_min(one.time_ns - timeline->last_ns, UINT64_MAX - timeline->place_ns);
    timeline->last_ns = one.time_ns;
    while (timeline->place_ns >> timeline->width_log2 >= EVS_GC_SLICES)
        widen(timeline);
    timeline->count = (timeline->place_ns >> timeline->width_log2) + 1;
    merge(&timeline->slices[timeline->count - 1], &one);
}
