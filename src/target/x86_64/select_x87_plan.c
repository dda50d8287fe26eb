// Cutting arithmetic on IR_F80 into trees, and giving the other values their homes.
#include "target/x86_64/select_x87.h"

enum { TALLEST_TREE = 32 };
enum { LOAD_COST = 1, STORE_COST = 3 };

static bool is_sse_float(IrType type) {
    return type == IR_F32 || type == IR_F64;
}

bool x87_suits(const Ssa *ssa, const IrInstruction *instruction) {
    IrType type = instruction->type;
    switch (instruction->operation) {
    case IR_LOAD ... IR_VOLATILE_LOAD:
    case IR_FADD ... IR_FDIV:
    case IR_FNEG ... IR_SQRT:
    case IR_PHI:
        return type == IR_F80;
    case IR_STORE ... IR_VOLATILE_STORE:
        return ssa_type(ssa, instruction->b) == IR_F80;
    case IR_FEQ ... IR_UNORDERED:
    case IR_RETURN:
        return ssa_type(ssa, instruction->a) == IR_F80;
    case IR_SIGNED_TO_FLOAT:
        return type == IR_F80 && ssa_type(ssa, instruction->a) <= IR_I64;
    case IR_UNSIGNED_TO_FLOAT:
        return type == IR_F80 && ssa_type(ssa, instruction->a) == IR_I32;
    case IR_FLOAT_TO_SIGNED:
        return type <= IR_I64 && ssa_type(ssa, instruction->a) == IR_F80;
    case IR_FLOAT_TO_FLOAT:
        return ssa_type(ssa, instruction->a) == IR_F80
                   ? type == IR_F80 || is_sse_float(type)
                   : type == IR_F80 && is_sse_float(ssa_type(ssa, instruction->a));
    default:
        return false;
    }
}

static LoopId loop_of(const Ssa *ssa, IrValue value) {
    BlockId block = ssa_block_of(ssa, value);
    return block == NO_BLOCK ? 0 : ssa_block(ssa, block)->loop;
}

// Other rules know only Virtuals, so they get a copy of a value that may have none.
static void copy_foreign_operands(Ssa *ssa, IrValue user) {
    FOR_EACH_OPERAND (operand, ssa, user) {
        IrValue value = *operand;
        LoopId loop = loop_of(ssa, value);
        if (ssa_type(ssa, value) != IR_F80 ||
            (ssa_at(ssa, value)->operation != IR_PHI &&
             (loop == 0 || ssa_block_of(ssa, value) == ssa_block_of(ssa, user))))
            continue;
        *operand = ssa_insert(ssa, user, IR_FLOAT_TO_FLOAT, IR_F80, value, 0, 0);
        ssa_at(ssa, *operand)->uses = 1;
        ssa_at(ssa, value)->uses--;
    }
}

bool x87_prepare(Ssa *ssa) {
    bool is_needed = false;
    for (IrValue value = 0; value < ssa_value_count(ssa); value++)
        is_needed |= ssa_type(ssa, value) == IR_F80;
    if (!is_needed)
        return false;
    ssa_reserve(ssa, ssa->function.arguments.count);
    FOR_EACH_BLOCK (block, ssa)
        FOR_EACH_VALUE (value, ssa, block)
            if (!x87_suits(ssa, ssa_at(ssa, value)))
                copy_foreign_operands(ssa, value);
    return true;
}

// ---- Trees

static bool may_fold(const Selection *s, IrValue value, IrValue user) {
    const IrInstruction *instruction = &s->code[value];
    return instruction->uses == 1 && instruction->operation != IR_PHI &&
           instruction->operation != IR_VOLATILE_LOAD && x87_suits(s->ssa, instruction) &&
           ssa_block_of(s->ssa, value) == ssa_block_of(s->ssa, user) &&
           s->facts[value].last_write == s->facts[user].last_write;
}

