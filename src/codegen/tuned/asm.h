// Inline assembly in the tuned generator: what a target supplies to bind the operands.
#pragma once

#include "codegen/asm/asm.h"
#include "codegen/tuned/emit.h"
#include "codegen/tuned/select.h"

struct AsmBinder {
    const AsmSyntax *syntax;
    // A statement that needs more registers than this, or names one of `withheld`, is left to the
    // quick generator.
    unsigned most_general, most_vector;
    RegisterSet withheld;
    RegisterSet link; // holds the return address, until there is a frame
    // A statement whose text has one of these words needs the frame. The list ends in NULL.
    const char *const *stack_words;

    // Between registers of either kind. Returns `to`.
    Virtual (*move)(Selection *s, Virtual to, Virtual from);
    // Makes 0 or 1 of a condition, with an instruction that has these traits.
    void (*set)(Selection *s, Virtual result, unsigned condition, unsigned traits);
    // If memory may be more than a register's address: how it is selected, and what it comes to.
    Operand (*address)(Selection *s, IrValue address, int32_t offset);
    AsmPlace (*resolve)(const Emitter *e, const Details *details, AsmPlace memory);
};

Rule select_asm;

// Writes out a TUNED_ASM.
void emit_asm(Emitter *e, MirInstruction *instruction);
