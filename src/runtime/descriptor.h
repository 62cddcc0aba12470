/* Writing to a file descriptor all or nothing, and never dying of it. */
#ifndef EVS_RUNTIME_DESCRIPTOR_H
#define EVS_RUNTIME_DESCRIPTOR_H

#include "base/buffer.h"

struct evs_descriptor {
    int fd;
    bool owned;
    int torn; /* the errno of a write that stopped half way and could not be taken back */
};

/* Numbers that are not zero go into the name, before its extension: "a.PID.2.eventlog". */
enum evs_status evs_rt_descriptor_create(struct evs_descriptor *descriptor, const char *path,
                                         long pid, unsigned ordinal, struct evs_error *error);

/* The two halves of a struct evs_log_sink. */
int evs_rt_descriptor_write(void *descriptor, const void *data, size_t size);
int evs_rt_descriptor_close(void *descriptor);

void evs_rt_write_stderr(const char *text);

#endif
