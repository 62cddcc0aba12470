#include "edit/mend.h"

#include <ctype.h>
#include <unistr.h>

#include "edit/rewrite.h"

#define LAST_BREAKDOWN 9
#define FIRST_EDEN_TAG 0x50
#define LAST_EDEN_TAG 0x5c

/* One byte for one, so that an event of the greatest length still fits. */
static void mend_utf8(uint8_t *text, size_t size)
{
    for (size_t at = 0; at < size;) {
        const uint8_t *invalid = u8_check(text + at, size - at);
        if (!invalid)
            return;
        at = (size_t)(invalid - text);
        text[at++] = '?';
    }
}

static bool is_possible(const struct evs_event *event)
{
    switch (event->type) {
    case EVS_STOP_THREAD: {
        uint16_t status = evs_as_stop_thread(event).status;
        return status <= EVS_STOP_DO_PROC ||
               (status >= EVS_STOP_C_CALL && status <= EVS_STOP_IO_COMPLETION);
    }
    case EVS_HEAP_PROF_BEGIN: {
        uint32_t breakdown = evs_as_heap_prof_begin(event).breakdown;
        return breakdown >= 1 && breakdown <= LAST_BREAKDOWN;
    }
    case EVS_IPE:
        return isdigit(evs_as_ipe(event).closure_type.data[0]);
    case EVS_SEND_MESSAGE:
    case EVS_RECEIVE_MESSAGE:
    case EVS_SEND_RECEIVE_LOCAL_MESSAGE:
        return event->payload[0] >= FIRST_EDEN_TAG && event->payload[0] <= LAST_EDEN_TAG;
    default:
        return true;
    }
}

static void mend_text(void *unused, const struct evs_event *event,
                      const struct evs_field_spec *spec, struct evs_bytes text,
                      struct evs_buffer *out)
{
    (void)unused;
    (void)event;
    evs_buffer_append(out, text.data, text.size);
    if (spec->wire != EVS_WIRE_BINARY && text.size > 0 && !out->failed)
        mend_utf8(out->data + out->size - text.size, text.size);
}

enum evs_mending evs_mend(const struct evs_event *event, struct evs_buffer *payload)
{
    if (!is_possible(event))
        return EVS_MEND_DROP;
    if (!evs_has_variable_fields(event))
        return EVS_MEND_NOTHING;

    /* ghc-events ignores the length of profiling events, so surplus bytes would derail it. */
    evs_edit_texts(event, mend_text, NULL, payload);
    return evs_bytes_equal(evs_buffer_bytes(payload), evs_event_payload(event)) ? EVS_MEND_NOTHING
                                                                                : EVS_MEND_PAYLOAD;
}
