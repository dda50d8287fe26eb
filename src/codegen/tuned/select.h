// Instruction selection for the tuned generator.
//
// It goes through a function backwards, so each value's users come before it. A user either folds
// the value into its own instruction or asks for its Virtual, and a pure value that nobody has
// asked for gets no code. A rule adds the instructions for one value, in their own order.
//
// Asking for a Virtual or an Operand adds nothing to the block, so it leaves the flags alone; but
// it must not happen between select_begin and that instruction's last operand.
#pragma once

#include "codegen/tuned/tuned.h"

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

typedef enum { OPERAND_ABSENT, OPERAND_REGISTER, OPERAND_MEMORY, OPERAND_IMMEDIATE } OperandKind;

// An operand whose registers are virtual. All zeros is an absent one.
typedef struct {
    uint8_t kind; // an OperandKind
    uint8_t scale;
    uint8_t anchor_kind;
    bool is_pinned; // a register whose slot will not do, though the instruction takes memory
    Virtual base;   // or the register itself
    Virtual index;
    uint32_t anchor;
    int64_t value; // the displacement or immediate
} Operand;

// An address, or another sum, taken apart.
typedef struct {
    IrValue base;
    IrValue index;
    unsigned scale;
    int64_t offset;
} Sum;

typedef struct SelectionTarget SelectionTarget;
typedef struct CallSelection CallSelection; // see call.h

typedef struct {
    TunedFunction *tuned;
    Mir *mir;
    Ssa *ssa;
    const Dialect *dialect;
    FeatureSet features;
    IrInstruction *code;
    ValueFacts *facts;
    const SelectionTarget *target;
    void *plan; // the target's, if some values have no Virtuals; see SelectionTarget
    Vector(MirInstruction) pending; // of the block, from its end back to the present value's
    Vector(IrValue) realigned;      // the addresses of over-aligned slots that have been asked for
    ClusterList clusters;
    Virtual recent[64]; // recipes that the target may use again, by its own hash
    Map mnemonics;      // of intrinsics
    BlockId block;
    IrValue value;       // that is being selected
    uint32_t last_write; // a load of a later order may be folded into it
} Selection;

typedef void Rule(Selection *s, IrValue value);

// What a target supplies. A hook that is given NO_VIRTUAL for its result makes a new one.
struct SelectionTarget {
    // By operation. One that has no rule here or in select.c is left to the quick generator.
    Rule *const *general_rules; // for values of any type
    Rule *const *scalar_rules;  // for integers of up to 64 bits, IR_F32 and IR_F64
    Rule *vector_rule;          // for vectors, of the operations that have scalar rules
    const CallSelection *calls;
    const AsmBinder *asm_binder;
    RegisterFile (*registers)(const TunedFunction *tuned);
    // If there are any, these improve the code: the pending instructions of a whole block, and the
    // function once it has its registers and its order.
    void (*finish_block)(Selection *s);
    void (*finish)(TunedFunction *tuned);

    // How many instructions a recipe takes. Without this, each takes one.
    unsigned (*recipe_length)(MirInstruction *recipe);

    // Each of these is one instruction, whose only operands are those that it is given.
    Virtual (*take_address)(Selection *s, Virtual result, Operand memory);
    // An integer is extended with zeros.
    Virtual (*load)(Selection *s, Virtual result, IrType type, Operand memory);
    // The source is a register or the immediate 0.
    void (*store)(Selection *s, IrType type, Operand memory, Operand source);
    // Of a float or a vector.
    void (*make_constant)(Selection *s, Virtual result, const IrInstruction *constant);

    // These may be several.
    Virtual (*extend)(Selection *s, Virtual result, IrValue value, bool is_signed, unsigned size);
    Virtual (*add_number)(Selection *s, unsigned size, Virtual source, int32_t number);
    // The memory at an address, with room to add the size of a block to the displacement.
    Operand (*block_address)(Selection *s, IrValue address);
    // Sets the flags, and returns the condition under which a value from select_bare_truth is not
    // zero.
    unsigned (*test)(Selection *s, IrValue value);

    // Whether the quick generator needs no frame for an instruction, and takes and leaves its
    // values in `first_registers` and, for a second operand, the next.
    bool (*is_light)(const Selection *s, const IrInstruction *instruction);
    // Gives the newest instruction, a TUNED_DELEGATED, its clobbers and traits.
    void (*describe_delegated)(Selection *s, const IrInstruction *original);
    uint8_t first_registers[BANK_COUNT];

    uint32_t save_area_size;    // for va_arg, in full
    uint32_t probe_interval;    // the most by which the stack may grow untouched
    uint8_t pieces_at_once;     // of a block that is copied: 1 or 2
    bool has_absolute_tables;   // for jumps, in code that is not position-independent
    bool extends_table_indices; // of 32 bits, as it jumps
    bool copies_library_data;   // into a position-independent program

