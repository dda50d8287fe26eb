// Doing before a loop what each of its rounds would do alike, and keeping in a register a place in
// memory that each round writes.
#include "ir/story.h"
#include "opt/loop/loop.h"

enum {
    MOST_ACCESSES = 96, // that a load is checked against
    MOST_HEIGHT = 8,    // of the nests that anything is moved out of
    MOST_KEPT_PLACES = 6,
};

// A block or a call matters if it comes in at least this share of the rounds.
#define NOTABLE_SHARE 0.15F

typedef struct {
    Optimizer *o;
    Ssa *ssa;
    Aliasing *aliasing; // made when first needed

    LoopId loop;
    BlockId preheader;
    float notable;          // the least frequency that matters
    Vector(IrValue) writes; // all that may write memory
    Vector(IrValue) reads;
    bool does_more;      // it has effects other than plain stores
    uint32_t sure_until; // the rank of the first block that the first round may not finish
    int spare[2];        // for integers, and for the rest
} Hoister;

static const Aliasing *aliasing(Hoister *h) {
    return h->aliasing ? h->aliasing : (h->aliasing = alias_analyse(h->o));
}

// Whether control might not get past an instruction, or something might be seen to happen there.
static bool is_event(const Ssa *ssa, const IrInstruction *instruction) {
    IrOperation operation = instruction->operation;
    return operation != IR_STORE && operation != IR_COPY && operation != IR_ZERO &&
           !(ir_operations[operation].traits & IR_ENDS_FLOW) && ssa_has_effect(ssa, instruction);
}

static void survey(Hoister *h) {
    const Ssa *ssa = h->ssa;
    h->writes.count = h->reads.count = 0;
    h->does_more = false;
    h->notable = NOTABLE_SHARE * ssa_block(ssa, ssa->loops.items[h->loop].header)->frequency;
    float calls = 0;
    FOR_EACH_BLOCK_IN (block, ssa, h->loop)
        FOR_EACH_VALUE (value, ssa, block) {
            const IrInstruction *instruction = ssa_at(ssa, value);
            IrOperation operation = instruction->operation;
            if (ir_operations[operation].traits & IR_PURE && operation != IR_LOAD &&
                operation != IR_INTRINSIC)
                continue;
            h->does_more |= is_event(ssa, instruction);
            calls += operation == IR_CALL ? ssa_block(ssa, block)->frequency : 0;
            if (alias_writes_memory(ssa, value))
                PUSH(h->o->scratch, &h->writes, value);
            if (alias_reads_memory(ssa, value))
                PUSH(h->o->scratch, &h->reads, value);
        }
    const MachineCosts *costs = &h->o->dialect->machine->costs;
    for (size_t i = 0; i < COUNT_OF(h->spare); i++)
        h->spare[i] = calls >= h->notable ? costs->spare_across_calls[i] : costs->spare_registers;
}

// Whether every way through the first round comes to a block. Each must be asked about, in order.
static bool is_sure(Hoister *h, BlockId id) {
    const BasicBlock *block = ssa_block(h->ssa, id);
    bool is_reached = h->sure_until <= block->rank;
    for (uint32_t i = 0; i < block->successors.count; i++) {
        BlockId next = block->successors.items[i].block;
        uint32_t rank = ssa_block(h->ssa, next)->rank;
        bool goes_on = ssa_in_loop(h->ssa, h->loop, next) && rank > block->rank;
        h->sure_until = goes_on ? MAX(h->sure_until, rank) : UINT32_MAX;
    }
    return is_reached;
}

static bool is_outside(const Hoister *h, IrValue value) {
    return !ssa_in_loop(h->ssa, h->loop, ssa_block_of(h->ssa, value));
}

// Such an instruction costs nothing beside its user, and so moves only with it.
static bool is_free(const IrInstruction *instruction) {
    return ir_is_test(instruction->operation) || instruction->operation == IR_TRUNCATE;
}

