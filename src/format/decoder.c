/* The public decoder: a feed that hands out one event at a time. */
#include <evscope/decoder.h>

#include <stdlib.h>

#include "format/feed.h"

struct evs_decoder {
    struct evs_feed feed;
    struct evs_buffer arrived; /* kept apart while undelivered events point into the feed */
    struct evs_headers headers;
    struct evs_types wanted;
    struct evs_damage_summary damage;
    struct evs_error outcome; /* EVS_OK until it is final */
    size_t delivered;
    bool finished;
};

struct evs_decoder *evs_decoder_new(void)
{
    struct evs_decoder *decoder = calloc(1, sizeof *decoder);
    if (decoder)
        evs_types_add_events(&decoder->wanted);
    return decoder;
}

enum evs_status evs_decoder_feed(struct evs_decoder *decoder, const void *data, size_t size,
                                 struct evs_error *error)
{
    if (decoder->finished)
        return evs_fail(error, EVS_INVALID, EVS_NO_OFFSET, "the decoder was fed after its finish");
    evs_buffer_append(&decoder->arrived, data, size);
    return decoder->arrived.failed ? evs_out_of_memory(error) : EVS_OK;
}

void evs_decoder_finish(struct evs_decoder *decoder)
{
    decoder->finished = true;
}

static enum evs_status refill(struct evs_decoder *decoder)
{
    struct evs_feed *feed = &decoder->feed;

    evs_feed_make_room(feed);
    evs_buffer_append(&feed->bytes, decoder->arrived.data, decoder->arrived.size);
    feed->bytes.failed |= decoder->arrived.failed;
    feed->complete = decoder->finished;
    decoder->arrived.size = decoder->delivered = 0;

    enum evs_status status =
        evs_feed_next(feed, &decoder->headers, &decoder->wanted, &decoder->outcome);
    for (size_t i = 0; i < feed->yield.damage.count; i++)
        evs_damage_summary_add(&decoder->damage, &feed->yield.damage.items[i]);
    if (status == EVS_END)
        status = decoder->outcome.status = evs_damage_verdict(&decoder->damage, &decoder->outcome);
    return status;
}

enum evs_status evs_decoder_next(struct evs_decoder *decoder, const struct evs_event **event,
                                 struct evs_error *error)
{
    const evs_event_array *events = &decoder->feed.yield.events;

    while (decoder->outcome.status == EVS_OK) {
        if (decoder->delivered < events->count) {
            *event = &events->items[decoder->delivered++];
            return EVS_OK;
        }
        if (refill(decoder) == EVS_NEED_MORE)
            return EVS_NEED_MORE;
    }
    return evs_copy_error(error, &decoder->outcome);
}

void evs_decoder_free(struct evs_decoder *decoder)
{
    if (!decoder)
        return;
    evs_feed_free(&decoder->feed);
    evs_buffer_free(&decoder->arrived);
    evs_headers_free(&decoder->headers);
    free(decoder);
}
