// Instruction selection for AArch64: its rules, and what they build instructions with.
//
// A narrow integer is worked on as 32 bits, and the bits above its type are undefined unless the
// facts say that they are zero.
#pragma once

#include "codegen/tuned/call.h"
#include "target/aarch64/tuned.h"

// Stands for register 31 where a Virtual is used, or as a result that is thrown away.
#define ZERO_VIRTUAL UINT32_MAX

// The operands of an instruction on two integers, and the form of it that takes them.
typedef struct {
    uint32_t word;
    Virtual n;
    Virtual m; // NO_VIRTUAL if the word has an immediate
} A64Form;

// ---- select_build.c: adding instructions

// Starts a TUNED_WORD.
MirInstruction *a64_begin(Selection *s, uint32_t word);
// Adds a use to the newest instruction, unless it is NO_VIRTUAL.
void a64_add_use(Selection *s, Virtual value, unsigned field);

// Each of the following is one instruction, and returns `result`. If that is NO_VIRTUAL it is given
// a new general register. Sources that the word has not are NO_VIRTUAL.

// d = word(n, m)
Virtual a64_make(Selection *s, Virtual result, uint32_t word, Virtual n, Virtual m);
// The same for an instruction that reads d too, which holds `old`.
Virtual a64_update(Selection *s, Virtual result, uint32_t word, Virtual old, Virtual n, Virtual m);
// An instruction whose word has all that it needs as d.
void a64_effect(Selection *s, uint32_t word, Virtual n, Virtual m);

// As select_number, but users may share the register.
Virtual a64_number(Selection *s, IrType type, int64_t number);
// The register of a value, or ZERO_VIRTUAL for the integer zero.
Virtual a64_or_zero(Selection *s, IrValue value);
// What `value` comes from by conversions that take no instruction and have no other user.
IrValue a64_sole(const Selection *s, IrValue value);
// Whether `value` has this operation, and its only user may do that for it.
bool a64_folds(const Selection *s, IrValue value, IrOperation operation);

// ---- select_merge.c

void a64_make_pairs(Selection *s);
void a64_merge_steps(TunedFunction *tuned);

// ---- select_memory.c

Rule a64_select_read, a64_select_write, a64_select_prefetch, a64_select_thread_address;

// The memory at `address` + `offset`, for an access of `size` bytes. This may add instructions,
// which leave the flags alone.
Operand a64_address(Selection *s, IrValue address, int32_t offset, unsigned size);
// The memory at `address` with no index, to whose displacement anything may be added.
Operand a64_block_address(Selection *s, IrValue address);
Virtual a64_take_address(Selection *s, Virtual result, Operand memory);
Virtual a64_load_by(Selection *s, Virtual result, uint32_t word, Operand memory);
// An integer is extended with zeros. NO_VIRTUAL as the result makes a register for `type`.
Virtual a64_select_load(Selection *s, Virtual result, IrType type, Operand memory);
// The source is a register, ZERO_VIRTUAL or the immediate 0.
void a64_select_store(Selection *s, IrType type, Operand memory, Operand source);

// ---- select_integer.c and select_bits.c

Rule a64_select_sum, a64_select_multiply, a64_select_divide, a64_select_low, a64_select_high;
Rule a64_select_logic, a64_select_shift, a64_select_negate, a64_select_count_bits,
    a64_select_swap_bytes, a64_select_extend;

// The best form for `left` and `right` of an add, sub, and, orr or eor, which may set the flags.
A64Form a64_form(Selection *s, uint32_t opcode, IrType type, IrValue left, IrValue right);
Virtual a64_make_form(Selection *s, Virtual result, A64Form form);
// Whether a comparison that has `value` second can do its last shift or extension.
bool a64_has_steps(const Selection *s, IrType type, IrValue value);
// Whether an extension takes an instruction unless its user makes it.
bool a64_is_free_extension(const Selection *s, IrValue value);
// Selects A64_MADD or A64_MSUB, if `term` is a product that suits. The addend may be IR_NO_VALUE.
bool a64_accumulate(Selection *s, Virtual result, uint32_t opcode, IrValue addend, IrValue term);
Virtual a64_add_number(Selection *s, unsigned size, Virtual source, int32_t number);
Virtual a64_extension(Selection *s, Virtual result, IrValue value, bool is_signed, unsigned size);

// ---- select_float.c

Rule a64_select_float_arithmetic, a64_select_float_unary, a64_select_conversion, a64_select_bitcast;

void a64_make_constant(Selection *s, Virtual result, const IrInstruction *constant);

// ---- select_call.c

Rule a64_select_call, a64_select_stack;
extern const CallSelection a64_call_selection;

// ---- select_control.c

Rule a64_select_truth, a64_select_choice, a64_select_branch, a64_select_indirect_jump;

// For SelectionTarget.
unsigned a64_test_value(Selection *s, IrValue value);
// Whether `value` is the truth of a comparison that only its user needs.
bool a64_is_sole_test(const Selection *s, IrValue value);
// Whether `value` joins comparisons that can be made one after another.
bool a64_is_chain(const Selection *s, IrValue value);

// ---- select_lane.c and select_intrinsic.c

Rule a64_select_insert, a64_select_extract, a64_select_intrinsic;

typedef struct {
    IrValue vector;
    unsigned index;
} A64Lane;

// Where a scalar or a vector of 8 bytes was taken from, in lanes of its size; or else itself.
A64Lane a64_lane_of(Selection *s, IrValue value);
// A vector register whose first lane is a scalar.
Virtual a64_in_vector(Selection *s, IrValue scalar);
// Defines `result` as a vector with the scalar in every lane.
void a64_splat(Selection *s, Virtual result, IrValue scalar, unsigned size);

// ---- select_atomic.c

Rule a64_select_atomic_load, a64_select_atomic_store, a64_select_atomic_update, a64_select_fence;
