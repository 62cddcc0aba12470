#include "format/header.h"

#include <stdlib.h>

#include "base/limits.h"
#include "format/dialect.h"
#include "format/event.h"
#include "format/sniff.h"

#define BEGIN_BYTES (sizeof EVS_HEADER_BEGIN - 1)
#define END_BYTES (sizeof EVS_HEADER_END - 1)
#define TAG_BYTES 4
#define ENTRY_HEAD_BYTES 12  /* tag, id, size, length of the description */
#define ENTRY_LEAST_BYTES 20 /* and length of the extra bytes, tag */
#define MOST_HEADERS_PASSED 8

/* GHC 9.0 writes a block marker before the header of a restarted log. */
static size_t stray_marker_bytes(struct evs_bytes input)
{
    bool stray = input.size >= EVS_HEADER_PROBE_BYTES &&
                 evs_load16(input.data) == EVS_BLOCK_MARKER &&
                 evs_load32(input.data + EVS_FIXED_HEAD_BYTES) > EVS_BLOCK_MARKER_BYTES;
    return stray ? EVS_BLOCK_MARKER_BYTES : 0;
}

bool evs_header_starts(struct evs_bytes input)
{
    return input.size >= BEGIN_BYTES &&
           memcmp(input.data + stray_marker_bytes(input), EVS_HEADER_BEGIN, BEGIN_BYTES) == 0;
}

static bool starts_with_damaged_magic(struct evs_bytes input)
{
    return input.size >= BEGIN_BYTES + TAG_BYTES &&
           memcmp(input.data + BEGIN_BYTES, EVS_ENTRY_BEGIN, TAG_BYTES) == 0;
}

/* The length of the sound entry at `at`, or 0. Sets `*cut` if more input could complete it. */
static size_t entry_length(struct evs_bytes input, size_t at, bool *cut)
{
    const uint8_t *entry = input.data + at;
    size_t rest = input.size - at;
    uint64_t length = ENTRY_LEAST_BYTES;

    *cut = rest < length;
    if (*cut || memcmp(entry, EVS_ENTRY_BEGIN, TAG_BYTES) != 0)
        return 0;
    length += evs_load32(entry + 8);
    if (length <= rest)
        length += evs_load32(entry + length - 8);
    *cut = length > rest && length <= EVS_MAX_HEADER_BYTES;
    if (length > rest || memcmp(entry + length - TAG_BYTES, EVS_ENTRY_END, TAG_BYTES) != 0)
        return 0;
    return length;
}

static size_t skip_sound_entries(struct evs_bytes input, size_t at, bool *cut)
{
    for (size_t length; (length = entry_length(input, at, cut)) > 0;)
        at += length;
    return at;
}

/*
 * Where the list of entries ends, or 0. One of the three closing tags may be damaged. Each header
 * that it passes will make this same search, so after a few it gives up, and sets `*hopeless`.
 */
static size_t find_list_end(struct evs_bytes input, size_t from, bool *hopeless)
{
    for (size_t at = from, passed = 0; at + END_BYTES <= input.size && !*hopeless; at++) {
        int matches = 0;
        passed += memcmp(input.data + at, EVS_HEADER_BEGIN, BEGIN_BYTES) == 0;
        *hopeless = passed > MOST_HEADERS_PASSED;
        for (size_t tag = 0; tag < END_BYTES; tag += TAG_BYTES)
            matches += memcmp(input.data + at + tag, &EVS_HEADER_END[tag], TAG_BYTES) == 0;
        if (matches >= 2)
            return at;
    }
    return 0;
}

static bool declare(struct evs_header *header, uint16_t id, uint16_t size,
                    struct evs_bytes description)
{
    return EVS_PUSH(&header->decls,
                    (struct evs_decl){.id = id, .declared_size = size, .description = description});
}

/* GHC declares ids in ascending order, so the entries that damage took lay between these. */
static bool declare_lost_entries(struct evs_header *header, struct evs_bytes wreck, unsigned before)
{
    size_t count = header->decls.count;
    unsigned first = count > 0 ? header->decls.items[count - 1].id + 1U : 0;

    for (unsigned id = first; id < before && id < EVS_SCHEMA_IDS; id++) {
        const struct evs_spec *spec = evs_spec_of(id);
        if (!spec)
            continue;
        bool legible = wreck.size >= ENTRY_LEAST_BYTES && evs_load16(wreck.data + 4) == id &&
                       evs_load16(wreck.data + 6) >= evs_spec_least_size(spec);
        uint16_t size = legible ? evs_load16(wreck.data + 6) : evs_spec_size(spec);
        if (!declare(header, id, size, evs_bytes_of(spec->description)))
            return false;
    }
    return true;
}

static bool read_entries(struct evs_header *header, size_t at)
{
    struct evs_bytes list = {header->raw.data, header->raw.size - END_BYTES};

    while (at < list.size) {
        struct evs_bytes wreck = {list.data + at, 0};
        size_t length = 0;
        bool cut;
        for (; at < list.size && (length = entry_length(list, at, &cut)) == 0; at++)
            wreck.size++;

        const uint8_t *entry = list.data + at;
        uint16_t id = length > 0 ? evs_load16(entry + 4) : EVS_SCHEMA_IDS;
        if (wreck.size > 0 && !declare_lost_entries(header, wreck, id))
            return false;
        if (length > 0 &&
            !declare(header, id, evs_load16(entry + 6),
                     (struct evs_bytes){entry + ENTRY_HEAD_BYTES, evs_load32(entry + 8)}))
            return false;
        at += length;
    }
    return true;
}

