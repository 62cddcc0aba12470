/* The two clocks of the machine, as opposed to the log's own. */
#ifndef EVS_LIVE_CLOCK_H
#define EVS_LIVE_CLOCK_H

#include <stdint.h>
#include <time.h>

#define EVS_NS_PER_MS UINT64_C(1000000)
#define EVS_NS_PER_SECOND UINT64_C(1000000000)

static inline uint64_t evs_clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * EVS_NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

static inline uint64_t evs_steady_ms(void)
{
    return evs_clock_ns(CLOCK_MONOTONIC) / EVS_NS_PER_MS;
}

/* Between half of `ms` and all of it, so that a fleet that failed together retries apart. */
static inline uint64_t evs_with_jitter(uint64_t ms)
{
    uint64_t noise = evs_clock_ns(CLOCK_MONOTONIC) * 0x9e3779b97f4a7c15U >> 32;
    return ms - noise % (ms / 2 + 1);
}

#endif
