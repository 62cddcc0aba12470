/* The one program that `run` starts, with our input, output, signals and end as its own. */
#ifndef EVS_CLI_CHILD_H
#define EVS_CLI_CHILD_H

#include <stdbool.h>

/*
 * `arguments` ends with NULL. Returns 0 or an errno value. Until the child ends, a signal that
 * another process sends us goes to it; but SIGUSR1 goes to `on_usr1`, unless that is NULL.
 */
int child_start(const char *const *arguments, void (*on_usr1)(void));

/* False if it still runs, which it never does after a wait. `*status` is as from waitpid(). */
bool child_has_ended(bool waits, int *status);

/* Returns the child's exit code; if a signal killed it, the same one kills us. */
int child_exit_code(int status);

#endif
