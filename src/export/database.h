/* An SQLite database of tables.def, in a temporary file that has no name. */
#ifndef EVS_EXPORT_DATABASE_H
#define EVS_EXPORT_DATABASE_H

#include <sqlite3.h>

#include "export/export.h"

#define EVS_APPLICATION_ID 0x45565343 /* "EVSC" */

struct evs_database {
    sqlite3 *handle;
    int fd; /* of its file */
    sqlite3_stmt *inserts[EVS_TABLE_COUNT];
};

/* Creates the `tables`, empty. These two return evs_export_ok(). Close it either way. */
bool evs_database_open(struct evs_database *database, struct evs_export *job, unsigned tables);
/* Fills the job's tables. Without `with_fields`, that column of `events` stays NULL. */
bool evs_database_load(struct evs_database *database, struct evs_export *job, bool with_fields);
void evs_database_close(struct evs_database *database);

/* Fails the job with the connection's last error. Returns false. */
bool evs_database_fail(sqlite3 *handle, struct evs_export *job);

#endif
