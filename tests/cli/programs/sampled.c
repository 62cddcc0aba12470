/* The foreign side of Sampled.hs. The last three count what a careless tracer would cause. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier,cert-dcl*) */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/epoll.h>

#include <time.h>
#include <unistd.h>

void burn_safely(int rounds);
void burn_unsafely(int rounds);
int interrupted_waits(void);
int lost_signals(void);
int short_writes(void);

static volatile long sink, received;

static long cpu_ms(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

__attribute__((noinline)) static void churn(int rounds)
{
    sink = (long)__builtin_frame_address(0); /* takes the register of Haskell's stack */
    for (int i = 0; i < 200000 * rounds; i++)
        sink += i;
}

void burn_safely(int rounds)
{
    churn(rounds);
    sink = 1;
}

void burn_unsafely(int rounds)
{
#ifdef __x86_64__
    __asm__ volatile("" ::: "r15"); /* so it saves the limit of Haskell's stack */
#endif
    churn(rounds);
    sink = 2;
}

/* Each wait is so short that the thread is nearly always on its way into one. */
int interrupted_waits(void)
{
    const struct timespec moment = {.tv_nsec = 1};
    int failures = 0, nothing = epoll_create1(0);
    struct epoll_event event;
    sigset_t none;

    sigemptyset(&none);
    for (long end = cpu_ms() + 100; cpu_ms() < end;) {
        failures += epoll_wait(nothing, &event, 1, sink++ % 256 == 0) != 0;
        failures += sigtimedwait(&none, NULL, &moment) < 0 && errno == EINTR;
        failures += nanosleep(&moment, NULL) != 0;
    }
    return failures;
}

static void receive(int number, siginfo_t *about, void *context)
{
    (void)number, (void)context;
    received += about->si_code == SI_QUEUE ? about->si_value.sival_int : 0;
}

int lost_signals(void)
{
    long sent = 0;

    sigaction(SIGRTMIN, &(struct sigaction){.sa_sigaction = receive, .sa_flags = SA_SIGINFO}, NULL);
    for (long end = cpu_ms() + 100; cpu_ms() < end;)
        for (int i = 1; i <= 100; i++)
            sent += pthread_sigqueue(pthread_self(), SIGRTMIN, (union sigval){i}) == 0 ? i : 0;
    return (int)(sent - received);
}

static void *drain(void *fd)
{
    static char bytes[1 << 16];

    while (read(*(int *)fd, bytes, sizeof bytes) > 0)
        continue;
    return NULL;
}

int short_writes(void)
{
    static char bytes[1 << 22];
    int failures = 0, ends[2];
    pthread_t reader;

    if (pipe(ends) != 0 || pthread_create(&reader, NULL, drain, ends) != 0)
        return -1;
    churn(50); /* a stop that was decided on before this call has come by now */
    for (long end = cpu_ms() + 60; cpu_ms() < end;)
        failures += write(ends[1], bytes, sizeof bytes) != sizeof bytes;
    close(ends[1]);
    pthread_join(reader, NULL);
    return failures;
}
