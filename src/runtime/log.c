/* Starting, flushing and ending a log. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/cap.h"

static void count_failure(struct evs_runtime *runtime, int errnum)
{
    struct evs_runtime_log *log = &runtime->log;
    log->last_errno = errnum;
    if (log->losses.failed_writes++ == log->losses_at_start.failed_writes) {
        struct evs_error failure;
        evs_set_error(&failure, EVS_SYSTEM, errnum, EVS_NO_OFFSET,
                      "cannot write to the eventlog, so it will lack events");
        evs_rt_warn(runtime, "%s", failure.message);
    }
}

bool evs_rt_log_write(struct evs_runtime *runtime, const void *data, size_t size)
{
    int errnum = runtime->log.sink.write(runtime->log.sink.context, data, size);
    if (errnum != 0)
        count_failure(runtime, errnum);
    return errnum == 0;
}

static void flush_all(struct evs_runtime *runtime)
{
    evs_rt_cap_flush(&runtime->global);
    for (unsigned i = 0; i < runtime->cap_count; i++)
        evs_rt_cap_flush(runtime->caps[i]);
}

static void open_gates(struct evs_runtime *runtime, uint32_t classes)
{
    for (unsigned i = 0; i < runtime->cap_count; i++)
        __atomic_store_n(&runtime->caps[i]->head.classes, classes, __ATOMIC_RELAXED);
    __atomic_store_n(&runtime->global.head.classes, classes, __ATOMIC_RELAXED);
}

static int write_header(const struct evs_log_sink *sink)
{
    struct evs_entry entries[EVS_SCHEMA_IDS];
    size_t count = 0;
    for (unsigned id = 0; id < EVS_SCHEMA_IDS; id++) {
        const struct evs_spec *spec = evs_spec_of(id);
        if (spec && (spec->era == EVS_ERA_CURRENT || spec->era == EVS_ERA_PERF))
            entries[count++] = evs_spec_entry(spec);
    }
    struct evs_buffer header = {0};
    evs_encode_header(&header, entries, count);
    int errnum = header.failed ? ENOMEM : sink->write(sink->context, header.data, header.size);
    evs_buffer_free(&header);
    return errnum;
}

/*
 * Tells a reader that collections came before this log, and what was allocated up to the last.
 * Another thread may hold the capability, so this goes past its buffer, in a block of its own.
 */
static void write_baseline(struct evs_runtime *runtime, const struct evs_cap *cap)
{
    struct evs_heap_allocated total = {.capset = EVS_PROCESS_CAPSET,
                                       .allocated_bytes = cap->settled_bytes};
    uint8_t block[EVS_BLOCK_MARKER_BYTES + EVS_FIXED_HEAD_BYTES + sizeof total];
    uint64_t now_ns = evs_runtime_now_ns(runtime);
    uint8_t *end = evs_put_heap_allocated(block + EVS_BLOCK_MARKER_BYTES, now_ns, &total);

    evs_put_block(block, cap->number, (uint32_t)(end - block), now_ns, now_ns);
    if (!evs_rt_log_write(runtime, block, (size_t)(end - block)))
        runtime->log.losses.unwritten_events++;
}

static enum evs_status start(struct evs_runtime *runtime, struct evs_log_sink sink,
                             struct evs_error *error)
{
    struct evs_runtime_log *log = &runtime->log;
    int errnum = write_header(&sink);
    if (errnum != 0)
        return evs_fail_system(error, errnum, "cannot write the eventlog's header");

    pthread_mutex_lock(&log->lock);
    flush_all(runtime); /* drops events that were on their way as the last log ended */
    log->sink = sink;
    log->losses_at_start = log->losses;
    log->running = true;
    pthread_mutex_unlock(&log->lock);

    /* A capability is announced before its first event, and in the file before any kill. */
    __atomic_store_n(&runtime->global.head.classes, runtime->options.classes, __ATOMIC_RELAXED);
    evs_rt_post_startup(runtime);
    pthread_mutex_lock(&log->lock);
    evs_rt_cap_flush(&runtime->global);
    if (runtime->gc.stats.collections > 0 && evs_tracing(runtime, EVS_TRACE_GC))
        for (unsigned i = 0; i < runtime->cap_count; i++)
            write_baseline(runtime, runtime->caps[i]);
    pthread_mutex_unlock(&log->lock);
    open_gates(runtime, runtime->options.classes);
    return EVS_OK;
}

static enum evs_status start_descriptor(struct evs_runtime *runtime, struct evs_error *error)
{
    struct evs_descriptor *descriptor = &runtime->log.descriptor;
    enum evs_status status = start(
        runtime,
        (struct evs_log_sink){evs_rt_descriptor_write, evs_rt_descriptor_close, descriptor}, error);
    if (status != EVS_OK)
        evs_rt_descriptor_close(descriptor);
    return status;
}

