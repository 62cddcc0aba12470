/* What `validate`, `simulate` and `profile` share. */
#ifndef EVS_CLI_REPLAYER_H
#define EVS_CLI_REPLAYER_H

#include "cli/command.h"
#include "compat/replay.h"

#define MACHINES_HELP                                                                              \
    "MACHINE is one of:\n"                                                                         \
    "  threads     each thread is created, runs, stops and finishes in order\n"                    \
    "  threadrun   a capability runs one thread at a time, and a thread runs once\n"               \
    "  threadpool  threads are created before they migrate or finish\n"                            \
    "  taskpool    tasks are created before they migrate or are deleted\n"                         \
    "  tasks       likewise, and each has a kernel thread of its own\n"                            \
    "  sparks      spark threads run sparks only while they run (needs +RTS -lf)\n"

/* The operands are a machine and a log. */
enum exit_code run_replay(const struct invocation *call, enum evs_replay_mode mode);

#endif
