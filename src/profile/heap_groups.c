/* Adding up the bands of a heap profile by module, type, closure type or package. */
#include <stdlib.h>

#include "base/words.h"
#include "profile/heap.h"

#define UNKNOWN "(unknown)"
#define OF_THE_RUNTIME "(runtime)"

static const char *const names[] = {
    [EVS_GROUP_BY_MODULE] = "module",
    [EVS_GROUP_BY_TYPE] = "type",
    [EVS_GROUP_BY_CLOSURE] = "closure",
    [EVS_GROUP_BY_PACKAGE] = "package",
};

const char *evs_band_grouping_name(enum evs_band_grouping grouping)
{
    return names[grouping];
}

enum evs_band_grouping evs_find_band_grouping(const char *name)
{
    for (size_t i = EVS_UNGROUPED + 1; name && i < EVS_COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0)
            return i;
    return EVS_UNGROUPED;
}

/* Under -hT a band that is no constructor goes by its closure type. */
static const char *closure_type_of(const struct evs_heap_profile *profile,
                                   const struct evs_band *band)
{
    if (band->info_table)
        return band->info_table->closure_type;
    if (profile->breakdown != EVS_BY_CLOSURE_TYPE && profile->breakdown != EVS_BY_UNKNOWN)
        return NULL;
    if (evs_is_closure_type(band->name))
        return band->name;
    return evs_name_parts(band->name).package.size > 0 ? "CONSTR" : NULL;
}

/* "THUNK_1_0" and "THUNK_2_0" differ only in size. NULL for what is no closure of any module. */
static const char *family_of(const char *closure_type)
{
    static const char *const families[] = {"CONSTR", "FUN", "THUNK"};

    for (size_t i = 0; closure_type && i < EVS_COUNT_OF(families); i++)
        if (evs_after(closure_type, families[i]))
            return families[i];
    return NULL;
}

/* Empty if the profile does not say. */
static struct evs_bytes group_of(const struct evs_heap_profile *profile,
                                 const struct evs_band *band, enum evs_band_grouping grouping)
{
    const char *closure_type = closure_type_of(profile, band), *family = family_of(closure_type);
    struct evs_name_parts parts = evs_name_parts(band->name);
    struct evs_bytes kind = evs_bytes_or_none(family ? family : closure_type);
    struct evs_bytes module = band->module ? evs_bytes_of(band->module) : parts.module;

    if (grouping == EVS_GROUP_BY_CLOSURE)
        return kind;
    if (grouping == EVS_GROUP_BY_TYPE && band->info_table && band->info_table->type)
        return evs_bytes_of(band->info_table->type);
    if (grouping == EVS_GROUP_BY_TYPE) /* a constructor or a closure type stands in for it */
        return profile->breakdown == EVS_BY_TYPE || parts.package.size > 0
                   ? evs_bytes_of(band->name)
                   : kind;
    bool is_runtimes_constructor =
        band->info_table && module.size == 0 && family && strcmp(family, "CONSTR") == 0;
    if ((closure_type && !family) || is_runtimes_constructor)
        return evs_bytes_of(OF_THE_RUNTIME);
    if (grouping == EVS_GROUP_BY_MODULE)
        return module;
    return evs_bytes_equal(module, evs_bytes_of("Main")) ? evs_bytes_of("main") : parts.package;
}

bool evs_heap_can_group(const struct evs_heap_profile *profile, enum evs_band_grouping grouping)
{
    for (size_t i = 0; i < profile->bands.count; i++)
        if (group_of(profile, profile->bands.items[i], grouping).size > 0)
            return true;
    return profile->bands.count == 0;
}

struct regrouping {
    const struct evs_heap_profile *bands;
    struct evs_heap_profile groups;
    struct evs_bytes *labels; /* by band */
};

static bool add_census(void *context, size_t index, const struct evs_band_value *values,
                       size_t count)
{
    struct regrouping *regrouping = context;
    const struct evs_census *census = &regrouping->bands->censuses.items[index];

    evs_census_begin(&regrouping->groups, census->time_ns);
    if (census->is_partial)
        evs_census_damage(&regrouping->groups);
    for (size_t i = 0; i < count; i++)
        evs_census_add(&regrouping->groups, regrouping->labels[values[i].band], values[i].bytes);
    evs_census_end(&regrouping->groups);
    return !regrouping->groups.failed;
}

static const char *keep(struct evs_heap_profile *groups, const char *text)
{
    const char *kept = text ? evs_arena_copy(&groups->labels.arena, text, strlen(text)) : NULL;

    groups->failed |= text && !kept;
    return kept;
}

static void copy_settings(struct evs_heap_profile *groups, const struct evs_heap_profile *bands)
{
    groups->breakdown = bands->breakdown;
    groups->period_ns = bands->period_ns;
    groups->job = keep(groups, bands->job);
    groups->date = keep(groups, bands->date);
    for (size_t i = 0; i < EVS_HEAP_FILTERS; i++)
        groups->filters[i] = keep(groups, bands->filters[i]);
    groups->in_mutator_time = bands->in_mutator_time;
    groups->censuses_outside = bands->censuses_outside;
    groups->censuses_unfinished = bands->censuses_unfinished;
}

enum evs_status evs_heap_group(const struct evs_heap_profile *profile,
                               enum evs_band_grouping grouping, struct evs_heap_profile *groups,
                               struct evs_error *error)
{
    struct regrouping regrouping = {
        profile,
        {.scope = profile->scope, .keeps_values = true, .grouping = grouping},
        calloc(profile->bands.count + 1, sizeof *regrouping.labels)};

    *groups = regrouping.groups;
    if (!regrouping.labels)
        return evs_out_of_memory(error);
    for (size_t i = 0; i < profile->bands.count; i++) {
        struct evs_bytes label = group_of(profile, profile->bands.items[i], grouping);
        regrouping.labels[i] = label.size > 0 ? label : evs_bytes_of(UNKNOWN);
    }
    copy_settings(&regrouping.groups, profile);
    enum evs_status status =
        !evs_heap_can_group(profile, grouping)
            ? evs_fail(error, EVS_NO_DATA, EVS_NO_OFFSET,
                       "its bands do not say their %s. Those of +RTS -hT do, and those of -hi "
                       "with --exe PROGRAM",
                       names[grouping])
            : evs_heap_replay(profile, add_census, &regrouping, error);
    if (status == EVS_OK)
        status = evs_heap_finish(&regrouping.groups, error);
    *groups = regrouping.groups;
    free(regrouping.labels);
    return status;
}
