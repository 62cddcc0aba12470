/* Taking NUL-terminated text apart. */
#ifndef EVS_BASE_WORDS_H
#define EVS_BASE_WORDS_H

#include "base/bytes.h"

#define EVS_BLANKS " \t"
#define EVS_DECIMAL_DIGITS "0123456789"

static inline const char *evs_skip_blanks(const char *text)
{
    return text + strspn(text, EVS_BLANKS);
}

/* What follows `prefix`, or NULL if `text` does not start with it. */
static inline const char *evs_after(const char *text, const char *prefix)
{
    size_t size = strlen(prefix);
    return strncmp(text, prefix, size) == 0 ? text + size : NULL;
}

static inline bool evs_ends_with(const char *text, const char *suffix)
{
    size_t size = strlen(text), suffix_size = strlen(suffix);
    return size >= suffix_size && strcmp(text + size - suffix_size, suffix) == 0;
}

/* Takes up to `most` digits off `*text`. False if there is none, or the number is too large. */
static inline bool evs_take_decimal(const char **text, size_t most, uint64_t *number)
{
    size_t count = evs_min(strspn(*text, EVS_DECIMAL_DIGITS), most);

    *number = 0;
    for (size_t i = 0; i < count; i++)
        if (__builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, (unsigned)((*text)[i] - '0'), number))
            return false;
    *text += count;
    return count > 0;
}

#endif
