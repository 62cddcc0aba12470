#include "cli/selection.h"

#include <ctype.h>

#include "cli/console.h"
#include "cli/options.h"

/* GC_START, gc-start and GCStart all name gc_start. */
static bool spells(struct evs_bytes word, const char *name)
{
    for (size_t i = 0; i < word.size; i++) {
        if (word.data[i] == '_' || word.data[i] == '-')
            continue;
        name += *name == '_';
        if (tolower(word.data[i]) != *name++)
            return false;
    }
    return *name == '\0';
}

static bool add_id(struct evs_id_set *set, struct evs_bytes word, const char *name_of_last)
{
    uint64_t id = UINT16_MAX;

    if (!spells(word, name_of_last) && !(parse_number(word, &id) && id <= UINT16_MAX))
        return false;
    evs_id_set_add(set, id);
    return true;
}

static bool add_cap(struct evs_filter *filter, struct evs_bytes word)
{
    return add_id(&filter->caps, word, "none");
}

static bool add_type(struct evs_filter *filter, struct evs_bytes word)
{
    for (uint16_t type = 0; type < EVS_SCHEMA_IDS; type++) {
        const struct evs_spec *spec = evs_spec_of(type);
        if (spec && spells(word, spec->name)) {
            evs_id_set_add(&filter->types, type);
            return true;
        }
    }
    return add_id(&filter->types, word, "unknown");
}

static bool add_thread(struct evs_filter *filter, struct evs_bytes word)
{
    uint64_t thread;
    return parse_number(word, &thread) && thread <= UINT32_MAX &&
           EVS_PUSH(&filter->threads, thread);
}

static const struct {
    bool (*add)(struct evs_filter *filter, struct evs_bytes word);
    const char *expected;
} lists[OPTION_COUNT] = {
    [OPTION_CAP] = {add_cap, "a capability's number or `none`"},
    [OPTION_THREAD] = {add_thread, "a thread's number"},
    [OPTION_TYPE] = {add_type, "an event's id or name (`evscope info LOG` lists a log's)"},
};

bool parse_selection(const struct invocation *call, struct evs_filter *filter)
{
    for (size_t i = 0; i < call->uses.count; i++) {
        struct option_use use = call->uses.items[i];
        /* So that adding fails only for a bad word. */
        if (use.id == OPTION_THREAD &&
            !EVS_RESERVE(&filter->threads, filter->threads.count + strlen(use.value))) {
            complain("out of memory");
            return false;
        }
        for (const char *next = use.value; next && lists[use.id].add;) {
            struct evs_bytes word = {(const uint8_t *)next, strcspn(next, ",")};
            if (!lists[use.id].add(filter, word)) {
                usage_error(call, "--%s: \"%.*s\" is not %s", option_specs[use.id].name,
                            (int)word.size, next, lists[use.id].expected);
                return false;
            }
            next = next[word.size] == ',' ? next + word.size + 1 : NULL;
        }
    }
    return true;
}
