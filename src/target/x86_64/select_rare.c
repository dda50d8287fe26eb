// What the quick generator needs for the instructions that are left to it.
#include "target/x86_64/select.h"

#define LIGHT_SCRATCH (REGISTERS_FROM(X86_RAX, X86_RCX) | ONLY(X86_XMM0))

// Whether the quick generator needs no frame for it, and only LIGHT_SCRATCH unless it calls.
bool x86_select_is_light(const Selection *s, const IrInstruction *instruction) {
    switch (instruction->operation) {
    case IR_UNSIGNED_TO_FLOAT:
    case IR_FLOAT_TO_UNSIGNED:
        return !select_calls_helper(s, instruction) && instruction->type != IR_F80;
    default:
        return instruction->operation == IR_POPCOUNT || instruction->operation == IR_THREAD_ADDRESS;
    }
}

// Whether it may move the stack pointer, or follows the chain of frames. For any other that is not
// light, %rbp is pointed at the frame just while it runs.
static bool needs_frame_pointer(const Selection *s, const IrInstruction *instruction) {
    return select_calls_helper(s, instruction) ||
           (instruction->operation >= IR_ALLOCA && instruction->operation <= IR_RETURN_ADDRESS);
}

void x86_select_describe_delegated(Selection *s, const IrInstruction *original) {
    MirInstruction *instruction = select_newest(s);
    instruction->clobbers = LIGHT_SCRATCH;
    if (!x86_select_is_light(s, original)) {
        instruction->traits |= MIR_NEEDS_FRAME;
        instruction->clobbers = DELEGATED_SCRATCH | ONLY(SPARE_VECTOR) | ONLY(X86_RBP);
        s->tuned->has_frame_pointer |= needs_frame_pointer(s, original);
    }
    if (select_calls_helper(s, original)) {
        instruction->traits |= MIR_CALLS | MIR_NEEDS_FRAME;
        instruction->clobbers |= CALL_CLOBBERS;
    }
}
