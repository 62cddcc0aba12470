/*
 * What libevscope-runtime costs the program that it watches. Each figure is the best of several
 * rounds, taken in turn so that a passing load hits them all alike. Exits 1 if a target is missed.
 *
 *     runtime_cost [CALLS_PER_ROUND]
 */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <evscope/runtime.h>

#define ROUNDS 15

struct job {
    void (*loop)(const struct job *);
    struct evs_cap *cap;
    uint32_t calls;
};

static void read_clock(const struct job *job)
{
    struct timespec now;
    for (uint32_t i = 0, calls = job->calls; i < calls; i++)
        clock_gettime(CLOCK_MONOTONIC, &now);
}

static void post(const struct job *job)
{
    struct evs_cap *cap = job->cap;
    for (uint32_t i = 0, calls = job->calls; i < calls; i++)
        evs_post_run_thread(cap, i);
}

/* Eight calls a turn, as the alignment of a loop this short would outweigh what is in it. */
#define EIGHT_TIMES(call) call, call, call, call, call, call, call, call

static void post_disabled(const struct job *job)
{
    struct evs_cap *cap = job->cap;
    for (uint32_t i = 0, calls = job->calls; i < calls; i += 8)
        EIGHT_TIMES(evs_post_spark_create(cap));
}

static void branch_once(void)
{
    static volatile int never;
    if (never)
        sched_yield();
}

static void branch(const struct job *job)
{
    for (uint32_t i = 0, calls = job->calls; i < calls; i += 8)
        EIGHT_TIMES(branch_once());
}

static void *run(void *job)
{
    ((struct job *)job)->loop(job);
    return NULL;
}

static void fail(const char *why)
{
    fprintf(stderr, "runtime_cost: %s\n", why);
    exit(2);
}

struct measure {
    void (*loop)(const struct job *);
    unsigned threads;
    bool to_file;
    double best_ns; /* of the elapsed time, per call of all threads */
};

static void take(struct measure *measure, uint32_t calls)
{
    struct evs_runtime_config config = {.caps = 2};
    struct evs_runtime *runtime;
    struct evs_error error;
    FILE *file = measure->to_file ? tmpfile() : fopen("/dev/null", "w");
    if (!file)
        fail("cannot open a file for the log");
    if (evs_runtime_open(&config, &runtime, &error) != EVS_OK ||
        evs_runtime_log_to_fd(runtime, fileno(file), &error) != EVS_OK)
        fail(error.message);

    struct job jobs[2];
    pthread_t threads[2];
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (unsigned i = 0; i < measure->threads; i++) {
        jobs[i] = (struct job){measure->loop, evs_runtime_cap(runtime, i), calls};
        if (pthread_create(&threads[i], NULL, run, &jobs[i]) != 0)
            fail("cannot start a thread");
    }
    for (unsigned i = 0; i < measure->threads; i++)
        pthread_join(threads[i], NULL);
    clock_gettime(CLOCK_MONOTONIC, &end);

    if (evs_runtime_close(runtime, &error) != EVS_OK)
        fail(error.message);
    fclose(file);
    double ns = (double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec);
    ns /= (double)calls * measure->threads;
    if (measure->best_ns == 0 || ns < measure->best_ns)
        measure->best_ns = ns;
}

static void print_row(const char *what, const struct measure *first, const struct measure *second,
                      const char *target)
{
    printf("| %-50s | %6.2f | %6.2f | %5.2f | %-24s |\n", what, first->best_ns, second->best_ns,
           first->best_ns / second->best_ns, target);
}

int main(int count, char **arguments)
{
    uint32_t calls = count > 1 ? (uint32_t)strtoul(arguments[1], NULL, 10) : 4000000;
    if (calls == 0 || calls > 1000000000)
        fail("usage: runtime_cost [CALLS_PER_ROUND]");
    struct measure clock = {.loop = read_clock, .threads = 1};
    struct measure two_clocks = {.loop = read_clock, .threads = 2};
    struct measure one = {.loop = post, .threads = 1}, two = {.loop = post, .threads = 2};
    struct measure filed = {.loop = post, .threads = 1, .to_file = true};
    struct measure off = {.loop = post_disabled, .threads = 1};
    struct measure bare = {.loop = branch, .threads = 1};
    struct measure *all[] = {&clock, &one, &two_clocks, &two, &off, &bare, &filed, NULL};
    for (int round = 0; round < ROUNDS; round++)
        for (struct measure **each = all; *each; each++)
            take(*each, calls);

    bool cheap = one.best_ns <= 1.5 * clock.best_ns, scales = one.best_ns >= 1.8 * two.best_ns;
    bool one_branch = off.best_ns < 2 * bare.best_ns;
    printf("| %-50s | %6s | %6s | Ratio | %-24s |\n|---|--:|--:|--:|---|\n", "A against B", "A, ns",
           "B, ns", "Target");
    print_row("An event, against clock_gettime", &one, &clock,
              cheap ? "at most 1.5: met" : "at most 1.5: MISSED");
    print_row("A disabled event, against one branch", &off, &bare,
              one_branch ? "under 2: met" : "under 2: MISSED");
    print_row("An event from one capability, against from two", &one, &two,
              scales ? "at least 1.8: met" : "at least 1.8: MISSED");
    print_row("clock_gettime from one thread, against from two", &clock, &two_clocks,
              "what the machine allows");
    print_row("An event and its file write, against clock_gettime", &filed, &clock, "");
    return cheap && one_branch && scales ? 0 : 1;
}
