#include "cli/child.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/bytes.h"

extern char **environ;

static const int forwarded[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH};

static volatile pid_t child;
static void (*volatile usr1_handler)(void);

static void forward(int number, siginfo_t *about, void *unused)
{
    int errnum = errno;
    /* A terminal signals the whole group, and a second SIGINT would kill a Haskell program. */
    bool is_sent = about->si_code == SI_USER || about->si_code == SI_QUEUE;
    bool is_hangup_of_leader = number == SIGHUP && getsid(0) == getpid();

    (void)unused;
    if (number == SIGUSR1 && usr1_handler)
        usr1_handler();
    else if ((is_sent && about->si_pid != child) || is_hangup_of_leader)
        kill(child, number);
    errno = errnum;
}

/* Those that we were told to ignore, as by nohup, stay ignored for both. */
static void handle_signals(const struct sigaction *action)
{
    struct sigaction before;

    for (size_t i = 0; i < EVS_COUNT_OF(forwarded); i++)
        if (sigaction(forwarded[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(forwarded[i], action, NULL);
}

int child_start(const char *const *arguments, void (*on_usr1)(void))
{
    posix_spawnattr_t attributes;
    sigset_t all, before, defaults;
    pid_t started;
    int errnum = posix_spawnattr_init(&attributes);

    if (errnum != 0)
        return errnum;
    sigfillset(&all);
    sigemptyset(&defaults);
    sigaddset(&defaults, SIGXFSZ); /* which main() ignores */
    signal(SIGCHLD, SIG_DFL);      /* if it is ignored, there is no status to wait for */
    pthread_sigmask(SIG_SETMASK, &all, &before);
    posix_spawnattr_setsigmask(&attributes, &before);
    posix_spawnattr_setsigdefault(&attributes, &defaults);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    errnum =
        posix_spawnp(&started, *arguments, NULL, &attributes, (char *const *)arguments, environ);
    if (errnum == 0) {
        child = started;
        usr1_handler = on_usr1;
        handle_signals(
            &(struct sigaction){.sa_sigaction = forward, .sa_flags = SA_SIGINFO | SA_RESTART});
        signal(SIGPIPE, SIG_IGN); /* our own messages must not change how the run ends */
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    posix_spawnattr_destroy(&attributes);
    return errnum;
}

bool child_has_ended(bool waits, int *status)
{
    siginfo_t about = {0};

    /* It is reaped only once nothing is forwarded, as its id may then be another process's. */
    while (waitid(P_PID, (id_t)child, &about, WEXITED | WNOWAIT | (waits ? 0 : WNOHANG)) != 0 &&
           errno == EINTR)
        continue;
    if (!waits && about.si_pid == 0)
        return false;
    handle_signals(&(struct sigaction){.sa_handler = SIG_DFL});
    if (usr1_handler)
        signal(SIGUSR1, SIG_IGN);
    waitpid(child, status, 0);
    return true;
}

int child_exit_code(int status)
{
    if (!WIFSIGNALED(status))
        return WEXITSTATUS(status);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0}); /* ours would replace the child's */
    signal(WTERMSIG(status), SIG_DFL);
    raise(WTERMSIG(status));
    return 128 + WTERMSIG(status);
}
