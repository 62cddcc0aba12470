/* Standard output and standard error. */
#ifndef EVS_CLI_CONSOLE_H
#define EVS_CLI_CONSOLE_H

#include "base/buffer.h"

bool stdout_is_terminal(void);
bool stdout_has_colour(void);

/* Writes the buffer to standard output, and empties it. A buffer that failed is an error. */
enum evs_status print_buffer(struct evs_buffer *buffer, struct evs_error *error);

/* One line on standard error. What it quotes from a log cannot steer the terminal. */
void complain(const char *format, ...) EVS_PRINTF(1, 2);
/* `path` may be NULL, and `offset` EVS_NO_OFFSET. */
void complain_of(const char *path, const struct evs_error *error);
void warn_of(const char *path, uint64_t offset, const char *format, ...) EVS_PRINTF(3, 4);
/* Likewise, for what is no fault: it has no label, and --strict ignores it. */
void inform(const char *format, ...) EVS_PRINTF(1, 2);
/* Whether there has been any warning; main() applies --strict. */
bool has_warned(void);

/* A callback for struct evs_log_options: a bar on a terminal, after the first second. */
void show_progress(void *unused, const char *activity, uint64_t done, uint64_t total);
void hide_progress(void);

#endif
