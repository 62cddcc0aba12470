/* Text that is handed on as it is made, since it may be far larger than memory. */
#ifndef EVS_COMPAT_PRINTER_H
#define EVS_COMPAT_PRINTER_H

#include "base/buffer.h"
#include "base/digits.h"

#define EVS_PRINTER_BYTES (64U << 10)

/* Writes out the buffer, and empties it. */
typedef enum evs_status evs_print_function(struct evs_buffer *text, struct evs_error *error);

/* Set `print` and `error`. After a failure, which `status` keeps, text is dropped. */
struct evs_printer {
    evs_print_function *print;
    struct evs_error *error;
    struct evs_buffer text;
    enum evs_status status;
};

static inline enum evs_status evs_printer_flush(struct evs_printer *out)
{
    if (out->status == EVS_OK)
        out->status = out->print(&out->text, out->error);
    out->text.size = 0;
    return out->status;
}

static inline void evs_print_bytes(struct evs_printer *out, struct evs_bytes bytes)
{
    evs_buffer_append(&out->text, bytes.data, bytes.size);
    if (out->text.size >= EVS_PRINTER_BYTES)
        evs_printer_flush(out);
}

static inline void evs_print(struct evs_printer *out, const char *text)
{
    evs_print_bytes(out, evs_bytes_of(text));
}

static inline void evs_print_number(struct evs_printer *out, const char *before, uint64_t number)
{
    uint8_t digits[EVS_DIGITS_ROOM];

    evs_print(out, before);
    evs_print_bytes(out, (struct evs_bytes){digits, evs_put_decimal(digits, number) - digits});
}

/* Prints what is left unless `status` is a failure, and returns the first failure. */
static inline enum evs_status evs_printer_close(struct evs_printer *out, enum evs_status status)
{
    if (status == EVS_OK)
        status = evs_printer_flush(out);
    evs_buffer_free(&out->text);
    return status;
}

#endif
