#include "cli/replayer.h"

static enum exit_code run(const struct invocation *call)
{
    return run_replay(call, EVS_REPLAY_PROFILE);
}

const struct command profile_command = {
    .name = "profile",
    .group = GROUP_COMPAT,
    .operands = "threads|sparks LOG",
    .summary = "Print how long each thread stays in each state",
    .details = "As `ghc-events profile`, with the verdicts of `evscope validate`. A line reads\n"
               "(thread,(state,time entered,nanoseconds spent)). For totals, see\n"
               "`evscope threads`; for a time profile, `evscope time`.\n",
    .examples = "  evscope profile threads server.eventlog | grep ThreadStopped\n"
                "  evscope profile sparks parfib.eventlog\n",
    .options = OPTIONS(OPTION_NONE),
    .least_operands = 2,
    .most_operands = 2,
    .run = run,
};
