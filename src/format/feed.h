/* Decoding bytes as they arrive. */
#ifndef EVS_FORMAT_FEED_H
#define EVS_FORMAT_FEED_H

#include "format/cursor.h"
#include "format/yield.h"

/* All zero is the start of an input. */
struct evs_feed {
    struct evs_buffer bytes; /* append to this, after evs_feed_make_room() */
    bool complete;           /* set this after the last bytes */
    uint64_t start, wanted;
    struct evs_cursor cursor;
    struct evs_yield yield;
};

/* Drops the bytes that are behind the cursor. The events of `yield` go with them. */
void evs_feed_make_room(struct evs_feed *feed);

/*
 * Replaces `yield` with the next stretch of events, which may be empty.
 * Returns EVS_OK, EVS_NEED_MORE, EVS_END or a failure.
 */
enum evs_status evs_feed_next(struct evs_feed *feed, struct evs_headers *headers,
                              const struct evs_types *wanted, struct evs_error *error);
void evs_feed_free(struct evs_feed *feed);

#endif
