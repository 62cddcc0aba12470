#include "report/page.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>

#include "report/events.h"

#define GZIP_WINDOW_BITS (MAX_WBITS + 16)
#define EVENTS_PER_PAGE 8192
#define CLOSING_BYTES 256 /* kept for the last document, besides its list of pages */

/* These decide only what is worth trying. */
#define LEAST_BYTES_PER_EVENT 8
#define HOPELESS_RATIO 1.25

/* Several times what one takes: putting more into words would take longer than the timeline. */
#define BUDGET_BYTES_PER_MESSAGE 40

struct packer {
    struct evs_buffer *out;
    const struct evs_report *report;
    struct evs_error *error;
    z_stream stream;
    struct evs_buffer raw, packed, pages;
    size_t page_count;
    bool *has_tile;
};

static void append_base64(struct evs_buffer *out, struct evs_bytes bytes)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint8_t *at = evs_buffer_room(out, bytes.size / 3 * 4 + 4);

    for (size_t i = 0; at && i < bytes.size; i += 3, out->size += 4) {
        size_t count = evs_min(bytes.size - i, 3);
        uint32_t bits = (uint32_t)bytes.data[i] << 16 |
                        (count > 1 ? (uint32_t)bytes.data[i + 1] << 8 : 0) |
                        (count > 2 ? bytes.data[i + 2] : 0);
        *at++ = digits[bits >> 18];
        *at++ = digits[bits >> 12 & 63];
        *at++ = count > 1 ? digits[bits >> 6 & 63] : '=';
        *at++ = count > 2 ? digits[bits & 63] : '=';
    }
}

/* In gzip and base64, so no text from a log is ever parsed as HTML. EVS_END if there is no room. */
static enum evs_status pack(struct packer *packer, const char *name, struct evs_bytes bytes,
                            int strategy)
{
    z_stream *stream = &packer->stream;
    size_t before = packer->out->size;

    if (deflateReset(stream) != Z_OK || deflateParams(stream, Z_BEST_SPEED, strategy) != Z_OK)
        return evs_out_of_memory(packer->error);
    size_t room = deflateBound(stream, bytes.size);
    stream->next_in = bytes.data;
    stream->avail_in = (uInt)bytes.size;
    stream->next_out = evs_buffer_room(&packer->packed, room);
    stream->avail_out = (uInt)room;
    if (!stream->next_out || deflate(stream, Z_FINISH) != Z_STREAM_END)
        return evs_out_of_memory(packer->error);

    evs_buffer_printf(packer->out, "<script type=\"application/gzip\" id=\"%s\">", name);
    append_base64(packer->out, (struct evs_bytes){packer->packed.data, stream->total_out});
    evs_buffer_puts(packer->out, "</script>\n");
    if (packer->out->failed)
        return evs_out_of_memory(packer->error);
    if (packer->out->size + packer->pages.size + CLOSING_BYTES <=
        packer->report->options.budget_bytes)
        return EVS_OK;
    packer->out->size = before;
    return EVS_END;
}

static size_t room_left(const struct packer *packer)
{
    return packer->report->options.budget_bytes - packer->out->size;
}

static enum evs_status pack_tile(struct packer *packer, size_t index)
{
    char name[32];

    if (packer->has_tile[index])
        return EVS_OK;
    packer->raw.size = 0;
    enum evs_status status =
        evs_tiles_read(&packer->report->tiles, index, &packer->raw, packer->error);
    snprintf(name, sizeof name, "tile/%zu", index);
    /* Searching for matches finds few in tiles, and would take most of the command's time. */
    if (status == EVS_OK)
        status = pack(packer, name, evs_buffer_bytes(&packer->raw), Z_RLE);
    packer->has_tile[index] = status == EVS_OK;
    return status;
}

