#include "os/http_server.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <microhttpd.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "os/dynamic.h"

#define IDLE_SECONDS 60U
#define MOST_CONNECTIONS 256U
#define MOST_CLOSING 32U /* that have been told to go, and that libmicrohttpd has yet to close */

#define FUNCTIONS(X)                                                                               \
    X(MHD_start_daemon)                                                                            \
    X(MHD_stop_daemon)                                                                             \
    X(MHD_get_connection_info)                                                                     \
    X(MHD_get_connection_values)                                                                   \
    X(MHD_lookup_connection_value)                                                                 \
    X(MHD_create_response_from_buffer)                                                             \
    X(MHD_add_response_header)                                                                     \
    X(MHD_queue_response)                                                                          \
    X(MHD_destroy_response)

struct evs_http_server {
    FUNCTIONS(EVS_DYNAMIC_MEMBER)
    struct evs_http_options options;
    struct MHD_Daemon *daemon;
    uint16_t port;
    bool on_loopback;
    /* In the order of their arrival or their last whole request. */
    struct MHD_Connection *clients[MOST_CONNECTIONS];
    size_t client_count, most_clients;
};

union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

static bool parse_address(const char *text, uint16_t port, union address *address)
{
    *address = (union address){.v6 = {.sin6_family = AF_INET6, .sin6_port = htons(port)}};
    if (inet_pton(AF_INET6, text, &address->v6.sin6_addr) == 1)
        return true;
    address->v4 = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons(port)};
    return inet_pton(AF_INET, text, &address->v4.sin_addr) == 1;
}

static bool is_loopback(const union address *address)
{
    if (address->any.sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr);
    return ntohl(address->v4.sin_addr.s_addr) >> 24 == 127;
}

/* Any port will do, since a tunnel may have changed it. */
static bool names_loopback(const char *host)
{
    char name[INET6_ADDRSTRLEN] = "";
    union address address;

    if (!host)
        return false;
    bool bracketed = host[0] == '[';
    size_t size = strcspn(host + bracketed, bracketed ? "]" : ":");
    if (size >= sizeof name)
        return false;
    memcpy(name, host + bracketed, size);
    return strcasecmp(name, "localhost") == 0 ||
           (parse_address(name, 0, &address) && is_loopback(&address));
}

static void append_escaped(struct evs_buffer *out, const char *text)
{
    for (; text && *text; text++)
        evs_buffer_printf(out, strchr("%&=+", *text) ? "%%%02x" : "%c", *text);
}

static enum MHD_Result append_argument(void *out, enum MHD_ValueKind kind, const char *name,
                                       const char *value)
{
    (void)kind;
    evs_buffer_puts(out, "&");
    append_escaped(out, name);
    evs_buffer_puts(out, "=");
    append_escaped(out, value);
    return MHD_YES;
}

void evs_http_query(const struct evs_http_request *request, struct evs_buffer *out)
{
    size_t start = out->size;

    request->server->MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND,
                                               append_argument, out);
    if (out->size > start)
        out->data[start] = '?';
}

bool evs_http_is_abandoned(const struct evs_http_request *request)
{
    const union MHD_ConnectionInfo *info = request->server->MHD_get_connection_info(
        request->connection, MHD_CONNECTION_INFO_CONNECTION_FD);
    char next;

    /* The socket does not block. */
    return recv(info->connect_fd, &next, 1, MSG_PEEK) == 0;
}

