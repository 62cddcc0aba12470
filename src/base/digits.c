#include "base/digits.h"

uint8_t *evs_put_large_decimal(uint8_t *out, uint64_t value)
{
    out = evs_put_decimal(out, value / 100000000);
    return evs_put_eight_digits(out, (uint32_t)(value % 100000000));
}

uint8_t *evs_put_hex(uint8_t *out, uint64_t value)
{
    for (int shift = (63 - __builtin_clzll(value | 1)) / 4 * 4; shift >= 0; shift -= 4)
        *out++ = (uint8_t) "0123456789abcdef"[value >> shift & 0xf];
    return out;
}