static bool has_outside_operands(const Hoister *h, IrValue value) {
    FOR_EACH_OPERAND (operand, h->ssa, value)
        if (!is_outside(h, *operand))
            return false;
    return true;
}

static bool has_invariant_operands(const Hoister *h, IrValue value) {
    FOR_EACH_OPERAND (operand, h->ssa, value) {
        const IrInstruction *used = ssa_at(h->ssa, *operand);
        if (!is_outside(h, *operand) &&
            !(is_free(used) && opt_may_speculate(h->o, used) && has_outside_operands(h, *operand)))
            return false;
    }
    return true;
}

static bool may_hoist_load(Hoister *h, IrValue load, bool is_sure_to_run) {
    Extent place = alias_place(aliasing(h), load);
    if (!is_sure_to_run && !alias_is_safe_to_load(h->ssa, &place))
        return false;
    if (alias_is_constant(h->aliasing, &place))
        return true;
    if (h->writes.count > MOST_ACCESSES)
        return false;
    for (uint32_t i = 0; i < h->writes.count; i++)
        if (alias_may_write(h->aliasing, h->writes.items[i], &place))
            return false;
    return true;
}

static bool may_hoist(Hoister *h, IrValue value, bool is_sure_to_run) {
    const IrInstruction *instruction = ssa_at(h->ssa, value);
    switch (instruction->operation) {
    case IR_LOAD:
        return may_hoist_load(h, value, is_sure_to_run);
    case IR_THREAD_ADDRESS:
        return !h->does_more; // a call may return on another thread
    case IR_SDIV ... IR_UREM:
        return is_sure_to_run || opt_may_speculate(h->o, instruction);
    case IR_FADD ... IR_FDIV:
    case IR_SQRT:
    case IR_SIGNED_TO_FLOAT ... IR_FLOAT_TO_FLOAT:
        return (is_sure_to_run || opt_may_speculate(h->o, instruction)) &&
               !(h->does_more && h->o->dialect->rounding_math);
    case IR_INTRINSIC:
        return is_sure_to_run && !h->does_more && !alias_reads_memory(h->ssa, value);
    case IR_CALL:
        return is_sure_to_run && !ssa_has_effect(h->ssa, instruction) &&
               (h->writes.count == 0 || !alias_reads_memory(h->ssa, value));
    default:
        return opt_may_speculate(h->o, instruction);
    }
}

// Whether it takes so long that a load from the stack is better.
static bool is_slow(IrOperation operation) {
    return (operation >= IR_SDIV && operation <= IR_UREM) || operation == IR_FDIV ||
           operation == IR_SQRT || operation == IR_CALL || operation == IR_THREAD_ADDRESS;
}

// A value needs no further register if it is the only use of another.
static bool takes_register(const Hoister *h, IrValue value) {
    FOR_EACH_OPERAND (operand, h->ssa, value)
        if (ssa_at(h->ssa, *operand)->uses == 1 && ssa_block_of(h->ssa, *operand) != NO_BLOCK &&
            ir_is_integer(ssa_type(h->ssa, *operand)) == ir_is_integer(ssa_type(h->ssa, value)))
            return false;
    return true;
}

static bool hoist(Hoister *h, IrValue value, bool is_sure_to_run) {
    Ssa *ssa = h->ssa;
    const IrInstruction *instruction = ssa_at(ssa, value);
    if (instruction->operation == IR_PHI || is_free(instruction) ||
        !has_invariant_operands(h, value))
        return false;
    int *spare = &h->spare[!ir_is_integer(instruction->type)];
    int needed = takes_register(h, value);
    if ((*spare < needed && !is_slow(instruction->operation)) ||
        !may_hoist(h, value, is_sure_to_run) || !opt_may_rewrite(h->o))
        return false;
    *spare = MAX(*spare - needed, 0);
    IrValue end = ssa_block(ssa, h->preheader)->last;
    FOR_EACH_OPERAND (operand, ssa, value)
        if (!is_outside(h, *operand))
            ssa_move_before(ssa, *operand, end);
    ssa_move_before(ssa, value, end);
    return true;
}

