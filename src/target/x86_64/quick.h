// The quick code generator for x86-64: its registers, its operands, and what selects each
// operation. codegen/quick/quick.h tells how the pass works.
#pragma once

#include "codegen/quick/call.h"
#include "machine/x86_64_features.h"
#include "target/x86_64/abi.h"
#include "target/x86_64/harden.h"

CodeGenerator *x86_create_quick_generator(Stream *stream, const Dialect *dialect);

// Never holds a value or a variable, so any short sequence may use it.
#define SPARE_VECTOR X86_XMM15

#define GENERAL_REGISTERS REGISTERS_FROM(X86_RAX, X86_R15)
#define VECTOR_REGISTERS REGISTERS_FROM(X86_XMM0, X86_XMM15)
#define PRESERVED_REGISTERS (ONLY(X86_RBX) | REGISTERS_FROM(X86_R12, X86_R15))
#define ALWAYS_SCRATCH                                                                             \
    (REGISTERS_FROM(X86_RAX, X86_RDX) | ONLY(X86_R11) | REGISTERS_FROM(X86_XMM0, X86_XMM0 + 7))
#define LEAF_REGISTERS REGISTERS_FROM(X86_RSI, X86_RDI)

// Conditions that take two flags to test. Like the others, they are opposites in the lowest bit.
enum { FLOATS_EQUAL = 0x20, FLOATS_UNEQUAL };

// Where the prologue left room for the frame's size.
typedef struct {
    ObjSymbol symbol; // in text
    size_t end;       // in an object
} FrameSizeField;

typedef struct {
    Quick quick;
    FrameSizeField frame_size;
} X86Quick;

static inline X86Quick *x86_quick(Quick *quick) {
    return (X86Quick *)quick;
}

// An operand whose registers are still to be filled in from the values `base` and `index`. If the
// operand is absent, the plan is for the value `base`, wherever that is.
typedef struct {
    X86Operand operand;
    IrValue base;
    IrValue index;
} X86Plan;

// ---- Small things

static inline bool x86_is_vector(X86Register reg) {
    return reg >= X86_XMM0;
}

static inline IrType x86_eightbyte_type(const AbiPlace *place, X86Register reg) {
    return place->whole_type != IR_VOID ? place->whole_type : x86_is_vector(reg) ? IR_F64 : IR_I64;
}

// Reads an integer into a general register, with zeros above it.
static inline X86Opcode x86_load_opcode(IrType type) {
    return type <= IR_I16 ? X86_MOVZB + (type - IR_I8) : X86_MOV_R_RM;
}

static inline X86Opcode x86_vector_load_opcode(IrType type) {
    return size_of(type) >= 16  ? X86_MOVUPS_LOAD
           : size_of(type) == 8 ? X86_MOVSD_LOAD
                                : X86_MOVSS_LOAD;
}

static inline X86Opcode x86_vector_store_opcode(IrType type) {
    return size_of(type) >= 16  ? X86_MOVUPS_STORE
           : size_of(type) == 8 ? X86_MOVSD_STORE
                                : X86_MOVSS_STORE;
}

// Code without them leaves the vector registers as they are, for a kernel or for asm statements.
static inline bool x86_has_vectors(const Quick *quick) {
    return quick->function->features & X86_HAS_SSE2;
}

static inline X86Operand x86_in_frame(int32_t offset) {
    return x86_memory(X86_RBP, offset);
}

static inline X86Operand x86_displaced(X86Operand memory, int64_t distance) {
    memory.value += distance;
    return memory;
}

// ---- Shorthands for instruction.h

static inline void emit0(Quick *quick, X86Opcode opcode) {
    x86_emit0(quick->stream, opcode, 0);
}

static inline void emit1(Quick *quick, X86Opcode opcode, unsigned size, X86Operand operand) {
    x86_emit1(quick->stream, opcode, size, operand);
}

static inline void emit2(Quick *quick, X86Opcode opcode, unsigned size, X86Operand first,
                         X86Operand second) {
    x86_emit2(quick->stream, opcode, size, first, second);
}

// An instruction on a register and any operand, two registers, or a register and an immediate.
static inline void emit_to(Quick *quick, X86Opcode opcode, unsigned size, X86Register reg,
                           X86Operand operand) {
    emit2(quick, opcode, size, x86_register(reg), operand);
}

static inline void emit_registers(Quick *quick, X86Opcode opcode, unsigned size, X86Register first,
                                  X86Register second) {
    emit_to(quick, opcode, size, first, x86_register(second));
}

static inline void emit_number(Quick *quick, X86Opcode opcode, unsigned size, X86Register reg,
                               int64_t number) {
    emit_to(quick, opcode, size, reg, x86_immediate(number));
}

// The VEX form of an instruction on two operands, of which the first is a source too if need be.
void x86_emit_vex(Quick *quick, X86Opcode opcode, unsigned size, X86Operand first,
                  X86Operand second);

