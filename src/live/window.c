#include "live/window.h"

#include <stdlib.h>

#define SAMPLES 63

/* No sort is needed: the roster ends up the same, however capabilities interleave. */
static bool release(struct evs_live_window *window, uint64_t until_ns)
{
    size_t kept = 0;
    bool taken = true;

    for (size_t i = 0; i < window->held.count; i++) {
        const struct evs_move *move = &window->held.items[i];
        if (move->time_ns <= until_ns)
            taken &= evs_roster_take(window->roster, move);
        else
            window->held.items[kept++] = *move;
    }
    window->held.count = kept;
    window->released_ns = evs_max(window->released_ns, until_ns);
    return taken;
}

static int compare_times(const void *a, const void *b)
{
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

static bool make_room(struct evs_live_window *window)
{
    uint64_t times_ns[SAMPLES];

    for (size_t i = 0; i < SAMPLES; i++)
        times_ns[i] = window->held.items[i * (EVS_WINDOW_MOVES / SAMPLES)].time_ns;
    qsort(times_ns, SAMPLES, sizeof *times_ns, compare_times);
    if (!release(window, times_ns[SAMPLES / 2]))
        return false;
    /* If the samples misled, this keeps the work per move constant. */
    return window->held.count < EVS_WINDOW_MOVES / 8 * 7 || release(window, window->newest_ns);
}

bool evs_window_add(struct evs_live_window *window, const struct evs_move *move)
{
    if (window->held.count == EVS_WINDOW_MOVES && !make_room(window))
        return false;
    if (move->time_ns < window->released_ns) {
        ++*window->late_count;
        return evs_roster_take(window->roster, move);
    }
    window->newest_ns = evs_max(window->newest_ns, move->time_ns);
    return EVS_PUSH(&window->held, *move);
}

static struct evs_window_mark *mark(struct evs_live_window *window, uint64_t number)
{
    return &window->marks[number % EVS_WINDOW_MARKS];
}

bool evs_window_tick(struct evs_live_window *window, uint64_t steady_ms)
{
    uint64_t waiting = window->marks_made - window->marks_used;
    uint64_t spacing_ms = window->hold_ms / (EVS_WINDOW_MARKS - 1);

    if (window->held.count > 0 && waiting < EVS_WINDOW_MARKS &&
        (waiting == 0 || steady_ms - mark(window, window->marks_made - 1)->steady_ms > spacing_ms))
        *mark(window, window->marks_made++) =
            (struct evs_window_mark){steady_ms, window->newest_ns};

    const struct evs_window_mark *due = NULL;
    while (window->marks_used < window->marks_made &&
           steady_ms - mark(window, window->marks_used)->steady_ms >= window->hold_ms)
        due = mark(window, window->marks_used++);
    return !due || release(window, due->newest_ns);
}

bool evs_window_drain(struct evs_live_window *window)
{
    bool taken = release(window, UINT64_MAX);

    window->released_ns = window->newest_ns = 0;
    window->marks_used = window->marks_made;
    return taken;
}
