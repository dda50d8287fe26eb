// The quick code generator: one pass over the IR, with no liveness analysis. A target supplies
// its QuickRules.
//
// The pass stops only at anchored instructions. The others form trees under those, and are selected
// from the top down when their one user asks for them, which folds them into its address modes and
// operands. An instruction that has been computed is overwritten with where its value is.
//
// Selecting an instruction has two steps. First each operand is *planned*, which computes whatever
// cannot be folded and may spill any register. Then the operands are *taken*, which brings them
// back and holds their registers until the instruction is done. At a label no value is in a
// register.
//
// A hint names the register where a value is wanted. One that is a variable's own is also a promise
// that nothing will read that variable before the result is there.
#pragma once

#include "codegen/codegen.h"
#include "codegen/frame.h"
#include "codegen/landing.h"
#include "codegen/switch.h"
#include "codegen/values.h"

// The operations of computed instructions; field `a` holds the register or the offset.
enum { IN_REGISTER = IR_OPERATION_COUNT, IN_FRAME };

// No target gives its last register to a value or a variable.
#define NO_HINT (MOST_REGISTERS - 1u)

// Read-only data that is written out after the function: a constant, or else a jump table.
typedef struct {
    ObjSymbol label;
    uint32_t size; // for a table, of an entry: 4 for offsets from its start, or 8 for addresses
    IrWide bits;
    Str bytes; // in place of the bits, if there are any
    Cluster cluster;
    uint64_t lowest; // the number that the first entry is for
    uint32_t entry_count;
    IrLabel otherwise;
} Literal;

// A switch on `number`, with two more registers that the search for its case may change.
typedef struct {
    const IrSwitch *choice;
    unsigned size;
    unsigned number;
    unsigned offset; // of the number in a cluster
    unsigned table;
} Search;

typedef struct Quick Quick;
typedef struct CallRules CallRules; // see call.h
typedef struct AsmMoves AsmMoves;   // see asm.h

// Selects instruction `value`, whose result is best left in register `hint`.
typedef void Selector(Quick *quick, IrValue value, unsigned hint);
// Selects an instruction that has no result, or no choice of where to leave it.
typedef void Action(Quick *quick, IrValue value);

// All that the pass knows of a target.
typedef struct {
    // An operation has one or the other. One with neither is refused by name.
    Selector *selectors[IR_OPERATION_COUNT];
    Action *actions[IR_OPERATION_COUNT];

    RegisterSet general; // hold integers of up to 64 bits
    RegisterSet vector;  // hold all else that is not wide
    // The registers of each kind that a shuffle may change.
    uint8_t general_spare;
    uint8_t vector_spare;

    // Calls quick_give_homes, and emits the prologue.
    void (*enter)(Quick *quick);
    // Emits the epilogue, if it can be reached, and fills in the frame's size.
    void (*leave)(Quick *quick, bool is_reached);
    void (*jump)(Quick *quick, ObjSymbol target);
    void (*trap)(Quick *quick);
    // Marks a place that an indirect jump may go to.
    void (*mark_landing)(Stream *stream, const Dialect *dialect);
    bool marks_cases; // a jump through a table needs that too

    // These two leave the flags as they are.
    void (*move)(Quick *quick, IrType type, unsigned to, unsigned from);
    void (*spill)(Quick *quick, IrType type, int32_t offset, unsigned from);
    // Loads a ready value, or its low part of type `type`, and does not count that as a use.
    void (*load)(Quick *quick, IrType type, unsigned to, IrValue value);

    // Jumps if `reg` compares so with `bound`.
    void (*branch_on_case)(Quick *quick, const Search *search, IrOperation comparison, unsigned reg,
                           uint64_t bound, ObjSymbol target);
    // Sets the search's offset to its number less `low`.
    void (*subtract_case)(Quick *quick, const Search *search, uint64_t low);
    // Jumps by the entry that the offset picks, a distance of 4 bytes from the table's start.
    void (*jump_through_table)(Quick *quick, const Search *search, ObjSymbol table);

    const CallRules *calls;
    const AsmMoves *asm_moves;
} QuickRules;

// A target's own generator begins with this.
struct Quick {
    CodeGenerator generator;
    const QuickRules *rules;
    Stream *stream;
    Arena *arena;
    const Dialect *dialect;
    IrFunction *function;
    IrInstruction *code;
    IrType widest_vector; // that any value of the function has: IR_I8X16 or IR_I8X32
    bool moves_vectors;   // has moved something to or from a vector register

    RegisterSet scratch;   // those that values may use
    RegisterSet occupied;  // by a value that has uses left
    RegisterSet held;      // by the instruction that is being selected
    RegisterSet variables; // those that variables have
    RegisterSet saved;     // by the prologue
    IrValue owners[MOST_REGISTERS];

