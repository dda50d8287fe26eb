// Copies of blocks. A small one becomes a load and a store. One whose source was just filled by
// another copy, or with zeros, goes to the origin, as does an argument; and the result of a call
// that is only copied is written straight to its destination. Dead stores then take the rest away.
#include "opt/alias_state.h"
#include "opt/bits.h"

enum { LOOK_BACK = 48 };

typedef struct {
    Optimizer *o;
    Ssa *ssa;
    const Aliasing *aliasing; // NULL until it is needed
} Copier;

// The instruction before, as long as there is only one way here.
static IrValue step_back(const Ssa *ssa, IrValue value) {
    if (ssa_links(ssa, value)->previous)
        return ssa_links(ssa, value)->previous;
    const EdgeList *ways = &ssa_block(ssa, ssa_block_of(ssa, value))->predecessors;
    return ways->count == 1 ? ssa_block(ssa, ways->items[0].block)->last : IR_NO_VALUE;
}

// The latest instruction before `reader` that may write the place, if it is near.
static IrValue last_writer(const Copier *c, IrValue reader, const Extent *place) {
    IrValue value = reader;
    for (unsigned step = 0; step < LOOK_BACK && (value = step_back(c->ssa, value)); step++)
        if (alias_may_write(c->aliasing, value, place))
            return value;
    return IR_NO_VALUE;
}

// The IR_COPY or IR_ZERO that gave all of a place the contents that `reader` finds, or IR_NO_VALUE.
static IrValue filler_of(const Copier *c, IrValue reader, const Extent *place, int64_t *offset) {
    IrValue writer = last_writer(c, reader, place);
    IrOperation operation = ssa_at(c->ssa, writer)->operation;
    if (operation != IR_COPY && operation != IR_ZERO)
        return IR_NO_VALUE;
    Extent filled = alias_place(c->aliasing, writer);
    *offset = (int64_t)((uint64_t)place->offset - filled.offset);
    return alias_contains(&filled, place) ? writer : IR_NO_VALUE;
}

// Whether what `copy` read is still there at `reader`, and may be read then.
static bool is_source_intact(const Copier *c, IrValue copy, IrValue reader) {
    Extent source = alias_source(c->aliasing, copy);
    source.access = 0;
    for (IrValue value = step_back(c->ssa, reader); value != copy; value = step_back(c->ssa, value))
        if (alias_may_write(c->aliasing, value, &source))
            return false;
    // An unknown source may be in a slot whose scope ends in between.
    return alias_prolong(c->aliasing, &source) || ssa_links(c->ssa, reader)->previous == copy;
}

static bool bypass_temporary(const Copier *c, IrValue copy) {
    Ssa *ssa = c->ssa;
    Extent from = alias_source(c->aliasing, copy);
    Extent to = alias_place(c->aliasing, copy);
    int64_t offset;
    IrValue filler = filler_of(c, copy, &from, &offset);
    if (!filler)
        return false;
    if (ssa_at(ssa, filler)->operation == IR_ZERO) {
        if (!opt_may_rewrite(c->o))
            return false;
        ssa_at(ssa, copy)->operation = IR_ZERO;
        ssa_at(ssa, copy)->b = IR_NO_VALUE;
        return true;
    }
    Extent origin = alias_place_at(c->aliasing, ssa_at(ssa, filler)->b, offset, from.size, 0);
    bool goes_back = alias_is_same(&origin, &to);
    if ((!goes_back && alias_may_overlap(c->aliasing, &origin, &to)) ||
        !is_source_intact(c, filler, copy) || !opt_may_rewrite(c->o))
        return false;
    if (goes_back) {
        ssa_remove(ssa, copy);
        return true;
    }
    ssa_at(ssa, copy)->b = bits_address(ssa, copy, ssa_at(ssa, filler)->b, offset);
    ssa_links(ssa, copy)->access = 0;
    return true;
}

static bool bypass_for_argument(const Copier *c, IrValue call, IrPassed *argument) {
    Ssa *ssa = c->ssa;
    Extent place = alias_place_at(c->aliasing, argument->value, 0, argument->shape->size, 0);
    int64_t offset;
    IrValue filler = filler_of(c, call, &place, &offset);
    if (ssa_at(ssa, filler)->operation != IR_COPY || !is_source_intact(c, filler, call) ||
        !opt_may_rewrite(c->o))
        return false;
    argument->value = bits_address(ssa, call, ssa_at(ssa, filler)->b, offset);
    return true;
}

