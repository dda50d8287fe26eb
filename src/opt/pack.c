// Vectors for straight-line code. Stores that fill 16 bytes are the root of a graph of packs: like
// values, one for each lane, whose operands are packs in turn, through phis and round loops.
//
// The scalar code is left to die. What something else still needs is worked out both ways, and so
// counts as no saving.
#include "opt/loop/lanes.h"

enum {
    MOST_LANES = 4,
    MOST_PACKS = 64,
    MOST_INPUTS = 4,    // of a phi
    STORE_WINDOW = 16,  // how many stores are searched for neighbours
    LONGEST_MOVE = 256, // in instructions, of a load or a store
    LEAST_SAVING = 4,   // in instructions, each time that the stores run
};
#define LARGEST_COST_SHARE 0.7F

typedef enum { PACK_GATHERED, PACK_LOADED, PACK_COMPUTED, PACK_MERGED } PackKind;

typedef struct Pack {
    IrValue lanes[MOST_LANES];
    PackKind kind;
    IrValue before; // where its vector is made
    struct Pack *operands[MOST_INPUTS];
    uint32_t operand_count;
    IrValue vector;
} Pack;

typedef struct {
    uint32_t place;      // rises along its block
    uint32_t graph;      // the last in which it was packed
    uint32_t inner_uses; // by the members of that graph that will die
} Scalar;

typedef struct {
    Optimizer *o;
    Ssa *ssa;
    const Aliasing *aliasing; // made when first needed, with `scalars` and the frequencies
    Scalar *scalars;

    uint32_t graph;
    IrValue stores[MOST_LANES];
    IrType type; // of a lane
    unsigned size;
    unsigned count;
    Pack packs[MOST_PACKS];
    uint32_t pack_count;
    bool is_too_large;
    float cost;
} Packer;

static bool is_arithmetic(IrOperation operation) {
    return (operation >= IR_ADD && operation <= IR_MUL) ||
           (operation >= IR_FADD && operation <= IR_FDIV);
}

static float frequency_at(const Packer *p, IrValue value) {
    return ssa_block(p->ssa, ssa_block_of(p->ssa, value))->frequency;
}

static LaneBuilder builder_at(const Packer *p, IrValue before) {
    return (LaneBuilder){p->o, p->ssa, NARROW_VECTOR, p->count, .setup = before, .before = before};
}

static IrValue last_of(const Packer *p, const IrValue *lanes) {
    IrValue last = lanes[0];
    for (unsigned i = 1; i < p->count; i++)
        last = p->scalars[lanes[i]].place > p->scalars[last].place ? lanes[i] : last;
    return last;
}

// ---- Memory

static bool is_at(const Packer *p, IrValue access, const Extent *first, unsigned lane) {
    Extent place = alias_place(p->aliasing, access);
    return alias_is_comparable(first, &place) &&
           (uint64_t)place.offset - first->offset == (uint64_t)lane * p->size;
}

// Whether an instruction is one of the graph's stores, and those will all be after `place`.
static bool moves_past(const Packer *p, IrValue value, IrValue place) {
    for (unsigned i = 0; i < p->count; i++)
        if (value == p->stores[i])
            return p->scalars[last_of(p, p->stores)].place > p->scalars[place].place;
    return false;
}

// Whether a load or store can wait until `last`, which is further down its block.
static bool can_wait(const Packer *p, IrValue access, IrValue last) {
    const Ssa *ssa = p->ssa;
    if (p->scalars[last].place - p->scalars[access].place > LONGEST_MOVE)
        return false;
    bool is_store = ssa_at(ssa, access)->operation == IR_STORE;
    Extent place = alias_place(p->aliasing, access);
    place.access = 0;
    for (IrValue value = access; value != last;) {
        value = ssa_links(ssa, value)->next;
        const IrInstruction *at = ssa_at(ssa, value);
        if ((at->operation != IR_STORE && ssa_has_effect(ssa, at)) ||
            (alias_may_write(p->aliasing, value, &place) && !moves_past(p, value, last)) ||
            (is_store && alias_may_read(p->aliasing, value, &place)))
            return false;
    }
    return true;
}

static bool can_be_one_access(const Packer *p, const IrValue *lanes) {
    Extent first = alias_place(p->aliasing, lanes[0]);
    for (unsigned i = 1; i < p->count; i++)
        if (!is_at(p, lanes[i], &first, i))
            return false;
    for (unsigned i = 0; i < p->count; i++)
        if (!can_wait(p, lanes[i], last_of(p, lanes)))
            return false;
    return true;
}

// ---- The graph

