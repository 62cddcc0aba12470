#include "cli/ranking.h"

#include "cli/console.h"
#include "cli/options.h"

static bool parse_order(const struct invocation *call, const char *const *orders, size_t *order)
{
    const char *wanted = option_value(call, OPTION_SORT);
    struct evs_buffer known = {0};

    for (*order = 0; orders[*order]; ++*order)
        if (!wanted || strcmp(wanted, orders[*order]) == 0)
            return true;
    for (size_t i = 0; orders[i]; i++)
        evs_buffer_printf(&known, "%s%s", i == 0 ? "" : orders[i + 1] ? ", " : " or ", orders[i]);
    usage_error(call, "--sort takes %s, not \"%s\"", evs_buffer_string(&known), wanted);
    evs_buffer_free(&known);
    return false;
}

bool parse_ranking(const struct invocation *call, const char *const *orders, size_t *order,
                   struct evs_patterns *patterns)
{
    struct evs_error error;

    if (!parse_order(call, orders, order))
        return false;
    for (size_t i = 0; i < call->uses.count; i++) {
        struct option_use use = call->uses.items[i];
        enum evs_pattern_kind kind = use.id == OPTION_INCLUDE   ? EVS_INCLUDE
                                     : use.id == OPTION_EXCLUDE ? EVS_EXCLUDE
                                                                : EVS_INCLUDE_TEXT;
        if ((kind != EVS_INCLUDE_TEXT || use.id == OPTION_MATCH) &&
            evs_patterns_add(patterns, kind, use.value, &error) != EVS_OK) {
            if (error.status == EVS_SYSTEM)
                complain_of(NULL, &error);
            else
                usage_error(call, "%s", error.message);
            evs_patterns_free(patterns);
            return false;
        }
    }
    return true;
}
