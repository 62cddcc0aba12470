/* OpenTelemetry's standard environment variables, as far as they bear on pushing metrics. */
#ifndef EVS_LIVE_OTLP_SETTINGS_H
#define EVS_LIVE_OTLP_SETTINGS_H

#include "base/arena.h"
#include "live/board.h"

struct evs_otlp_pair {
    const char *key, *value;
};

typedef EVS_ARRAY(struct evs_otlp_pair) evs_otlp_pairs;

struct evs_otlp_settings {
    bool disabled; /* and then nothing else is set */
    const char *url;
    evs_otlp_pairs headers, resource;
    const char *certificate, *client_certificate, *client_key; /* paths, or NULL */
    uint64_t interval_ms;
    uint64_t request_timeout_ms, export_timeout_ms; /* of one attempt, and of all; 0 for none */
    bool gzip, delta;
    struct evs_arena arena;
};

/*
 * `endpoint` is a base URL that overrides the variables, or NULL. A value that the specification
 * says to ignore gets a warning on the board. Free the settings even after a failure.
 */
enum evs_status evs_otlp_settings_read(struct evs_otlp_settings *settings, const char *endpoint,
                                       struct evs_board *board, struct evs_error *error);
void evs_otlp_settings_free(struct evs_otlp_settings *settings);

/* NULL if it is not there. */
struct evs_otlp_pair *evs_otlp_pairs_find(const evs_otlp_pairs *pairs, const char *key);

#endif
