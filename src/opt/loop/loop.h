// What the passes over loops share: the form that they want a loop in, how its values evolve from
// one round to the next, and how many rounds it makes.
#pragma once

#include "ir/arithmetic.h"
#include "opt/alias.h"

// ---- Form: form.c

// Gives each loop a preheader: the only block outside that leads to its header, and leads nowhere
// else. The function stays tidy, and no pass need count this as a change.
void loop_prepare(Optimizer *o);
// NO_BLOCK if the loop has none.
BlockId loop_preheader(const Ssa *ssa, LoopId loop);
// How many instructions a copy would add: more than `limit` if it is too large or cannot be copied.
uint32_t loop_block_size(const Ssa *ssa, BlockId block, uint32_t limit);
uint32_t loop_size(const Ssa *ssa, LoopId loop, uint32_t limit);

// ---- Sums: sum.c

// A value as 64 bits. The upper bits of a narrow one that is not extended are of no account.
typedef struct {
    IrValue value;
    IrOperation extension; // IR_SEXT, IR_ZEXT or IR_NOTHING
} Atom;

// factor * atom * scale. A scale with no value is 1.
typedef struct {
    Atom atom;
    Atom scale;
    int64_t factor;
} Term;

enum { MOST_TERMS = 5 };

// Its arithmetic wraps at 64 bits. No two terms differ only in their factors, and none is 0.
typedef struct {
    Term terms[MOST_TERMS];
    uint32_t count;
    int64_t constant;
} Sum;

static inline bool atom_equals(Atom a, Atom b) {
    return a.value == b.value && a.extension == b.extension;
}

static inline Sum sum_of(IrValue value) {
    return (Sum){{{{.value = value}, .factor = 1}}, 1, 0};
}

// These two return false, and spoil the sum, if it would have too many terms.
bool sum_add_term(Sum *sum, Term term);
bool sum_add(Sum *sum, const Sum *other, int64_t factor);
// Whether `a` less `b` is a constant, and if so which.
bool sum_distance(const Sum *a, const Sum *b, int64_t *distance);
// Computes the sum before an instruction, as an IR_I64.
IrValue sum_emit(Ssa *ssa, const Sum *sum, IrValue before);
// value + number, in the value's type.
IrValue sum_emit_offset(Ssa *ssa, IrValue value, int64_t number, IrValue before);
// Cuts an IR_I64 to `type`, which may be the same.
IrValue sum_emit_cut(Ssa *ssa, IrValue value, IrType type, IrValue before);

// ---- Induction: induction.c

// In round k, counting from 0, a value is start + k * stride * scale.
typedef struct {
    Sum start;
    int64_t stride;
    Atom scale;
} Evolution;

typedef struct {
    __int128 low;
    __int128 high;
} __attribute__((packed, aligned(ARENA_ALIGNMENT))) Interval;

// A loop with a preheader and one latch.
typedef struct {
    Ssa *ssa;
    LoopId id;
    BlockId preheader;
    BlockId header;
    BlockId latch;
    uint32_t entry; // the preheader's index among the header's two predecessors
    bool has_one_exit;

    // If `counter` is a value, the latch goes round again while `tested relation bound`.
    IrValue counter; // the phi that `tested` is made from
    IrValue tested;
    IrValue bound;
    IrOperation relation;
    uint32_t exit;   // the index of the latch's successor that is outside
    bool is_entered; // the counter's first value would pass the test, and the test is of its next
    bool is_bounded; // the counter never wraps, and stays in `span`
    Interval span;

    // If `is_counted`, these tell in which round the latch would leave. See loop_emit_rounds.
    bool is_counted;
    bool has_plain_rounds; // their number is `rounds`
    Sum rounds;
    Sum first; // of the tested values
    Sum limit; // the nearest value that fails the test
    int64_t stride;
} Induction;

static inline bool loop_is_less(IrOperation relation) {
    return relation == IR_SLT || relation == IR_SLE || relation == IR_ULT || relation == IR_ULE;
}

// Returns false if the loop is not in the form for it.
bool loop_study(Induction *l, Ssa *ssa, LoopId loop);
// How an integer evolves, once extended as in an Atom. Returns false if that is not in even steps.
bool loop_evolution(const Induction *l, IrValue value, IrOperation extension, Evolution *evolution);
// The same for the address of a load or a store, with its offset.
bool loop_address(const Induction *l, IrValue access, Evolution *evolution);
// Whether the loop has no other exit, and no call that may never return.
bool loop_leaves_only_by_test(const Induction *l);
// Computes how many times a counted loop's header runs, at most, as an IR_I64 in the preheader.
IrValue loop_emit_rounds(const Induction *l);
// Computes what an evolving value is in round number `round`, as an IR_I64.
IrValue loop_emit_value_in(const Induction *l, const Evolution *evolution, IrValue round,
                           IrValue before);

