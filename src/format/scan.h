/* The fast path, which takes nearly every event of a sound log. */
#ifndef EVS_FORMAT_SCAN_H
#define EVS_FORMAT_SCAN_H

#include "format/cursor.h"
#include "format/yield.h"

/*
 * Advances `cursor` over ordinary events that start before `stop`: those that are in the bounds of
 * their block, and are followed in it by the head of another such. It takes only what the careful
 * path of decode.c would take, and leaves everything else to it.
 */
void evs_scan(struct evs_cursor *cursor, const struct evs_view *view, uint64_t stop,
              const struct evs_types *wanted, struct evs_yield *yield);

#endif
