/*
 * Linked with the program, this runs its command line many times, in the folders 0, 1, 2... of the
 * current one. Nothing fails in run 0. Each later run has one allocation fail: the first whose call
 * stack is not yet in the file $TRIED_SITES. With $STAY_SHORT set, all after it fail too.
 * Each run leaves N.stdout and N.stderr, and a line here: its number and its exit status.
 *
 * The allocators are replaced for the libraries too, and hand over to AddressSanitizer's.
 */
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <sanitizer/lsan_interface.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Two frames are this file's, and up to two more are those of a growing buffer. */
#define SITE_FRAMES 6
#define SITE_SLOTS 65536
#define PAGE_OFFSET_MASK 0xfff /* the part of an address that is the same in every process */
#define SECONDS_PER_RUN 20

/* The loader allocates before the sanitizer has begun. */
#define ALLOCATOR __attribute__((visibility("default"), no_sanitize("address", "undefined")))

void *__interceptor_malloc(size_t size);
void *__interceptor_calloc(size_t count, size_t size);
void *__interceptor_realloc(void *memory, size_t size);
size_t __sanitizer_get_current_allocated_bytes(void);
extern const char __executable_start[], etext[];
int __real_main(int argc, char **argv);
int __wrap_main(int argc, char **argv);

static struct shared {
    bool has_failed;   /* in this run */
    size_t kept_bytes; /* by the libraries, at the end of run 0 */
    uint64_t sites[SITE_SLOTS];
} * shared;

static bool armed, stays_short;
static bool failed_in_library; /* glibc's regcomp() then leaks, which is no fault of ours */

static bool is_new_site(void)
{
    void *frames[SITE_FRAMES];
    uint64_t site = 1;

    for (int i = backtrace(frames, SITE_FRAMES); i-- > 0;)
        site = (site ^ ((uintptr_t)frames[i] & PAGE_OFFSET_MASK)) * 0x100000001b3;
    size_t slot = (site >> 20) % SITE_SLOTS;
    while (shared->sites[slot] != 0 && shared->sites[slot] != site)
        slot = (slot + 1) % SITE_SLOTS;
    bool is_new = shared->sites[slot] == 0;
    shared->sites[slot] = site;
    return is_new;
}

static bool fails(const char *caller)
{
    if (!shared->has_failed && !is_new_site())
        return false;
    shared->has_failed = true;
    failed_in_library |= caller < __executable_start || caller > etext;
    armed = stays_short;
    errno = ENOMEM;
    return true;
}

ALLOCATOR void *malloc(size_t size)
{
    return armed && fails(__builtin_return_address(0)) ? NULL : __interceptor_malloc(size);
}

ALLOCATOR void *calloc(size_t count, size_t size)
{
    return armed && fails(__builtin_return_address(0)) ? NULL : __interceptor_calloc(count, size);
}

ALLOCATOR void *realloc(void *memory, size_t size)
{
    return armed && fails(__builtin_return_address(0)) ? NULL : __interceptor_realloc(memory, size);
}

static void redirect(int fd, int run, const char *suffix)
{
    char path[32];

    snprintf(path, sizeof path, "%d.%s", run, suffix);
    if (dup2(open(path, O_WRONLY | O_CREAT | O_EXCL, 0666), fd) < 0)
        abort();
}

static _Noreturn void be_run(int run, int argc, char **argv)
{
    char folder[16];

    redirect(STDOUT_FILENO, run, "stdout");
    redirect(STDERR_FILENO, run, "stderr");
    snprintf(folder, sizeof folder, "%d", run);
    if (mkdir(folder, 0777) != 0 || chdir(folder) != 0)
        abort();
    alarm(SECONDS_PER_RUN);

    size_t before = __sanitizer_get_current_allocated_bytes();
    armed = run > 0;
    int code = __real_main(argc, argv);
    armed = false;
    size_t kept_bytes = __sanitizer_get_current_allocated_bytes() - before;
    if (run == 0)
        shared->kept_bytes = kept_bytes;
    else if (!failed_in_library && kept_bytes != 0 && kept_bytes != shared->kept_bytes)
        __lsan_do_leak_check(); /* which takes longer than all the rest */
    _exit(code);
}

int __wrap_main(int argc, char **argv)
{
    const char *path = getenv("TRIED_SITES");
    int fd = path ? open(path, O_RDWR | O_CREAT, 0666) : -1;
    void *frame;

    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (shared == MAP_FAILED || ftruncate(fd, sizeof *shared) != 0) {
        perror("$TRIED_SITES");
        return EXIT_FAILURE;
    }
    stays_short = getenv("STAY_SHORT") != NULL;
    __lsan_disable();
    backtrace(&frame, 1); /* its first call loads a library */
    __lsan_enable();

    for (int run = 0, status; run < 2 || shared->has_failed; run++) {
        shared->has_failed = false;
        pid_t child = fork();
        if (child == 0)
            be_run(run, argc, argv);
        if (child < 0 || waitpid(child, &status, 0) < 0)
            abort();
        if (run == 0 || shared->has_failed)
            dprintf(STDOUT_FILENO, "%d %d\n", run,
                    WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status));
    }
    _exit(EXIT_SUCCESS);
}
