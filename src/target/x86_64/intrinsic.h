// From an IR_INTRINSIC to the row of the instruction table that does it, and to where each of its
// values must be. Nothing here belongs to one code generator.
#pragma once

#include "base/map.h"
#include "ir/ir.h"
#include "target/x86_64/instruction.h"

typedef enum {
    AS_REGISTER,
    AS_OVERWRITTEN, // in a register that the instruction changes, and that no other value shares
    AS_FIXED,       // in one particular register
    AS_MEMORY,      // the address of the memory operand
    AS_INDICES,     // the vector of indices of the memory operand before it
    AS_IMMEDIATE,
    AS_COUNT, // an int that must first be moved to a vector register
} IntrinsicRole;

enum { NO_OPERAND = X86_MAX_OPERANDS };

typedef struct {
    uint8_t role;    // an IntrinsicRole
    uint8_t operand; // which of the instruction's it is, or NO_OPERAND
    uint8_t reg;     // for AS_FIXED
} IntrinsicValue;

typedef enum {
    RESULT_NONE,
    RESULT_OWN_OPERAND, // the first operand, which is no argument
    RESULT_REPLACES,    // the first argument
    RESULT_FIXED,       // in the register `written`
    RESULT_CONDITION,   // the flags, as the instruction `setter` reads them
} IntrinsicResult;

typedef struct {
    X86Instruction instruction; // with its immediate, and no other operand yet
    IntrinsicValue values[IR_MOST_INTRINSIC_VALUES];
    uint8_t result;  // an IntrinsicResult
    uint8_t written; // a register that is changed though no operand names it, or X86_NO_REGISTER
    uint8_t scale;   // of the indices, as a shift count
    uint16_t setter;
} IntrinsicForm;

// Finds the form for the instruction `use` of `function`. `mnemonics` remembers the rows that names
// may mean, and must have an arena. Returns NULL, or else what is wrong.
const char *x86_choose_intrinsic(Map *mnemonics, const IrFunction *function,
                                 const IrInstruction *use, IntrinsicForm *form);
