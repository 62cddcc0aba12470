#include "io/cut_mark.h"

#include "io/log_private.h"

#define MARK_BYTES (2 * (size_t)EVS_BLOCK_MARKER_BYTES)

static void put_mark(uint8_t *at, uint64_t start_ns)
{
    for (int i = 0; i < 2; i++)
        at = evs_put_block(at, EVS_NO_CAP, EVS_BLOCK_MARKER_BYTES, start_ns, start_ns);
}

enum evs_status evs_write_cut_mark(struct evs_log_writer *writer, uint64_t start_ns,
                                   struct evs_error *error)
{
    uint8_t mark[MARK_BYTES];

    if (start_ns == 0 || writer->marker_bytes != EVS_BLOCK_MARKER_BYTES)
        return EVS_OK;
    put_mark(mark, start_ns);
    return evs_output_write(writer->output, (struct evs_bytes){mark, sizeof mark}, error);
}

/* Leaves `found` alone if the input is too short. */
static enum evs_status read_after_header(struct evs_log *log, uint8_t found[MARK_BYTES],
                                         struct evs_error *error)
{
    struct evs_source *source = &log->source;
    size_t offset = log->facts.header->raw.size, end = offset + MARK_BYTES;
    enum evs_status status = EVS_OK;

    if (source->seekable)
        return source->size < end ? EVS_OK
                                  : evs_source_read_at(source, offset, found, MARK_BYTES, error);
    while (source->ahead.size < end && !source->ended && status == EVS_OK)
        status = evs_source_peek(source, error);
    if (source->ahead.size >= end)
        memcpy(found, source->ahead.data + offset, MARK_BYTES);
    return status;
}

enum evs_status evs_read_cut_mark(struct evs_log *log, uint64_t *start_ns, struct evs_error *error)
{
    uint8_t found[MARK_BYTES] = {0}, mark[MARK_BYTES];
    enum evs_status status = read_after_header(log, found, error);
    uint64_t time_ns = evs_load64(found + sizeof(uint16_t));

    put_mark(mark, time_ns);
    *start_ns = memcmp(found, mark, MARK_BYTES) == 0 ? time_ns : 0;
    return status;
}
