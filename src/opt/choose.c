// Turning a branch round a little arithmetic into IR_SELECT, which cannot be mispredicted.
#include "ir/access.h"
#include "opt/predicate.h"

enum {
    // Of the instructions that then run both ways, with the selects.
    MOST_COST = 5,
    MOST_SELECTS = 3,
    MOST_PHIS = 64,
    MULTIPLY_COST = 2,
    MASK_COST = 3,
    TOO_COSTLY = 100,
    // A block up to this long is joined at once, so that the branch above sees one arm.
    MOST_JOINED = 4,
};

// One way from the branch to where the two meet.
typedef struct {
    BlockId block; // NO_BLOCK if it is only an edge
    Edge arrival;
    bool is_shared; // it passes through an empty block that others lead to as well
    IrValue store;  // with which it ends, if the other way stores to the same place
} Arm;

static uint32_t cost_of(const Optimizer *o, const IrInstruction *instruction) {
    if (instruction->operation == IR_FNEG || instruction->operation == IR_FABS)
        return 1;
    if (!opt_may_speculate(o, instruction) || !ir_is_small_integer(instruction->type))
        return TOO_COSTLY;
    switch (instruction->operation) {
    case IR_TRUNCATE:
        return 0;
    case IR_SDIV ... IR_UREM:
        return TOO_COSTLY;
    case IR_MUL:
    case IR_SMUL_HIGH:
    case IR_UMUL_HIGH:
        return MULTIPLY_COST;
    default:
        return 1;
    }
}

static uint32_t cost_of_arm(const Optimizer *o, Arm arm) {
    uint32_t cost = 0;
    FOR_EACH_VALUE (value, o->ssa, arm.block) {
        if (cost > MOST_COST || value == arm.store || value == ssa_block(o->ssa, arm.block)->last)
            break;
        cost += cost_of(o, ssa_at(o->ssa, value));
    }
    return cost;
}

static Arm find_arm(const Ssa *ssa, BlockId block, uint32_t index) {
    Edge edge = edge_out(ssa, block, index);
    if (predecessor_count(ssa, edge.block) == 1 && ends_in(ssa, edge.block, IR_GOTO))
        return (Arm){edge.block, .arrival = edge_out(ssa, edge.block, 0)};
    if (starts_with(ssa, edge.block, IR_GOTO) && !is_loop_header(ssa, edge.block))
        return (Arm){.arrival = edge_out(ssa, edge.block, 0), .is_shared = true};
    return (Arm){.arrival = edge};
}

static void pair_stores(const Ssa *ssa, Arm *arms) {
    IrValue first = ssa_links(ssa, ssa_block(ssa, arms[0].block)->last)->previous;
    IrValue second = ssa_links(ssa, ssa_block(ssa, arms[1].block)->last)->previous;
    const IrInstruction *a = ssa_at(ssa, first);
    const IrInstruction *b = ssa_at(ssa, second);
    if (a->operation == IR_STORE && b->operation == IR_STORE && a->c == b->c &&
        ssa_resolve(ssa, a->a) == ssa_resolve(ssa, b->a) &&
        ir_is_small_integer(ssa_type(ssa, a->b)) && ssa_type(ssa, a->b) == ssa_type(ssa, b->b)) {
        arms[0].store = first;
        arms[1].store = second;
    }
}

// Floats are chosen only by comparing floats: in one instruction if the choice is the lesser or the
// greater, and otherwise through a mask.
static uint32_t cost_of_select(const Ssa *ssa, IrValue condition, IrValue yes, IrValue no) {
    const IrInstruction *test = ssa_at(ssa, condition);
    IrType type = ssa_type(ssa, yes);
    if (ir_is_small_integer(type))
        return 1;
    if ((type != IR_F32 && type != IR_F64) || !is_comparison(test->operation) ||
        ssa_type(ssa, test->a) != type)
        return TOO_COSTLY;
    IrValue left = ssa_resolve(ssa, test->a);
    bool is_extreme = (test->operation == IR_FLT || test->operation == IR_FGT) &&
                      (left == yes || left == no) &&
                      ssa_resolve(ssa, test->b) == (left == yes ? no : yes);
    return is_extreme ? 1 : MASK_COST;
}

