#include "cli/replayer.h"

static enum exit_code run(const struct invocation *call)
{
    return run_replay(call, EVS_REPLAY_VALIDATE);
}

const struct command validate_command = {
    .name = "validate",
    .group = GROUP_COMPAT,
    .operands = "MACHINE LOG",
    .summary = "Run a state machine of ghc-events, and print its last state",
    .details = "As `ghc-events validate`, but an invalid log exits with 1, and sound logs that\n"
               "ghc-events rejects are accepted. `evscope check` checks more, and "
               "explains.\n\n" MACHINES_HELP,
    .examples = "  evscope validate threads server.eventlog\n"
                "  evscope validate tasks server.eventlog >/dev/null && echo valid\n",
    .options = OPTIONS(OPTION_NONE),
    .least_operands = 2,
    .most_operands = 2,
    .run = run,
};
