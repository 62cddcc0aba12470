/* Running evscope's commands inside a fuzzer's process. */
#ifndef TESTS_FUZZ_PROGRAM_H
#define TESTS_FUZZ_PROGRAM_H

#include "cli/command.h"

#define MOST_WORDS 32

/* Ends the process as a finding. */
_Noreturn void found(const char *format, ...) EVS_PRINTF(1, 2);

/*
 * Runs the command `words[0]` on one thread, and checks that any JSON that it prints is valid.
 * Whatever file it is told to write, it writes to standard output.
 */
enum exit_code run_words(int count, char **words);
/* The same for words with one space between them, where each "@" stands for `path`. */
enum exit_code run_line(const char *line, const char *path);

/* What the last command printed. The caller frees it. */
struct evs_buffer printed(void);

#endif
