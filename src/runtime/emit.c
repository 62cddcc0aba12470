/* The bodies of the typed calls: each fills its event's struct and hands that to the encoder. */
#include "runtime/cap.h"

static struct evs_stack stack_of(const uint32_t *frames, size_t depth, uint8_t *room)
{
    depth = evs_min(depth, EVS_MAX_STACK_DEPTH);
    for (size_t i = 0; i < depth; i++)
        evs_store32(room + sizeof *frames * i, frames[i]);
    return (struct evs_stack){room, depth};
}

/* clang-format off */

#define CONVERT_Z ~, evs_rt_text
#define CONVERT_TEXT ~, evs_rt_text
#define CONVERT_STACK ~, STACK_OF
#define STACK_OF(name) stack_of(name, name##_depth, (uint8_t[4 * EVS_MAX_STACK_DEPTH]){0})
#define SET(name, wire) in.name = EVS_GEN_EITHER(CONVERT_##wire, EVS_GEN_ALONE)(name);
#define SET_ALL(name, wire) SET(name, wire) SET_ALL_2
#define SET_ALL_2(name, wire) SET(name, wire) SET_ALL
#define SET_ALL_END
#define SET_ALL_2_END

#define FIELD(name, wire, unit) (name, wire)
#define LATER FIELD
#define EVENT(id, NAME, name, class, buffer, era, description, fields)                             \
    EVS_GEN_IF_POSTED(NAME, era)(                                                                  \
        void evs_emit_##name EVS_GEN_SIGNATURE(buffer, fields)                                     \
        {                                                                                          \
            struct evs_cap *into = (struct evs_cap *)target; /* a runtime begins with one */       \
            struct evs_##name in = {0};                                                            \
            EVS_GEN_EACH(SET_ALL fields)                                                           \
            struct evs_slot slot = evs_cap_reserve(into, id, evs_payload_size_##name(&in));        \
            if (slot.at)                                                                           \
                evs_cap_publish(into, evs_put_##name(slot.at, slot.time_ns, &in), slot.time_ns);   \
        })
#include <evscope/schema.def>
