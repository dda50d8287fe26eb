// The quick code generator for AArch64: its registers, its operands, and what selects each
// operation. codegen/quick/quick.h tells how the pass works.
//
// The bits of a register above its value's type are undefined. An instruction reads all its
// operands before it writes its result, so a hint is for the result alone. A longer sequence works
// in the spare registers and writes the result last, but it allocates before it starts: a spill may
// change x16.
#pragma once

#include "codegen/quick/quick.h"
#include "machine/aarch64_features.h"
#include "target/aarch64/instruction.h"

CodeGenerator *a64_create_quick_generator(Stream *stream, const Dialect *dialect);

// These never hold a value or a variable. Reaching memory may change the first.
#define ADDRESS_SPARE A64_X16
#define SPARE A64_X17
#define SPARE_VECTOR A64_V31

#define GENERAL_REGISTERS REGISTERS_FROM(A64_X0, A64_LR)
#define VECTOR_REGISTERS REGISTERS_FROM(A64_V0, A64_V31 - 1)
// Only the low 8 bytes of the vector registers are preserved.
#define PRESERVED_REGISTERS                                                                        \
    (REGISTERS_FROM(A64_X19, A64_FP - 1) | REGISTERS_FROM(A64_V8, A64_V16 - 1))
#define ALWAYS_SCRATCH                                                                             \
    (REGISTERS_FROM(A64_X0, A64_X0 + 1) | REGISTERS_FROM(A64_X8, A64_X8 + 3) |                     \
     REGISTERS_FROM(A64_V0, A64_V8 - 1))
// Variables have these in scopes with no call.
#define LOCAL_REGISTERS                                                                            \
    (REGISTERS_FROM(A64_X8 + 4, A64_X16 - 1) | ONLY(A64_X18) | REGISTERS_FROM(A64_V16, A64_V31 - 1))
// And these in functions with no call. Those that no variable has are scratch.
#define LEAF_REGISTERS REGISTERS_FROM(A64_X0 + 2, A64_X8 - 1)

// The memory at a register or a symbol plus any offset, or at the sum of two registers.
typedef struct {
    uint8_t base;      // A64_NO_REGISTER for a symbol, which is direct
    uint8_t index;     // or A64_NO_REGISTER
    uint8_t extension; // of the index: an A64Extension
    bool is_scaled;    // the index is multiplied by the size of the access
    ObjSymbol symbol;
    int64_t offset;
} A64Memory;
_Static_assert(sizeof(A64Memory) == 16, "it is passed in two registers");

// Memory whose registers are still to be filled in from the values `base` and `index`.
typedef struct {
    A64Memory memory;
    IrValue base;
    IrValue index;
} A64Plan;

// ---- Small things

static inline A64Memory a64_memory(unsigned base, int64_t offset) {
    return (A64Memory){.base = base, .index = A64_NO_REGISTER, .offset = offset};
}

// At the offset of a slot or a temporary.
static inline A64Memory a64_in_frame(int64_t offset) {
    return a64_memory(A64_FP, offset);
}

// The memory must have no index.
static inline A64Memory a64_displaced(A64Memory memory, int64_t distance) {
    memory.offset += distance;
    return memory;
}

static inline A64Memory a64_temporary(Quick *quick) {
    return a64_in_frame(quick_temporary_offset(quick));
}

// Ends the selection of `value` with a temporary, to which the caller writes the result.
static inline A64Memory a64_define_in_frame(Quick *quick, IrValue value) {
    return a64_in_frame(quick_result_offset(quick, value));
}

// The bit that makes an instruction work on an integer of this type.
static inline uint32_t a64_width_of(IrType type) {
    return type == IR_I64 ? A64_WIDE : 0;
}

static inline RegisterSet a64_fixed_registers(const IrFunction *function) {
    return function->features & A64_HAS_FIXED_X18 ? ONLY(A64_X18) : 0;
}

// Code without them leaves the vector registers as they are, for a kernel.
static inline bool a64_has_vectors(const Quick *quick) {
    return quick->function->features & A64_HAS_SIMD;
}

static inline void emit(Quick *quick, uint32_t word) {
    a64_emit(quick->stream, word);
}

