#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier,cert-dcl*): for syscall() */
#include "os/tracer.h"

#include <errno.h>

#define refuse(error, ...) evs_fail(error, EVS_INVALID, EVS_NO_OFFSET, __VA_ARGS__)

#if defined(__linux__) && defined(__x86_64__)
#include <fcntl.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#define TEXT_BYTES 4096
#define STACK_START_FIELD 28 /* of "stat", as proc(5) counts them */
#define OWN_TRACEES (__WALL | __WNOTHREAD)
/* The kernel's ERESTARTNOHAND: the call starts again, unless a signal's handler runs first. */
#define RESTART_UNLESS_HANDLED 514
#define SHORTEST_SLICE_NS 100000

/* Returns 0 or an errno value. */
static int read_text(const char *path, char text[TEXT_BYTES])
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = fd < 0 ? -1 : read(fd, text, TEXT_BYTES - 1);
    int errnum = size < 0 ? errno : 0;

    if (fd >= 0)
        close(fd);
    text[size > 0 ? size : 0] = '\0';
    return errnum;
}

/* By way of the process, so that an id that has since become a stranger's is not found. */
static int read_about(pid_t pid, pid_t thread, const char *name, char text[TEXT_BYTES])
{
    char path[64];

    snprintf(path, sizeof path, "/proc/%ld/task/%ld/%s", (long)pid, (long)thread, name);
    return read_text(path, text);
}

static long status_number(pid_t pid, const char *key)
{
    char text[TEXT_BYTES];

    read_about(pid, pid, "status", text);
    const char *at = strstr(text, key);
    return at ? strtol(at + strlen(key), NULL, 10) : 0;
}

static int trace(int request, pid_t thread, uintptr_t address, uintptr_t data)
{
    return syscall(SYS_ptrace, (long)request, (long)thread, address, data) == 0 ? 0 : errno;
}

enum evs_status evs_explain_untraceable(pid_t pid, int errnum, struct evs_error *error)
{
    char text[TEXT_BYTES];
    long tracer = status_number(pid, "\nTracerPid:");

    read_text("/proc/sys/kernel/yama/ptrace_scope", text);
    if (tracer != 0)
        return refuse(error, "process %ld, such as a debugger or strace, traces it already",
                      tracer);
    if (*text >= '2')
        return refuse(error, "kernel.yama.ptrace_scope is %c, which forbids tracing; %s", *text,
                      *text == '2' ? "run as root, or `sysctl kernel.yama.ptrace_scope=1`"
                                   : "it can be lowered only at a reboot");
    if (read_about(pid, pid, "environ", text) == EACCES)
        return refuse(error, "it is setuid, has capabilities or has made itself not dumpable, so "
                             "only root may trace it");
    if (status_number(getpid(), "\nSeccomp:") != 0)
        return refuse(error, "a seccomp filter forbids tracing; in a container, allow it with "
                             "--cap-add SYS_PTRACE");
    return evs_fail_system(error, errnum, "the system or its security policy refuses ptrace");
}

enum evs_status evs_check_tracing(struct evs_error *error)
{
    char byte;
    int ends[2];

    if (pipe(ends) != 0)
        return evs_fail_system(error, errno, "cannot make a pipe");
    pid_t child = fork();
    if (child == 0) {
        close(ends[1]);
        _exit(read(ends[0], &byte, 1) != 0);
    }
    enum evs_status status =
        child < 0 ? evs_fail_system(error, errno, "cannot start a process") : EVS_OK;
    int errnum = child < 0 ? 0 : trace(PTRACE_SEIZE, child, 0, 0);
    if (errnum != 0)
        status = evs_explain_untraceable(child, errnum, error);
    if (child > 0) {
        kill(child, SIGKILL);
        for (int ending = 0; waitpid(child, &ending, 0) == child && WIFSTOPPED(ending);)
            continue;
    }
    close(ends[0]);
    close(ends[1]);
    return status;
}

/* A short slice needs no privilege. Kernels before 6.12 ignore it. */
void evs_ask_for_prompt_turns(void)
{
    struct { /* as in sched_setattr(2), for which older C libraries have no type */
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t slice_ns, deadline_ns, period_ns;
    } wishes = {0};

    if (syscall(SYS_sched_getattr, 0L, &wishes, sizeof wishes, 0L) != 0)
        return;
    wishes.slice_ns = SHORTEST_SLICE_NS;
    syscall(SYS_sched_setattr, 0L, &wishes, 0L);
}

/* "" when unknown. The name, which is the second field, may hold anything. */
static const char *stat_field(pid_t pid, pid_t thread, int field, char text[TEXT_BYTES])
{
    read_about(pid, thread, "stat", text);
    const char *at = strrchr(text, ')');
    for (int i = 3; at && i <= field; i++)
        at = strchr(at + 1, ' ');
    return at ? at + 1 : "";
}

enum evs_thread_doing evs_thread_doing(pid_t pid, pid_t thread)
{
    char text[TEXT_BYTES], state = *stat_field(pid, thread, 3, text);

