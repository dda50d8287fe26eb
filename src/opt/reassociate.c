// Regrouping chains of one associative operation. The terms that are ready first are combined
// first: so what a loop never changes comes together and can leave it, and the term that comes last
// is one step from the result, which sets the pace of a hash's rounds or of a running sum.
#include "ir/story.h"
#include "opt/fold.h"

enum {
    MOST_TERMS = 16,
    LOAD_TIME = 4,
    PRODUCT_TIME = 3,
    // What comes round a loop is late, and later than a load that could have started long before.
    CARRIED_TIME = 12,
};

typedef struct {
    uint32_t ready; // in cycles from the start of its block
    uint32_t place; // rises along its block
    IrValue user;   // the next link, if it is inside a chain
} Timing;

typedef struct {
    Optimizer *o;
    Ssa *ssa;
    Timing *timings;
    bool seeks_invariants;
    BlockId block;
} Regrouper;

typedef struct {
    IrValue value;
    uint32_t ready; // 0 if the loop does not change it
    uint32_t place; // 0 outside the block
} Term;

typedef struct {
    Term terms[MOST_TERMS];
    IrValue links[MOST_TERMS]; // the operations, with the root first
    uint32_t term_count;
    uint32_t link_count;
    uint32_t invariant_links;
} Chain;

static Term term_for(const Regrouper *r, IrValue value) {
    BlockId home = ssa_block_of(r->ssa, value);
    if (home == r->block)
        return (Term){value, r->timings[value].ready, r->timings[value].place};
    LoopId loop = ssa_block(r->ssa, r->block)->loop;
    if (home == NO_BLOCK || (loop != 0 && !ssa_in_loop(r->ssa, loop, home)))
        return (Term){value, 0, 0};
    return (Term){value, loop != 0 && ssa_at(r->ssa, value)->operation == IR_PHI ? CARRIED_TIME : 1,
                  0};
}

// Promises would be lost, and other passes need them until the end.
static bool is_link(const Regrouper *r, const IrInstruction *instruction) {
    IrOperation operation = instruction->operation;
    unsigned needed = r->seeks_invariants ? IR_PROMISES : IR_IN_OBJECT;
    return operation >= IR_ADD && operation <= IR_MUL && operation != IR_SUB &&
           ir_is_small_integer(instruction->type) && !(instruction->notes & needed);
}

static bool continues(const Regrouper *r, IrValue value, IrValue user) {
    const IrInstruction *instruction = ssa_at(r->ssa, value);
    return instruction->operation == ssa_at(r->ssa, user)->operation && instruction->uses == 1 &&
           ssa_block_of(r->ssa, value) == ssa_block_of(r->ssa, user) && is_link(r, instruction) &&
           is_link(r, ssa_at(r->ssa, user));
}

static bool is_constant(const Regrouper *r, const Term *term) {
    return ssa_at(r->ssa, term->value)->operation == IR_CONSTANT;
}

// Leaves the terms in the order in which they are ready.
static void gather(const Regrouper *r, IrValue root, Chain *chain) {
    chain->links[0] = root;
    chain->link_count = 1;
    chain->term_count = chain->invariant_links = 0;
    for (uint32_t i = 0; i < chain->link_count; i++) {
        chain->invariant_links += r->timings[chain->links[i]].ready == 0;
        FOR_EACH_OPERAND (operand, r->ssa, chain->links[i]) {
            if (chain->link_count + 1 < MOST_TERMS && continues(r, *operand, chain->links[i])) {
                chain->links[chain->link_count++] = *operand;
                continue;
            }
            Term term = term_for(r, *operand);
            uint32_t at = chain->term_count++;
            for (; at != 0 && chain->terms[at - 1].ready >= term.ready; at--)
                chain->terms[at] = chain->terms[at - 1];
            chain->terms[at] = term;
        }
    }
    // Two registers and a constant are added in one step.
    Term *terms = chain->terms;
    for (uint32_t i = 0; i < 2 && chain->term_count > 3; i++)
        if (is_constant(r, &terms[i]) && !r->seeks_invariants) {
            Term constant = terms[i];
            terms[i] = terms[i + 1];
            terms[i + 1] = constant;
        }
}

static uint32_t time_after(const Regrouper *r, IrOperation operation, uint32_t ready) {
    if (operation == IR_LOAD)
        return ready + LOAD_TIME;
    if (ready == 0 && r->seeks_invariants)
        return 0;
    return ready + (operation == IR_MUL ? PRODUCT_TIME : operation != IR_TRUNCATE);
}

