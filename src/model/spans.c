/*
 * Spans. Each thread with open spans has a stack of them, and clocks of where its time has gone; a
 * span's split is the difference between two readings. An end closes the latest span of its thread
 * that has the same text, even from the middle of the stack.
 *
 * Two sorts are found by key instead, from any thread: those with a serial number, and those begun
 * when no thread was known, which stack up on their capability.
 */
#include <stdlib.h>

#include "model/machines.h"
#include "model/span_marks.h"

struct evs_open_span {
    struct evs_span_stack *stack;
    struct evs_open_span *outer, *inner;
    struct evs_open_span *older, *newer; /* with the same key */
    uint64_t key, from_ns, self_ns, gap_count;
    uint64_t began_clocks_ns[EVS_PART_COUNT];
    uint8_t *text;
    uint32_t size, depth;
    enum evs_span_kind kind;
    uint16_t cap;
    bool keyed;
    uint8_t short_text[45];
};

struct evs_span_stack {
    struct evs_span_stack *next, **link;
    struct evs_span_stack **holder; /* in its thread or capability; NULL once the thread is gone */
    const struct evs_thread *thread;
    struct evs_open_span *outermost, *innermost;
    struct evs_moment settled;
    uint64_t clocks_ns[EVS_PART_COUNT];
    uint64_t changed_ns; /* when a span last began or ended */
    uint32_t depth, thread_id;
};

void evs_spans_settle(struct evs_span_stack *stack, struct evs_moment end)
{
    static const enum evs_span_part parts[] = {
        [EVS_STATE_UNKNOWN] = EVS_PART_UNKNOWN,   [EVS_STATE_RUNNING] = EVS_PART_RUNNING,
        [EVS_STATE_RUNNABLE] = EVS_PART_RUNNABLE, [EVS_STATE_FOREIGN] = EVS_PART_FOREIGN,
        [EVS_STATE_BLOCKED] = EVS_PART_BLOCKED,   [EVS_STATE_FINISHED] = EVS_PART_UNKNOWN,
    };
    if (end.time_ns <= stack->settled.time_ns)
        return;

    enum evs_span_part part = stack->thread ? parts[stack->thread->state] : EVS_PART_UNKNOWN;
    uint64_t elapsed_ns = end.time_ns - stack->settled.time_ns, gc_ns = 0;
    if (EVS_UNLIKELY(end.gc_ns > stack->settled.gc_ns) && part != EVS_PART_RUNNING &&
        part != EVS_PART_FOREIGN)
        gc_ns = evs_min(end.gc_ns - stack->settled.gc_ns, elapsed_ns);
    stack->clocks_ns[EVS_PART_GC] += gc_ns;
    stack->clocks_ns[part] += elapsed_ns - gc_ns;
    stack->settled = end;
}

static void prepare_change(const struct evs_model *model, struct evs_span_stack *stack)
{
    evs_spans_settle(stack, evs_model_now(model));
    if (stack->innermost)
        stack->innermost->self_ns += stack->settled.time_ns - stack->changed_ns;
    stack->changed_ns = stack->settled.time_ns;
}

static struct evs_span_stack *stack_for(struct evs_model *model, struct evs_cap *cap)
{
    struct evs_span_stack **holder = cap->thread ? &cap->thread->spans : &cap->spans;
    if (*holder)
        return *holder;

    struct evs_span_stack *stack = model->spare_stacks;
    if (stack)
        model->spare_stacks = stack->next;
    else if (!(stack = malloc(sizeof *stack)))
        return NULL;
    *stack = (struct evs_span_stack){.link = model->stacks_end,
                                     .holder = holder,
                                     .thread = cap->thread,
                                     .thread_id = cap->thread ? cap->thread->id : 0,
                                     .settled = evs_model_now(model)};
    model->stacks_end = &stack->next;
    model->open_span_bytes += sizeof *stack;
    return *stack->link = *holder = stack;
}

