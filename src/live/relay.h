/*
 * A deep buffer between a pipe or a socket and its reader. The runtime writes 2 MB at a time with
 * the capability held, and a pipe takes 64 KB; without this, the program would wait for decoding.
 */
#ifndef EVS_LIVE_RELAY_H
#define EVS_LIVE_RELAY_H

#include <pthread.h>
#include <stdatomic.h>

#include "base/bytes.h"

#define EVS_RELAY_BYTES (16U << 20)

struct evs_relay {
    int fd; /* read this instead; it ends when the source does */

    int source, sink;
    bool awaits_writer; /* of a FIFO, which until then looks as if it had ended */
    atomic_bool ending;
    uint8_t *ring;
    size_t start, size;
    pthread_t thread;
};

/* The caller keeps `source`, and closes it after the end. `relay` must stay where it is. */
enum evs_status evs_relay_begin(struct evs_relay *relay, int source, bool awaits_writer,
                                struct evs_error *error);
/* From now on a pause of the source counts as its end. */
void evs_relay_wind_down(struct evs_relay *relay);
void evs_relay_end(struct evs_relay *relay);

#endif