// An SSE instruction. `size` is that of its integer operand if it has one, and else 32 only for
// wide vectors. With AVX all take the VEX form, because processors are slow to go between the two.
static inline void emit_vector(Quick *quick, X86Opcode opcode, unsigned size, X86Operand first,
                               X86Operand second) {
    if (UNLIKELY(quick->function->features & X86_HAS_AVX))
        x86_emit_vex(quick, opcode, size, first, second);
    else
        emit2(quick, opcode, size, first, second);
}

static inline void emit_vectors(Quick *quick, X86Opcode opcode, unsigned size, X86Register first,
                                X86Register second) {
    emit_vector(quick, opcode, size, x86_register(first), x86_register(second));
}

// Code without AVX, which may run next, is slow for as long as the high halves hold anything.
static inline void x86_clear_high_halves(Quick *quick) {
    if (UNLIKELY(quick->widest_vector == IR_I8X32))
        x86_emit(quick->stream, &(X86Instruction){.opcode = X86_VZEROUPPER, .vex_length = 16});
}

// Emits the form of add, or, adc, sbb, and, sub, xor or cmp that suits the operands, given the
// opcode of its first form, such as X86_ADD_RM_R.
static inline void emit_arithmetic(Quick *quick, X86Opcode first_form, unsigned size, X86Operand to,
                                   X86Operand from) {
    _Static_assert(X86_ADD_R_RM == X86_ADD_RM_R + X86_MEMORY - X86_REGISTER &&
                       X86_ADD_RM_I == X86_ADD_RM_R + X86_IMMEDIATE - X86_REGISTER,
                   "the forms are in the order of the kinds");
    emit2(quick, first_form + from.kind - X86_REGISTER, size, to, from);
}

// ---- quick.c

IrType x86_widest_vector_in(const IrFunction *function);
// A memory operand for a constant of `size` bytes.
X86Operand x86_literal(Quick *quick, unsigned size, uint64_t low, uint64_t high);

// ---- quick_move.c: moving values. Nothing here changes the flags unless it loads a
// constant or an address.

static inline X86Operand x86_define_in_frame(Quick *quick, IrValue value) {
    return x86_in_frame(quick_result_offset(quick, value));
}

static inline X86Operand x86_temporary(Quick *quick) {
    return x86_in_frame(quick_temporary_offset(quick));
}

// Moves a register, memory or an integer to a register. The bits above `type` are left undefined.
void x86_move(Quick *quick, IrType type, X86Register to, X86Operand from);
// Stores a register or an integer; for an IR_F16, four bytes.
void x86_store(Quick *quick, IrType type, X86Operand to, X86Operand from);

// ---- quick_operand.c: planning and taking operands

// Plans `value` as a register, memory or immediate operand.
void x86_plan(Quick *quick, X86Plan *plan, IrValue value, X86Register hint);
// Plans the memory at `address` + `offset`.
void x86_plan_address(Quick *quick, X86Plan *plan, IrValue address, int32_t offset);
// The same for a block, with one register at most and room to add to the displacement.
void x86_plan_block(Quick *quick, X86Plan *plan, IrValue address, int32_t offset);

// Where a ready value is. The operand is absent for an address or a large integer.
X86Operand x86_locate(Quick *quick, IrValue value);
// Loads a ready value, or its low part of type `type`, and does not count that as a use.
void x86_load_value(Quick *quick, IrType type, X86Register to, IrValue value);

// Each of these counts as one use of what was planned.
X86Operand x86_take(Quick *quick, const X86Plan *plan);
// Never gives an immediate.
X86Operand x86_take_stored(Quick *quick, const X86Plan *plan, IrType type);
// Gives a register that must not be changed.
X86Register x86_take_register(Quick *quick, const X86Plan *plan, IrType type);
// Gives a register that may be changed.
X86Register x86_take_writable(Quick *quick, const X86Plan *plan, IrType type, X86Register hint);
// Puts it in `reg`, and claims `also` too.
void x86_take_into(Quick *quick, const X86Plan *plan, IrType type, X86Register reg,
                   RegisterSet also);

// Plans and takes the only operand of an instruction.
X86Operand x86_operand(Quick *quick, IrValue value, X86Register hint);
X86Register x86_writable_operand(Quick *quick, IrValue value, X86Register hint);

// ---- quick_memory.c and quick_atomic.c

Selector x86_quick_get, x86_quick_read, x86_quick_thread_address, x86_quick_alloca,
    x86_quick_stack_save, x86_quick_frame_address;
Action x86_quick_set, x86_quick_write, x86_quick_copy, x86_quick_zero, x86_quick_stack_restore,
    x86_quick_atomic_store, x86_quick_atomic_update, x86_quick_compare_exchange, x86_quick_fence;
// Changes memory by `bits`, by way of `updated`, and leaves its old value in %rax.
void x86_atomic_loop(Quick *quick, IrOperation operation, IrType type, X86Operand memory,
                     X86Register bits, X86Register updated);

