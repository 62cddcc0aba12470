#define _DEFAULT_SOURCE /* syscall() */
#include "runtime/system.h"

#include <errno.h>
#include <unistd.h>

#include "base/bytes.h"

#define NAME(name, type, config) name,
static const char *const names[] = {EVS_EACH_PERF_KIND(NAME)};
_Static_assert(EVS_COUNT_OF(names) == EVS_PERF_KINDS, "EVS_PERF_KINDS counts the list");

const char *evs_rt_perf_kind_name(unsigned kind)
{
    return names[kind];
}

#ifdef __linux__

#include <linux/perf_event.h>
#include <sys/syscall.h>

#define CODES(name, type, config) {PERF_TYPE_##type, PERF_COUNT_##config},
static const struct {
    uint32_t type, config;
} codes[] = {EVS_EACH_PERF_KIND(CODES)};

static int open_counter(unsigned kind, bool user_only)
{
    struct perf_event_attr wanted = {
        .size = sizeof wanted,
        .type = codes[kind].type,
        .config = codes[kind].config,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .inherit = 1,
        .exclude_kernel = user_only,
        .exclude_hv = 1,
    };
    return (int)syscall(SYS_perf_event_open, &wanted, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

static const char *why_missing(int errnum)
{
    switch (errnum) {
    case EACCES:
    case EPERM:
        return "not permitted; see kernel.perf_event_paranoid";
    case ENOENT:
    case ENODEV:
    case EOPNOTSUPP:
        return "this machine has no such counter";
    case ENOSYS:
        return "this kernel has no perf_event_open";
    default:
        return "perf_event_open refused it";
    }
}

int evs_rt_perf_kind_open(unsigned kind, struct evs_perf_count *count)
{
    /* These two happen only in the kernel, so a count of the user's share would be a false 0. */
    bool needs_kernel = codes[kind].type == PERF_TYPE_SOFTWARE &&
                        (codes[kind].config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                         codes[kind].config == PERF_COUNT_SW_CPU_MIGRATIONS);
    int fd = open_counter(kind, false);
    if (fd < 0 && errno == EACCES && !needs_kernel) {
        fd = open_counter(kind, true);
        count->user_only = fd >= 0;
    }
    if (fd < 0)
        count->missing = why_missing(errno);
    return fd;
}

uint64_t evs_rt_kernel_thread(void)
{
    return (uint64_t)syscall(SYS_gettid);
}

#else

int evs_rt_perf_kind_open(unsigned kind, struct evs_perf_count *count)
{
    (void)kind;
    count->missing = "only Linux has perf_event_open";
    return -1;
}

uint64_t evs_rt_kernel_thread(void)
{
    return (uint64_t)getpid();
}

#endif
