/* The public reader: a pass that hands out one event at a time. */
#include <evscope/reader.h>

#include <stdlib.h>

#include "io/log.h"

struct evs_reader {
    struct evs_log *log;
    struct evs_pass *pass;
    struct evs_batch batch;
    size_t delivered;
    struct evs_error outcome; /* EVS_OK until it is final */
};

enum evs_status evs_reader_open(const char *path, enum evs_order order, unsigned jobs,
                                struct evs_reader **reader, struct evs_error *error)
{
    struct evs_query query = {.order = order};

    *reader = NULL;
    if (order != EVS_FILE_ORDER && order != EVS_TIME_ORDER)
        return evs_fail(error, EVS_INVALID, EVS_NO_OFFSET, "there is no order %d", (int)order);
    struct evs_reader *opened = calloc(1, sizeof *opened);
    if (!opened)
        return evs_out_of_memory(error);

    evs_types_add_events(&query.types);
    enum evs_status status =
        evs_log_open(path, &(struct evs_log_options){.jobs = jobs}, &opened->log, error);
    if (status == EVS_OK)
        status = evs_pass_begin(opened->log, &query, &opened->pass, error);
    if (status == EVS_OK)
        *reader = opened;
    else
        evs_reader_close(opened);
    return status;
}

enum evs_status evs_reader_next(struct evs_reader *reader, const struct evs_event **event,
                                struct evs_error *error)
{
    struct evs_error *outcome = &reader->outcome;

    if (reader->delivered == reader->batch.count && outcome->status == EVS_OK) {
        reader->delivered = 0;
        outcome->status = evs_pass_next(reader->pass, &reader->batch, outcome);
        if (outcome->status == EVS_END)
            outcome->status = evs_log_verdict(reader->log, outcome);
    }
    if (outcome->status != EVS_OK)
        return evs_copy_error(error, outcome);
    *event = &reader->batch.events[reader->delivered++];
    return EVS_OK;
}

void evs_reader_close(struct evs_reader *reader)
{
    if (!reader)
        return;
    evs_pass_end(reader->pass);
    evs_log_close(reader->log);
    free(reader);
}
