// Calls to the C library, as the passes that know its functions see them.
#pragma once

#include "opt/pass.h"

// The function that `value` calls, if it is a call that may be taken for the library's; or NULL.
const LibraryFunction *library_callee(const Optimizer *o, IrValue value);

static inline IrValue library_argument(const Ssa *ssa, IrValue call, unsigned index) {
    uint32_t first = ssa_call(ssa, call)->first_argument;
    return ssa_resolve(ssa, ssa->function.arguments.items[first + index].value);
}

// Finds the integers whose product is the size of the object that a call returns. Returns how many
// there are, or 0.
unsigned library_allocated_size(const Optimizer *o, IrValue call, IrValue factors[2]);

// ---- For library.c and its rules

typedef struct {
    Optimizer *o;
    Ssa *ssa;
    IrValue call;
    const LibraryFunction *function;
    bool is_only_tested; // nothing but whether its result is zero matters
} LibraryCall;

// The argument that has this letter in the signature, or IR_NO_VALUE.
static inline IrValue argument_for(const LibraryCall *c, char letter) {
    const char *signature = c->function->signature + 1;
    const char *found = strchr(signature, letter);
    return found && found - signature < ssa_call(c->ssa, c->call)->argument_count
               ? library_argument(c->ssa, c->call, found - signature)
               : IR_NO_VALUE;
}

// Adds a call like the one in hand, but of `callee`. `second` may be IR_NO_VALUE.
IrValue library_call_instead(const LibraryCall *c, IrSymbol callee, IrType type, IrValue first,
                             IrValue second);

// Each adds code before the call and returns what stands for its result, which may be any value if
// it has none. Or it returns IR_NO_VALUE, and the call stays.
typedef IrValue LibraryRule(const LibraryCall *c);
LibraryRule fold_copy, fold_move, fold_fill, fold_compare, fold_find_byte, fold_length,
    fold_copy_string, fold_compare_strings, fold_find_character, fold_print;

// Whether `address` is that of a constant string, and if so its bytes up to the NUL.
bool library_known_string(const Ssa *ssa, IrValue address, Str *text);
