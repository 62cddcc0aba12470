/*
 * Bytes as ghc-events turns them into text. Each function writes at most eight bytes for each that
 * it is given, and four more, and returns the position after them.
 */
#ifndef EVS_COMPAT_HASKELL_TEXT_H
#define EVS_COMPAT_HASKELL_TEXT_H

#include <evscope/status.h>

/* NUL-separated texts, as Haskell's `show` prints a list of strings. */
uint8_t *evs_put_string_list(uint8_t *out, struct evs_bytes texts);
/* UTF-8, with a dot for each invalid byte and each character that Haskell's `isPrint` rejects. */
uint8_t *evs_put_printable(uint8_t *out, struct evs_bytes bytes);
uint8_t *evs_put_latin1(uint8_t *out, struct evs_bytes bytes);

#endif
