/* A runtime's life: opening, capabilities, forking and closing. */
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/cap.h"

#define DEFAULT_BUFFER_BYTES (512U << 10) /* stays in a core's own cache */
#define LEAST_BUFFER_BYTES (128U << 10)   /* holds the largest event */

void evs_rt_warn(const struct evs_runtime *runtime, const char *format, ...)
{
    int saved_errno = errno;
    char message[600], line[sizeof message + 32];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    if (runtime->config.warn) {
        runtime->config.warn(runtime->config.context, message);
    } else {
        snprintf(line, sizeof line, "evscope-runtime: %s\n", message);
        evs_rt_write_stderr(line);
    }
    errno = saved_errno;
}

static struct evs_runtime_config with_defaults(struct evs_runtime_config config)
{
    config.caps = (unsigned)evs_max(config.caps, 1);
    config.generations = (unsigned)evs_max(config.generations, 1);
    config.threaded |= config.caps > 1;
    config.megablock_bytes = config.megablock_bytes ? config.megablock_bytes : 1U << 20;
    config.block_bytes = config.block_bytes ? config.block_bytes : 4096;
    config.buffer_bytes = config.buffer_bytes ? config.buffer_bytes : DEFAULT_BUFFER_BYTES;
    config.buffer_bytes =
        evs_min(evs_max(config.buffer_bytes, LEAST_BUFFER_BYTES), EVS_MAX_BLOCK_BYTES);
    config.name = config.options = NULL;
    config.arguments = NULL;
    config.sink = NULL;
    return config;
}

static bool copy_names(struct evs_runtime *runtime, const struct evs_runtime_config *config)
{
    /* Readers know a threaded runtime by the "thr" in its way. */
    evs_buffer_printf(&runtime->identifier, "%s rts_%s", config->name ? config->name : "unnamed",
                      runtime->config.threaded ? "thr_l" : "l");
    for (char *const *word = config->arguments; word && *word; word++) {
        size_t size = strlen(*word) + 1;
        if (sizeof(uint32_t) + runtime->arguments.size + size > EVS_MAX_PAYLOAD_BYTES)
            break;
        evs_buffer_append(&runtime->arguments, *word, size);
    }
    return !runtime->identifier.failed && !runtime->arguments.failed;
}

static int init_locks(struct evs_runtime *runtime)
{
    runtime->lock = runtime->log.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    pthread_mutexattr_t recursive;
    int errnum = pthread_mutexattr_init(&recursive);
    if (errnum != 0)
        return errnum;
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    errnum = pthread_mutex_init(&runtime->global_lock, &recursive);
    pthread_mutexattr_destroy(&recursive);
    return errnum;
}

static enum evs_status add_cap(struct evs_runtime *runtime, struct evs_error *error)
{
    if (runtime->cap_count == EVS_MAX_RUNTIME_CAPS)
        return evs_fail(error, EVS_LIMIT, EVS_NO_OFFSET, "a runtime has at most %u capabilities",
                        EVS_MAX_RUNTIME_CAPS);
    struct evs_cap *cap = aligned_alloc(_Alignof(struct evs_cap), sizeof *cap);
    if (!cap || !evs_rt_cap_init(cap, runtime, (uint16_t)runtime->cap_count)) {
        free(cap);
        return evs_out_of_memory(error);
    }
    cap->head.classes = runtime->log.running ? runtime->options.classes : 0;
    runtime->caps[runtime->cap_count++] = cap;
    evs_rt_post_new_cap(runtime, cap->number);
    return EVS_OK;
}

enum evs_status evs_runtime_add_cap(struct evs_runtime *runtime, struct evs_cap **cap,
                                    struct evs_error *error)
{
    pthread_mutex_lock(&runtime->lock);
    enum evs_status status = add_cap(runtime, error);
    *cap = status == EVS_OK ? runtime->caps[runtime->cap_count - 1] : NULL;
    pthread_mutex_unlock(&runtime->lock);
    return status;
}

struct evs_cap *evs_runtime_cap(struct evs_runtime *runtime, unsigned number)
{
    if (number == EVS_NO_CAP)
        return &runtime->global;
    pthread_mutex_lock(&runtime->lock);
    struct evs_cap *cap = number < runtime->cap_count ? runtime->caps[number] : NULL;
    pthread_mutex_unlock(&runtime->lock);
    return cap;
}

static void destroy(struct evs_runtime *runtime)
{
    evs_rt_reports_close(runtime);
    evs_rt_perf_close(runtime);
    evs_rt_ticky_forget_closures(runtime);
    for (unsigned i = 0; i < runtime->cap_count; i++) {
        free(runtime->caps[i]->memory);
        free(runtime->caps[i]);
    }
    free(runtime->global.memory);
    evs_rt_options_free(&runtime->options);
    evs_buffer_free(&runtime->identifier);
    evs_buffer_free(&runtime->arguments);
    pthread_mutex_destroy(&runtime->lock);
    pthread_mutex_destroy(&runtime->global_lock);
    pthread_mutex_destroy(&runtime->log.lock);
    free(runtime);
}

