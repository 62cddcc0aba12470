/* What `ghc-events show` says of each event. */
#ifndef EVS_COMPAT_EVENT_TEXT_H
#define EVS_COMPAT_EVENT_TEXT_H

#include "format/event.h"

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

#endif
