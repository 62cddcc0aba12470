/* Ticky counters: their registry, and their samples in the log. */
#include "runtime/cap.h"

static const char *const names[] = {
#define EVS_COUNTER(name, shown) #name,
#include <evscope/runtime_ticky.def>
};

const char *evs_ticky_name(enum evs_ticky_counter counter)
{
    return (size_t)counter < EVS_COUNT_OF(names) ? names[counter] : NULL;
}

uint64_t evs_rt_ticky_total(const struct evs_runtime *runtime, enum evs_ticky_counter counter)
{
    uint64_t total = __atomic_load_n(&runtime->global.ticks[counter], __ATOMIC_RELAXED);
    for (unsigned i = 0; i < runtime->cap_count; i++)
        total += __atomic_load_n(&runtime->caps[i]->ticks[counter], __ATOMIC_RELAXED);
    return total;
}

uint64_t evs_ticky_count(struct evs_runtime *runtime, enum evs_ticky_counter counter)
{
    pthread_mutex_lock(&runtime->lock);
    uint64_t total = evs_ticky_name(counter) ? evs_rt_ticky_total(runtime, counter) : 0;
    pthread_mutex_unlock(&runtime->lock);
    return total;
}

static void post_definition(struct evs_runtime *runtime, const struct evs_ticky_closure *closure)
{
    if (!evs_tracing(runtime, EVS_TRACE_TICKY))
        return;
    struct evs_ticky_counter_def definition = {
        .counter = (uintptr_t)closure,
        .arity = closure->arity,
        .argument_kinds = evs_rt_text(closure->argument_kinds),
        .name = evs_rt_text(closure->name),
        .info_pointer = closure->info_pointer,
        .json = evs_rt_text(closure->json),
    };
    size_t size = evs_payload_size_ticky_counter_def(&definition);
    struct evs_slot slot = evs_cap_reserve(&runtime->global, EVS_TICKY_COUNTER_DEF, size);
    if (!slot.at)
        return;
    evs_put_ticky_counter_def(slot.at, slot.time_ns, &definition);
    /* ghc-events 0.17 stops at the fields that came after GHC 9.2, so empty ones are left off. */
    if (definition.info_pointer == 0 && definition.json.size == 0)
        size -= sizeof definition.info_pointer + sizeof "";
    uint8_t *payload = evs_put_head_of_ticky_counter_def(slot.at, slot.time_ns, size);
    evs_cap_publish(&runtime->global, payload + size, slot.time_ns);
}

/* GHC defines its counters at exit. Doing it at once leaves names in a killed program's log. */
void evs_ticky_register(struct evs_cap *cap, struct evs_ticky_closure *closure)
{
    struct evs_runtime *runtime = cap->runtime;
    pthread_mutex_lock(&runtime->lock);
    if (!closure->registered) {
        closure->next = runtime->closures;
        runtime->closures = closure;
        post_definition(runtime, closure);
        __atomic_store_n(&closure->registered, true, __ATOMIC_RELAXED);
    }
    pthread_mutex_unlock(&runtime->lock);
}

void evs_rt_ticky_post_definitions(struct evs_runtime *runtime)
{
    for (const struct evs_ticky_closure *each = runtime->closures; each; each = each->next)
        post_definition(runtime, each);
}

/* Samples are differences, as GHC's are, but the totals are left whole for the report. */
static uint64_t take_difference(const uint64_t *total, uint64_t *sampled)
{
    uint64_t before = *sampled;
    *sampled = __atomic_load_n(total, __ATOMIC_RELAXED);
    return *sampled - before;
}

void evs_ticky_sample(struct evs_runtime *runtime)
{
    pthread_mutex_lock(&runtime->lock);
    if (evs_tracing(runtime, EVS_TRACE_TICKY) && runtime->closures) {
        evs_post_ticky_counter_begin_sample(runtime);
        for (struct evs_ticky_closure *each = runtime->closures; each; each = each->next) {
            struct evs_ticky_totals *totals = &each->totals, *sampled = &each->sampled;
            uint64_t entries = take_difference(&totals->entries, &sampled->entries);
            uint64_t allocs = take_difference(&totals->allocs_bytes, &sampled->allocs_bytes);
            uint64_t allocd = take_difference(&totals->allocd_bytes, &sampled->allocd_bytes);
            if (entries || allocs || allocd)
                evs_post_ticky_counter_sample(runtime, (uintptr_t)each, entries, allocs, allocd);
        }
    }
    pthread_mutex_unlock(&runtime->lock);
}

void evs_rt_ticky_forget_closures(struct evs_runtime *runtime)
{
    for (struct evs_ticky_closure *each = runtime->closures; each; each = each->next) {
        each->totals = each->sampled = (struct evs_ticky_totals){0};
        each->registered = false;
    }
    runtime->closures = NULL;
}
