/*
 * gzip, zstd and xz behind one streaming call. The three libraries are used directly because
 * libarchive 3.6 does not check gzip's CRC, and drops up to 64 KB of a stream that is cut short.
 */
#ifndef EVS_IO_CODEC_H
#define EVS_IO_CODEC_H

#include <stdbool.h>

#include <evscope/status.h>

#define EVS_CODEC_MAGIC_BYTES 6

struct evs_codec_io {
    struct evs_bytes in; /* advanced past what was used */
    uint8_t *out;
    size_t out_size, produced;
    bool last;          /* no input follows `in` */
    bool at_break;      /* the data so far ends where a compressed file may */
    bool out_of_memory; /* so the fault is not the data's */
};

struct evs_codec {
    const char *name;
    void *(*open)(void); /* NULL when out of memory */
    /* Returns NULL, or what is wrong with the data. */
    const char *(*run)(void *state, struct evs_codec_io *io);
    void (*close)(void *state);
};

/* NULL when `start` is not compressed. */
const struct evs_codec *evs_codec_for(struct evs_bytes start);

#endif
