/* Everything that a reading of a log delivered, copied so that readings can be compared. */
#ifndef TESTS_TRANSCRIPT_H
#define TESTS_TRANSCRIPT_H

#include "io/log.h"

struct line {
    uint64_t time_ns, offset;
    uint64_t digest; /* of its bytes, or of what a damage note says */
    uint32_t size, part;
    uint16_t cap, type;
};

struct transcript {
    EVS_ARRAY(struct line) lines;
    enum evs_status verdict;
};

uint64_t digest_of(struct evs_bytes bytes);

/* A log, decompressed if need be. */
struct evs_buffer load_log(const char *path);

/* A file that lasts until the next call, or the end of the program. */
const char *scratch_log(struct evs_bytes bytes);

/* Through the public decoder, in chunks of 1 to `largest_chunk` bytes. */
struct transcript decode_in_chunks(struct evs_bytes log, size_t largest_chunk, uint64_t seed);

/* Through a pass, with the notes of headers and damage if `notes`. */
struct transcript read_with(const char *path, struct evs_log_options options, enum evs_order order,
                            bool notes);

/* By log, then time, then place in the file. */
void transcript_sort(struct transcript *transcript);
void assert_same_transcript(const struct transcript *found, const struct transcript *expected);
void transcript_free(struct transcript *transcript);

#endif
