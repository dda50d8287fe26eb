// Instruction selection for x86-64: its rules, and what they build instructions with.
#pragma once

#include "codegen/tuned/call.h"
#include "target/x86_64/tuned.h"

typedef struct X87Plan X87Plan;

_Static_assert((int)OPERAND_REGISTER == X86_REGISTER && (int)OPERAND_MEMORY == X86_MEMORY &&
                   (int)OPERAND_IMMEDIATE == X86_IMMEDIATE,
               "an Operand's kind is an X86OperandKind");

// NULL if the function has no IR_F80.
static inline X87Plan *x87_plan(const Selection *s) {
    return s->plan;
}

static inline bool suits_one_lea(uint64_t factor) {
    return factor == 3 || factor == 5 || factor == 9;
}

// ---- select_build.c: adding instructions

// Adds an operand to the newest instruction.
void x86_add_source(Selection *s, unsigned field, Operand source);

// Each of the following is one instruction, and returns `result`. If that is NO_VIRTUAL it is given
// a new general register.

// result = opcode(source)
Virtual x86_make(Selection *s, Virtual result, unsigned opcode, unsigned size, Operand source);
// result = left opcode right, in two operands, of which `right` may be absent.
Virtual x86_update(Selection *s, Virtual result, unsigned opcode, unsigned size, Virtual left,
                   Operand right);
// The same for the kin of add, given the opcode of the first form, as for emit_arithmetic.
Virtual x86_combine(Selection *s, Virtual result, X86Opcode first_form, unsigned size, Virtual left,
                    Operand right);
// An instruction that writes no register.
void x86_effect(Selection *s, unsigned opcode, unsigned size, Operand first, Operand second);

// The same three for SSE, in the VEX form if there is one. `size` is as for emit_vector.
Virtual x86_vector_make(Selection *s, Virtual result, X86Opcode opcode, unsigned size,
                        Operand source);
Virtual x86_vector_update(Selection *s, Virtual result, X86Opcode opcode, unsigned size,
                          Virtual left, Operand right);
void x86_vector_effect(Selection *s, X86Opcode opcode, unsigned size, Operand first,
                       Operand second);
// Lets the two sources of the newest instruction trade places, if that can save a move.
void x86_commute(Selection *s);

// ---- select_operand.c

void x86_make_constant(Selection *s, Virtual result, const IrInstruction *constant);
// `value` as a register, or as `size` bytes of memory.
Operand x86_select_stored(Selection *s, IrValue value, unsigned size);
// The same, or as an immediate.
Operand x86_select_operand(Selection *s, IrValue value, unsigned size);
// `value` as a register or an immediate.
Operand x86_select_unstored(Selection *s, IrValue value);
// Takes apart the IR_ADD `value` itself, whatever else uses it.
Sum x86_select_split_sum(const Selection *s, IrValue value);
Operand x86_select_sum_operand(Selection *s, Sum sum);
// The memory at `address` + `offset`.
Operand x86_address(Selection *s, IrValue address, int32_t offset);
// The same with room to add the size of a block to the displacement.
Operand x86_block_address(Selection *s, IrValue address);

// ---- select_memory.c

Rule x86_select_read, x86_select_write, x86_select_thread_address;

// Whether the flags for zero and the sign of `value` can come from the store just before the
// condition, as one instruction on memory. If so, that is arranged.
bool x86_select_takes_flags_of_update(Selection *s, IrValue value);
// An integer is extended with zeros.
Virtual x86_select_load(Selection *s, Virtual result, IrType type, Operand memory);
void x86_select_store(Selection *s, IrType type, Operand memory, Operand source);

// ---- select_integer.c

Rule x86_select_add_or_subtract, x86_select_logic, x86_select_multiply, x86_select_with_twin,
    x86_select_shift, x86_select_negate, x86_select_count_bits, x86_select_swap_bytes,
    x86_select_extend;

Virtual x86_extension(Selection *s, Virtual result, IrValue value, bool is_signed, unsigned size);

// ---- select_float.c

Rule x86_select_float_arithmetic, x86_select_float_sign, x86_select_square_root,
    x86_select_integer_to_float, x86_select_float_to_integer, x86_select_float_to_float,
    x86_select_bitcast;

// Sets the flags for a comparison of IR_F32 or IR_F64, and returns its condition.
unsigned x86_select_compare_floats(Selection *s, const IrInstruction *comparison);
// Selects an IR_SELECT of floats without the flags, if that can be done.
bool x86_select_float_choice(Selection *s, IrValue value);

// ---- select_x87_plan.c and select_x87.c

// Whether an instruction is one for x87_select, or a phi that has no Virtual.
bool x87_suits(const Ssa *ssa, const IrInstruction *instruction);
// Returns whether the function needs a plan. Calls ssa_reserve.
bool x87_prepare(Ssa *ssa);
// Comes after the facts are found.
void x87_make_plan(Selection *s);

Rule x87_select;

// Whether `value` needs code even if nobody has asked for its Virtual.
bool x87_has_home(const Selection *s, IrValue value);
// A comparison of IR_F80 is made only once. The second sets the flags and returns the condition.
bool x87_compares_here(const Selection *s, IrValue comparison);
unsigned x87_compare(Selection *s, const IrInstruction *comparison);
// A register as one of these operands stands for its slot, and NO_VIRTUAL for nowhere.
void x87_push(Selection *s, IrValue value);
void x87_pop(Selection *s, Operand to);
void x87_move(Selection *s, Operand to, Operand from);
// What a block begins with, and what one that ends in IR_GOTO ends with.
void x87_enter_block(Selection *s);
void x87_leave_block(Selection *s);

// ---- select_control.c

Rule x86_select_truth, x86_select_choice, x86_select_branch, x86_select_indirect_jump;

// For SelectionTarget.
unsigned x86_test_value(Selection *s, IrValue value);
// Selects an IR_ADD or IR_SUB of a comparison that the carry flag can stand for, if it is one.
bool x86_select_with_carry(Selection *s, IrValue value);

// ---- select_call.c

Rule x86_select_call, x86_select_return;
extern const CallSelection x86_call_selection;

// ---- select_pair.c

Rule x86_select_low, x86_select_high;

// Selects the store of a high half, with that of its low half, as arithmetic on memory, if it can.
bool x86_select_pair_in_place(Selection *s, IrValue store);

// ---- select_atomic.c

Rule x86_select_atomic_load, x86_select_atomic_store, x86_select_atomic_update,
    x86_select_compare_exchange, x86_select_fence;

// ---- select_vector.c, select_lane.c and select_intrinsic.c

Rule x86_select_vector_arithmetic, x86_select_intrinsic, x86_select_insert, x86_select_extract;

// `value` as a register, or as `width` bytes of memory.
Operand x86_vector_source(Selection *s, IrValue value, unsigned width, bool is_vex);
// Makes 0 or 1 of a condition, with an instruction that has these traits.
void x86_select_flag(Selection *s, Virtual result, unsigned condition, unsigned traits);

// ---- select_rare.c

bool x86_select_is_light(const Selection *s, const IrInstruction *instruction);
void x86_select_describe_delegated(Selection *s, const IrInstruction *original);
