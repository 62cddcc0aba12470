/* Man pages, from the help: lines set out with spaces stay so, and the rest is filled. */
#include <ctype.h>

#include "cli/help.h"
#include "manual.h"

static void write_escaped(struct evs_buffer *out, const char *text, size_t size)
{
    static const char special[] = "\\-'`^~";
    static const char *const escapes[] = {"\\e", "\\-", "\\(aq", "\\(ga", "\\(ha", "\\(ti"};

    if (size > 0 && *text == '.')
        evs_buffer_puts(out, "\\&");
    for (size_t i = 0; i < size; i++) {
        const char *found = strchr(special, text[i]);
        if (found)
            evs_buffer_puts(out, escapes[found - special]);
        else
            evs_buffer_append(out, &text[i], 1);
    }
}

static void write_words(struct evs_buffer *out, const char *before, const char *text,
                        const char *after)
{
    evs_buffer_puts(out, before);
    write_escaped(out, text, strlen(text));
    evs_buffer_puts(out, after);
}

/* `Quoted` words become bold. `*bold` carries an open quote to the next line. */
static void write_marked(struct evs_buffer *out, const char *text, size_t size, bool *bold)
{
    for (const char *quote; (quote = memchr(text, '`', size));) {
        write_escaped(out, text, (size_t)(quote - text));
        *bold = !*bold;
        evs_buffer_puts(out, *bold ? "\\fB" : "\\fR");
        size -= (size_t)(quote + 1 - text);
        text = quote + 1;
    }
    write_escaped(out, text, size);
    evs_buffer_puts(out, "\n");
}

static void write_prose(struct evs_buffer *out, const char *text)
{
    bool verbatim = false, bold = false;

    while (*text) {
        size_t size = strcspn(text, "\n");
        const char *gap = strstr(text, "  ");
        bool aligned = gap && gap < text + size;
        if (verbatim != aligned)
            evs_buffer_puts(out, verbatim ? ".EE\n" : ".EX\n");
        verbatim = aligned;
        if (size == 0) {
            evs_buffer_puts(out, ".PP\n");
        } else if (verbatim) {
            write_escaped(out, text, size);
            evs_buffer_puts(out, "\n");
        } else {
            write_marked(out, text, size, &bold);
        }
        text += size + (text[size] == '\n');
    }
    evs_buffer_puts(out, verbatim ? ".EE\n" : "");
}

static void write_title(struct evs_buffer *out, const char *page, const char *summary)
{
    evs_buffer_puts(out, ".TH ");
    for (const char *letter = page; *letter; letter++)
        evs_buffer_printf(out, "%c", toupper((unsigned char)*letter));
    evs_buffer_puts(out, " 1 \"\" \"evscope " EVS_VERSION_STRING "\" \"evscope manual\"\n");
    write_words(out, ".nh\n.ad l\n.SH NAME\n", page, " \\- ");
    write_words(out, "", summary, "\n");
}

static void write_option(struct evs_buffer *out, const struct option_spec *option)
{
    bool bold = false;

    evs_buffer_puts(out, ".TP\n");
    if (option->letter)
        evs_buffer_printf(out, "\\fB\\-%c\\fR, ", option->letter);
    write_words(out, "\\fB\\-\\-", option->name, "\\fR");
    if (option->value)
        write_words(out, " \\fI", option->value, "\\fR");
    evs_buffer_puts(out, "\n");
    write_marked(out, option->help, strlen(option->help), &bold);
}

void write_command_page(struct evs_buffer *out, const struct command *command)
{
    struct evs_buffer page = {0};

    evs_buffer_printf(&page, "evscope-%s", command->name);
    write_title(out, evs_buffer_string(&page), command->summary);
    evs_buffer_free(&page);
    write_words(out, ".SH SYNOPSIS\n.B evscope ", command->name, "\n");
    write_words(out, "[OPTIONS] ", command->operands, "\n.SH DESCRIPTION\n");
    write_prose(out, command->details);
    evs_buffer_puts(out, ".SH OPTIONS\n");
    for (const struct option_spec *option = NULL; (option = next_option(command, option));)
        write_option(out, option);
    evs_buffer_puts(out, ".SH EXAMPLES\n");
    write_prose(out, command->examples);
    evs_buffer_puts(out, ".SH SEE ALSO\n.BR evscope (1)\n");
}

/* The sections of closing.roff follow. */
void write_main_page(struct evs_buffer *out)
{
    struct evs_buffer overview = {0};

    write_title(out, "evscope", "Read, explain and rewrite GHC eventlogs");
    evs_buffer_puts(out, ".SH DESCRIPTION\n");
    write_overview(&overview);
    write_prose(out, evs_buffer_string(&overview));
    evs_buffer_free(&overview);
    evs_buffer_puts(out, ".SH COMMAND PAGES\n");
    FOR_EACH_COMMAND (command)
        write_words(out, ".BR evscope\\-", command->name, next[1] ? " (1),\n" : " (1)\n");
}
