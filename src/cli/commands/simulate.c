#include "cli/replayer.h"

static enum exit_code run(const struct invocation *call)
{
    return run_replay(call, EVS_REPLAY_SIMULATE);
}

const struct command simulate_command = {
    .name = "simulate",
    .group = GROUP_COMPAT,
    .operands = "MACHINE LOG",
    .summary = "Print every state of a state machine of ghc-events",
    .details = "As `ghc-events simulate`, with the verdicts of `evscope validate`. Each line\n"
               "holds the whole state, so the output of a log with many threads is "
               "huge.\n\n" MACHINES_HELP,
    .examples = "  evscope simulate threadrun server.eventlog | less\n",
    .options = OPTIONS(OPTION_NONE),
    .least_operands = 2,
    .most_operands = 2,
    .run = run,
};
