/* The rows of `events`: rendered ahead on any thread, then given their Haskell thread in order. */
#include <stdlib.h>

#include "compat/event_text.h"
#include "export/event_fields.h"
#include "export/rows.h"
#include "format/fields.h"

/* What comes before each event's head and tail in a batch's text. */
struct rendering {
    uint32_t head_bytes, tail_bytes;
    bool wanted;
};

struct running {
    uint32_t thread, part; /* `part` is 0 while none runs */
};

struct lister {
    struct evs_rows *rows;
    struct evs_name_book book;
    struct evs_filter stateless; /* the job's filter, but for its threads */

    struct running *running; /* by capability */
    struct evs_map threads;  /* the live ones: a struct evs_label, or the lister if it has none */
    struct evs_labels labels;
    struct evs_buffer spelled;
    struct evs_runs runs;
    uint32_t lowest_created, highest_created;
};

/* As `show --match` does. */
static bool matches(struct evs_buffer *spare, const struct evs_event *event, struct evs_bytes match)
{
    uint8_t *text = evs_buffer_room(spare, evs_event_text_room(event));
    return text &&
           evs_bytes_find(
               (struct evs_bytes){text, (size_t)(evs_put_event_text(text, event) - text)}, match);
}

static void render(const void *context, const struct evs_batch *batch)
{
    const struct lister *lister = context;
    const struct evs_row_format *format = lister->rows->format;
    const struct evs_names *names = evs_names_of_part(&lister->book, batch->part);
    struct evs_bytes match = lister->rows->job->match;
    struct evs_buffer *out = batch->text;

    for (const struct evs_event *event = batch->events; event < batch->events + batch->count;
         event++) {
        struct rendering rendering = {
            .wanted = !evs_is_note(event) &&
                      evs_filter_admits((struct evs_filter *)&lister->stateless, event) &&
                      (match.size == 0 || matches(out, event, match))};
        size_t place = out->size;
        if (!evs_buffer_room(out, sizeof rendering))
            return;
        size_t head = out->size += sizeof rendering;
        if (rendering.wanted && format->render_head)
            format->render_head(out, event);
        size_t tail = out->size;
        if (rendering.wanted && format->render_tail)
            format->render_tail(out, event, names, batch->part);
        rendering.head_bytes = tail - head;
        rendering.tail_bytes = out->size - tail;
        memcpy(out->data + place, &rendering, sizeof rendering);
    }
}

static struct evs_label *label_in(const struct lister *lister, void *value)
{
    return value == lister ? NULL : value;
}

static void forget_threads(struct lister *lister)
{
    for (size_t i = 0; i < lister->threads.capacity; i++)
        evs_labels_release(&lister->labels, label_in(lister, lister->threads.slots[i].value));
    evs_map_free(&lister->threads);
    lister->lowest_created = lister->highest_created = 0;
}

static bool relabel(struct lister *lister, uint32_t thread, struct evs_bytes text)
{
    void *before = evs_map_get(&lister->threads, thread);

    /* A parent may label a child that has already finished. */
    if (!before && thread >= lister->lowest_created && thread <= lister->highest_created)
        return true;
    lister->spelled.size = 0;
    if (text.size > 0)
        lister->rows->format->spell_label(lister->rows->job, &lister->spelled, text);
    if (lister->spelled.failed)
        return false;
    struct evs_label *label =
        text.size > 0 ? evs_labels_hold(&lister->labels, evs_buffer_bytes(&lister->spelled)) : NULL;
    if ((text.size > 0 && !label) ||
        !evs_map_put(&lister->threads, thread, label ? (void *)label : lister)) {
        evs_labels_release(&lister->labels, label);
        return false;
    }
    evs_labels_release(&lister->labels, label_in(lister, before));
    return true;
}

/* Sets the row's thread. False when out of memory. */
static bool follow(struct lister *lister, struct evs_event_row *row)
{
    const struct evs_event *event = row->event;
    struct running *running = &lister->running[event->cap];

    row->has_thread = evs_named_thread(event, &row->thread);
    if (!row->has_thread) {
        row->has_thread = event->cap != EVS_NO_CAP && running->part == row->part;
        row->thread = running->thread;
    } else if (event->type == EVS_RUN_THREAD || event->type == EVS_STOP_THREAD) {
        *running = (struct running){row->thread, event->type == EVS_RUN_THREAD ? row->part : 0};
    } else if (event->type == EVS_THREAD_LABEL) {
        return relabel(lister, row->thread, evs_as_thread_label(event).label);
    } else if (event->type == EVS_CREATE_THREAD) {
        if (lister->highest_created == 0)
            lister->lowest_created = row->thread;
        lister->highest_created = evs_max(lister->highest_created, row->thread);
        return evs_map_get(&lister->threads, row->thread) ||
               evs_map_put(&lister->threads, row->thread, lister);
    }
    return true;
}

