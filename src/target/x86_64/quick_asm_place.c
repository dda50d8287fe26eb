// Choosing a place for each operand of an asm statement, in the quick generator.
#include "target/x86_64/asm.h"

#include <stdlib.h>

// An offset into a variable that is sure to fit in a displacement, with the variable's own.
enum { FARTHEST_PART = 1 << 24 };

// Prefers a register that nothing else uses; failing that, an input and an output share one.
static X86Register reserve(Asm *assembly, RegisterSet allowed, bool is_read, bool is_written,
                           bool is_early) {
    RegisterSet open =
        allowed &
        (assembly->usable | (is_power_of_two(allowed) ? REGISTERS_FROM(X86_RSP, X86_RBP) : 0));
    if (is_read || is_early)
        open &= ~assembly->read & ~assembly->early;
    if (is_written)
        open &= ~assembly->written;
    if (open & ~assembly->read & ~assembly->written)
        open &= ~assembly->read & ~assembly->written;
    if (open == 0)
        return X86_NO_REGISTER;
    X86Register reg = first_register(open);
    assembly->read |= is_read ? register_bit(reg) : 0;
    assembly->written |= is_written ? register_bit(reg) : 0;
    assembly->early |= is_early ? register_bit(reg) : 0;
    return reg;
}

X86Operand asm_local_of(const Quick *quick, const IrAsmOperand *source) {
    int64_t offset;
    const IrInstruction *address = asm_base_of(quick->code, source->value, &offset);
    if (!source->is_address || address->operation != IR_SLOT_ADDRESS ||
        llabs(offset) > FARTHEST_PART)
        return (X86Operand){0};
    const SlotHome *home = &quick->frame.homes.items[address->a];
    return home->is_realigned ? (X86Operand){0} : displaced(in_frame(home->offset), offset);
}

static bool place_in_memory(Asm *assembly, AsmOperand *operand) {
    Quick *quick = assembly->quick;
    int64_t offset;
    const IrInstruction *address = asm_base_of(quick->code, operand->source->value, &offset);
    if (!operand->source->is_address) {
        operand->place = quick_temporary(quick);
    } else if (asm_local_of(quick, operand->source).kind != X86_ABSENT) {
        operand->place = asm_local_of(quick, operand->source);
    } else if (address->operation == IR_SYMBOL_ADDRESS && address->mode &&
               llabs(offset) <= FARTHEST_PART) {
        operand->place = x86_symbol(address->a, X86_PLAIN, (int32_t)offset);
    } else {
        operand->place = x86_memory(reserve(assembly, ASM_ASSIGNABLE, true, false, false), 0);
        operand->has_address_register = true;
    }
    return operand->place.base != X86_NO_REGISTER;
}

static bool place_operand(Asm *assembly, AsmOperand *operand) {
    bool is_read = operand->is_read || operand->is_matched;
    if (operand->is_pair) {
        operand->place = x86_register(X86_RAX);
        return reserve(assembly, ONLY(X86_RAX), is_read, operand->is_written, operand->is_early) !=
                   X86_NO_REGISTER &&
               reserve(assembly, ONLY(X86_RDX), is_read, operand->is_written, operand->is_early) !=
                   X86_NO_REGISTER;
    }
    if (operand->x87 != X86_NO_REGISTER && operand->registers == 0) {
        operand->place = x86_register(operand->x87);
        return true;
    }
    X86Register reg =
        reserve(assembly, operand->registers, is_read, operand->is_written, operand->is_early);
    operand->place = x86_register(reg);
    return reg != X86_NO_REGISTER || (operand->allows_memory && place_in_memory(assembly, operand));
}

// The operands with the fewest registers to choose from go first.
bool asm_choose_places(Asm *assembly) {
    const IrAsm *statement = assembly->statement;
    const Quick *quick = assembly->quick;
    assembly->usable =
        (ASM_UNPRESERVED | (quick->saved & ~quick->variables)) & ~assembly->clobbered;
    for (int choices = 0; choices <= REGISTER_COUNT; choices++) {
        for (uint32_t i = 0; i < statement->operand_count; i++) {
            AsmOperand *operand = &assembly->operands[i];
            int own = operand->registers != 0 || operand->is_pair
                          ? __builtin_popcountll(operand->registers)
                          : REGISTER_COUNT;
            if (own == choices && operand->place.kind == X86_ABSENT && operand->tie < 0 &&
                !place_operand(assembly, operand))
                return asm_error(assembly, "'asm' operand has impossible constraints");
        }
    }
    for (uint32_t i = 0; i < statement->operand_count; i++) {
        AsmOperand *operand = &assembly->operands[i];
        if (operand->tie >= 0) {
            operand->place = assembly->operands[operand->tie].place;
            operand->is_pair = assembly->operands[operand->tie].is_pair;
        }
    }
    return true;
}
