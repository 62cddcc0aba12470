/* A .ticky report, through its reader, the ticky analysis and each result writer. */
#include "fuzz/fuzzer.h"
#include "fuzz/script.h"

static const char *const lines[] = {
    "ticky @",
    "ticky --json --top 0 --sort per-entry @",
    "ticky --csv --sort entries --exclude ^M @",
    "ticky --csv --table histograms --sort alloc-of @",
    "ticky --table counters --run 2 @",
};

FUZZ_SCRIPT(lines, NULL, NULL)
