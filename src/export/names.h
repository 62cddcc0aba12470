/*
 * What the ids and addresses in events stand for. A log may define a name after it has used it, so
 * names are gathered in a pass of their own. After that they never change, and threads share them.
 */
#ifndef EVS_EXPORT_NAMES_H
#define EVS_EXPORT_NAMES_H

#include "export/export.h"

struct evs_names; /* of one run */

/* All zero is empty. */
struct evs_name_book {
    EVS_ARRAY(struct evs_names *) by_part; /* the logs of one run share theirs */
    struct evs_runs runs;
    size_t ended_bytes; /* the memory that the runs before the latest take */
};

/* Does nothing unless one of `types` uses names. Past EVS_MAX_PROFILE_BYTES, the job fails. */
void evs_name_book_read(struct evs_name_book *book, struct evs_export *job,
                        const struct evs_types *types);
/* May be NULL, which the look-ups accept. */
const struct evs_names *evs_names_of_part(const struct evs_name_book *book, uint32_t part);
void evs_name_book_free(struct evs_name_book *book);

/* Each is NULL if the log does not say. */
const char *evs_cost_centre_name(const struct evs_names *names, uint32_t id);
const char *evs_info_table_name(const struct evs_names *names, struct evs_bytes address);
const char *evs_ticky_counter_name(const struct evs_names *names, uint64_t id);

#endif
