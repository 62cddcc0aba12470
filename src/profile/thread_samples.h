/*
 * Samples of the stacks of Haskell threads, from a build without -prof. They are kept until the log
 * has been read, since names, labels and spans may come later, and then become a profile's ticks.
 */
#ifndef EVS_PROFILE_THREAD_SAMPLES_H
#define EVS_PROFILE_THREAD_SAMPLES_H

#include "filter/filter.h"
#include "model/model.h"
#include "model/names/cost_centres.h"
#include "model/names/info_tables.h"

/* Only the first three members are known of a cost-centre tick. */
struct evs_time_sample {
    uint64_t time_ns;
    uint32_t cap, stack; /* an index in the profile's `stacks` */
    uint32_t thread;     /* 0 for none */
    uint32_t number;     /* in the order of the log */
    bool in_chosen_span, is_piece;
    const char *label, *span; /* may be NULL; the span is the innermost */
};

/* A place in the source, and the samples that found it running or waiting for a call. */
struct evs_time_place {
    struct evs_cost_centre *centre;
    const char *location; /* may be NULL */
    uint64_t self_ticks, calling_ticks;
};

/* All zero takes every sample. */
struct evs_sample_choice {
    const struct evs_filter *filter; /* for its threads */
    struct evs_bytes label, span;    /* a part of each */
    bool innermost_first;            /* ghc-stack-profiler is taken for 0.1 or 0.2 if in doubt */
};

/* Of the chosen samples of `run --sample`: how many found what. */
struct evs_sample_census {
    uint64_t haskell, foreign, collector, scheduler;
    /* Of those in Haskell: stacks that are not whole, and what is known of the running code. */
    uint64_t deeper, lost;
    uint64_t located, nameless, stripped;
};

/* All zero is empty. */
struct evs_thread_samples {
    struct evs_sample_choice choice;
    EVS_ARRAY(struct evs_time_sample) all; /* once finished, those chosen, in time order */
    EVS_ARRAY(struct evs_time_place *) places;
    bool order_is_guessed;
    bool may_lack_spans; /* the log starts midway */
    bool are_ours;       /* of `run --sample`, so that any of ghc-stack-profiler are left out */
    struct evs_sample_census census;

    /* Until then, a sample's `stack` is an index here. */
    EVS_ARRAY(struct evs_raw_stack *) raw_stacks;
    struct evs_keyed raw_by_bytes, definitions, places_by_key, texts;
    struct evs_info_tables info_tables;
    struct evs_spool labels;
    uint8_t layout, protocol; /* of ghc-stack-profiler */
    const struct evs_model *model;
    uint32_t first_part, last_part; /* the logs of the input that the samples are from */
    struct evs_time_sample **by_thread;
    bool failed; /* out of memory */
};

/* Its key is the frames as the log has them. */
struct evs_raw_stack {
    uint64_t ticks;
    struct evs_time_stack *resolved;
    uint32_t index;
};

struct evs_time_profile;

/* Has the model tell spans and collections. Its pass comes between the fold and the finish. */
void evs_thread_samples_observe(struct evs_thread_samples *samples, struct evs_model *model);
enum evs_status evs_thread_samples_finish(struct evs_time_profile *profile,
                                          struct evs_error *error);
size_t evs_thread_samples_bytes(const struct evs_thread_samples *samples);
void evs_thread_samples_free(struct evs_thread_samples *samples);

/* For the readers of each kind of sample. Running out of memory sets `failed`, and gives NULL. */
struct evs_raw_stack *evs_raw_stack(struct evs_thread_samples *samples, struct evs_bytes frames);
void evs_define_for_samples(struct evs_thread_samples *samples, uint64_t kind, uint64_t id,
                            struct evs_bytes bytes);
/* Empty if there is none. */
struct evs_bytes evs_sample_definition(const struct evs_thread_samples *samples, uint64_t kind,
                                       uint64_t id);

/* What one frame is called. Any but `name` may be empty. */
struct evs_frame_name {
    struct evs_bytes name, module, location;
};

typedef void evs_frame_visit(void *context, const struct evs_frame_name *frame);

#endif
