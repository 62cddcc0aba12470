#include "model/span_marks.h"

/* opentelemetry-haskell in binary: "OT", version 3, a tag, and a little-endian serial number. */
#define OTEL_MAGIC "OT\3"
#define OTEL_BEGIN 1
#define OTEL_END 2
#define OTEL_HEAD_BYTES 12

static struct evs_bytes after(struct evs_bytes text, size_t size)
{
    return (struct evs_bytes){text.data + size, text.size - size};
}

static bool take(struct evs_bytes *text, struct evs_bytes prefix)
{
    if (!evs_bytes_start_with(*text, prefix))
        return false;
    *text = after(*text, prefix.size);
    return true;
}

/* Either prefix may begin with the other, as "span " and "span end " do, so the longer wins. */
static bool take_either(struct evs_span_mark *mark, struct evs_bytes start, struct evs_bytes stop)
{
    mark->begins = start.size >= stop.size;
    if (take(&mark->text, mark->begins ? start : stop))
        return true;
    mark->begins = !mark->begins;
    return take(&mark->text, mark->begins ? start : stop);
}

static size_t count_digits(struct evs_bytes text)
{
    size_t count = 0;
    while (count < text.size && text.data[count] >= '0' && text.data[count] <= '9')
        count++;
    return count;
}

static bool take_serial(struct evs_span_mark *mark)
{
    size_t digits = count_digits(mark->text);
    for (size_t i = 0; i < digits; i++)
        mark->serial = mark->serial * 10 + (mark->text.data[i] - '0');
    mark->text = after(mark->text, digits);
    return digits > 0 && (mark->text.size == 0 || take(&mark->text, evs_bytes_of(" ")));
}

static bool parse_binary(struct evs_span_mark *mark)
{
    const uint8_t *head = mark->text.data;
    if (mark->text.size < OTEL_HEAD_BYTES ||
        !evs_bytes_start_with(mark->text, evs_bytes_of(OTEL_MAGIC)) ||
        (head[3] != OTEL_BEGIN && head[3] != OTEL_END))
        return false;
    mark->begins = head[3] == OTEL_BEGIN;
    mark->serial = __builtin_bswap64(evs_load64(head + 4));
    mark->text = after(mark->text, OTEL_HEAD_BYTES);
    return true;
}

bool evs_span_mark_parse(const struct evs_event *event, struct evs_bytes start_prefix,
                         struct evs_bytes stop_prefix, struct evs_span_mark *mark)
{
    *mark = (struct evs_span_mark){.kind = EVS_SPAN_USER, .text = {event->payload, event->size}};
    if (take_either(mark, start_prefix, stop_prefix))
        return true;
    mark->kind = EVS_SPAN_GHC;
    if (take_either(mark, evs_bytes_of("GHC:started: "), evs_bytes_of("GHC:finished: ")))
        return true;
    mark->kind = EVS_SPAN_OTEL;
    if (take_either(mark, evs_bytes_of("ot2 begin span "), evs_bytes_of("ot2 end span ")))
        return take_serial(mark);
    return parse_binary(mark);
}

void evs_span_name(struct evs_span *span, struct evs_bytes text)
{
    span->name = text;
    span->detail = (struct evs_bytes){text.data, 0};
    if (span->kind == EVS_SPAN_USER) {
        /* "7 request" is one of many requests, as for ghc-events-analyze. */
        size_t digits = count_digits(text);
        if (digits > 0 && digits + 1 < text.size && text.data[digits] == ' ') {
            span->detail.size = digits;
            span->name = after(text, digits + 1);
        }
    } else if (span->kind == EVS_SPAN_GHC && text.size > 0 && text.data[text.size - 1] == ']') {
        const uint8_t *bracket = evs_bytes_find(text, evs_bytes_of(" ["));
        if (bracket) {
            span->name.size = (size_t)(bracket - text.data);
            span->detail = (struct evs_bytes){bracket + 2, text.size - span->name.size - 3};
        }
    }
}
