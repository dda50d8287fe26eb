// The calling conventions of x86-64, System V's and Windows': where each argument and result goes.
#pragma once

#include "codegen/codegen.h"
#include "target/x86_64/instruction.h"

enum {
    X86_INTEGER_ARGUMENTS = 6,
    X86_VECTOR_ARGUMENTS = 8,
    // A variadic function saves the former and then the latter in one area.
    X86_SAVED_VECTORS_START = 8 * X86_INTEGER_ARGUMENTS,
    X86_SAVE_AREA_SIZE = X86_SAVED_VECTORS_START + 16 * X86_VECTOR_ARGUMENTS,
};

// The offsets of a va_list's members.
enum {
    X86_VA_INTEGER_OFFSET = 0,
    X86_VA_VECTOR_OFFSET = 4,
    X86_VA_STACK_AREA = 8,
    X86_VA_SAVE_AREA = 16
};

extern const uint8_t x86_integer_arguments[X86_INTEGER_ARGUMENTS];

enum { X86_WINDOWS_ARGUMENTS = 4 };
extern const uint8_t x86_windows_arguments[X86_WINDOWS_ARGUMENTS];

// A result in %st(0) or, if it is complex, %st(1) too.
enum { ABI_X87 = ABI_FIRST_TARGET_KIND };
_Static_assert((int)X86_NO_REGISTER == ABI_NO_REGISTER, "places have either");

// How many bytes of `passed` matter.
static inline uint64_t x86_passed_size(const IrPassed *passed) {
    return !passed->shape            ? ir_types[passed->type].size
           : passed->shape->is_empty ? 0
                                     : passed->shape->size;
}

// The alignment that `passed` has as an argument on the stack.
uint32_t x86_stack_alignment(const IrPassed *passed);

// Starts on a call or a function: places its result, and readies `state` for the arguments.
AbiPlace x86_place_result(AbiState *state, const IrPassed *result);
// Has the arguments follow Windows' convention, once the result is placed.
void x86_use_windows(AbiState *state);
AbiPlace x86_place_any_argument(AbiState *state, const IrPassed *argument);

extern const Convention x86_convention;

// Places the next argument.
static inline AbiPlace x86_place_argument(AbiState *state, const IrPassed *argument) {
    if (!argument->shape && argument->type <= IR_I64 && state->integers < X86_INTEGER_ARGUMENTS)
        return (AbiPlace){.registers = {x86_integer_arguments[state->integers++], X86_NO_REGISTER}};
    return x86_place_any_argument(state, argument);
}
