// The passes that copy the bodies of loops: once for every round, for a few rounds at a time, or
// for each outcome of a test that never changes.
#include "opt/fold.h"
#include "opt/loop/loop.h"

typedef struct {
    uint32_t rounds;
    uint32_t size; // of all the copies, once what is constant in them has been folded
} Allowance;

enum {
    MOST_ROUNDS = 32,
    LARGEST_UNROLLED = 160,
    LARGEST_GROUP = 8,
    GROUP_SIZE = 40,
    LARGEST_UNSWITCHED = 60
};

// Loops that are to be copied, and what it takes.
typedef struct {
    Optimizer *o;
    bool *is_chosen;
    BlockId *copies;
    IrValue *values;
    size_t growth;
} Copier;

static void choose(Copier *c, LoopId loop, size_t growth) {
    const Ssa *ssa = c->o->ssa;
    if (!c->is_chosen)
        c->is_chosen = NEW_ARRAY(c->o->scratch, bool, ssa->blocks.count);
    FOR_EACH_BLOCK_IN (block, ssa, loop)
        c->is_chosen[block] = true;
    c->growth += growth;
}

static void begin_copying(Copier *c) {
    Ssa *ssa = c->o->ssa;
    ssa_demote(ssa, c->is_chosen);
    c->copies = NEW_ARRAY(c->o->scratch, BlockId, ssa->blocks.count);
    c->values = NEW_ARRAY(c->o->scratch, IrValue, ssa_value_count(ssa));
}

static void copy_loop(Copier *c, LoopId loop) {
    Ssa *ssa = c->o->ssa;
    const Loop *facts = &ssa->loops.items[loop];
    ssa_reserve(ssa, 0);
    ssa_clone_blocks(ssa, &ssa->order.items[facts->first], facts->end - facts->first, c->copies,
                     c->values);
}

static void forget_copies(Copier *c, LoopId loop) {
    FOR_EACH_BLOCK_IN (block, c->o->ssa, loop)
        c->copies[block] = NO_BLOCK;
}

// A function may grow by about its own size in one pass.
static bool has_room(const Copier *c) {
    return c->growth < ssa_value_count(c->o->ssa) + 8 * (size_t)LARGEST_UNROLLED;
}

// ---- Every round

static Allowance allowance(Rebuild *r, uint32_t size) {
    const Induction *l = &r->l;
    const Optimization *options = &r->o->dialect->optimization;
    if (options->level < OPTIMIZE_SPEED || rebuild_is_cold(r))
        return (Allowance){16, size + 1};
    if (options->level == OPTIMIZE_MOST || options->unrolls_loops)
        return (Allowance){MOST_ROUNDS, 400};
    const Loop *facts = &l->ssa->loops.items[l->id];
    bool is_straight = facts->end - facts->first == 1;
    return (Allowance){16, size + (!is_straight ? 16 : facts->depth > 1 ? 100 : 48)};
}

// Whether a value will be a constant in each copy, or an address's offset.
static bool will_fold(const Induction *l, IrValue value, bool *is_constant) {
    const Ssa *ssa = l->ssa;
    const IrInstruction *instruction = ssa_at(ssa, value);
    bool is_phi = instruction->operation == IR_PHI;
    unsigned unknown = 0;
    FOR_EACH_OPERAND (operand, ssa, value)
        unknown += ssa_block_of(ssa, *operand) != NO_BLOCK && !is_constant[*operand];
    Evolution evolution;
    if (is_phi)
        is_constant[value] = loop_evolution(l, value, IR_NOTHING, &evolution) &&
                             evolution.start.count == 0 && !evolution.scale.value;
    else if (instruction->operation != IR_LOAD)
        is_constant[value] =
            unknown == 0 && (instruction->operation == IR_IF || !ssa_has_effect(ssa, instruction));
    return !is_phi && instruction->operation != IR_TRUNCATE &&
           (is_constant[value] || (instruction->notes & IR_IN_OBJECT && unknown == 1));
}

