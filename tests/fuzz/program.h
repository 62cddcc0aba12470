/* Running evscope's commands inside a fuzzer's process. */
#ifndef TESTS_FUZZ_PROGRAM_H
#define TESTS_FUZZ_PROGRAM_H

#include "cli/command.h"

#define MOST_WORDS 32

/* Ends the process as a finding. */
_Noreturn void found(const char *format, ...) EVS_PRINTF(1, 2);

/*
 * Runs the command `words[0]` on one thread, and checks that any JSON that it prints is valid.
 * Whatever file it is told to write, it writes to standard output. It opens no socket, and starts
 * no program (see stand_ins.h), and --budgets may only be the very pointer `input`.
 */
enum exit_code run_words(int count, char **words, const char *input);
/* The same for words between spaces. Each "@" is `path`, and from "SELECT" on is one word. */
enum exit_code run_line(const char *line, const char *path);

/* A finding unless it is UTF-8 with no control characters. */
void check_text(struct evs_bytes text);
/* Whether it is a whole log with no damage. */
bool is_sound(struct evs_bytes log);

/* What the last command printed. The caller frees it. */
struct evs_buffer printed(void);

#endif
