/* Making an event fit for readers that stop at the first thing they do not expect. */
#ifndef EVS_EDIT_MEND_H
#define EVS_EDIT_MEND_H

#include "format/event.h"

enum evs_mending {
    EVS_MEND_NOTHING,
    EVS_MEND_PAYLOAD, /* invalid UTF-8 was replaced, or bytes after the last field dropped */
    EVS_MEND_DROP,    /* a field has a value that no runtime writes */
};

/* With EVS_MEND_PAYLOAD, `payload` is the new one. The caller checks `payload->failed`. */
enum evs_mending evs_mend(const struct evs_event *event, struct evs_buffer *payload);

#endif
