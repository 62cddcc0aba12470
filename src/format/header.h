/* A log's header: which ids it declares, how long their events really are, and what they mean. */
#ifndef EVS_FORMAT_HEADER_H
#define EVS_FORMAT_HEADER_H

#include "base/buffer.h"
#include "format/schema.h"

#define EVS_HEADER_BEGIN "hdrbhetb"
#define EVS_HEADER_END "hetehdredatb"
#define EVS_ENTRY_BEGIN "etb" /* with its NUL */
#define EVS_ENTRY_END "ete"   /* with its NUL */

/* One entry of the header. */
struct evs_decl {
    const struct evs_header *header;
    const struct evs_spec *spec; /* NULL when `type` is EVS_UNKNOWN */
    struct evs_bytes description;
    uint16_t id, type;
    uint16_t declared_size; /* as the header has it */
    uint16_t size;          /* as the events have it; either may be EVS_VARIABLE_SIZE */
    uint16_t surplus_bytes; /* of a fixed size, after the fields that the schema knows */
    uint8_t head_bytes;     /* before the payload */
};

/* Which numbering of stop statuses the log uses. */
enum evs_stop_table {
    EVS_STOPS_6_12,
    EVS_STOPS_7_2,
    EVS_STOPS_7_8_2,
    EVS_STOPS_7_8_3
};

/* Values of `strides` that are no length. */
enum {
    EVS_STRIDE_UNUSUAL = 0,
    EVS_STRIDE_VARIABLE = 1
};

/* Never changes once parsed, so threads share it freely. */
struct evs_header {
    uint32_t strides[EVS_SCHEMA_IDS];               /* the whole length of an event, by id */
    uint16_t slots[EVS_SCHEMA_IDS];                 /* evs_type_slot() of its type, by id */
    const struct evs_decl *low_ids[EVS_SCHEMA_IDS]; /* NULL when undeclared */
    const struct evs_decl **all_ids;                /* only when some id is above those */
    EVS_ARRAY(struct evs_decl) decls;               /* in the header's order */
    struct evs_decl note;                           /* stands in for notes, which have no entry */
    struct evs_buffer raw; /* as in the file, from any stray block marker to "datb" */
    enum evs_stop_table stop_table;
    bool predates_6_12;   /* a development GHC of 2009, whose layouts the schema lacks */
    bool mended;          /* it was damaged, and the schema filled in what was lost */
    size_t damage_offset; /* where, in `raw` */
};

static inline const struct evs_decl *evs_header_find(const struct evs_header *header, uint16_t id)
{
    if (id < EVS_SCHEMA_IDS)
        return header->low_ids[id];
    return header->all_ids ? header->all_ids[id] : NULL;
}

/* What evs_header_starts() needs to see, unless the input is shorter. */
#define EVS_HEADER_PROBE_BYTES (EVS_BLOCK_MARKER_BYTES + 8)

bool evs_header_starts(struct evs_bytes input);

/*
 * Parses the header at the start of `input`; `complete` says that no more input follows.
 * Error offsets count from the start of `input`.
 * Returns EVS_OK, EVS_NEED_MORE, EVS_NOT_EVENTLOG, EVS_TRUNCATED, EVS_CORRUPT, EVS_LIMIT or
 * EVS_SYSTEM.
 */
enum evs_status evs_header_parse(struct evs_bytes input, bool complete, struct evs_header **header,
                                 struct evs_error *error);
void evs_header_free(struct evs_header *header);

/* The distinct headers of one input. All zero is empty. */
struct evs_headers {
    EVS_ARRAY(struct evs_header *) all;
};

/* As evs_header_parse(), but `headers` owns the result, and equal headers are kept once. */
enum evs_status evs_headers_parse(struct evs_headers *headers, struct evs_bytes input,
                                  bool complete, const struct evs_header **header,
                                  struct evs_error *error);
void evs_headers_free(struct evs_headers *headers);

#endif
