// Replacing a counted loop of one block: with nothing, or with a loop that does its rounds in
// groups and a copy of it for those that are left over.
#include "ir/story.h"
#include "opt/loop/loop.h"

// Of the branch that repeats the leftover rounds.
enum { LEFTOVER_CHANCE = 600, MAIN_LOOP_CHANCE = 800, LARGEST_BODY = 200 };

Rebuild rebuild_start(Optimizer *o) {
    size_t size = ssa_value_count(o->ssa) * sizeof(IrValue);
    return (Rebuild){.o = o,
                     .inner_uses = arena_allocate(o->scratch, size),
                     .numbers = arena_allocate(o->scratch, size),
                     .resumed = arena_allocate(o->scratch, size),
                     .finals = arena_allocate(o->scratch, size)};
}

static bool is_candidate(const Ssa *ssa, LoopId loop) {
    const Loop *facts = &ssa->loops.items[loop];
    return facts->end - facts->first == 1 && loop_size(ssa, loop, LARGEST_BODY) <= LARGEST_BODY;
}

bool rebuild_loops(Optimizer *o, Rebuilder *rebuilder) {
    Ssa *ssa = o->ssa;
    LoopId first = 1;
    while (first < ssa->loops.count && !is_candidate(ssa, first))
        first++;
    if (first == ssa->loops.count)
        return false;
    loop_prepare(o);
    bool changed = false;
    Rebuild r = rebuild_start(o);
    for (LoopId loop = 1; loop < ssa->loops.count; loop++) {
        if (!is_candidate(ssa, loop) || !loop_study(&r.l, ssa, loop) || !r.l.is_counted)
            continue;
        ssa_reserve(ssa, 0);
        loop_count_uses(&r.l, r.inner_uses);
        changed |= rebuilder(&r);
    }
    return changed;
}

bool rebuild_is_cold(Rebuild *r) {
    if (!r->knows_frequencies && r->l.ssa->is_analysed)
        ssa_estimate_frequencies(r->l.ssa);
    r->knows_frequencies = true;
    return ssa_block(r->l.ssa, r->l.header)->is_cold;
}

// This must come before the graph is changed.
static void find_aliasing(Rebuild *r) {
    if (!r->aliasing)
        r->aliasing = alias_analyse(r->o);
}

// Memory may change its type, so types only say that a read does not depend on an earlier round.
bool rebuild_may_meet(Rebuild *r, IrValue early, IrValue late) {
    find_aliasing(r);
    Extent places[2] = {alias_place(r->aliasing, early), alias_place(r->aliasing, late)};
    places[0].size = places[1].size = SIZE_UNKNOWN;
    if (ssa_at(r->l.ssa, early)->operation != IR_LOAD)
        places[0].access = 0;
    return alias_may_overlap(r->aliasing, &places[0], &places[1]);
}

static IrValue emit_value_in(const Rebuild *r, IrValue value, IrValue round, IrValue before) {
    Evolution evolution;
    if (!loop_evolution(&r->l, value, IR_NOTHING, &evolution))
        return IR_NO_VALUE;
    return sum_emit_cut(r->l.ssa, loop_emit_value_in(&r->l, &evolution, round, before),
                        ssa_type(r->l.ssa, value), before);
}

static void find_finals(Rebuild *r, IrValue rounds, IrValue before) {
    IrValue last = sum_emit_offset(r->l.ssa, rounds, -1, before);
    FOR_EACH_VALUE (value, r->l.ssa, r->l.header) {
        IrValue final = rebuild_is_used_after(r, value) ? emit_value_in(r, value, last, before) : 0;
        r->finals[value] = final ? final : r->finals[value];
    }
}

// Cuts the old loop off from what follows it, and returns the block that it led to.
static BlockId detach_exit(const Rebuild *r) {
    story_forget_loop(r->l.ssa, ssa_block(r->l.ssa, r->l.header)->loop, false);
    BlockId done = ssa_split_edge(r->l.ssa, r->l.header, r->l.exit);
    ssa_drop_successors(r->l.ssa, r->l.header);
    return done;
}

void rebuild_drop(Rebuild *r, IrValue rounds) {
    Ssa *ssa = r->l.ssa;
    find_aliasing(r);
    find_finals(r, rounds, loop_threshold(&r->l));
    ssa_redirect(ssa, r->l.preheader, 0, detach_exit(r));
    FOR_EACH_VALUE (value, ssa, r->l.header)
        if (rebuild_is_used_after(r, value))
            ssa_replace(ssa, value, r->finals[value]);
}

// A block whose end has the position of the old loop's test, and as yet no successor.
static BlockId add_block(const Rebuild *r) {
    Ssa *ssa = r->l.ssa;
    BlockId block = ssa_add_block(ssa);
    IrValue end = ssa_clone(ssa, ssa_block(ssa, r->l.header)->last);
    *ssa_at(ssa, end) = (IrInstruction){IR_GOTO, .position = ssa_at(ssa, end)->position};
    ssa_move_to_end(ssa, end, block);
    return block;
}

static void set_condition(Ssa *ssa, BlockId block, IrValue condition, uint32_t chance) {
    IrInstruction *end = ssa_terminator(ssa, block);
    *end = (IrInstruction){IR_IF, .a = condition, .b = chance, .position = end->position};
}

static void branch_unless_equal(Ssa *ssa, BlockId block, IrValue a, IrValue b, uint32_t chance) {
    IrValue end = ssa_block(ssa, block)->last;
    set_condition(ssa, block, ssa_insert(ssa, end, IR_NE, IR_I32, a, b, 0), chance);
}

