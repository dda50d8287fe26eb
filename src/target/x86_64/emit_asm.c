// Inline assembly in tuned code: filling in the places that the allocator has chosen.
#include "target/x86_64/emit.h"

static X86Register register_of(const MirOperand *operands, unsigned number) {
    return number != 0 ? operands[number - 1].reg : X86_NO_REGISTER;
}

void emit_asm(Emitter *e, MirInstruction *instruction) {
    TunedAsm *plan = (TunedAsm *)(intptr_t)details_of(instruction)->immediate;
    Asm *assembly = &plan->assembly;
    const MirOperand *operands = mir_operands(e->mir, instruction);
    if (e->tuned->has_frame_pointer)
        asm_spares_frame_pointer(assembly);
    for (uint32_t i = 0; i < assembly->statement->operand_count && !assembly->fault; i++) {
        AsmOperand *operand = &assembly->operands[i];
        const AsmBinding *bound = &plan->bindings[i];
        X86Register base = register_of(operands, bound->base);
        if (operand->tie >= 0)
            operand->place = assembly->operands[operand->tie].place;
        else if (bound->memory.memory_field != 0)
            operand->place =
                emit_anchored(e, &bound->memory,
                              x86_indexed(base, register_of(operands, bound->index),
                                          bound->memory.scale, bound->memory.displacement));
        else if (operand->place.kind != X86_IMMEDIATE)
            operand->place = x86_register(bound->base != 0 ? base : X86_RAX);
    }
    quick_assemble_statement(e->quick, assembly);
}
