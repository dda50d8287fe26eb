// Instruction selection for the tuned generator.
//
// It goes through a function backwards, so each value's users come before it. A user either folds
// the value into its own instruction or asks for its Virtual, and a pure value that nobody has
// asked for gets no code. A rule adds the instructions for one value, in their own order.
//
// Asking for a Virtual or an Operand adds nothing to the block, so it leaves the flags alone; but
// it must not happen between select_begin and that instruction's last operand.
#pragma once

#include "target/x86_64/tuned.h"

typedef struct {
    Virtual reg;           // once it has been asked for
    uint32_t order;        // rises through the blocks
    uint32_t last_write;   // the order of the latest effect before it, or else of its block's start
    uint32_t address_uses; // by loads and stores, as their address
    IrValue step;          // the last sum of this value and a constant, of those not yet passed
    IrValue earlier_step;  // of the same value, if this is such a sum
    IrValue twin;          // the other result of the same division or multiplication
    uint32_t outgoing;     // one more than the offset among the arguments at which a slot is built
    uint8_t bits;          // all of its register above this many is zero
    bool feeds_phi;
    bool feeds_flags; // a test for overflow reads those of its instruction
} ValueFacts;

// An operand whose registers are virtual. All zeros is an absent one.
typedef struct {
    uint8_t kind; // an X86OperandKind
    uint8_t scale;
    uint8_t anchor_kind;
    bool is_pinned; // a register for which its slot will not do, though the row takes memory
    Virtual base;   // or the register itself
    Virtual index;
    uint32_t anchor;
    int64_t value; // the displacement or immediate
} Operand;

// An address, or a sum for lea, taken apart.
typedef struct {
    IrValue base;
    IrValue index;
    unsigned scale;
    int64_t offset;
} Sum;

typedef struct X87Plan X87Plan;

typedef struct {
    TunedFunction *tuned;
    Mir *mir;
    Ssa *ssa;
    const Dialect *dialect;
    FeatureSet features;
    IrInstruction *code;
    ValueFacts *facts;
    X87Plan *x87;                   // NULL if the function has no IR_F80
    Vector(MirInstruction) pending; // of the block, from its end back to the present value's
    Vector(IrValue) realigned;      // the addresses of over-aligned slots that have been asked for
    ClusterList clusters;
    Map mnemonics; // of intrinsics
    BlockId block;
    IrValue value;       // that is being selected
    uint32_t last_write; // a load of a later order may be folded into it
} Selection;

typedef void Rule(Selection *s, IrValue value);

// ---- Small things

static inline IrType select_type(const Selection *s, IrValue value) {
    return s->code[value].type;
}

// The size of the instructions that work on an integer type.
static inline unsigned working_size(IrType type) {
    return type == IR_I64 ? 8 : 4;
}

static inline bool is_single_use(const Selection *s, IrValue value, IrOperation operation) {
    return s->code[value].operation == operation && s->code[value].uses == 1;
}

static inline bool select_is_immediate(const Selection *s, IrValue value, int64_t *number) {
    return is_immediate(&s->code[value], number);
}

static inline bool suits_one_lea(uint64_t factor) {
    return factor == 3 || factor == 5 || factor == 9;
}

static inline bool is_variable_shift(const Selection *s, IrValue value, IrOperation operation) {
    return is_single_use(s, value, operation) && select_type(s, value) >= IR_I32 &&
           select_type(s, value) <= IR_I64 && s->code[s->code[value].b].operation != IR_CONSTANT;
}

static inline bool is_one_bit(const Selection *s, IrValue value) {
    int64_t number;
    return is_variable_shift(s, value, IR_SHL) &&
           select_is_immediate(s, s->code[value].a, &number) && number == 1;
}

static inline bool select_favours_size(const Selection *s) {
    return s->dialect->optimization.level == OPTIMIZE_SIZE;
}

static inline Operand in_virtual(Virtual reg) {
    return (Operand){.kind = X86_REGISTER, .base = reg};
}

static inline Operand pinned(Virtual reg) {
    return (Operand){.kind = X86_REGISTER, .is_pinned = true, .base = reg};
}

static inline Operand immediate(int64_t number) {
    return (Operand){.kind = X86_IMMEDIATE, .value = number};
}

static inline Operand anchored(AnchorKind kind, uint32_t anchor, int64_t offset) {
    return (Operand){.kind = X86_MEMORY, .anchor_kind = kind, .anchor = anchor, .value = offset};
}

static inline Operand further(Operand memory, int64_t distance) {
    memory.value += distance;
    return memory;
}

