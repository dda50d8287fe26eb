// A load of what the round before has stored takes that value from a register. Such a value is
// usually on the loop's longest path, which the way through memory makes several cycles longer.
#include "opt/loop/loop.h"

enum { MOST_LOADS = 16, MOST_STORES = 4 };

typedef struct {
    IrValue loads[MOST_LOADS];
    IrValue stores[MOST_STORES];
    uint32_t load_count;
    uint32_t store_count;
} Accesses;

// Returns false if the block has effects other than a few plain stores.
static bool list_accesses(const Ssa *ssa, BlockId block, Accesses *found) {
    FOR_EACH_VALUE (value, ssa, block) {
        const IrInstruction *at = ssa_at(ssa, value);
        if (at->operation == IR_STORE && found->store_count < MOST_STORES)
            found->stores[found->store_count++] = value;
        else if (at->operation == IR_LOAD && found->load_count < MOST_LOADS)
            found->loads[found->load_count++] = value;
        else if (ssa_has_effect(ssa, at) && value != ssa_block(ssa, block)->last)
            return false;
    }
    return true;
}

// Whether `load` reads just what `store` wrote a round earlier. If so, `read` is its address.
static bool follows(const Induction *l, IrValue load, IrValue store, Evolution *read) {
    IrType type = ssa_type(l->ssa, load);
    int64_t size = ir_types[type].size;
    Evolution written;
    int64_t distance;
    return type == ssa_type(l->ssa, ssa_at(l->ssa, store)->b) && type != IR_F80 &&
           loop_address(l, load, read) && loop_address(l, store, &written) &&
           read->scale.value == IR_NO_VALUE && written.scale.value == IR_NO_VALUE &&
           read->stride == written.stride && (read->stride >= size || read->stride <= -size) &&
           sum_distance(&written.start, &read->start, &distance) && distance == read->stride;
}

static bool is_only_writer(Rebuild *r, const Accesses *all, IrValue store, IrValue load) {
    for (uint32_t i = 0; i < all->store_count; i++)
        if (all->stores[i] != store && rebuild_may_meet(r, load, all->stores[i]))
            return false;
    return true;
}

typedef struct {
    IrValue load;
    IrValue store;
    Sum address; // of the first round's load
    BlockId preheader;
    uint32_t entry;
} Carry;

typedef Vector(Carry) CarryList;

static void find_carries(Rebuild *r, const Accesses *all, CarryList *found) {
    const Induction *l = &r->l;
    for (uint32_t i = 0; i < all->load_count; i++)
        for (uint32_t j = 0; j < all->store_count; j++) {
            IrValue load = all->loads[i];
            IrValue store = all->stores[j];
            Evolution read;
            if (follows(l, load, store, &read) && is_only_writer(r, all, store, load) &&
                opt_may_rewrite(r->o)) {
                PUSH(r->o->scratch, found,
                     (Carry){load, store, read.start, l->preheader, l->entry});
                break;
            }
        }
}

static void carry(Ssa *ssa, const Carry *c) {
    ssa_reserve(ssa, 0);
    IrType type = ssa_type(ssa, c->load);
    IrValue end = ssa_block(ssa, c->preheader)->last;
    IrValue first = ssa_insert(ssa, end, IR_LOAD, type, sum_emit(ssa, &c->address, end), 0, 0);
    IrValue phi = ssa_add_phi(ssa, ssa_block_of(ssa, c->load), type);
    loop_set_input(ssa, phi, c->entry, first);
    loop_set_input(ssa, phi, !c->entry, ssa_at(ssa, c->store)->b);
    ssa_replace(ssa, c->load, phi);
}

static bool is_candidate(const Ssa *ssa, LoopId id, bool wants_vectors, Accesses *all) {
    const Loop *loop = &ssa->loops.items[id];
    all->load_count = all->store_count = 0;
    return loop->end - loop->first == 1 && list_accesses(ssa, loop->header, all) &&
           all->load_count != 0 && all->store_count != 0 &&
           (!wants_vectors ||
            (all->store_count == 1 && ssa_type(ssa, ssa_at(ssa, all->stores[0])->b) >= IR_I8X16));
}

// All are found first, since what is known of addresses does not extend to the new phis.
static bool carry_stores(Optimizer *o, bool wants_vectors) {
    Ssa *ssa = o->ssa;
    Accesses all;
    LoopId first = 1;
    while (first < ssa->loops.count && !is_candidate(ssa, first, wants_vectors, &all))
        first++;
    if (first == ssa->loops.count || ssa->function.calls_returns_twice)
        return false;
    loop_prepare(o);
    Rebuild r = {.o = o};
    CarryList found = {0};
    for (LoopId loop = 1; loop < ssa->loops.count; loop++)
        if (is_candidate(ssa, loop, wants_vectors, &all) && loop_study(&r.l, ssa, loop))
            find_carries(&r, &all, &found);
    for (uint32_t i = 0; i < found.count; i++)
        carry(ssa, &found.items[i]);
    return found.count != 0;
}

bool opt_carry_stores(Optimizer *o) {
    return carry_stores(o, false);
}

bool opt_carry_vectors(Optimizer *o) {
    return carry_stores(o, true);
}