    // For a target whose registers for IR_F80 are a stack. The first may set `plan`, once the facts
    // are found, and the others are called only if it does.
    void (*make_plan)(Selection *s);
    bool (*is_planned)(const Ssa *ssa, const IrInstruction *instruction);
    Rule *planned_rule;
    bool (*has_home)(const Selection *s, IrValue value); // so it needs code, though unasked for
    void (*enter_block)(Selection *s);
    void (*leave_block)(Selection *s); // that ends in IR_GOTO
};

// ---- Small things

static inline IrType select_type(const Selection *s, IrValue value) {
    return s->code[value].type;
}

// The size of the instructions that work on an integer type.
static inline unsigned working_size(IrType type) {
    return type == IR_I64 ? 8 : 4;
}

// Whether the scalar rules take a type.
static inline bool is_scalar(IrType type) {
    return type <= IR_I64 || type == IR_F32 || type == IR_F64;
}

static inline bool is_single_use(const Selection *s, IrValue value, IrOperation operation) {
    return s->code[value].operation == operation && s->code[value].uses == 1;
}

static inline bool select_is_immediate(const Selection *s, IrValue value, int64_t *number) {
    return is_immediate(&s->code[value], number);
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
    return (Operand){.kind = OPERAND_REGISTER, .base = reg};
}

static inline Operand pinned(Virtual reg) {
    return (Operand){.kind = OPERAND_REGISTER, .is_pinned = true, .base = reg};
}

static inline Operand immediate(int64_t number) {
    return (Operand){.kind = OPERAND_IMMEDIATE, .value = number};
}

static inline Operand anchored(AnchorKind kind, uint32_t anchor, int64_t offset) {
    return (Operand){
        .kind = OPERAND_MEMORY, .anchor_kind = kind, .anchor = anchor, .value = offset};
}

static inline Operand further(Operand memory, int64_t distance) {
    memory.value += distance;
    return memory;
}

static inline bool select_is_vector(const Selection *s, Virtual value) {
    return s->mir->virtuals.items[value].bank == BANK_VECTOR;
}

// A Virtual that stands for no value.
static inline Virtual select_temporary(Selection *s, IrType type) {
    return mir_new_virtual(s->mir, type <= IR_I64 ? BANK_GENERAL : BANK_VECTOR,
                           MAX(size_of(type), 8));
}

// `result`, or a new Virtual if that is NO_VIRTUAL.
static inline Virtual select_or_new(Selection *s, Virtual result, IrType type) {
    return result != NO_VIRTUAL ? result : select_temporary(s, type);
}

// ---- select.c

// Makes room for the copies of instructions that are left to the quick generator.
static inline void select_reserve(Ssa *ssa) {
    enum { ROOM_PER_ASM = 64 };
    ssa_reserve(ssa, ssa->function.arguments.count + ROOM_PER_ASM * ssa->function.asms.count);
}

// Selects, allocates and lays out a function for which mir_begin and select_reserve have been
// called. Returns NULL if it wants more registers than there are.
Mir *select_function(TunedFunction *tuned, const Dialect *dialect, const SelectionTarget *target);
// Whether the code for `value` may be, or may call, code that the rules did not choose.
bool select_may_call(const Selection *s, IrValue value);

// Starts an instruction. The pointer is good until the next is started.
MirInstruction *select_begin(Selection *s, unsigned opcode, unsigned size);
// Adds an operand to the newest instruction.
void select_add(Selection *s, MirOperand operand);

static inline MirInstruction *select_newest(Selection *s) {
    return &LAST(&s->pending);
}

static inline void select_add_result(Selection *s, Virtual result, unsigned field) {
    select_add(s, (MirOperand){result, MIR_DEFINES, ANY_REGISTER, 0, field});
}

static inline void select_add_use(Selection *s, Virtual value, unsigned field) {
    select_add(s, (MirOperand){value, MIR_USE, ANY_REGISTER, 0, field});
}

static inline void select_add_fixed(Selection *s, Virtual value, unsigned role, unsigned reg) {
    select_add(s, (MirOperand){value, role, reg, 0, FIELD_IMPLIED});
}

// Gives the newest instruction its one operand in memory.
static inline void select_add_memory(Selection *s, Operand memory) {
    MirInstruction *instruction = select_newest(s);
    Details *details = details_of(instruction);
    details->displacement = (int32_t)memory.value;
    details->anchor = memory.anchor;
    details->anchor_kind = memory.anchor_kind;
    details->scale = memory.scale;
    if (memory.anchor_kind == ANCHOR_SLOT || memory.anchor_kind == ANCHOR_OUTGOING)
        instruction->traits |= MIR_NEEDS_FRAME;
    if (memory.base != NO_VIRTUAL)
        select_add_use(s, memory.base, FIELD_BASE);
    if (memory.index != NO_VIRTUAL)
        select_add_use(s, memory.index, FIELD_INDEX);
}

