/* One read-only SQL statement over the tables of a log. docs/export.md describes it. */
#ifndef EVS_EXPORT_QUERY_H
#define EVS_EXPORT_QUERY_H

#include "base/limits.h"
#include "export/export.h"

/*
 * Sets the job's tables to those that the query reads, and loads them. The answer is the table
 * "rows". The job needs no output.
 */
void evs_answer_query(struct evs_export *job, const char *sql, struct evs_result *result);

#endif