IrValue rebuild_add_phi(Rebuild *r, IrValue first) {
    IrValue phi = ssa_add_phi(r->l.ssa, r->body, ssa_type(r->l.ssa, first));
    loop_set_input(r->l.ssa, phi, 0, first);
    return phi;
}

void rebuild_open(Rebuild *r, uint32_t group, IrValue is_allowed) {
    Ssa *ssa = r->l.ssa;
    IrValue before = loop_threshold(&r->l);
    find_aliasing(r);
    IrValue mask = ssa_integer(ssa, IR_I64, -(int64_t)group);
    if (is_allowed) {
        IrValue all = ssa_insert(ssa, before, IR_ZEXT, IR_I64, is_allowed, 0, 0);
        mask = ssa_insert(ssa, before, IR_MUL, IR_I64, all, mask, 0);
    }
    uint64_t known = is_allowed ? 0 : loop_constant_rounds(&r->l);
    r->main_rounds = known ? ssa_integer(ssa, IR_I64, (int64_t)(known - known % group))
                           : ssa_insert(ssa, before, IR_AND, IR_I64, r->rounds, mask, 0);
    r->setup = add_block(r);
    r->body = add_block(r);
    r->finish = add_block(r);
    ssa_add_edge(ssa, r->setup, r->body);
    ssa_add_edge(ssa, r->body, r->body);
    ssa_add_edge(ssa, r->body, r->finish);
    r->round = rebuild_add_phi(r, ssa_integer(ssa, IR_I64, 0));
    IrValue end = ssa_block(ssa, r->body)->last;
    loop_set_input(ssa, r->round, 1, sum_emit_offset(ssa, r->round, group, end));
}

void rebuild_copy_round(const Rebuild *r, IrValue *copies, IrValue before) {
    Ssa *ssa = r->l.ssa;
    FOR_EACH_VALUE (value, ssa, r->l.header) {
        if (ssa_at(ssa, value)->operation == IR_PHI || value == ssa_block(ssa, r->l.header)->last)
            continue;
        IrValue copy = copies[value] = ssa_clone(ssa, value);
        story_forget_variables(ssa, copy);
        ssa_move_before(ssa, copy, before);
        FOR_EACH_OPERAND (operand, ssa, copy)
            *operand = rebuild_copy_of(r, copies, *operand);
    }
}

static IrValue add_merge(Ssa *ssa, BlockId block, IrValue first, IrValue second) {
    IrValue phi = ssa_add_phi(ssa, block, ssa_type(ssa, first));
    loop_set_input(ssa, phi, 0, first);
    loop_set_input(ssa, phi, 1, second);
    return phi;
}

// Adds the loop for the leftover rounds, after `entry`, and leaves its values in `resumed`.
static BlockId copy_loop(Rebuild *r, BlockId entry) {
    Ssa *ssa = r->l.ssa;
    BlockId loop = add_block(r);
    IrValue *copies = r->resumed;
    ssa_add_edge(ssa, entry, loop);
    FOR_EACH_PHI (phi, ssa, r->l.header) {
        IrValue first = add_merge(ssa, entry, loop_first_input(&r->l, phi), r->resumed[phi]);
        copies[phi] = add_merge(ssa, loop, first, first);
    }
    rebuild_copy_round(r, copies, ssa_block(ssa, loop)->last);
    set_condition(ssa, loop, rebuild_copy_of(r, copies, ssa_terminator(ssa, r->l.header)->a),
                  r->l.exit == 0 ? CHANCE_CERTAIN - LEFTOVER_CHANCE : LEFTOVER_CHANCE);
    BlockId after = add_block(r);
    ssa_add_edge(ssa, loop, r->l.exit == 0 ? after : loop);
    ssa_add_edge(ssa, loop, r->l.exit == 0 ? loop : after);
    FOR_EACH_PHI (phi, ssa, r->l.header)
        loop_set_input(ssa, copies[phi], 1,
                       rebuild_copy_of(r, copies, loop_next_input(&r->l, phi)));
    return after;
}

void rebuild_close(Rebuild *r) {
    Ssa *ssa = r->l.ssa;
    IrValue end = ssa_block(ssa, r->finish)->last;
    find_finals(r, r->main_rounds, end);
    FOR_EACH_PHI (phi, ssa, r->l.header) {
        IrValue resumed = emit_value_in(r, phi, r->main_rounds, end);
        r->resumed[phi] = resumed ? resumed : r->resumed[phi];
    }
    IrValue next = ssa_inputs(ssa, r->round)[1];
    ssa_move_before(ssa, next, ssa_block(ssa, r->body)->last);
    if (r->main_rounds == ssa_at(ssa, next)->b)
        ssa_keep_successor(ssa, r->body, 1);
    else
        branch_unless_equal(ssa, r->body, next, r->main_rounds, CHANCE_UNKNOWN);
    branch_unless_equal(ssa, r->finish, r->main_rounds, r->rounds, CHANCE_UNKNOWN);
    BlockId entry = add_block(r);
    ssa_add_edge(ssa, r->l.preheader, entry);
    ssa_add_edge(ssa, r->finish, entry);
    BlockId after = copy_loop(r, entry);
    BlockId done = detach_exit(r);
    ssa_redirect(ssa, r->l.preheader, 0, r->setup);
    branch_unless_equal(ssa, r->l.preheader, r->main_rounds, ssa_integer(ssa, IR_I64, 0),
                        MAIN_LOOP_CHANCE);
    ssa_add_edge(ssa, r->finish, done);
    ssa_add_edge(ssa, after, done);
    FOR_EACH_VALUE (value, ssa, r->l.header)
        if (rebuild_is_used_after(r, value))
            ssa_replace(ssa, value, add_merge(ssa, done, r->finals[value], r->resumed[value]));
}
