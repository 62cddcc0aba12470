/*
 * How a Haskell program was built, read from its file. Asking it, with +RTS --info, would run any
 * program that is no Haskell or ignores such flags.
 */
#ifndef EVS_CLI_BUILD_FACTS_H
#define EVS_CLI_BUILD_FACTS_H

#include <stdbool.h>

/* All zero is a program of which nothing is known, such as a script. */
struct build_facts {
    bool has_runtime; /* GHC's; and then the next five are known */
    bool logs, threaded, profiled, ticky;
    bool from_ghc_9_2; /* so it has a flush interval, info tables and ticky events */

    /* From a note that `strip` may remove, and that a C main() can overrule. */
    bool ignores_flags, takes_only_safe_flags;
};

/* `program` is looked for in $PATH, as by a shell. */
struct build_facts read_build_facts(const char *program);

#endif
