// Finding the slots that are reached only at constant offsets, and choosing their pieces. Loads and
// stores suggest pieces, copies pass those on from slot to slot, and short gaps become integers.
#include "opt/bits.h"
#include "opt/split.h"

enum {
    LARGEST_AGGREGATE = 1024,
    LARGEST_GAP = 16,       // that is copied through variables
    MOST_MOVED_PIECES = 24, // in a slot that is also handled as a whole
    LARGEST_DRAFT = 256,
    SHARING_ROUNDS = 2,
};

// What is known of the loads and stores that start at a byte.
struct Byte {
    uint8_t reach; // the size of the largest
    uint8_t type;  // its IrType
    uint8_t store_reach;
    bool has_other_size;
    bool bounds_store; // one starts here, or ends just before
    bool is_moved;     // by a copy or the like
    bool stays;        // in memory
};

typedef struct {
    Optimizer *o;
    Ssa *ssa;
    Aggregate **of_slot;
    Vector(Aggregate *) aggregates;
    uint32_t *spot_numbers; // for each value, 0 or an index in `spots`
    Vector(Spot) spots;
    UseList uses;
} Planner;

// ---- Uses

static void add_spot(Planner *p, IrValue value, Spot spot) {
    p->spot_numbers[value] = p->spots.count;
    PUSH(p->o->scratch, &p->spots, spot);
    spot.aggregate->strange_uses += ssa_at(p->ssa, value)->uses;
}

static void find_aggregates(Planner *p) {
    const Ssa *ssa = p->ssa;
    Arena *scratch = p->o->scratch;
    for (uint32_t i = 0; i < ssa->fixed_capacity; i++) {
        const IrInstruction *address = ssa_at(ssa, ssa->fixed[i]);
        if (address->operation != IR_SLOT_ADDRESS || address->uses == 0 ||
            ssa->function.slots.items[address->a].size > LARGEST_AGGREGATE)
            continue;
        if (p->aggregates.count == 0) {
            p->of_slot = NEW_ARRAY(scratch, Aggregate *, ssa->function.slots.count);
            p->spot_numbers = NEW_ARRAY(scratch, uint32_t, ssa_value_count(ssa));
            PUSH(scratch, &p->spots, (Spot){0});
        }
        Aggregate *aggregate = p->of_slot[address->a] = NEW(scratch, Aggregate);
        *aggregate = (Aggregate){address->a, .size = ssa->function.slots.items[address->a].size};
        PUSH(scratch, &p->aggregates, aggregate);
        add_spot(p, ssa->fixed[i], (Spot){aggregate, 0});
    }
}

// Accounts for one use of `address`, unless that would reach out of the slot.
static Spot claim(Planner *p, IrValue user, IrValue address, int64_t offset, uint64_t size,
                  UseKind kind) {
    Spot spot = p->spots.items[p->spot_numbers[address]];
    Aggregate *aggregate = spot.aggregate;
    spot.offset += offset;
    if (!aggregate || size > aggregate->size || (uint64_t)spot.offset > aggregate->size - size)
        return (Spot){0};
    BlockId block = ssa_block_of(p->ssa, user);
    aggregate->strange_uses--;
    aggregate->kinds |= 1 << kind;
    aggregate->is_in_many_blocks |= aggregate->block != NO_BLOCK && aggregate->block != block;
    aggregate->block = block;
    return spot;
}

static void note_use(Planner *p, IrValue user, IrValue address, int64_t offset, uint64_t size,
                     UseKind kind) {
    if (p->spot_numbers[address] == 0)
        return;
    Spot spot = claim(p, user, address, offset, size, kind);
    if (spot.aggregate)
        PUSH(p->o->scratch, &p->uses, (Use){user, kind, size, .spot = spot});
}

static void note_passing(Planner *p, IrValue user, IrValue address, const IrShape *shape,
                         UseKind kind) {
    Spot spot = shape ? claim(p, user, address, 0, shape->size, kind) : (Spot){0};
    if (spot.aggregate)
        PUSH(p->o->scratch, &p->uses, (Use){user, kind, shape->size, spot, .shape = shape});
}

static void note_copy(Planner *p, IrValue copy) {
    const IrInstruction *instruction = ssa_at(p->ssa, copy);
    uint64_t size = bits_block_size(p->ssa, copy);
    Spot to = claim(p, copy, instruction->a, 0, size, USE_COPY);
    Spot from = claim(p, copy, instruction->b, 0, size, USE_COPY);
    if (to.aggregate || from.aggregate)
        PUSH(p->o->scratch, &p->uses, (Use){copy, USE_COPY, size, to, .source = from});
}

