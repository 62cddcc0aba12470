/* The states and inputs of the machines, as Haskell's `show` prints them. */
#ifndef EVS_COMPAT_MACHINE_TEXT_H
#define EVS_COMPAT_MACHINE_TEXT_H

#include "compat/machine.h"
#include "compat/printer.h"

void evs_print_machine(struct evs_printer *out, struct evs_machine *machine);
/* The layout that `validate threads` alone has. */
void evs_print_machine_indexed(struct evs_printer *out, struct evs_machine *machine);
void evs_print_machine_input(struct evs_printer *out, const struct evs_machine_input *input);
/* The line of `profile` for the state that `input` is about to end, if there is one. */
void evs_print_time_in_state(struct evs_printer *out, struct evs_machine *machine,
                             const struct evs_machine_input *input);

#endif
