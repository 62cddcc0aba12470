#include "cli/build_facts.h"

#include <fcntl.h>
#include <regex.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"
#include "io/fd.h"

#define PIECE_BYTES (1U << 20)
#define OVERLAP_BYTES 256U
#define REFUSAL "the flag %s requires the program to be built with "

/* A runtime holds a refusal for each thing that it was built without. */
enum clue {
    RUNTIME,
    NO_LOGS,
    NO_THREADS,
    NO_PROFILING,
    NO_TICKY,
    FLUSHES,
    IGNORES_ALL,
    IGNORES,
    SAFE_ONLY,
    SHARED_RUNTIME,
    CLUES
};

/* Each is split, so that evscope's own file does not pass for a Haskell program. */
static const char *const clue_texts[CLUES][2] = {
    [RUNTIME] = {" [(\"GHC ", "RTS\", \"YES\")"},
    [NO_LOGS] = {REFUSAL, "-eventlog"},
    [NO_THREADS] = {REFUSAL, "-threaded"},
    [NO_PROFILING] = {REFUSAL, "-prof"},
    [NO_TICKY] = {REFUSAL, "-ticky"},
    [FLUSHES] = {"eventlog-flush", "-interval"},
    [IGNORES_ALL] = {",RtsOpts", "IgnoreAll,"},
    [IGNORES] = {",RtsOpts", "None,"},
    [SAFE_ONLY] = {",RtsOpts", "SafeOnly,"},
    [SHARED_RUNTIME] = {"libHS", "rts"},
};

static int open_executable(const char *path)
{
    struct stat about;

    if (stat(path, &about) != 0 || !S_ISREG(about.st_mode) || access(path, X_OK) != 0)
        return -1;
    return open(path, O_RDONLY | O_CLOEXEC);
}

static int open_program(const char *program)
{
    const char *folders = getenv("PATH");
    struct evs_buffer path = {0};
    int fd = -1;

    if (strchr(program, '/') || !folders)
        return open_executable(program);
    for (const char *at = folders; fd < 0; at++) {
        size_t size = strcspn(at, ":");
        path.size = 0;
        evs_buffer_printf(&path, "%.*s%s%s", (int)size, at, size > 0 ? "/" : "", program);
        fd = open_executable(evs_buffer_string(&path));
        at += size;
        if (!*at)
            break;
    }
    evs_buffer_free(&path);
    return fd;
}

/* Under -dynamic there is only a name, such as libHSrts-1.0.2_thr_debug-ghc9.6.6.so. */
static void read_library_name(const char *name, struct build_facts *facts)
{
    regex_t pattern;
    regmatch_t parts[4];

    if (regcomp(&pattern, "^libHSrts[-.0-9]*([_a-z]*)-ghc([0-9]+)\\.([0-9]+)", REG_EXTENDED) != 0)
        return;
    if (regexec(&pattern, name, EVS_COUNT_OF(parts), parts, 0) == 0) {
        struct evs_bytes way = {(const uint8_t *)name + parts[1].rm_so,
                                (size_t)(parts[1].rm_eo - parts[1].rm_so)};
        facts->has_runtime = true;
        unsigned long version = 100 * strtoul(name + parts[2].rm_so, NULL, 10) +
                                strtoul(name + parts[3].rm_so, NULL, 10);
        facts->threaded = evs_bytes_find(way, evs_bytes_of("_thr"));
        facts->profiled = evs_bytes_find(way, evs_bytes_of("_p"));
        facts->ticky = evs_bytes_find(way, evs_bytes_of("_debug"));
        facts->logs = version >= 904 || facts->profiled || facts->ticky ||
                      evs_bytes_find(way, evs_bytes_of("_l"));
        facts->from_ghc_9_2 = version >= 902;
    }
    regfree(&pattern);
}

/* `piece` has a NUL after it. */
static void search(struct evs_bytes piece, bool found[CLUES], struct build_facts *facts)
{
    char text[OVERLAP_BYTES];

    for (size_t clue = 0; clue < CLUES; clue++) {
        stpcpy(stpcpy(text, clue_texts[clue][0]), clue_texts[clue][1]);
        const uint8_t *at = found[clue] ? NULL : evs_bytes_find(piece, evs_bytes_of(text));
        found[clue] |= at != NULL;
        if (at && clue == SHARED_RUNTIME)
            read_library_name((const char *)at, facts);
    }
}

struct build_facts read_build_facts(const char *program)
{
    struct build_facts facts = {0};
    bool found[CLUES] = {0};
    uint8_t *piece = malloc(PIECE_BYTES + 1);
    int fd = open_program(program);
    size_t got = PIECE_BYTES;

    for (uint64_t offset = 0; piece && fd >= 0 && got == PIECE_BYTES &&
                              evs_read_at(fd, offset, piece, PIECE_BYTES, &got) == 0;
         offset += PIECE_BYTES - OVERLAP_BYTES) {
        piece[got] = '\0';
        if (offset == 0 && piece[0] == '#')
            break; /* a script may mention anything */
        search((struct evs_bytes){piece, got}, found, &facts);
    }
    if (fd >= 0)
        close(fd);
    free(piece);

    if (found[RUNTIME])
        facts = (struct build_facts){.has_runtime = true,
                                     .logs = !found[NO_LOGS],
                                     .threaded = !found[NO_THREADS],
                                     .profiled = !found[NO_PROFILING],
                                     .ticky = !found[NO_TICKY],
                                     .from_ghc_9_2 = found[FLUSHES]};
    facts.ignores_flags = found[IGNORES_ALL] || found[IGNORES];
    facts.takes_only_safe_flags = found[SAFE_ONLY];
    return facts;
}