static bool is_worth_selecting(const Optimizer *o, BlockId block, const Arm *arms) {
    const Ssa *ssa = o->ssa;
    uint32_t cost = cost_of_arm(o, arms[0]) + cost_of_arm(o, arms[1]);
    uint32_t selects = arms[0].store != IR_NO_VALUE;
    uint32_t phis = 0;
    FOR_EACH_PHI (phi, ssa, arms[0].arrival.block) {
        IrValue yes = phi_input(ssa, phi, arms[0].arrival.index);
        IrValue no = phi_input(ssa, phi, arms[1].arrival.index);
        if (++phis > MOST_PHIS || cost > MOST_COST)
            return false;
        if (yes != no)
            selects += cost_of_select(ssa, tested_value(ssa, block), yes, no);
    }
    return selects <= MOST_SELECTS && cost + selects <= MOST_COST;
}

static bool is_short(const Ssa *ssa, BlockId block) {
    uint32_t count = 0;
    FOR_EACH_VALUE (value, ssa, block)
        if (ssa_at(ssa, value)->operation != IR_PHI && ++count > MOST_JOINED)
            return false;
    return true;
}

static void unite_stores(Ssa *ssa, BlockId block, IrValue kept, IrValue other) {
    IrInstruction *store = ssa_at(ssa, kept);
    ssa_move_before(ssa, kept, ssa_block(ssa, block)->last);
    store->b = ssa_insert(ssa, kept, IR_SELECT, ssa_type(ssa, store->b), tested_value(ssa, block),
                          store->b, ssa_at(ssa, other)->b);
    ssa_links(ssa, kept)->access =
        access_merge(ssa_links(ssa, kept)->access, ssa_links(ssa, other)->access);
    ssa_remove(ssa, other);
}

// Gives the branch an edge of its own to where the ways meet.
static void unshare(Ssa *ssa, BlockId block, uint32_t index, Arm *arm) {
    ssa_redirect(ssa, block, index, arm->arrival.block);
    branch_copy_inputs(ssa, arm->arrival, edge_out(ssa, block, index).index);
    arm->arrival = edge_out(ssa, block, index);
}

static void flatten(Ssa *ssa, BlockId block, Arm *arms) {
    for (uint32_t i = 0; i < 2; i++)
        if (arms[i].is_shared)
            unshare(ssa, block, i, &arms[i]);
    IrValue branch = ssa_block(ssa, block)->last;
    BlockId meeting = arms[0].arrival.block;
    for (uint32_t i = 0; i < 2; i++)
        FOR_EACH_VALUE (value, ssa, arms[i].block)
            if (value != ssa_block(ssa, arms[i].block)->last)
                ssa_move_before(ssa, value, branch);
    if (arms[0].store != IR_NO_VALUE)
        unite_stores(ssa, block, arms[0].store, arms[1].store);
    FOR_EACH_PHI (phi, ssa, meeting) {
        IrValue yes = phi_input(ssa, phi, arms[0].arrival.index);
        IrValue no = phi_input(ssa, phi, arms[1].arrival.index);
        if (yes != no)
            ssa_inputs(ssa, phi)[arms[0].arrival.index] = ssa_insert(
                ssa, branch, IR_SELECT, ssa_type(ssa, phi), tested_value(ssa, block), yes, no);
    }
    ssa_keep_successor(ssa, block, 0);
    if (arms[1].block != NO_BLOCK)
        ssa_drop_successors(ssa, arms[1].block);
    if (arms[0].block != NO_BLOCK)
        ssa_join(ssa, block);
    if (predecessor_count(ssa, meeting) == 1 && is_short(ssa, meeting))
        ssa_join(ssa, block);
}

bool opt_make_selects(Optimizer *o) {
    Ssa *ssa = o->ssa;
    bool has_changed = false;
    for (uint32_t rank = ssa->order.count; rank-- != 0;) {
        BlockId block = ssa->order.items[rank];
        if (!ends_in(ssa, block, IR_IF) || branch_is_predictable(ssa, block))
            continue;
        Arm arms[] = {find_arm(ssa, block, 0), find_arm(ssa, block, 1)};
        if (arms[0].arrival.block != arms[1].arrival.block)
            continue;
        pair_stores(ssa, arms);
        if (is_worth_selecting(o, block, arms) && opt_may_rewrite(o)) {
            flatten(ssa, block, arms);
            has_changed = true;
        }
    }
    return has_changed;
}
