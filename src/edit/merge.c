#include "edit/merge.h"

#include <stdlib.h>

#include "edit/mend.h"
#include "edit/rewrite.h"
#include "io/cut_mark.h"

enum evs_status evs_merge_add(struct evs_merge *merge, struct evs_log *log, struct evs_error *error)
{
    size_t first_part = merge->placement.parts.count;
    enum evs_status status = evs_log_keep(log, error);

    if (status == EVS_OK)
        status = evs_read_cut_mark(log, &merge->start_ns, error);
    if (status == EVS_OK)
        status = evs_placement_add(&merge->placement, log, error);
    if (status == EVS_OK && merge->aligns &&
        !evs_placement_has_wall_clocks(&merge->placement, first_part))
        return evs_fail(error, EVS_INVALID, EVS_NO_OFFSET,
                        "it has no wall-clock time to align by. GHC 7.4 and later write one with "
                        "+RTS -l, but a killed program or a forked child may lose it");

    const struct evs_headers *headers = evs_log_headers(log);
    for (size_t i = 0; i < headers->all.count && status == EVS_OK; i++)
        status = evs_catalog_add_header(&merge->writer.catalog, headers->all.items[i], error);
    return status;
}

/* Whether the header makes the event claim a field that its own runtime did not write. */
static bool is_padded(const struct evs_merge *merge, const struct evs_event *event)
{
    return event->decl->spec && event->type != EVS_NONMOVING_HEAP_CENSUS &&
           merge->writer.catalog.known[event->type].size > event->decl->size;
}

static enum evs_status write_event(void *state, const struct evs_event *original,
                                   struct evs_error *error)
{
    struct evs_merge *merge = state;
    struct evs_event event = *original;

    if (event.type == EVS_NOTE_HEADER) {
        if (merge->parts_begun++ == merge->placement.parts.count)
            return evs_fail(error, EVS_CORRUPT, event.offset, "it changed while being read");
        return evs_log_writer_flush(&merge->writer, error);
    }

    if (merge->parts_begun == 0) /* damage at the very start of the header, which loses nothing */
        return EVS_OK;

    enum evs_mending mending =
        merge->mends && !evs_is_note(&event) ? evs_mend(&event, &merge->mended) : EVS_MEND_NOTHING;
    if (merge->mended.failed)
        return evs_out_of_memory(error);
    if (mending == EVS_MEND_DROP) {
        merge->dropped_events++;
        return EVS_OK;
    }
    if (mending == EVS_MEND_PAYLOAD) {
        merge->mended_events++;
        event = evs_with_payload(&event, &merge->mended);
    }
    merge->padded_events += is_padded(merge, &event);
    enum evs_status status = evs_part_shift(&merge->placement.parts.items[merge->parts_begun - 1],
                                            &event, &merge->shifted, error);
    return status == EVS_OK ? evs_log_writer_copy(&merge->writer, &event, error) : status;
}

enum evs_status evs_merge_write(struct evs_merge *merge, struct evs_log *log,
                                struct evs_output *output, struct evs_error *error)
{
    enum evs_status status = EVS_OK;

    if (!merge->writer.output) {
        if (merge->aligns)
            evs_placement_align(&merge->placement);
        merge->writer.output = output;
        status = evs_log_writer_begin(&merge->writer, error);
        if (status == EVS_OK && merge->placement.run_count == 1)
            status = evs_write_cut_mark(&merge->writer, merge->start_ns, error);
    }
    if (status == EVS_OK)
        status = evs_visit_events_and_damage(log, write_event, merge, error);
    if (status == EVS_OK && merge->parts_begun == merge->placement.parts.count)
        status = evs_log_writer_end(&merge->writer, error);
    return status;
}

void evs_merge_free(struct evs_merge *merge)
{
    free(merge->placement.parts.items);
    evs_log_writer_free(&merge->writer);
    evs_buffer_free(&merge->mended);
    evs_buffer_free(&merge->shifted);
}
