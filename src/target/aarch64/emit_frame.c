// The frame of a tuned function.
#include "target/aarch64/emit.h"

A64Memory a64_emit_in_frame(const Emitter *e, int32_t offset) {
    if (e->has_frame && e->quick->function->moves_stack)
        return a64_in_frame(offset);
    return a64_memory(A64_SP, offset + (e->has_frame ? e->depth : -FIRST_STACK_PARAMETER));
}
