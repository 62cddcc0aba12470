/*
 * For logs so disordered that a sweep would hold too many chunks at once. Groups of chunks that do
 * fit are swept into sorted runs in a temporary file, round after round, until the rest fits.
 */
#ifndef EVS_IO_SPILL_H
#define EVS_IO_SPILL_H

#include "io/log.h"

/* Leaves the log's index sorted, and such that a sweep of it holds at most about the budget. */
enum evs_status evs_fit_index(struct evs_log *log, uint64_t budget_bytes, struct evs_error *error);

#endif