static enum evs_status set_up(struct evs_runtime *runtime, const struct evs_runtime_config *config,
                              struct evs_error *error)
{
    evs_rt_gc_reset(runtime);
    if (!copy_names(runtime, config) || !evs_rt_cap_init(&runtime->global, runtime, EVS_NO_CAP))
        return evs_out_of_memory(error);
    enum evs_status status = evs_rt_options_parse(config, &runtime->options, error);
    while (status == EVS_OK && runtime->cap_count < runtime->config.caps)
        status = add_cap(runtime, error);
    if (status == EVS_OK)
        status = evs_rt_reports_open(runtime, error);
    if (status == EVS_OK) {
        evs_rt_perf_open(runtime);
        status = evs_rt_timer_start(runtime, error);
    }
    if (status != EVS_OK || !runtime->options.log)
        return status;
    return config->sink ? evs_runtime_log_to_sink(runtime, config->sink, error)
                        : evs_runtime_log_to_file(runtime, NULL, error);
}

enum evs_status evs_runtime_open(const struct evs_runtime_config *config,
                                 struct evs_runtime **runtime, struct evs_error *error)
{
    *runtime = NULL;
    if (config->caps > EVS_MAX_RUNTIME_CAPS || config->generations > EVS_MAX_RUNTIME_GENERATIONS)
        return evs_fail(error, EVS_LIMIT, EVS_NO_OFFSET,
                        "a runtime has at most %u capabilities and %u generations",
                        EVS_MAX_RUNTIME_CAPS, EVS_MAX_RUNTIME_GENERATIONS);
    struct evs_runtime *made = aligned_alloc(_Alignof(struct evs_runtime), sizeof *made);
    if (!made)
        return evs_out_of_memory(error);
    memset(made, 0, sizeof *made);
    made->config = with_defaults(*config);
    int errnum = init_locks(made);
    if (errnum != 0) {
        free(made);
        return evs_fail_system(error, errnum, "cannot make a lock");
    }

    enum evs_status status = set_up(made, config, error);
    if (status == EVS_OK) {
        *runtime = made;
    } else {
        evs_rt_timer_stop(&made->timer);
        destroy(made);
    }
    return status;
}

static enum evs_status judge_losses(const struct evs_runtime *runtime, struct evs_error *error)
{
    const struct evs_log_losses *losses = &runtime->log.losses;
    if (losses->failed_writes > 0)
        return evs_fail_system(error, runtime->log.last_errno,
                               "the eventlog lost %" PRIu64 " events in %" PRIu64 " failed writes",
                               losses->unwritten_events, losses->failed_writes);
    if (runtime->report_errno != 0)
        return evs_fail_system(error, runtime->report_errno, "cannot write a report");
    if (losses->oversized_events > 0)
        return evs_fail(error, EVS_LIMIT, EVS_NO_OFFSET,
                        "the eventlog lacks %" PRIu64 " events of more than %u bytes",
                        losses->oversized_events, EVS_MAX_PAYLOAD_BYTES);
    return EVS_OK;
}

enum evs_status evs_runtime_close(struct evs_runtime *runtime, struct evs_error *error)
{
    if (!runtime)
        return EVS_OK;
    evs_runtime_start_exit(runtime);
    evs_rt_timer_stop(&runtime->timer);
    evs_rt_perf_charge(runtime, EVS_PERF_MUTATOR);
    uint64_t collected_bytes = runtime->gc.stats.allocated_bytes;
    evs_rt_gc_settle_allocation(runtime->caps[0]);
    evs_rt_post_teardown(runtime);
    evs_runtime_stop_log(runtime, NULL); /* its losses are among those judged below */

    evs_rt_report_exit(runtime, runtime->gc.stats.allocated_bytes - collected_bytes);
    evs_rt_reports_close(runtime);
    enum evs_status status = judge_losses(runtime, error);
    destroy(runtime);
    return status;
}

static void forget_parent(struct evs_runtime *runtime)
{
    struct evs_runtime_log *log = &runtime->log;
    evs_rt_timer_forget(&runtime->timer);
    evs_rt_descriptor_close(&log->descriptor);
    log->running = false;
    log->default_files = 0;
    log->losses = (struct evs_log_losses){0};
    evs_rt_reports_close(runtime);
    runtime->report_errno = 0;
    evs_rt_perf_close(runtime);
    evs_rt_ticky_forget_closures(runtime);
    evs_rt_cap_reset(&runtime->global);
    for (unsigned i = 0; i < runtime->cap_count; i++)
        evs_rt_cap_reset(runtime->caps[i]);
    evs_rt_gc_reset(runtime);
    runtime->gc.init_end.passed = true;
    runtime->config.name_files_by_pid = true;
}

static void begin_child(struct evs_runtime *runtime)
{
    /* The copies of the locks are held by a thread of the parent. */
    init_locks(runtime);
    forget_parent(runtime);

    struct evs_error error;
    char *path = runtime->log.path;
    runtime->log.path = NULL;
    if (evs_rt_reports_open(runtime, &error) != EVS_OK)
        evs_rt_warn(runtime, "%s", error.message);
    evs_rt_perf_open(runtime);
    if (path && evs_rt_log_start_file(runtime, path, &error) != EVS_OK)
        evs_rt_warn(runtime, "%s", error.message);
    if (evs_rt_timer_start(runtime, &error) != EVS_OK)
        evs_rt_warn(runtime, "%s", error.message);
    free(path);
}

int evs_runtime_fork(struct evs_runtime *runtime)
{
    pthread_mutex_lock(&runtime->lock);
    pthread_mutex_lock(&runtime->global_lock);
    pthread_mutex_lock(&runtime->log.lock);
    pid_t child = fork();
    if (child == 0) {
        begin_child(runtime);
        return 0;
    }
    pthread_mutex_unlock(&runtime->log.lock);
    pthread_mutex_unlock(&runtime->global_lock);
    pthread_mutex_unlock(&runtime->lock);
    return (int)child;
}
