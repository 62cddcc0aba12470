/*
 * The documents of the viewer's tabs. Each holds the result that a command prints, as "sections";
 * or, as "missing", why the log has none and what would record it.
 */
#ifndef EVS_REPORT_TABS_H
#define EVS_REPORT_TABS_H

#include "analysis/heap.h"
#include "analysis/inventory.h"
#include "analysis/result.h"
#include "analysis/ticky.h"
#include "analysis/time_profile.h"
#include "report/report.h"

/* Runs the model, for the timeline and for every tab that follows it. */
enum evs_status evs_add_model_tabs(struct evs_report *report, struct evs_model *model,
                                   struct evs_error *error);

/* Also excuses the profiles that the log has no events of. */
enum evs_status evs_add_process_tab(struct evs_report *report,
                                    const struct evs_inventory *inventory, struct evs_error *error);

/* The profiles must be finished; the heap's must have kept its values. */
enum evs_status evs_add_heap_tab(struct evs_report *report, const struct evs_heap_profile *profile,
                                 struct evs_error *error);
enum evs_status evs_add_time_tab(struct evs_report *report, const struct evs_time_profile *profile,
                                 struct evs_error *error);
enum evs_status evs_add_ticky_tab(struct evs_report *report,
                                  const struct evs_ticky_profile *profile, struct evs_error *error);

/* Takes EVS_INVALID, which analyses give when they have no answer, or EVS_LIMIT, as the text. */
enum evs_status evs_excuse_tab(struct evs_report *report, const char *name, enum evs_status status,
                               struct evs_error *error);

#endif
