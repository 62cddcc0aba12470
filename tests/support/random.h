/* Seeded random numbers, the same on every machine. */
#ifndef TESTS_RANDOM_H
#define TESTS_RANDOM_H

#include <stdint.h>

uint64_t random_next(uint64_t *state);
/* From `least` to `most`, both included. */
uint64_t random_between(uint64_t *state, uint64_t least, uint64_t most);

#endif
