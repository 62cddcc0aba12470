/* Completions. complete.bash and complete.fish hold the parts that do not depend on the tables. */
#include "manual.h"

#define GENERATED "# Completes evscope's command line. Generated from its table of options.\n"

/* For use inside single quotes. Each character of `special` gets a backslash. */
static void write_quoted(struct evs_buffer *out, const char *text, const char *special)
{
    for (; *text; text++) {
        if (*text == '\'')
            evs_buffer_puts(out, "'\\''");
        else
            evs_buffer_printf(out, "%s%c", strchr(special, *text) ? "\\" : "", *text);
    }
}

static void write_bash_choices(struct evs_buffer *out, struct choices choices)
{
    evs_buffer_printf(out, ") words='%s' files=%s listed=%s ;;\n",
                      evs_buffer_string(&choices.words), choices.files ? "true" : "false",
                      choices.listed ? "true" : "false");
    evs_buffer_free(&choices.words);
}

static void write_bash_command(struct evs_buffer *out, const struct command *command)
{
    const struct option_spec *option = NULL;

    evs_buffer_printf(out, "    '%s options') words='", command->name);
    while ((option = next_option(command, option)))
        evs_buffer_printf(out, " --%s", option->name);
    evs_buffer_printf(out, "' ;;\n    '%s operand'", command->name);
    write_bash_choices(out, first_operand_choices(command));
    while ((option = next_option(command, option))) {
        if (!option->value)
            continue;
        evs_buffer_printf(out, "    '%s --%s'", command->name, option->name);
        if (option->letter)
            evs_buffer_printf(out, " | '%s -%c'", command->name, option->letter);
        write_bash_choices(out, value_choices(command, option));
    }
}

void write_bash(struct evs_buffer *out)
{
    evs_buffer_puts(out, GENERATED "\n_evscope_look_up() {\n    case $1 in\n    commands) words='");
    FOR_EACH_COMMAND (command)
        evs_buffer_printf(out, " %s", command->name);
    evs_buffer_puts(out, "' ;;\n");
    FOR_EACH_COMMAND (command)
        write_bash_command(out, command);
    evs_buffer_puts(out, "    *) return 1 ;;\n    esac\n}\n\n");
}

static void write_zsh_action(struct evs_buffer *out, struct choices choices)
{
    const char *words = evs_buffer_string(&choices.words);

    if (!*words)
        evs_buffer_puts(out, choices.files ? "_files" : " ");
    else if (choices.files)
        evs_buffer_printf(out, "{compadd - %s; _files}", words);
    else
        evs_buffer_printf(out, choices.listed ? "_sequence compadd - %s" : "(%s)", words);
    evs_buffer_free(&choices.words);
}

static void write_zsh_option(struct evs_buffer *out, const struct command *command,
                             const struct option_spec *option)
{
    const char *equals = option->value ? "=" : "";

    if (option->letter)
        evs_buffer_printf(out, "        '*'{-%c%s,--%s%s}'[", option->letter,
                          option->value ? "+" : "", option->name, equals);
    else
        evs_buffer_printf(out, "        '*--%s%s[", option->name, equals);
    write_quoted(out, option->help, "\\[]:");
    evs_buffer_puts(out, "]");
    if (option->value) {
        evs_buffer_puts(out, ":");
        write_quoted(out, option->value, "\\:");
        evs_buffer_puts(out, ":");
        write_zsh_action(out, value_choices(command, option));
    }
    evs_buffer_puts(out, "' \\\n");
}

void write_zsh(struct evs_buffer *out)
{
    evs_buffer_puts(out, "#compdef evscope\n" GENERATED "\nlocal -a names=(\n");
    FOR_EACH_COMMAND (command) {
        evs_buffer_printf(out, "    '%s:", command->name);
        write_quoted(out, command->summary, "\\");
        evs_buffer_puts(out, "'\n");
    }
    evs_buffer_puts(out, ")\nif ((CURRENT == 2)); then\n"
                         "    [[ $PREFIX == -* ]] && compadd - --help --version ||\n"
                         "        _describe command names || _files\n"
                         "    return\nfi\n"
                         "shift words\n((CURRENT--))\ncase $words[1] in\n"
                         "help) _describe command names ;;\n");
    FOR_EACH_COMMAND (command) {
        evs_buffer_printf(out, "%s)\n    _arguments -s -S \\\n", command->name);
        for (const struct option_spec *option = NULL; (option = next_option(command, option));)
            write_zsh_option(out, command, option);
        evs_buffer_puts(out, "        '1:operand:");
        write_zsh_action(out, first_operand_choices(command));
        evs_buffer_puts(out, "' '*:file:_files' ;;\n");
    }
    evs_buffer_puts(out, "*) _files ;;\nesac\n");
}

static void write_fish_choices(struct evs_buffer *out, struct choices choices)
{
    evs_buffer_puts(out, choices.files ? " -F" : " -f");
    if (choices.words.size > 0)
        evs_buffer_printf(out, choices.listed ? " -a '(__evscope_list %s)'" : " -a '%s'",
                          evs_buffer_string(&choices.words));
    evs_buffer_free(&choices.words);
}

static void write_fish_description(struct evs_buffer *out, const char *text)
{
    evs_buffer_puts(out, " -d '");
    write_quoted(out, text, "\\");
    evs_buffer_puts(out, "'\n");
}

static void write_fish_command(struct evs_buffer *out, const struct command *command)
{
    struct choices first = first_operand_choices(command);

    evs_buffer_printf(out, "\ncomplete -c evscope -n __evscope_wants_command -a %s", command->name);
    write_fish_description(out, command->summary);
    if (first.words.size > 0) {
        const char *words = evs_buffer_string(&first.words);
        evs_buffer_printf(out, "complete -c evscope -n '__evscope_runs %s %s'%s -a '%s'\n",
                          command->name, words, first.files ? "" : " -f", words);
    }
    evs_buffer_free(&first.words);
    for (const struct option_spec *option = NULL; (option = next_option(command, option));) {
        evs_buffer_printf(out, "complete -c evscope -n '__evscope_runs %s' -l %s", command->name,
                          option->name);
        if (option->letter)
            evs_buffer_printf(out, " -s %c", option->letter);
        if (option->value) {
            evs_buffer_puts(out, " -r");
            write_fish_choices(out, value_choices(command, option));
        }
        write_fish_description(out, option->help);
    }
}

void write_fish(struct evs_buffer *out)
{
    evs_buffer_puts(out, GENERATED);
    FOR_EACH_COMMAND (command)
        write_fish_command(out, command);
    evs_buffer_puts(out, "\n");
}
