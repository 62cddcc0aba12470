#include "io/catalog.h"

#include <stdlib.h>
#include <unistr.h>

#include "base/limits.h"

/* Far from the ids that GHC will take next. */
#define FIRST_SPARE_ID 0x8000U

static struct evs_catalog_type *find_unknown(const struct evs_catalog *catalog,
                                             struct evs_entry entry)
{
    for (size_t at = catalog->first_unknown ? catalog->first_unknown[entry.id] : 0; at > 0;) {
        struct evs_catalog_type *type = &catalog->unknown.items[at - 1];
        if (type->size == entry.size &&
            evs_bytes_equal(evs_buffer_bytes(&type->description), entry.description))
            return type;
        at = type->next;
    }
    return NULL;
}

static enum evs_status describe(struct evs_catalog_type *type, struct evs_entry entry,
                                struct evs_error *error)
{
    type->present = true;
    type->id = type->source_id = entry.id;
    type->size = entry.size;
    evs_buffer_append(&type->description, entry.description.data, entry.description.size);
    return type->description.failed ? evs_out_of_memory(error) : EVS_OK;
}

static enum evs_status add_unknown(struct evs_catalog *catalog, struct evs_entry entry,
                                   struct evs_error *error)
{
    if (find_unknown(catalog, entry))
        return EVS_OK;
    if (catalog->unknown.count == EVS_MAX_CATALOG_UNKNOWN_TYPES)
        return evs_fail(error, EVS_LIMIT, EVS_NO_OFFSET,
                        "one header cannot be made for more than %u unknown types of event",
                        EVS_MAX_CATALOG_UNKNOWN_TYPES);
    if (!catalog->first_unknown)
        catalog->first_unknown = calloc(UINT16_MAX + 1, sizeof *catalog->first_unknown);
    if (!catalog->first_unknown ||
        !EVS_PUSH(&catalog->unknown,
                  (struct evs_catalog_type){.next = catalog->first_unknown[entry.id]}))
        return evs_out_of_memory(error);
    catalog->first_unknown[entry.id] = catalog->unknown.count;
    return describe(&catalog->unknown.items[catalog->unknown.count - 1], entry, error);
}

enum evs_status evs_catalog_add(struct evs_catalog *catalog, uint16_t type, struct evs_entry entry,
                                struct evs_error *error)
{
    if (type == EVS_UNKNOWN)
        return add_unknown(catalog, entry, error);

    struct evs_catalog_type *known = &catalog->known[type];
    entry.id = type;
    if (type == EVS_BLOCK_MARKER) /* markers are made anew, never translated */
        entry.size = evs_spec_size(evs_spec_of(type));
    if (!known->present)
        return describe(known, entry, error);
    known->size = evs_max(known->size, entry.size);
    return EVS_OK;
}

static struct evs_entry entry_of(const struct evs_decl *decl)
{
    return (struct evs_entry){decl->id, decl->size, decl->description};
}

enum evs_status evs_catalog_add_header(struct evs_catalog *catalog, const struct evs_header *header,
                                       struct evs_error *error)
{
    enum evs_status status = EVS_OK;

    catalog->stop_tables |= 1U << header->stop_table;
    for (size_t i = 0; i < header->decls.count && status == EVS_OK; i++) {
        const struct evs_decl *decl = &header->decls.items[i];
        if (evs_header_find(header, decl->id) == decl) /* an id may be declared twice */
            status = evs_catalog_add(catalog, decl->type, entry_of(decl), error);
    }
    return status;
}

/* Readers tell the numbering of stop statuses from these three entries. */
static enum evs_status settle_stop_table(struct evs_catalog *catalog, struct evs_error *error)
{
    static const uint16_t signs[] = {EVS_STOP_THREAD, EVS_USER_MARKER, EVS_HACK_BUG_T9003};
    bool mixed = (catalog->stop_tables & (catalog->stop_tables - 1)) != 0;
    enum evs_status status = EVS_OK;

    catalog->keeps_7_8_2_stops = catalog->stop_tables == 1U << EVS_STOPS_7_8_2;
    for (size_t i = 0; mixed && i < EVS_COUNT_OF(signs) && status == EVS_OK; i++)
        status = evs_catalog_add(catalog, signs[i], evs_spec_entry(evs_spec_of(signs[i])), error);
    return status;
}

static void settle_unknown_ids(struct evs_catalog *catalog)
{
    unsigned spare = FIRST_SPARE_ID;

    for (size_t i = 0; i < catalog->unknown.count; i++) {
        struct evs_catalog_type *type = &catalog->unknown.items[i];
        bool is_first = type->next == 0;
        if (is_first && !(type->id < EVS_SCHEMA_IDS && catalog->known[type->id].present))
            continue;
        while (catalog->first_unknown[spare] != 0)
            spare++;
        type->id = spare++;
    }
}

