#include "support.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

uint64_t rig_clock(void *rig)
{
    return ((struct rig *)rig)->now_ns;
}

static int keep(void *context, const void *data, size_t size)
{
    struct rig *rig = context;
    if (rig->failures_left > 0) {
        rig->failures_left--;
        return errno = ENOSPC;
    }
    evs_buffer_append(&rig->log, data, size);
    return 0;
}

struct evs_log_sink rig_sink(struct rig *rig)
{
    return (struct evs_log_sink){.write = keep, .context = rig};
}

static void note_warning(void *rig, const char *message)
{
    evs_buffer_printf(&((struct rig *)rig)->warnings, "%s\n", message);
}

void rig_open(struct rig *rig, struct evs_runtime_config config)
{
    *rig = (struct rig){0};
    struct evs_log_sink sink = rig_sink(rig);
    config.sink = config.options && strstr(config.options, "-ol") ? NULL : &sink;
    config.warn = note_warning;
    config.context = rig;
    assert_int_equal(evs_runtime_open(&config, &rig->runtime, NULL), EVS_OK);
    rig->cap = evs_runtime_cap(rig->runtime, 0);
}

void rig_close(struct rig *rig)
{
    assert_int_equal(evs_runtime_close(rig->runtime, NULL), EVS_OK);
}

void rig_free(struct rig *rig)
{
    evs_buffer_free(&rig->log);
    evs_buffer_free(&rig->warnings);
    evs_buffer_free(&rig->listing);
}

static void list_event(struct evs_buffer *out, const struct evs_event *event)
{
    if (evs_event_cap(event) == EVS_NO_CAP)
        evs_buffer_puts(out, "g");
    else
        evs_buffer_printf(out, "%u", evs_event_cap(event));
    evs_buffer_printf(out, "@%" PRIu64 " %s", evs_event_time_ns(event), evs_event_name(event));

    struct evs_field field;
    for (size_t i = 0; evs_event_field(event, i, &field); i++) {
        if (field.kind == EVS_FIELD_NUMBER) {
            evs_buffer_printf(out, " %" PRIu64, field.number);
        } else if (field.kind == EVS_FIELD_STACK) {
            for (size_t depth = 0; depth < field.number; depth++)
                evs_buffer_printf(out, " %" PRIu32, evs_field_frame(&field, depth));
        } else {
            evs_buffer_puts(out, " ");
            for (size_t at = 0; at < field.bytes.size; at++)
                evs_buffer_append(out, field.bytes.data[at] ? &field.bytes.data[at] : (void *)"|",
                                  1);
        }
    }
    evs_buffer_puts(out, "\n");
}

const char *rig_list(struct rig *rig, enum evs_status expected)
{
    struct evs_decoder *decoder = evs_decoder_new();
    assert_non_null(decoder);
    assert_int_equal(evs_decoder_feed(decoder, rig->log.data, rig->log.size, NULL), EVS_OK);
    evs_decoder_finish(decoder);

    const struct evs_event *event;
    enum evs_status status;
    rig->listing.size = 0;
    while ((status = evs_decoder_next(decoder, &event, NULL)) == EVS_OK)
        list_event(&rig->listing, event);
    evs_decoder_free(decoder);
    assert_int_equal(status, expected);
    return evs_buffer_string(&rig->listing);
}

size_t count_of(const char *text, const char *part)
{
    size_t count = 0, size = strlen(part);
    for (; *text; text++) /* strstr() is quadratic under ASan */
        count += *text == *part && strncmp(text, part, size) == 0;
    return count;
}

void assert_has_at(const char *text, const char *part, int line)
{
    if (!strstr(text, part))
        fail_msg("line %d: expected\n%.300s\nin\n%.600s", line, part, text);
}

const char *read_file(const char *path, struct evs_buffer *out)
{
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    char chunk[4096];
    out->size = 0;
    for (size_t got; (got = fread(chunk, 1, sizeof chunk, file)) > 0;)
        evs_buffer_append(out, chunk, got);
    fclose(file);
    return evs_buffer_string(out);
}

static char folder[] = "runtime-XXXXXX";

int enter_scratch_folder(void **state)
{
    (void)state;
    return mkdtemp(folder) ? chdir(folder) : -1;
}

int leave_scratch_folder(void **state)
{
    (void)state;
    DIR *files = opendir(".");
    if (!files)
        return -1;
    for (struct dirent *each; (each = readdir(files));)
        unlink(each->d_name);
    closedir(files);
    return chdir("..") || rmdir(folder);
}
