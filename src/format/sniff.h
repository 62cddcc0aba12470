/* Saying what an input is when it is no eventlog. */
#ifndef EVS_FORMAT_SNIFF_H
#define EVS_FORMAT_SNIFF_H

#include <stdbool.h>

#include <evscope/status.h>

#define EVS_SNIFF_BYTES 1024
#define EVS_INDEX_MAGIC "evscope index\n" /* see io/index_file.h */

/* `start` is at least EVS_SNIFF_BYTES of the input, or all of it. Always returns a failure. */
enum evs_status evs_refuse_input(struct evs_bytes start, struct evs_error *error);

/* An eventlog in any state, a runtime's profile, or an archive that could hold one. */
bool evs_may_be_recording(struct evs_bytes start);
/* Whether bytes that start with no header could come from the middle of a log. */
bool evs_may_be_events(struct evs_bytes bytes);

#endif
