/*
 * A small HTTP server for GET and HEAD, on libmicrohttpd, which is loaded when one starts.
 * It has one thread of its own, on which the handler answers one request at a time.
 * Clients that stall, however many, do not keep a new one out.
 */
#ifndef EVS_OS_HTTP_SERVER_H
#define EVS_OS_HTTP_SERVER_H

#include "base/buffer.h"

struct evs_http_request {
    const char *path; /* decoded, and without the query */
    struct evs_http_server *server;
    void *connection;
};

/* It begins as an empty 404. A body that failed is sent as a 500. */
struct evs_http_response {
    unsigned status;
    const char *content_type; /* static; NULL is plain text */
    struct evs_buffer body;
};

struct evs_http_options {
    /*
     * A numeric IPv4 or IPv6 address; NULL is 127.0.0.1. On loopback, a request whose Host is not
     * localhost or a loopback address gets 403, so that no web page reaches it by rebinding a name.
     */
    const char *address;
    uint16_t port; /* 0: any free one */
    void (*handle)(void *context, const struct evs_http_request *request,
                   struct evs_http_response *response);
    void *context;
};

struct evs_http_server;

/* EVS_OK; EVS_INVALID for a bad address; or EVS_SYSTEM. The options are copied. */
enum evs_status evs_http_start(const struct evs_http_options *options,
                               struct evs_http_server **server, struct evs_error *error);
uint16_t evs_http_port(const struct evs_http_server *server);
/* Waits for the request in hand. Accepts NULL. */
void evs_http_stop(struct evs_http_server *server);

/* Appends "?" and the query, if there is one, with "%", "&", "=" and "+" escaped. */
void evs_http_query(const struct evs_http_request *request, struct evs_buffer *out);
/* Whether the client has hung up, so that nobody waits for the answer. */
bool evs_http_is_abandoned(const struct evs_http_request *request);

#endif
