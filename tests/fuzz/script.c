#include "fuzz/script.h"

#include "fuzz/fuzzer.h"
#include "fuzz/program.h"
#include "support/random.h"
#include "support/transcript.h"

/* Takes a first line of the script's off `input`; or returns NULL. */
static const char *take_line(const struct script *script, struct evs_bytes *input)
{
    for (size_t i = 0; i < script->count; i++) {
        struct evs_bytes line = evs_bytes_of(script->lines[i]);
        if (input->size > line.size && input->data[line.size] == '\n' &&
            evs_bytes_start_with(*input, line)) {
            *input = (struct evs_bytes){input->data + line.size + 1, input->size - line.size - 1};
            return script->lines[i];
        }
    }
    return NULL;
}

void script_run(const struct script *script, struct evs_bytes input)
{
    const char *only = take_line(script, &input);

    for (size_t i = 0; i < script->count; i++) {
        const char *line = script->lines[i];
        if (only && line != only)
            continue;
        if (script->run)
            script->run(line, input);
        else
            run_line(line, scratch_log(input));
    }
}

size_t script_mutate(const struct script *script, uint8_t *data, size_t size, size_t most,
                     uint64_t seed)
{
    struct evs_bytes file = {data, size};
    const char *line = take_line(script, &file);

    if (!line || random_between(&seed, 0, 3) == 0)
        line = script->lines[random_between(&seed, 0, script->count - 1)];
    size_t head = strlen(line) + 1;
    if (head >= most)
        return size;

    most -= head;
    size = evs_min(file.size, most);
    memmove(data + head, file.data, size);
    memcpy(data, line, head - 1);
    data[head - 1] = '\n';
    return head + (script->mutate ? script->mutate(data + head, size, most, &seed)
                                  : LLVMFuzzerMutate(data + head, size, most));
}
