#include "live/dashboard.h"

#include "base/clock.h"
#include "base/styles.h"
#include "base/utf8.h"
#include "model/model.h"
#include "output/text.h"
#include "output/value.h"

#define BAR_CELLS 24
#define HEADING_COLUMNS 12
#define HISTORY_COLUMN 50

struct screen {
    const struct evs_dashboard *dashboard;
    const struct evs_figures *figures;
    struct evs_buffer *out, scratch;
    size_t rows_left, columns, column;
};

/* Cuts the text at the edge of the screen. It is harmless already. */
static void put(struct screen *screen, const char *style, const char *text)
{
    bool styled = style && screen->dashboard->colour;

    if (screen->rows_left == 0)
        return;
    if (styled)
        evs_buffer_puts(screen->out, style);
    for (struct evs_bytes rest = evs_bytes_of(text); rest.size > 0;) {
        struct evs_bytes character = rest;
        evs_utf8_take(&rest);
        character.size -= rest.size;
        screen->column += evs_display_width(character);
        if (screen->column < screen->columns)
            evs_buffer_append(screen->out, character.data, character.size);
    }
    if (styled)
        evs_buffer_puts(screen->out, EVS_STYLE_OFF);
}

static void put_scratch(struct screen *screen, const char *style)
{
    put(screen, style, evs_buffer_string(&screen->scratch));
    screen->scratch.size = 0;
}

static void put_foreign(struct screen *screen, const char *style, const char *text)
{
    evs_append_harmless(&screen->scratch, evs_bytes_of(text));
    put_scratch(screen, style);
}

static void pad_to(struct screen *screen, size_t column)
{
    while (screen->column < column && screen->rows_left > 0)
        put(screen, NULL, " ");
}

/* Right-aligned in `width` columns. */
static void put_value(struct screen *screen, size_t width, enum evs_unit unit,
                      struct evs_value value)
{
    evs_append_readable(&screen->scratch, evs_in_unit(unit, value));
    size_t used = evs_display_width(evs_buffer_bytes(&screen->scratch));
    pad_to(screen, screen->column + width - evs_min(width, used));
    put_scratch(screen, EVS_BOLD);
}

static void put_figure(struct screen *screen, enum evs_unit unit, uint64_t number,
                       const char *after)
{
    put_value(screen, 0, unit, evs_uint(number));
    put(screen, NULL, after);
}

static void end_line(struct screen *screen)
{
    if (screen->rows_left > 0) {
        evs_buffer_puts(screen->out, "\033[K\n");
        screen->rows_left--;
    }
    screen->column = 0;
}

static void heading(struct screen *screen, const char *text)
{
    put(screen, EVS_CYAN, text);
    pad_to(screen, HEADING_COLUMNS);
}

enum series {
    HEAP,
    LIVE,
    ALLOCATION,
    PAUSED
};

/* The last two are rates per nanosecond of the log, between the two samples. */
static double series_value(enum series series, const struct evs_dashboard_sample *from,
                           const struct evs_dashboard_sample *to)
{
    if (series == HEAP || series == LIVE)
        return (double)(series == HEAP ? to->heap_bytes : to->live_bytes);
    uint64_t added = series == ALLOCATION ? to->allocated_bytes - from->allocated_bytes
                                          : to->paused_ns - from->paused_ns;
    return (double)added / (double)(to->time_ns - from->time_ns);
}

static void end_with_history(struct screen *screen, enum series series)
{
    const struct evs_dashboard *dashboard = screen->dashboard;
    double values[EVS_DASHBOARD_HISTORY];
    size_t count = 0;

    for (size_t i = 1; i < dashboard->history_count; i++)
        values[count++] = series_value(series, &dashboard->history[i - 1], &dashboard->history[i]);
    pad_to(screen, HISTORY_COLUMN);
    evs_append_readable(&screen->scratch, evs_series(values, count));
    put_scratch(screen, EVS_GREEN);
    end_line(screen);
}

