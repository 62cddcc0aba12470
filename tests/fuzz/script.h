/*
 * A target's input is a file, which goes through every line of the target's script; or one of those
 * lines, a newline, and a file. Seeds and findings are the former. Mutations are the latter, since
 * a run of one command finds as much for its time, and says which command is at fault.
 */
#ifndef TESTS_FUZZ_SCRIPT_H
#define TESTS_FUZZ_SCRIPT_H

#include "base/bytes.h"

struct script {
    const char *const *lines; /* for run_line() */
    size_t count;
    /* Either may be NULL, for run_line() itself and for libFuzzer's own mutations. */
    void (*run)(const char *line, struct evs_bytes file);
    size_t (*mutate)(uint8_t *file, size_t size, size_t most, uint64_t *seed);
};

void script_run(const struct script *script, struct evs_bytes input);
size_t script_mutate(const struct script *script, uint8_t *data, size_t size, size_t most,
                     uint64_t seed);

/* Defines libFuzzer's entry points. */
#define FUZZ_SCRIPT(lines, run, mutate)                                                            \
    static const struct script script = {lines, EVS_COUNT_OF(lines), run, mutate};                 \
    int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)                                   \
    {                                                                                              \
        script_run(&script, (struct evs_bytes){data, size});                                       \
        return 0;                                                                                  \
    }                                                                                              \
    size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)         \
    {                                                                                              \
        return script_mutate(&script, data, size, most, seed);                                     \
    }

#endif
