// Stores that nothing reads: those to an object that is not read again, and those that are written
// over first on every path. The second kind is found by going backwards with a short list of the
// places that are about to be written.
#include "ir/story.h"
#include "opt/alias_state.h"
#include "opt/bits.h"

enum { MOST_DOOMED = 12, LARGEST_MASKED = 64, TRIM_UNIT = 8 };

// A place that is written before it is read.
typedef struct {
    Extent place;
    bool relies_on_type; // only for a store with the same tag
} Doomed;

typedef struct {
    uint32_t count;
    Doomed *items;
} DoomedList;

typedef struct {
    Optimizer *o;
    Ssa *ssa;
    const Aliasing *aliasing;
    DoomedList *entries; // for each block, what is doomed at its start
    Doomed doomed[MOST_DOOMED];
    uint32_t count;
    // Whether an instruction that may come later reads each slot, or through an unknown pointer.
    bool *is_read_later;
    bool is_anything_read_later;
    bool has_slot; // in memory
    bool has_lent_slot;
    bool changed;
} Eliminator;

// ---- Objects that are not read again

static void note_read(Eliminator *e, IrValue address) {
    const IrInstruction *object = ssa_at(e->ssa, alias_object(e->aliasing, address));
    if (object->operation == IR_SLOT_ADDRESS)
        e->is_read_later[object->a] = true;
    else if (object->operation != IR_SYMBOL_ADDRESS && object->operation != IR_PARAMETER)
        e->is_anything_read_later = true;
}

static void note_reads(Eliminator *e, IrValue reader) {
    const IrInstruction *instruction = ssa_at(e->ssa, reader);
    if (instruction->operation == IR_LOAD || instruction->operation == IR_COPY) {
        note_read(e, instruction->operation == IR_LOAD ? instruction->a : instruction->b);
    } else if (instruction->operation != IR_RETURN) {
        e->is_anything_read_later = true;
        if (e->has_lent_slot)
            FOR_EACH_OPERAND (operand, e->ssa, reader)
                note_read(e, *operand);
    } else if (e->ssa->function.result.shape) {
        note_read(e, instruction->a);
    }
}

static inline bool reads(const Ssa *ssa, IrValue value) {
    IrOperation operation = ssa_at(ssa, value)->operation;
    return operation == IR_LOAD ||
           ((operation <= IR_COPY || operation >= IR_INTRINSIC) && alias_reads_memory(ssa, value));
}

// Whatever a loop reads comes after all that it writes.
static void note_reads_in_loop(Eliminator *e, LoopId loop) {
    FOR_EACH_BLOCK_IN (block, e->ssa, loop)
        FOR_EACH_VALUE (value, e->ssa, block)
            if (reads(e->ssa, value))
                note_reads(e, value);
}

static bool is_never_read(const Eliminator *e, const Extent *place) {
    const IrInstruction *object = ssa_at(e->ssa, place->object);
    unsigned marks = alias_marks(e->aliasing, place->object);
    if (object->operation == IR_SLOT_ADDRESS)
        return !e->is_read_later[object->a] &&
               !(marks & OBJECT_ESCAPES && e->is_anything_read_later);
    if (object->operation == IR_SYMBOL_ADDRESS)
        return ir_symbol_facts(e->ssa->symbols, object->a)->is_never_read;
    return !(marks & OBJECT_IS_READ) && alias_is_local(e->aliasing, place);
}

// ---- Places that are written over

static inline bool applies(const Doomed *doomed, const Extent *place) {
    return alias_is_comparable(&doomed->place, place) &&
           (!doomed->relies_on_type || doomed->place.access == place->access);
}

// A bit for each doomed byte of a small place; of a larger one, all or none.
static uint64_t doomed_bytes(const Eliminator *e, const Extent *place) {
    uint64_t mask = place->size < LARGEST_MASKED ? UINT64_MAX << place->size : 0;
    for (const Doomed *doomed = e->doomed; doomed < e->doomed + e->count; doomed++) {
        if (!applies(doomed, place))
            continue;
        if (alias_contains(&doomed->place, place))
            return UINT64_MAX;
        uint64_t offset = (uint64_t)doomed->place.offset - place->offset;
        if (place->size <= LARGEST_MASKED && offset < place->size &&
            doomed->place.size < LARGEST_MASKED)
            mask |= ((UINT64_C(1) << doomed->place.size) - 1) << offset;
    }
    return mask;
}

// Takes whole doomed words off both ends of a small IR_COPY or IR_ZERO.
static void trim(Eliminator *e, IrValue block, uint32_t size, uint64_t doomed) {
    uint32_t start = __builtin_ctzll(~doomed) / TRIM_UNIT * TRIM_UNIT;
    uint32_t end = MIN(size, align_up(LARGEST_MASKED - __builtin_clzll(~doomed), TRIM_UNIT));
    if (size > LARGEST_MASKED || end - start == size || !opt_may_rewrite(e->o))
        return;
    bits_repeat_part(e->ssa, block, start, end - start);
    story_lose_write(e->ssa, ssa_at(e->ssa, block)->a);
    ssa_remove(e->ssa, block);
    e->changed = true;
}

// Joins a place to one that it adjoins, or else adds it, in place of the oldest if need be.
static void doom(Eliminator *e, const Extent *place) {
    if (place->size > INT32_MAX)
        return;
    Doomed *last = e->count != 0 ? &e->doomed[e->count - 1] : NULL;
    if (last && !last->relies_on_type && alias_is_comparable(&last->place, place) &&
        (uint64_t)last->place.offset - place->offset == place->size &&
        last->place.size <= INT32_MAX && last->place.access == place->access) {
        last->place.offset = place->offset;
        last->place.size += place->size;
        return;
    }
    if (e->count == MOST_DOOMED)
        memmove(e->doomed, e->doomed + 1, --e->count * sizeof *e->doomed);
    e->doomed[e->count++] = (Doomed){.place = *place};
}