static PackKind kind_of(const Packer *p, const IrValue *lanes) {
    const Ssa *ssa = p->ssa;
    IrOperation operation = ssa_at(ssa, lanes[0])->operation;
    BlockId block = ssa_block_of(ssa, lanes[0]);
    for (unsigned i = 1; i < p->count; i++)
        if (ssa_at(ssa, lanes[i])->operation != operation || ssa_block_of(ssa, lanes[i]) != block ||
            lanes[i] == lanes[i - 1])
            return PACK_GATHERED;
    if (operation == IR_LOAD && can_be_one_access(p, lanes))
        return PACK_LOADED;
    if (operation == IR_PHI && ssa_block(ssa, block)->predecessors.count <= MOST_INPUTS)
        return PACK_MERGED;
    if (operation == IR_MUL) {
        LaneBuilder b = builder_at(p, IR_NO_VALUE);
        return lanes_have(&b, LANES_MULTIPLY, p->size) ? PACK_COMPUTED : PACK_GATHERED;
    }
    return is_arithmetic(operation) ? PACK_COMPUTED : PACK_GATHERED;
}

// Scalars that are needed at `user` are gathered before the loops that do not change them.
static IrValue gathering_place(const Packer *p, const IrValue *lanes, IrValue user) {
    const Ssa *ssa = p->ssa;
    LoopId loop = ssa_block(ssa, ssa_block_of(ssa, user))->loop;
    for (unsigned i = 0; i < p->count; i++)
        if (loop == 0 || ssa_in_loop(ssa, loop, ssa_block_of(ssa, lanes[i])))
            return user;
    BlockId above = ssa_block(ssa, ssa->loops.items[loop].header)->dominator;
    IrValue end = ssa_block(ssa, above)->last;
    return frequency_at(p, end) < frequency_at(p, user) ? end : user;
}

static bool is_uniform(const Packer *p, const IrValue *lanes) {
    return memcmp(lanes, lanes + 1, (p->count - 1) * sizeof *lanes) == 0;
}

static bool is_constant(const Packer *p, const IrValue *lanes) {
    for (unsigned i = 0; i < p->count; i++)
        if (ssa_at(p->ssa, lanes[i])->operation != IR_CONSTANT)
            return false;
    return true;
}

// Integers have first to come over from other registers.
static unsigned gathering_cost(const Packer *p, const IrValue *lanes) {
    unsigned moves = ir_is_integer(p->type);
    return is_constant(p, lanes)  ? moves
           : is_uniform(p, lanes) ? 1 + moves
                                  : p->count - 1 + 2 * moves * p->count;
}

static Pack *pack_for(Packer *p, const IrValue *lanes, IrValue user);

static void find_operands(Packer *p, Pack *pack) {
    const Ssa *ssa = p->ssa;
    BlockId block = ssa_block_of(ssa, pack->before);
    bool is_phi = pack->kind == PACK_MERGED;
    pack->operand_count = is_phi ? ssa_block(ssa, block)->predecessors.count : 2;
    for (uint32_t k = 0; k < pack->operand_count; k++) {
        IrValue lanes[MOST_LANES] = {0};
        for (unsigned i = 0; i < p->count; i++) {
            const IrInstruction *at = ssa_at(ssa, pack->lanes[i]);
            lanes[i] = is_phi ? ssa_inputs(ssa, pack->lanes[i])[k] : k == 0 ? at->a : at->b;
        }
        IrValue user = is_phi ? ssa_block(ssa, ssa_predecessor(ssa, block, k))->last : pack->before;
        pack->operands[k] = pack_for(p, lanes, user);
    }
}

// A pack whose vector will be ready at `user`. MOST_PACKS bounds the recursion.
static Pack *pack_for(Packer *p, const IrValue *lanes, IrValue user) {
    for (Pack *old = p->packs; old < p->packs + p->pack_count; old++)
        if (old->kind != PACK_GATHERED && memcmp(old->lanes, lanes, sizeof old->lanes) == 0)
            return old;
    p->is_too_large |= p->pack_count == MOST_PACKS;
    if (p->is_too_large)
        return NULL;
    Pack *pack = &p->packs[p->pack_count++];
    *pack = (Pack){.kind = kind_of(p, lanes)};
    memcpy(pack->lanes, lanes, sizeof pack->lanes);
    bool is_gathered = pack->kind == PACK_GATHERED;
    pack->before = is_gathered ? gathering_place(p, lanes, user) : last_of(p, lanes);
    unsigned cost = is_gathered ? gathering_cost(p, lanes) : pack->kind != PACK_MERGED;
    p->cost += (float)cost * frequency_at(p, pack->before);
    if (pack->kind >= PACK_COMPUTED)
        find_operands(p, pack);
    return pack;
}

