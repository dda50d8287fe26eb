// Building a function's IR, from first instruction to last.
//
// A value may be used any number of times, or never, wherever its definition comes earlier in the
// list and on every path. A use inside a loop that the definition is outside of needs that loop
// marked with ir_begin_loop. Values that paths must merge, as after `?:`, go through a slot, best
// in a small scope of its own. Code that cannot be reached may be built like any other: it is
// dropped, with its references to symbols.
//
// The quick code is best when a value is used once with no effect (a store, call, branch or label)
// in between: so compute the right side of an assignment before the address on its left, reuse one
// address for `x op= y`, and branch on comparisons, not on stored truth values.
#pragma once

#include "ir/ir.h"

// Forgets the previous function and starts one that defines `symbol`, with scope 0 open.
void ir_begin(IrFunction *function, IrSymbol symbol, IrPassed result, bool is_variadic);
// Declares the next parameter, before any instruction is built, and returns the slot that holds it.
// `parameter.value` is ignored.
IrSlot ir_parameter(IrFunction *function, IrPassed parameter);

// A slot in the innermost open scope for one scalar, to use with ir_get and ir_set. It may live
// in a register, unless ir_slot_address is ever applied to it, which is allowed at any time. A
// volatile variable is reached through its address.
IrSlot ir_variable(IrFunction *function, IrType type);
// A slot in the innermost open scope for a block of memory of any alignment.
IrSlot ir_block(IrFunction *function, uint64_t size, uint32_t alignment);
// Scopes nest. Once one has ended, its slots and their addresses are used no more, though a value
// that ir_get has read from them may be.
void ir_begin_scope(IrFunction *function);
void ir_end_scope(IrFunction *function);
// Bracket all the repeated code of a loop, its labels included. Slots used inside weigh more.
void ir_begin_loop(IrFunction *function);
void ir_end_loop(IrFunction *function);

// The next three serve the builder's own functions.
void ir_note_distant_use(IrFunction *function, IrValue value);

static ALWAYS_INLINE IrValue ir_use(IrFunction *function, IrValue value) {
    if (function->instructions.items[value].uses++ != 0 || value < function->last_effect)
        ir_note_distant_use(function, value);
    return value;
}

static ALWAYS_INLINE IrValue ir_append(IrFunction *function, IrOperation operation, IrType type,
                                       bool is_effect, uint32_t a, uint32_t b, uint32_t c) {
    RESERVE(function->arena, &function->instructions, 1);
    IrValue value = function->instructions.count++;
    function->instructions.items[value] = (IrInstruction){
        operation, type, is_effect ? IR_ANCHORED : 0, 0, 0, a, b, c, function->position};
    if (is_effect)
        function->last_effect = value;
    return value;
}

static inline IrType ir_type_of(const IrFunction *function, IrValue value) {
    return function->instructions.items[value].type;
}

// Whether `value` is a constant of at most 64 bits, and if so its bits.
static inline bool ir_is_constant(const IrFunction *function, IrValue value, int64_t *bits) {
    *bits = ir_constant_bits(&function->instructions.items[value]);
    return function->instructions.items[value].operation == IR_CONSTANT;
}

// A constant of any type, from its bits as memory holds them. A vector of 32 bytes has them twice.
IrValue ir_constant(IrFunction *function, IrType type, uint64_t low, uint64_t high);

// An integer: `number` cut to the type's width, or sign-extended to IR_I128.
static inline IrValue ir_integer(IrFunction *function, IrType type, int64_t number) {
    if (type == IR_I32)
        number = (int32_t)number;
    else if (type != IR_I64)
        return ir_constant(function, type, number, number >> 63);
    return ir_append(function, IR_CONSTANT, type, false, number, (uint64_t)number >> 32, 0);
}

// Reads a slot made by ir_variable, or a scalar parameter.
static inline IrValue ir_get(IrFunction *function, IrSlot slot) {
    IrSlotFacts *facts = &function->slots.items[slot];
    facts->weight += function->use_weight;
    return ir_append(function, IR_GET, facts->type, false, slot, 0, 0);
}

// `value` has the slot's type.
static inline void ir_set(IrFunction *function, IrSlot slot, IrValue value) {
    IrSlotFacts *facts = &function->slots.items[slot];
    facts->weight += function->use_weight;
    facts->last_set = ir_append(function, IR_SET, IR_VOID, true, slot, ir_use(function, value), 0);
}

static inline IrValue ir_slot_address(IrFunction *function, IrSlot slot) {
    function->slots.items[slot].is_addressed = true;
    return ir_append(function, IR_SLOT_ADDRESS, IR_POINTER, false, slot, 0, 0);
}

// `is_direct` promises that the symbol ends up in this very module, is not weak and undefined, and
// cannot be preempted. Without the promise, the end of the file decides how it is reached.
static inline IrValue ir_symbol_address(IrFunction *function, IrSymbol symbol, bool is_direct) {
    IrValue value = ir_append(function, IR_SYMBOL_ADDRESS, IR_POINTER, false, symbol, 0, 0);
    function->instructions.items[value].mode = is_direct;
    return value;
}

// The address of the running thread's copy of `symbol`.
IrValue ir_thread_address(IrFunction *function, IrSymbol symbol, IrTlsModel model);

// Loads and stores are at `address` + `offset`, which need not be aligned.
static inline IrValue ir_load(IrFunction *function, IrType type, IrValue address, int32_t offset,
                              bool is_volatile) {
    return ir_append(function, is_volatile ? IR_VOLATILE_LOAD : IR_LOAD, type, is_volatile,
                     ir_use(function, address), 0, offset);
}