// What has stayed in an inner loop stays there.
static bool hoist_from_loop(Hoister *h) {
    Ssa *ssa = h->ssa;
    bool changed = false;
    h->sure_until = 0;
    FOR_EACH_BLOCK_IN (id, ssa, h->loop) {
        const BasicBlock *block = ssa_block(ssa, id);
        bool is_sure_to_run = is_sure(h, id);
        bool matters = block->loop == h->loop && block->frequency >= h->notable && !block->is_cold;
        FOR_EACH_VALUE (value, ssa, id) {
            if (is_event(ssa, ssa_at(ssa, value))) {
                is_sure_to_run = false;
                h->sure_until = UINT32_MAX;
            } else if (matters && ssa_type(ssa, value) != IR_VOID) {
                changed |= hoist(h, value, is_sure_to_run);
            }
        }
    }
    return changed;
}

// ---- Places in registers

typedef Vector(IrValue) Accesses;

// Whether an instruction is a plain load or store of just what `store` writes.
static bool is_alike(const Hoister *h, IrValue access, IrValue store, const Extent *place) {
    IrOperation operation = ssa_at(h->ssa, access)->operation;
    if ((operation != IR_LOAD && operation != IR_STORE) ||
        ssa_accessed_type(h->ssa, access) != ssa_accessed_type(h->ssa, store))
        return false;
    Extent other = alias_place(h->aliasing, access);
    return alias_is_same(place, &other);
}

// Lists the accesses that are like `store`, and gives the place a tag that stands for them all.
static void collect_alike(Hoister *h, IrValue store, Extent *place, Accesses *alike) {
    for (uint32_t i = 0; i < h->reads.count + h->writes.count; i++) {
        IrValue access =
            i < h->reads.count ? h->reads.items[i] : h->writes.items[i - h->reads.count];
        if (!is_alike(h, access, store, place))
            continue;
        PUSH(h->o->scratch, alike, access);
        place->access = access_merge(place->access, ssa_links(h->ssa, access)->access);
    }
}

// Memory may change its type, so types do not part the place from a write that comes after `store`.
static bool is_undisturbed(const Hoister *h, IrValue store, Extent place) {
    for (uint32_t i = 0; i < h->reads.count; i++) {
        IrValue read = h->reads.items[i];
        if (!is_alike(h, read, store, &place) && alias_may_read(h->aliasing, read, &place))
            return false;
    }
    for (uint32_t i = 0; i < h->writes.count; i++) {
        IrValue write = h->writes.items[i];
        if (!is_alike(h, write, store, &place) && alias_may_write(h->aliasing, write, &place))
            return false;
        place.access = write == store ? 0 : place.access;
    }
    return true;
}

static void store_at_exits(Hoister *h, IrValue store, IrSlot variable) {
    Ssa *ssa = h->ssa;
    FOR_EACH_BLOCK_IN (block, ssa, h->loop)
        for (uint32_t i = 0; i < ssa_block(ssa, block)->successors.count; i++) {
            BlockId exit = ssa_successor(ssa, block, i);
            if (ssa_in_loop(ssa, h->loop, exit))
                continue;
            if (ssa_block(ssa, exit)->rank != UINT32_MAX)
                exit = ssa_split_edge(ssa, block, i);
            IrValue end = ssa_block(ssa, exit)->last;
            IrValue copy = ssa_clone(ssa, store);
            ssa_links(ssa, copy)->is_moved = true;
            ssa_at(ssa, copy)->b =
                ssa_insert(ssa, end, IR_GET, ssa_accessed_type(ssa, store), variable, 0, 0);
            ssa_move_before(ssa, copy, end);
        }
}