// For `temporary = f(); slot = temporary;`, where the callee cannot see the slot.
static bool receive_directly(const Copier *c, IrValue copy) {
    Ssa *ssa = c->ssa;
    IrInstruction *instruction = ssa_at(ssa, copy);
    IrValue call = ssa_links(ssa, copy)->previous;
    const IrInstruction *temporary = ssa_at(ssa, instruction->b);
    if (ssa_at(ssa, call)->operation != IR_CALL || ssa_at(ssa, call)->c != instruction->b ||
        temporary->operation != IR_SLOT_ADDRESS || temporary->uses != 2 ||
        ssa_at(ssa, instruction->a)->operation != IR_SLOT_ADDRESS)
        return false;
    const IrShape *shape = ssa_call(ssa, call)->result.shape;
    Extent to = alias_place(c->aliasing, copy);
    if (to.size != shape->size || alias_marks(c->aliasing, to.object) & OBJECT_ESCAPES ||
        ssa->function.slots.items[ssa_at(ssa, instruction->a)->a].alignment < shape->alignment ||
        alias_may_read(c->aliasing, call, &to) || !opt_may_rewrite(c->o))
        return false;
    alias_prolong(c->aliasing, &to);
    ssa_at(ssa, call)->c = instruction->a;
    ssa_at(ssa, instruction->a)->uses++;
    ssa_remove(ssa, copy);
    return true;
}

static bool make_scalar(const Copier *c, IrValue block) {
    Ssa *ssa = c->ssa;
    const IrInstruction *instruction = ssa_at(ssa, block);
    uint64_t size = bits_block_size(ssa, block);
    uint32_t access = ssa_links(ssa, block)->access;
    if (size > 8 || (size != 0 && !is_power_of_two(size)) || !opt_may_rewrite(c->o))
        return false;
    if (size != 0)
        bits_store(ssa, block, instruction->a, 0,
                   instruction->operation == IR_COPY
                       ? bits_load(ssa, block, ir_sized_integer(size), instruction->b, 0, access)
                       : ssa_integer(ssa, ir_sized_integer(size), 0),
                   access);
    ssa_remove(ssa, block);
    return true;
}

static bool is_slot_at(const Ssa *ssa, IrValue address) {
    const IrInstruction *instruction = ssa_at(ssa, address);
    return (instruction->operation == IR_ADD ? ssa_at(ssa, instruction->a) : instruction)
               ->operation == IR_SLOT_ADDRESS;
}

// Whether the memory at `address` is worth a look.
static bool prepare(Copier *c, IrValue address) {
    if (!is_slot_at(c->ssa, address) || c->ssa->function.calls_returns_twice)
        return false;
    if (!c->aliasing)
        c->aliasing = alias_analyse(c->o);
    return true;
}

static bool visit_call(Copier *c, IrValue value) {
    const IrCall *call = ssa_call(c->ssa, value);
    bool changed = false;
    for (uint32_t i = 0; i < call->argument_count; i++) {
        IrPassed *argument = &c->ssa->function.arguments.items[call->first_argument + i];
        if (argument->shape && prepare(c, argument->value))
            changed |= bypass_for_argument(c, value, argument);
    }
    return changed;
}

bool opt_shorten_copies(Optimizer *o) {
    Ssa *ssa = o->ssa;
    Copier c = {o, .ssa = ssa};
    bool changed = false;
    FOR_EACH_BLOCK (block, ssa)
        FOR_EACH_VALUE (value, ssa, block) {
            const IrInstruction *instruction = ssa_at(ssa, value);
            if (instruction->operation == IR_CALL)
                changed |= visit_call(&c, value);
            else if (instruction->operation == IR_ZERO)
                changed |= make_scalar(&c, value);
            else if (instruction->operation == IR_COPY)
                changed |= make_scalar(&c, value) ||
                           (prepare(&c, instruction->b) &&
                            (receive_directly(&c, value) || bypass_temporary(&c, value)));
        }
    return changed;
}
