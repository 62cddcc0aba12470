/*
 * Options and their values, on small recorded logs. The input's first line begins with the name of
 * a command, and each further line is an option without its dashes, such as "from=1.5s".
 * After a first line of "budgets" comes a file of budgets instead, and after "query" some SQL.
 */
#include <stdlib.h>

#include "base/words.h"
#include "export/query_needs.h"
#include "fuzz/fuzzer.h"
#include "fuzz/program.h"
#include "fuzz/stand_ins.h"
#include "io/codec.h"
#include "support/transcript.h"
#include "support/unit.h"

#define SMALL_LOG RECORDED "healthy-fold.eventlog"

static const struct subject {
    const char *command, *file, *second_operand;
} subjects[] = {
    {"export", SMALL_LOG, NULL},
    {"summary", RECORDED "healthy-batches.eventlog", NULL},
    {"show", SMALL_LOG, NULL},
    {"inc", SMALL_LOG, NULL},
    {"cut", SMALL_LOG, NULL},
    {"scrub", SMALL_LOG, NULL},
    {"info", SMALL_LOG, NULL},
    {"check", RECORDED "killed-early.eventlog", NULL},
    {"stats", RECORDED "healthy-batches.eventlog", NULL},
    {"gc", RECORDED "healthy-batches.eventlog", NULL},
    {"threads", RECORDED "healthy-batches.eventlog", NULL},
    {"spans", RECORDED "healthy-batches.eventlog", NULL},
    {"sparks", RECORDED "ghc96-sparks.eventlog", NULL},
    {"heap", RECORDED "heap-hb.hp", NULL},
    {"time", RECORDED "prof-json.eventlog", NULL},
    {"ticky", RECORDED "ghc96-ticky.eventlog", NULL},
    {"gate", SMALL_LOG, NULL},
    {"diff", SMALL_LOG, RECORDED "healthy-batches.eventlog"},
    {"report", SMALL_LOG, NULL},
    {"sql", SMALL_LOG, "SELECT * FROM threads, collections LIMIT 3"},
    {"live", "-", NULL},
    {"run", "no-program", NULL},
};

static void run_options(const struct subject *subject, const char *lines)
{
    char *words[MOST_WORDS + 1] = {(char *)subject->command, (char *)subject->file,
                                   (char *)subject->second_operand};
    struct evs_buffer options[MOST_WORDS] = {0};
    int count = subject->second_operand ? 3 : 2;

    for (; count < MOST_WORDS && *(lines += strspn(lines, "\n")); count++) {
        size_t size = strcspn(lines, "\n");
        evs_buffer_printf(&options[count], "--%.*s", (int)size, lines);
        words[count] = (char *)evs_buffer_string(&options[count]);
        lines += size;
    }
    if (strcmp(subject->file, "-") == 0) {
        struct evs_buffer log = load_log(SMALL_LOG);
        pipe_in(evs_buffer_bytes(&log));
        evs_buffer_free(&log);
    }
    run_words(count, words, NULL);
    while (count > 0)
        evs_buffer_free(&options[--count]);
}

static void run_budgets(struct evs_bytes file)
{
    /* A decompressor may reserve its whole window, far above the fuzzer's cap; test_faults.py has
     * that. */
    if (evs_codec_for(file))
        return;
    char *path = (char *)scratch_log(file), log[] = SMALL_LOG;
    char *words[] = {"gate", "--json", "--baseline", log, "--budgets", path, log, NULL};

    run_words((int)EVS_COUNT_OF(words) - 1, words, path);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct evs_buffer input = {0};

    evs_buffer_append(&input, data, size);
    const char *text = evs_buffer_string(&input);
    for (size_t i = 0; i < EVS_COUNT_OF(subjects); i++)
        if (strncmp(text, subjects[i].command, strlen(subjects[i].command)) == 0)
            run_options(&subjects[i], text + strcspn(text, "\n"));
    if (evs_after(text, "budgets\n"))
        run_budgets((struct evs_bytes){data + strlen("budgets\n"), size - strlen("budgets\n")});
    /* The query is not run, as a sound one may never end. */
    if (evs_after(text, "query\n"))
        evs_find_query_needs(text + strlen("query\n"), &(struct evs_query_needs){0});
    evs_buffer_free(&input);
    return 0;
}
