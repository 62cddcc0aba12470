/* A .hp file, through its reader, the heap analysis and each result writer. */
#include "fuzz/fuzzer.h"
#include "fuzz/script.h"

static const char *const lines[] = {
    "heap @",
    "heap --json --series --top 0 @",
    "heap --csv --series --sort area @",
    "heap --sort growth --from 10ms --until 1000h @",
    "heap --json --at 50ms --exclude ^M --match a @",
    "heap --run 2 --table censuses @",
};

FUZZ_SCRIPT(lines, NULL, NULL)
