#include "report/slice_queue.h"

#include <stdlib.h>

#define BATCH_SLICES 16384

struct evs_slice_queue {
    struct evs_job job;
    evs_slice_sink *add;
    void *sink;
    struct evs_pool *pool;
    struct evs_slice *filling, *sent;
    size_t filled_count, sent_count;
    struct evs_slice batches[2][BATCH_SLICES];
};

static void deliver(struct evs_job *job)
{
    /* Copied, since the other thread keeps writing next to them. */
    const struct evs_slice_queue *queue = (const struct evs_slice_queue *)job;
    const struct evs_slice *slice = queue->sent, *end = slice + queue->sent_count;
    evs_slice_sink *add = queue->add;
    void *sink = queue->sink;

    for (; slice < end; slice++)
        add(sink, slice);
}

static void send_batch(struct evs_slice_queue *queue)
{
    struct evs_slice *spent = queue->sent;

    evs_pool_wait(queue->pool, &queue->job);
    queue->sent = queue->filling;
    queue->sent_count = queue->filled_count;
    queue->filling = spent;
    queue->filled_count = 0;
    evs_pool_submit(queue->pool, &queue->job);
}

struct evs_slice_queue *evs_slice_queue_new(evs_slice_sink *add, void *sink, struct evs_pool *pool)
{
    struct evs_slice_queue *queue = calloc(1, sizeof *queue);

    if (!queue)
        return NULL;
    queue->pool = pool;
    queue->job.run = deliver;
    queue->add = add;
    queue->sink = sink;
    queue->filling = queue->batches[0];
    queue->sent = queue->batches[1];
    return queue;
}

void evs_slice_queue_add(void *state, const struct evs_slice *slice)
{
    struct evs_slice_queue *queue = state;

    queue->filling[queue->filled_count++] = *slice;
    if (EVS_UNLIKELY(queue->filled_count == BATCH_SLICES))
        send_batch(queue);
}

void evs_slice_queue_end(struct evs_slice_queue *queue)
{
    if (!queue)
        return;
    send_batch(queue);
    evs_pool_wait(queue->pool, &queue->job);
    free(queue);
}
