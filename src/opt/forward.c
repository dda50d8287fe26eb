// Loads of what is already at hand, in a value that was stored or loaded before. From each load
// that has a twin, a search of bounded length goes back along all paths until it finds the value
// or something that may change it; where paths bring different values, phis join them. A load at a
// join that only one way in lacks is moved onto that way.
#include "opt/alias_state.h"
#include "opt/bits.h"

enum {
    SEARCH_STEPS = 400, // for one load
    WRITE_STEPS = 3,    // to get past something that writes; a load or a block is one step
    MOST_WAYS_IN = 6,
    MOST_BLOCKS = 20,
};

// A load, or something that may write.
typedef struct {
    IrValue value;
    uint8_t operation;
    bool is_candidate;
    Extent place; // for the operations up to IR_ZERO
} Event;

// The accesses whose base and index have one hash. A bit stands for every 32nd word.
typedef struct {
    uint32_t once;
    uint32_t twice;
    uint32_t first_event;
} Group;

typedef struct {
    uint32_t first_event;
    uint32_t end_event;
    // What the search with this number found at the end of the block.
    uint32_t search;
    const Event *source; // NULL if the value comes in from above
    IrValue value;
    bool has_phi;
} BlockState;

// A load that is in a block for now, and belongs on an edge out of it.
typedef struct {
    IrValue load;
    BlockId join;
    uint32_t way;
} Pending;

typedef struct {
    Optimizer *o;
    Ssa *ssa;
    const Aliasing *aliasing;
    Vector(Event) events;
    BlockState *blocks;
    Group *groups;
    uint32_t group_mask;
    Vector(Pending) pending;

    // The search.
    uint32_t number;
    Extent place;
    IrType type;
    int steps;
    bool has_passed_call; // to load again is then as cheap as to keep anything but a constant
    uint32_t visited_count;
    BlockId visited[MOST_BLOCKS];
} Forwarder;

// ---- Finding the candidates

static inline Group *group_of(const Forwarder *f, const Extent *place) {
    return &f->groups[(place->base + 37 * place->index) & f->group_mask];
}

static inline uint32_t words_of(const Extent *place) {
    uint64_t count = ((place->offset & 3) + (uint64_t)place->size + 3) / 4;
    uint64_t bits = ((UINT64_C(1) << MIN(count, 32)) - 1) << (place->offset >> 2 & 31);
    return bits | bits >> 32;
}

static void list_events(Forwarder *f) {
    Ssa *ssa = f->ssa;
    FOR_EACH_BLOCK (block, ssa) {
        f->blocks[block].first_event = f->events.count;
        FOR_EACH_VALUE (value, ssa, block) {
            IrOperation operation = ssa_at(ssa, value)->operation;
            if (operation != IR_LOAD &&
                (ir_operations[operation].traits & (IR_PURE | IR_ENDS_FLOW) ||
                 !alias_writes_memory(ssa, value)))
                continue;
            RESERVE(f->o->scratch, &f->events, 1);
            Event *event = &f->events.items[f->events.count++];
            event->value = value;
            event->operation = operation;
            if (operation <= IR_ZERO)
                event->place = alias_place(f->aliasing, value);
        }
        f->blocks[block].end_event = f->events.count;
    }
}

static void group_events(Forwarder *f) {
    f->group_mask = (1U << (32 - __builtin_clz(f->events.count | 1))) * 2 - 1;
    f->groups = NEW_ARRAY(f->o->scratch, Group, f->group_mask + 1);
    for (uint32_t i = 0; i < f->events.count; i++) {
        Event *event = &f->events.items[i];
        if (event->operation > IR_ZERO)
            continue;
        Group *group = group_of(f, &event->place);
        uint32_t words = words_of(&event->place);
        event->is_candidate = (group->once & words) == words;
        group->first_event = group->once ? group->first_event : i;
        group->twice |= group->once & words;
        group->once |= words;
    }
}

// ---- Searching

typedef enum { FOUND, LOST, FURTHER_UP } Outcome;

