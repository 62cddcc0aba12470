/*
 * The events of a log that is still being written, in file order: a growing file, a FIFO or a
 * socket. The log may be empty at first, or stop inside its header. It cannot be compressed.
 */
#ifndef EVS_IO_FOLLOW_H
#define EVS_IO_FOLLOW_H

#include "format/feed.h"

struct evs_follower {
    int fd;
    bool is_file;   /* so it has no end */
    bool restarted; /* the last call found the file truncated, and went back to its start */
    bool holds_back;
    struct evs_feed feed;
    struct evs_headers headers;
};

/* The caller keeps `fd`, and closes it. A socket or a FIFO must be connected to its writer. */
enum evs_status evs_follow_begin(struct evs_follower *follower, int fd, struct evs_error *error);

/*
 * Replaces `follower->feed.yield` with the next events and damage, of which there may be none.
 * The decoder holds an event back until it has seen the next; when nothing has come for `wait_ms`,
 * a complete event is delivered without that evidence.
 *
 * Returns EVS_OK; EVS_NEED_MORE after such a wait, if there is nothing to deliver; EVS_END once a
 * FIFO or a socket has closed; or a failure.
 */
enum evs_status evs_follow_next(struct evs_follower *follower, const struct evs_types *wanted,
                                int wait_ms, struct evs_error *error);

void evs_follow_end(struct evs_follower *follower);

#endif