static void note_call(Planner *p, IrValue value) {
    const IrFunction *function = &p->ssa->function;
    const IrCall *call = &function->calls.items[ssa_at(p->ssa, value)->b];
    for (uint32_t i = 0; i < call->argument_count; i++) {
        const IrPassed *argument = &function->arguments.items[call->first_argument + i];
        note_passing(p, value, argument->value, argument->shape, USE_BEFORE);
    }
    note_passing(p, value, ssa_at(p->ssa, value)->c, call->result.shape, USE_AFTER);
}

static inline void visit(Planner *p, IrValue value) {
    const Ssa *ssa = p->ssa;
    const IrInstruction *at = ssa_at(ssa, value);
    int64_t offset;
    switch (at->operation) {
    case IR_ADD:
        if (p->spot_numbers[at->a] && ssa_is_constant(ssa, at->b, &offset) &&
            offset == (int32_t)offset) {
            Spot spot = p->spots.items[p->spot_numbers[at->a]];
            spot.aggregate->strange_uses--;
            add_spot(p, value, (Spot){spot.aggregate, spot.offset + offset});
        }
        return;
    case IR_LOAD:
        note_use(p, value, at->a, (int32_t)at->c, ir_types[at->type].size, USE_LOAD);
        return;
    case IR_STORE:
        note_use(p, value, at->a, (int32_t)at->c, ir_types[ssa_type(ssa, at->b)].size, USE_STORE);
        return;
    case IR_COPY:
        note_copy(p, value);
        return;
    case IR_ZERO:
        note_use(p, value, at->a, 0, bits_block_size(ssa, value), USE_ZERO);
        return;
    case IR_CALL:
        note_call(p, value);
        return;
    case IR_RETURN:
        note_passing(p, value, at->a, ssa->function.result.shape, USE_BEFORE);
        return;
    default:
        return;
    }
}

static void note_parameters(Planner *p) {
    for (uint32_t i = 0; i < p->ssa->function.parameters.count; i++) {
        const IrPassed *parameter = &p->ssa->function.parameters.items[i];
        Aggregate *aggregate = parameter->shape ? p->of_slot[parameter->value] : NULL;
        if (!aggregate)
            continue;
        aggregate->kinds = 1 << USE_AFTER;
        aggregate->block = ENTRY_BLOCK;
        PUSH(p->o->scratch, &p->uses,
             (Use){IR_NO_VALUE,
                   USE_AFTER,
                   aggregate->size,
                   {aggregate, 0},
                   .shape = parameter->shape});
    }
}

// A slot that is only filled for a call, or only emptied after one, is as splitting would leave it.
static bool is_candidate(const Aggregate *aggregate) {
    bool is_staging = aggregate->kinds == (1 << USE_STORE | 1 << USE_BEFORE) ||
                      aggregate->kinds == (1 << USE_LOAD | 1 << USE_AFTER);
    return aggregate->strange_uses == 0 && aggregate->size != 0 &&
           aggregate->kinds & ~(1 << USE_BEFORE | 1 << USE_AFTER) &&
           !(is_staging && !aggregate->is_in_many_blocks);
}

// ---- Pieces

static void mark_bytes(const Ssa *ssa, const Use *use, Spot spot) {
    if (!spot.aggregate)
        return;
    Byte *byte = &spot.aggregate->bytes[spot.offset];
    if (use->kind > USE_STORE) {
        for (uint32_t i = 0; use->kind == USE_COPY && i < use->size; i++)
            byte[i].is_moved = true;
        return;
    }
    IrType type = ssa_accessed_type(ssa, use->instruction);
    byte->has_other_size |= byte->reach != 0 && byte->reach != use->size;
    // The padding of an IR_F80 may be part of something else.
    byte->stays |= type == IR_F80 ? spot.aggregate->kinds >> USE_COPY != 0 ||
                                        (byte->reach != 0 && byte->type != IR_F80)
                                  : byte->type == IR_F80;
    if (use->size > byte->reach || (use->size == byte->reach && is_rigid(type))) {
        byte->reach = use->size;
        byte->type = type;
    }
    if (use->kind == USE_STORE) {
        byte->store_reach = MAX(byte->store_reach, use->size);
        byte[0].bounds_store = byte[use->size].bounds_store = true;
    }
}