// ---- What it saves

typedef struct {
    IrValue items[MOST_PACKS * MOST_LANES];
    uint32_t count;
} Members;

static void count_uses(const Packer *p, IrValue user, int change) {
    FOR_EACH_OPERAND (operand, p->ssa, user)
        if (p->scalars[*operand].graph == p->graph)
            p->scalars[*operand].inner_uses += change;
}

static void list_members(const Packer *p, Members *members) {
    members->count = 0;
    for (const Pack *pack = p->packs; pack < p->packs + p->pack_count; pack++)
        for (unsigned i = 0; i < p->count && pack->kind != PACK_GATHERED; i++) {
            Scalar *scalar = &p->scalars[pack->lanes[i]];
            if (scalar->graph != p->graph)
                members->items[members->count++] = pack->lanes[i];
            *scalar = (Scalar){scalar->place, p->graph, 0};
        }
}

// The time that the stores take, and the scalar code that would die with them.
static float dying_cost(const Packer *p) {
    const IrValue *stores = p->stores;
    Members members;
    list_members(p, &members);
    for (unsigned i = 0; i < p->count; i++)
        count_uses(p, stores[i], 1);
    for (uint32_t i = 0; i < members.count; i++)
        count_uses(p, members.items[i], 1);
    for (const Pack *pack = p->packs; pack < p->packs + p->pack_count; pack++)
        for (unsigned i = 0; i < p->count && pack->kind == PACK_GATHERED; i++)
            p->scalars[pack->lanes[i]].inner_uses = 0;
    for (uint32_t known = 0; known != members.count;) {
        known = members.count;
        for (uint32_t i = 0; i < members.count;) {
            IrValue value = members.items[i];
            if (p->scalars[value].inner_uses == ssa_at(p->ssa, value)->uses) {
                i++;
                continue;
            }
            count_uses(p, value, -1);
            members.items[i] = members.items[--members.count];
        }
    }
    float cost = (float)p->count * frequency_at(p, stores[0]);
    for (uint32_t i = 0; i < members.count; i++)
        if (ssa_at(p->ssa, members.items[i])->operation != IR_PHI)
            cost += frequency_at(p, members.items[i]);
    return cost;
}

// ---- Making the vectors

static IrType vector_type(const Packer *p) {
    LaneBuilder b = builder_at(p, IR_NO_VALUE);
    return lanes_type(&b, p->size, !ir_is_integer(p->type));
}

static IrValue gather(const Packer *p, const Pack *pack) {
    IrValue vector = ssa_undefined(p->ssa, vector_type(p));
    for (unsigned i = 0; i < p->count; i++)
        vector =
            ssa_insert(p->ssa, pack->before, IR_INSERT, vector_type(p), vector, pack->lanes[i], i);
    return vector;
}

static IrValue vector_for(const Packer *p, Pack *pack) {
    if (pack->vector != IR_NO_VALUE)
        return pack->vector;
    Ssa *ssa = p->ssa;
    const IrInstruction *first = ssa_at(ssa, pack->lanes[0]);
    if (pack->kind == PACK_GATHERED)
        return pack->vector = gather(p, pack);
    if (pack->kind == PACK_LOADED)
        return pack->vector =
                   ssa_insert(ssa, pack->before, IR_LOAD, vector_type(p), first->a, 0, first->c);
    LaneBuilder b = builder_at(p, pack->before);
    IrValue left = vector_for(p, pack->operands[0]);
    IrValue right = vector_for(p, pack->operands[1]);
    return pack->vector = lanes_combine(&b, first->operation, p->size, left, right);
}

// Every cycle has a phi, so those are made first and given their inputs last.
static void replace_stores(Packer *p) {
    const IrValue *stores = p->stores;
    Ssa *ssa = p->ssa;
    Pack *end = p->packs + p->pack_count;
    for (Pack *pack = p->packs; pack < end; pack++)
        if (pack->kind == PACK_MERGED)
            pack->vector = ssa_add_phi(ssa, ssa_block_of(ssa, pack->before), vector_type(p));
    for (Pack *pack = p->packs; pack < end; pack++)
        for (uint32_t k = 0; k < pack->operand_count && pack->kind == PACK_MERGED; k++)
            loop_set_input(ssa, pack->vector, k, vector_for(p, pack->operands[k]));
    const IrInstruction *first = ssa_at(ssa, stores[0]);
    IrValue vector = vector_for(p, p->packs);
    ssa_insert(ssa, last_of(p, stores), IR_STORE, IR_VOID, first->a, vector, first->c);
    for (unsigned i = 0; i < p->count; i++)
        ssa_remove(ssa, stores[i]);
}

