// Small questions about types, constants and operations that both generators ask.
#pragma once

#include "ir/arithmetic.h"

static inline unsigned size_of(IrType type) {
    return ir_types[type].size;
}

// Values of these two types are always in memory.
static inline bool is_wide(IrType type) {
    return type == IR_I128 || type == IR_F80;
}

static inline IrType largest_integer_in(uint64_t size) {
    return size >= 8 ? IR_I64 : size >= 4 ? IR_I32 : size >= 2 ? IR_I16 : IR_I8;
}

static inline bool fits_int32(int64_t number) {
    return number == (int32_t)number;
}

// Whether it is an integer constant that an instruction can hold, and if so which.
static inline bool is_immediate(const IrInstruction *instruction, int64_t *number) {
    *number = ir_constant_bits(instruction);
    return instruction->operation == IR_CONSTANT && instruction->type <= IR_I64 &&
           fits_int32(*number);
}

// The bits of an IR_CONSTANT or an IR_WIDE_CONSTANT.
static inline IrWide constant_bits(const IrFunction *function, const IrInstruction *constant) {
    return constant->operation == IR_WIDE_CONSTANT ? function->wides.items[constant->a]
                                                   : (IrWide){ir_constant_bits(constant), 0};
}

// Whether it is a scalar constant whose bits are all zero.
static inline bool is_zero_constant(const IrInstruction *instruction) {
    return instruction->operation == IR_CONSTANT && ir_constant_bits(instruction) == 0;
}

// Whether an offset may be folded into an address, and leave room to add a slot's or a symbol's
// own.
static inline bool is_foldable(int64_t offset) {
    enum { LARGEST = 1 << 24 };
    return offset > -LARGEST && offset < LARGEST;
}

static inline bool is_extension(const IrInstruction *instruction) {
    return instruction->operation == IR_SEXT || instruction->operation == IR_ZEXT;
}

// If `value` extends something whose range holds `*number`, returns that and narrows the number.
IrValue before_extension(const IrInstruction *code, IrValue value, int64_t *number);
// The comparison that orders values, before `extension`, as `operation` does after it.
IrOperation unextended_comparison(IrOperation operation, const IrInstruction *extension);