static inline void ir_store(IrFunction *function, IrValue address, int32_t offset, IrValue value,
                            bool is_volatile) {
    ir_use(function, address);
    ir_append(function, is_volatile ? IR_VOLATILE_STORE : IR_STORE, IR_VOID, true, address,
              ir_use(function, value), offset);
}

// Gives a tag of ir/access.h to the loads, stores and copies from `first` on.
void ir_tag_accesses(IrFunction *function, IrValue first, uint32_t tag);

// The two blocks are the same or do not overlap.
void ir_copy(IrFunction *function, IrValue to, IrValue from, uint64_t size);
void ir_zero(IrFunction *function, IrValue address, uint64_t size);

// ir/operation.def says which operations and types each of these four takes. Both operands are of
// one type, except for a shift's count. Integer constants of up to 64 bits are folded, and so are
// `x + 0`, `x * 1` and a conversion to the type that a value has.
IrValue ir_binary(IrFunction *function, IrOperation operation, IrValue left, IrValue right);
IrValue ir_compare(IrFunction *function, IrOperation operation, IrValue left, IrValue right);
IrValue ir_unary(IrFunction *function, IrOperation operation, IrValue operand);
IrValue ir_convert(IrFunction *function, IrOperation operation, IrType type, IrValue operand);

// A label that is jumped to must be placed, once.
IrLabel ir_new_label(IrFunction *function);
void ir_place_label(IrFunction *function, IrLabel label);
// Has the code generator define `symbol`, a fresh local one, at the label, and lets
// ir_indirect_jump reach it. Its address is then that of a direct symbol, in code and in data.
void ir_export_label(IrFunction *function, IrLabel label, IrSymbol symbol);

void ir_jump(IrFunction *function, IrLabel label);
// Jumps if `condition != 0` equals `when`, and otherwise falls through. The condition is an integer
// of up to 64 bits. A constant one becomes a jump or nothing.
void ir_branch(IrFunction *function, IrValue condition, bool when, IrLabel label);
void ir_indirect_jump(IrFunction *function, IrValue address);
// Jumps on an IR_I32 or IR_I64. Returns a number for ir_set_cases, which must follow, at once or
// after the body. The cases are copied; they are in any order, not empty, and do not overlap.
uint32_t ir_switch(IrFunction *function, IrValue value, bool is_signed);
void ir_set_cases(IrFunction *function, uint32_t number, const IrCase *cases, uint32_t count,
                  IrLabel otherwise);
// Returns a scalar, the aggregate at an address, or with IR_NO_VALUE nothing in particular, which
// any function may. Falling off the end does the latter.
void ir_return(IrFunction *function, IrValue value);
void ir_trap(IrFunction *function);
// Control never gets here, as after a call that does not return.
void ir_unreachable(IrFunction *function);

// Calls the address `callee`; that of a symbol makes a direct call. The arguments are copied from
// the array, and an aggregate's bytes are read at the time of the call. Returns a scalar result.
// An aggregate one is written to the address `result.value`, which the callee must have no other
// way to reach. `flags` are IR_CALL_ values.
IrValue ir_call(IrFunction *function, IrValue callee, IrPassed result, const IrPassed *arguments,
                uint32_t count, unsigned flags);
// Has an exception that comes out of `call` go to `landing`. Slots keep their contents on the way.
void ir_set_landing(IrFunction *function, IrValue call, IrLabel landing, IrSymbol personality);
// Places a label that only exceptions reach, and returns the exception's address.
IrValue ir_place_landing(IrFunction *function, IrLabel landing);
// `list` is the address of the va_list's structure. To copy one is an ir_copy.
void ir_va_start(IrFunction *function, IrValue list);
// Returns the next argument if it is a scalar; copies an aggregate to the address `wanted.value`.
IrValue ir_va_arg(IrFunction *function, IrValue list, IrPassed wanted);

// Takes `size` bytes (an IR_I64) of stack, until the function returns or ir_stack_restore goes back
// to what an earlier ir_stack_save gave.
IrValue ir_alloca(IrFunction *function, IrValue size, uint32_t alignment);
IrValue ir_stack_save(IrFunction *function);
void ir_stack_restore(IrFunction *function, IrValue saved);
// Of the function `depth` calls up from this one.
IrValue ir_frame_address(IrFunction *function, uint32_t depth);
IrValue ir_return_address(IrFunction *function, uint32_t depth);

// One of the IR_ATOMIC_ operations; `operand` is IR_NO_VALUE for a load.
IrValue ir_atomic(IrFunction *function, IrOperation operation, IrType type, IrValue address,
                  IrValue operand, IrOrder order);
// Returns the value that was there: `desired` was stored if and only if that equals `expected`.
IrValue ir_compare_exchange(IrFunction *function, IrValue address, IrValue expected,
                            IrValue desired, IrOrder order);
// An IR_RELAXED fence holds back only the compiler.
void ir_fence(IrFunction *function, IrOrder order);

// Faults in the constraints or the text are reported at the current position when code is
// generated.
void ir_asm(IrFunction *function, const IrAsm *statement);
// A value that is absent is IR_NO_VALUE. Faults are reported as for ir_asm.
IrValue ir_intrinsic(IrFunction *function, IrType type, const IrIntrinsic *request);
