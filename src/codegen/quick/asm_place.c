// Choosing a place for each operand of an asm statement, in the quick generator.
#include "codegen/quick/asm.h"

typedef struct {
    Asm *assembly;
    const AsmMoves *moves;
    RegisterSet usable;
    RegisterSet read;    // hold an input when the text begins
    RegisterSet written; // hold an output when it ends
    RegisterSet early;
} Placing;

// Those of `allowed` that a use may have: if possible, those that nothing else uses, and otherwise
// those that an input and an output can share. A variable may name one that is never given out.
static RegisterSet open_for(const Placing *p, RegisterSet allowed, const AsmOperand *use) {
    RegisterSet open = allowed & (is_power_of_two(allowed) ? ~p->assembly->clobbered : p->usable);
    if (use->is_read || use->is_matched || use->is_early)
        open &= ~p->read & ~p->early;
    if (use->is_written)
        open &= ~p->written;
    RegisterSet unused = open & ~p->read & ~p->written;
    return unused != 0 ? unused : open;
}

static void reserve(Placing *p, RegisterSet registers, const AsmOperand *use) {
    p->read |= use->is_read || use->is_matched ? registers : 0;
    p->written |= use->is_written ? registers : 0;
    p->early |= use->is_early ? registers : 0;
}

// Returns NOT_IN_REGISTER if there is none.
static unsigned take_register(Placing *p, RegisterSet allowed, const AsmOperand *use) {
    RegisterSet open = open_for(p, allowed, use);
    reserve(p, open & -open, use);
    return open != 0 ? first_register(open) : NOT_IN_REGISTER;
}

static bool place_in_pair(Placing *p, AsmOperand *operand) {
    const AsmSyntax *syntax = p->assembly->syntax;
    Str name = operand->source->register_name;
    RegisterSet starts = name.length != 0 && !is_power_of_two(syntax->pair_starts)
                             ? syntax->register_called(name).registers & syntax->pair_starts
                             : syntax->pair_starts;
    for (; starts != 0; starts &= starts - 1) {
        RegisterSet low = starts & -starts, high = low << syntax->pair_distance;
        if (open_for(p, low, operand) != 0 && open_for(p, high, operand) != 0) {
            reserve(p, low | high, operand);
            operand->place = asm_in_register(first_register(low));
            return true;
        }
    }
    return false;
}

AsmPlace asm_local_of(const Quick *quick, const IrAsmOperand *source) {
    int64_t offset;
    const IrInstruction *address = asm_base_of(quick->code, source->value, &offset);
    if (!source->is_address || address->operation != IR_SLOT_ADDRESS || !is_foldable(offset))
        return (AsmPlace){0};
    const SlotHome *home = &quick->frame.homes.items[address->a];
    return home->is_realigned ? (AsmPlace){0}
                              : asm_in_memory(ASM_FRAME_BASE, home->offset + offset);
}

// The memory of an operand, if it is in the frame or at a symbol.
static AsmPlace named_memory(Quick *quick, const IrAsmOperand *source) {
    int64_t offset;
    const IrInstruction *address = asm_base_of(quick->code, source->value, &offset);
    if (!source->is_address)
        return asm_temporary(quick);
    if (address->operation != IR_SYMBOL_ADDRESS || !address->mode || !is_foldable(offset))
        return asm_local_of(quick, source);
    AsmPlace memory = asm_in_memory(NOT_IN_REGISTER, offset);
    memory.symbol = address->a;
    return memory;
}

static bool place_in_memory(Placing *p, AsmOperand *operand) {
    operand->place =
        p->moves->point ? (AsmPlace){0} : named_memory(p->assembly->quick, operand->source);
    if (operand->place.kind != ASM_NOWHERE)
        return true;
    unsigned base = take_register(p, p->assembly->syntax->general, &(AsmOperand){.is_read = true});
    operand->place = asm_in_memory(base, 0);
    operand->has_address_register = true;
    return base != NOT_IN_REGISTER;
}

static bool place_operand(Placing *p, AsmOperand *operand) {
    if (operand->is_pair)
        return place_in_pair(p, operand);
    if (operand->level != NOT_STACKED && operand->registers == 0) {
        operand->place = (AsmPlace){ASM_STACKED, .base = operand->level - STACK_TOP};
        return true;
    }
    operand->place = asm_in_register(take_register(p, operand->registers, operand));
    return operand->place.base != NOT_IN_REGISTER ||
           (operand->allows_memory && place_in_memory(p, operand));
}

static int choices_of(const AsmSyntax *syntax, const AsmOperand *operand) {
    if (operand->is_pair)
        return __builtin_popcountll(syntax->pair_starts) - 1;
    return operand->registers != 0 ? __builtin_popcountll(operand->registers) : MOST_REGISTERS;
}

// The operands with the fewest registers to choose from go first.
bool asm_choose_places(Asm *assembly, const AsmMoves *moves) {
    const IrAsm *statement = assembly->statement;
    const AsmSyntax *syntax = assembly->syntax;
    const Quick *quick = assembly->quick;
    RegisterSet unpreserved = (syntax->general | syntax->vector) & ~syntax->preserved;
    Placing placing = {assembly, moves,
                       .usable = (unpreserved | (quick->saved & ~quick->variables)) &
                                 ~assembly->clobbered & ~moves->spares};
    for (int choices = 0; choices <= MOST_REGISTERS; choices++) {
        for (uint32_t i = 0; i < statement->operand_count; i++) {
            AsmOperand *operand = &assembly->operands[i];
            if (operand->place.kind == ASM_NOWHERE && operand->tie < 0 &&
                choices_of(syntax, operand) == choices && !place_operand(&placing, operand))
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
