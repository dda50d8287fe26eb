// Neighbouring narrow loads and stores, made into one wide one: the bytes of a number that are read
// or written one at a time, in either order; constants; and copies from one run of bytes to
// another.
#include "ir/story.h"
#include "opt/alias_state.h"
#include "opt/bits.h"

enum { WIDEST = 8, MOST_DEPTH = 12, LOOK_BACK = 96, MOST_STORES = 16 };

// Where a byte of a value comes from: byte number `index` of `value`, or with none, it is zero.
typedef struct {
    IrValue value;
    uint32_t index;
    bool hides_lower; // the bytes below it there may be no part of the value
} Origin;

typedef struct {
    IrValue store;
    Extent place;
} Store;

typedef struct {
    Optimizer *o;
    Ssa *ssa;
    const Aliasing *aliasing; // NULL until it is needed
    // Stores with one base, which could all move down to the instruction in hand.
    Store run[MOST_STORES];
    uint32_t run_count;
    bool changed;
} Merger;

static const Aliasing *aliasing_of(Merger *m) {
    if (!m->aliasing)
        m->aliasing = alias_analyse(m->o);
    return m->aliasing;
}

// ---- Following bytes

static bool is_whole_bytes(const Ssa *ssa, const IrInstruction *shift, uint32_t *bytes) {
    int64_t count;
    bool is_known = ssa_is_constant(ssa, shift->b, &count);
    *bytes = count / 8;
    return is_known && count % 8 == 0 && (uint64_t)count / 8 < ir_types[shift->type].size;
}

// Stops at whatever it cannot see through. `*budget` bounds the work.
static Origin trace(const Ssa *ssa, Origin origin, int *budget) {
    for (;;) {
        origin.value = ssa_resolve(ssa, origin.value);
        const IrInstruction *at = ssa_at(ssa, origin.value);
        uint32_t bytes;
        int64_t bits;
        if (--*budget < 0 || !ir_is_integer(at->type))
            return origin;
        switch (at->operation) {
        case IR_ZEXT:
        case IR_SEXT:
            if (origin.index >= ir_types[ssa_type(ssa, at->a)].size)
                return at->operation == IR_ZEXT ? (Origin){0} : origin;
            break;
        case IR_TRUNCATE:
            break;
        case IR_BSWAP:
            origin.index = ir_types[at->type].size - 1 - origin.index;
            break;
        case IR_SHL:
            if (!is_whole_bytes(ssa, at, &bytes))
                return origin;
            if (origin.index < bytes)
                return (Origin){0};
            origin.index -= bytes;
            break;
        case IR_SHR:
        case IR_SAR:
            if (!is_whole_bytes(ssa, at, &bytes))
                return origin;
            if (origin.index + bytes >= ir_types[at->type].size)
                return at->operation == IR_SHR ? (Origin){0} : origin;
            origin.index += bytes;
            break;
        case IR_AND:
            if (!ssa_is_constant(ssa, at->b, &bits) ||
                (uint8_t)((uint8_t)(bits >> 8 * origin.index) + 1) > 1)
                return origin;
            if ((uint8_t)(bits >> 8 * origin.index) == 0)
                return (Origin){0};
            break;
        default:
            return origin;
        }
        origin.hides_lower |= at->operation != IR_SHL && at->operation < IR_SEXT;
        origin.value = at->a;
    }
}

static bool joins_bytes(const IrInstruction *instruction) {
    return (instruction->operation == IR_OR || instruction->operation == IR_ADD ||
            instruction->operation == IR_XOR) &&
           instruction->type >= IR_I16 && instruction->type <= IR_I64;
}

// Whether a byte is zero, or comes from one load, which it sets `*found` to. The recursion is no
// deeper than the budget.
static bool trace_to_loads(const Ssa *ssa, Origin origin, Origin *found, int *budget) {
    origin = trace(ssa, origin, budget);
    const IrInstruction *at = ssa_at(ssa, origin.value);
    if (origin.value == IR_NO_VALUE)
        return true;
    if (at->operation == IR_LOAD) {
        bool is_first = found->value == IR_NO_VALUE;
        *found = origin;
        return is_first;
    }
    return *budget > 0 && joins_bytes(at) && !(at->operation == IR_ADD && origin.hides_lower) &&
           trace_to_loads(ssa, (Origin){at->b, origin.index, origin.hides_lower}, found, budget) &&
           trace_to_loads(ssa, (Origin){at->a, origin.index, origin.hides_lower}, found, budget);
}

// ---- Loads

// 1 if the numbers go up by one, -1 if they go down by one, and otherwise 0.
static int direction_of(const int64_t *numbers, uint32_t count) {
    uint64_t step = (uint64_t)numbers[1] - numbers[0];
    for (uint32_t i = 2; i < count; i++)
        if ((uint64_t)numbers[i] - numbers[i - 1] != step)
            return 0;
    return step == 1 ? 1 : step == UINT64_MAX ? -1 : 0;
}

static IrValue swap_bytes(Ssa *ssa, IrValue before, IrValue value) {
    return ssa_insert(ssa, before, IR_BSWAP, ssa_type(ssa, value), value, 0, 0);
}

