#include "profile/thread_samples.h"

#include <stdlib.h>

#include "profile/stack_profiler.h"
#include "profile/stack_samples.h"
#include "profile/time_profile.h"

struct evs_raw_stack *evs_raw_stack(struct evs_thread_samples *samples, struct evs_bytes frames)
{
    struct evs_raw_stack *raw = evs_keyed_find(&samples->raw_by_bytes, frames);

    if (raw)
        return raw;
    raw = evs_keyed_add(&samples->raw_by_bytes, frames, sizeof *raw);
    if (!raw || !EVS_PUSH(&samples->raw_stacks, raw)) {
        samples->failed = true;
        return NULL;
    }
    raw->index = (uint32_t)samples->raw_stacks.count - 1;
    return raw;
}

void evs_define_for_samples(struct evs_thread_samples *samples, uint64_t kind, uint64_t id,
                            struct evs_bytes bytes)
{
    const uint64_t key[] = {kind, id};

    if (evs_keyed_find(&samples->definitions, EVS_KEY(key)))
        return;
    const uint8_t *copy = evs_arena_copy(&samples->definitions.arena, bytes.data, bytes.size);
    struct evs_bytes *kept =
        copy ? evs_keyed_add(&samples->definitions, EVS_KEY(key), sizeof *kept) : NULL;
    if (kept)
        *kept = (struct evs_bytes){copy, bytes.size};
    samples->failed |= !kept;
}

struct evs_bytes evs_sample_definition(const struct evs_thread_samples *samples, uint64_t kind,
                                       uint64_t id)
{
    const uint64_t key[] = {kind, id};
    const struct evs_bytes *kept = evs_keyed_find(&samples->definitions, EVS_KEY(key));

    return kept ? *kept : (struct evs_bytes){0};
}

static const char *intern(struct evs_thread_samples *samples, struct evs_bytes text)
{
    const void *record = evs_keyed_find(&samples->texts, text);

    record = record ? record : evs_keyed_add(&samples->texts, text, 0);
    samples->failed |= !record;
    return record ? (const char *)evs_keyed_key(record).data : NULL;
}

static int by_time(const void *left, const void *right)
{
    const struct evs_time_sample *a = left, *b = right;

    return a->time_ns != b->time_ns ? -EVS_DESCENDING(a->time_ns, b->time_ns)
                                    : -EVS_DESCENDING(a->number, b->number);
}

/* Equal times keep the order of the log. */
static void sort_by_time(struct evs_thread_samples *samples)
{
    if (samples->all.count > 1)
        qsort(samples->all.items, samples->all.count, sizeof *samples->all.items, by_time);
}

static int by_thread(const void *left, const void *right)
{
    const struct evs_time_sample *a = *(struct evs_time_sample *const *)left;
    const struct evs_time_sample *b = *(struct evs_time_sample *const *)right;

    return a->thread != b->thread ? -EVS_DESCENDING(a->thread, b->thread) : by_time(a, b);
}

