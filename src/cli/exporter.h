/* What `export` and `sql` share: a job made from the command line, and its warnings. */
#ifndef EVS_CLI_EXPORTER_H
#define EVS_CLI_EXPORTER_H

#include "cli/input.h"
#include "export/export.h"

#define EXPORTER_OPTIONS                                                                           \
    FILTER_OPTIONS, OPTION_MATCH, OPTION_SPAN_START, OPTION_SPAN_STOP, OPTION_RUN

/* Opens the first operand. On failure it has said why, and there is nothing to close. */
bool exporter_open(struct evs_export *job, struct input *input, const struct invocation *call);
/* Finishes the job, and says what would have filled each of `tables` that stayed empty. */
enum evs_status exporter_finish(struct evs_export *job, struct input *input,
                                const struct invocation *call, unsigned tables);

#endif
