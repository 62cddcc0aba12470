/* Folded stacks, as flamegraph.pl and inferno read them: "outer;inner 123". */
#include "export/formats.h"

void evs_export_folded(struct evs_export *job, struct evs_stacks *stacks)
{
    struct evs_buffer *out = &job->text;

    for (size_t i = 0; i < stacks->all.count && evs_export_flow(job); i++) {
        const struct evs_weighted_stack *stack = &stacks->all.items[i];
        if (!evs_stack_counts(stack))
            continue;
        for (size_t depth = 0; depth < stack->depth; depth++) {
            uint32_t frame = stacks->frame_indices.items[stack->first + depth];
            size_t start = out->size;
            bool is_last = depth + 1 == stack->depth;

            evs_buffer_puts(out, stacks->frames.items[frame]->name);
            evs_replace_bytes(out, start, ";", ':');
            /* A number after a space would be read as the first count of a differential graph. */
            size_t word = out->size;
            while (is_last && word > start && strchr("0123456789.", out->data[word - 1]))
                word--;
            if (word > start && word < out->size && out->data[word - 1] == ' ')
                out->data[word - 1] = '_';
            evs_buffer_puts(out, is_last ? " " : ";");
        }
        evs_append_decimal(out, stack->weight);
        evs_buffer_puts(out, "\n");
    }
}
