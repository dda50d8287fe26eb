// The types that each operation takes and gives. The verifier checks them, and the text form leaves
// out the type of a constant where they imply it.
#pragma once

#include "ir/ir.h"

// Bit n stands for IrType n.
typedef uint32_t IrTypeSet;
// These two are no types, but ways to say which.
enum { IR_LIKE_RESULT = 1 << IR_TYPE_COUNT, IR_LIKE_FIRST = 2 << IR_TYPE_COUNT };

typedef struct {
    IrTypeSet result;
    IrTypeSet operands[3]; // of the fields that hold values; IR_VOID if one may be absent
} IrSignature;
// All zeros for an operation that SSA form has not.
extern const IrSignature ir_signatures[IR_OPERATION_COUNT];

// The type of a constant that is written bare in a field of `user`. `first` is the type of field 0.
IrType ir_implied_type(const IrFunction *function, const IrInstruction *user, unsigned field,
                       IrType first);
