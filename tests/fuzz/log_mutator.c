#include "fuzz/log_mutator.h"

#include <stdlib.h>

#include "format/encode.h"
#include "fuzz/fuzzer.h"
#include "support/random.h"

#define MOST_RECORDS 1024
#define MOST_PAYLOAD_BYTES 256
#define MOST_CHANGES 6
#define LONGEST_RUN 12

struct record {
    const struct evs_decl *decl;
    uint64_t time_ns;
    uint16_t cap, size;
    uint8_t payload[MOST_PAYLOAD_BYTES];
};

struct draft {
    struct evs_header *header;
    uint64_t *seed;
    size_t count;
    struct record records[MOST_RECORDS];
};

static uint64_t below(struct draft *draft, uint64_t bound)
{
    return bound > 0 ? random_next(draft->seed) % bound : 0;
}

/* Takes records up to the first that is not sound. The decoder is under test, so it is not used. */
static void parse(struct draft *draft, const uint8_t *at, const uint8_t *end)
{
    uint16_t cap = EVS_NO_CAP;

    draft->count = 0;
    while (end - at >= EVS_VARIABLE_HEAD_BYTES && draft->count < MOST_RECORDS) {
        const struct evs_decl *decl = evs_header_find(draft->header, evs_load16(at));
        if (!decl)
            return;
        size_t size =
            decl->size == EVS_VARIABLE_SIZE ? evs_load16(at + EVS_FIXED_HEAD_BYTES) : decl->size;
        if (decl->head_bytes + size > (size_t)(end - at))
            return;
        if (decl->id == EVS_BLOCK_MARKER && decl->head_bytes + size >= EVS_BLOCK_MARKER_BYTES) {
            cap = evs_load16(at + EVS_BLOCK_MARKER_BYTES - 2);
        } else if (size <= MOST_PAYLOAD_BYTES) {
            struct record *record = &draft->records[draft->count++];
            *record = (struct record){decl, evs_load64(at + 2), cap, size, {0}};
            memcpy(record->payload, at + decl->head_bytes, size);
        }
        at += decl->head_bytes + size;
    }
}

/* Mostly small, so that ids meet; otherwise at the edge of some width. */
static uint64_t any_number(struct draft *draft)
{
    static const unsigned widths[] = {7, 8, 15, 16, 31, 32, 53, 62, 63, 64, 64};

    if (below(draft, 2))
        return below(draft, below(draft, 2) ? 7 : 24);
    if (below(draft, 3) == 0)
        return random_next(draft->seed) >> below(draft, 64);
    return (UINT64_MAX >> (64 - widths[below(draft, EVS_COUNT_OF(widths))])) + 1 - below(draft, 4);
}

static struct evs_bytes any_text(struct draft *draft)
{
    static const char *const texts[] = {"",
                                        "START a",
                                        "STOP a",
                                        "START 1 b",
                                        "STOP 1 b",
                                        "GHC:started: P [M]",
                                        "GHC:finished: P [M]",
                                        "ot2 begin span 1 c",
                                        "ot2 end span 1",
                                        "OT\3\1aaaaaaaan",
                                        "OT\3\2aaaaaaaa",
                                        "worker 7",
                                        "0x1",
                                        "GHC-9.6.6 rts_thr",
                                        "src/M.hs:(1,2)-(3,4)",
                                        "{\"type\":\"entCntr\"}",
                                        "=\"\xff\033\xe2\x80\xae,\n",
                                        "MAIN",
                                        "GC",
                                        "+RTS"};
    return evs_bytes_of(texts[below(draft, EVS_COUNT_OF(texts))]);
}

static void make_payload(struct draft *draft, struct record *record)
{
    static const uint8_t frames[] = {0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0, 1, 255, 255, 255, 255};
    const struct evs_spec *spec = record->decl->spec;
    struct evs_buffer payload = {0};

    for (size_t i = 0; spec && i < spec->field_count; i++) {
        enum evs_wire wire = spec->fields[i].wire;
        struct evs_field field = {.number = any_number(draft) & evs_wire_max(wire),
                                  .bytes = any_text(draft)};
        if (wire == EVS_WIRE_STACK) {
            field.number = below(draft, sizeof frames / 4 + 1);
            field.bytes = (struct evs_bytes){frames, 4 * field.number};
        }
        evs_encode_field(&payload, wire, &field);
    }
    size_t size = record->decl->size == EVS_VARIABLE_SIZE ? payload.size : record->decl->size;
    record->size = evs_min(size, MOST_PAYLOAD_BYTES);
    if (payload.size > 0)
        memcpy(record->payload, payload.data, evs_min(payload.size, record->size));
    evs_buffer_free(&payload);
}

/* Puts a number over one of the fields that come before any text. */
static void change_field(struct draft *draft, struct record *record)
{
    const struct evs_spec *spec = record->decl->spec;
    uint8_t number[8];

    evs_store64(number, any_number(draft));
    for (size_t i = 0, at = 0, chosen = spec ? below(draft, spec->field_count) : 0;
         spec && i < spec->field_count; i++) {
        size_t width = (size_t)__builtin_popcountll(evs_wire_max(spec->fields[i].wire)) / 8;
        if (i == chosen && at + width <= record->size)
            memcpy(record->payload + at, number + sizeof number - width, width);
        at += width;
    }
}

static void change_bytes(struct record *record)
{
    if (record->decl->size == EVS_VARIABLE_SIZE)
        record->size = LLVMFuzzerMutate(record->payload, record->size, MOST_PAYLOAD_BYTES);
    else if (record->size > 0)
        LLVMFuzzerMutate(record->payload, record->size, record->size);
}

