// Calls, entry and exit in the quick generator for AArch64. The tuned one uses some of the parts.
#pragma once

#include "codegen/quick/call.h"
#include "target/aarch64/abi.h"
#include "target/aarch64/harden.h"

// Carries the address of an indirect call.
#define CALLEE_REGISTER (A64_X8 + 1)
#define ARGUMENT_REGISTERS (REGISTERS_FROM(A64_X0, A64_X8) | REGISTERS_FROM(A64_V0, A64_V8 - 1))

// The generator.
typedef struct {
    Quick quick;
    // Where the prologue left room for the frame's size: in the text, or else in the section.
    size_t size_start;
    size_t size_end;
    bool is_size_long; // it is loaded by two instructions
} A64Quick;

// ---- quick_call.c

extern const CallRules a64_call_rules;

// Moves `size` bytes of each register from `first` up to `end` to `memory`, or with A64_LOADS from
// it.
void a64_move_row(Quick *quick, uint32_t direction, unsigned first, unsigned end, unsigned size,
                  A64Memory memory);
// The same for what `place` says is in registers, in whole eightbytes or members.
void a64_move_place(Quick *quick, uint32_t direction, const AbiPlace *place, A64Memory memory);
// Returns the offset of a copy in the frame of the `size` bytes at `address`, at most 16, unless
// they are there already.
int32_t a64_stage(Quick *quick, IrValue address, uint64_t size);
// Calls a function by name, or jumps to it. That goes through the GOT and x16 under -fno-plt.
void a64_call_symbol(Quick *quick, ObjSymbol symbol, bool is_direct, bool is_tail);

// ---- quick_entry.c

// For QuickRules.
void a64_quick_enter(Quick *quick);
void a64_quick_leave(Quick *quick, bool is_reached);
Action a64_quick_return;

// ---- quick_variadic.c

Selector a64_quick_va_arg;
Action a64_quick_va_start;

// Saves the unnamed arguments in registers, as far as they lie in the first `size` bytes of `area`.
void a64_save_argument_registers(Quick *quick, A64Memory area, uint32_t size);
