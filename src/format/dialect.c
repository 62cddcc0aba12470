#include "format/dialect.h"

struct wrong_size {
    uint16_t id, declared, real;
};

/* GHC 6.12 counted thread ids as eight bytes and wrote four. */
static const struct wrong_size wrong_in_6_12[] = {
    {EVS_CREATE_THREAD, 8, 4},
    {EVS_RUN_THREAD, 8, 4},
    {EVS_STOP_THREAD, 10, 6},
    {EVS_THREAD_RUNNABLE, 8, 4},
    {EVS_MIGRATE_THREAD, 10, 6},
    {EVS_RUN_SPARK, 8, 4},
    {EVS_STEAL_SPARK, 10, 6},
    {EVS_THREAD_WAKEUP, 10, 6},
    {EVS_CREATE_SPARK_THREAD, 8, 4},
    {EVS_STARTUP, 0, 2},
    {EVS_ASSIGN_THREAD_TO_PROCESS, 12, 8},
    {EVS_SEND_MESSAGE, 27, 19},
    {EVS_RECEIVE_MESSAGE, 31, 23},
    {EVS_SEND_RECEIVE_LOCAL_MESSAGE, 25, 17},
};

/* One development snapshot between GHC 9.2 and 9.4. */
static const struct wrong_size wrong_in_9_3[] = {
    {EVS_TASK_CREATE, 14, 18},
    {EVS_CONC_MARK_END, 0, 4},
    {EVS_TICKY_COUNTER_BEGIN_SAMPLE, 32, 0},
};

static bool declares(const struct evs_header *header, uint16_t id, uint16_t size)
{
    return header->low_ids[id] && header->low_ids[id]->declared_size == size;
}

static uint16_t real_size(const struct evs_decl *decl, bool ghc_6_12)
{
    const struct wrong_size *wrong = ghc_6_12 ? wrong_in_6_12 : wrong_in_9_3;
    size_t count = ghc_6_12 ? EVS_COUNT_OF(wrong_in_6_12) : EVS_COUNT_OF(wrong_in_9_3);

    for (size_t i = 0; i < count; i++)
        if (wrong[i].id == decl->id && wrong[i].declared == decl->declared_size)
            return wrong[i].real;
    return decl->declared_size;
}

static const struct evs_spec *meaning(const struct evs_decl *decl, bool mercury_2011)
{
    unsigned type = decl->id;
    if (mercury_2011 && type == EVS_SPARK_STEAL)
        type = EVS_INTERN_STRING;
    else if (mercury_2011 && type == EVS_SPARK_FIZZLE)
        type = EVS_MER_CALLING_MAIN;

    const struct evs_spec *spec = evs_spec_of(type);
    if (!spec || (evs_spec_size(spec) == EVS_VARIABLE_SIZE) != (decl->size == EVS_VARIABLE_SIZE))
        return NULL;
    return decl->size >= evs_spec_least_size(spec) ? spec : NULL;
}

static enum evs_stop_table stop_table(const struct evs_header *header, bool ghc_6_12)
{
    if (ghc_6_12 || declares(header, EVS_STOP_THREAD, 6))
        return EVS_STOPS_6_12;
    if (header->low_ids[EVS_HACK_BUG_T9003])
        return EVS_STOPS_7_8_3;
    return header->low_ids[EVS_USER_MARKER] ? EVS_STOPS_7_8_2 : EVS_STOPS_7_2;
}

void evs_apply_dialect(struct evs_header *header)
{
    /* A later GHC that widened CREATE_THREAD would still declare id 59, which 6.12 lacks. */
    bool ghc_6_12 = declares(header, EVS_CREATE_THREAD, 8) && !header->low_ids[EVS_HACK_BUG_T9003];
    bool mercury_2011 = declares(header, EVS_SPARK_STEAL, EVS_VARIABLE_SIZE) &&
                        !header->low_ids[EVS_HACK_BUG_T9003];

    header->predates_6_12 = declares(header, EVS_SHUTDOWN, 2) && !header->low_ids[EVS_BLOCK_MARKER];
    header->stop_table = stop_table(header, ghc_6_12);
    for (size_t i = 0; i < header->decls.count; i++) {
        struct evs_decl *decl = &header->decls.items[i];
        decl->size = real_size(decl, ghc_6_12);
        decl->head_bytes =
            decl->size == EVS_VARIABLE_SIZE ? EVS_VARIABLE_HEAD_BYTES : EVS_FIXED_HEAD_BYTES;
        decl->spec = meaning(decl, mercury_2011);
        decl->type = decl->spec ? decl->spec->type : EVS_UNKNOWN;
        if (decl->spec && decl->size > evs_spec_size(decl->spec))
            decl->surplus_bytes = decl->size - evs_spec_size(decl->spec);
    }
}