// A Virtual that stands for no value.
static inline Virtual select_temporary(Selection *s, IrType type) {
    return mir_new_virtual(s->mir, type <= IR_I64 ? BANK_GENERAL : BANK_VECTOR,
                           MAX(size_of(type), 8));
}

// ---- select.c

// Whether the code for `value` may be, or may call, code that the rules did not choose.
bool select_may_call(const Selection *s, IrValue value);

// ---- select_build.c: adding instructions

// Starts an instruction. The pointer is good until the next is started.
MirInstruction *select_begin(Selection *s, unsigned opcode, unsigned size);
// These add an operand to the newest instruction.
void select_add(Selection *s, MirOperand operand);
void select_add_source(Selection *s, unsigned field, Operand source);

static inline void select_add_result(Selection *s, Virtual result, unsigned field) {
    select_add(s, (MirOperand){result, MIR_DEFINES, ANY_REGISTER, 0, field});
}

static inline void select_add_fixed(Selection *s, Virtual value, unsigned role, X86Register reg) {
    select_add(s, (MirOperand){value, role, reg, 0, FIELD_IMPLIED});
}

static inline MirInstruction *select_newest(Selection *s) {
    return &LAST(&s->pending);
}

// Each of the following is one instruction, and returns `result`. If that is NO_VIRTUAL it is given
// a new general register.

// result = opcode(source)
Virtual select_make(Selection *s, Virtual result, unsigned opcode, unsigned size, Operand source);
// result = left opcode right, in two operands, of which `right` may be absent.
Virtual select_update(Selection *s, Virtual result, unsigned opcode, unsigned size, Virtual left,
                      Operand right);
// The same for the kin of add, given the opcode of the first form, as for emit_arithmetic.
Virtual select_combine(Selection *s, Virtual result, X86Opcode first_form, unsigned size,
                       Virtual left, Operand right);
// An instruction that writes no register.
void select_effect(Selection *s, unsigned opcode, unsigned size, Operand first, Operand second);

// The same three for SSE, in the VEX form if there is one. `size` is as for emit_vector.
Virtual select_vector_make(Selection *s, Virtual result, X86Opcode opcode, unsigned size,
                           Operand source);
Virtual select_vector_update(Selection *s, Virtual result, X86Opcode opcode, unsigned size,
                             Virtual left, Operand right);
void select_vector_effect(Selection *s, X86Opcode opcode, unsigned size, Operand first,
                          Operand second);
// Lets the two sources of the newest instruction trade places, if that can save a move.
void select_commute(Selection *s);
// Takes the newest instruction, which has only its result as an operand, out of the block and makes
// it that result's recipe.
void select_as_recipe(Selection *s);

// ---- select_facts.c

// Fills in the facts about each value, apart from `reg`.
void select_find_facts(Selection *s);
// The value whose register holds `value` too, by way of truncations and needless extensions.
IrValue select_holder(const Selection *s, IrValue value);

// ---- select_operand.c

// The register that holds a value; for the value that is being selected, the one to define.
Virtual select_virtual(Selection *s, IrValue value);
// A register that holds a number, which is as wide as `type` with zeros above.
Virtual select_number(Selection *s, IrType type, int64_t number);
IrWide select_constant_bits(const Selection *s, const IrInstruction *constant);
// Read-only memory that holds a constant. One of 32 bytes has the same two halves.
Operand select_literal(Selection *s, unsigned size, uint64_t low, uint64_t high);
// The load that gives the low `size` bytes of `value`, if it can be folded; or IR_NO_VALUE.
IrValue select_foldable_load(const Selection *s, IrValue value, unsigned size);
// `value` as a register, or as `size` bytes of memory.
Operand select_stored(Selection *s, IrValue value, unsigned size);
// The same, or as an immediate.
Operand select_operand(Selection *s, IrValue value, unsigned size);
// `value` as a register or an immediate.
Operand select_unstored(Selection *s, IrValue value);
// Whether code may name a symbol's address without the GOT.
bool select_is_direct(const Selection *s, const IrInstruction *symbol);

// What an address is in an address mode, if it needs no register.
AnchorKind select_anchor_for(const Selection *s, IrValue value);
// Takes apart the IR_ADD `value` itself, whatever else uses it.
Sum select_split_sum(const Selection *s, IrValue value);
Operand select_sum_operand(Selection *s, Sum sum);
// The memory at `address` + `offset`.
Operand select_address(Selection *s, IrValue address, int32_t offset);
// The same with room to add the size of a block to the displacement.
Operand select_block_address(Selection *s, IrValue address);

// ---- select_memory.c

