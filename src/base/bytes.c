#define _GNU_SOURCE /* glibc hides memmem, which POSIX has only since 2024 */
#include "base/bytes.h"

const uint8_t *evs_bytes_find(struct evs_bytes bytes, struct evs_bytes part)
{
    return bytes.size == 0 ? NULL : memmem(bytes.data, bytes.size, part.data, part.size);
}