// Takes the newest instruction, which has only its result as an operand, out of the block and makes
// it that result's recipe.
void select_as_recipe(Selection *s);

// ---- facts.c

// Fills in the facts about each value, apart from `reg`.
void select_find_facts(Selection *s);
// All of the register of `value` above this many bits is zero.
unsigned select_bits(const Selection *s, IrValue value);
// The value whose register holds `value` too, by way of truncations and needless extensions.
IrValue select_holder(const Selection *s, IrValue value);

// ---- value.c

// The register that holds a value; for the value that is being selected, the one to define.
Virtual select_virtual(Selection *s, IrValue value);
// A register that holds a number, which is as wide as `type` with zeros above.
Virtual select_number(Selection *s, IrType type, int64_t number);
// A register that holds `value` extended to `size` bytes, which is 4 or 8.
Virtual select_extended(Selection *s, IrValue value, bool is_signed, unsigned size);
// Defines a new register as a vector of zeros.
Virtual select_zeros(Selection *s, Virtual result);

// Read-only memory that holds a constant. One of 32 bytes has the same two halves.
Operand select_literal(Selection *s, unsigned size, uint64_t low, uint64_t high);
// Whether code may name a symbol's address without the GOT.
bool select_is_direct(const Selection *s, const IrInstruction *symbol);
// What an address is in an address mode, if it needs no register.
AnchorKind select_anchor_for(const Selection *s, IrValue value);

// ---- fold.c

// The load that gives the low `size` bytes of `value`, if it can be folded; or IR_NO_VALUE.
IrValue select_foldable_load(const Selection *s, IrValue value, unsigned size);
// What gives a shift of `type` the same count as `count` does.
IrValue select_bare_count(const Selection *s, IrValue count, IrType type);
// What `count` is the opposite of, as a count for `width` bits; or IR_NO_VALUE.
IrValue select_opposite_count(const Selection *s, IrValue count, unsigned width);

// Moves the constants that are added to `value` into `*offset`, and returns what they are added to.
IrValue select_peel(const Selection *s, IrValue value, unsigned scale, int64_t *offset);
// Whether `value` is a sum of two registers that an address mode had better make anew.
bool select_may_split(const Selection *s, IrValue value);
// Once a pointer has been stepped, counting back from the new value lets the old one die.
IrValue select_after_step(Selection *s, IrValue value, unsigned scale, int64_t *offset);

// ---- block.c

Rule select_copy, select_zero, select_table;

// A bit for each offset inside a small block at which a store just before `reader` begins or ends.
uint64_t select_seams(const Selection *s, IrValue reader, IrValue address, uint64_t size);
// Fills with zeros if `from` is absent. A large block takes a call. No move crosses a seam.
void select_copy_block(Selection *s, Operand to, Operand from, uint64_t size, uint64_t seams);

// ---- condition.c

// Whether `value` compares, or tests for overflow, types that the scalar rules take.
static inline bool select_is_scalar_test(const Selection *s, IrValue value) {
    return ir_is_test(s->code[value].operation) && is_scalar(select_type(s, s->code[value].a));
}

// Sets the flags, and returns the target's condition under which `value` is not zero.
unsigned select_condition(Selection *s, IrValue value);
// Has the newest instruction be a comparison that is made for `condition`, which it returns.
unsigned select_compared(Selection *s, unsigned condition);
// Whether an extension is better not made: that takes an instruction, or keeps a load from folding.
bool select_is_worth_skipping(const Selection *s, IrValue value);
// What `value` is zero or not zero together with; or, with `*is_inverted` flipped, in turn with.
// Loads are folded only into what is selected once, so this may raise `last_write`.
IrValue select_bare_truth(Selection *s, IrValue value, bool *is_inverted);
// Has the flags of the arithmetic on `left` and `right` kept for `test`, if only stores of its
// result and the steps of the condition lie between that and the value that is being selected.
bool select_take_flags(Selection *s, const IrInstruction *test, IrOperation operation, IrValue left,
                       IrValue right);
// The same for a test of whether a sum is less than one of its terms, and so has carried.
bool select_take_carry(Selection *s, const IrInstruction *test, IrValue sum, IrValue term);

// ---- switch.c

Rule select_switch;

// ---- delegate.c

// Leaves an instruction to the quick generator.
Rule select_delegate;

// Whether the quick generator calls a function for an instruction, on any target.
bool select_calls_helper(const Selection *s, const IrInstruction *instruction);