// Whether an access that covers the place can give its value cheaply.
static bool can_supply(const Forwarder *f, const Event *event) {
    const IrInstruction *source = ssa_at(f->ssa, event->value);
    switch (event->operation) {
    case IR_ZERO:
        return true;
    case IR_COPY: {
        Extent from = alias_source(f->aliasing, event->value);
        return event->place.size <= INT32_MAX &&
               (alias_is_constant(f->aliasing, &from) || alias_is_local(f->aliasing, &f->place));
    }
    case IR_LOAD:
    case IR_STORE: {
        IrType type = event->operation == IR_LOAD ? source->type : ssa_type(f->ssa, source->b);
        if (event->place.size == f->place.size)
            return true;
        if (f->type == IR_F80)
            return false;
        // To load a part again is as quick as to cut it out.
        return event->place.size <= 8 ? event->operation == IR_STORE
                                      : type == IR_I128 && ir_is_integer(f->type);
    }
    default:
        return false;
    }
}

static bool gives_constant(const Forwarder *f, const Event *event) {
    return event->operation == IR_ZERO ||
           (event->operation == IR_STORE &&
            ssa_block_of(f->ssa, ssa_resolve(f->ssa, ssa_at(f->ssa, event->value)->b)) == NO_BLOCK);
}

// Looks back through a block from just before event number `end`.
static Outcome scan(Forwarder *f, BlockId block, uint32_t end, const Event **source) {
    const Event *first = f->events.items + f->blocks[block].first_event;
    for (const Event *event = f->events.items + end; event-- != first;) {
        if ((f->steps -= event->operation == IR_LOAD ? 1 : WRITE_STEPS) < 0)
            return LOST;
        if (event->operation <= IR_ZERO && alias_contains(&event->place, &f->place) &&
            can_supply(f, event)) {
            *source = event;
            return !f->has_passed_call || gives_constant(f, event) ? FOUND : LOST;
        }
        if (event->operation == IR_LOAD)
            continue;
        f->has_passed_call |= event->operation == IR_CALL;
        if (event->operation <= IR_ZERO
                ? !alias_is_constant(f->aliasing, &f->place) &&
                      alias_may_overlap(f->aliasing, &event->place, &f->place)
                : alias_may_write(f->aliasing, event->value, &f->place))
            return LOST;
    }
    return FURTHER_UP;
}

// Above its definition, an address would be that of another turn of a loop.
static bool can_go_above(const Forwarder *f, BlockId block) {
    return block != ENTRY_BLOCK && ssa_block_of(f->ssa, f->place.base) != block &&
           ssa_block_of(f->ssa, f->place.index) != block;
}

static bool reach(Forwarder *f, BlockId block) {
    BlockState *state = &f->blocks[block];
    if (state->search == f->number)
        return true;
    if (f->visited_count == MOST_BLOCKS || --f->steps < 0 ||
        (state->end_event <= group_of(f, &f->place)->first_event &&
         ssa_block(f->ssa, block)->loop == 0))
        return false;
    *state = (BlockState){state->first_event, state->end_event, .search = f->number};
    f->visited[f->visited_count++] = block;
    Outcome outcome = scan(f, block, state->end_event, &state->source);
    return outcome == FOUND || (outcome == FURTHER_UP && can_go_above(f, block));
}

static bool reach_predecessors(Forwarder *f, BlockId block) {
    const EdgeList *ways = &ssa_block(f->ssa, block)->predecessors;
    for (uint32_t i = 0; i < ways->count; i++)
        if (!reach(f, ways->items[i].block))
            return false;
    return true;
}

static void begin_search(Forwarder *f) {
    f->number++;
    f->visited_count = 0;
}

// Whether the value is on every path to the ends of the blocks that have been reached.
static bool finish_search(Forwarder *f) {
    for (uint32_t i = 0; i < f->visited_count; i++)
        if (!f->blocks[f->visited[i]].source && !reach_predecessors(f, f->visited[i]))
            return false;
    return true;
}

// ---- Bringing the value

