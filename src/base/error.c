#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void evs_set_error(struct evs_error *error, enum evs_status status, int errnum, uint64_t offset,
                   const char *format, ...)
{
    if (!error)
        return;
    error->status = status;
    error->errnum = errnum;
    error->offset = offset;

    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);

    char reason[128];
    if (errnum != 0 && strerror_r(errnum, reason, sizeof reason) == 0) {
        size_t used = strlen(error->message);
        snprintf(error->message + used, sizeof error->message - used, ": %s", reason);
    }
}

void evs_set_out_of_memory(struct evs_error *error)
{
    evs_set_error(error, EVS_SYSTEM, ENOMEM, EVS_NO_OFFSET, "out of memory");
}
