#include "support/harm.h"

#include "support/random.h"

const char *const harm_names[HARM_KINDS] = {
    "cut",        "cut and padded", "zeros",  "noise",    "flipped byte",   "undeclared id",
    "block size", "length",         "splice", "deletion", "joined mid-run", "header",
};

static void append_bytes(struct evs_buffer *out, size_t count, uint64_t *noise)
{
    for (size_t i = 0; i < count; i++)
        evs_buffer_append(out, &(uint8_t){noise ? random_next(noise) : 0}, 1);
}

static const struct line *any_event(const struct transcript *events, uint64_t *seed)
{
    return &events->lines.items[random_between(seed, 0, events->lines.count - 1)];
}

static size_t any_block(struct evs_bytes log, size_t data_start, uint64_t *seed)
{
    size_t chosen = data_start, seen = 0;

    for (size_t at = data_start; at + EVS_BLOCK_MARKER_BYTES <= log.size;
         at += evs_load32(log.data + at + 10))
        if (random_between(seed, 0, seen++) == 0)
            chosen = at;
    return chosen;
}

static size_t any_length_field(const struct transcript *events, uint64_t *seed)
{
    for (;;) {
        const struct line *event = any_event(events, seed);
        if (evs_spec_size(evs_spec_of(event->type)) == EVS_VARIABLE_SIZE)
            return event->offset + EVS_FIXED_HEAD_BYTES;
    }
}

/* Appends other bytes for the `size` at `offset`: a number near theirs, or any. */
static void change_number(struct harm *harm, struct evs_bytes log, size_t offset, size_t size,
                          struct evs_buffer *added, uint64_t *seed)
{
    *harm = (struct harm){.offset = offset, .removed = size};
    evs_buffer_append(added, log.data + offset, size);
    if (added->data)
        added->data[random_next(seed) % 2 ? size - 1 : random_next(seed) % size] ^=
            random_between(seed, 1, 255);
}

struct harm do_harm(struct evs_bytes log, const struct transcript *events, enum harm_kind kind,
                    uint64_t *seed)
{
    size_t data_start = evs_bytes_find(log, evs_bytes_of("datb")) - log.data + 4;
    size_t anywhere = random_between(seed, data_start, log.size - 1);
    size_t some = random_between(seed, 16, random_next(seed) % 2 ? 64 : 4096);
    struct harm harm = {.offset = anywhere, .removed = evs_min(some, log.size - anywhere)};
    struct evs_buffer added = {0};
    const struct line *event = any_event(events, seed);

    switch (kind) {
    case HARM_CUT:
    case HARM_CUT_AND_PAD:
        harm.removed = log.size - anywhere;
        append_bytes(&added, kind == HARM_CUT ? 0 : some + 64, NULL);
        break;
    case HARM_ZEROS:
    case HARM_NOISE:
        append_bytes(&added, harm.removed, kind == HARM_NOISE ? seed : NULL);
        break;
    case HARM_FLIPPED_BYTE:
        change_number(&harm, log, anywhere, 1, &added, seed);
        break;
    case HARM_UNDECLARED_ID:
        harm = (struct harm){.offset = event->offset, .removed = 2};
        evs_buffer_append(&added, (uint8_t[]){random_between(seed, 0, 200), 250}, 2);
        break;
    case HARM_BLOCK_SIZE:
        change_number(&harm, log, any_block(log, data_start, seed) + 10, 4, &added, seed);
        break;
    case HARM_LENGTH:
        change_number(&harm, log, any_length_field(events, seed), 2, &added, seed);
        break;
    case HARM_SPLICE: /* as GHC's profiling timer does: one event inside the one before it */
        event -= event == &events->lines.items[events->lines.count - 1];
        harm = (struct harm){.offset = event->offset + random_between(seed, 1, event->size - 1)};
        evs_buffer_append(&added, log.data + event[1].offset, event[1].size);
        break;
    case HARM_DELETION:
        break;
    case HARM_JOINED_MID_RUN:
        harm = (struct harm){.offset = data_start, .removed = anywhere - data_start + 1};
        break;
    default:
        change_number(&harm, log, random_between(seed, 0, data_start - 1), 1, &added, seed);
    }

    harm.added = added.size;
    evs_buffer_append(&harm.log, log.data, harm.offset);
    evs_buffer_append(&harm.log, added.data, added.size);
    evs_buffer_append(&harm.log, log.data + harm.offset + harm.removed,
                      log.size - harm.offset - harm.removed);
    evs_buffer_free(&added);
    return harm;
}
