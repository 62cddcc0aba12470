/*
 * One header for the events of several: the union of their types, whatever their sizes and quirks.
 *
 * Add headers and types, seal the catalog, then translate events. A known type gets the schema's id
 * and the largest size that any header really used, and shorter events are padded with zeros. An
 * unknown type keeps its id unless another type has it.
 */
#ifndef EVS_IO_CATALOG_H
#define EVS_IO_CATALOG_H

#include "base/limits.h"
#include "format/encode.h"

/* An event as it is to be written. */
struct evs_record {
    uint64_t time_ns;
    struct evs_bytes payload;
    uint16_t id, cap;
    bool variable;
};

struct evs_catalog_type {
    struct evs_buffer description;
    uint16_t id, source_id, size;
    uint16_t next; /* the next unknown type with this `source_id`, from 1 */
    bool present;
};

/* All zero is empty. It keeps no pointer into a header. */
struct evs_catalog {
    struct evs_catalog_type known[EVS_SCHEMA_IDS];
    EVS_ARRAY(struct evs_catalog_type) unknown;
    uint16_t *first_unknown; /* by source id, from 1 */
    unsigned stop_tables;    /* a bit for each evs_stop_table added */
    bool keeps_7_8_2_stops;
    struct evs_buffer scratch;
};

/* Each returns EVS_OK, EVS_LIMIT or EVS_SYSTEM. */
enum evs_status evs_catalog_add_header(struct evs_catalog *catalog, const struct evs_header *header,
                                       struct evs_error *error);
/* `type` is an evs_type that suits the entry's size, or EVS_UNKNOWN. */
enum evs_status evs_catalog_add(struct evs_catalog *catalog, uint16_t type, struct evs_entry entry,
                                struct evs_error *error);
/* Settles the ids, and appends the header. Nothing may be added afterwards. */
enum evs_status evs_catalog_seal(struct evs_catalog *catalog, struct evs_buffer *header,
                                 struct evs_error *error);

/* The type that was added under `id` and has kept it, or NULL. */
const struct evs_catalog_type *evs_catalog_find(const struct evs_catalog *catalog, uint16_t id);

/*
 * `record->payload` is borrowed from the event, or from the catalog until the next call.
 * EVS_INVALID if the catalog lacks the event's type or gives it too few bytes.
 */
enum evs_status evs_catalog_translate(struct evs_catalog *catalog, const struct evs_event *event,
                                      struct evs_record *record, struct evs_error *error);
void evs_catalog_free(struct evs_catalog *catalog);

#endif
