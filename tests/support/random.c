#include "support/random.h"

/* SplitMix64. */
uint64_t random_next(uint64_t *state)
{
    uint64_t value = *state += 0x9e3779b97f4a7c15;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return value ^ value >> 31;
}

uint64_t random_between(uint64_t *state, uint64_t least, uint64_t most)
{
    return least + random_next(state) % (most - least + 1);
}
