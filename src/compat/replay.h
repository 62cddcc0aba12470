/* Running a machine over a log, with the output of `validate`, `simulate` or `profile`. */
#ifndef EVS_COMPAT_REPLAY_H
#define EVS_COMPAT_REPLAY_H

#include "compat/machine.h"
#include "compat/printer.h"
#include "io/log.h"

enum evs_replay_mode {
    EVS_REPLAY_VALIDATE,
    EVS_REPLAY_SIMULATE,
    EVS_REPLAY_PROFILE, /* threads and sparks only */
};

struct evs_replay_result {
    bool valid;
    bool vacuous; /* the log has none of the events that the machine checks */
};

enum evs_status evs_replay(struct evs_log *log, enum evs_machine_kind kind,
                           enum evs_replay_mode mode, evs_print_function *print,
                           struct evs_replay_result *result, struct evs_error *error);

#endif
