#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/console.h"
#include "cli/options.h"
#include "cli/viewer.h"
#include "report/server.h"

#define BUDGET_BYTES 50000000U /* bounds names and tables, as a page's size does */

#ifdef __APPLE__
#define OPENER "open"
#else
#define OPENER "xdg-open"
#endif

extern char **environ;

static bool has_desktop(void)
{
    return strcmp(OPENER, "open") == 0 || getenv("DISPLAY") || getenv("WAYLAND_DISPLAY");
}

/* In a process group of its own, so that the Ctrl-C that ends us does not close it. */
static void open_browser(char *address)
{
    char *chosen = getenv("BROWSER");
    bool has_choice = chosen && chosen[0] != '\0';
    char *words[] = {has_choice ? chosen : OPENER, address, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    pid_t child;

    if ((!has_choice && !has_desktop()) || posix_spawn_file_actions_init(&actions) != 0)
        return;
    if (posix_spawnattr_init(&attributes) == 0) {
        for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
            posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
        if (posix_spawnp(&child, words[0], &actions, &attributes, words, environ) != 0)
            warn_of(words[0], EVS_NO_OFFSET,
                    "cannot start it; open the address yourself, or set BROWSER");
        posix_spawnattr_destroy(&attributes);
    }
    posix_spawn_file_actions_destroy(&actions);
}

static enum evs_status announce(struct evs_view_server *server, const struct invocation *call,
                                struct evs_error *error)
{
    struct evs_buffer line = {0};

    evs_buffer_printf(&line, "%s\n", server->address);
    enum evs_status status = print_buffer(&line, error);
    evs_buffer_free(&line);
    if (status == EVS_OK && !option_given(call, OPTION_NO_BROWSER))
        open_browser(server->address);
    return status;
}

static volatile sig_atomic_t interrupted;

static void note_interrupt(int signal_number)
{
    interrupted = signal_number;
}

/* The log's workers may take the signal, so it is looked for, not waited for. */
static void serve(struct evs_view_server *server, const struct evs_report *report)
{
    struct sigaction action = {.sa_handler = note_interrupt, .sa_flags = SA_RESETHAND};

    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    evs_view_publish(server, report);
    hide_progress();
    if (isatty(STDERR_FILENO))
        fputs("Ready. Ctrl-C stops the server.\n", stderr);
    while (!interrupted)
        sleep(1);
}

static enum exit_code run(const struct invocation *call)
{
    struct evs_view_server server = {0};
    struct evs_report report = {0};
    struct evs_bytes viewer;
    struct input input;
    uint64_t port = 0;

    if (!option_number(call, OPTION_PORT, 0, UINT16_MAX, &port) || !find_viewer(&viewer) ||
        !open_report(&report, &input, call, BUDGET_BYTES))
        return EXIT_COULD_NOT;
    enum evs_status status = evs_view_start(&server, viewer, (uint16_t)port, &input.error);
    if (status == EVS_OK)
        status = announce(&server, call, &input.error);
    if (status == EVS_OK && input.log)
        evs_view_follow(&server, input.log);
    if (status == EVS_OK)
        status = index_report(&report, &input, call);
    if (status == EVS_OK)
        serve(&server, &report);
    evs_view_stop(&server);
    evs_report_free(&report);
    return input_close(&input, status);
}

const struct command view_command = {
    .name = "view",
    .group = GROUP_EXPLAIN,
    .operands = "LOG",
    .summary = "Open the viewer in a browser, down to single events in any log",
    .details = "Serves the viewer on 127.0.0.1 until Ctrl-C, at an address with a random token,\n"
               "which it prints and opens ($BROWSER chooses with what). Its index is a nameless\n"
               "file in $TMPDIR. LOG may also be a .hp or .ticky file.\n",
    .examples = "  evscope view server.eventlog\n"
                "  evscope view --no-browser --port 8080 huge.eventlog    # then ssh -L 8080:...\n",
    .options = OPTIONS(VIEWER_OPTIONS, OPTION_PORT, OPTION_NO_BROWSER),
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