// Copies between memory operands that have no index. Needs one register, and one more for each
// operand that is a symbol.
void x86_copy_block(Quick *quick, X86Operand to, X86Operand from, uint64_t size);
// Lowers the stack pointer by `size`, and then to a multiple of `alignment`.
void x86_grow_stack(Quick *quick, X86Operand size, uint32_t alignment);
// Defines `value` as what `memory` holds.
void x86_define_from(Quick *quick, IrValue value, X86Operand memory, X86Register hint);

// ---- quick_integer.c and quick_divide.c

Selector x86_quick_arithmetic, x86_quick_multiply, x86_quick_shift, x86_quick_negate,
    x86_quick_count_bits, x86_quick_swap_bytes, x86_quick_extend, x86_quick_truncate,
    x86_quick_divide;

// The first form of the instruction for an operation from IR_ADD to IR_XOR.
X86Opcode x86_arithmetic_opcode(IrOperation operation);
X86Opcode x86_extension_opcode(bool is_signed, IrType from);
// Extends an operand of type `from` to `size` bytes, which is 4 or 8.
void x86_emit_extension(Quick *quick, bool is_signed, IrType from, unsigned size, X86Register to,
                        X86Operand operand);
// Plans both operands, passing `*hint` on to the left if that is safe, and else withdrawing it.
void x86_plan_pair(Quick *quick, X86Plan *left, X86Plan *right, IrValue value, X86Register *hint);

// ---- quick_int128.c

// Selects any arithmetic, or an extension, whose result is an IR_I128.
void x86_quick_int128(Quick *quick, IrValue value);
X86Condition x86_compare_int128(Quick *quick, IrValue value);

// ---- quick_float.c and quick_convert.c

Selector x86_quick_float_arithmetic, x86_quick_float_sign, x86_quick_square_root,
    x86_quick_integer_to_float, x86_quick_float_to_integer, x86_quick_float_to_float,
    x86_quick_bitcast;

typedef struct {
    uint8_t condition;
    bool is_swapped;
    bool signals;
} FloatComparison;
extern const FloatComparison x86_float_comparisons[IR_UNORDERED + 1];

// For an operation from IR_FADD to IR_FDIV.
X86Opcode x86_float_opcode(IrOperation operation, IrType type);
// The same for any arithmetic on a vector.
X86Opcode x86_vector_opcode(IrOperation operation, IrType type);
void x86_quick_vector_arithmetic(Quick *quick, IrValue value, X86Register hint);
unsigned x86_compare_floats(Quick *quick, IrValue value);
enum { X87_ROUND_TOWARD_ZERO = 0xc00 }; // in the control word
// Pushes an IR_F32, IR_F64 or IR_F80 on the x87 stack, or pops one to memory.
void x86_push_x87(Quick *quick, IrType type, X86Operand operand);
void x86_pop_x87(Quick *quick, IrType type, X86Operand memory);

// ---- quick_control.c

Selector x86_quick_truth;
Action x86_quick_branch, x86_quick_switch, x86_quick_indirect_jump;

// The condition that an integer comparison tests.
X86Condition x86_comparison_condition(IrOperation operation);
// Jumps through a table of offsets from its start.
void x86_jump_by_offset(Quick *quick, X86Register table, X86Register index, X86Register spare);
// For QuickRules.
void x86_branch_on_case(Quick *quick, const Search *search, IrOperation comparison, unsigned reg,
                        uint64_t bound, ObjSymbol target);
void x86_subtract_case(Quick *quick, const Search *search, uint64_t low);
void x86_jump_through_table(Quick *quick, const Search *search, ObjSymbol table);

// ---- quick_call.c

extern const CallRules x86_call_rules;

// Loads what `place` says is in registers from `memory`, in whole eightbytes.
void x86_load_place(Quick *quick, const AbiPlace *place, X86Operand memory);

// Returns a copy in the frame of the `size` bytes at `address`, unless they are there already.
X86Operand x86_stage(Quick *quick, IrValue address, uint64_t size);

// ---- quick_entry.c

// For QuickRules.
void x86_quick_enter(Quick *quick);
void x86_quick_leave(Quick *quick, bool is_reached);
Action x86_quick_return;

// Pushes %rbp, and points it there.
void x86_set_frame_pointer(Quick *quick);
// Defines `smashed` as code that ends the program.
void x86_report_smashing(Quick *quick, ObjSymbol smashed);

// ---- quick_variadic.c

Selector x86_quick_va_arg;
Action x86_quick_va_start;

// Saves the unnamed arguments in registers, as far as they lie in the first `size` bytes of `area`.
void x86_save_argument_registers(Quick *quick, X86Operand area, uint32_t size);
void x86_save_windows_arguments(Quick *quick);

// ---- quick_asm.c and quick_intrinsic.c

Selector x86_quick_intrinsic;
extern const AsmMoves x86_asm_moves;