static void grow_tree(const Selection *s, IrValue value) {
    X87Value *values = x87_plan(s)->values, *tree = &values[value];
    FOR_EACH_OPERAND (operand, s->ssa, value) {
        X87Value *branch = &values[*operand];
        if (select_type(s, *operand) != IR_F80)
            continue;
        branch->is_folded =
            may_fold(s, *operand, value) && branch->height < TALLEST_TREE &&
            MAX(branch->depth, tree->depth) + (branch->depth == tree->depth) <= X87_TREE_DEPTH;
        unsigned depth = branch->is_folded ? branch->depth : 1;
        tree->depth = MAX(depth, tree->depth) + (depth == tree->depth);
        tree->height = MAX(tree->height, branch->is_folded ? branch->height + 1 : 0);
    }
    tree->depth = MAX(tree->depth, 1);
}

static void note_read(const Selection *s, IrValue value, BlockId block, IrValue root) {
    X87Value *read = &x87_plan(s)->values[value];
    read->is_read_widely |= read->reader != NO_BLOCK && read->reader != block;
    read->reader = block;
    read->last_read = MAX(read->last_read, s->facts[root].order);
    read->leaves_loop |= ssa_block(s->ssa, block)->loop != loop_of(s->ssa, value);
    if (read->is_folded)
        read->root = root;
}

// A phi's input is read at the end of its predecessor.
static void note_reads(const Selection *s, IrValue user, BlockId block) {
    X87Value *values = x87_plan(s)->values;
    uint32_t index = 0;
    FOR_EACH_OPERAND (operand, s->ssa, user) {
        if (select_type(s, *operand) != IR_F80)
            continue;
        values[*operand].has_foreign_use |= !x87_suits(s->ssa, &s->code[user]);
        if (s->code[user].operation != IR_PHI) {
            note_read(s, *operand, block, values[user].root);
            continue;
        }
        BlockId from = ssa_predecessor(s->ssa, block, index++);
        note_read(s, *operand, from, ssa_block(s->ssa, from)->last);
    }
}

static void plan_block(const Selection *s, BlockId block) {
    X87Value *values = x87_plan(s)->values;
    FOR_EACH_VALUE (value, s->ssa, block)
        if (s->code[value].operation != IR_PHI && x87_suits(s->ssa, &s->code[value]))
            grow_tree(s, value);
    IrValue last = ssa_block(s->ssa, block)->last, test = s->code[last].a;
    if (s->code[last].operation == IR_IF && ir_compares_floats(s->code[test].operation) &&
        may_fold(s, test, last))
        values[test].root = last;
    for (IrValue value = last; value != IR_NO_VALUE; value = ssa_links(s->ssa, value)->previous)
        note_reads(s, value, block);
}

// ---- Homes

// The next round's value goes straight to the phi's home, if this round's has been read by then.
static void share_home(const Selection *s, IrValue phi) {
    X87Value *values = x87_plan(s)->values, *old = &values[phi];
    BlockId header = ssa_block_of(s->ssa, phi);
    LoopId loop = loop_of(s->ssa, phi);
    old->is_in_frame = true;
    if (loop == 0 || s->ssa->loops.items[loop].header != header || s->ssa->is_irreducible ||
        s->ssa->function.calls_returns_twice)
        return;
    for (uint32_t i = 0; i < ssa_block(s->ssa, header)->predecessors.count; i++) {
        IrValue input = ssa_inputs(s->ssa, phi)[i];
        X87Value *next = &values[input];
        // The blocks of an innermost loop run in their order.
        bool is_ordered = s->ssa->loops.items[loop].is_innermost
                              ? !old->leaves_loop
                              : !old->is_read_widely && ssa_block_of(s->ssa, input) == old->reader;
        if (loop_of(s->ssa, input) == loop && is_ordered && s->code[input].operation != IR_PHI &&
            x87_suits(s->ssa, &s->code[input]) && s->facts[input].order >= old->last_read &&
            next->home == input && !next->has_foreign_use) {
            next->home = phi;
            old->leaves_loop |= next->leaves_loop;
            return;
        }
    }
}