// Lets go of the operands that have been taken, and returns a register for the result of `value`.
static inline unsigned a64_result_register(Quick *quick, IrValue value, unsigned hint) {
    quick->held = 0;
    return quick_allocate(quick, quick_type(quick, value), hint);
}

// Ends the selection of `value` with an instruction that lacks only its register d.
static inline void a64_define_by(Quick *quick, IrValue value, uint32_t word, unsigned hint) {
    unsigned reg = a64_result_register(quick, value, hint);
    emit(quick, a64_d(word, reg));
    quick_define(quick, value, reg);
}

// ---- quick_operand.c: planning and taking operands. Nothing here changes the flags, unless it
// computes a value.

void a64_access_slowly(Quick *quick, uint32_t access, A64Memory memory);

// Emits a load or store, given with its register d. That is not x16 for a store.
static inline void a64_access(Quick *quick, uint32_t access, A64Memory memory) {
    uint32_t word = a64_at_offset(access, memory.offset);
    if (LIKELY(word != A64_NO_ENCODING && memory.index == A64_NO_REGISTER && !memory.symbol))
        emit(quick, word | a64_field(memory.base, A64_FIELD_N));
    else
        a64_access_slowly(quick, access, memory);
}

// These two move just the bytes of `type`, to or from either kind of register.
static inline void a64_load_from(Quick *quick, IrType type, unsigned to, A64Memory memory) {
    a64_access(quick, a64_d(a64_load(size_of(type), a64_is_vector(to)), to), memory);
}

static inline void a64_store_to(Quick *quick, IrType type, A64Memory memory, unsigned from) {
    a64_access(quick, a64_d(a64_store(size_of(type), a64_is_vector(from)), from), memory);
}

// A load or store from a64_store_pair, at memory that has no index.
void a64_access_pair(Quick *quick, uint32_t access, unsigned first, unsigned second,
                     A64Memory memory);
// Sets a register to the page of memory at a symbol.
void a64_load_page(Quick *quick, unsigned to, A64Memory memory);
// Sets a register, which may be sp, to the address of memory that has no index.
void a64_load_address_of(Quick *quick, unsigned to, A64Memory memory);
// Moves between registers of either kind, neither of which is sp.
void a64_move(Quick *quick, IrType type, unsigned to, unsigned from);
// Loads a ready value, or its low part of type `type`, and does not count that as a use.
void a64_load_value(Quick *quick, IrType type, unsigned to, IrValue value);
// Where a ready IR_I128 is. This does not count as a use.
A64Memory a64_locate(Quick *quick, IrValue value);

// Makes an operand ready, and returns the value to take for it: the low part of a value is wherever
// the whole is. Once all are planned, quick_take_value and the next three take them.
static inline IrValue a64_plan(Quick *quick, IrValue value, unsigned hint) {
    while (quick->code[value].operation == IR_TRUNCATE &&
           quick_type(quick, quick->code[value].a) != IR_I128)
        value = quick->code[value].a;
    quick_prepare(quick, value, hint);
    return value;
}

// Gives register 31 for the integer zero.
static inline unsigned a64_take_or_zero(Quick *quick, IrValue value) {
    const IrInstruction *instruction = &quick->code[value];
    return is_zero_constant(instruction) && instruction->type <= IR_I64
               ? A64_ZR
               : quick_take_value(quick, value);
}

// Gives a register that may be changed.
unsigned a64_take_writable(Quick *quick, IrValue value, IrType type, unsigned hint);
// Puts it in `reg`, which is claimed.
void a64_take_into(Quick *quick, IrValue value, IrType type, unsigned reg);
// Plans and takes the only operand of an instruction, in a register that must not be changed.
unsigned a64_operand(Quick *quick, IrValue value);

// Plans and takes the two operands of an instruction, and returns it with them as n and m.
uint32_t a64_take_pair(Quick *quick, uint32_t opcode, IrValue a, IrValue b);

// Plans the memory at `address` + `offset`, for an access of `size` bytes.
void a64_plan_address(Quick *quick, A64Plan *plan, IrValue address, int32_t offset, unsigned size);
// The same for a block, with no index.
void a64_plan_block(Quick *quick, A64Plan *plan, IrValue address, int32_t offset);

