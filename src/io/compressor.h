/* Writing gzip, zstd and xz behind one streaming call. */
#ifndef EVS_IO_COMPRESSOR_H
#define EVS_IO_COMPRESSOR_H

#include "base/buffer.h"

struct evs_compressor {
    const char *suffix;
    void *(*open)(void); /* NULL when out of memory */
    /* Appends to `out`; `in` is below 4 GB, and `last` ends the stream. False when out of memory.
     */
    bool (*run)(void *state, struct evs_bytes in, bool last, struct evs_buffer *out);
    void (*close)(void *state);
};

/* The one that the end of a file's name asks for, or NULL. */
const struct evs_compressor *evs_compressor_for(const char *path);

#endif