// Whether the code for `value` may count on an empty stack, or want a Virtual for an IR_F80.
static bool is_barrier(const Selection *s, IrValue value) {
    if (x87_suits(s->ssa, &s->code[value]))
        return false;
    FOR_EACH_OPERAND (operand, s->ssa, value)
        if (select_type(s, *operand) == IR_F80)
            return true;
    return select_type(s, value) == IR_F80 || select_may_call(s, value);
}

typedef Vector(IrValue) HomeList;

static void weigh(const Selection *s, HomeList *homes, IrValue value, BlockId block, float cost) {
    X87Value *values = x87_plan(s)->values;
    if (select_type(s, value) != IR_F80 || values[value].is_folded)
        return;
    IrValue home = values[value].home;
    if (x87_plan(s)->is_detour[block] || x87_plan(s)->is_detour[ssa_block_of(s->ssa, home)])
        return;
    if (values[home].weight == 0)
        PUSH(s->ssa->scratch, homes, home);
    values[home].weight += cost * (1 + ssa_block(s->ssa, block)->frequency);
}

// Returns false if the stack must be emptied too often.
static bool find_detours(const Selection *s, LoopId loop) {
    enum { RARITY = 16 };
    float rounds = ssa_block(s->ssa, s->ssa->loops.items[loop].header)->frequency;
    FOR_EACH_BLOCK_IN (block, s->ssa, loop) {
        bool has_barrier = false;
        FOR_EACH_VALUE (value, s->ssa, block)
            has_barrier |= is_barrier(s, value);
        if (has_barrier && (ssa_terminator(s->ssa, block)->operation != IR_GOTO ||
                            RARITY * ssa_block(s->ssa, block)->frequency >= rounds))
            return false;
        x87_plan(s)->is_detour[block] = has_barrier;
    }
    return !s->ssa->function.calls_returns_twice;
}

static void plan_loop(const Selection *s, LoopId loop) {
    if (!find_detours(s, loop))
        return;
    HomeList homes = {0};
    unsigned depth = 1;
    FOR_EACH_BLOCK_IN (block, s->ssa, loop)
        FOR_EACH_VALUE (value, s->ssa, block) {
            weigh(s, &homes, value, block, STORE_COST);
            depth = MAX(depth, x87_plan(s)->values[value].depth);
            if (s->code[value].operation != IR_PHI)
                FOR_EACH_OPERAND (operand, s->ssa, value)
                    weigh(s, &homes, *operand, block, LOAD_COST);
        }
    X87Value *values = x87_plan(s)->values;
    X87Loop *held = &x87_plan(s)->loops[loop];
    while (held->count < MIN(homes.count, X87_REGISTERS - depth)) {
        IrValue best = homes.items[0];
        for (uint32_t i = 1; i < homes.count; i++)
            if (values[homes.items[i]].weight > values[best].weight)
                best = homes.items[i];
        held->homes[held->count++] = best;
        values[best].weight = 0;
        values[best].is_in_frame |= loop_of(s->ssa, best) == loop;
    }
    for (uint32_t i = 0; i < homes.count; i++)
        values[homes.items[i]].weight = 0;
}

void x87_make_plan(Selection *s) {
    Ssa *ssa = s->ssa;
    s->plan = NEW(ssa->scratch, X87Plan);
    *x87_plan(s) = (X87Plan){NEW_ARRAY(ssa->scratch, X87Value, ssa_value_count(ssa)),
                             NEW_ARRAY(ssa->scratch, X87Loop, ssa->loops.count),
                             NEW_ARRAY(ssa->scratch, bool, ssa->blocks.count), x87_new_slot(s)};
    for (IrValue value = 0; value < ssa_value_count(ssa); value++)
        x87_plan(s)->values[value].home = x87_plan(s)->values[value].root = value;
    FOR_EACH_BLOCK (block, ssa)
        plan_block(s, block);
    FOR_EACH_BLOCK (block, ssa)
        FOR_EACH_PHI (phi, ssa, block)
            if (select_type(s, phi) == IR_F80)
                share_home(s, phi);
    for (LoopId loop = 1; loop < ssa->loops.count; loop++)
        if (ssa->loops.items[loop].is_innermost)
            plan_loop(s, loop);
}