Rule select_read, select_write, select_copy, select_zero, select_table, select_thread_address;

// Whether the flags for zero and the sign of `value` can come from the store just before the
// condition, as one instruction on memory. If so, that is arranged.
bool select_takes_flags_of_update(Selection *s, IrValue value);
// An integer is extended with zeros.
Virtual select_load(Selection *s, Virtual result, IrType type, Operand memory);
void select_store(Selection *s, IrType type, Operand memory, Operand source);
// A bit for each offset inside a small block at which a store just before `reader` begins or ends.
uint64_t select_seams(const Selection *s, IrValue reader, IrValue address, uint64_t size);
// Fills with zeros if `from` is absent. A large block takes a call. No move crosses a seam.
void select_copy_block(Selection *s, Operand to, Operand from, uint64_t size, uint64_t seams);

// ---- select_integer.c

Rule select_add_or_subtract, select_logic, select_multiply, select_with_twin, select_shift,
    select_negate, select_count_bits, select_swap_bytes, select_extend;

// A register that holds `value` extended to `size` bytes, which is 4 or 8.
Virtual select_extended(Selection *s, IrValue value, bool is_signed, unsigned size);
// What gives a shift of `type` the same count as `count` does.
IrValue select_bare_count(const Selection *s, IrValue count, IrType type);

// ---- select_float.c

Rule select_float_arithmetic, select_float_sign, select_square_root, select_integer_to_float,
    select_float_to_integer, select_float_to_float, select_bitcast;

// Sets the flags for a comparison of IR_F32 or IR_F64, and returns its condition.
unsigned select_compare_floats(Selection *s, const IrInstruction *comparison);
// Selects an IR_SELECT of floats without the flags, if that can be done.
bool select_float_choice(Selection *s, IrValue value);

// ---- select_x87_plan.c, select_x87.c

// Whether an instruction is one for select_x87, or a phi that has no Virtual.
bool select_suits_x87(const Ssa *ssa, const IrInstruction *instruction);
// Returns whether the function needs a plan. Calls ssa_reserve.
bool select_prepare_x87(Ssa *ssa);
// Comes after the facts are found.
void select_plan_x87(Selection *s);

Rule select_x87;

// Whether `value` needs code even if nobody has asked for its Virtual.
bool select_x87_has_home(const Selection *s, IrValue value);
// A comparison of IR_F80 is made only once. The second sets the flags and returns the condition.
bool select_x87_compares_here(const Selection *s, IrValue comparison);
unsigned select_x87_compare(Selection *s, const IrInstruction *comparison);
// A register as one of these operands stands for its slot, and NO_VIRTUAL for nowhere.
void select_x87_push(Selection *s, IrValue value);
void select_x87_pop(Selection *s, Operand to);
void select_x87_move(Selection *s, Operand to, Operand from);
// What a block begins with, and what one that ends in IR_GOTO ends with.
void select_x87_enter_block(Selection *s);
void select_x87_leave_block(Selection *s);

// ---- select_control.c

Rule select_truth, select_choice, select_branch, select_switch, select_indirect_jump, select_stop;

// Sets the flags, and returns the condition under which `value` is not zero.
unsigned select_condition(Selection *s, IrValue value);
// Selects an IR_ADD or IR_SUB of a comparison that the carry flag can stand for, if it is one.
bool select_with_carry(Selection *s, IrValue value);
// Has the newest instruction be a comparison that is made for `condition`, which it returns.
unsigned select_compared(Selection *s, unsigned condition);

// ---- select_call.c

Rule select_call, select_return, select_argument_area;

// Places the parameters. Comes before any rule.
void select_place_parameters(Selection *s);
// Adds what the entry block starts with. Comes after every rule.
void select_entry(Selection *s);
void select_call_routine(Selection *s, Routine routine, const Virtual *arguments, unsigned count);

// ---- select_pair.c

Rule select_low, select_high;

// Selects the store of a high half, with that of its low half, as arithmetic on memory, if it can.
bool select_pair_in_place(Selection *s, IrValue store);

// ---- select_atomic.c

Rule select_atomic_load, select_atomic_store, select_atomic_update, select_compare_exchange,
    select_fence;

// ---- select_vector.c, select_lane.c

Rule select_vector_arithmetic, select_intrinsic, select_insert, select_extract;

// Makes 0 or 1 of a condition, with an instruction that has these traits.
void select_flag(Selection *s, Virtual result, X86Condition condition, unsigned traits);

// ---- select_asm.c

Rule select_asm;

// ---- select_rare.c

// Leaves an instruction to the quick generator.
Rule select_delegate;
