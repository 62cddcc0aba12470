/* Hands slices to a sink in batches and in order, on another thread than the model's. */
#ifndef EVS_REPORT_SLICE_QUEUE_H
#define EVS_REPORT_SLICE_QUEUE_H

#include "io/pool.h"
#include "report/slice.h"

struct evs_slice_queue;

/* NULL when out of memory. */
struct evs_slice_queue *evs_slice_queue_new(evs_slice_sink *add, void *sink, struct evs_pool *pool);
/* An evs_slice_sink. */
void evs_slice_queue_add(void *queue, const struct evs_slice *slice);
/* Delivers what is left, and frees it. Until then the sink is the queue's. Accepts NULL. */
void evs_slice_queue_end(struct evs_slice_queue *queue);

#endif