// 0 unless that number is a constant.
static inline uint64_t loop_constant_rounds(const Induction *l) {
    return l->has_plain_rounds && l->rounds.count == 0 ? l->rounds.constant : 0;
}

static inline bool loop_defines(const Induction *l, IrValue value) {
    return ssa_in_loop(l->ssa, l->id, ssa_block_of(l->ssa, value));
}

static inline IrValue loop_first_input(const Induction *l, IrValue phi) {
    return ssa_resolve(l->ssa, ssa_inputs(l->ssa, phi)[l->entry]);
}

static inline IrValue loop_next_input(const Induction *l, IrValue phi) {
    return ssa_resolve(l->ssa, ssa_inputs(l->ssa, phi)[!l->entry]);
}

// The instruction before which the preheader's work goes.
static inline IrValue loop_threshold(const Induction *l) {
    return ssa_block(l->ssa, l->preheader)->last;
}

// Sets an input of a phi, and counts the use.
static inline void loop_set_input(Ssa *ssa, IrValue phi, uint32_t index, IrValue input) {
    ssa_inputs(ssa, phi)[index] = input;
    ssa_at(ssa, input)->uses++;
}

// Resolves the operands in a loop, and sets the entry of `counts` for each value that it defines to
// the number of its uses there. With fewer than its `uses`, a value may be used after the loop.
void loop_count_uses(const Induction *l, uint32_t *counts);

// ---- Putting other code in the place of a counted loop of one block: rebuild.c

// The entries of the arrays are those of the old loop's values.
typedef struct {
    Induction l;
    Optimizer *o;
    const Aliasing *aliasing; // made when first needed
    bool knows_frequencies;
    uint32_t *inner_uses;
    uint32_t *numbers; // for any use
    IrValue *resumed;  // for a phi, what it is when the new code has finished
    IrValue *finals;   // for a value that is used afterwards, what it was in the last round done

    // While a main loop is being built.
    IrValue rounds;
    IrValue main_rounds;
    BlockId setup; // runs once before `body`
    BlockId body;
    BlockId finish; // and once after
    IrValue round;  // the number of the first round that the body stands for
} Rebuild;

typedef bool Rebuilder(Rebuild *r);

// Offers each such loop to `rebuilder`, which returns whether it has replaced it.
bool rebuild_loops(Optimizer *o, Rebuilder *rebuilder);
// Readies `r` for loops that are studied by the caller.
Rebuild rebuild_start(Optimizer *o);

static inline bool rebuild_is_used_after(const Rebuild *r, IrValue value) {
    return r->inner_uses[value] < ssa_at(r->l.ssa, value)->uses;
}

// If this is asked at all, it must be before the first loop is replaced.
bool rebuild_is_cold(Rebuild *r);
// Whether a load or store may reach, in any round, what a later one does in any.
bool rebuild_may_meet(Rebuild *r, IrValue early, IrValue late);
// Drops the loop. All that is used after it must evolve.
void rebuild_drop(Rebuild *r, IrValue rounds);
// Adds an empty loop that does the rounds in groups of `group`, a power of two. It runs if there is
// a whole group, and `is_allowed`, if that is a value, is not 0. `r->rounds` must be set.
void rebuild_open(Rebuild *r, uint32_t group, IrValue is_allowed);
// Adds a phi to the new body, whose next value is for the caller to set as input 1.
IrValue rebuild_add_phi(Rebuild *r, IrValue first);
// Has a copy of the old loop do the remaining rounds. `resumed` and `finals` must be set where the
// values do not evolve.
void rebuild_close(Rebuild *r);
// Copies the work of one round before an instruction. `copies` has an entry for each phi, and is
// given one for every other value.
void rebuild_copy_round(const Rebuild *r, IrValue *copies, IrValue before);

// What stands in such a copy for any operand of the old loop.
static inline IrValue rebuild_copy_of(const Rebuild *r, const IrValue *copies, IrValue value) {
    return loop_defines(&r->l, value) ? copies[value] : value;
}

// ---- Vectors: vector.c

// Whether a loop is best left to vectors, which will do all its rounds with no test.
bool loop_suits_vectors(Rebuild *r);
