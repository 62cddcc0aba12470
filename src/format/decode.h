/*
 * Bytes to events. The decoder is a function of a cursor and the bytes after it: it does no I/O and
 * keeps no state of its own, so any stretch can be decoded again, on any thread.
 */
#ifndef EVS_FORMAT_DECODE_H
#define EVS_FORMAT_DECODE_H

#include "format/cursor.h"
#include "format/yield.h"

/*
 * Appends to `yield` what starts before `stop`. Returns there, or earlier when the phase becomes
 * EVS_AT_HEADER or EVS_FINISHED, when the view is starved, or when `yield` fails.
 */
void evs_decode(struct evs_cursor *cursor, struct evs_view *view, uint64_t stop,
                const struct evs_types *wanted, struct evs_yield *yield);

/*
 * Moves past EVS_AT_HEADER. An unreadable first header is an error; a later one is damage.
 * EVS_NEED_MORE leaves the cursor alone and the view starved.
 */
enum evs_status evs_enter_log(struct evs_cursor *cursor, struct evs_view *view,
                              struct evs_headers *headers, struct evs_error *error);

#endif