static uint64_t level_bytes(const struct evs_tiles *tiles, unsigned level)
{
    uint64_t bytes = 0;

    for (size_t i = 0; i < tiles->all.count; i++)
        bytes += tiles->all.items[i].level == level ? tiles->all.items[i].size : 0;
    return bytes;
}

/* All of it, or with EVS_END none. */
static enum evs_status pack_level(struct packer *packer, unsigned level, uint64_t *resolution_ns)
{
    const struct evs_tiles *tiles = &packer->report->tiles;
    uint64_t left_bytes = level_bytes(tiles, level), done_bytes = 0, widest_ns = 0;
    size_t before = packer->out->size;
    enum evs_status status = EVS_OK;

    for (size_t i = 0; status == EVS_OK && i < tiles->all.count; i++) {
        const struct evs_tile *tile = &tiles->all.items[i];
        if (tile->level != level)
            continue;
        /* Gives up as soon as the tiles so far show that the rest will not fit by far. */
        double ratio = done_bytes ? (double)(packer->out->size - before) / (double)done_bytes : 0;
        if ((double)left_bytes * ratio > (double)room_left(packer) * HOPELESS_RATIO)
            status = EVS_END;
        else
            status = pack_tile(packer, i);
        left_bytes -= tile->size;
        done_bytes += tile->size;
        widest_ns = evs_max(widest_ns, tile->bin_ns);
    }
    if (status == EVS_OK) {
        *resolution_ns = widest_ns;
        return EVS_OK;
    }
    packer->out->size = before;
    for (size_t i = 0; i < tiles->all.count; i++)
        packer->has_tile[i] &= tiles->all.items[i].level != level;
    return status;
}

/* What room is left goes to the longest pauses, since those are where a reader zooms in. */
static enum evs_status pack_around_pauses(struct packer *packer, unsigned level)
{
    const struct evs_report *report = packer->report;
    enum evs_status status = EVS_OK;

    for (size_t i = 0; status == EVS_OK && i < report->tiles.all.count; i++) {
        const struct evs_tile *tile = &report->tiles.all.items[i];
        for (size_t p = 0; tile->level == level && p < EVS_TIMELINE_PAUSES; p++) {
            struct evs_window pause = report->timeline.longest_pauses[p];
            if (status == EVS_OK && tile->from_ns < pause.until_ns &&
                tile->until_ns > pause.from_ns)
                status = pack_tile(packer, i);
        }
    }
    return status;
}

static enum evs_status take_events(void *context, struct evs_bytes page, struct evs_window window,
                                   struct evs_error *error)
{
    struct packer *packer = context;
    char name[32];

    (void)error;
    snprintf(name, sizeof name, "events/%zu", packer->page_count);
    evs_buffer_printf(&packer->pages, "%s%" PRIu64, packer->page_count > 0 ? "," : "",
                      window.until_ns);
    enum evs_status status = pack(packer, name, page, Z_DEFAULT_STRATEGY);
    packer->page_count = status == EVS_OK ? packer->page_count + 1 : 0;
    return status;
}

/* All of them, or with EVS_END none. */
static enum evs_status pack_events(struct packer *packer, bool messages_only)
{
    const struct evs_report *report = packer->report;
    struct evs_event_request request = {.window = {report->clock.from_ns, report->clock.until_ns},
                                        .messages_only = messages_only,
                                        .with_environment = report->options.with_environment,
                                        .most_lines = EVENTS_PER_PAGE,
                                        .most_examined = SIZE_MAX};
    size_t before = packer->out->size;
    enum evs_status status =
        evs_page_events(report->log, &report->clock, &request, take_events, packer, packer->error);

    if (status != EVS_OK || packer->page_count > 0)
        return status;
    packer->out->size = before;
    packer->pages.size = 0;
    return EVS_END;
}

