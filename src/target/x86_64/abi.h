// The calling conventions of x86-64, System V's and Windows': where each argument and result goes.
#pragma once

#include "codegen/codegen.h"
#include "target/x86_64/instruction.h"

enum {
    ABI_INTEGER_REGISTERS = 6,
    ABI_VECTOR_REGISTERS = 8,
    // A variadic function saves the former and then the latter in one area.
    ABI_SAVED_VECTORS_START = 8 * ABI_INTEGER_REGISTERS,
    ABI_SAVE_AREA_SIZE = ABI_SAVED_VECTORS_START + 16 * ABI_VECTOR_REGISTERS,
};

// The offsets of a va_list's members.
enum { VA_INTEGER_OFFSET = 0, VA_VECTOR_OFFSET = 4, VA_STACK_AREA = 8, VA_SAVE_AREA = 16 };

extern const uint8_t abi_integer_arguments[ABI_INTEGER_REGISTERS];

enum { ABI_WINDOWS_REGISTERS = 4 };
extern const uint8_t abi_windows_arguments[ABI_WINDOWS_REGISTERS];

// A result in %st(0) or, if it is complex, %st(1) too.
enum { ABI_X87 = ABI_FIRST_TARGET_KIND };
_Static_assert((int)X86_NO_REGISTER == ABI_NO_REGISTER, "places have either");

// How many bytes of `passed` matter.
static inline uint64_t abi_size(const IrPassed *passed) {
    return !passed->shape            ? ir_types[passed->type].size
           : passed->shape->is_empty ? 0
                                     : passed->shape->size;
}

// The alignment that `passed` has as an argument on the stack.
uint32_t abi_stack_alignment(const IrPassed *passed);

// Starts on a call or a function: places its result, and readies `state` for the arguments.
AbiPlace abi_place_result(AbiState *state, const IrPassed *result);
// Has the arguments follow Windows' convention, once the result is placed.
void abi_use_windows(AbiState *state);
AbiPlace abi_place_any_argument(AbiState *state, const IrPassed *argument);

extern const Convention x86_convention;

// Places the next argument.
static inline AbiPlace abi_place_argument(AbiState *state, const IrPassed *argument) {
    if (!argument->shape && argument->type <= IR_I64 && state->integers < ABI_INTEGER_REGISTERS)
        return (AbiPlace){.registers = {abi_integer_arguments[state->integers++], X86_NO_REGISTER}};
    return abi_place_any_argument(state, argument);
}