static void add_piece(Planner *p, Aggregate *aggregate, uint32_t offset, IrType type) {
    Piece *piece = NEW(p->o->scratch, Piece);
    *piece = (Piece){offset, ir_types[type].size, .type = type};
    for (uint32_t i = 0; i < piece->size; i++)
        aggregate->pieces[offset + i] = piece;
}

static void add_integers(Planner *p, Aggregate *aggregate, uint32_t start, uint32_t end) {
    for (; start < end; start += aggregate->pieces[start]->size) {
        uint32_t aligned = start % 8 != 0 ? start & -start : 8;
        add_piece(p, aggregate, start, ir_sized_integer(bits_chunk(MIN(end - start, aligned))));
    }
}

// Cuts the run of overlapping accesses that begins at `start`, and returns its end.
static uint32_t cut_cluster(Planner *p, Aggregate *aggregate, uint32_t start) {
    Byte *bytes = aggregate->bytes;
    uint32_t end = start + bytes[start].reach;
    bool is_mixed = bytes[start].has_other_size;
    bool has_rigid = false;
    bool stays = false;
    for (uint32_t i = start; i < end; i++) {
        end = MAX(end, i + bytes[i].reach);
        is_mixed |= i != start && bytes[i].reach != 0;
        has_rigid |= is_rigid(bytes[i].type);
        stays |= bytes[i].stays;
    }
    bool is_one_vector = bytes[start].type >= IR_I8X16 && end == start + bytes[start].reach;
    if (stays || (is_mixed && has_rigid && !is_one_vector)) {
        for (uint32_t i = start; i < end; i++)
            bytes[i].stays = true;
    } else if (!is_mixed || is_one_vector) {
        add_piece(p, aggregate, start, bytes[start].type);
    } else if (end - start <= 8 && bytes[start].store_reach == end - start) {
        add_piece(p, aggregate, start, ir_sized_integer(end - start));
    } else {
        for (uint32_t from = start, i = start + 1; i <= end; i++)
            if (i == end || bytes[i].bounds_store) {
                add_integers(p, aggregate, from, i);
                from = i;
            }
    }
    return end;
}

static bool is_unclaimed(const Aggregate *aggregate, uint32_t offset) {
    return !aggregate->pieces[offset] && !aggregate->bytes[offset].stays;
}

static bool has_room(const Aggregate *aggregate, uint32_t offset, uint32_t size) {
    for (uint32_t i = offset; i < offset + size; i++)
        if (i >= aggregate->size || !is_unclaimed(aggregate, i))
            return false;
    return true;
}

// Bytes that are only copied and passed take the types that the call knows them by.
static void adopt_leaves(Planner *p, const Use *use) {
    Aggregate *aggregate = use->spot.aggregate;
    for (uint32_t i = 0; use->shape && i < use->shape->leaf_count; i++) {
        IrLeaf leaf = use->shape->leaves[i];
        uint32_t offset = use->spot.offset + leaf.offset;
        if ((leaf.type == IR_F32 || leaf.type == IR_F64) && aggregate->bytes[offset].is_moved &&
            has_room(aggregate, offset, ir_types[leaf.type].size))
            add_piece(p, aggregate, offset, leaf.type);
    }
}

// Gives one end of a copy the pieces of the other, where it has none.
static void share_pieces(Planner *p, Spot to, Spot from, uint32_t size) {
    for (uint32_t i = 0; i < size; i++) {
        const Piece *piece = from.aggregate->pieces[from.offset + i];
        if (!piece || piece->offset != from.offset + i || i + piece->size > size)
            continue;
        if (piece->type != IR_F80 && has_room(to.aggregate, to.offset + i, piece->size))
            add_piece(p, to.aggregate, to.offset + i, piece->type);
    }
}

static void share_along_copies(Planner *p) {
    for (unsigned round = 0; round < SHARING_ROUNDS; round++)
        for (uint32_t i = 0; i < p->uses.count; i++) {
            const Use *use = &p->uses.items[round % 2 == 0 ? i : p->uses.count - 1 - i];
            if (!use->spot.aggregate || !use->source.aggregate)
                continue;
            share_pieces(p, use->spot, use->source, use->size);
            share_pieces(p, use->source, use->spot, use->size);
        }
}

