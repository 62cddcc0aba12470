/* A capability's running totals of sparks, for the folds that read them without the model. */
#ifndef EVS_ANALYSIS_SPARK_COUNTERS_H
#define EVS_ANALYSIS_SPARK_COUNTERS_H

#include "format/fields.h"
#include "model/observer.h"

/* By evs_spark_fate. */
struct evs_spark_totals {
    uint64_t of[EVS_SPARK_FATE_COUNT];
};

/* Moves `last` on to an EVS_SPARK_COUNTERS, and adds what is new to `sums`, which may be NULL. */
static inline void evs_spark_totals_advance(struct evs_spark_totals *last,
                                            const struct evs_event *event, uint64_t *sums)
{
    struct evs_spark_counters fields = evs_as_spark_counters(event);
    const uint64_t now[EVS_SPARK_FATE_COUNT] = {fields.created,    fields.dud,
                                                fields.overflowed, fields.converted,
                                                fields.collected,  fields.fizzled};

    for (size_t fate = 0; fate < EVS_SPARK_FATE_COUNT; fate++) {
        if (now[fate] <= last->of[fate])
            continue;
        if (sums)
            sums[fate] += now[fate] - last->of[fate];
        last->of[fate] = now[fate];
    }
}

#endif
