/* Hardware and software counters, shared out among the mutator and the collections. */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "runtime/state.h"

static const char *const phase_names[EVS_PERF_PHASES] = {"mutator", "minor_gc", "major_gc"};

static uint32_t perf_number(size_t counter, size_t phase)
{
    return (uint32_t)(counter * EVS_PERF_PHASES + phase);
}

void evs_rt_perf_open(struct evs_runtime *runtime)
{
    for (unsigned kind = 0; kind < EVS_PERF_KINDS; kind++) {
        if (!(runtime->options.perf_kinds & 1U << kind))
            continue;
        struct evs_open_counter *counter = &runtime->perf[runtime->perf_count++];
        *counter = (struct evs_open_counter){.count.name = evs_rt_perf_kind_name(kind)};
        counter->fd = evs_rt_perf_kind_open(kind, &counter->count);
        if (counter->fd < 0)
            evs_rt_warn(runtime, "cannot count %s: %s", counter->count.name,
                        counter->count.missing);
    }
}

void evs_rt_perf_post_names(struct evs_runtime *runtime)
{
    for (size_t i = 0; i < runtime->perf_count; i++) {
        for (size_t phase = 0; phase < EVS_PERF_PHASES && runtime->perf[i].fd >= 0; phase++) {
            char name[64];
            snprintf(name, sizeof name, "%s:%s", runtime->perf[i].count.name, phase_names[phase]);
            evs_post_perf_name(&runtime->global, perf_number(i, phase), name);
        }
    }
}

/* Scales up, as perf(1) does, for the time in which another counter had the hardware. */
static uint64_t counted_between(struct evs_perf_reading then, struct evs_perf_reading now)
{
    uint64_t value = now.value - then.value;
    uint64_t enabled_ns = now.enabled_ns - then.enabled_ns;
    uint64_t running_ns = now.running_ns - then.running_ns;
    if (running_ns == 0 || running_ns >= enabled_ns)
        return value;
    return (uint64_t)((double)value * (double)enabled_ns / (double)running_ns);
}

void evs_rt_perf_charge(struct evs_runtime *runtime, enum evs_perf_phase phase)
{
    for (size_t i = 0; i < runtime->perf_count; i++) {
        struct evs_open_counter *counter = &runtime->perf[i];
        struct evs_perf_reading now;
        if (counter->fd < 0 || read(counter->fd, &now, sizeof now) != sizeof now)
            continue;
        uint64_t counted = counted_between(counter->last, now);
        uint64_t *totals[] = {&counter->count.mutator, &counter->count.minor_gc,
                              &counter->count.major_gc};
        *totals[phase] += counted;
        counter->last = now;
        evs_post_perf_counter(&runtime->global, perf_number(i, phase), evs_rt_kernel_thread(),
                              counted);
    }
}

bool evs_gc_get_perf_count(struct evs_runtime *runtime, size_t index, struct evs_perf_count *count)
{
    pthread_mutex_lock(&runtime->lock);
    bool exists = index < runtime->perf_count;
    if (exists)
        *count = runtime->perf[index].count;
    pthread_mutex_unlock(&runtime->lock);
    return exists;
}

void evs_rt_perf_append_report(struct evs_buffer *out, const struct evs_runtime *runtime)
{
    if (runtime->perf_count == 0)
        return;
    evs_buffer_printf(out, "  %-18s %16s %16s %16s\n", "Counter", "MUT", "minor GC", "major GC");
    for (size_t i = 0; i < runtime->perf_count; i++) {
        const struct evs_perf_count *count = &runtime->perf[i].count;
        if (count->missing)
            evs_buffer_printf(out, "  %-18s not counted: %s\n", count->name, count->missing);
        else
            evs_buffer_printf(out, "  %-18s %16" PRIu64 " %16" PRIu64 " %16" PRIu64 "%s\n",
                              count->name, count->mutator, count->minor_gc, count->major_gc,
                              count->user_only ? "  (user mode only)" : "");
    }
    evs_buffer_puts(out, "\n");
}

void evs_rt_perf_close(struct evs_runtime *runtime)
{
    for (size_t i = 0; i < runtime->perf_count; i++)
        if (runtime->perf[i].fd >= 0)
            close(runtime->perf[i].fd);
    runtime->perf_count = 0;
}
