/* Mutations of an eventlog that mostly keep its framing sound, so that they reach the model. */
#ifndef TESTS_FUZZ_LOG_MUTATOR_H
#define TESTS_FUZZ_LOG_MUTATOR_H

#include <stddef.h>
#include <stdint.h>

/* Returns the new size, which is at most `most`. */
size_t mutate_log(uint8_t *log, size_t size, size_t most, uint64_t *seed);

#endif
