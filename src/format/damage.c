#include "format/damage.h"

#include <inttypes.h>

/* `found` is printed between `before` and `after`, unless `after` is NULL. */
static const struct {
    const char *id, *expected, *before, *after;
} causes[] = {
    [EVS_DAMAGE_UNDECLARED_ID] = {"undeclared-id", "an id that the header declares",
                                  "undeclared event id ", ""},
    [EVS_DAMAGE_ZEROS] = {"zero-bytes", "an event", "a run of zero bytes", NULL},
    [EVS_DAMAGE_SHORT_PAYLOAD] = {"short-payload", "a payload that holds the event's fields",
                                  "an event of id ", " whose payload is too short for its fields"},
    [EVS_DAMAGE_TIME] = {"impossible-time", "a time within the bounds of the block",
                         "the impossible timestamp ", ""},
    [EVS_DAMAGE_BROKEN_EVENT] = {"broken-event", "an event that ends where the next begins",
                                 "an event of id ", " that runs into damage"},
    [EVS_DAMAGE_LATER_HEADER] = {"broken-header", "a whole header",
                                 "a further log whose header is damaged or cut short", NULL},
    [EVS_DAMAGE_CUT] = {"cut-short", "more events and an end marker",
                        "a log that is cut short, with no end marker", NULL},
    [EVS_DAMAGE_BLOCK_SIZE] = {"block-size", "a block that ends where its marker says",
                               "a block that does not have the size in its marker, ", " bytes"},
    [EVS_DAMAGE_BLOCK_ID] = {"block-marker", "id 18", "a block marker with id ", ""},
    [EVS_DAMAGE_HEADER] = {"damaged-header", "a header entry", "damage in the header", NULL},
    [EVS_DAMAGE_TRAILING] = {"trailing-bytes", "the end of the file, or another header",
                             "bytes after the end marker", NULL},
};

const char *evs_damage_id(const struct evs_damage *damage)
{
    return causes[damage->cause].id;
}

const char *evs_damage_expected(const struct evs_damage *damage)
{
    return causes[damage->cause].expected;
}

void evs_damage_found(const struct evs_damage *damage, struct evs_buffer *out)
{
    evs_buffer_puts(out, causes[damage->cause].before);
    if (causes[damage->cause].after)
        evs_buffer_printf(out, "%" PRIu64 "%s", damage->found, causes[damage->cause].after);
}

static void put_block(const struct evs_damage *damage, struct evs_buffer *out)
{
    if (damage->cap == EVS_NO_CAP)
        evs_buffer_puts(out, "the process as a whole");
    else
        evs_buffer_printf(out, "capability %u", damage->cap);
}

static void put_seconds(const char *before, uint64_t time_ns, struct evs_buffer *out)
{
    evs_buffer_printf(out, "%s%" PRIu64 ".%06" PRIu64 " s", before, time_ns / 1000000000,
                      time_ns % 1000000000 / 1000);
}

static void describe_cut(const struct evs_damage *damage, struct evs_buffer *out)
{
    evs_buffer_puts(out, "the log is cut short (truncated): it lacks ");
    if (damage->found > 0) {
        evs_buffer_printf(out, "the last %" PRIu64 " bytes of a block for ", damage->found);
        put_block(damage, out);
        put_seconds(", after ", damage->from_ns, out);
        evs_buffer_puts(out, "; any later blocks; and its end marker");
    } else {
        evs_buffer_puts(out, "its end marker and any blocks still to come, as when a program is "
                             "killed or is still running");
    }
    if (damage->skipped_bytes > 0)
        evs_buffer_printf(out, ". Skipped %" PRIu64 " bytes of a partial event",
                          damage->skipped_bytes);
}

static void describe_loss(const struct evs_damage *damage, struct evs_buffer *out)
{
    evs_buffer_printf(out, ", which may have held up to %" PRIu64 " event(s) of ",
                      (damage->skipped_bytes + EVS_FIXED_HEAD_BYTES - 1) / EVS_FIXED_HEAD_BYTES);
    put_block(damage, out);
    put_seconds(" from ", damage->from_ns, out);
    if (damage->until_ns > 0)
        put_seconds(" to ", damage->until_ns, out);
    if (damage->crosses_block)
        evs_buffer_puts(out, " or of the blocks after it");
    if (damage->lost_marker)
        evs_buffer_puts(out, "; a block marker is lost, so the next events have no capability");
}

void evs_damage_describe(const struct evs_damage *damage, struct evs_buffer *out)
{
    if (damage->cause == EVS_DAMAGE_CUT) {
        describe_cut(damage, out);
        return;
    }
    evs_buffer_puts(out, "found ");
    evs_damage_found(damage, out);
    if (damage->skipped_bytes > 0)
        evs_buffer_printf(out, "; skipped %" PRIu64 " bytes", damage->skipped_bytes);
    if (evs_damage_loses_events(damage))
        describe_loss(damage, out);
    else if (damage->cause == EVS_DAMAGE_HEADER)
        evs_buffer_puts(out, "; took the lost entries from today's format");
    else if (damage->cause == EVS_DAMAGE_BLOCK_SIZE)
        evs_buffer_puts(out, "; no event is lost, unless the block itself has lost bytes");
    else
        evs_buffer_puts(out, "; no event is lost");
}

void evs_damage_summary_add(struct evs_damage_summary *summary, const struct evs_damage *damage)
{
    if (damage->healed) {
        ++*(damage->cause == EVS_DAMAGE_CUT ? &summary->healed_cut_count : &summary->healed_count);
        summary->healed_crossing |= damage->crosses_block;
        return;
    }
    if (damage->cause == EVS_DAMAGE_CUT) {
        summary->cut = *damage;
        summary->cut_count++;
        return;
    }
    if (summary->count < EVS_DAMAGE_KEPT)
        summary->first[summary->count] = *damage;
    summary->count++;
    summary->skipped_bytes += damage->skipped_bytes;
}

enum evs_status evs_damage_verdict(const struct evs_damage_summary *summary,
                                   struct evs_error *error)
{
    if (summary->count == 0 && summary->cut_count == 0)
        return EVS_END;

    const struct evs_damage *damage = summary->count > 0 ? &summary->first[0] : &summary->cut;
    enum evs_status status = summary->count > 0 ? EVS_CORRUPT : EVS_TRUNCATED;
    struct evs_buffer text = {0};
    evs_damage_describe(damage, &text);
    evs_set_error(error, status, 0, damage->offset, "%s", evs_buffer_string(&text));
    evs_buffer_free(&text);
    return status;
}
