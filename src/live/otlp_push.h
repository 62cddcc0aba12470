/* A thread that pushes the board's figures to a collector over OTLP/HTTP, with libcurl. */
#ifndef EVS_LIVE_OTLP_PUSH_H
#define EVS_LIVE_OTLP_PUSH_H

#include "live/board.h"

struct evs_pusher;

/*
 * `endpoint` overrides the environment's, and may be NULL. `*pusher` is NULL after EVS_OK if the
 * environment turns metrics off.
 */
enum evs_status evs_pusher_start(const char *endpoint, struct evs_board *board,
                                 struct evs_pusher **pusher, struct evs_error *error);
/* Pushes the figures a last time, within the timeout of one request. Accepts NULL. */
void evs_pusher_finish(struct evs_pusher *pusher);
/* As that, with no last push. */
void evs_pusher_abandon(struct evs_pusher *pusher);

#endif