// Returns whether the instruction is gone.
static bool visit_write(Eliminator *e, IrValue writer) {
    Extent place = alias_place(e->aliasing, writer);
    uint64_t doomed = is_never_read(e, &place) ? UINT64_MAX : doomed_bytes(e, &place);
    if (doomed == UINT64_MAX && opt_may_rewrite(e->o)) {
        story_lose_write(e->ssa, ssa_at(e->ssa, writer)->a);
        ssa_remove(e->ssa, writer);
        return e->changed = true;
    }
    if (doomed != UINT64_MAX && ssa_at(e->ssa, writer)->operation != IR_STORE)
        trim(e, writer, place.size, doomed);
    doom(e, &place);
    return false;
}

static void visit_read(Eliminator *e, IrValue reader) {
    if (e->has_slot)
        note_reads(e, reader);
    if (e->count == 0)
        return;
    bool is_load = ssa_at(e->ssa, reader)->operation == IR_LOAD;
    Extent read = is_load ? alias_place(e->aliasing, reader) : (Extent){0};
    uint32_t kept = 0;
    for (uint32_t i = 0; i < e->count; i++) {
        Doomed *doomed = &e->doomed[i];
        if (is_load ? alias_may_overlap(e->aliasing, &read, &doomed->place)
                    : alias_may_read(e->aliasing, reader, &doomed->place))
            continue;
        doomed->relies_on_type |= doomed->place.access != 0;
        e->doomed[kept++] = *doomed;
    }
    e->count = kept;
}

static bool is_doomed_in(const DoomedList *list, Doomed *doomed) {
    for (uint32_t i = 0; i < list->count; i++) {
        const Doomed *other = &list->items[i];
        if (applies(other, &doomed->place) && alias_contains(&other->place, &doomed->place)) {
            doomed->relies_on_type |= other->relies_on_type;
            return true;
        }
    }
    return false;
}

// Nothing is doomed yet at the start of a block that a back edge goes to.
static void gather_from_successors(Eliminator *e, BlockId block) {
    const EdgeList *successors = &ssa_block(e->ssa, block)->successors;
    e->count = successors->count != 0 ? e->entries[successors->items[0].block].count : 0;
    if (e->count != 0)
        memcpy(e->doomed, e->entries[successors->items[0].block].items, e->count * sizeof(Doomed));
    for (uint32_t i = 1; i < successors->count && e->count != 0; i++) {
        uint32_t kept = 0;
        for (uint32_t j = 0; j < e->count; j++)
            if (is_doomed_in(&e->entries[successors->items[i].block], &e->doomed[j]))
                e->doomed[kept++] = e->doomed[j];
        e->count = kept;
    }
}

static void visit_block(Eliminator *e, BlockId block) {
    Ssa *ssa = e->ssa;
    gather_from_successors(e, block);
    for (IrValue value = ssa_block(ssa, block)->last, previous; value; value = previous) {
        IrOperation operation = ssa_at(ssa, value)->operation;
        previous = ssa_links(ssa, value)->previous;
        bool is_write = operation == IR_STORE || operation == IR_COPY || operation == IR_ZERO;
        if (!(is_write && visit_write(e, value)) && reads(ssa, value))
            visit_read(e, value);
    }
    if (e->count != 0)
        e->entries[block] =
            (DoomedList){e->count, arena_copy(e->o->scratch, e->doomed, e->count * sizeof(Doomed))};
}

static LoopId outermost_loop(const Ssa *ssa, BlockId block) {
    LoopId loop = ssa_block(ssa, block)->loop;
    while (ssa->loops.items[loop].parent != 0)
        loop = ssa->loops.items[loop].parent;
    return loop;
}

static void find_slots(Eliminator *e) {
    const Ssa *ssa = e->ssa;
    for (uint32_t i = 0; i < ssa->fixed_capacity; i++) {
        const IrInstruction *address = ssa_at(ssa, ssa->fixed[i]);
        if (address->operation != IR_SLOT_ADDRESS || address->uses == 0)
            continue;
        unsigned marks = alias_marks(e->aliasing, ssa->fixed[i]);
        e->has_slot = true;
        e->has_lent_slot |= (marks & (OBJECT_IS_LENT | OBJECT_ESCAPES)) == OBJECT_IS_LENT;
    }
}

bool opt_drop_dead_stores(Optimizer *o) {
    Ssa *ssa = o->ssa;
    if (ssa->function.calls_returns_twice)
        return false;
    Eliminator e = {o, ssa, alias_analyse(o), NEW_ARRAY(o->scratch, DoomedList, ssa->blocks.count),
                    .is_read_later = NEW_ARRAY(o->scratch, bool, ssa->function.slots.count)};
    find_slots(&e);
    // The blocks from this rank on have had their reads noted.
    uint32_t noted = ssa->is_irreducible || !e.has_slot ? 0 : ssa->order.count;
    if (ssa->is_irreducible && e.has_slot)
        note_reads_in_loop(&e, 0);
    for (uint32_t rank = ssa->order.count; rank-- > 0;) {
        BlockId block = ssa->order.items[rank];
        if (rank < noted && ssa_block(ssa, block)->loop != 0) {
            note_reads_in_loop(&e, outermost_loop(ssa, block));
            noted = ssa->loops.items[outermost_loop(ssa, block)].first;
        }
        visit_block(&e, block);
    }
    return e.changed;
}
