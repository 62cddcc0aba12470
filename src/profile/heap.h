/*
 * A heap profile: censuses, each of which splits the live heap into bands. See profile/profile.h.
 * Memory holds a few figures per band and per census; the values themselves are put aside.
 */
#ifndef EVS_PROFILE_HEAP_H
#define EVS_PROFILE_HEAP_H

#include "model/names/cost_centres.h"
#include "model/names/info_tables.h"
#include "profile/profile.h"

enum evs_breakdown {
    EVS_BY_UNKNOWN, /* as in a .hp file */
    EVS_BY_COST_CENTRE,
    EVS_BY_MODULE,
    EVS_BY_DESCRIPTION,
    EVS_BY_TYPE,
    EVS_BY_RETAINER,
    EVS_BY_BIOGRAPHY,
    EVS_BY_CLOSURE_TYPE,
    EVS_BY_INFO_TABLE,
    EVS_BY_ERA,
};

enum evs_band_grouping {
    EVS_UNGROUPED,
    EVS_GROUP_BY_MODULE,
    EVS_GROUP_BY_TYPE,
    EVS_GROUP_BY_CLOSURE,
    EVS_GROUP_BY_PACKAGE,
};

struct evs_census {
    uint64_t time_ns, total_bytes;
    double weight_ns; /* its part of the time axis, by the trapezoid rule */
    bool is_partial;  /* damage took some of its bands; it counts towards peaks only */
};

struct evs_band {
    const char *label; /* as in the input; for a stack of a log, its name */
    /* Another build would repeat these three. They need not be unique, and two may be NULL. */
    const char *name, *module, *location;
    struct evs_frames frames;                /* of a cost-centre stack in a log */
    const struct evs_info_table *info_table; /* NULL unless the label is an address */
    uint32_t index;                          /* in `bands` */

    uint64_t peak_bytes, peak_ns;
    uint64_t first_bytes, last_bytes;
    double mean_bytes; /* over time */
    double area_byte_seconds;
    double growth_bytes_per_second; /* the least-squares slope; NAN with one census */

    struct {
        double bytes, byte_seconds; /* summed over the censuses */
        size_t latest_census;       /* which last_bytes is from */
        struct evs_band *follower;  /* the band that came next, last time */
        uint64_t opening;           /* the census that last named the band, and where */
        uint32_t place;
        bool is_stack;
    } so_far;
};

struct evs_band_value {
    uint64_t bytes;
    uint32_t band;
};

#define EVS_HEAP_FILTERS 7

struct evs_heap_profile {
    struct evs_profile_scope scope;
    bool keeps_values; /* set it for evs_heap_replay() and evs_heap_series() */

    EVS_ARRAY(struct evs_census) censuses; /* in the window */
    EVS_ARRAY(struct evs_band *) bands;    /* in order of appearance */
    enum evs_breakdown breakdown;
    enum evs_band_grouping grouping;
    uint64_t period_ns;                    /* 0 if unknown */
    const char *filters[EVS_HEAP_FILTERS]; /* in the order of the event's fields, or NULL */
    const char *job, *date;                /* of a .hp file */
    bool was_started;                      /* the run had heap profiling on */
    bool in_mutator_time;                  /* a .hp file's clock leaves out collections */
    uint64_t censuses_outside, censuses_partial, censuses_unfinished;

    struct evs_cost_centres centres;
    struct evs_info_tables info_tables;
    struct evs_keyed labels, stacks;
    struct evs_spool values;
    struct evs_buffer encoded;
    struct {
        struct evs_census census;
        EVS_ARRAY(struct evs_band_value) values;
        struct evs_band *last_named;
        uint64_t number;
        size_t values_before_damage;
        bool is_open, is_wanted, needs_end;
    } current;
    size_t whole_count, first_whole, last_whole; /* of the censuses that are not partial */
    bool failed;
};

void evs_heap_want(struct evs_types *types);
enum evs_status evs_heap_step(void *profile, const struct evs_batch *batch,
                              struct evs_error *error);
enum evs_status evs_heap_finish(struct evs_heap_profile *profile, struct evs_error *error);
void evs_heap_free(struct evs_heap_profile *profile);

/* The finish does this; do it again after defining more info tables. */
enum evs_status evs_heap_name_bands(struct evs_heap_profile *profile, struct evs_error *error);

/* Whether the bands say what they would be grouped by. */
bool evs_heap_can_group(const struct evs_heap_profile *profile, enum evs_band_grouping grouping);
/* Sums the bands of a finished profile that kept its values. Free `groups` in any case. */
enum evs_status evs_heap_group(const struct evs_heap_profile *profile,
                               enum evs_band_grouping grouping, struct evs_heap_profile *groups,
                               struct evs_error *error);
/* As --by spells it. EVS_UNGROUPED goes with NULL, and with any name that is none. */
const char *evs_band_grouping_name(enum evs_band_grouping grouping);
enum evs_band_grouping evs_find_band_grouping(const char *name);

/* Such as "closure type" and "-hT"; NULL if unknown. */
const char *evs_breakdown_name(enum evs_breakdown breakdown);
const char *evs_breakdown_flag(enum evs_breakdown breakdown);

enum evs_band_order {
    EVS_BY_PEAK,
    EVS_BY_AREA,
    EVS_BY_GROWTH
};

/* Largest first, and ties in order of appearance. Sort a copy: `index` refers to `bands`. */
void evs_sort_bands(struct evs_band **bands, size_t count, enum evs_band_order order);
/* NULL if there is no band. */
const struct evs_band *evs_top_band(const struct evs_heap_profile *profile,
                                    enum evs_band_order order);

/* The non-zero values of one census, in the order of the input. False means out of memory. */
typedef bool evs_census_visit(void *context, size_t census, const struct evs_band_value *values,
                              size_t count);

enum evs_status evs_heap_replay(const struct evs_heap_profile *profile, evs_census_visit *visit,
                                void *context, struct evs_error *error);

/* Sets `gains[i]` in proportion to the trend of band i, from the start of `range` to its peak. */
enum evs_status evs_heap_gains(const struct evs_heap_profile *profile, struct evs_window range,
                               double *gains, struct evs_error *error);

#define EVS_NO_ROW UINT32_MAX

/*
 * Sums band i into row `rows[i]` (or EVS_NO_ROW) of `series`, which has `row_count` rows of `width`
 * points. `width` is at most the number of censuses; if less, a point is the highest of its
 * neighbouring censuses. A point is NAN where only damage makes it zero.
 */
enum evs_status evs_heap_series(const struct evs_heap_profile *profile, const uint32_t *rows,
                                size_t row_count, size_t width, double *series,
                                struct evs_error *error);

/* For readers of other formats than the eventlog. Running out of memory sets `failed`. */
void evs_census_begin(struct evs_heap_profile *profile, uint64_t time_ns);
void evs_census_add(struct evs_heap_profile *profile, struct evs_bytes label, uint64_t bytes);
void evs_census_damage(struct evs_heap_profile *profile);
void evs_census_end(struct evs_heap_profile *profile);
void evs_census_abandon(struct evs_heap_profile *profile);
/* EVS_OK unless memory has run out, or the profile has grown past its limit. */
enum evs_status evs_heap_status(const struct evs_heap_profile *profile, struct evs_error *error);

#endif