static void fill_gaps(Planner *p, Aggregate *aggregate) {
    for (uint32_t start = 0; start < aggregate->size; start++) {
        uint32_t end = start;
        while (end < aggregate->size && is_unclaimed(aggregate, end) &&
               aggregate->bytes[end].is_moved)
            end++;
        if (end - start <= LARGEST_GAP)
            add_integers(p, aggregate, start, end);
        start = end;
    }
}

// Whether the slot is filled in and then copied out. The copy would have to wait for the stores.
static bool is_small_draft(const Aggregate *aggregate) {
    return aggregate->kinds & 1 << USE_STORE && aggregate->kinds >> USE_BEFORE == 0 &&
           aggregate->size <= LARGEST_DRAFT;
}

// Returns whether the slot is to be split, and if so gives each piece a variable.
static bool settle(Planner *p, Aggregate *aggregate) {
    Piece **pieces = aggregate->pieces;
    uint32_t count = 0;
    bool keeps_memory = false;
    for (uint32_t i = 0; i < aggregate->size; i += pieces[i] ? pieces[i]->size : 1) {
        count += pieces[i] != NULL;
        keeps_memory |= !pieces[i] && aggregate->bytes[i].is_moved;
    }
    // Each piece makes two copies of one, unless all the slot goes.
    bool is_handled_whole = keeps_memory || aggregate->kinds >> USE_BEFORE != 0;
    if (count == 0 || (is_handled_whole && count > MOST_MOVED_PIECES) ||
        (keeps_memory && !(aggregate->kinds & 1 << USE_LOAD) && !is_small_draft(aggregate)) ||
        !opt_may_rewrite(p->o))
        return false;
    for (uint32_t i = 0; i < aggregate->size; i += pieces[i] ? pieces[i]->size : 1)
        if (pieces[i])
            pieces[i]->variable = ssa_new_slot(p->ssa, pieces[i]->type, 0, 0);
    return true;
}

// Forgets the aggregates that are not marked for splitting, and the uses that have no other.
static void prune_uses(Planner *p) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < p->uses.count; i++) {
        Use use = p->uses.items[i];
        if (use.spot.aggregate && !use.spot.aggregate->is_split)
            use.spot.aggregate = NULL;
        if (use.source.aggregate && !use.source.aggregate->is_split)
            use.source.aggregate = NULL;
        if (use.spot.aggregate || use.source.aggregate)
            p->uses.items[count++] = use;
    }
    p->uses.count = count;
}

static void keep_candidates(Planner *p) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < p->aggregates.count; i++) {
        Aggregate *aggregate = p->aggregates.items[i];
        if (!is_candidate(aggregate))
            continue;
        aggregate->is_split = true;
        aggregate->bytes = NEW_ARRAY(p->o->scratch, Byte, aggregate->size + 1);
        aggregate->pieces = NEW_ARRAY(p->o->scratch, Piece *, aggregate->size);
        p->aggregates.items[count++] = aggregate;
    }
    p->aggregates.count = count;
    prune_uses(p);
}

UseList split_plan(Optimizer *o) {
    Planner p = {o, .ssa = o->ssa};
    find_aggregates(&p);
    if (p.aggregates.count == 0)
        return p.uses;
    note_parameters(&p);
    FOR_EACH_BLOCK (block, p.ssa)
        FOR_EACH_VALUE (value, p.ssa, block)
            visit(&p, value);
    keep_candidates(&p);
    for (uint32_t i = 0; i < p.uses.count; i++) {
        const Use *use = &p.uses.items[i];
        mark_bytes(p.ssa, use, use->spot);
        mark_bytes(p.ssa, use, use->source);
    }
    for (uint32_t i = 0; i < p.aggregates.count; i++) {
        Aggregate *aggregate = p.aggregates.items[i];
        for (uint32_t at = 0; at < aggregate->size;)
            at = aggregate->bytes[at].reach ? cut_cluster(&p, aggregate, at) : at + 1;
    }
    for (uint32_t i = 0; i < p.uses.count; i++)
        adopt_leaves(&p, &p.uses.items[i]);
    share_along_copies(&p);
    for (uint32_t i = 0; i < p.aggregates.count; i++) {
        fill_gaps(&p, p.aggregates.items[i]);
        p.aggregates.items[i]->is_split = settle(&p, p.aggregates.items[i]);
    }
    prune_uses(&p);
    return p.uses;
}
