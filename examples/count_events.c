/* Counts the collections in a log, and prints its markers. Usage: count_events LOG */
#include <inttypes.h>
#include <stdio.h>

#include <evscope/evscope.h>

int main(int argc, char **argv)
{
    struct evs_reader *reader;
    const struct evs_event *event;
    struct evs_error error;
    struct evs_field text;
    uint64_t events = 0, collections = 0;

    if (evs_reader_open(argc > 1 ? argv[1] : "-", EVS_TIME_ORDER, 0, &reader, &error) != EVS_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 2;
    }
    for (; evs_reader_next(reader, &event, &error) == EVS_OK; events++) {
        collections += evs_event_type(event) == EVS_GC_STATS_GHC;
        if (evs_event_find(event, "marker", &text))
            printf("%" PRIu64 " ns: %.*s\n", evs_event_time_ns(event), (int)text.bytes.size,
                   (const char *)text.bytes.data);
    }
    printf("%" PRIu64 " events, %" PRIu64 " collections\n", events, collections);
    if (error.status != EVS_END)
        fprintf(stderr, "%s\n", error.message);
    evs_reader_close(reader);
    return error.status != EVS_END;
}
