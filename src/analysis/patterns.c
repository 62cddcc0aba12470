#include "analysis/patterns.h"

#include <stdlib.h>

enum evs_status evs_patterns_add(struct evs_patterns *patterns, enum evs_pattern_kind kind,
                                 const char *text, struct evs_error *error)
{
    struct evs_pattern *pattern = malloc(sizeof *pattern);
    char cause[128];

    if (!pattern)
        return evs_out_of_memory(error);
    *pattern = (struct evs_pattern){.kind = kind, .text = text, .next = patterns->first};
    int code =
        kind == EVS_INCLUDE_TEXT ? 0 : regcomp(&pattern->compiled, text, REG_EXTENDED | REG_NOSUB);
    if (code == 0) {
        patterns->first = pattern;
        return EVS_OK;
    }
    regerror(code, &pattern->compiled, cause, sizeof cause);
    free(pattern);
    return evs_fail(error, EVS_INVALID, EVS_NO_OFFSET,
                    "\"%.100s\" is no regular expression (%s); a backslash makes a sign plain",
                    text, cause);
}

static bool matches(const struct evs_pattern *pattern, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (names[i] && (pattern->kind == EVS_INCLUDE_TEXT
                             ? strstr(names[i], pattern->text) != NULL
                             : regexec(&pattern->compiled, names[i], 0, NULL, 0) == 0))
            return true;
    return false;
}

bool evs_patterns_admit(const struct evs_patterns *patterns, const char *const *names, size_t count)
{
    bool restricted = false, included = false;

    for (const struct evs_pattern *pattern = patterns->first; pattern; pattern = pattern->next) {
        if (pattern->kind != EVS_EXCLUDE) {
            restricted = true;
            included = included || matches(pattern, names, count);
        } else if (matches(pattern, names, count)) {
            return false;
        }
    }
    return included || !restricted;
}

void evs_patterns_free(struct evs_patterns *patterns)
{
    while (patterns->first) {
        struct evs_pattern *pattern = patterns->first;
        patterns->first = pattern->next;
        if (pattern->kind != EVS_INCLUDE_TEXT)
            regfree(&pattern->compiled);
        free(pattern);
    }
}
