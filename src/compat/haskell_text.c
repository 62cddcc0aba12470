#include "compat/haskell_text.h"

#include <unictype.h>
#include <unistr.h>

#include "base/digits.h"
#include "base/utf8.h"

/* GHC's own decoder keeps an invalid byte as a lone surrogate, from here up. */
#define ROUND_TRIP_BASE 0xdc00U
#define SHIFT_OUT 14

static uint8_t *put_word(uint8_t *out, const char *word)
{
    while (*word)
        *out++ = (uint8_t)*word++;
    return out;
}

static uint8_t *put_escaped(uint8_t *out, uint32_t code, uint8_t next)
{
    static const char *const controls[] = {"NUL", "SOH", "STX", "ETX", "EOT", "ENQ", "ACK", "a",
                                           "b",   "t",   "n",   "v",   "f",   "r",   "SO",  "SI",
                                           "DLE", "DC1", "DC2", "DC3", "DC4", "NAK", "SYN", "ETB",
                                           "CAN", "EM",  "SUB", "ESC", "FS",  "GS",  "RS",  "US"};
    bool literal = code >= ' ' && code < 127;

    if (!literal || code == '"' || code == '\\')
        *out++ = '\\';
    if (literal)
        *out++ = (uint8_t)code;
    else if (code <= 127)
        out = put_word(out, code == 127 ? "DEL" : controls[code]);
    else
        out = evs_put_decimal(out, code);

    bool runs_on = code > 127 ? next >= '0' && next <= '9' : code == SHIFT_OUT && next == 'H';
    return runs_on ? put_word(out, "\\&") : out;
}

uint8_t *evs_put_string_list(uint8_t *out, struct evs_bytes texts)
{
    while (texts.size > 0 && texts.data[texts.size - 1] == '\0')
        texts.size--;

    out = put_word(out, "[\"");
    while (texts.size > 0) {
        uint8_t byte = texts.data[0];
        uint32_t code = evs_utf8_take(&texts);
        if (code == 0)
            out = put_word(out, "\",\"");
        else
            out = put_escaped(out, code == EVS_NOT_UTF8 ? ROUND_TRIP_BASE + byte : code,
                              texts.size > 0 ? texts.data[0] : 0);
    }
    return put_word(out, "\"]");
}

uint8_t *evs_put_printable(uint8_t *out, struct evs_bytes bytes)
{
    const uint32_t unprintable = UC_CATEGORY_MASK_C | UC_CATEGORY_MASK_Zl | UC_CATEGORY_MASK_Zp;

    while (bytes.size > 0) {
        uint32_t code = evs_utf8_take(&bytes);
        bool hidden = code == EVS_NOT_UTF8 || uc_is_general_category_withtable(code, unprintable);
        out += u8_uctomb(out, hidden ? '.' : code, 4);
    }
    return out;
}

uint8_t *evs_put_latin1(uint8_t *out, struct evs_bytes bytes)
{
    for (size_t i = 0; i < bytes.size; i++)
        out += u8_uctomb(out, bytes.data[i], 2);
    return out;
}