/* Nothing until there are two samples. */
static void put_rate(struct screen *screen, enum evs_unit unit, enum series series, double scale)
{
    const struct evs_dashboard_sample *history = screen->dashboard->history;
    size_t count = screen->dashboard->history_count;

    if (count < 2)
        return;
    put_value(screen, 0, unit,
              evs_real(scale * series_value(series, history, &history[count - 1])));
    put(screen, NULL, ", ");
}

static void draw_title(struct screen *screen)
{
    const struct evs_figures *figures = screen->figures;

    put_foreign(screen, EVS_BOLD, screen->dashboard->source);
    put(screen, figures->connected ? EVS_GREEN : EVS_YELLOW,
        figures->connected ? "  open  " : "  closed  ");
    evs_buffer_printf(&screen->scratch, "%s  %s", figures->program, figures->runtime);
    put_scratch(screen, EVS_DIM);
    end_line(screen);
    heading(screen, "Log");
    put_figure(screen, EVS_UNIT_NS, figures->newest_ns, " in, ");
    put_figure(screen, EVS_UNIT_BYTES, figures->bytes, ", ");
    put_figure(screen, EVS_UNIT_COUNT, figures->events, " events, ");
    put_figure(screen, EVS_UNIT_COUNT, figures->late_events, " late, ");
    put_figure(screen, EVS_UNIT_COUNT, figures->gaps, figures->gaps == 1 ? " gap" : " gaps");
    end_line(screen);
    end_line(screen);
}

static void draw_lack(struct screen *screen, const char *title, const char *advice)
{
    heading(screen, title);
    put(screen, EVS_DIM,
        screen->figures->cap_count > 0 ? advice : "waiting for a capability to flush");
    end_line(screen);
}

static void draw_heap(struct screen *screen)
{
    const struct evs_figures *figures = screen->figures;
    struct evs_gauge heap = figures->heap_bytes, live = figures->live_bytes;

    heading(screen, "Heap");
    put_value(screen, 0, EVS_UNIT_BYTES, evs_if(heap.known, evs_uint(heap.value)));
    end_with_history(screen, HEAP);
    heading(screen, "Live data");
    put_value(screen, 0, EVS_UNIT_BYTES, evs_if(live.known, evs_uint(live.value)));
    if (live.known) {
        put(screen, NULL, ", at most ");
        put_figure(screen, EVS_UNIT_BYTES, figures->max_live_bytes, "");
    }
    end_with_history(screen, LIVE);
    heading(screen, "Allocation");
    if (figures->has_allocation) {
        put_rate(screen, EVS_UNIT_BYTES_PER_SECOND, ALLOCATION, 1e9);
        put_figure(screen, EVS_UNIT_BYTES, figures->allocated_bytes, " in all");
    }
    end_with_history(screen, ALLOCATION);
}

static void draw_pauses(struct screen *screen)
{
    const struct evs_figures *figures = screen->figures;

    heading(screen, "Paused");
    put_rate(screen, EVS_UNIT_SHARE, PAUSED, 1);
    put_figure(screen, EVS_UNIT_NS, evs_all_pauses(figures).total_ns, " in all");
    end_with_history(screen, PAUSED);
    for (size_t i = 0; i < figures->generations; i++) {
        const struct evs_pauses *pauses = &figures->pauses[i];
        evs_buffer_printf(&screen->scratch, "  gen %zu", i);
        put_scratch(screen, EVS_CYAN);
        pad_to(screen, HEADING_COLUMNS);
        put_figure(screen, EVS_UNIT_COUNT, figures->collections[i], " collections");
        if (pauses->count > 0) {
            put(screen, NULL, ", mean ");
            put_figure(screen, EVS_UNIT_NS, pauses->total_ns / pauses->count, ", longest ");
            put_figure(screen, EVS_UNIT_NS, pauses->max_ns, "");
        }
        end_line(screen);
    }
}

/* Such as "3 mvar, ", and nothing for 0. */
static void put_count(struct screen *screen, uint64_t count, const char *name)
{
    if (count == 0)
        return;
    put(screen, NULL, screen->column > HEADING_COLUMNS ? ", " : "");
    put_figure(screen, EVS_UNIT_COUNT, count, " ");
    put(screen, NULL, name);
}