static bool keep_in_register(Hoister *h, IrValue store) {
    Ssa *ssa = h->ssa;
    Accesses alike = {0};
    const IrInstruction *original = ssa_at(ssa, store);
    if (!is_outside(h, original->a))
        return false;
    Extent place = alias_place(aliasing(h), store);
    collect_alike(h, store, &place, &alike);
    if (!is_undisturbed(h, store, place) || !alias_prolong(h->aliasing, &place) ||
        !opt_may_rewrite(h->o))
        return false;
    ssa_links(ssa, store)->access = place.access;
    IrType type = ssa_accessed_type(ssa, store);
    IrSlot variable = ssa_new_slot(ssa, type, 0, 0);
    IrValue end = ssa_block(ssa, h->preheader)->last;
    IrValue first = ssa_insert(ssa, end, IR_LOAD, type, original->a, 0, original->c);
    ssa_insert(ssa, end, IR_SET, IR_VOID, variable, first, 0);
    story_lose_write(ssa, original->a);
    store_at_exits(h, store, variable);
    for (uint32_t i = 0; i < alike.count; i++) {
        IrInstruction *access = ssa_at(ssa, alike.items[i]);
        access->operation = access->operation == IR_LOAD ? IR_GET : IR_SET;
        access->a = variable;
        access->c = ssa_links(ssa, alike.items[i])->access = 0;
    }
    return true;
}

static bool has_few_plain_exits(const Hoister *h) {
    uint32_t exits = 0;
    FOR_EACH_BLOCK_IN (block, h->ssa, h->loop)
        for (uint32_t i = 0; i < ssa_block(h->ssa, block)->successors.count; i++) {
            if (ssa_in_loop(h->ssa, h->loop, ssa_successor(h->ssa, block, i)))
                continue;
            if (ssa_terminator(h->ssa, block)->operation == IR_INDIRECT_JUMP)
                return false;
            exits++;
        }
    return exits != 0 && exits <= MOST_KEPT_PLACES;
}

static bool keep_places(Hoister *h) {
    survey(h);
    if (h->ssa->is_irreducible || h->writes.count + h->reads.count > MOST_ACCESSES ||
        !has_few_plain_exits(h))
        return false;
    unsigned kept = 0;
    h->sure_until = 0;
    FOR_EACH_BLOCK_IN (block, h->ssa, h->loop)
        if (is_sure(h, block))
            FOR_EACH_VALUE (value, h->ssa, block)
                if (ssa_at(h->ssa, value)->operation == IR_STORE && kept < MOST_KEPT_PLACES)
                    kept += keep_in_register(h, value);
    return kept != 0;
}

bool opt_hoist_invariants(Optimizer *o) {
    Ssa *ssa = o->ssa;
    if (ssa->loops.count == 1 || ssa->function.calls_returns_twice)
        return false;
    loop_prepare(o);
    bool changed = false;
    ssa_estimate_frequencies(ssa);
    Hoister h = {.o = o, .ssa = ssa};
    uint32_t *heights = NEW_ARRAY(o->scratch, uint32_t, ssa->loops.count);
    bool *may_keep = NEW_ARRAY(o->scratch, bool, ssa->loops.count);
    for (h.loop = ssa->loops.count - 1; h.loop != 0; h.loop--) {
        uint32_t *above = &heights[ssa->loops.items[h.loop].parent];
        *above = MAX(*above, heights[h.loop] + 1);
        h.preheader = loop_preheader(ssa, h.loop);
        if (heights[h.loop] >= MOST_HEIGHT)
            continue;
        survey(&h);
        changed |= hoist_from_loop(&h);
        may_keep[h.loop] = heights[h.loop] == 0 && h.writes.count != 0 && !h.does_more;
    }
    bool has_variables = false;
    for (h.loop = 1; h.loop < ssa->loops.count; h.loop++) {
        h.preheader = loop_preheader(ssa, h.loop);
        has_variables |= may_keep[h.loop] && keep_places(&h);
    }
    if (has_variables)
        ssa_promote(ssa);
    return changed || has_variables;
}
