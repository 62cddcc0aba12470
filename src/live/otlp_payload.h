/* The bodies of OTLP's requests and replies, in binary Protobuf. */
#ifndef EVS_LIVE_OTLP_PAYLOAD_H
#define EVS_LIVE_OTLP_PAYLOAD_H

#include "live/otlp_settings.h"

struct evs_otlp_export {
    const evs_otlp_pairs *resource;
    const struct evs_figures *figures;
    const struct evs_figures *earlier; /* for deltas; NULL for running totals */
    uint64_t start_unix_ns, unix_ns;
};

/* The caller checks `out->failed`. */
void evs_write_otlp(struct evs_buffer *out, const struct evs_otlp_export *export);

/* Appends what a collector says in a reply: why it refused, or what it left out. Often nothing. */
void evs_describe_otlp_reply(struct evs_buffer *out, struct evs_bytes body, bool accepted);

#endif
