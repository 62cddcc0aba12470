/* The runs of programs that some inputs hold, and the shifts that keep their ids apart. */
#ifndef EVS_EDIT_PLACEMENT_H
#define EVS_EDIT_PLACEMENT_H

#include "edit/ids.h"
#include "io/log.h"

/* One log of one input. */
struct evs_part {
    bool restarts; /* so it shares the shifts of the part before it */
    bool has_events, exits, has_wall_clock;
    uint64_t first_ns, last_ns;
    uint64_t origin_ns;           /* the Unix time of its time 0 */
    uint64_t ends[EVS_ID_KINDS];  /* one more than its greatest id; 0 when it has none */
    bool uses_zero[EVS_ID_KINDS]; /* as an id */
    uint64_t shifts[EVS_ID_KINDS], shift_ns;
};

/* All zero is empty; free `parts.items`. */
struct evs_placement {
    EVS_ARRAY(struct evs_part) parts;
    size_t run_count;
    uint64_t ends[EVS_ID_KINDS]; /* after shifting */
};

/* Reads one more input through, and gives its runs ids above all earlier ones. */
enum evs_status evs_placement_add(struct evs_placement *placement, struct evs_log *log,
                                  struct evs_error *error);
/* Whether each run that has events, from part `first` on, tells its wall-clock time. */
bool evs_placement_has_wall_clocks(const struct evs_placement *placement, size_t first);
/* Delays each run by how much later than the earliest it began. */
void evs_placement_align(struct evs_placement *placement);

/* Moves `*event` to its part's ids and time. Its payload may then lie in `scratch`. */
enum evs_status evs_part_shift(const struct evs_part *part, struct evs_event *event,
                               struct evs_buffer *scratch, struct evs_error *error);

#endif
