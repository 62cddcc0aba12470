/* The options of GHC's runtime that concern its instruments. */
#ifndef EVS_RUNTIME_OPTIONS_H
#define EVS_RUNTIME_OPTIONS_H

#include <evscope/runtime.h>

#include "base/buffer.h"
#include "runtime/system.h"

enum evs_stats_level {
    EVS_STATS_NONE,
    EVS_STATS_ONE_LINE, /* -t */
    EVS_STATS_SUMMARY,  /* -s */
    EVS_STATS_VERBOSE,  /* -S */
};

struct evs_rts_options {
    bool log, ticky_report, machine_readable, bell, no_squeezing;
    uint32_t classes;
    enum evs_stats_level stats;
    char *log_path;
    char *stats_path, *ticky_path; /* NULL is standard error */
    uint64_t flush_interval_ns, sample_interval_ns;
    uint32_t perf_kinds;            /* a bit for each */
    struct evs_buffer command_line; /* as GHC heads a report with it */
    const char *program;            /* only while parsing */
};

/* Free `options` whatever the outcome. */
enum evs_status evs_rt_options_parse(const struct evs_runtime_config *config,
                                     struct evs_rts_options *options, struct evs_error *error);
void evs_rt_options_free(struct evs_rts_options *options);

#endif
