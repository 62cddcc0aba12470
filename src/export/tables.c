#include "export/tables.h"

#define COLUMN(name, type, meaning) {#name, meaning, EVS_CELL_##type},
#define TABLE(NAME, name, row_is, needs, columns)                                                  \
    static const struct evs_column_spec name##_columns[] = {columns};
#include "export/tables.def"

const struct evs_table_spec evs_tables[EVS_TABLE_COUNT] = {
#define TABLE(NAME, name, row_is, needs, columns)                                                  \
    {#name, row_is, needs, name##_columns, EVS_COUNT_OF(name##_columns)},
#include "export/tables.def"
};

enum evs_table_id evs_table_named(struct evs_bytes name)
{
    enum evs_table_id id = 0;

    while (id < EVS_TABLE_COUNT && !evs_bytes_equal(name, evs_bytes_of(evs_tables[id].name)))
        id++;
    return id;
}

bool evs_table_has(enum evs_table_id id, enum evs_cell_type type)
{
    for (size_t i = 0; i < evs_tables[id].column_count; i++)
        if (evs_tables[id].columns[i].type == type)
            return true;
    return false;
}

void evs_append_table_names(struct evs_buffer *out)
{
    for (size_t id = 0; id < EVS_TABLE_COUNT; id++)
        evs_buffer_printf(out, "%s%s", id > 0 ? ", " : "", evs_tables[id].name);
}

void evs_append_table_sql(struct evs_buffer *out, enum evs_table_id id)
{
    const struct evs_table_spec *table = &evs_tables[id];

    evs_buffer_printf(out, "CREATE TABLE %s ( -- a row is %s\n", table->name, table->row_is);
    for (size_t i = 0; i < table->column_count; i++) {
        const struct evs_column_spec *column = &table->columns[i];
        const char *type = column->type == EVS_CELL_TEXT ? "TEXT" : "INTEGER";
        evs_buffer_printf(out, "  %s %s%s -- %s%s\n", column->name, type,
                          i + 1 < table->column_count ? "," : "",
                          column->type == EVS_CELL_BOOLEAN ? "1 if " : "", column->meaning);
    }
    evs_buffer_puts(out, ");\n");
}
