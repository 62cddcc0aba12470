#include "base/digits.h"

#define PAIRS(tens)                                                                                \
    tens "0" tens "1" tens "2" tens "3" tens "4" tens "5" tens "6" tens "7" tens "8" tens "9"

const char evs_digit_pairs[] = PAIRS("0") PAIRS("1") PAIRS("2") PAIRS("3") PAIRS("4") PAIRS("5")
    PAIRS("6") PAIRS("7") PAIRS("8") PAIRS("9");

uint8_t *evs_put_large_decimal(uint8_t *out, uint64_t value)
{
    if (value < 100000000)
        return evs_put_below_1e8(out, (uint32_t)value);
    out = evs_put_large_decimal(out, value / 100000000);
    return evs_put_eight_digits(out, (uint32_t)(value % 100000000));
}

uint8_t *evs_put_hex(uint8_t *out, uint64_t value)
{
    for (int shift = (63 - __builtin_clzll(value | 1)) / 4 * 4; shift >= 0; shift -= 4)
        *out++ = (uint8_t) "0123456789abcdef"[value >> shift & 0xf];
    return out;
}
