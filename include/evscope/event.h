/** One event of a log. Events are borrowed from the reader or decoder that gave them. */
#ifndef EVSCOPE_EVENT_H
#define EVSCOPE_EVENT_H

#include <stdbool.h>

#include <evscope/status.h>

/** One constant per entry of schema.def, such as EVS_GC_START. Its value is GHC's id. */
enum evs_type {
#define EVENT(id, NAME, ...) EVS_##NAME = id,
#include <evscope/schema.def>
    /** Declared by the log, but with an id or a size that this release does not know. */
    EVS_UNKNOWN = 0xffff
};

/** The capability of an event that belongs to the whole process. */
#define EVS_NO_CAP 0xffff

/** The size of a type whose events each carry their own length. */
#define EVS_VARIABLE_SIZE 0xffff

/** Why a thread stopped. Logs of every GHC version are read in this one numbering. */
enum evs_stop_status {
    EVS_STOP_HEAP_OVERFLOW = 1,
    EVS_STOP_STACK_OVERFLOW = 2,
    EVS_STOP_YIELD = 3,
    EVS_STOP_BLOCKED = 4,
    EVS_STOP_FINISHED = 5,
    EVS_STOP_FOREIGN_CALL = 6,
    EVS_STOP_MVAR = 7,
    EVS_STOP_BLACK_HOLE = 8,
    EVS_STOP_READ = 9,
    EVS_STOP_WRITE = 10,
    EVS_STOP_DELAY = 11,
    EVS_STOP_STM = 12,
    EVS_STOP_DO_PROC = 13,
    EVS_STOP_C_CALL = 16,
    EVS_STOP_C_CALL_INTERRUPTIBLE = 17,
    EVS_STOP_THROW_TO = 18,
    EVS_STOP_MIGRATING = 19,
    EVS_STOP_MVAR_READ = 20,
    EVS_STOP_IO_COMPLETION = 21,
};

enum evs_field_kind {
    EVS_FIELD_NUMBER, /**< `number` */
    EVS_FIELD_TEXT,   /**< `bytes` */
    EVS_FIELD_TEXTS,  /**< `bytes`: texts with a NUL after each, except perhaps the last */
    EVS_FIELD_BINARY, /**< `bytes` */
    EVS_FIELD_STACK,  /**< `number` cost centres; read them with evs_field_frame() */
};

struct evs_field {
    const char *name; /**< As in schema.def; static. */
    enum evs_field_kind kind;
    uint64_t number;
    struct evs_bytes bytes; /**< Lives as long as the event. */
};

struct evs_event;

/** What the event means. It differs from the id only for EVS_UNKNOWN and in 2011 Mercury logs. */
EVS_API enum evs_type evs_event_type(const struct evs_event *event);
/** The id as the log has it. */
EVS_API uint16_t evs_event_id(const struct evs_event *event);
/** The type's name in schema.def, such as "gc_start", or "unknown"; static. */
EVS_API const char *evs_event_name(const struct evs_event *event);
/** What the log's own header calls the type. */
EVS_API struct evs_bytes evs_event_description(const struct evs_event *event);
/** Nanoseconds since the runtime started. */
EVS_API uint64_t evs_event_time_ns(const struct evs_event *event);
/** The capability that posted it, or EVS_NO_CAP. */
EVS_API uint16_t evs_event_cap(const struct evs_event *event);
/** Where it starts in the uncompressed log. */
EVS_API uint64_t evs_event_offset(const struct evs_event *event);
/** All its payload, with any fields that this release does not know. */
EVS_API struct evs_bytes evs_event_payload(const struct evs_event *event);

/** Reads field `index`, from 0. False past the last: older runtimes write fewer fields. */
EVS_API bool evs_event_field(const struct evs_event *event, size_t index, struct evs_field *field);
/** Reads the field called `name`. False if this event has none. */
EVS_API bool evs_event_find(const struct evs_event *event, const char *name,
                            struct evs_field *field);
/** The cost centre at `depth` of a stack, innermost first; 0 past its end. */
EVS_API uint32_t evs_field_frame(const struct evs_field *stack, size_t depth);

#endif
