/* What `ghc-events show` says of each event. */
#ifndef EVS_COMPAT_EVENT_TEXT_H
#define EVS_COMPAT_EVENT_TEXT_H

#include "format/fields.h"

/* Writes a literal at `out`, and moves that on. Its length is known when compiled. */
#define EVS_SAY(literal) (memcpy(out, literal, sizeof(literal) - 1), out += sizeof(literal) - 1)

/* Enough for the wording, the numbers, and the longest escape of every payload byte. */
static inline size_t evs_event_text_room(const struct evs_event *event)
{
    return 512 + 8 * (size_t)event->size + event->decl->description.size;
}

/*
 * Writes the text, without time, capability or newline, and returns the position after it.
 * An event that ghc-events has no wording for reads as its description in the header.
 */
uint8_t *evs_put_event_text(uint8_t *out, const struct evs_event *event);

/* Whether ghc-events takes the event for an unknown one. */
static inline bool evs_lacks_wording(const struct evs_event *event)
{
    return event->type == EVS_UNKNOWN || event->type == EVS_HACK_BUG_T9003;
}

/* The status of a STOP_THREAD, or 0 if ghc-events knows no such status for this log. */
static inline uint16_t evs_known_stop_status(const struct evs_event *event)
{
    uint16_t status = evs_as_stop_thread(event).status;
    bool has_mvar_read = event->decl->header->stop_table >= EVS_STOPS_7_8_2;
    return status < EVS_STOP_MVAR_READ + has_mvar_read ? status : 0;
}

static inline bool evs_names_black_hole_owner(const struct evs_event *stop)
{
    return evs_as_stop_thread(stop).status == EVS_STOP_BLACK_HOLE &&
           stop->decl->header->stop_table != EVS_STOPS_6_12;
}

#endif