enum evs_status evs_rt_log_start_file(struct evs_runtime *runtime, const char *path,
                                      struct evs_error *error)
{
    struct evs_runtime_log *log = &runtime->log;
    char *copy = strdup(path ? path : runtime->options.log_path);
    if (!copy)
        return evs_out_of_memory(error);
    long pid = runtime->config.name_files_by_pid ? (long)getpid() : 0;
    unsigned ordinal = !path && log->default_files > 0 ? log->default_files + 1 : 0;
    enum evs_status status = evs_rt_descriptor_create(&log->descriptor, copy, pid, ordinal, error);
    if (status == EVS_OK)
        status = start_descriptor(runtime, error);
    if (status != EVS_OK) {
        free(copy);
        return status;
    }
    log->default_files += strcmp(copy, runtime->options.log_path) == 0;
    log->path = copy;
    return EVS_OK;
}

/* Takes the runtime's lock, whatever the outcome. */
static enum evs_status lock_for_start(struct evs_runtime *runtime, struct evs_error *error)
{
    pthread_mutex_lock(&runtime->lock);
    if (runtime->log.running)
        return evs_fail(error, EVS_INVALID, EVS_NO_OFFSET, "a log is running; stop it first");
    return EVS_OK;
}

enum evs_status evs_runtime_log_to_file(struct evs_runtime *runtime, const char *path,
                                        struct evs_error *error)
{
    enum evs_status status = lock_for_start(runtime, error);
    if (status == EVS_OK)
        status = evs_rt_log_start_file(runtime, path, error);
    pthread_mutex_unlock(&runtime->lock);
    return status;
}

enum evs_status evs_runtime_log_to_fd(struct evs_runtime *runtime, int fd, struct evs_error *error)
{
    enum evs_status status = lock_for_start(runtime, error);
    if (status == EVS_OK) {
        runtime->log.descriptor = (struct evs_descriptor){.fd = fd};
        status = start_descriptor(runtime, error);
    }
    pthread_mutex_unlock(&runtime->lock);
    return status;
}

enum evs_status evs_runtime_log_to_sink(struct evs_runtime *runtime,
                                        const struct evs_log_sink *sink, struct evs_error *error)
{
    if (!sink || !sink->write)
        return evs_fail(error, EVS_INVALID, EVS_NO_OFFSET, "a sink needs a `write` function");
    enum evs_status status = lock_for_start(runtime, error);
    if (status == EVS_OK)
        status = start(runtime, *sink, error);
    pthread_mutex_unlock(&runtime->lock);
    return status;
}

void evs_runtime_flush_log(struct evs_runtime *runtime)
{
    pthread_mutex_lock(&runtime->lock);
    pthread_mutex_lock(&runtime->log.lock);
    flush_all(runtime);
    pthread_mutex_unlock(&runtime->log.lock);
    pthread_mutex_unlock(&runtime->lock);
}

static enum evs_status finish(struct evs_runtime *runtime, struct evs_error *error)
{
    struct evs_runtime_log *log = &runtime->log;
    open_gates(runtime, 0);
    for (unsigned i = 0; i < runtime->cap_count; i++)
        evs_rt_cap_flush(runtime->caps[i]);
    evs_rt_cap_flush(&runtime->global); /* last, as it may hold the end of the capabilities */

    uint8_t marker[EVS_END_MARKER_BYTES];
    evs_put_end_marker(marker);
    evs_rt_log_write(runtime, marker, sizeof marker);
    int errnum = log->sink.close ? log->sink.close(log->sink.context) : 0;
    if (errnum != 0)
        count_failure(runtime, errnum);
    log->running = false;
    free(log->path);
    log->path = NULL;

    uint64_t failed = log->losses.failed_writes - log->losses_at_start.failed_writes;
    uint64_t lost = log->losses.unwritten_events - log->losses_at_start.unwritten_events;
    if (failed == 0)
        return EVS_OK;
    return evs_fail_system(error, log->last_errno,
                           "the eventlog lost %" PRIu64 " events in %" PRIu64 " failed writes",
                           lost, failed);
}

enum evs_status evs_runtime_stop_log(struct evs_runtime *runtime, struct evs_error *error)
{
    evs_ticky_sample(runtime);
    pthread_mutex_lock(&runtime->lock);
    pthread_mutex_lock(&runtime->log.lock);
    enum evs_status status = runtime->log.running ? finish(runtime, error) : EVS_OK;
    pthread_mutex_unlock(&runtime->log.lock);
    pthread_mutex_unlock(&runtime->lock);
    return status;
}

void evs_runtime_log_losses(struct evs_runtime *runtime, struct evs_log_losses *losses)
{
    pthread_mutex_lock(&runtime->log.lock);
    *losses = runtime->log.losses;
    pthread_mutex_unlock(&runtime->log.lock);
}
