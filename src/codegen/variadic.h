// Variable arguments in SSA form. A variadic function saves its argument registers in one area: the
// general ones, of 8 bytes each, and then the vector ones, of 16.
#pragma once

#include "codegen/convention.h"
#include "ir/ssa.h"

// The registers of one kind, and the offsets of a va_list's members for them.
typedef struct {
    uint8_t count;
    uint8_t offset; // an int: how far the next is from the base
    uint8_t base;
} VaBank;

typedef struct {
    VaBank integers;
    VaBank vectors;
    uint8_t stack; // the member that points to the next argument there
    bool
        counts_from_end; // each base is the end of its registers; or else both are the area's start
    AbiPlace (*place_result)(AbiState *state, const IrPassed *result);
    AbiPlace (*place_argument)(AbiState *state, const IrPassed *argument);
} VaListLayout;

// Makes plain instructions of every IR_VA_START and the common IR_VA_ARGs of a tidy function.
// Returns whether there were any. Calls ssa_reserve.
bool variadic_expand(Ssa *ssa, const VaListLayout *layout);
