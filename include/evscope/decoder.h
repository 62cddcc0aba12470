/**
 * Decodes a log from bytes that the caller supplies, in file order. It does no I/O.
 *
 * Feed it some bytes, call evs_decoder_next() until that returns EVS_NEED_MORE, and repeat. After
 * the last bytes, call evs_decoder_finish() and drain it once more. How the bytes are split never
 * changes the events. An event is held back until the record after it has arrived, since that is
 * what shows it to be whole.
 */
#ifndef EVSCOPE_DECODER_H
#define EVSCOPE_DECODER_H

#include <evscope/event.h>

struct evs_decoder;

/** Returns NULL when out of memory. */
EVS_API struct evs_decoder *evs_decoder_new(void);

/**
 * Copies `size` more bytes of the log.
 *
 * @retval EVS_OK, EVS_SYSTEM
 * @retval EVS_INVALID It follows evs_decoder_finish().
 */
EVS_API enum evs_status evs_decoder_feed(struct evs_decoder *decoder, const void *data, size_t size,
                                         struct evs_error *error);

/** Says that no more bytes will come. */
EVS_API void evs_decoder_finish(struct evs_decoder *decoder);

/**
 * As evs_reader_next(), and may also return EVS_NEED_MORE or the statuses of evs_reader_open().
 * `*event` is borrowed until the next call on `decoder`.
 */
EVS_API enum evs_status evs_decoder_next(struct evs_decoder *decoder,
                                         const struct evs_event **event, struct evs_error *error);

/** Accepts NULL. */
EVS_API void evs_decoder_free(struct evs_decoder *decoder);

#endif
