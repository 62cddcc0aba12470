/* The figures as one line, for a pipe. */
#ifndef EVS_LIVE_STATUS_H
#define EVS_LIVE_STATUS_H

#include "live/figures.h"

/* JSON has every figure; otherwise the line is the chief ones, as key=value. */
void evs_write_status(struct evs_buffer *out, const struct evs_figures *figures, bool is_final,
                      bool as_json);

#endif