    Frame frame;
    Vector(ObjSymbol) labels; // made when first needed; that of IR_NO_LABEL is the epilogue's
    Vector(bool) is_case;     // by label; empty unless a table's targets need marks
    Vector(Literal) literals;
    ClusterList clusters;
    LandingTable landings;
    Map constants;          // the label of each, by its contents and the section of the code
    Vector(char) inherited; // memory that the tuned generator reuses for each block's flags
    Map mnemonics;          // the rows that each intrinsic's name may mean

    Vector(AbiPlace) places; // of the parameters, and later of each call's arguments
    AbiPlace result;
    AbiState named;         // what the named parameters use up
    int32_t result_pointer; // where the hidden pointer is kept
    int32_t save_area;  // of registers that hold arguments, or that another convention preserves
    int32_t guard;      // where the stack guard is, or zero
    int32_t spills;     // the offset of their area, in a tuned function
    uint32_t asm_count; // in the file so far
};

// ---- Small things

static inline IrType quick_type(const Quick *quick, IrValue value) {
    return quick->code[value].type;
}

static inline bool quick_is_immediate(const Quick *quick, IrValue value, int64_t *number) {
    return is_immediate(&quick->code[value], number);
}

// A subtraction with borrow settles "less" and "not less"; the other orders swap its operands.
static inline bool quick_swaps_order(IrOperation operation) {
    return operation == IR_SGT || operation == IR_SLE || operation == IR_UGT || operation == IR_ULE;
}

// The register of the variable that `value` reads, or NOT_IN_REGISTER.
static inline unsigned quick_variable_register(const Quick *quick, IrValue value) {
    const IrInstruction *instruction = &quick->code[value];
    return instruction->operation == IR_GET ? quick->frame.homes.items[instruction->a].reg
                                            : NOT_IN_REGISTER;
}

static inline ObjSymbol quick_new_label(Quick *quick) {
    return object_label(quick->stream->object);
}

static inline ObjSymbol quick_label(Quick *quick, IrLabel label) {
    ObjSymbol *symbol = &quick->labels.items[label];
    if (*symbol == 0)
        *symbol = quick_new_label(quick);
    return *symbol;
}

static inline bool quick_is_vector(const Quick *quick, unsigned reg) {
    return quick->rules->vector & register_bit(reg);
}

// A type that covers all that `reg` may hold.
static inline IrType quick_whole_type(const Quick *quick, unsigned reg) {
    return quick_is_vector(quick, reg) ? quick->widest_vector : IR_I64;
}

// ---- pass.c

// Readies a generator that is all zeros.
void quick_init(Quick *quick, const QuickRules *rules, Stream *stream, const Dialect *dialect);
// Computes `value` now. It must not have been.
void quick_select(Quick *quick, IrValue value, unsigned hint);
// Selects an instruction whose operands are all fixed or computed, with every register vacant.
void quick_select_alone(Quick *quick, IrValue value, unsigned hint);
// Puts `value` in a variable's register, and does not count that as a use.
void quick_assign(Quick *quick, unsigned reg, IrValue value);

// Makes `value` ready: computed, or so simple that loading it needs no other register.
static inline void quick_prepare(Quick *quick, IrValue value, unsigned hint) {
    unsigned operation = quick->code[value].operation;
    if (operation > IR_GET && operation < IN_REGISTER)
        quick_select(quick, value, hint);
}

// ---- literal.c

// Has a literal written out after the function, unless the same constant is at hand already, and
// returns its label.
ObjSymbol quick_add_literal(Quick *quick, Literal literal);
void quick_emit_literals(Quick *quick);

// ---- register.c: where values are. Nothing here changes the flags.

// Holds and returns a register for `type`: `hint` if it can be had.
unsigned quick_allocate(Quick *quick, IrType type, unsigned hint);
// Holds these very registers, and moves any values out of them.
void quick_claim(Quick *quick, RegisterSet registers);
void quick_spill(Quick *quick, RegisterSet registers);

static inline void quick_spill_all(Quick *quick) {
    if (quick->occupied != 0)
        quick_spill(quick, quick->occupied);
}

// Ends the selection of `value`, whose result is in `reg`.
static inline void quick_define(Quick *quick, IrValue value, unsigned reg) {
    IrInstruction *instruction = &quick->code[value];
    instruction->operation = IN_REGISTER;
    instruction->a = reg;
    quick->held = 0;
    if (instruction->uses != 0) {
        quick->occupied |= register_bit(reg) & quick->scratch;
        quick->owners[reg] = value;
    }
}

// Ends the selection of `value` with a temporary, to which the caller writes the result.
int32_t quick_result_offset(Quick *quick, IrValue value);
// A temporary that holds any value, and lasts until the next anchored instruction.
int32_t quick_temporary_offset(Quick *quick);
// Counts one use of a value as done.
void quick_release(Quick *quick, IrValue value);

// Reports what is wrong with the instruction `value`, and defines it as anything.
COLD void quick_reject(Quick *quick, IrValue value, const char *fault);