static enum evs_status pack_some_events(struct packer *packer, struct evs_page_detail *detail)
{
    const struct evs_report *report = packer->report;
    const struct evs_lane *lanes = report->timeline.lanes.items;
    uint64_t messages = lanes[EVS_LANE_MESSAGES].slices + lanes[EVS_LANE_MARKERS].slices;
    uint64_t events = evs_log_facts(report->log)->tally.count;
    bool windowed =
        report->options.window.from_ns > 0 || report->options.window.until_ns < UINT64_MAX;
    enum evs_status status = EVS_END;

    if (detail->resolution_ns == 0 &&
        (windowed || events <= room_left(packer) / LEAST_BYTES_PER_EVENT))
        status = pack_events(packer, false);
    detail->events = EVS_ALL_EVENTS;
    if (status == EVS_END && messages <= report->options.budget_bytes / BUDGET_BYTES_PER_MESSAGE) {
        status = pack_events(packer, true);
        detail->events = EVS_MESSAGES_ONLY;
    }
    if (status == EVS_END)
        detail->events = EVS_NO_EVENTS;
    return status == EVS_END ? EVS_OK : status;
}

static enum evs_status pack_timeline(struct packer *packer, struct evs_page_detail *detail)
{
    const struct evs_tiles *tiles = &packer->report->tiles;
    unsigned level = tiles->all.items[tiles->all.count - 1].level;

    packer->has_tile = calloc(tiles->all.count, sizeof *packer->has_tile);
    if (!packer->has_tile)
        return evs_out_of_memory(packer->error);
    enum evs_status status = pack_level(packer, level, &detail->resolution_ns);
    if (status != EVS_OK)
        return status;
    while (level > 0 && (status = pack_level(packer, level - 1, &detail->resolution_ns)) == EVS_OK)
        level--;
    for (status = status == EVS_END ? EVS_OK : status; status == EVS_OK && level > 0; level--)
        status = pack_around_pauses(packer, level - 1);
    return status == EVS_OK || status == EVS_END ? pack_some_events(packer, detail) : status;
}

static enum evs_status pack_all(struct packer *packer, struct evs_page_detail *detail)
{
    static const char *const kept[] = {"none", "messages", "all"};
    const struct evs_report *report = packer->report;
    enum evs_status status = EVS_OK;

    for (size_t i = 0; status == EVS_OK && i < report->documents.count; i++)
        status = pack(packer, report->documents.items[i].name,
                      evs_buffer_bytes(&report->documents.items[i].json), Z_DEFAULT_STRATEGY);
    if (status == EVS_OK && report->log)
        status = pack_timeline(packer, detail);
    if (status == EVS_END)
        return evs_fail(packer->error, EVS_INVALID, EVS_NO_OFFSET,
                        "even its coarsest picture takes more than %zu bytes; raise --max-size, or "
                        "narrow the window with --from and --until",
                        report->options.budget_bytes);
    evs_buffer_printf(packer->out,
                      "<script type=\"application/json\" id=\"detail\">{\"resolution_ns\":%" PRIu64
                      ",\"events\":\"%s\",\"page_ends_ns\":[%s]}</script>\n",
                      detail->resolution_ns, kept[detail->events],
                      evs_buffer_string(&packer->pages));
    packer->out->failed |= packer->pages.failed;
    return status == EVS_OK && packer->out->failed ? evs_out_of_memory(packer->error) : status;
}

enum evs_status evs_write_page(struct evs_buffer *out, const struct evs_report *report,
                               struct evs_bytes viewer, struct evs_page_detail *detail,
                               struct evs_error *error)
{
    struct packer packer = {.out = out, .report = report, .error = error};

    *detail = (struct evs_page_detail){0};
    if (deflateInit2(&packer.stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS, MAX_MEM_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        return evs_out_of_memory(error);
    evs_buffer_append(out, viewer.data, viewer.size);
    enum evs_status status = pack_all(&packer, detail);

    deflateEnd(&packer.stream);
    evs_buffer_free(&packer.raw);
    evs_buffer_free(&packer.packed);
    evs_buffer_free(&packer.pages);
    free(packer.has_tile);
    return status;
}
