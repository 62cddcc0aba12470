/*
 * Options and their values, on small recorded logs. The input's first line begins with the name of
 * a command, and each further line is an option without its dashes, such as "from=1.5s".
 */
#include <stdlib.h>

#include "fuzz/fuzzer.h"
#include "fuzz/program.h"
#include "support/unit.h"

/* Only commands whose options name no program, address or file to write, other than --output. */
static const struct {
    const char *command, *file;
} subjects[] = {
    {"export", RECORDED "healthy-fold.eventlog"},
    {"summary", RECORDED "healthy-batches.eventlog"},
    {"show", RECORDED "healthy-fold.eventlog"},
    {"inc", RECORDED "healthy-fold.eventlog"},
    {"cut", RECORDED "healthy-fold.eventlog"},
    {"scrub", RECORDED "healthy-fold.eventlog"},
    {"info", RECORDED "healthy-fold.eventlog"},
    {"check", RECORDED "killed-early.eventlog"},
    {"stats", RECORDED "healthy-batches.eventlog"},
    {"gc", RECORDED "healthy-batches.eventlog"},
    {"threads", RECORDED "healthy-batches.eventlog"},
    {"spans", RECORDED "healthy-batches.eventlog"},
    {"sparks", RECORDED "ghc96-sparks.eventlog"},
    {"heap", RECORDED "heap-hb.hp"},
    {"time", RECORDED "prof-json.eventlog"},
    {"ticky", RECORDED "ghc96-ticky.eventlog"},
};

static void run_options(const char *command, const char *file, const char *lines)
{
    char *words[MOST_WORDS + 1] = {(char *)command, (char *)file};
    struct evs_buffer options[MOST_WORDS] = {0};
    int count = 2;

    for (; count < MOST_WORDS && *(lines += strspn(lines, "\n")); count++) {
        size_t size = strcspn(lines, "\n");
        evs_buffer_printf(&options[count], "--%.*s", (int)size, lines);
        words[count] = (char *)evs_buffer_string(&options[count]);
        lines += size;
    }
    run_words(count, words);
    while (count > 0)
        evs_buffer_free(&options[--count]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct evs_buffer input = {0};

    evs_buffer_append(&input, data, size);
    const char *text = evs_buffer_string(&input);
    for (size_t i = 0; i < EVS_COUNT_OF(subjects); i++)
        if (strncmp(text, subjects[i].command, strlen(subjects[i].command)) == 0)
            run_options(subjects[i].command, subjects[i].file, text + strcspn(text, "\n"));
    evs_buffer_free(&input);
    return 0;
}