static void draw_threads(struct screen *screen)
{
    const struct evs_thread_figures *threads = &screen->figures->threads;

    heading(screen, "Threads");
    for (enum evs_thread_state state = EVS_STATE_RUNNING; state < EVS_STATE_FINISHED; state++)
        put_count(screen, threads->in_state[state], evs_thread_state_name(state));
    put_count(screen, threads->finished, "finished");
    end_line(screen);
    if (threads->in_state[EVS_STATE_BLOCKED] == 0)
        return;
    heading(screen, "  blocked");
    for (size_t i = 0; i < EVS_BLOCKING_CAUSES; i++)
        put_count(screen, evs_blocked_on(threads, evs_blocking_causes[i]),
                  evs_cause_name(evs_blocking_causes[i]));
    end_line(screen);
}

static void draw_sparks(struct screen *screen)
{
    heading(screen, "Sparks");
    for (enum evs_spark_fate fate = 0; fate < EVS_SPARK_FATE_COUNT; fate++)
        put_count(screen, screen->figures->sparks[fate], evs_spark_fate_name(fate));
    end_line(screen);
}

static void draw_use(struct screen *screen, const uint64_t *use_ns)
{
    double all =
        (double)use_ns[EVS_USE_IDLE] + (double)use_ns[EVS_USE_RUNNING] + (double)use_ns[EVS_USE_GC];
    double running = (double)use_ns[EVS_USE_RUNNING], gc = (double)use_ns[EVS_USE_GC];

    for (size_t cell = 0; cell < BAR_CELLS; cell++) {
        double at = all * ((double)cell + 0.5) / BAR_CELLS;
        if (at < running + gc)
            put(screen, at < running ? EVS_GREEN : EVS_YELLOW, at < running ? "█" : "▒");
        else
            put(screen, EVS_DIM, "·");
    }
    put_value(screen, 7, EVS_UNIT_SHARE,
              evs_if(screen->figures->has_scheduler, evs_ratio(running, all)));
    put(screen, NULL, " run");
    put_value(screen, 7, EVS_UNIT_SHARE, evs_if(screen->figures->has_gc, evs_ratio(gc, all)));
    put(screen, NULL, " GC");
}

/* If there is no row for each, the last has all the rest. */
static void draw_caps(struct screen *screen, size_t rows)
{
    const struct evs_figures *figures = screen->figures;

    for (size_t first = 0; first < evs_min(figures->cap_count, rows); first++) {
        size_t last = first + 1 == rows ? figures->cap_count - 1 : first;
        uint64_t use_ns[EVS_USE_COUNT] = {0};
        for (size_t cap = first; cap <= last; cap++)
            for (size_t use = 0; use < EVS_USE_COUNT; use++)
                use_ns[use] += screen->dashboard->caps[cap].recent_ns[use];

        evs_buffer_printf(&screen->scratch, last > first ? "Cap %zu-%zu" : "Cap %zu", first, last);
        put_scratch(screen, EVS_CYAN);
        pad_to(screen, HEADING_COLUMNS);
        uint64_t lag_ns = figures->newest_ns - figures->caps[first].heard_ns;
        if (last > first || figures->caps[first].heard)
            draw_use(screen, use_ns);
        else
            put(screen, EVS_DIM, "has not flushed");
        if (last == first && figures->caps[first].heard && lag_ns >= EVS_NS_PER_SECOND) {
            put(screen, NULL, "  ");
            put_figure(screen, EVS_UNIT_NS, lag_ns, " behind");
        }
        end_line(screen);
    }
}

static void draw_bands(struct screen *screen, size_t rows)
{
    const struct evs_band_figures *bands = &screen->figures->bands;

    for (size_t i = 0; i < evs_min(bands->count, rows); i++) {
        heading(screen, i == 0 ? "Heap bands" : "");
        put_value(screen, 10, EVS_UNIT_BYTES, evs_uint(bands->top[i].bytes));
        put(screen, NULL, "  ");
        put(screen, NULL, bands->top[i].name);
        end_line(screen);
    }
}

