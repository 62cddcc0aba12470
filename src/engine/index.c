#include "engine/index.h"

#include "io/index_file.h"
#include "model/segments/segments.h"

static enum evs_status ignore(void *state, const struct evs_batch *batch, struct evs_error *error)
{
    (void)state, (void)batch, (void)error;
    return EVS_OK;
}

enum evs_status evs_index_begin(struct evs_input *input, struct evs_error *error)
{
    struct evs_query everything = {.order = EVS_FILE_ORDER};
    enum evs_status status = evs_log_prepare_index(input->log, error);

    /* So that the list of chunks says which types each has. */
    evs_types_add_all(&everything.types);
    return status == EVS_OK ? evs_log_fold(input->log, &everything, ignore, NULL, error) : status;
}

enum evs_status evs_index_finish(struct evs_input *input, uint64_t checkpoint_stride,
                                 const struct evs_index_part *parts, size_t count,
                                 struct evs_output *output, struct evs_error *error)
{
    struct evs_model model;
    enum evs_status status = EVS_OK;

    evs_model_init(&model);
    model.makes_checkpoints = true;
    model.checkpoint_stride = checkpoint_stride;
    if (evs_log_checkpoints(input->log)->all.count == 0)
        status = evs_model_read(&model, input->log, error);
    evs_model_free(&model);
    return status == EVS_OK ? evs_log_write_index(input->log, parts, count, output, error) : status;
}