// Counts as one use of what was planned.
static inline A64Memory a64_take_memory(Quick *quick, const A64Plan *plan) {
    A64Memory memory = plan->memory;
    if (plan->index != IR_NO_VALUE)
        memory.index = quick_take_value(quick, plan->index);
    if (plan->base != IR_NO_VALUE)
        memory.base = quick_take_value(quick, plan->base);
    return memory;
}

// Plans and takes a block.
A64Memory a64_block(Quick *quick, IrValue address);

// ---- quick_memory.c

Selector a64_quick_get, a64_quick_read, a64_quick_thread_address, a64_quick_alloca,
    a64_quick_stack_save, a64_quick_frame_address;
Action a64_quick_set, a64_quick_write, a64_quick_copy, a64_quick_zero, a64_quick_stack_restore;

// Changes x17 and, for a dynamic model, x0, x30 and the flags.
void a64_load_thread_address(Quick *quick, unsigned reg, ObjSymbol symbol, IrTlsModel model);
// Copies between blocks that are not reached by a spare register. Up to 16 bytes, it changes only
// the spare registers; beyond, it may allocate two more.
void a64_copy_block(Quick *quick, A64Memory to, A64Memory from, uint64_t size);
// Defines `value` as what `memory` holds. That is not reached by a spare register.
void a64_define_from(Quick *quick, IrValue value, A64Memory memory, unsigned hint);

// ---- quick_integer.c and quick_divide.c

Selector a64_quick_arithmetic, a64_quick_multiply, a64_quick_shift, a64_quick_unary,
    a64_quick_extend, a64_quick_truncate, a64_quick_divide;

// The form with a shifted register, for an operation from IR_ADD to IR_XOR.
uint32_t a64_arithmetic_opcode(IrOperation operation);
// Plans and takes the operands of such an instruction, which may also set the flags, and returns
// the form of it that suits them, less d.
uint32_t a64_take_arithmetic(Quick *quick, uint32_t opcode, IrType type, IrValue a, IrValue b);
// Plans and takes an operand, extended to `size` bytes. No register may be held yet.
unsigned a64_extended_operand(Quick *quick, IrValue value, bool is_signed, unsigned size);
// The form of an add or a sub with `number` as its immediate, or A64_NO_ENCODING.
uint32_t a64_with_immediate(uint32_t opcode, int64_t number);

// ---- quick_int128.c

// Selects any arithmetic, or an extension, whose result is an IR_I128.
void a64_quick_int128(Quick *quick, IrValue value);
A64Condition a64_compare_int128(Quick *quick, IrValue value);

// ---- quick_float.c

Selector a64_quick_float_arithmetic, a64_quick_float_unary, a64_quick_convert, a64_quick_bitcast;

// The instruction, less its registers, for arithmetic from IR_ADD to IR_FDIV on a float or a
// vector.
uint32_t a64_vector_opcode(IrOperation operation, IrType type);
// The same for a conversion to or from a float, or A64_NO_ENCODING if libgcc does it.
uint32_t a64_conversion_opcode(IrOperation operation, IrType to, IrType from);
A64Condition a64_compare_floats(Quick *quick, IrValue value);

// ---- quick_control.c

Selector a64_quick_truth;
Action a64_quick_branch, a64_quick_switch, a64_quick_indirect_jump;

// The condition that a comparison of integers or floats tests.
A64Condition a64_comparison_condition(IrOperation operation);
// Jumps through a table of offsets from its start, by way of the last two registers.
void a64_jump_by_offset(Quick *quick, unsigned table, unsigned index, unsigned entry,
                        unsigned target);
// For QuickRules. They change x16 and x17.
void a64_branch_on_case(Quick *quick, const Search *search, IrOperation comparison, unsigned reg,
                        uint64_t bound, ObjSymbol target);
void a64_subtract_case(Quick *quick, const Search *search, uint64_t low);
void a64_jump_through_table(Quick *quick, const Search *search, ObjSymbol table);

// ---- quick_intrinsic.c

Selector a64_quick_intrinsic;

// ---- quick_atomic.c and quick_asm.c

Selector a64_quick_atomic_load;
Action a64_quick_atomic_store, a64_quick_atomic_update, a64_quick_fence;
extern const AsmMoves a64_asm_moves;