static void draw_footer(struct screen *screen)
{
    const struct evs_dashboard *dashboard = screen->dashboard;

    end_line(screen);
    for (size_t i = 0; i < EVS_DASHBOARD_NOTICES; i++) {
        if (*dashboard->notices[i].text) {
            put_foreign(screen, dashboard->notices[i].is_warning ? EVS_YELLOW : NULL,
                        dashboard->notices[i].text);
            end_line(screen);
        }
    }
    if (dashboard->hint) {
        put_foreign(screen, EVS_DIM, dashboard->hint);
        end_line(screen);
    }
}

static void remember(struct evs_dashboard *dashboard, const struct evs_figures *figures)
{
    struct evs_dashboard_sample *history = dashboard->history;
    size_t count = dashboard->history_count;

    if (count > 0 && figures->newest_ns < history[count - 1].time_ns) /* another run */
        count = 0;
    if (figures->has_gc && (count == 0 || figures->newest_ns > history[count - 1].time_ns)) {
        if (count == EVS_DASHBOARD_HISTORY)
            memmove(history, history + 1, --count * sizeof *history);
        history[count++] = (struct evs_dashboard_sample){
            figures->newest_ns, figures->allocated_bytes, evs_all_pauses(figures).total_ns,
            figures->heap_bytes.value, figures->live_bytes.value};
    }
    dashboard->history_count = count;

    for (size_t i = 0; i < figures->cap_count; i++) {
        struct evs_dashboard_cap *cap = &dashboard->caps[i];
        const uint64_t *use_ns = figures->caps[i].use_ns;
        if (memcmp(cap->total_ns, use_ns, sizeof cap->total_ns) == 0)
            continue;
        for (size_t use = 0; use < EVS_USE_COUNT; use++) {
            cap->recent_ns[use] = use_ns[use] - cap->total_ns[use];
            cap->total_ns[use] = use_ns[use];
        }
    }
}

void evs_dashboard_notice(struct evs_dashboard *dashboard, const struct evs_notice *notice)
{
    memmove(dashboard->notices, dashboard->notices + 1, sizeof dashboard->notices - sizeof *notice);
    dashboard->notices[EVS_DASHBOARD_NOTICES - 1] = *notice;
}

void evs_dashboard_draw(struct evs_dashboard *dashboard, const struct evs_figures *figures,
                        size_t rows, size_t columns, struct evs_buffer *out)
{
    struct screen screen = {dashboard, figures, out, {0}, evs_max(rows, 2) - 1, columns, 0};

    remember(dashboard, figures);
    for (size_t i = 0; !dashboard->drawn && i < rows; i++) /* what was there can be scrolled to */
        evs_buffer_puts(out, "\n");
    dashboard->drawn = true;
    evs_buffer_puts(out, "\033[H");

    draw_title(&screen);
    if (figures->has_gc) {
        draw_heap(&screen);
        draw_pauses(&screen);
    } else {
        draw_lack(&screen, "Heap", "no collection yet; they are logged under +RTS -l or -l-ag");
    }
    if (figures->has_scheduler)
        draw_threads(&screen);
    else
        draw_lack(&screen, "Threads",
                  "no scheduler events; they are logged under +RTS -l or -l-as");
    if (figures->sparks[EVS_SPARKS_CREATED] > 0)
        draw_sparks(&screen);
    end_line(&screen);

    size_t spare = screen.rows_left - evs_min(screen.rows_left, EVS_DASHBOARD_NOTICES + 2);
    size_t cap_rows = evs_min(figures->cap_count, spare - evs_min(figures->bands.count, spare / 2));
    draw_caps(&screen, cap_rows);
    draw_bands(&screen, spare - cap_rows);
    draw_footer(&screen);
    evs_buffer_puts(out, "\033[J");
    out->failed |= screen.scratch.failed;
    evs_buffer_free(&screen.scratch);
}
