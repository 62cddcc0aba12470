/* The help texts, made from the tables of commands and options. */
#ifndef EVS_CLI_HELP_H
#define EVS_CLI_HELP_H

#include "cli/command.h"

void write_overview(struct evs_buffer *out);
void write_command_help(struct evs_buffer *out, const struct command *command);

#endif