// The last of the loads, if they are all near `user` and their bytes do not change among them.
static IrValue last_load(const Merger *m, IrValue user, const Origin *origins,
                         const Extent *whole) {
    uint32_t missing = (1U << whole->size) - 1;
    IrValue last = IR_NO_VALUE;
    IrValue value = user;
    for (unsigned step = 0; step < LOOK_BACK && (value = ssa_links(m->ssa, value)->previous);
         step++) {
        for (uint32_t i = 0; ssa_at(m->ssa, value)->operation == IR_LOAD && i < whole->size; i++)
            if (origins[i].value == value) {
                missing &= ~(1U << i);
                last = last ? last : value;
            }
        if (missing == 0)
            return last;
        if (last && alias_may_write(m->aliasing, value, whole))
            break;
    }
    return IR_NO_VALUE;
}

// One load for `size` bytes that come from several, or IR_NO_VALUE.
static IrValue load_together(Merger *m, IrValue user, const Origin *origins, uint32_t size) {
    Ssa *ssa = m->ssa;
    int64_t offsets[WIDEST] = {0};
    if (origins[0].value == origins[size - 1].value)
        return IR_NO_VALUE;
    Extent whole = alias_place(aliasing_of(m), origins[0].value);
    int64_t first_offset = whole.offset;
    for (uint32_t i = 0; i < size; i++) {
        Extent place = alias_place(m->aliasing, origins[i].value);
        if (!alias_is_comparable(&place, &whole) || place.object != whole.object)
            return IR_NO_VALUE;
        offsets[i] = (int64_t)((uint64_t)place.offset + origins[i].index);
        whole.access = access_merge(whole.access, place.access);
    }
    int direction = direction_of(offsets, size);
    whole.offset = offsets[direction > 0 ? 0 : size - 1];
    whole.size = size;
    IrValue last = direction != 0 ? last_load(m, user, origins, &whole) : IR_NO_VALUE;
    const IrInstruction *first = ssa_at(ssa, origins[0].value);
    int64_t offset = (int32_t)first->c + (int64_t)((uint64_t)whole.offset - first_offset);
    if (!last || offset != (int32_t)offset || !opt_may_rewrite(m->o))
        return IR_NO_VALUE;
    IrValue value = bits_load(ssa, last, ir_sized_integer(size), first->a, offset, whole.access);
    m->changed = true;
    return direction > 0 ? value : swap_bytes(ssa, user, value);
}

// A quick test of an operand of what may join bytes.
static bool may_hold_bytes(const Ssa *ssa, IrValue value) {
    const IrInstruction *at = ssa_at(ssa, value);
    return at->operation == IR_ZEXT || at->operation == IR_SHL || at->operation == IR_AND ||
           joins_bytes(at);
}

// Each byte is traced by itself, which is right for a sum too, since no two terms share one.
static void merge_loads(Merger *m, IrValue root) {
    Ssa *ssa = m->ssa;
    const IrInstruction *at = ssa_at(ssa, root);
    if (at->uses == 0 || !may_hold_bytes(ssa, at->a) || !may_hold_bytes(ssa, at->b))
        return;
    Origin origins[WIDEST] = {0};
    uint32_t size = 0;
    for (uint32_t i = 0; i < ir_types[at->type].size; i++) {
        int budget = WIDEST * WIDEST;
        if (!trace_to_loads(ssa, (Origin){root, .index = i}, &origins[i], &budget) ||
            (origins[i].value && size++ != i))
            return;
    }
    IrValue value = size > 1 && is_power_of_two(size) ? load_together(m, root, origins, size) : 0;
    if (value)
        ssa_replace(ssa, root, bits_convert(ssa, root, value, at->type));
}

// ---- Stores

// Stores that fill `size` bytes in a row.
typedef struct {
    Store *stores[WIDEST];
    uint32_t count;
    uint32_t size;
    Store *last; // in the order of the code
} Row;

static IrValue constant_for(Ssa *ssa, const Row *row) {
    uint64_t all = 0;
    for (uint32_t i = 0, done = 0; i < row->count; done += row->stores[i++]->place.size) {
        int64_t bits;
        if (!ssa_is_constant(ssa, ssa_at(ssa, row->stores[i]->store)->b, &bits))
            return IR_NO_VALUE;
        all |= (bits & (UINT64_MAX >> (64 - 8 * row->stores[i]->place.size))) << 8 * done;
    }
    return ssa_constant(ssa, ir_sized_integer(row->size), all, 0);
}

