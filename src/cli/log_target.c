#include "cli/log_target.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/console.h"
#include "cli/options.h"
#include "cli/rts_flags.h"
#include "io/compressor.h"
#include "io/output_file.h"

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

static bool fail(const char *path, const char *action)
{
    complain("%s: cannot %s: %s", path, action, strerror(errno));
    return false;
}

/* Moves `path` to a new folder; the caller makes what is there. */
static bool make_folder(struct log_target *target)
{
    const char *base = getenv("TMPDIR");

    if (!base || *base != '/' || strpbrk(base, RTS_SPACES))
        base = "/tmp";
    evs_buffer_printf(&target->folder, "%s/evscope-XXXXXX", base);
    evs_buffer_string(&target->folder);
    if (target->folder.failed || !mkdtemp((char *)target->folder.data)) {
        target->folder.size = 0;
        return fail(base, "make a folder");
    }
    target->path.size = 0;
    evs_buffer_printf(&target->path, "%s/log", evs_buffer_string(&target->folder));
    return true;
}

/* The runtime would say only that it cannot open the file, or would overwrite the program. */
static bool is_writable(const struct invocation *call, const char *name)
{
    struct evs_output_options options = {.inputs = call->operands.items, .input_count = 1};
    struct evs_output *trial = NULL;
    struct evs_error error;
    struct stat about;

    if (!*name || strcmp(name, "-") == 0 || evs_compressor_for(name) ||
        (stat(name, &about) == 0 && !S_ISREG(about.st_mode))) {
        usage_error(call, "the runtime writes the log itself, so \"%s\" must be a plain file",
                    name);
        return false;
    }
    if (evs_output_open(name, &options, &trial, &error) != EVS_OK)
        complain_of(name, &error);
    evs_output_close(trial);
    return trial != NULL;
}

static bool find_path(struct log_target *target, const char *name)
{
    struct evs_buffer whole = {0};
    char *here = *name == '/' ? NULL : realpath(".", NULL);

    if (*name != '/' && !here)
        return fail(".", "find the folder");
    evs_buffer_printf(&whole, "%s%s%s", here ? here : "", here ? "/" : "", name);
    free(here);
    if (!strpbrk(evs_buffer_string(&whole), RTS_SPACES)) {
        target->path = whole;
        return true;
    }
    bool linked = make_folder(target) &&
                  (symlink(evs_buffer_string(&whole), evs_buffer_string(&target->path)) == 0 ||
                   fail(evs_buffer_string(&target->path), "make a link"));
    evs_buffer_free(&whole);
    return linked;
}

bool log_target_open(struct log_target *target, const struct invocation *call,
                     const struct build_facts *facts, struct evs_buffer *flags)
{
    const char *program = call->operands.items[0], *slash = strrchr(program, '/');
    struct evs_bytes given;

    *target = (struct log_target){0};
    if (!choose_log_path(call, &given))
        return false;
    if (option_given(call, OPTION_NO_LOG)) {
        if (!make_folder(target))
            return false;
        if (mkfifo(evs_buffer_string(&target->path), 0600) != 0)
            return fail(evs_buffer_string(&target->path), "make a FIFO");
    } else {
        if (given.data)
            evs_buffer_printf(&target->name, "%.*s", (int)given.size, (const char *)given.data);
        else
            evs_buffer_printf(&target->name, "%s.eventlog", slash ? slash + 1 : program);
        const char *name = evs_buffer_string(&target->name);
        if (!is_writable(call, name) || !find_path(target, name))
            return false;
        stat(name, &target->before);
        /* Left to choose this same name, a runtime gives the child of a fork a log of its own. */
        if (!given.data && facts->has_runtime)
            return true;
    }
    evs_buffer_printf(flags, "-ol%s", evs_buffer_string(&target->path));
    return true;
}

static bool set_aside(struct log_target *target, const char *name)
{
    char *real = realpath(name, NULL);

    if (!real)
        return errno == ENOENT || fail(name, "find it");
    evs_buffer_puts(&target->earlier, real);
    evs_buffer_printf(&target->aside, "%s.before-%ld", real, (long)getpid());
    bool moved = !target->earlier.failed && rename(real, evs_buffer_string(&target->aside)) == 0;
    free(real);
    if (!moved)
        target->aside.size = 0;
    return moved || fail(name, "set the earlier log aside");
}

bool log_target_clear(struct log_target *target)
{
    const char *name = evs_buffer_string(&target->name);

    if (!*name)
        return true;
    if (!set_aside(target, name))
        return false;
    int fd = open(name, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    target->was_cleared = fd >= 0;
    return fd >= 0 ? close(fd) == 0 : fail(name, "create it");
}

bool log_target_was_written(struct log_target *target)
{
    const struct stat *before = &target->before;
    struct stat now;

    return stat(evs_buffer_string(&target->name), &now) == 0 && now.st_size > 0 &&
           (now.st_size != before->st_size || now.st_mtim.tv_sec != before->st_mtim.tv_sec ||
            now.st_mtim.tv_nsec != before->st_mtim.tv_nsec);
}

void log_target_close(struct log_target *target)
{
    bool written = target->was_cleared && log_target_was_written(target);

    if (target->aside.size > 0 && written)
        unlink(evs_buffer_string(&target->aside));
    else if (target->aside.size > 0)
        rename(evs_buffer_string(&target->aside), evs_buffer_string(&target->earlier));
    else if (target->was_cleared && !written)
        unlink(evs_buffer_string(&target->name));
    if (target->folder.size > 0) {
        unlink(evs_buffer_string(&target->path));
        rmdir(evs_buffer_string(&target->folder));
    }
    evs_buffer_free(&target->name);
    evs_buffer_free(&target->path);
    evs_buffer_free(&target->folder);
    evs_buffer_free(&target->earlier);
    evs_buffer_free(&target->aside);
}