/* NULL if absent. */
static const char *header_of(const struct evs_http_request *request, const char *name)
{
    return request->server->MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

static enum MHD_Result reply(const struct evs_http_request *request,
                             const struct evs_http_response *response)
{
    const struct evs_http_server *server = request->server;
    const char *type = response->content_type;
    const char *const headers[][2] = {
        {"Content-Type", type ? type : "text/plain; charset=utf-8"},
        {"X-Content-Type-Options", "nosniff"},
        {"Cache-Control", "no-store"},
        {"Referrer-Policy", "no-referrer"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
    };
    bool failed = response->body.failed;
    struct MHD_Response *made = server->MHD_create_response_from_buffer(
        failed ? 0 : response->body.size, response->body.data, MHD_RESPMEM_MUST_COPY);
    enum MHD_Result result = made ? MHD_YES : MHD_NO;

    for (size_t i = 0; result == MHD_YES && i < EVS_COUNT_OF(headers); i++)
        result = server->MHD_add_response_header(made, headers[i][0], headers[i][1]);
    if (result == MHD_YES)
        result =
            server->MHD_queue_response(request->connection, failed ? 500 : response->status, made);
    if (made)
        server->MHD_destroy_response(made);
    return result;
}

/* False if it has been sent away already. */
static bool forget_client(struct evs_http_server *server, const struct MHD_Connection *client)
{
    size_t kept = 0, count = server->client_count;

    for (size_t i = 0; i < count; i++)
        if (server->clients[i] != client)
            server->clients[kept++] = server->clients[i];
    server->client_count = kept;
    return kept < count;
}

/*
 * At its limit, libmicrohttpd takes nobody new, and a client that trickles bytes never times out.
 * So the one that has gone longest without a whole request makes room.
 */
static void admit_client(struct evs_http_server *server, struct MHD_Connection *client)
{
    if (server->client_count == server->most_clients) {
        const union MHD_ConnectionInfo *oldest =
            server->MHD_get_connection_info(server->clients[0], MHD_CONNECTION_INFO_CONNECTION_FD);
        shutdown(oldest->connect_fd, SHUT_RDWR);
        forget_client(server, server->clients[0]);
    }
    server->clients[server->client_count++] = client;
}

static void note_connection(void *server, struct MHD_Connection *client, void **unused,
                            enum MHD_ConnectionNotificationCode change)
{
    (void)unused;
    if (change == MHD_CONNECTION_NOTIFY_STARTED)
        admit_client(server, client);
    else
        forget_client(server, client);
}

/* NOLINTBEGIN(readability-non-const-parameter): libmicrohttpd sets the signature */
static enum MHD_Result answer(void *context, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *upload,
                              size_t *upload_size, void **state)
{
    struct evs_http_server *server = context;
    struct evs_http_request request = {path, server, connection};
    struct evs_http_response response = {.status = 404};
    bool reads = strcmp(method, "GET") == 0 || strcmp(method, "HEAD") == 0;

    (void)version;
    (void)upload;
    /* The first call has only the headers; an answer to it would close the connection. */
    if (reads && (!*state || *upload_size > 0)) {
        *state = server;
        *upload_size = 0;
        return MHD_YES;
    }
    if (forget_client(server, connection))
        admit_client(server, connection);
    if (!reads) {
        response.status = 405;
    } else if (server->on_loopback && !names_loopback(header_of(&request, "Host"))) {
        response.status = 403;
        evs_buffer_puts(&response.body, "Ask for this server as localhost or 127.0.0.1.\n");
    } else {
        server->options.handle(server->options.context, &request, &response);
    }
    enum MHD_Result result = reply(&request, &response);
    evs_buffer_free(&response.body);
    return result;
}
/* NOLINTEND(readability-non-const-parameter) */

/* We bind it ourselves, to be able to say why that failed. */
static enum evs_status listen_at(struct evs_http_server *server, int *fd, struct evs_error *error)
{
    const char *text = server->options.address ? server->options.address : "127.0.0.1";
    union address address;
    int on = 1;

    if (!parse_address(text, server->options.port, &address))
        return evs_fail(error, EVS_INVALID, EVS_NO_OFFSET,
                        "\"%s\" is no numeric address, such as 127.0.0.1 or ::1", text);
    bool is_v6 = address.any.sa_family == AF_INET6;
    socklen_t size = is_v6 ? sizeof address.v6 : sizeof address.v4;

    server->on_loopback = is_loopback(&address);
    *fd = socket(address.any.sa_family, SOCK_STREAM, 0);
    if (*fd < 0 || fcntl(*fd, F_SETFD, FD_CLOEXEC) != 0 ||
        setsockopt(*fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
        bind(*fd, &address.any, size) != 0 || listen(*fd, SOMAXCONN) != 0 ||
        getsockname(*fd, &address.any, &size) != 0)
        return evs_fail_system(error, errno, "cannot listen on port %u of %s", server->options.port,
                               text);
    server->port = ntohs(is_v6 ? address.v6.sin6_port : address.v4.sin_port);
    return EVS_OK;
}

/* The thread starts with every signal blocked: they are the caller's, and SIGPIPE is nobody's. */
static void start_thread(struct evs_http_server *server, int fd)
{
    /* Half of the descriptors stay free for the program's own work. */
    unsigned limit = evs_min(MOST_CONNECTIONS + MOST_CLOSING, (uint64_t)sysconf(_SC_OPEN_MAX) / 2);
    sigset_t all, before;

    server->most_clients = limit - evs_min(MOST_CLOSING, limit / 2);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    server->daemon = server->MHD_start_daemon(
        MHD_USE_AUTO_INTERNAL_THREAD, 0, NULL, NULL, answer, server, MHD_OPTION_LISTEN_SOCKET, fd,
        MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, MHD_OPTION_CONNECTION_LIMIT, limit,
        MHD_OPTION_NOTIFY_CONNECTION, note_connection, server, MHD_OPTION_END);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static enum evs_status start(struct evs_http_server *server, int *fd, struct evs_error *error)
{
#define SYMBOL(name) EVS_SYMBOL(name, &server->name),
    const struct evs_symbol symbols[] = {FUNCTIONS(SYMBOL)};
    enum evs_status status =
        evs_load_library(EVS_LIBRARY("microhttpd", 12), symbols, EVS_COUNT_OF(symbols), error);

    if (status == EVS_OK)
        status = listen_at(server, fd, error);
    if (status != EVS_OK)
        return status;
    start_thread(server, *fd);
    if (!server->daemon)
        return evs_fail(error, EVS_SYSTEM, EVS_NO_OFFSET, "cannot start the HTTP server");
    return EVS_OK;
}

enum evs_status evs_http_start(const struct evs_http_options *options,
                               struct evs_http_server **server, struct evs_error *error)
{
    int fd = -1;

    *server = calloc(1, sizeof **server);
    if (!*server)
        return evs_out_of_memory(error);
    (*server)->options = *options;

    enum evs_status status = start(*server, &fd, error);
    if (status != EVS_OK) {
        if (fd >= 0)
            close(fd);
        free(*server);
        *server = NULL;
    }
    return status;
}

uint16_t evs_http_port(const struct evs_http_server *server)
{
    return server->port;
}

void evs_http_stop(struct evs_http_server *server)
{
    if (server)
        server->MHD_stop_daemon(server->daemon);
    free(server);
}