static bool is_worth_unrolling(Rebuild *r, uint32_t size, bool *is_constant) {
    const Induction *l = &r->l;
    uint64_t rounds = loop_constant_rounds(l);
    if (rounds > MOST_ROUNDS)
        return false;
    Allowance most = allowance(r, size);
    if (rounds > most.rounds)
        return false;
    uint32_t folded = 0;
    FOR_EACH_BLOCK_IN (block, l->ssa, l->id)
        FOR_EACH_VALUE (value, l->ssa, block)
            folded += will_fold(l, value, is_constant);
    return rounds == 1 ||
           (rounds * (size - MIN(size, folded)) <= most.size && !loop_suits_vectors(r));
}

static void unroll(Copier *c, const Induction *l) {
    Ssa *ssa = l->ssa;
    BlockId previous = l->preheader;
    for (uint64_t round = 1; round < loop_constant_rounds(l); round++) {
        copy_loop(c, l->id);
        ssa_redirect(ssa, previous, 0, c->copies[l->header]);
        previous = c->copies[l->latch];
        ssa_keep_successor(ssa, previous, !l->exit);
    }
    forget_copies(c, l->id);
    ssa_redirect(ssa, previous, 0, l->header);
    ssa_keep_successor(ssa, l->latch, l->exit);
}

bool opt_unroll_loops(Optimizer *o) {
    Ssa *ssa = o->ssa;
    if (ssa->loops.count == 1)
        return false;
    loop_prepare(o);
    Copier c = {.o = o};
    Rebuild r = rebuild_start(o);
    bool *is_constant = NULL;
    Vector(Induction) chosen = {0};
    for (LoopId loop = 1; loop < ssa->loops.count && has_room(&c); loop++) {
        if (!ssa->loops.items[loop].is_innermost || !loop_study(&r.l, ssa, loop) ||
            loop_constant_rounds(&r.l) == 0)
            continue;
        if (!is_constant)
            is_constant = NEW_ARRAY(o->scratch, bool, ssa_value_count(ssa));
        uint32_t size = loop_size(ssa, loop, LARGEST_UNROLLED);
        if (size > LARGEST_UNROLLED || !is_worth_unrolling(&r, size, is_constant) ||
            !opt_may_rewrite(o))
            continue;
        choose(&c, loop, size * loop_constant_rounds(&r.l));
        PUSH(o->scratch, &chosen, r.l);
    }
    if (chosen.count == 0)
        return false;
    begin_copying(&c);
    for (uint32_t i = 0; i < chosen.count; i++)
        unroll(&c, &chosen.items[i]);
    ssa_promote(ssa);
    return true;
}

// ---- A few rounds at a time

static bool is_tight(Rebuild *r) {
    const Ssa *ssa = r->l.ssa;
    FOR_EACH_VALUE (value, ssa, r->l.header) {
        IrOperation operation = ssa_at(ssa, value)->operation;
        if (operation == IR_CALL || operation == IR_FDIV ||
            (operation >= IR_SDIV && operation <= IR_UREM))
            return false;
    }
    return ssa_terminator(ssa, r->l.header)->b == CHANCE_UNKNOWN && !rebuild_is_cold(r);
}

// Readies `copies` for round number `round` of the group. A counter is reckoned from the group's
// number, so that its copies do not wait for each other.
static void advance_phis(Rebuild *r, IrValue *copies, uint32_t round, IrValue before) {
    Ssa *ssa = r->l.ssa;
    FOR_EACH_PHI (phi, ssa, r->l.header) {
        Evolution evolution;
        copies[phi] = r->resumed[phi];
        if (loop_evolution(&r->l, phi, IR_NOTHING, &evolution) && !evolution.scale.value &&
            ssa_type(ssa, phi) == IR_I64)
            copies[phi] = loop_emit_value_in(&r->l, &evolution,
                                             sum_emit_offset(ssa, r->round, round, before), before);
    }
}