    return state == 'R'                   ? EVS_THREAD_AWAKE
           : state == 'S' || state == 'D' ? EVS_THREAD_ASLEEP
                                          : EVS_THREAD_GONE;
}

struct evs_thread_progress evs_thread_progress(pid_t pid, pid_t thread)
{
    char text[TEXT_BYTES];

    read_about(pid, thread, "schedstat", text);
    const char *last = strrchr(text, ' ');
    return (struct evs_thread_progress){strtoull(text, NULL, 10),
                                        last ? strtoull(last, NULL, 10) : 0};
}

uint64_t evs_first_stack_start(pid_t pid)
{
    char text[TEXT_BYTES];

    return strtoull(stat_field(pid, pid, STACK_START_FIELD, text), NULL, 10);
}

/* The line is "running", or ends with the stack pointer and the program counter. */
int evs_peek_at_sleeper(pid_t pid, pid_t thread, struct evs_registers *registers)
{
    char text[TEXT_BYTES];
    int errnum = read_about(pid, thread, "syscall", text);

    *registers = (struct evs_registers){0};
    for (const char *at = text; (at = strchr(at, ' ')); at++) {
        registers->c_stack = registers->code;
        registers->code = strtoull(at, NULL, 16);
    }
    return errnum != 0 ? errnum : registers->c_stack == 0 ? EAGAIN : 0;
}

/*
 * One that ends while we trace it is hidden from its parent, and holds up its process, until we
 * have waited for it. But our own child's status is for the thread that started it.
 */
static void let_go_of_dead(pid_t thread)
{
    siginfo_t about;

    if (status_number(thread, "\nTgid:") != thread || status_number(thread, "\nPPid:") != getpid())
        waitid(P_PID, (id_t)thread, &about, WEXITED | OWN_TRACEES);
}

/*
 * Any tracee, since an exec changes a thread's id. The stop is only looked at: waiting for it in
 * earnest would clear its signal, which our death would then lose.
 */
static int await_stop(siginfo_t *about)
{
    while (waitid(P_ALL, 0, about, WSTOPPED | WEXITED | WNOWAIT | OWN_TRACEES) != 0)
        if (errno != EINTR)
            return ESRCH;
    if (about->si_code == CLD_TRAPPED)
        return 0;
    let_go_of_dead(about->si_pid);
    return ESRCH;
}

int evs_stop_thread(pid_t thread, struct evs_stopped_thread *stopped)
{
    struct user_regs_struct all = {0};
    siginfo_t about = {0};
    int errnum = trace(PTRACE_SEIZE, thread, 0, 0);

    if (errnum != 0)
        return errnum;
    trace(PTRACE_INTERRUPT, thread, 0, 0);
    if (await_stop(&about) != 0)
        return ESRCH;
    /* Above the signal is the number of the event, unless the signal is one to deliver. */
    *stopped = (struct evs_stopped_thread){.id = about.si_pid,
                                           .signal = about.si_status < 256 ? about.si_status : 0};
    errnum = trace(PTRACE_GETREGS, stopped->id, 0, (uintptr_t)&all);
    /* It had just begun a call such as epoll_wait(), which the kernel does not restart itself. */
    if ((int64_t)all.orig_rax >= 0 && all.orig_rax != SYS_close && (int64_t)all.rax == -EINTR)
        trace(PTRACE_POKEUSER, stopped->id, offsetof(struct user_regs_struct, rax),
              (uintptr_t)-RESTART_UNLESS_HANDLED);
    stopped->registers = (struct evs_registers){all.rip, all.rsp, all.rbp};
    if (errnum != 0)
        evs_release_thread(stopped);
    return errnum;
}

void evs_release_thread(const struct evs_stopped_thread *stopped)
{
    siginfo_t about = {0};

    if (trace(PTRACE_DETACH, stopped->id, 0, (uintptr_t)stopped->signal) == ESRCH)
        await_stop(&about); /* it is being killed */
}

#else

enum evs_status evs_check_tracing(struct evs_error *error)
{
    return refuse(error, "it needs Linux on x86-64");
}

enum evs_status evs_explain_untraceable(pid_t pid, int errnum, struct evs_error *error)
{
    (void)pid, (void)errnum;
    return evs_check_tracing(error);
}

void evs_ask_for_prompt_turns(void)
{
}

enum evs_thread_doing evs_thread_doing(pid_t pid, pid_t thread)
{
    (void)pid, (void)thread;
    return EVS_THREAD_GONE;
}

struct evs_thread_progress evs_thread_progress(pid_t pid, pid_t thread)
{
    (void)pid, (void)thread;
    return (struct evs_thread_progress){0};
}

uint64_t evs_first_stack_start(pid_t pid)
{
    (void)pid;
    return 0;
}

int evs_peek_at_sleeper(pid_t pid, pid_t thread, struct evs_registers *registers)
{
    (void)pid, (void)thread, (void)registers;
    return ENOSYS;
}

int evs_stop_thread(pid_t thread, struct evs_stopped_thread *stopped)
{
    (void)thread, (void)stopped;
    return ENOSYS;
}

void evs_release_thread(const struct evs_stopped_thread *stopped)
{
    (void)stopped;
}

#endif