static IrValue supply(Forwarder *f, const Event *event) {
    Ssa *ssa = f->ssa;
    const IrInstruction *source = ssa_at(ssa, event->value);
    uint32_t offset = f->place.offset - event->place.offset;
    if (event->operation == IR_ZERO)
        return ssa_constant(ssa, f->type, 0, 0);
    if (event->operation == IR_COPY)
        return bits_load(ssa, event->value, f->type, source->b, offset, event->place.access);
    if (event->operation == IR_STORE)
        return bits_extract(ssa, event->value, ssa_resolve(ssa, source->b), offset, f->type);
    // A load that has been replaced keeps its place until the end, for this.
    IrValue value = source->operation == IR_FORWARD ? ssa_resolve(ssa, source->a) : event->value;
    return bits_extract(ssa, ssa_links(ssa, event->value)->next, value, offset, f->type);
}

// The one value that is known to come into a block, IR_NO_VALUE if none is yet, or a new phi.
static IrValue incoming(Forwarder *f, BlockId block, bool *has_phi) {
    const EdgeList *ways = &ssa_block(f->ssa, block)->predecessors;
    IrValue common = IR_NO_VALUE;
    for (uint32_t i = 0; i < ways->count; i++) {
        IrValue value = f->blocks[ways->items[i].block].value;
        if (value && common && value != common) {
            *has_phi = true;
            return ssa_add_phi(f->ssa, block, f->type);
        }
        common = value ? value : common;
    }
    return common;
}

static void fill_phi(Forwarder *f, BlockId block, IrValue phi) {
    for (uint32_t i = 0; i < ssa_block(f->ssa, block)->predecessors.count; i++)
        ssa_inputs(f->ssa, phi)[i] = f->blocks[ssa_predecessor(f->ssa, block, i)].value;
}

static void sort_visited(Forwarder *f) {
    for (uint32_t i = 1; i < f->visited_count; i++) {
        BlockId block = f->visited[i];
        uint32_t j = i;
        for (; j > 0 && ssa_block(f->ssa, f->visited[j - 1])->rank < ssa_block(f->ssa, block)->rank;
             j--)
            f->visited[j] = f->visited[j - 1];
        f->visited[j] = block;
    }
}

// After a search that succeeded, gives each block that it visited its value.
static void spread_values(Forwarder *f) {
    ssa_reserve(f->ssa, 0);
    sort_visited(f);
    for (uint32_t i = 0; i < f->visited_count; i++) {
        BlockState *state = &f->blocks[f->visited[i]];
        state->value = state->source ? supply(f, state->source) : IR_NO_VALUE;
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = f->visited_count; i-- > 0;) {
            BlockState *state = &f->blocks[f->visited[i]];
            if (state->source || state->has_phi)
                continue;
            IrValue value = incoming(f, f->visited[i], &state->has_phi);
            changed |= value != state->value;
            state->value = value;
        }
    }
    for (uint32_t i = 0; i < f->visited_count; i++)
        if (f->blocks[f->visited[i]].has_phi)
            fill_phi(f, f->visited[i], f->blocks[f->visited[i]].value);
}

static IrValue from_all_ways(Forwarder *f, BlockId block) {
    begin_search(f);
    if (!can_go_above(f, block) || !reach_predecessors(f, block) || !finish_search(f) ||
        !opt_may_rewrite(f->o))
        return IR_NO_VALUE;
    spread_values(f);
    bool has_phi = false;
    IrValue value = incoming(f, block, &has_phi);
    if (has_phi)
        fill_phi(f, block, value);
    return value;
}

// ---- Joins

// The address that a load in `join` has on one way in, or IR_NO_VALUE.
static IrValue address_on_way(const Ssa *ssa, IrValue load, BlockId join, uint32_t way) {
    IrValue address = ssa_resolve(ssa, ssa_at(ssa, load)->a);
    if (ssa_is_phi_of(ssa, address, join))
        return ssa_resolve(ssa, ssa_inputs(ssa, address)[way]);
    return ssa_block_of(ssa, address) != join ? address : IR_NO_VALUE;
}

