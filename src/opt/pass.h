// What a pass is given, and the passes themselves. pipeline.c says in which order they run, and
// why.
//
// A pass gets a tidy function with room to grow, and returns whether it changed anything. If so the
// function is tidied again, so a pass may leave dead code, forwarded operands and blocks that
// cannot be reached. It takes time in near proportion to the function's size.
#pragma once

#include "ir/arithmetic.h"
#include "ir/ssa.h"
#include "machine/machine.h"
#include "opt/options.h"

typedef struct Optimizer Optimizer;
typedef bool Pass(Optimizer *o);

typedef struct {
    Pass *pass;
    uint64_t changes;
} PassRun;

enum { MOST_PASSES = 64 };

// One thread's state.
struct Optimizer {
    Ssa *ssa;
    Arena *scratch; // emptied after each pass
    const Dialect *dialect;
    uint64_t rewrites_left;  // see opt_may_rewrite
    struct RuleIndex *rules; // made as it is needed
    uint32_t *rule_counts;   // if not NULL, how often each rule has applied
    IrLibrarySymbols library;

    // The pipeline's own.
    const OptOptions *options;
    struct Program *program;   // the whole file; NULL for IR text
    Buffer *text;              // where the IR is printed
    uint64_t changes;          // how many runs of passes have changed anything
    PassRun runs[MOST_PASSES]; // what that was after each pass's last run
};

// Comes before each change that is not needed to generate code. Once it has said no it always does,
// which lets a search find the first rewrite that breaks a program.
static inline bool opt_may_rewrite(Optimizer *o) {
    return o->rewrites_left != 0 && o->rewrites_left-- != 0;
}

static inline bool opt_favours_size(const Optimizer *o) {
    return o->dialect->optimization.level == OPTIMIZE_SIZE;
}

// Takes one more word into a hash.
static inline uint32_t opt_mix(uint32_t hash, uint32_t word) {
    return (hash + word) * 0x9e3779b97f4a7c15 >> 32;
}

// Whether an instruction depends on nothing but its operands, and may run where it would not have.
static inline bool opt_may_speculate(const Optimizer *o, const IrInstruction *instruction) {
    int64_t divisor;
    switch (instruction->operation) {
    case IR_SDIV ... IR_UREM:
        return ssa_is_constant(o->ssa, instruction->b, &divisor) && divisor != 0 && divisor != -1;
    case IR_FADD ... IR_FDIV:
    case IR_FEQ ... IR_UNORDERED:
    case IR_SQRT:
    case IR_SIGNED_TO_FLOAT ... IR_FLOAT_TO_FLOAT:
        return o->dialect->ignores_traps && !o->dialect->rounding_math;
    case IR_ADD ... IR_MUL:
    case IR_SHL ... IR_SAR:
    case IR_EQ ... IR_ULE:
    case IR_SADD_OVERFLOWS ... IR_FABS:
    case IR_SEXT ... IR_TRUNCATE:
    case IR_BITCAST:
    case IR_SELECT ... IR_UMUL_HIGH:
    case IR_EXTRACT ... IR_INSERT:
        return true;
    default:
        return false;
    }
}

// ---- Values and branches

// Folds constants, applies rules.def, makes equal values one, and settles the branches that ranges
// decide. Constants are left as second operands.
Pass opt_simplify;
// The same, and also divides by multiplying and compares at the narrowest width.
Pass opt_simplify_late;
// Regroup chains of one operation: so that a loop's invariant terms come together, and so that the
// term that is ready last is taken last. opt_simplify may undo the second.
Pass opt_group_invariants;
Pass opt_shorten_chains;
// Does as opt_shorten_chains does, for the least or greatest of three.
Pass opt_regroup_extremes;

