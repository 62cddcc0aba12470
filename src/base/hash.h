/* uthash, set up never to exit. After HASH_ADD, EVS_HASH_ADDED(item) says whether it worked. */
#ifndef EVS_BASE_HASH_H
#define EVS_BASE_HASH_H

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

#define EVS_HASH_ADDED(item) ((item)->hh.tbl != NULL)

#endif
