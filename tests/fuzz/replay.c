/* Stands in for libFuzzer: runs a target once on each file named. */
#include <stdio.h>
#include <stdlib.h>

#include "fuzz/fuzzer.h"
#include "support/transcript.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most)
{
    (void)data;
    (void)most;
    return size;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        struct evs_buffer input = load_log(argv[i]);

        fprintf(stderr, "%s\n", argv[i]);
        LLVMFuzzerTestOneInput(input.data, input.size);
        evs_buffer_free(&input);
    }
    return argc > 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