// Takes a value that is in a register: holds that, and counts one use.
static ALWAYS_INLINE unsigned quick_take_computed(Quick *quick, IrInstruction *instruction) {
    RegisterSet bit = register_bit(instruction->a);
    quick->held |= bit & quick->scratch;
    if (--instruction->uses == 0)
        quick->occupied &= ~bit;
    return instruction->a;
}

// Takes a ready value by loading it into a register that may be changed.
unsigned quick_take_loaded(Quick *quick, IrValue value, IrType type, unsigned hint);

// Takes a ready value in a register that must not be changed.
static ALWAYS_INLINE unsigned quick_take_value(Quick *quick, IrValue value) {
    if (quick->code[value].operation == IN_REGISTER)
        return quick_take_computed(quick, &quick->code[value]);
    unsigned reg = quick_variable_register(quick, value);
    return reg != NOT_IN_REGISTER
               ? reg
               : quick_take_loaded(quick, value, quick_type(quick, value), NO_HINT);
}

// Register moves that take effect all at once.
typedef struct {
    RegisterSet targets;
    uint8_t sources[MOST_REGISTERS];
} Shuffle;

static inline void shuffle_add(Shuffle *shuffle, unsigned to, unsigned from) {
    shuffle->sources[to] = from;
    if (to != from)
        shuffle->targets |= register_bit(to);
}

// May change the spare registers, which must not be targets.
void quick_shuffle(Quick *quick, Shuffle *shuffle);

// ---- tree.c: what a tree that is still to be computed does

// Moves the constants that are added to `value` into `*offset`, and returns what they are added to.
static ALWAYS_INLINE IrValue peel_scaled_offset(const Quick *quick, IrValue value, unsigned scale,
                                                int64_t *offset) {
    int64_t number;
    while (quick->code[value].operation == IR_ADD &&
           quick_is_immediate(quick, quick->code[value].b, &number) &&
           is_foldable(*offset + number * (1 << scale))) {
        *offset += number * (1 << scale);
        value = quick->code[value].a;
    }
    return value;
}

static ALWAYS_INLINE IrValue peel_offset(const Quick *quick, IrValue value, int64_t *offset) {
    return peel_scaled_offset(quick, value, 0, offset);
}

// The simplest value that is zero just when `value` is or, if this flips `*when`, when it is not.
static ALWAYS_INLINE IrValue quick_simplest_test(const Quick *quick, IrValue value, bool *when) {
    for (;; value = quick->code[value].a) {
        const IrInstruction *step = &quick->code[value];
        if ((step->operation == IR_EQ || step->operation == IR_NE) &&
            is_zero_constant(&quick->code[step->b]))
            *when ^= step->operation == IR_EQ;
        else if (!is_extension(step) &&
                 !(step->operation == IR_TRUNCATE && ir_is_test(quick->code[step->a].operation)))
            return value;
    }
}

// Whether the factors of an IR_I128 are both extended, in the same way, from 64 bits.
bool quick_multiplies_words(const Quick *quick, const IrInstruction *product);
// Whether computing `value` reads the variable that is in `reg`.
bool quick_reads(const Quick *quick, IrValue value, unsigned reg);

// What a chain of extensions starts from. Sets `*is_signed` to the kind of the one that does for
// all.
IrValue quick_extension_source(const Quick *quick, IrValue value, bool *is_signed);

// ---- search.c

// Starts `is_case` afresh for so many labels, and returns whether it is wanted.
static inline bool quick_begin_marking_cases(Quick *quick, uint32_t count) {
    quick->is_case.count = 0;
    if (LIKELY(!(quick->dialect->hardening.flow & PROTECTS_BRANCHES)) || !quick->rules->marks_cases)
        return false;
    RESERVE(quick->arena, &quick->is_case, count);
    memset(quick->is_case.items, 0, quick->is_case.count = count);
    return true;
}

static inline bool quick_is_marked_case(const Quick *quick, IrLabel label) {
    return label < quick->is_case.count && quick->is_case.items[label];
}

// Notes in `is_case` where the tables of all the function's switches lead.
void quick_mark_cases(Quick *quick);
// Jumps to the case that the number has.
void quick_search(Quick *quick, const Search *search);
void quick_emit_jump_table(Quick *quick, const Literal *table);

// ---- helper.c: what libgcc does

// Whether some target leaves to libgcc the conversions between this type and a float.
static inline bool converts_by_helper(IrType type) {
    return type == IR_I128 || type == IR_F16 || type == IR_F128;
}

// Selects a conversion, arithmetic on IR_F128, or a division of IR_I128, as a call.
void quick_by_helper(Quick *quick, IrValue value);
// Calls the helper for a comparison of IR_F128. Returns the comparison of its result, an int, with
// zero that gives the answer.
IrOperation quick_compare_by_helper(Quick *quick, IrValue value);