/* The first place in `by_thread` that is not before this thread at this time. */
static size_t find_sample(struct evs_thread_samples *samples, uint32_t thread, uint64_t time_ns)
{
    size_t count = samples->all.count, low = 0;

    if (!samples->by_thread) {
        samples->by_thread = calloc(count + 1, sizeof(void *));
        samples->failed |= !samples->by_thread;
        if (!samples->by_thread)
            return count;
        for (size_t i = 0; i < count; i++)
            samples->by_thread[i] = &samples->all.items[i];
        qsort(samples->by_thread, count, sizeof(void *), by_thread);
    }
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const struct evs_time_sample *sample = samples->by_thread[middle];
        if (sample->thread < thread || (sample->thread == thread && sample->time_ns < time_ns))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* NULL past the thread's last sample up to that time. */
static struct evs_time_sample *sample_at(const struct evs_thread_samples *samples, size_t place,
                                         uint32_t thread, uint64_t until_ns)
{
    struct evs_time_sample *sample = place < samples->all.count ? samples->by_thread[place] : NULL;

    return sample && sample->thread == thread && sample->time_ns <= until_ns ? sample : NULL;
}

static bool is_of_this_run(const struct evs_thread_samples *samples)
{
    uint32_t part = evs_reported_part(samples->model);

    return part >= samples->first_part && part <= samples->last_part;
}

static bool has_part(struct evs_bytes text, struct evs_bytes part)
{
    return part.size == 0 || evs_bytes_find(text, part);
}

/* In a cut or a dump, a span with only an end was open when the log began. */
static uint64_t start_of(const struct evs_thread_samples *samples, const struct evs_span *span)
{
    const struct evs_model *model = samples->model;

    return span->outcome == EVS_SPAN_NEVER_STARTED && !model->from_start && model->gap_count == 0
               ? 0
               : span->from_ns;
}

/* An inner span ends first. */
static void on_span(void *context, const struct evs_span *span)
{
    struct evs_thread_samples *samples = context;
    struct evs_time_sample *sample;

    if (span->thread_id == 0 || !is_of_this_run(samples))
        return;
    for (size_t i = find_sample(samples, span->thread_id, start_of(samples, span));
         (sample = sample_at(samples, i, span->thread_id, span->until_ns)); i++) {
        sample->span = sample->span ? sample->span : intern(samples, span->name);
        sample->in_chosen_span |= has_part(span->name, samples->choice.span);
    }
}

static void on_collection(void *context, const struct evs_collection *collection)
{
    struct evs_thread_samples *samples = context;
    struct evs_time_sample *sample;

    if (!samples->are_ours || !is_of_this_run(samples))
        return;
    for (size_t i = find_sample(samples, 0, collection->request_ns);
         (sample = sample_at(samples, i, 0, collection->end_ns)); i++)
        evs_stack_sample_collects(samples, sample);
}

void evs_thread_samples_observe(struct evs_thread_samples *samples, struct evs_model *model)
{
    samples->model = model;
    evs_model_observe(model, &(struct evs_observer){
                                 .context = samples, .span = on_span, .collection = on_collection});
}

/* As in `threads`, a thread has its last label for all its life. It is noted in its first sample.
 */
static bool take_label(void *context, struct evs_bytes record)
{
    struct evs_thread_samples *samples = context;
    struct evs_event event = {.payload = record.data, .size = (uint32_t)record.size};
    struct evs_thread_label fields = evs_as_thread_label(&event);
    struct evs_time_sample *first =
        sample_at(samples, find_sample(samples, fields.thread, 0), fields.thread, UINT64_MAX);

    if (first)
        first->label = intern(samples, fields.label);
    return !samples->failed;
}

static enum evs_status add_labels(struct evs_thread_samples *samples, struct evs_error *error)
{
    enum evs_status status = evs_spool_replay(&samples->labels, take_label, samples, error);
    struct evs_time_sample **sorted = samples->by_thread;

    for (size_t i = 1; sorted && i < samples->all.count; i++)
        if (sorted[i]->thread == sorted[i - 1]->thread)
            sorted[i]->label = sorted[i - 1]->label;
    return status;
}

static bool is_chosen(const struct evs_time_profile *profile, const struct evs_time_sample *sample)
{
    const struct evs_sample_choice *choice = &profile->samples.choice;

    return evs_time_takes(profile, sample->time_ns, sample->cap) &&
           (!choice->filter || choice->filter->threads.count == 0 ||
            evs_filter_has_thread(choice->filter, sample->thread)) &&
           has_part(evs_bytes_or_none(sample->label), choice->label) &&
           (choice->span.size == 0 || sample->in_chosen_span);
}

struct naming {
    struct evs_time_profile *profile;
    EVS_ARRAY(struct evs_time_place *) places; /* of one stack, innermost first */
    EVS_ARRAY(const struct evs_cost_centre *) centres;
};

static struct evs_time_place *place_of(struct evs_time_profile *profile,
                                       const struct evs_frame_name *frame)
{
    struct evs_thread_samples *samples = &profile->samples;
    struct evs_cost_centre *centre =
        evs_cost_centre_named(&profile->centres, frame->name, frame->module, (struct evs_bytes){0});
    const char *location = frame->location.size > 0 ? intern(samples, frame->location) : NULL;
    const void *key[] = {centre, location};
    struct evs_time_place *place = evs_keyed_find(&samples->places_by_key, EVS_KEY(key));

    if (place || !centre)
        return place;
    place = evs_keyed_add(&samples->places_by_key, EVS_KEY(key), sizeof *place);
    if (!place || !EVS_PUSH(&samples->places, place))
        return NULL;
    *place = (struct evs_time_place){.centre = centre, .location = location};
    return place;
}

/* The closures and return points of one function count as one frame. */
static void add_frame(void *context, const struct evs_frame_name *frame)
{
    struct naming *naming = context;
    struct evs_time_place *place = place_of(naming->profile, frame);
    size_t depth = naming->centres.count;

    if (place && depth > 0 && naming->centres.items[depth - 1] == place->centre)
        return;
    naming->profile->samples.failed |=
        !place || !EVS_PUSH(&naming->places, place) || !EVS_PUSH(&naming->centres, place->centre);
}

static void skip_frame(void *context, const struct evs_frame_name *frame)
{
    (void)context, (void)frame;
}

static void visit_frames(struct evs_thread_samples *samples, const struct evs_raw_stack *raw,
                         evs_frame_visit *visit, void *context)
{
    if (samples->are_ours)
        evs_stack_sample_frames(samples, evs_keyed_key(raw), visit, context);
    else
        evs_stack_profiler_frames(samples, evs_keyed_key(raw), visit, context);
}

static void resolve(struct naming *naming, struct evs_raw_stack *raw)
{
    struct evs_time_profile *profile = naming->profile;
    struct evs_thread_samples *samples = &profile->samples;

    naming->places.count = naming->centres.count = 0;
    visit_frames(samples, raw, add_frame, naming);
    if (samples->are_ours)
        evs_count_raw_stack(samples, raw);
    if (samples->failed)
        return;
    raw->resolved = evs_time_stack_of(
        profile, (struct evs_frames){naming->centres.items, naming->centres.count});
    samples->failed = !raw->resolved;
    for (size_t i = 0; i < naming->places.count; i++)
        *(i == 0 ? &naming->places.items[i]->self_ticks
                 : &naming->places.items[i]->calling_ticks) += raw->ticks;
}

static int hottest_first(const void *left, const void *right)
{
    const struct evs_time_place *a = *(struct evs_time_place *const *)left;
    const struct evs_time_place *b = *(struct evs_time_place *const *)right;
    int order = EVS_DESCENDING(a->self_ticks, b->self_ticks);

    order = order ? order : EVS_DESCENDING(a->calling_ticks, b->calling_ticks);
    order = order ? order : -EVS_DESCENDING(a->centre->index, b->centre->index);
    return order ? order : strcmp(a->location ? a->location : "", b->location ? b->location : "");
}

/* A function is shown with its hottest place. */
static void rank_places(struct evs_thread_samples *samples)
{
    if (samples->places.count > 1)
        qsort(samples->places.items, samples->places.count, sizeof(void *), hottest_first);
    for (size_t i = samples->places.count; i-- > 0;)
        if (samples->places.items[i]->location)
            samples->places.items[i]->centre->location = samples->places.items[i]->location;
}

/* Going through the frames once says which info tables are wanted. */
static enum evs_status name_stacks(struct evs_time_profile *profile, struct evs_error *error)
{
    struct evs_thread_samples *samples = &profile->samples;
    struct evs_raw_stack **raws = samples->raw_stacks.items;
    struct naming naming = {.profile = profile};

    for (size_t i = 0; i < samples->raw_stacks.count; i++)
        if (raws[i]->ticks > 0)
            visit_frames(samples, raws[i], skip_frame, NULL);
    enum evs_status status = evs_info_tables_resolve(&samples->info_tables, error);
    for (size_t i = 0; status == EVS_OK && i < samples->raw_stacks.count; i++) {
        if (raws[i]->ticks > 0)
            resolve(&naming, raws[i]);
        status = evs_time_check_size(profile, error);
    }
    free(naming.places.items);
    free(naming.centres.items);
    rank_places(samples);
    return status;
}

enum evs_status evs_thread_samples_finish(struct evs_time_profile *profile, struct evs_error *error)
{
    struct evs_thread_samples *samples = &profile->samples;
    struct evs_time_sample *all = samples->all.items;
    enum evs_status status = add_labels(samples, error);
    size_t count = 0;

    samples->may_lack_spans =
        samples->model && samples->model->saw_thread && !samples->model->from_start;
    sort_by_time(samples);
    if (status == EVS_OK && !samples->are_ours)
        status = evs_stack_profiler_join(samples, error);
    for (size_t i = 0; i < samples->all.count; i++) {
        if (!is_chosen(profile, &all[i]))
            continue;
        samples->raw_stacks.items[all[i].stack]->ticks++;
        all[count++] = all[i];
    }
    profile->ticks_outside += samples->all.count - count;
    samples->all.count = count;
    if (status == EVS_OK)
        status = name_stacks(profile, error);
    for (size_t i = 0; status == EVS_OK && i < count; i++)
        if (!evs_time_count(profile, samples->raw_stacks.items[all[i].stack]->resolved, &all[i]))
            status = evs_out_of_memory(error);
    return status;
}

size_t evs_thread_samples_bytes(const struct evs_thread_samples *samples)
{
    return samples->all.count * sizeof *samples->all.items + samples->texts.arena.held_bytes +
           samples->raw_by_bytes.arena.held_bytes + samples->definitions.arena.held_bytes +
           samples->places_by_key.arena.held_bytes;
}

void evs_thread_samples_free(struct evs_thread_samples *samples)
{
    free(samples->all.items);
    free(samples->places.items);
    free(samples->raw_stacks.items);
    free(samples->by_thread);
    evs_keyed_free(&samples->raw_by_bytes);
    evs_keyed_free(&samples->definitions);
    evs_keyed_free(&samples->places_by_key);
    evs_keyed_free(&samples->texts);
    evs_info_tables_free(&samples->info_tables);
    evs_spool_free(&samples->labels);
}
