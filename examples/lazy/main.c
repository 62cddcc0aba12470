/* lazy PROGRAM.lazy [+RTS -l -s -r ...] */
#include <stdio.h>
#include <stdlib.h>

#include "lazy.h"

#define NURSERY_BYTES (1U << 20)

/* Outside main(), so that a program that dies still gets its log and its reports. */
static struct evs_runtime *runtime;
static struct program program;
static struct machine machine;

static int leave(int code)
{
    struct evs_error error;
    fflush(stdout);
    if (evs_runtime_close(runtime, &error) != EVS_OK) {
        fprintf(stderr, "lazy: %s\n", error.message);
        code = 2;
    }
    free_program(&program); /* only now: the reports read its ticky counters */
    free(machine.space);
    free(machine.stack);
    return code;
}

void die(const char *what, const char *detail)
{
    fprintf(stderr, "lazy: %s%s\n", what, detail);
    exit(leave(2));
}

void *checked(void *memory)
{
    if (!memory)
        die("out of memory", "");
    return memory;
}

static void load(const char *path)
{
    static char *text;
    size_t capacity = 0;
    FILE *file = fopen(path, "r");
    if (!file || getdelim(&text, &capacity, '\0', file) < 0)
        die("cannot read a program from ", path);
    fclose(file);
    parse(&program, text);
    free(text);
}

int main(int count, char **arguments)
{
    struct evs_runtime_config config = {
        .name = "lazy-1.0",
        .arguments = arguments,
        .options = getenv("LAZY_RTS"),
        .read_rts_arguments = true,
        .alloc_area_bytes = NURSERY_BYTES,
    };
    struct evs_error error;
    if (evs_runtime_open(&config, &runtime, &error) != EVS_OK)
        die(error.message, "");

    if (count < 2 || evs_strip_rts_arguments(arguments) != 2)
        die("usage: lazy PROGRAM.lazy [+RTS -l -s -r ...]", "");

    machine.cap = evs_runtime_cap(runtime, 0);
    load(arguments[1]);
    make_heap(&machine, NURSERY_BYTES);
    evs_runtime_end_init(runtime);

    evs_post_create_thread(machine.cap, MAIN_THREAD);
    evs_post_thread_label(machine.cap, MAIN_THREAD, "main");
    evs_post_run_thread(machine.cap, MAIN_THREAD);
    run(&machine, program.start);
    evs_post_stop_thread(machine.cap, MAIN_THREAD, EVS_STOP_FINISHED, 0);

    evs_runtime_start_exit(runtime);
    collect(&machine); /* as GHC does, so that even a short run has a residency */
    return leave(0);
}
