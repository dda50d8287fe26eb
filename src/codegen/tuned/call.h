// Selecting calls and parameters, as far as all targets do it alike. What travels in registers has
// become scalars by now, in opt/passing.c, and so has the address for a function's own result.
#pragma once

#include "codegen/tuned/select.h"

struct CallSelection {
    const CallRules *rules;
    RegisterSet clobbers;
    bool widens; // a narrow integer is passed and returned as an int
    // Stores a scalar argument.
    void (*store)(Selection *s, const IrPassed *argument, Operand memory);
    // Reads a scalar parameter from the stack: an integer by one instruction.
    void (*load)(Selection *s, Virtual result, IrType type, Operand memory);
    // Rounds `address` down to a multiple of `alignment`.
    void (*align)(Selection *s, Virtual result, Virtual address, int64_t alignment);
    // Where the scalar of a result goes that comes `number` after the first.
    unsigned (*further_register)(IrType first, IrType type, unsigned number);
};

typedef struct {
    const IrCall *facts;
    const IrPassed *arguments;
    AbiPlace *places;
    AbiPlace result;
    AbiState state;
    bool is_tail; // the callee can return straight to this function's caller
} PlacedCall;

// The values that an instruction wants in certain registers.
typedef struct {
    MirOperand operands[20];
    unsigned count;
} Bindings;

static inline void bind(Bindings *bindings, Virtual value, unsigned reg) {
    assert(bindings->count < COUNT_OF(bindings->operands));
    bindings->operands[bindings->count++] = (MirOperand){value, MIR_USE, reg, 0, FIELD_IMPLIED};
}

// The register that holds a scalar as the convention wants it.
Virtual select_passed(Selection *s, const IrPassed *passed, IrValue value);

// Stores the arguments that go on the stack, and binds the others. Returns false if it has left the
// whole call to the quick generator.
bool select_arguments(Selection *s, IrValue value, PlacedCall *call, Bindings *bindings);
// Starts the instruction. The caller adds the callee's operand, unless it is a symbol.
void select_begin_call(Selection *s, IrValue value, const PlacedCall *call);
// Adds the results in registers, and the bindings.
void select_end_call(Selection *s, IrValue value, const PlacedCall *call, const Bindings *bindings);
// Calls a function of the C library on up to three integers.
void select_call_routine(Selection *s, Routine routine, const Virtual *arguments, unsigned count);

Rule select_return, select_argument_area;

// Comes before the facts are found.
void select_place_parameters(Selection *s);
// Adds what the entry block starts with. Comes after every rule.
void select_entry(Selection *s);