static void release_stack(struct evs_model *model, struct evs_span_stack *stack)
{
    if (stack->holder)
        *stack->holder = NULL;
    *stack->link = stack->next;
    if (stack->next)
        stack->next->link = stack->link;
    else
        model->stacks_end = stack->link;
    stack->next = model->spare_stacks;
    model->spare_stacks = stack;
    model->open_span_bytes -= sizeof *stack;
}

static void release_span(struct evs_model *model, struct evs_open_span *open)
{
    struct evs_span_stack *stack = open->stack;

    *(open->outer ? &open->outer->inner : &stack->outermost) = open->inner;
    *(open->inner ? &open->inner->outer : &stack->innermost) = open->outer;
    if (--stack->depth == 0)
        release_stack(model, stack);

    if (open->older)
        open->older->newer = open->newer;
    if (open->newer)
        open->newer->older = open->older;
    else if (open->older)
        evs_map_put(&model->spans_by_key, open->key, open->older);
    else if (open->keyed)
        evs_map_remove(&model->spans_by_key, open->key);

    if (open->text != open->short_text)
        free(open->text);
    model->open_span_bytes -= sizeof *open + open->size;
    open->outer = model->spare_spans;
    model->spare_spans = open;
}

static void close_span(struct evs_model *model, struct evs_open_span *open,
                       enum evs_span_outcome outcome)
{
    struct evs_span_stack *stack = open->stack;

    prepare_change(model, stack);
    struct evs_span span = {.thread = stack->thread,
                            .from_ns = open->from_ns,
                            .until_ns = model->now_ns,
                            .self_ns = open->self_ns,
                            .thread_id = stack->thread_id,
                            .depth = open->depth,
                            .cap = open->cap,
                            .kind = open->kind,
                            .outcome = outcome};
    for (size_t part = 0; part < EVS_PART_COUNT; part++)
        span.parts_ns[part] = stack->clocks_ns[part] - open->began_clocks_ns[part];
    if (outcome == EVS_SPAN_COMPLETE && open->kind != EVS_SPAN_OTEL &&
        open->gap_count != model->gap_count && span.parts_ns[EVS_PART_UNKNOWN] > 0)
        span.outcome = EVS_SPAN_ACROSS_GAP;
    evs_span_name(&span, (struct evs_bytes){open->text, open->size});
    EVS_TELL(model, span, &span);
    release_span(model, open);
}

static void report_lone_end(struct evs_model *model, const struct evs_cap *cap,
                            const struct evs_span_mark *mark)
{
    struct evs_span span = {.thread = cap->thread,
                            .from_ns = model->now_ns,
                            .until_ns = model->now_ns,
                            .thread_id = cap->thread ? cap->thread->id : 0,
                            .cap = cap->id,
                            .kind = mark->kind,
                            .outcome = EVS_SPAN_NEVER_STARTED};
    evs_span_name(&span, mark->text);
    EVS_TELL(model, span, &span);
}

static uint64_t key_of(const struct evs_span_mark *mark)
{
    if (mark->kind == EVS_SPAN_OTEL)
        return mark->serial;
    uint64_t key = 0xcbf29ce484222325U + mark->kind; /* FNV-1a */
    for (size_t i = 0; i < mark->text.size; i++)
        key = (key ^ mark->text.data[i]) * 0x100000001b3U;
    return key;
}

