#include "runtime/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

enum evs_status evs_rt_descriptor_create(struct evs_descriptor *descriptor, const char *path,
                                         long pid, unsigned ordinal, struct evs_error *error)
{
    const char *slash = strrchr(path, '/');
    const char *base = slash ? slash + 1 : path;
    const char *extension = strrchr(base, '.');
    if (!extension || extension == base)
        extension = base + strlen(base);

    struct evs_buffer name = {0};
    evs_buffer_append(&name, path, (size_t)(extension - path));
    if (pid != 0)
        evs_buffer_printf(&name, ".%ld", pid);
    if (ordinal != 0)
        evs_buffer_printf(&name, ".%u", ordinal);
    evs_buffer_puts(&name, extension);

    enum evs_status status = name.failed ? evs_out_of_memory(error) : EVS_OK;
    if (status == EVS_OK) {
        int fd = open(evs_buffer_string(&name), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
        int errnum = errno;
        if (fd < 0)
            status = evs_fail_system(error, errnum, "cannot create %s", evs_buffer_string(&name));
        else
            *descriptor = (struct evs_descriptor){.fd = fd, .owned = true};
    }
    evs_buffer_free(&name);
    return status;
}

static int write_patiently(int fd, const uint8_t *data, size_t size, size_t *done)
{
    while (*done < size) {
        ssize_t written = write(fd, data + *done, size - *done);
        if (written > 0)
            *done += (size_t)written;
        else if (written == 0)
            return EIO;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

/* A closed pipe and a limit on file size each raise a signal that would end the user's program. */
static int write_without_signals(int fd, const uint8_t *data, size_t size, size_t *done)
{
    sigset_t held, before, pending;
    sigemptyset(&held);
    sigaddset(&held, SIGPIPE);
    sigaddset(&held, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &held, &before);

    int errnum = write_patiently(fd, data, size, done);
    int raised = errnum == EPIPE ? SIGPIPE : errnum == EFBIG ? SIGXFSZ : 0;
    if (raised && !sigismember(&before, raised) && sigpending(&pending) == 0 &&
        sigismember(&pending, raised)) {
        sigemptyset(&held);
        sigaddset(&held, raised);
        sigwait(&held, &raised);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return errnum;
}

static bool take_back(int fd, size_t size)
{
    off_t start = lseek(fd, -(off_t)size, SEEK_CUR);
    return start >= 0 && ftruncate(fd, start) == 0;
}

int evs_rt_descriptor_write(void *descriptor, const void *data, size_t size)
{
    struct evs_descriptor *out = descriptor;
    if (out->torn) /* the reader would take what follows for the rest of the torn block */
        return out->torn;
    size_t done = 0;
    int errnum = write_without_signals(out->fd, data, size, &done);
    if (errnum != 0 && done > 0 && !take_back(out->fd, done))
        out->torn = errnum;
    return errnum;
}

int evs_rt_descriptor_close(void *descriptor)
{
    struct evs_descriptor *out = descriptor;
    int errnum = out->owned && close(out->fd) != 0 ? errno : 0;
    *out = (struct evs_descriptor){.fd = -1};
    return errnum;
}

void evs_rt_write_stderr(const char *text)
{
    size_t done = 0;
    write_without_signals(STDERR_FILENO, (const uint8_t *)text, strlen(text), &done);
}
