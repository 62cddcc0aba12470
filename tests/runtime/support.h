/* A runtime that logs to memory, and its log read back as text. */
#ifndef TESTS_RUNTIME_SUPPORT_H
#define TESTS_RUNTIME_SUPPORT_H

#include <evscope/evscope.h>
#include <evscope/runtime.h>

#include "base/buffer.h"
#include "support/unit.h"

struct rig {
    struct evs_runtime *runtime;
    struct evs_cap *cap;
    struct evs_buffer log, warnings, listing;
    unsigned failures_left; /* the sink refuses this many writes */
    uint64_t now_ns;        /* the clock, if `rig_clock` is the runtime's */
};

uint64_t rig_clock(void *rig);
struct evs_log_sink rig_sink(struct rig *rig);
/* Under -l, the log goes to `rig->log`. Warnings go to `rig->warnings`, a line each. */
void rig_open(struct rig *rig, struct evs_runtime_config config);
void rig_close(struct rig *rig);
void rig_free(struct rig *rig);

/*
 * Decodes `rig->log`, which must end with status `expected`, to a line per event in file order:
 * "CAP@TIME name field field...". The global buffer is "g".
 */
const char *rig_list(struct rig *rig, enum evs_status expected);
size_t count_of(const char *text, const char *part);
#define assert_has(text, part) assert_has_at(text, part, __LINE__)
void assert_has_at(const char *text, const char *part, int line);

/* Replaces the contents of `out`, and returns them. */
const char *read_file(const char *path, struct evs_buffer *out);

/* For cmocka: a group of tests runs in a folder of its own. */
int enter_scratch_folder(void **state);
int leave_scratch_folder(void **state);

#endif
