// Inline assembly in the quick generator: what a target supplies to move the operands.
#pragma once

#include "codegen/asm/asm.h"

// No memory that these are given has an index.
struct AsmMoves {
    const AsmSyntax *syntax;
    unsigned carrier; // a general register that takes addresses and bits while no operand is loaded
    // Those that short sequences change. A move between the frame and a register changes only the
    // first.
    RegisterSet spares;

    // These two leave the flags as they are.
    void (*read)(Quick *quick, IrType type, unsigned to, AsmPlace memory);
    void (*write)(Quick *quick, IrType type, AsmPlace memory, unsigned from);
    void (*copy)(Quick *quick, AsmPlace to, AsmPlace from, uint64_t size);
    // Sets a register to an address. NULL if an operand in memory may be reached from the frame or
    // a symbol, without a register of its own.
    void (*point)(Quick *quick, unsigned reg, AsmPlace memory);
    // Sets a register to 1 if the condition holds, and else to 0.
    void (*set)(Quick *quick, unsigned reg, unsigned condition);
    // For a stack of registers. Popping to nowhere drops the top.
    void (*push)(Quick *quick, IrType type, AsmPlace memory);
    void (*pop)(Quick *quick, IrType type, AsmPlace memory);
};

Action quick_asm;

// ---- asm_place.c

// The part of a local that an operand's address is that of, or nowhere.
AsmPlace asm_local_of(const Quick *quick, const IrAsmOperand *source);
// Gives each operand a place. Returns false after an error.
bool asm_choose_places(Asm *assembly, const AsmMoves *moves);

static inline AsmPlace asm_temporary(Quick *quick) {
    return asm_in_memory(ASM_FRAME_BASE, quick_temporary_offset(quick));
}