/* Repeats the run at `first` straight after itself, on the same capability or another. */
static void repeat_run(struct draft *draft, struct record *first, size_t length)
{
    uint64_t later_ns = below(draft, 2) ? first[length - 1].time_ns - first->time_ns + 1 : 0;
    uint16_t cap = below(draft, 4);
    bool moves = below(draft, 2);

    memmove(first + length, first, (draft->records + draft->count - first) * sizeof *first);
    draft->count += length;
    for (size_t i = length; i < 2 * length; i++) {
        first[i].time_ns += later_ns;
        first[i].cap = moves ? cap : first[i].cap;
    }
}

static void change(struct draft *draft)
{
    if (draft->count == 0)
        draft->records[draft->count++] = (struct record){.decl = draft->header->decls.items};
    size_t index = below(draft, draft->count), rest = draft->count - index;
    size_t length = 1 + below(draft, below(draft, 2) ? 1 : evs_min(rest, LONGEST_RUN));
    struct record *record = &draft->records[index];
    struct record *other = &draft->records[below(draft, draft->count)];
    uint64_t number = any_number(draft);
    bool has_room = draft->count + length <= MOST_RECORDS;

    switch (below(draft, 14)) {
    case 0:
    case 1:
    case 2:
        change_field(draft, record);
        break;
    case 3:
        change_bytes(record);
        break;
    case 4: /* a deletion: of a run, or of all that comes before or after */
        length = below(draft, 8) ? length : rest;
        if (below(draft, 16) == 0) {
            record = draft->records;
            length = index;
            rest = draft->count;
        }
        memmove(record, record + length, (rest - length) * sizeof *record);
        draft->count -= length;
        break;
    case 5:
        if (has_room)
            repeat_run(draft, record, length);
        break;
    case 6:
    case 7:
    case 8: /* a new event, of a type that is there already or of any */
        if (has_room)
            repeat_run(draft, record, 1);
        record->decl = below(draft, 3)
                           ? &draft->header->decls.items[below(draft, draft->header->decls.count)]
                           : other->decl;
        make_payload(draft, record);
        break;
    case 9: /* a copy of another event, at this time */
        if (has_room)
            repeat_run(draft, record, 1);
        number = record->time_ns;
        memmove(record, other, sizeof *record);
        record->time_ns = number;
        break;
    case 10:
        record->time_ns = below(draft, 2) ? other->time_ns + below(draft, 3) - 1 : number;
        break;
    case 11: /* a leap in time, which may end at the last time there is */
        number -= below(draft, 2) ? draft->records[draft->count - 1].time_ns : 0;
        for (size_t i = 0; i < rest; i++)
            record[i].time_ns += number;
        break;
    default:
        for (size_t i = 0; i < length; i++)
            record[i].cap = number;
    }
}

/* Each run of records on one capability becomes a block with its true size and times. */
static uint8_t *put_records(const struct draft *draft, uint8_t *at, const uint8_t *end)
{
    bool has_blocks = evs_header_find(draft->header, EVS_BLOCK_MARKER) != NULL;
    uint64_t first_ns = 0, last_ns = 0;
    uint8_t *block = NULL;

    for (size_t i = 0; i < draft->count; i++) {
        const struct record *record = &draft->records[i];
        if (end - at < EVS_BLOCK_MARKER_BYTES + EVS_VARIABLE_HEAD_BYTES + record->size)
            break;
        if (record->decl->id == EVS_BLOCK_MARKER)
            continue;
        if (has_blocks && (!block || record->cap != record[-1].cap)) {
            block = at;
            at += EVS_BLOCK_MARKER_BYTES;
            first_ns = last_ns = record->time_ns;
        }
        at = record->decl->size == EVS_VARIABLE_SIZE
                 ? evs_put_variable_head(at, record->decl->id, record->time_ns, record->size)
                 : evs_put_head(at, record->decl->id, record->time_ns);
        at = evs_put_BINARY(at, (struct evs_bytes){record->payload, record->size});
        first_ns = evs_min(first_ns, record->time_ns);
        last_ns = evs_max(last_ns, record->time_ns);
        if (block)
            evs_put_block(block, record->cap, (uint32_t)(at - block), first_ns, last_ns);
    }
    return at;
}

size_t mutate_log(uint8_t *log, size_t size, size_t most, uint64_t *seed)
{
    static struct draft draft;

    draft.seed = seed;
    draft.header = NULL;
    uint64_t kind = below(&draft, 100);
    if (kind < 3 || evs_header_parse((struct evs_bytes){log, size}, true, &draft.header, NULL))
        return LLVMFuzzerMutate(log, size, most);

    size_t head = draft.header->raw.size;
    if (head + EVS_END_MARKER_BYTES > most || draft.header->decls.count == 0) {
        size = LLVMFuzzerMutate(log, size, most);
    } else if (kind < 15) { /* damage */
        size = head + LLVMFuzzerMutate(log + head, size - head, most - head);
    } else if (kind < 17) { /* a restart, after a whole log or a cut one */
        size_t kept = below(&draft, 2) ? size : head + below(&draft, size - head);
        size = evs_min(size, most - kept);
        memmove(log + kept, log, size);
        size += kept;
    } else {
        parse(&draft, log + head, log + size);
        for (uint64_t left = 1 + below(&draft, MOST_CHANGES); left > 0; left--)
            change(&draft);
        uint8_t *end = put_records(&draft, log + head, log + most - EVS_END_MARKER_BYTES);
        size = (size_t)((kind < 22 ? end : evs_put_end_marker(end)) - log);
    }
    evs_header_free(draft.header);
    return size;
}
