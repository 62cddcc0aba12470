#include "fuzz/program.h"

#include <json.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <unistr.h>

#include "cli/options.h"
#include "io/fd.h"

const struct command *const commands[] = {
#define COMMAND(name) &name##_command,
#include "commands.def"
    NULL,
};

void found(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    abort();
}

static void capture_output(void)
{
    static int fd = -1;

    if (fd < 0 && (evs_scratch_open(&fd, NULL) != EVS_OK || dup2(fd, STDOUT_FILENO) < 0))
        found("cannot capture standard output");
    lseek(fd, 0, SEEK_SET); /* no truncation: that would be most of a small input's cost */
}

struct evs_buffer printed(void)
{
    struct evs_buffer text = {0};
    size_t size = (size_t)lseek(STDOUT_FILENO, 0, SEEK_CUR);

    if (!evs_buffer_room(&text, size) ||
        evs_read_at(STDOUT_FILENO, 0, text.data, size, &text.size) != 0)
        found("cannot read standard output back");
    return text;
}

static void check_json(void)
{
    struct evs_buffer text = printed();
    json_tokener *tokener = json_tokener_new();

    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
    json_object *object = json_tokener_parse_ex(tokener, (char *)text.data, (int)text.size);
    if (!object || u8_check(text.data, text.size))
        found("this is not JSON in UTF-8:\n%s", evs_buffer_string(&text));
    json_object_put(object);
    json_tokener_free(tokener);
    evs_buffer_free(&text);
}

static enum exit_code run_confined(struct invocation *call)
{
    for (size_t i = 0; i < call->uses.count; i++)
        if (call->uses.items[i].id == OPTION_OUTPUT)
            call->uses.items[i].value = "-";
    if (!option_given(call, OPTION_JOBS) &&
        !EVS_PUSH(&call->uses, (struct option_use){OPTION_JOBS, "1"}))
        found("out of memory");

    enum exit_code code = call->command->run(call);
    if (code != EXIT_COULD_NOT && option_given(call, OPTION_JSON))
        check_json();
    return code;
}

enum exit_code run_words(int count, char **words)
{
    const struct command *const *command = commands;
    enum exit_code code = EXIT_COULD_NOT;
    struct invocation call;

    while (*command && strcmp((*command)->name, words[0]) != 0)
        command++;
    if (!*command)
        found("\"%s\" is no command", words[0]);
    capture_output();
    optind = 0; /* makes getopt start afresh */
    if (parse_invocation(*command, count, words, &call) && !option_given(&call, OPTION_HELP))
        code = run_confined(&call);
    invocation_free(&call);
    return code;
}

enum exit_code run_line(const char *line, const char *path)
{
    char copy[256], *words[MOST_WORDS + 1] = {copy};
    int count = 0;

    snprintf(copy, sizeof copy, "%s", line);
    for (char *word = strtok(copy, " "); word; word = strtok(NULL, " "))
        words[count++] = strcmp(word, "@") == 0 ? (char *)path : word;
    return run_words(count, words);
}
