/* Saying what an input is when it is no eventlog. */
#ifndef EVS_FORMAT_SNIFF_H
#define EVS_FORMAT_SNIFF_H

#include <evscope/status.h>

#define EVS_SNIFF_BYTES 1024

/* `start` is at least EVS_SNIFF_BYTES of the input, or all of it. Always returns a failure. */
enum evs_status evs_refuse_input(struct evs_bytes start, struct evs_error *error);

#endif
