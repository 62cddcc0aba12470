/* Damaging a sound log in the ways that logs really get damaged. */
#ifndef TESTS_HARM_H
#define TESTS_HARM_H

#include "support/transcript.h"

enum harm_kind {
    HARM_CUT,
    HARM_CUT_AND_PAD,
    HARM_ZEROS,
    HARM_NOISE,
    HARM_FLIPPED_BYTE,
    HARM_UNDECLARED_ID,
    HARM_BLOCK_SIZE,
    HARM_LENGTH,
    HARM_SPLICE,
    HARM_DELETION,
    HARM_JOINED_MID_RUN,
    HARM_HEADER,
    HARM_KINDS
};

extern const char *const harm_names[HARM_KINDS];

/* `removed` bytes at `offset` were replaced by `added` others. */
struct harm {
    struct evs_buffer log;
    size_t offset, removed, added;
};

/* `events` is the sound log's transcript, in file order. */
struct harm do_harm(struct evs_bytes log, const struct transcript *events, enum harm_kind kind,
                    uint64_t *seed);

#endif