static bool push(struct evs_model *model, struct evs_cap *cap, const struct evs_span_mark *mark)
{
    struct evs_span_stack *stack = stack_for(model, cap);
    struct evs_open_span *open = model->spare_spans;
    if (!stack)
        return false;
    if (open)
        model->spare_spans = open->outer;
    else if (!(open = malloc(sizeof *open)))
        return false;

    prepare_change(model, stack);
    open->stack = stack;
    open->inner = open->older = open->newer = NULL;
    open->outer = stack->innermost;
    *(open->outer ? &open->outer->inner : &stack->outermost) = open;
    stack->innermost = open;
    open->depth = stack->depth++;
    open->from_ns = model->now_ns;
    open->self_ns = 0;
    open->gap_count = model->gap_count;
    memcpy(open->began_clocks_ns, stack->clocks_ns, sizeof stack->clocks_ns);
    open->kind = mark->kind;
    open->cap = cap->id;
    open->keyed = false;

    size_t size = mark->text.size;
    open->text = size <= sizeof open->short_text ? open->short_text : malloc(size);
    open->size = open->text ? (uint32_t)size : 0;
    model->open_span_bytes += sizeof *open + open->size;
    if (!open->text)
        return false;
    memcpy(open->text, mark->text.data, size);

    if (mark->kind == EVS_SPAN_OTEL || !cap->thread) {
        open->key = key_of(mark);
        struct evs_open_span *older = evs_map_get(&model->spans_by_key, open->key);
        if (!evs_map_put(&model->spans_by_key, open->key, open))
            return false;
        open->keyed = true;
        open->older = older;
        if (older)
            older->newer = open;
    }
    /* A capability's stack is never searched, and holds the spans of many threads. */
    if (cap->thread && stack->depth > EVS_MAX_SPAN_DEPTH)
        close_span(model, stack->outermost, EVS_SPAN_DROPPED);
    return true;
}

static bool matches(const struct evs_open_span *open, const struct evs_span_mark *mark)
{
    return open->kind == mark->kind &&
           (mark->kind == EVS_SPAN_OTEL ||
            evs_bytes_equal((struct evs_bytes){open->text, open->size}, mark->text));
}

static struct evs_open_span *find(const struct evs_model *model, const struct evs_cap *cap,
                                  const struct evs_span_mark *mark)
{
    struct evs_open_span *open;

    if (mark->kind != EVS_SPAN_OTEL && cap->thread && cap->thread->spans)
        for (open = cap->thread->spans->innermost; open; open = open->outer)
            if (matches(open, mark))
                return open;
    open = evs_map_get(&model->spans_by_key, key_of(mark));
    return open && matches(open, mark) ? open : NULL;
}

void evs_spans_take(struct evs_model *model, struct evs_cap *cap, const struct evs_event *event)
{
    struct evs_span_mark mark;
    struct evs_open_span *open;

    model->seen.user = true;
    if (!evs_span_mark_parse(event, model->start_prefix, model->stop_prefix, &mark))
        return;
    /* Spans that are never ended must not crowd out the ones that will be. */
    while (mark.begins && model->open_span_bytes > EVS_MAX_OPEN_SPAN_BYTES)
        close_span(model, model->stacks->outermost, EVS_SPAN_DROPPED);
    if (mark.begins)
        model->failed |= !push(model, cap, &mark);
    else if ((open = find(model, cap, &mark)))
        close_span(model, open, EVS_SPAN_COMPLETE);
    else
        report_lone_end(model, cap, &mark);
}

void evs_spans_leave_thread(struct evs_model *model, struct evs_thread *thread)
{
    for (struct evs_open_span *open = thread->spans->innermost, *outer; open; open = outer) {
        outer = open->outer;
        if (!open->keyed)
            close_span(model, open, EVS_SPAN_NEVER_STOPPED);
    }
    if (thread->spans) { /* another thread may yet end these */
        thread->spans->thread = NULL;
        thread->spans->holder = NULL;
        thread->spans = NULL;
    }
}

void evs_spans_close_all(struct evs_model *model, enum evs_span_outcome outcome)
{
    while (model->stacks) {
        if (model->stacks->innermost)
            close_span(model, model->stacks->innermost, outcome);
        else
            release_stack(model, model->stacks);
    }
}

void evs_spans_free(struct evs_model *model)
{
    evs_spans_close_all(model, EVS_SPAN_DROPPED);
    evs_map_free(&model->spans_by_key);
    while (model->spare_spans) {
        struct evs_open_span *spare = model->spare_spans;
        model->spare_spans = spare->outer;
        free(spare);
    }
    while (model->spare_stacks) {
        struct evs_span_stack *spare = model->spare_stacks;
        model->spare_stacks = spare->next;
        free(spare);
    }
}