static bool group_rounds(Rebuild *r) {
    Ssa *ssa = r->l.ssa;
    uint32_t size = loop_size(ssa, r->l.id, GROUP_SIZE);
    uint32_t group = r->o->dialect->optimization.unrolls_loops ? LARGEST_GROUP : LARGEST_GROUP / 2;
    uint32_t room = r->o->dialect->optimization.unrolls_loops ? 2 * GROUP_SIZE : GROUP_SIZE;
    while (group * size > room)
        group /= 2;
    if (group < 2 || size > GROUP_SIZE || !is_tight(r) || !opt_may_rewrite(r->o))
        return false;
    r->rounds = loop_emit_rounds(&r->l);
    rebuild_open(r, group, IR_NO_VALUE);
    IrValue *phis = r->numbers;
    FOR_EACH_PHI (phi, ssa, r->l.header)
        phis[phi] = r->resumed[phi] = rebuild_add_phi(r, loop_first_input(&r->l, phi));
    IrValue end = ssa_block(ssa, r->body)->last;
    for (uint32_t round = 0; round < group; round++) {
        advance_phis(r, r->finals, round, end);
        rebuild_copy_round(r, r->finals, end);
        FOR_EACH_PHI (phi, ssa, r->l.header)
            r->resumed[phi] = rebuild_copy_of(r, r->finals, loop_next_input(&r->l, phi));
    }

    FOR_EACH_PHI (phi, ssa, r->l.header)
        loop_set_input(ssa, phis[phi], 1, r->resumed[phi]);
    rebuild_close(r);
    return true;
}

bool opt_group_rounds(Optimizer *o) {
    const Optimization *options = &o->dialect->optimization;
    return (options->level == OPTIMIZE_MOST || options->unrolls_loops) &&
           rebuild_loops(o, group_rounds);
}

// ---- Each outcome of a test

typedef struct {
    LoopId loop;
    BlockId preheader;
    BlockId test;
} Switching;

static bool is_invariant_test(const Optimizer *o, LoopId loop, BlockId block) {
    const Ssa *ssa = o->ssa;
    const IrInstruction *end = ssa_terminator(ssa, block);
    if (end->operation != IR_IF ||
        (block != ssa->loops.items[loop].header && !opt_is_always_defined(ssa, end->a)))
        return false;
    if (!ssa_in_loop(ssa, loop, ssa_block_of(ssa, end->a)))
        return true;
    FOR_EACH_OPERAND (operand, ssa, end->a)
        if (ssa_in_loop(ssa, loop, ssa_block_of(ssa, *operand)))
            return false;
    return opt_may_speculate(o, ssa_at(ssa, end->a));
}

// Has the preheader end in the test, with no second successor yet.
static void lift_test(Ssa *ssa, const Switching *s) {
    IrInstruction test = *ssa_terminator(ssa, s->test);
    IrValue end = ssa_block(ssa, s->preheader)->last;
    if (ssa_in_loop(ssa, s->loop, ssa_block_of(ssa, test.a)))
        ssa_move_before(ssa, test.a, end);
    *ssa_at(ssa, end) = test;
}

bool opt_unswitch_loops(Optimizer *o) {
    Ssa *ssa = o->ssa;
    if (ssa->loops.count == 1)
        return false;
    loop_prepare(o);
    ssa_estimate_frequencies(ssa);
    Copier c = {.o = o};
    Vector(Switching) chosen = {0};
    for (LoopId loop = 1; loop < ssa->loops.count; loop++) {
        if (!ssa->loops.items[loop].is_innermost ||
            loop_size(ssa, loop, LARGEST_UNSWITCHED) > LARGEST_UNSWITCHED)
            continue;
        Switching s = {loop, loop_preheader(ssa, loop), NO_BLOCK};
        FOR_EACH_BLOCK_IN (block, ssa, loop)
            if (!s.test && !ssa_block(ssa, block)->is_cold && is_invariant_test(o, loop, block))
                s.test = block;
        if (!s.test || !opt_may_rewrite(o))
            continue;
        lift_test(ssa, &s);
        choose(&c, loop, 0);
        PUSH(o->scratch, &chosen, s);
    }
    if (chosen.count == 0)
        return false;
    begin_copying(&c);
    for (const Switching *s = chosen.items; s != chosen.items + chosen.count; s++) {
        copy_loop(&c, s->loop);
        ssa_add_edge(ssa, s->preheader, c.copies[ssa->loops.items[s->loop].header]);
        ssa_keep_successor(ssa, s->test, 0);
        ssa_keep_successor(ssa, c.copies[s->test], 1);
        forget_copies(&c, s->loop);
    }
    ssa_promote(ssa);
    return true;
}
