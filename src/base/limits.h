/* Every limit on input. docs/limits.md states the same numbers. */
#ifndef EVS_BASE_LIMITS_H
#define EVS_BASE_LIMITS_H

#define EVS_MAX_LOG_BYTES (1ULL << 40) /* after decompression */
#define EVS_MAX_HEADER_BYTES (1U << 20)
#define EVS_MAX_DISTINCT_HEADERS 256U
#define EVS_MAX_PARTS 65536U   /* logs in one input */
#define EVS_MAX_WINDOW_LOG2 31 /* of a zstd window or an xz dictionary */
#define EVS_MAX_JOBS 64U

/* A stream that is more likely endless than a log. The same bytes in a plain file are read. */
#define EVS_MAX_REPEATED_BYTES (256U << 20)  /* of one value, in a row */
#define EVS_MAX_EXPANSION 500U               /* decompressed bytes to each stored one... */
#define EVS_MAX_UNCHECKED_BYTES (2ULL << 30) /* ...once there are more than this */

#endif
