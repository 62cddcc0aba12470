#include "format/feed.h"

#include "format/decode.h"

#define STRETCH_BYTES (64U << 10)

void evs_feed_make_room(struct evs_feed *feed)
{
    size_t used = feed->cursor.offset - feed->start;

    if (used >= feed->bytes.size / 2) { /* so that no byte is moved many times */
        evs_buffer_drop_front(&feed->bytes, used);
        feed->start += used;
    }
    evs_yield_clear(&feed->yield);
}

enum evs_status evs_feed_next(struct evs_feed *feed, struct evs_headers *headers,
                              const struct evs_types *wanted, struct evs_error *error)
{
    struct evs_cursor *cursor = &feed->cursor;
    enum evs_status status = EVS_OK;

    if (!evs_buffer_room(&feed->bytes, 0) || feed->bytes.failed)
        return evs_out_of_memory(error);
    struct evs_view view = {feed->bytes.data, feed->start, feed->start + feed->bytes.size,
                            feed->complete, 0};
    evs_yield_clear(&feed->yield);
    if (cursor->phase == EVS_FINISHED)
        return EVS_END;
    if (feed->wanted > view.end && !feed->complete)
        return EVS_NEED_MORE;

    if (cursor->phase == EVS_AT_HEADER)
        status = evs_enter_log(cursor, &view, headers, error);
    if (status == EVS_OK)
        evs_decode(cursor, &view, cursor->offset + STRETCH_BYTES, wanted, &feed->yield);
    feed->wanted = view.wanted;
    return feed->yield.failed ? evs_out_of_memory(error) : status;
}

void evs_feed_free(struct evs_feed *feed)
{
    evs_buffer_free(&feed->bytes);
    evs_yield_free(&feed->yield);
}