static bool search_way(Forwarder *f, const Event *event, BlockId join, uint32_t way) {
    IrValue address = address_on_way(f->ssa, event->value, join, way);
    f->place = alias_place_at(f->aliasing, address, (int32_t)ssa_at(f->ssa, event->value)->c,
                              event->place.size, event->place.access);
    f->steps = SEARCH_STEPS / 2;
    f->has_passed_call = false;
    begin_search(f);
    return group_of(f, &f->place)->once & words_of(&f->place) &&
           reach(f, ssa_predecessor(f->ssa, join, way)) && finish_search(f);
}

// A load may be put on a way that is no back edge, if nothing can stop the original from running.
static bool may_load_on_way(const Forwarder *f, IrValue load, BlockId join, uint32_t way) {
    const Ssa *ssa = f->ssa;
    if (opt_favours_size(f->o) ||
        ssa_block(ssa, ssa_predecessor(ssa, join, way))->rank >= ssa_block(ssa, join)->rank)
        return false;
    unsigned steps = 0;
    for (IrValue value = load; (value = ssa_links(ssa, value)->previous);) {
        IrOperation operation = ssa_at(ssa, value)->operation;
        if (operation == IR_PHI)
            break;
        if (++steps > SEARCH_STEPS ||
            !(ir_operations[operation].traits & IR_PURE || operation == IR_STORE))
            return false;
    }
    return true;
}

static IrValue load_on_way(Forwarder *f, IrValue load, BlockId join, uint32_t way) {
    Ssa *ssa = f->ssa;
    IrValue copy = ssa_clone(ssa, load);
    ssa_links(ssa, copy)->is_moved = true;
    ssa_at(ssa, copy)->a = address_on_way(ssa, load, join, way);
    ssa_move_before(ssa, copy, ssa_block(ssa, ssa_predecessor(ssa, join, way))->last);
    PUSH(f->o->scratch, &f->pending, (Pending){copy, join, way});
    return copy;
}

static IrValue from_most_ways(Forwarder *f, const Event *event, BlockId join) {
    Ssa *ssa = f->ssa;
    uint32_t count = ssa_block(ssa, join)->predecessors.count;
    if (count < 2 || count > MOST_WAYS_IN || !address_on_way(ssa, event->value, join, 0))
        return IR_NO_VALUE;
    uint32_t lacking = count;
    for (uint32_t way = 0; way < count; way++) {
        if (search_way(f, event, join, way))
            continue;
        if (lacking != count || !may_load_on_way(f, event->value, join, way))
            return IR_NO_VALUE;
        lacking = way;
    }
    if (!opt_may_rewrite(f->o))
        return IR_NO_VALUE;
    IrValue inputs[MOST_WAYS_IN];
    for (uint32_t way = 0; way < count; way++) {
        if (way == lacking)
            continue;
        search_way(f, event, join, way);
        spread_values(f);
        inputs[way] = f->blocks[ssa_predecessor(ssa, join, way)].value;
    }
    if (lacking != count)
        inputs[lacking] = load_on_way(f, event->value, join, lacking);
    IrValue phi = ssa_add_phi(ssa, join, f->type);
    memcpy(ssa_inputs(ssa, phi), inputs, count * sizeof *inputs);
    return phi;
}

static void place_pending_loads(Forwarder *f) {
    Ssa *ssa = f->ssa;
    for (uint32_t i = 0; i < f->pending.count; i++) {
        const Pending *pending = &f->pending.items[i];
        Edge way = ssa_block(ssa, pending->join)->predecessors.items[pending->way];
        if (ssa_block(ssa, way.block)->successors.count > 1)
            way.block = ssa_split_edge(ssa, way.block, way.index);
        ssa_move_before(ssa, pending->load, ssa_block(ssa, way.block)->last);
    }
}

// ---- The pass