// What the row's stores write, as one value from just before the last; or IR_NO_VALUE.
static IrValue value_for(Merger *m, const Row *row) {
    Ssa *ssa = m->ssa;
    IrValue before = row->last->store;
    IrValue constant = constant_for(ssa, row);
    if (constant)
        return opt_may_rewrite(m->o) ? constant : IR_NO_VALUE;
    Origin origins[WIDEST] = {0};
    int64_t indices[WIDEST] = {0};
    bool is_one_value = true;
    bool is_loaded = true;
    for (uint32_t i = 0, done = 0; i < row->count; i++)
        for (uint32_t j = 0; j < row->stores[i]->place.size; j++, done++) {
            int budget = MOST_DEPTH;
            origins[done] =
                trace(ssa, (Origin){ssa_at(ssa, row->stores[i]->store)->b, .index = j}, &budget);
            const IrInstruction *origin = ssa_at(ssa, origins[done].value);
            indices[done] = origins[done].index;
            is_one_value &= origins[done].value == origins[0].value;
            is_loaded &= origin->operation == IR_LOAD && origin->uses == 1;
            if (!is_one_value && !is_loaded)
                return IR_NO_VALUE;
        }
    if (!is_one_value)
        return load_together(m, before, origins, row->size);
    int direction = direction_of(indices, row->size);
    if (direction == 0 || !ir_is_integer(ssa_type(ssa, origins[0].value)) || !opt_may_rewrite(m->o))
        return IR_NO_VALUE;
    IrValue value =
        bits_extract(ssa, before, origins[0].value, indices[direction > 0 ? 0 : row->size - 1],
                     ir_sized_integer(row->size));
    return direction > 0 ? value : swap_bytes(ssa, before, value);
}

static Store *store_at(Merger *m, uint64_t offset) {
    for (Store *store = m->run; store < m->run + m->run_count; store++)
        if (store->store && (uint64_t)store->place.offset == offset)
            return store;
    return NULL;
}

static bool merge_row(Merger *m, Store *first, uint32_t size) {
    Ssa *ssa = m->ssa;
    Row row = {.last = first};
    uint32_t access = first->place.access;
    for (Store *store; row.size < size; row.size += store->place.size) {
        if (!(store = store_at(m, (uint64_t)first->place.offset + row.size)))
            return false;
        row.stores[row.count++] = store;
        row.last = MAX(row.last, store);
        access = access_merge(access, store->place.access);
    }
    IrValue value = row.size == size && row.count > 1 ? value_for(m, &row) : IR_NO_VALUE;
    if (value == IR_NO_VALUE)
        return false;
    const IrInstruction *lowest = ssa_at(ssa, first->store);
    story_lose_write(ssa, lowest->a);
    bits_store(ssa, row.last->store, lowest->a, (int32_t)lowest->c, value, access);
    for (uint32_t i = 0; i < row.count; i++) {
        ssa_remove(ssa, row.stores[i]->store);
        row.stores[i]->store = IR_NO_VALUE;
    }
    return m->changed = true;
}

static void end_run(Merger *m) {
    for (uint32_t size = WIDEST; size > 1 && m->run_count > 1; size /= 2)
        for (Store *store = m->run; store < m->run + m->run_count; store++)
            if (store->store && store->place.size < size)
                merge_row(m, store, size);
    m->run_count = 0;
}

// Whether the run's stores must stay above an instruction that touches memory.
static bool stops_run(Merger *m, IrValue value) {
    IrOperation operation = ssa_at(m->ssa, value)->operation;
    if (operation != IR_LOAD && operation != IR_STORE)
        return true;
    Extent place = alias_place(m->aliasing, value);
    place.access = operation == IR_LOAD ? place.access : 0;
    for (const Store *store = m->run; store < m->run + m->run_count; store++)
        if (alias_may_overlap(m->aliasing, &place, &store->place))
            return true;
    return false;
}

// Whether a value is of a kind that could be merged with others.
static bool is_promising(const Ssa *ssa, IrValue value) {
    const IrInstruction *at = ssa_at(ssa, value);
    return ir_types[at->type].size < WIDEST &&
           (at->operation == IR_CONSTANT || at->operation == IR_TRUNCATE ||
            (at->operation == IR_LOAD && at->uses == 1));
}

static void visit_store(Merger *m, IrValue store) {
    if (!is_promising(m->ssa, ssa_at(m->ssa, store)->b))
        return;
    Extent place = alias_place(aliasing_of(m), store);
    if (m->run_count == MOST_STORES || !alias_is_comparable(&m->run[0].place, &place))
        end_run(m);
    m->run[m->run_count++] = (Store){store, place};
}

static bool merge(Optimizer *o, bool takes_stores) {
    Ssa *ssa = o->ssa;
    Merger m = {o, .ssa = ssa};
    FOR_EACH_BLOCK (block, ssa)
        FOR_EACH_VALUE (value, ssa, block) {
            const IrInstruction *at = ssa_at(ssa, value);
            if (m.run_count != 0 &&
                (!(ir_operations[at->operation].traits & IR_PURE) || at->operation == IR_LOAD ||
                 at->operation == IR_INTRINSIC) &&
                stops_run(&m, value))
                end_run(&m);
            if (at->operation == IR_STORE && takes_stores)
                visit_store(&m, value);
            else if (joins_bytes(at))
                merge_loads(&m, value);
        }
    return m.changed;
}

bool opt_merge_loads(Optimizer *o) {
    return merge(o, false);
}

bool opt_merge_accesses(Optimizer *o) {
    return merge(o, true);
}
