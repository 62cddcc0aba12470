/* tables.def as data. */
#ifndef EVS_EXPORT_TABLES_H
#define EVS_EXPORT_TABLES_H

#include "base/buffer.h"

#define EVS_SCHEMA_VERSION 1

enum evs_table_id {
#define TABLE(NAME, ...) EVS_TABLE_##NAME,
#include "export/tables.def"
    EVS_TABLE_COUNT
};

/* A set of tables is a bit for each. */
#define EVS_TABLE_BIT(id) (1U << (id))
#define EVS_ALL_TABLES (EVS_TABLE_BIT(EVS_TABLE_COUNT) - 1)

enum evs_cell_type {
    EVS_CELL_INTEGER,
    EVS_CELL_BOOLEAN,
    EVS_CELL_TEXT,
    EVS_CELL_CAP,   /* the integer that --cap tests */
    EVS_CELL_THREAD /* the integer that --thread tests */
};

struct evs_column_spec {
    const char *name, *meaning;
    enum evs_cell_type type;
};

struct evs_table_spec {
    const char *name, *row_is, *needs;
    const struct evs_column_spec *columns;
    size_t column_count;
};

extern const struct evs_table_spec evs_tables[EVS_TABLE_COUNT];

/* EVS_TABLE_COUNT if there is none. */
enum evs_table_id evs_table_named(struct evs_bytes name);
bool evs_table_has(enum evs_table_id id, enum evs_cell_type type);
/* "events, process, ..." */
void evs_append_table_names(struct evs_buffer *out);
/* Its CREATE TABLE statement, with the meanings as comments. */
void evs_append_table_sql(struct evs_buffer *out, enum evs_table_id id);

#endif
