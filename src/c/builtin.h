// The built-in functions that reach lowering as a NODE_BUILTIN, whose `left` is its first argument.
// The others become constants, calls or ordinary expressions as they are parsed.
#pragma once

#include "c/type.h"

// After each: its arguments, converted to the types that the operation works on.
typedef enum {
    BUILTIN_VA_START,       // the list's address
    BUILTIN_VA_ARG,         // the list's address
    BUILTIN_WINDOWS_VA_ARG, // likewise
    BUILTIN_VA_ARG_PACK,
    BUILTIN_VA_ARG_PACK_LENGTH,
    BUILTIN_ALLOCA,         // size, and perhaps a constant alignment in bits
    BUILTIN_FRAME_ADDRESS,  // constant depth
    BUILTIN_RETURN_ADDRESS, // constant depth
    BUILTIN_OF_MACHINE,     // its index among the Machine's, and its own arguments
    BUILTIN_CLEAR_PADDING,  // pointer
    BUILTIN_TRAP,
    BUILTIN_UNREACHABLE,
    BUILTIN_ARRAY_LENGTH, // gives its operand, a variable array's length, for a sanitizer to see
    BUILTIN_COPY,         // to, from, constant size; gives `to`
    BUILTIN_ZERO,         // to, zero, constant size; gives `to`

    // Only when optimising. All but the first argument of each are constants.
    BUILTIN_EXPECT,      // value, what it probably is, the chance of that in thousandths
    BUILTIN_IS_CONSTANT, // a value that has no effect
    BUILTIN_OBJECT_SIZE, // a pointer that has none, the number of an IR_OBJECT_SIZE
    BUILTIN_PREFETCH,    // pointer, the number of an IR_PREFETCH

    // One integer.
    BUILTIN_CLZ,
    BUILTIN_CTZ,
    BUILTIN_CLRSB,
    BUILTIN_FFS,
    BUILTIN_POPCOUNT,
    BUILTIN_PARITY,
    BUILTIN_BSWAP,
    BUILTIN_ABS,
    // Two integers of any types, and a pointer to the result or else a value of the result's type.
    BUILTIN_ADD_OVERFLOW,
    BUILTIN_SUBTRACT_OVERFLOW,
    BUILTIN_MULTIPLY_OVERFLOW,

    BUILTIN_FABS,
    BUILTIN_SIGNBIT,
    BUILTIN_COPYSIGN,       // two floats or two doubles
    BUILTIN_UNORDERED,      // likewise
    BUILTIN_CONVERT_VECTOR, // vector
    BUILTIN_SHUFFLE,        // one or two vectors, mask
    // The least immediate, or -1 if no range is given; the largest, or 0 if the last argument is
    // none; the features that it needs; then the instruction's arguments. The node's `right` is the
    // mnemonic's Name.
    BUILTIN_INSTRUCTION,

    // The last argument of each is a memory order. With NODE_POSTFIX, those that change an object
    // give its old value.
    BUILTIN_FENCE,
    BUILTIN_ATOMIC_LOAD,             // pointer
    BUILTIN_ATOMIC_COMPARE_EXCHANGE, // pointer, pointer to expected, desired, weak, first order
    BUILTIN_ATOMIC_COMPARE_AND_SWAP, // pointer, expected, desired
    BUILTIN_ATOMIC_STORE,            // this and the rest: pointer, value
    BUILTIN_ATOMIC_EXCHANGE,
    BUILTIN_ATOMIC_ADD,
    BUILTIN_ATOMIC_SUBTRACT,
    BUILTIN_ATOMIC_AND,
    BUILTIN_ATOMIC_OR,
    BUILTIN_ATOMIC_XOR,
    BUILTIN_ATOMIC_NAND,
} BuiltinOperation;

// The places of a BUILTIN_INSTRUCTION's arguments.
enum { INSTRUCTION_LEAST, INSTRUCTION_LARGEST, INSTRUCTION_FEATURES, INSTRUCTION_FIRST_ARGUMENT };

enum { INSTRUCTION_MOST_VALUES = 6, INSTRUCTION_MOST_PARTS = 4 };

// Three names stand for no instruction of the machine's, but for moving bits as C does.
typedef enum {
    INSTRUCTION_SAME,
    INSTRUCTION_LOAD,
    INSTRUCTION_STORE,
    INSTRUCTION_OF_MACHINE = -1
} InstructionKind;

static inline InstructionKind instruction_kind(const Name *name) {
    return feature_place_in("same load store ", name_str(name));
}

// To an instruction, a structure that is a short array of vectors is those vectors. Returns their
// type, or any other type as it is.
static inline const Type *instruction_part(const Type *type) {
    if (type->kind != TYPE_STRUCT || !type->is_complete || type->record->member_count != 1)
        return type;
    const Type *array = type->record->members[0].type;
    return array->kind == TYPE_ARRAY && array->base->kind == TYPE_VECTOR && array->length != 0 &&
                   array->length <= INSTRUCTION_MOST_PARTS && array->size == type->size
               ? array->base
               : type;
}

enum { BUILTIN_MOST_ARGUMENTS = 8 };
