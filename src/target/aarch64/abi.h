// The procedure call standard of AArch64, AAPCS64: where each argument and result goes, and what a
// frame looks like.
//
// A frame hangs from its record, the saved x29 and x30, and offsets in it are from there. So the
// parameters on the stack start at 16, and the slots have negative offsets:
//
//     the caller's arguments
//     x29, x30                   <- x29 in a quick function; the canonical frame address is 16 up
//     the other saved registers
//     the guard, slots, saved arguments, spills and temporaries
//     alloca
//     arguments of calls         <- sp, always a multiple of 16; nothing is kept below it
//
// A tuned function has the same offsets, but saves its registers elsewhere: see emit_frame.c.
#pragma once

#include "codegen/codegen.h"

enum {
    A64_ARGUMENT_REGISTERS = 8, // in each bank, from x0 and from v0
    A64_FIRST_VECTOR_ARGUMENT = 32,
    A64_RESULT_ADDRESS_REGISTER = 8,
    // A variadic function saves x0-x7 and then v0-v7 in one area, as far as they are unnamed.
    A64_SAVED_VECTORS_START = 8 * A64_ARGUMENT_REGISTERS,
    A64_SAVE_AREA_SIZE = A64_SAVED_VECTORS_START + 16 * A64_ARGUMENT_REGISTERS,
};

// The offsets of a va_list's members. Each of the last two is negative while registers are left,
// and counts from the top of its area.
enum {
    A64_VA_STACK = 0,
    A64_VA_INTEGER_TOP = 8,
    A64_VA_VECTOR_TOP = 16,
    A64_VA_INTEGER_OFFSET = 24,
    A64_VA_VECTOR_OFFSET = 28,
};

static inline uint64_t a64_passed_size(const IrPassed *passed) {
    return passed->shape ? passed->shape->size : ir_types[passed->type].size;
}

// Whether it starts at an even general register, or at a multiple of 16 on the stack.
bool a64_is_aligned_argument(const IrPassed *passed);

// Starts on a call or a function: places its result, and readies `state` for the arguments.
AbiPlace a64_place_result(AbiState *state, const IrPassed *result);
AbiPlace a64_place_any_argument(AbiState *state, const IrPassed *argument);

extern const Convention a64_convention;

// Places the next argument.
static inline AbiPlace a64_place_argument(AbiState *state, const IrPassed *argument) {
    if (!argument->shape && argument->type <= IR_I64 && argument->role == IR_NO_ROLE &&
        state->integers < A64_ARGUMENT_REGISTERS)
        return (AbiPlace){.registers = {state->integers++, ABI_NO_REGISTER}};
    return a64_place_any_argument(state, argument);
}
