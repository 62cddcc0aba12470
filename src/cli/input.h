/* A log named on the command line, with the window and filters given there. */
#ifndef EVS_CLI_INPUT_H
#define EVS_CLI_INPUT_H

#include "analysis/filter.h"
#include "cli/command.h"

struct input {
    const char *path;
    struct evs_log *log;
    struct evs_filter filter; /* with markers resolved to times */
    struct evs_error error;   /* for the command's own calls */
};

/* On failure it has said why, and there is nothing to close. */
bool input_open(struct input *input, const struct invocation *call, const char *path);

/*
 * Warns, once, of any damage that the passes met; reports `input->error` unless `status` is EVS_OK;
 * and frees the input.
 */
enum exit_code input_close(struct input *input, enum evs_status status);

#endif