static bool pack_stores(Packer *p) {
    const IrValue *stores = p->stores;
    if (!can_be_one_access(p, stores))
        return false;
    IrValue lanes[MOST_LANES] = {0};
    for (unsigned i = 0; i < p->count; i++)
        lanes[i] = ssa_at(p->ssa, stores[i])->b;
    float frequency = frequency_at(p, stores[0]);
    p->graph++;
    p->pack_count = 0;
    p->is_too_large = false;
    p->cost = frequency;
    pack_for(p, lanes, last_of(p, stores));
    if (p->is_too_large)
        return false;
    float old_cost = dying_cost(p);
    if (p->cost > LARGEST_COST_SHARE * old_cost || old_cost - p->cost < LEAST_SAVING * frequency ||
        !opt_may_rewrite(p->o))
        return false;
    ssa_reserve(p->ssa, (size_t)MOST_PACKS * MOST_LANES);
    replace_stores(p);
    return true;
}

// ---- Finding the stores

static const IrInstruction *stored_by(const Ssa *ssa, IrValue store) {
    return ssa_at(ssa, ssa_at(ssa, store)->b);
}

static bool is_candidate(const Ssa *ssa, IrValue value) {
    if (ssa_at(ssa, value)->operation != IR_STORE)
        return false;
    const IrInstruction *stored = stored_by(ssa, value);
    return (is_arithmetic(stored->operation) || stored->operation == IR_PHI) &&
           (stored->type == IR_I32 || stored->type == IR_I64 || stored->type == IR_F32 ||
            stored->type == IR_F64);
}

static void prepare(Packer *p) {
    Ssa *ssa = p->ssa;
    ssa_estimate_frequencies(ssa);
    p->aliasing = alias_analyse(p->o);
    p->scalars = NEW_ARRAY(p->o->scratch, Scalar, ssa_value_count(ssa));
    uint32_t place = 0;
    FOR_EACH_BLOCK (block, ssa)
        FOR_EACH_VALUE (value, ssa, block)
            p->scalars[value].place = ++place;
}

// Tries for a vector whose first lane is that of `store`, with the others among `near`.
static bool pack_from(Packer *p, IrValue store, const IrValue *near, uint32_t near_count) {
    const Ssa *ssa = p->ssa;
    const IrInstruction *stored = stored_by(ssa, store);
    p->type = stored->type;
    p->size = ir_types[p->type].size;
    p->count = NARROW_VECTOR / p->size;
    IrValue alike[2 * STORE_WINDOW];
    uint32_t alike_count = 0;
    for (uint32_t i = 0; i < near_count; i++)
        if (ssa_block_of(ssa, near[i]) != NO_BLOCK && stored_by(ssa, near[i])->type == p->type &&
            stored_by(ssa, near[i])->operation == stored->operation)
            alike[alike_count++] = near[i];
    if (alike_count < p->count)
        return false;
    if (!p->aliasing)
        prepare(p);
    Extent first = alias_place(p->aliasing, store);
    IrValue *stores = memset(p->stores, 0, sizeof p->stores);
    stores[0] = store;
    for (unsigned lane = 1; lane < p->count; lane++) {
        for (uint32_t i = 0; i < alike_count && stores[lane] == IR_NO_VALUE; i++)
            stores[lane] = is_at(p, alike[i], &first, lane) ? alike[i] : IR_NO_VALUE;
        if (stores[lane] == IR_NO_VALUE)
            return false;
    }
    return !ssa_block(ssa, ssa_block_of(ssa, store))->is_cold && pack_stores(p);
}

bool opt_pack_lanes(Optimizer *o) {
    Ssa *ssa = o->ssa;
    if (!o->dialect->optimization.vectorizes || !o->dialect->machine->lanes ||
        o->dialect->rounding_math || ssa->function.calls_returns_twice)
        return false;
    Packer *p = arena_allocate(o->scratch, sizeof *p);
    p->o = o;
    p->ssa = ssa;
    p->aliasing = NULL;
    p->graph = 0;
    bool changed = false;
    Vector(IrValue) stores = {0};
    FOR_EACH_BLOCK (block, ssa) {
        stores.count = 0;
        FOR_EACH_VALUE (value, ssa, block)
            if (is_candidate(ssa, value))
                PUSH(o->scratch, &stores, value);
        for (uint32_t i = 0; i < stores.count; i++) {
            uint32_t from = i - MIN(i, STORE_WINDOW);
            if (ssa_block_of(ssa, stores.items[i]) != NO_BLOCK)
                changed |= pack_from(p, stores.items[i], stores.items + from,
                                     MIN(stores.count, i + STORE_WINDOW) - from);
        }
    }
    return changed;
}
