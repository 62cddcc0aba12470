/*
 * How a cut says when it starts. It keeps the start-up events, so it would otherwise pass for a
 * whole run. Two empty global blocks follow its header, each lasting no time, at that moment. No
 * runtime writes that, and every reader passes over it.
 */
#ifndef EVS_IO_CUT_MARK_H
#define EVS_IO_CUT_MARK_H

#include "io/log.h"
#include "io/log_writer.h"

/* Straight after the header. Writes nothing for time 0, or if the header has no usual marker. */
enum evs_status evs_write_cut_mark(struct evs_log_writer *writer, uint64_t start_ns,
                                   struct evs_error *error);

/* Sets `*start_ns`, to 0 for a log that is no cut. On a stream, this comes before any pass. */
enum evs_status evs_read_cut_mark(struct evs_log *log, uint64_t *start_ns, struct evs_error *error);

#endif
