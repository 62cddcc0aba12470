/* Printing the events of an input, a line each, as `show` and `inc` do. */
#ifndef EVS_CLI_LISTER_H
#define EVS_CLI_LISTER_H

#include "cli/input.h"
#include "compat/listing.h"

struct evs_listing_style listing_style(const struct invocation *call);

/* Prints the events that pass the input's filter. */
enum evs_status list_input(struct input *input, enum evs_order order,
                           const struct evs_listing_style *style);

/* Prints the events of an uncompressed log as they are written. Only a pipe comes to an end. */
enum exit_code list_as_it_grows(const struct invocation *call, const char *path,
                                const struct evs_listing_style *style);

#endif