static bool gains(const Regrouper *r, const Chain *chain) {
    IrValue root = chain->links[0];
    uint32_t ready = chain->terms[0].ready;
    uint32_t invariants = 0;
    for (uint32_t i = 0; i < chain->term_count; i++) {
        const Term *term = &chain->terms[i];
        invariants += term->ready == 0 && !is_constant(r, term);
        if (i != 0)
            ready = time_after(r, ssa_at(r->ssa, root)->operation, MAX(ready, term->ready));
    }
    return r->seeks_invariants ? invariants > chain->invariant_links + 1
                               : ready < r->timings[root].ready;
}

// Each step goes right after the later of its operands, so that few values wait in registers.
static void regroup(Regrouper *r, const Chain *chain) {
    Ssa *ssa = r->ssa;
    IrValue earliest = chain->links[0];
    for (uint32_t i = 1; i < chain->link_count; i++)
        if (r->timings[chain->links[i]].place < r->timings[earliest].place)
            earliest = chain->links[i];
    Term sum = chain->terms[0];
    IrValue after = ssa_links(ssa, earliest)->previous;
    uint32_t place = r->timings[earliest].place;
    for (uint32_t i = 0; i < chain->term_count; i++) {
        const Term *term = &chain->terms[i];
        if (term->place > place) {
            place = term->place;
            after = term->value;
        }
        if (i == 0)
            continue;
        IrValue link = chain->links[chain->link_count - i];
        IrInstruction *step = ssa_at(ssa, link);
        bool is_swapped = is_constant(r, &sum);
        step->a = is_swapped ? term->value : sum.value;
        step->b = is_swapped ? sum.value : term->value;
        step->notes = 0;
        sum = (Term){link, time_after(r, step->operation, MAX(sum.ready, term->ready)), place};
        r->timings[link].ready = sum.ready;
        if (link == chain->links[0])
            return;
        ssa_links(ssa, link)->is_altered = true;
        IrValue before = after ? ssa_links(ssa, after)->next : ssa_block(ssa, r->block)->first;
        if (before != link)
            ssa_move_before(ssa, link, before);
        r->timings[link].place = place;
        after = link;
    }
}

// Whether a block has two links in a row. Notes who uses its values.
static bool has_chains(const Regrouper *r) {
    bool has_any = false;
    FOR_EACH_VALUE (value, r->ssa, r->block) {
        const IrInstruction *instruction = ssa_at(r->ssa, value);
        if (!is_link(r, instruction))
            continue;
        FOR_EACH_OPERAND (operand, r->ssa, value)
            if (continues(r, *operand, value)) {
                r->timings[*operand].user = value;
                has_any = true;
            }
    }
    return has_any;
}

static bool regroup_block(Regrouper *r) {
    Ssa *ssa = r->ssa;
    bool changed = false;
    uint32_t place = 0;
    FOR_EACH_VALUE (value, ssa, r->block) {
        const IrInstruction *instruction = ssa_at(ssa, value);
        Timing *timing = &r->timings[value];
        timing->place = ++place;
        if (instruction->operation == IR_PHI) {
            timing->ready = ssa_block(ssa, r->block)->loop != 0 ? CARRIED_TIME : 1;
            continue;
        }
        uint32_t ready = !opt_may_speculate(r->o, instruction);
        FOR_EACH_OPERAND (operand, ssa, value)
            ready = MAX(ready, term_for(r, *operand).ready);
        // An address that a counter gives is known many turns ahead.
        if (instruction->operation == IR_LOAD && ready <= CARRIED_TIME + 3)
            ready = 1;
        timing->ready = time_after(r, instruction->operation, ready);
        if (timing->user != IR_NO_VALUE || !is_link(r, instruction))
            continue;
        Chain chain;
        gather(r, value, &chain);
        if (chain.link_count > 1 && gains(r, &chain) && opt_may_rewrite(r->o)) {
            regroup(r, &chain);
            changed = true;
        }
    }
    return changed;
}

static bool reassociate(Optimizer *o, bool seeks_invariants) {
    story_refresh(o->ssa);
    if (seeks_invariants && o->ssa->loops.count == 1)
        return false;
    Regrouper r = {o, o->ssa, NEW_ARRAY(o->scratch, Timing, ssa_value_count(o->ssa)),
                   .seeks_invariants = seeks_invariants};
    bool changed = false;
    FOR_EACH_BLOCK (block, o->ssa) {
        r.block = block;
        if ((!seeks_invariants || ssa_block(o->ssa, block)->loop != 0) && has_chains(&r))
            changed |= regroup_block(&r);
    }
    return changed;
}

bool opt_group_invariants(Optimizer *o) {
    return reassociate(o, true);
}

bool opt_shorten_chains(Optimizer *o) {
    return reassociate(o, false);
}
