/* Choosing the rows of a profile by their names. */
#ifndef EVS_ANALYSIS_PATTERNS_H
#define EVS_ANALYSIS_PATTERNS_H

#include <regex.h>

#include "base/buffer.h"

enum evs_pattern_kind {
    EVS_INCLUDE_TEXT, /* a plain part of a name */
    EVS_INCLUDE,      /* POSIX extended regular expressions */
    EVS_EXCLUDE,
};

struct evs_pattern {
    enum evs_pattern_kind kind;
    const char *text;
    regex_t compiled;
    struct evs_pattern *next;
};

/* All zero admits everything. */
struct evs_patterns {
    struct evs_pattern *first;
};

/* `text` is borrowed. */
enum evs_status evs_patterns_add(struct evs_patterns *patterns, enum evs_pattern_kind kind,
                                 const char *text, struct evs_error *error);
/* Whether some name is included (or there is no such pattern), and none excluded. Skips NULLs. */
bool evs_patterns_admit(const struct evs_patterns *patterns, const char *const *names,
                        size_t count);
void evs_patterns_free(struct evs_patterns *patterns);

#endif