static int by_id(const void *a, const void *b)
{
    return ((const struct evs_entry *)a)->id - ((const struct evs_entry *)b)->id;
}

/* Other readers refuse a whole log for one description that is not UTF-8. */
static struct evs_bytes legible_description(const struct evs_catalog_type *type, bool known)
{
    struct evs_bytes description = evs_buffer_bytes(&type->description);

    if (description.size == 0 || !u8_check(description.data, description.size))
        return description;
    return evs_bytes_of(known ? evs_spec_of(type->id)->description : "Unknown event");
}

enum evs_status evs_catalog_seal(struct evs_catalog *catalog, struct evs_buffer *header,
                                 struct evs_error *error)
{
    enum evs_status status = settle_stop_table(catalog, error);
    if (status != EVS_OK)
        return status;
    size_t total = EVS_SCHEMA_IDS + catalog->unknown.count, count = 0;
    struct evs_entry *entries = calloc(total, sizeof *entries);
    if (!entries)
        return evs_out_of_memory(error);

    settle_unknown_ids(catalog);
    for (size_t i = 0; i < total; i++) {
        const struct evs_catalog_type *type =
            i < EVS_SCHEMA_IDS ? &catalog->known[i] : &catalog->unknown.items[i - EVS_SCHEMA_IDS];
        if (type->present)
            entries[count++] = (struct evs_entry){type->id, type->size,
                                                  legible_description(type, i < EVS_SCHEMA_IDS)};
    }
    qsort(entries, count, sizeof *entries, by_id);
    evs_encode_header(header, entries, count);
    free(entries);
    if (header->size > EVS_MAX_HEADER_BYTES)
        return evs_fail(error, EVS_LIMIT, EVS_NO_OFFSET,
                        "the new header would be longer than the limit of %u bytes",
                        EVS_MAX_HEADER_BYTES);
    return header->failed ? evs_out_of_memory(error) : EVS_OK;
}

const struct evs_catalog_type *evs_catalog_find(const struct evs_catalog *catalog, uint16_t id)
{
    const struct evs_catalog_type *first = NULL;

    if (id < EVS_SCHEMA_IDS && catalog->known[id].present)
        return &catalog->known[id];
    for (size_t at = catalog->first_unknown ? catalog->first_unknown[id] : 0; at > 0;
         at = first->next)
        first = &catalog->unknown.items[at - 1];
    return first;
}

/* `out` has room for `size` bytes, which is at least the event's. */
static void convert(const struct evs_catalog *catalog, const struct evs_event *event, uint8_t *out,
                    size_t size)
{
    struct evs_bytes payload = evs_event_payload(event);

    memset(out, 0, size);
    if (event->type == EVS_NONMOVING_HEAP_CENSUS && size > payload.size) {
        struct evs_taker in = {event, 0}; /* its first field grew, not its last */
        out = evs_put_BLOCK_BYTES(out, evs_take_BLOCK_BYTES(&in));
        payload = evs_take_BINARY(&in);
    }
    evs_put_BINARY(out, payload);
    if (event->type == EVS_STOP_THREAD && !catalog->keeps_7_8_2_stops)
        evs_put_STATUS(out + sizeof(evs_value_U32), evs_as_stop_thread(event).status);
}

enum evs_status evs_catalog_translate(struct evs_catalog *catalog, const struct evs_event *event,
                                      struct evs_record *record, struct evs_error *error)
{
    const struct evs_catalog_type *type = event->type == EVS_UNKNOWN
                                              ? find_unknown(catalog, entry_of(event->decl))
                                              : &catalog->known[event->type];
    if (!type || !type->present || type->size < event->decl->size)
        return evs_fail(error, EVS_INVALID, EVS_NO_OFFSET,
                        "the header being written does not declare id %u as its own log does",
                        event->decl->id);

    *record = (struct evs_record){event->time_ns, evs_event_payload(event), type->id, event->cap,
                                  type->size == EVS_VARIABLE_SIZE};
    if (record->variable || (type->size == event->size && event->type != EVS_STOP_THREAD))
        return EVS_OK;
    uint8_t *room = evs_buffer_room(&catalog->scratch, type->size);
    if (!room)
        return evs_out_of_memory(error);
    convert(catalog, event, room, type->size);
    record->payload = (struct evs_bytes){room, type->size};
    return EVS_OK;
}

void evs_catalog_free(struct evs_catalog *catalog)
{
    for (size_t id = 0; id < EVS_SCHEMA_IDS; id++)
        evs_buffer_free(&catalog->known[id].description);
    for (size_t i = 0; i < catalog->unknown.count; i++)
        evs_buffer_free(&catalog->unknown.items[i].description);
    free(catalog->unknown.items);
    free(catalog->first_unknown);
    evs_buffer_free(&catalog->scratch);
    memset(catalog, 0, sizeof *catalog);
}
