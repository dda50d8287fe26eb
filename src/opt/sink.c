// Moving instructions later: to the rarer block that alone needs them.
#include "opt/predicate.h"

enum { MOST_LEVELS = 24 }; // of the tree of dominators that a value is followed through
#define WORTHWHILE_SHARE 0.95F

typedef struct {
    Optimizer *o;
    Ssa *ssa;
    BlockId *needed_in; // for each value, a block that dominates all the uses seen so far
} Sinker;

static void note_use(const Sinker *s, IrValue value, BlockId user) {
    BlockId home = ssa_block_of(s->ssa, value);
    BlockId *needed = &s->needed_in[value];
    if (home == NO_BLOCK || *needed == home)
        return;
    if (*needed == NO_BLOCK || user == home)
        *needed = user;
    for (unsigned steps = 0; !ssa_dominates(s->ssa, *needed, user); steps++)
        *needed = steps < MOST_LEVELS ? ssa_block(s->ssa, *needed)->dominator : home;
}

static bool may_move(const Optimizer *o, const IrInstruction *instruction) {
    switch (instruction->operation) {
    case IR_SDIV ... IR_UREM:
    case IR_THREAD_ADDRESS:
        return true;
    case IR_FADD ... IR_FDIV:
    case IR_FEQ ... IR_UNORDERED:
    case IR_SIGNED_TO_FLOAT ... IR_FLOAT_TO_FLOAT:
        return !o->dialect->rounding_math;
    default:
        return opt_may_speculate(o, instruction);
    }
}

// The rarest block on the way from a value's own to the one that needs it.
static BlockId rarest_block(const Ssa *ssa, BlockId home, BlockId needed) {
    BlockId best = home;
    float least = ssa_block(ssa, home)->frequency * WORTHWHILE_SHARE;
    for (unsigned steps = 0; needed != home && steps < MOST_LEVELS; steps++) {
        const BasicBlock *block = ssa_block(ssa, needed);
        if (block->frequency < least && ssa_in_loop(ssa, block->loop, home)) {
            best = needed;
            least = block->frequency * WORTHWHILE_SHARE;
        }
        needed = block->dominator;
    }
    return best;
}

// A load goes only as far as nothing can have written: to the top of a successor.
static BlockId block_for_load(const Ssa *ssa, BlockId home, BlockId needed) {
    for (uint32_t i = 0; ends_in(ssa, home, IR_IF) && i < 2; i++) {
        BlockId next = ssa_successor(ssa, home, i);
        if (predecessor_count(ssa, next) == 1 && ssa_dominates(ssa, next, needed))
            return next;
    }
    return home;
}

static bool sink_from(const Sinker *s, BlockId home) {
    Ssa *ssa = s->ssa;
    bool has_changed = false;
    bool is_written = false; // after the instruction in hand
    for (IrValue value = ssa_block(ssa, home)->last, previous;
         value != IR_NO_VALUE && ssa_at(ssa, value)->operation != IR_PHI; value = previous) {
        previous = ssa_links(ssa, value)->previous;
        const IrInstruction *instruction = ssa_at(ssa, value);
        BlockId needed = s->needed_in[value];
        BlockId best = home;
        if (ssa_has_effect(ssa, instruction))
            is_written |= value != ssa_block(ssa, home)->last;
        else if (needed != home && instruction->operation == IR_LOAD && !is_written)
            best = block_for_load(ssa, home, needed);
        else if (needed != home && may_move(s->o, instruction))
            best = rarest_block(ssa, home, needed);
        if (best != home && opt_may_rewrite(s->o)) {
            ssa_move_before(ssa, value, ssa_after_phis(ssa, best));
            has_changed = true;
        }
        FOR_EACH_OPERAND (operand, ssa, value)
            note_use(s, *operand, ssa_block_of(ssa, value));
    }
    return has_changed;
}

bool opt_sink(Optimizer *o) {
    Ssa *ssa = o->ssa;
    if (ssa->order.count == 1 || ssa->function.calls_returns_twice)
        return false;
    ssa_estimate_frequencies(ssa);
    Sinker s = {o, ssa, NEW_ARRAY(o->scratch, BlockId, ssa_value_count(ssa))};
    FOR_EACH_BLOCK (block, ssa)
        FOR_EACH_PHI (phi, ssa, block)
            for (uint32_t i = 0; i < predecessor_count(ssa, block); i++)
                note_use(&s, ssa_inputs(ssa, phi)[i], ssa_predecessor(ssa, block, i));
    bool has_changed = false;
    for (uint32_t rank = ssa->order.count; rank-- != 0;)
        has_changed |= sink_from(&s, ssa->order.items[rank]);
    return has_changed;
}
