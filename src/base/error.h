/* Filling in a caller's struct evs_error. Each of these returns the status and accepts NULL. */
#ifndef EVS_BASE_ERROR_H
#define EVS_BASE_ERROR_H

#include <evscope/status.h>

#define EVS_PRINTF(format_index, first_argument)                                                   \
    __attribute__((format(printf, format_index, first_argument)))

void evs_set_error(struct evs_error *error, enum evs_status status, int errnum, uint64_t offset,
                   const char *format, ...) EVS_PRINTF(5, 6);

/* Macros, so that compilers and analysers see which status comes back. */
#define evs_fail(error, status, offset, ...)                                                       \
    (evs_set_error(error, status, 0, offset, __VA_ARGS__), status)

/* The message gets ": " and the text of `errnum` appended. */
#define evs_fail_system(error, errnum, ...)                                                        \
    (evs_set_error(error, EVS_SYSTEM, errnum, EVS_NO_OFFSET, __VA_ARGS__), EVS_SYSTEM)

void evs_set_out_of_memory(struct evs_error *error);

static inline enum evs_status evs_out_of_memory(struct evs_error *error)
{
    evs_set_out_of_memory(error);
    return EVS_SYSTEM;
}

static inline enum evs_status evs_copy_error(struct evs_error *error, const struct evs_error *cause)
{
    if (error)
        *error = *cause;
    return cause->status;
}

#endif