static bool index_entries(struct evs_header *header)
{
    for (size_t i = 0; i < header->decls.count; i++) {
        struct evs_decl *decl = &header->decls.items[i];
        decl->header = header;
        if (decl->id < EVS_SCHEMA_IDS) {
            header->low_ids[decl->id] = decl;
        } else if (decl->id != EVS_END_MARKER_ID) {
            if (!header->all_ids)
                header->all_ids = calloc(UINT16_MAX + 1, sizeof(struct evs_decl *));
            if (!header->all_ids)
                return false;
            header->all_ids[decl->id] = decl;
        }
    }
    evs_apply_dialect(header);

    for (size_t id = 0; id < EVS_SCHEMA_IDS; id++) {
        const struct evs_decl *decl = header->low_ids[id];
        header->slots[id] = evs_type_slot(decl ? decl->type : EVS_UNKNOWN);
        /* A surplus with room for an event may be a damaged size, so it needs a careful look. */
        if (decl && decl->type != EVS_BLOCK_MARKER && decl->surplus_bytes < EVS_FIXED_HEAD_BYTES)
            header->strides[id] = decl->size == EVS_VARIABLE_SIZE
                                      ? EVS_STRIDE_VARIABLE
                                      : EVS_FIXED_HEAD_BYTES + decl->size;
    }
    header->note = (struct evs_decl){.header = header, .type = EVS_UNKNOWN};
    return true;
}

struct extent {
    size_t first_entry, size, damage_offset;
    bool damaged;
};

static enum evs_status find_extent(struct evs_bytes input, bool complete, struct extent *extent,
                                   struct evs_error *error)
{
    bool too_long = input.size >= EVS_MAX_HEADER_BYTES, cut;
    bool magic = evs_header_starts(input);

    if (!magic && !starts_with_damaged_magic(input))
        return complete || input.size >= EVS_SNIFF_BYTES ? evs_refuse_input(input, error)
                                                         : EVS_NEED_MORE;
    input.size = evs_min(input.size, EVS_MAX_HEADER_BYTES);
    extent->first_entry = stray_marker_bytes(input) + BEGIN_BYTES;

    size_t sound_end = skip_sound_entries(input, extent->first_entry, &cut);
    struct evs_bytes rest = {input.data + sound_end, input.size - sound_end};
    extent->damaged = !magic || !evs_bytes_start_with(rest, evs_bytes_of(EVS_HEADER_END));
    extent->damage_offset = magic ? sound_end : 0;
    /* An entry that more input would complete wins over closing tags inside its description. */
    if (extent->damaged && cut && !complete && !too_long)
        return EVS_NEED_MORE;

    bool hopeless = false;
    size_t list_end = find_list_end(input, sound_end, &hopeless);
    extent->size = list_end + END_BYTES;
    if (list_end > 0)
        return EVS_OK;
    if (!complete && !too_long && !hopeless)
        return EVS_NEED_MORE;
    if (!cut || hopeless)
        return evs_fail(error, EVS_CORRUPT, sound_end,
                        "the header is damaged here, and its end cannot be found");
    if (too_long)
        return evs_fail(error, EVS_LIMIT, 0, "the header is longer than the limit of %u bytes",
                        EVS_MAX_HEADER_BYTES);
    return evs_fail(error, EVS_TRUNCATED, input.size,
                    "the log is cut short inside its header, so it holds no events");
}

enum evs_status evs_header_parse(struct evs_bytes input, bool complete, struct evs_header **header,
                                 struct evs_error *error)
{
    struct extent extent = {0};
    enum evs_status status = find_extent(input, complete, &extent, error);
    if (status != EVS_OK)
        return status;

    struct evs_header *parsed = calloc(1, sizeof *parsed);
    if (!parsed)
        return evs_out_of_memory(error);
    parsed->mended = extent.damaged;
    parsed->damage_offset = extent.damage_offset;
    evs_buffer_append(&parsed->raw, input.data, extent.size);
    if (!parsed->raw.data || !read_entries(parsed, extent.first_entry) || !index_entries(parsed)) {
        evs_header_free(parsed);
        return evs_out_of_memory(error);
    }
    *header = parsed;
    return EVS_OK;
}

void evs_header_free(struct evs_header *header)
{
    if (!header)
        return;
    evs_buffer_free(&header->raw);
    free(header->decls.items);
    free(header->all_ids);
    free(header);
}

enum evs_status evs_headers_parse(struct evs_headers *headers, struct evs_bytes input,
                                  bool complete, const struct evs_header **header,
                                  struct evs_error *error)
{
    for (size_t i = 0; i < headers->all.count; i++) {
        *header = headers->all.items[i];
        if (evs_bytes_start_with(input, evs_buffer_bytes(&(*header)->raw)))
            return EVS_OK;
    }

    struct evs_header *parsed = NULL;
    enum evs_status status = evs_header_parse(input, complete, &parsed, error);
    if (status != EVS_OK)
        return status;
    if (headers->all.count == EVS_MAX_DISTINCT_HEADERS)
        status = evs_fail(error, EVS_LIMIT, 0, "the input has more than %u different headers",
                          EVS_MAX_DISTINCT_HEADERS);
    else if (!EVS_PUSH(&headers->all, parsed))
        status = evs_out_of_memory(error);
    if (status != EVS_OK)
        evs_header_free(parsed);
    else
        *header = parsed;
    return status;
}

void evs_headers_free(struct evs_headers *headers)
{
    for (size_t i = 0; i < headers->all.count; i++)
        evs_header_free(headers->all.items[i]);
    free(headers->all.items);
    *headers = (struct evs_headers){0};
}
