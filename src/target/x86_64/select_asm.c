// What the tuned generator needs in order to bind the operands of inline assembly.
#include "codegen/tuned/asm.h"
#include "target/x86_64/asm.h"
#include "target/x86_64/emit.h"
#include "target/x86_64/select.h"

static Virtual move(Selection *s, Virtual to, Virtual from) {
    if (!select_is_vector(s, to) && !select_is_vector(s, from))
        return x86_make(s, to, X86_MOV_R_RM, 8, pinned(from));
    X86Opcode opcode = !select_is_vector(s, to)     ? X86_MOVQ_RM_X
                       : !select_is_vector(s, from) ? X86_MOVQ_X_RM
                                                    : X86_MOVAPS_LOAD;
    return x86_vector_make(s, to, opcode, s->mir->virtuals.items[to].size, pinned(from));
}

static AsmPlace resolve(const Emitter *e, const Details *details, AsmPlace place) {
    X86Operand memory = x86_asm_operand(place);
    if (place.base == NOT_IN_REGISTER)
        memory.base = X86_NO_REGISTER;
    memory = x86_emit_anchored(e, details, memory);
    return (AsmPlace){ASM_MEMORY,      memory.base,   memory.index, memory.scale,
                      memory.modifier, memory.symbol, memory.value};
}

const AsmBinder x86_asm_binder = {
    .syntax = &x86_asm_syntax,
    .most_general = 14,
    .most_vector = 16,
    .withheld = REGISTERS_FROM(X86_RSP, X86_RBP),
    .stack_words = (const char *const[]){"push", "call", NULL},
    .move = move,
    .set = x86_select_flag,
    .address = x86_address,
    .resolve = resolve,
};
