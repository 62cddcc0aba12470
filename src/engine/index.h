/* Making the index of a log. io/index_file.h has its format. */
#ifndef EVS_ENGINE_INDEX_H
#define EVS_ENGINE_INDEX_H

#include "input/input.h"
#include "io/output_file.h"

struct evs_index_part;

/*
 * Between these two, the caller may read the log and make parts to add. The input must have been
 * opened to ignore any index. `checkpoint_stride` is as in the model.
 */
enum evs_status evs_index_begin(struct evs_input *input, struct evs_error *error);
enum evs_status evs_index_finish(struct evs_input *input, uint64_t checkpoint_stride,
                                 const struct evs_index_part *parts, size_t count,
                                 struct evs_output *output, struct evs_error *error);

#endif