// An address may have been a load that is now known. Returns whether it was.
static inline bool refresh_place(const Forwarder *f, Event *event) {
    bool is_stale = ssa_at(f->ssa, event->place.base)->operation == IR_FORWARD ||
                    ssa_at(f->ssa, event->place.index)->operation == IR_FORWARD;
    if (is_stale)
        event->place = alias_place(f->aliasing, event->value);
    return is_stale;
}

// Starts a search for `f->place` with the part of its block that comes before `event`.
static Outcome scan_above(Forwarder *f, const Event *event, BlockId block, const Event **source) {
    f->steps = SEARCH_STEPS;
    f->has_passed_call = false;
    return scan(f, block, event - f->events.items, source);
}

// Only a load whose twin comes earlier can have its value on every path. At the head of a loop the
// twin may come later, and with a phi for its address it may look quite different.
static IrValue find_value(Forwarder *f, Event *event, BlockId block) {
    Ssa *ssa = f->ssa;
    if (refresh_place(f, event))
        event->is_candidate = true;
    bool is_header = ssa->loops.items[ssa_block(ssa, block)->loop].header == block;
    if (!event->is_candidate && !ssa_is_phi_of(ssa, ssa_at(ssa, event->value)->a, block) &&
        !(is_header && group_of(f, &event->place)->twice & words_of(&event->place)))
        return IR_NO_VALUE;
    f->place = event->place;
    f->type = ssa_type(ssa, event->value);
    const Event *source = NULL;
    Outcome outcome = scan_above(f, event, block, &source);
    if (outcome != FURTHER_UP)
        return outcome == FOUND && opt_may_rewrite(f->o) ? supply(f, source) : IR_NO_VALUE;
    bool passed_call = f->has_passed_call;
    IrValue value = event->is_candidate ? from_all_ways(f, block) : IR_NO_VALUE;
    return value || passed_call ? value : from_most_ways(f, event, block);
}

// Whether a store only puts back what a load of the same place has found there.
static bool is_idle_store(Forwarder *f, const Event *event, BlockId block) {
    Ssa *ssa = f->ssa;
    IrValue load = ssa_resolve(ssa, ssa_at(ssa, event->value)->b);
    if (ssa_at(ssa, load)->operation != IR_LOAD || ssa_block_of(ssa, load) != block ||
        ssa_links(ssa, load)->access != event->place.access)
        return false;
    f->place = alias_place(f->aliasing, load);
    if (!alias_is_same(&f->place, &event->place))
        return false;
    f->place.access = 0;
    f->type = ssa_type(ssa, load);
    const Event *source = NULL;
    return scan_above(f, event, block, &source) == FOUND && source->value == load &&
           alias_prolong(f->aliasing, &f->place) && opt_may_rewrite(f->o);
}

bool opt_forward_loads(Optimizer *o) {
    Ssa *ssa = o->ssa;
    if (ssa->function.calls_returns_twice)
        return false;
    Forwarder f = {o, ssa, alias_analyse(o),
                   .blocks = NEW_ARRAY(o->scratch, BlockState, ssa->blocks.count)};
    list_events(&f);
    group_events(&f);
    Vector(IrValue) replaced = {0};
    FOR_EACH_BLOCK (block, ssa)
        for (uint32_t i = f.blocks[block].first_event; i < f.blocks[block].end_event; i++) {
            Event *event = &f.events.items[i];
            if (event->operation > IR_LOAD && event->operation <= IR_ZERO)
                refresh_place(&f, event);
            if (event->operation == IR_STORE && is_idle_store(&f, event, block))
                PUSH(o->scratch, &replaced, event->value);
            IrValue value =
                event->operation == IR_LOAD ? find_value(&f, event, block) : IR_NO_VALUE;
            if (value == IR_NO_VALUE)
                continue;
            ssa_at(ssa, event->value)->operation = IR_FORWARD;
            ssa_at(ssa, event->value)->a = value;
            PUSH(o->scratch, &replaced, event->value);
        }
    for (uint32_t i = 0; i < replaced.count; i++)
        ssa_remove(ssa, replaced.items[i]);
    place_pending_loads(&f);
    return replaced.count != 0;
}