/* After lost events, there is no telling which thread a capability runs. */
static void take_note(struct lister *lister, const struct evs_event *note)
{
    if (note->type != EVS_NOTE_DAMAGE)
        return;
    struct evs_damage damage = evs_event_damage(note);
    uint32_t caps = evs_log_facts(lister->rows->job->log)->tally.caps;

    if (!evs_damage_loses_events(&damage))
        return;
    lister->running[damage.cap].part = 0;
    for (uint32_t cap = 0; damage.crosses_block && cap < caps; cap++)
        lister->running[cap].part = 0;
}

static void offer(struct lister *lister, struct evs_event_row *row)
{
    struct evs_export *job = lister->rows->job;

    if (job->filter->threads.count > 0 &&
        !(row->has_thread && evs_filter_has_thread(job->filter, row->thread)))
        return;
    if (row->has_thread)
        row->label = evs_label_text(label_in(lister, evs_map_get(&lister->threads, row->thread)));
    job->row_counts[EVS_TABLE_EVENTS]++;
    lister->rows->format->event(lister->rows, row);
}

static enum evs_status step(void *state, const struct evs_batch *batch, struct evs_error *error)
{
    struct lister *lister = state;
    const uint8_t *text = batch->text->data;

    if (batch->text->failed)
        return evs_out_of_memory(error);
    for (size_t i = 0; i < batch->count; i++) {
        const struct evs_event *event = &batch->events[i];
        struct rendering rendering;
        memcpy(&rendering, text, sizeof rendering);
        text += sizeof rendering;
        struct evs_event_row row = {.event = event,
                                    .head = {text, rendering.head_bytes},
                                    .tail = {text + rendering.head_bytes, rendering.tail_bytes},
                                    .part = batch->part};
        text += rendering.head_bytes + rendering.tail_bytes;

        if (evs_runs_step(&lister->runs, event))
            forget_threads(lister);
        if (evs_is_note(event))
            take_note(lister, event);
        else if (!follow(lister, &row))
            return evs_out_of_memory(error);
        if (rendering.wanted)
            offer(lister, &row);
        if (event->type == EVS_STOP_THREAD && evs_as_stop_thread(event).status == EVS_STOP_FINISHED)
            evs_labels_release(&lister->labels,
                               label_in(lister, evs_map_remove(&lister->threads, row.thread)));
    }
    batch->text->size = 0;
    return evs_export_flow(lister->rows->job) ? EVS_OK : EVS_END;
}

void evs_export_event_rows(struct evs_rows *rows)
{
    static const uint16_t followed[] = {EVS_CREATE_THREAD, EVS_RUN_THREAD, EVS_STOP_THREAD,
                                        EVS_THREAD_LABEL, EVS_NOTE_DAMAGE};
    struct lister lister = {.rows = rows, .stateless = *rows->job->filter};
    struct evs_query query = {.order = EVS_TIME_ORDER, .render = render, .render_context = &lister};
    struct evs_window window;

    if (!evs_rows_want(rows, EVS_TABLE_EVENTS))
        return;
    lister.stateless.threads.count = 0;
    evs_filter_shape_query(&lister.stateless, &query, &window);
    if (rows->format->render_tail)
        evs_name_book_read(&lister.book, rows->job, &query.types);

    window.from_ns = 0; /* threads get their labels before the window */
    evs_runs_want(&query.types, false);
    for (size_t i = 0; i < EVS_COUNT_OF(followed); i++)
        evs_types_add(&query.types, followed[i]);
    lister.running = calloc(EVS_NO_CAP + 1, sizeof *lister.running);
    if (lister.running)
        evs_export_fold(rows->job, &query, step, &lister);
    else
        evs_out_of_memory(evs_export_error(rows->job));

    forget_threads(&lister);
    free(lister.running);
    evs_buffer_free(&lister.spelled);
    evs_name_book_free(&lister.book);
}