// Settles known branches, drops those that choose nothing, joins blocks and skips empty ones.
Pass opt_simplify_graph;
// Finds the constants that pass through phis, and the branches that they settle.
Pass opt_propagate_constants;
// Copies short paths on which a branch's outcome is known, so that they need not ask.
Pass opt_thread_jumps;
// Makes a switch of a run of branches on one value, where that takes fewer tests.
Pass opt_merge_tests;
// Leaves only the switches that are tables of jumps, on an index that is in bounds.
Pass opt_lower_switches;
// Has the returns that follow little work meet, if a branch chooses between two.
Pass opt_join_returns;
// Replaces branches round a little arithmetic with IR_SELECT.
Pass opt_make_selects;
// Computes above a branch what both its arms begin with.
Pass opt_hoist;
// Keeps one copy of the code with which several blocks end.
Pass opt_share_tails;
// Moves instructions to the rarer blocks that alone need them.
Pass opt_sink;
// Steps each variable of a loop after the last use of its old value, so that one register serves.
Pass opt_delay_steps;
// Drops the loops that do nothing and certainly end.
Pass opt_drop_idle_loops;
// Makes a loop of a function's last calls to itself.
Pass opt_loop_tail_recursion;
// Sets IR_CALL_TAIL. No instruction may be put after such a call.
Pass opt_mark_tail_calls;

// ---- Memory

// Has asm statements take and give values in registers, where lowering gave addresses.
Pass opt_free_asm_operands;
// Makes variables of the parts of slots that are reached only at constant offsets.
Pass opt_split_aggregates;
// Replaces loads with the values that earlier loads and stores had, through phis if need be.
Pass opt_forward_loads;
// Makes loads and stores of small copies, and has others skip temporaries.
Pass opt_shorten_copies;
// Drops the stores, copies and zeroing that nothing reads.
Pass opt_drop_dead_stores;
// Makes one load of the bytes that are put together into a number. The second merges stores too.
Pass opt_merge_loads;
Pass opt_merge_accesses;

// ---- Loops

// Copies the tests at the top of a loop to before it, so that each round ends with them.
Pass opt_rotate_loops;
// Moves what does not change out of loops, and keeps in registers the places that they write.
Pass opt_hoist_invariants;
// Drops the loops that only count, and makes calls of those that fill or copy memory.
Pass opt_replace_loops;
// Copies the body of a small innermost loop once for each round, if their number is a constant.
Pass opt_unroll_loops;
// Makes two loops of one with a test that never changes.
Pass opt_unswitch_loops;
// Has a simple counted loop do several rounds at once, in vectors or else one after another.
Pass opt_vectorize_loops;
Pass opt_group_rounds;
// Keeps in a register what one round stores and the next loads. The second is for a loop whose only
// store is of a vector, and so needs to know no objects.
Pass opt_carry_stores;
Pass opt_carry_vectors;
// Makes vectors of neighbouring stores and of the like work that leads to them, in a loop or not.
Pass opt_pack_lanes;
// Chooses induction variables. The new addresses no longer show which objects they point into.
Pass opt_reduce_strength;

// ---- Hints and the library

// Whether the function has a hint of ir/hint.h whose operation is from `first` to `last`.
bool opt_has_operation(const Ssa *ssa, IrOperation first, IrOperation last);
// Both make chances of expectations and cold labels. The first keeps an expectation that is
// returned.
Pass opt_take_expectations;
Pass opt_end_expectations;
// Both answer IR_IS_CONSTANT where the answer is yes. The second answers the rest.
Pass opt_confirm_constants;
Pass opt_deny_constants;
// Both answer IR_OBJECT_SIZE where they can, and drop IR_MEMBER. The second answers the rest.
Pass opt_measure_objects;
Pass opt_give_up_on_objects;
// Marks calls with what the library's functions do, and replaces those that are simple.
Pass opt_fold_library_calls;
// Makes the machine's instructions of IR_PREFETCH.
Pass opt_issue_prefetches;

// ---- Calls

// Makes loads and stores of va_start and va_arg. The parameters may not change after this.
Pass opt_expand_variadic;

// ---- Readying for selection

// Passes and returns a scalar for each register that an aggregate or an IR_I128 travels in.
Pass opt_expand_passing;
// Makes two values of each IR_I128. No instruction may be moved after this.
Pass opt_split_halves;
