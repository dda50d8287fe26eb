// Choosing a loop's induction variables. Narrow counters become 64 bits wide, addresses become a
// base from before the loop plus a scaled index, or else pointers of their own, and a counter that
// only counts gives way to a test of one of those.
#include "opt/loop/loop.h"

#include <stdlib.h>

enum {
    MOST_GROUPS = 12,
    MOST_VARIABLES = 20,
    LARGEST_SCALE = 8,
    LARGEST_OFFSET = 1 << 24,
    LARGEST_LOOP = 400
};

typedef struct {
    Evolution evolution;
    IrValue phi;
    IrValue next;
    bool is_passed; // while addresses are rewritten: `next` has been
} Variable;

// Addresses that differ only by constants.
typedef struct {
    Evolution evolution;
    Variable *variable;
    IrValue base; // IR_NO_VALUE if the variable is the address
    int64_t scale;
    int64_t offset; // from base + variable * scale to the evolution's value
    unsigned size;  // of its accesses, if they all have one size and one address; or 0
    IrValue last;   // of its accesses
} Group;

typedef struct {
    IrValue instruction;
    Group *group;
    int64_t offset; // from the group's evolution
} Access;

// A variable's value that is used after the loop, and can be worked out before it.
typedef struct {
    IrValue value;
    Evolution evolution;
} Leftover;

typedef struct {
    Induction l;
    Optimizer *o;
    Ssa *ssa;
    bool has_plain_addresses; // see MachineCosts
    uint32_t value_count;     // that the next two arrays have room for
    uint32_t *uses;           // inside the loop
    bool *is_needed;          // for more than the addresses in groups and the test
    Vector(IrValue) pending;
    Vector(Access) accesses; // in order
    Vector(Access) pointers; // addresses that are wanted as values
    Vector(Leftover) leftovers;
    Group groups[MOST_GROUPS];
    uint32_t group_count;
    Variable variables[MOST_VARIABLES];
    uint32_t variable_count;
} Reducer;

static bool has_same_step(const Evolution *a, const Evolution *b) {
    return a->stride == b->stride && atom_equals(a->scale, b->scale);
}

static bool is_small(int64_t offset) {
    return offset > -LARGEST_OFFSET && offset < LARGEST_OFFSET;
}

// ---- What the loop needs

// The group that an address belongs to, or else the first that is not in use.
static Access find_group(Reducer *r, IrValue value, const Evolution *address) {
    Access access = {value, r->groups, 0};
    for (; access.group != r->groups + r->group_count; access.group++)
        if (has_same_step(address, &access.group->evolution) &&
            sum_distance(&address->start, &access.group->evolution.start, &access.offset) &&
            is_small(access.offset))
            return access;
    return (Access){value, access.group, 0};
}

static void note_access(Reducer *r, IrValue value) {
    Evolution address;
    if (!loop_defines(&r->l, ssa_at(r->ssa, value)->a) || !loop_address(&r->l, value, &address) ||
        address.stride == 0 || (!address.scale.value && !is_small(address.stride)))
        return;
    Access access = find_group(r, value, &address);
    if (access.group == r->groups + MOST_GROUPS)
        return;
    unsigned size = ir_types[ssa_accessed_type(r->ssa, value)].size;
    if (access.group == r->groups + r->group_count)
        r->groups[r->group_count++] = (Group){.evolution = address, .size = size};
    if (access.offset != 0 || access.group->size != size)
        access.group->size = 0;
    access.group->last = value;
    PUSH(r->o->scratch, &r->accesses, access);
}

// Whether a needed value is the address of an element that a group reaches, and can come from that.
static bool note_pointer(Reducer *r, IrValue value) {
    const IrInstruction *sum = ssa_at(r->ssa, value);
    Evolution address;
    if (r->group_count == 0 || sum->operation != IR_ADD || !(sum->notes & IR_IN_OBJECT) ||
        loop_defines(&r->l, sum->a) || !loop_evolution(&r->l, value, IR_NOTHING, &address))
        return false;
    Access pointer = find_group(r, value, &address);
    if (pointer.group == r->groups + r->group_count)
        return false;
    PUSH(r->o->scratch, &r->pointers, pointer);
    return true;
}

static void find_accesses(Reducer *r) {
    r->accesses.count = r->pointers.count = r->leftovers.count = r->group_count =
        r->variable_count = 0;
    FOR_EACH_BLOCK_IN (block, r->ssa, r->l.id)
        FOR_EACH_VALUE (value, r->ssa, block) {
            IrOperation operation = ssa_at(r->ssa, value)->operation;
            r->is_needed[value] = false;
            if (operation >= IR_LOAD && operation <= IR_VOLATILE_STORE &&
                ssa_block(r->ssa, block)->loop == r->l.id)
                note_access(r, value);
        }
}

static void need(Reducer *r, IrValue root) {
    PUSH(r->o->scratch, &r->pending, root);
    while (r->pending.count != 0) {
        IrValue value = r->pending.items[--r->pending.count];
        if (!loop_defines(&r->l, value) || r->is_needed[value])
            continue;
        r->is_needed[value] = true;
        if (note_pointer(r, value))
            continue;
        FOR_EACH_OPERAND (operand, r->ssa, value)
            PUSH(r->o->scratch, &r->pending, *operand);
    }
}

// Whether the number of rounds is quick enough to work out that the test might be replaced.
static bool is_easily_counted(const Reducer *r) {
    const Induction *l = &r->l;
    return l->has_plain_rounds ||
           (l->is_counted && r->group_count != 0 && ssa_type(r->ssa, l->counter) == IR_I32 &&
            is_power_of_two(llabs(l->stride)) && (l->is_entered || l->relation == IR_NE));
}

static bool note_leftover(Reducer *r, IrValue value) {
    const IrInstruction *instruction = ssa_at(r->ssa, value);
    IrValue phi = instruction->operation == IR_ADD ? instruction->a : value;
    Leftover leftover = {.value = value};
    if (!r->l.has_one_exit || !r->l.has_plain_rounds || ssa_at(r->ssa, phi)->operation != IR_PHI ||
        !loop_evolution(&r->l, value, IR_NOTHING, &leftover.evolution) ||
        leftover.evolution.scale.value)
        return false;
    PUSH(r->o->scratch, &r->leftovers, leftover);
    return true;
}

static void find_needs(Reducer *r) {
    Ssa *ssa = r->ssa;
    for (uint32_t i = 0; i < r->accesses.count; i++)
        r->is_needed[r->accesses.items[i].instruction] = true;
    for (uint32_t i = 0; i < r->accesses.count; i++)
        need(r, ssa_at(ssa, r->accesses.items[i].instruction)->b);
    IrValue test = is_easily_counted(r) ? ssa_block(ssa, r->l.latch)->last : IR_NO_VALUE;
    FOR_EACH_BLOCK_IN (block, ssa, r->l.id)
        FOR_EACH_VALUE (value, ssa, block)
            if (value != test &&
                (ssa_has_effect(ssa, ssa_at(ssa, value)) ||
                 (r->uses[value] < ssa_at(ssa, value)->uses && !note_leftover(r, value))))
                need(r, value);
}

// There is no call to work out what comes from a variable that stays.
static void need_if_at_hand(Reducer *r, IrValue value) {
    const IrInstruction *instruction = ssa_at(r->ssa, value);
    if (instruction->operation == IR_ADD && r->is_needed[instruction->a])
        need(r, value);
}

// ---- Variables

// The new variable is stepped before `place`.
static Variable *add_variable(Reducer *r, const Evolution *evolution, IrValue place) {
    Ssa *ssa = r->ssa;
    IrValue before = loop_threshold(&r->l);
    Sum step = {0};
    sum_add_term(&step, (Term){evolution->scale, .factor = evolution->stride});
    IrValue phi = ssa_add_phi(ssa, r->l.header, IR_I64);
    IrValue next = ssa_insert(ssa, place, IR_ADD, IR_I64, phi, sum_emit(ssa, &step, before), 0);
    loop_set_input(ssa, phi, r->l.entry, sum_emit(ssa, &evolution->start, before));
    loop_set_input(ssa, phi, !r->l.entry, next);
    r->variables[r->variable_count] = (Variable){*evolution, phi, next, false};
    return &r->variables[r->variable_count++];
}

// What an index must be multiplied by to keep step with a group, or 0 if no address can.
static int64_t scale_for(const Reducer *r, const Evolution *index, const Group *group) {
    int64_t scale = group->evolution.stride / index->stride;
    bool fits = atom_equals(index->scale, group->evolution.scale) && scale <= LARGEST_SCALE &&
                is_power_of_two(scale) && scale * index->stride == group->evolution.stride;
    return fits && (!r->has_plain_addresses || scale == 1 || scale == group->size) ? scale : 0;
}

// The base of a group with such an index, unless it would take more work than the group's own
// start.
static bool find_base(const Reducer *r, const Evolution *index, const Group *group, Sum *base) {
    int64_t scale = scale_for(r, index, group);
    *base = group->evolution.start;
    return scale != 0 && sum_add(base, &index->start, -scale) &&
           base->count <= group->evolution.start.count &&
           (!r->has_plain_addresses || group->size != 0 || base->count == 0);
}

static bool indexes_any_group(const Reducer *r, const Evolution *index) {
    Sum base;
    for (uint32_t i = 0; i < r->group_count; i++)
        if (find_base(r, index, &r->groups[i], &base))
            return true;
    return false;
}

// Whether a needed value extends a counter, or its sum with a constant.
static bool is_extension_of(const Reducer *r, IrValue value, const Evolution *counter,
                            int64_t *offset) {
    const IrInstruction *instruction = ssa_at(r->ssa, value);
    Evolution evolution;
    return (instruction->operation == IR_SEXT || instruction->operation == IR_ZEXT) &&
           instruction->type == IR_I64 && value < r->value_count && r->is_needed[value] &&
           loop_evolution(&r->l, value, IR_NOTHING, &evolution) &&
           has_same_step(&evolution, counter) &&
           sum_distance(&evolution.start, &counter->start, offset);
}

typedef struct {
    IrValue value;
    int64_t offset;
} Extension;

// The narrow counter lives on as the low part of the wide one.
static bool widen(Reducer *r, IrValue phi, IrOperation extension) {
    Ssa *ssa = r->ssa;
    Evolution evolution;
    if (!loop_evolution(&r->l, phi, extension, &evolution) || evolution.stride == 0 ||
        !is_small(evolution.stride))
        return false;
    Vector(Extension) extensions = {0};
    int64_t offset;
    FOR_EACH_BLOCK_IN (block, ssa, r->l.id)
        FOR_EACH_VALUE (value, ssa, block)
            if (is_extension_of(r, value, &evolution, &offset))
                PUSH(r->o->scratch, &extensions, (Extension){value, offset});
    if (extensions.count == 0 && !indexes_any_group(r, &evolution))
        return false;
    IrValue next = loop_next_input(&r->l, phi);
    IrType type = ssa_type(ssa, phi);
    const Variable *wide = add_variable(r, &evolution, next);
    for (uint32_t i = 0; i < extensions.count; i++) {
        const Extension *e = &extensions.items[i];
        bool is_next = ssa_resolve(ssa, ssa_at(ssa, e->value)->a) == next &&
                       e->offset == evolution.stride && !evolution.scale.value;
        ssa_replace(ssa, e->value,
                    is_next ? wide->next : sum_emit_offset(ssa, wide->phi, e->offset, e->value));
    }
    ssa_replace(ssa, next, sum_emit_cut(ssa, wide->next, type, next));
    IrValue first = ssa_after_phis(ssa, r->l.header);
    ssa_replace(ssa, phi, sum_emit_cut(ssa, wide->phi, type, first));
    return true;
}

static bool keep_variable(Reducer *r, IrValue phi) {
    IrType type = ssa_type(r->ssa, phi);
    if (r->variable_count == MOST_VARIABLES - MOST_GROUPS - 1)
        return false;
    if (type == IR_I32)
        return widen(r, phi, IR_SEXT) || widen(r, phi, IR_ZEXT);
    Variable *variable = &r->variables[r->variable_count];
    *variable = (Variable){.phi = phi, .next = loop_next_input(&r->l, phi)};
    r->variable_count += type == IR_I64 &&
                         loop_evolution(&r->l, phi, IR_NOTHING, &variable->evolution) &&
                         variable->evolution.stride != 0 && is_small(variable->evolution.stride);
    return false;
}

static void attach(Reducer *r, Group *group, Variable *variable, Sum base) {
    group->variable = variable;
    group->scale = scale_for(r, &variable->evolution, group);
    bool is_indexed = base.count != 0 || group->scale != 1;
    group->offset =
        is_small(base.constant) && !(is_indexed && r->has_plain_addresses) ? base.constant : 0;
    base.constant -= group->offset;
    if (base.count != 0 || base.constant != 0 || group->scale != 1)
        group->base = sum_emit(r->ssa, &base, loop_threshold(&r->l));
}

// Prefers the variable that leaves the simplest base.
static bool attach_to_best(Reducer *r, Group *group) {
    Variable *best = NULL;
    Sum best_base;
    for (Variable *variable = r->variables; variable != r->variables + r->variable_count;
         variable++) {
        Sum base;
        if (find_base(r, &variable->evolution, group, &base) &&
            (!best || base.count < best_base.count)) {
            best = variable;
            best_base = base;
        }
    }
    if (best)
        attach(r, group, best, best_base);
    return best != NULL;
}

// An index from 0 if that serves other groups too, and otherwise the group's address.
static Evolution plan_variable(const Reducer *r, const Group *group) {
    Evolution best = group->evolution;
    uint32_t most_served = 1;
    if (r->has_plain_addresses && group->size == 0)
        return best;
    for (int64_t scale = LARGEST_SCALE; scale != 0; scale /= 2) {
        Evolution index = {.stride = group->evolution.stride / scale,
                           .scale = group->evolution.scale};
        if (index.stride == 0 || scale_for(r, &index, group) == 0)
            continue;
        uint32_t served = 0;
        for (const Group *other = group; other != r->groups + r->group_count; other++)
            served += !other->variable && scale_for(r, &index, other) != 0;
        if (served > most_served) {
            most_served = served;
            best = index;
        }
    }
    return best;
}

// A pointer that is stepped right after its last access costs nothing, if an access can do that.
static bool add_stepped_pointer(Reducer *r, const Group *group) {
    enum { LARGEST_STEP = 256 };
    Ssa *ssa = r->ssa;
    if (!r->has_plain_addresses || group->evolution.scale.value || r->pointers.count != 0 ||
        llabs(group->evolution.stride) >= LARGEST_STEP ||
        !ssa_dominates(ssa, ssa_block_of(ssa, group->last), r->l.latch))
        return false;
    add_variable(r, &group->evolution, ssa_links(ssa, group->last)->next);
    return true;
}

static void choose_variables(Reducer *r) {
    for (Group *group = r->groups; group != r->groups + r->group_count; group++)
        attach_to_best(r, group);
    for (Group *group = r->groups; group != r->groups + r->group_count; group++) {
        if (group->variable || attach_to_best(r, group))
            continue;
        if (!add_stepped_pointer(r, group)) {
            Evolution evolution = plan_variable(r, group);
            if (evolution.start.count != 0 && is_small(evolution.start.constant))
                evolution.start.constant = 0;
            add_variable(r, &evolution, ssa_block(r->ssa, r->l.latch)->last);
        }
        attach_to_best(r, group);
    }
}

// ---- Rewriting

static IrValue emit_address(Ssa *ssa, const Group *group, IrValue index, IrValue before) {
    if (group->scale != 1)
        index = ssa_insert(ssa, before, IR_SHL, IR_I64, index,
                           ssa_integer(ssa, IR_I32, __builtin_ctzll(group->scale)), 0);
    return group->base ? ssa_insert(ssa, before, IR_ADD, IR_I64, group->base, index, 0) : index;
}

static void rewrite_pointer(Reducer *r, const Access *pointer) {
    const Group *group = pointer->group;
    IrValue old = pointer->instruction;
    IrValue address = emit_address(r->ssa, group, group->variable->phi, old);
    ssa_replace(r->ssa, old,
                sum_emit_offset(r->ssa, address, pointer->offset + group->offset, old));
}

// What a value would be in the round after the last.
static IrValue emit_after_rounds(const Reducer *r, const Evolution *evolution) {
    Sum sum = evolution->start;
    IrValue before = loop_threshold(&r->l);
    if (r->l.has_plain_rounds && sum_add(&sum, &r->l.rounds, evolution->stride))
        return sum_emit(r->ssa, &sum, before);
    return loop_emit_value_in(&r->l, evolution, loop_emit_rounds(&r->l), before);
}

// What still uses the value inside the loop is dead by now.
static bool replace_leftover(Reducer *r, const Leftover *leftover) {
    if (r->is_needed[leftover->value])
        return false;
    IrValue before = loop_threshold(&r->l);
    Evolution earlier = leftover->evolution;
    earlier.start.constant =
        wrapping_sum(earlier.start.constant, wrapping_product(earlier.stride, -1));
    IrValue final = emit_after_rounds(r, &earlier);
    ssa_replace(r->ssa, leftover->value,
                sum_emit_cut(r->ssa, final, ssa_type(r->ssa, leftover->value), before));
    return true;
}

// An address may use a variable's next value, so that the old one need not be kept beside it.
static void rewrite_access(Reducer *r, const Access *access) {
    Ssa *ssa = r->ssa;
    const Group *group = access->group;
    const Variable *variable = group->variable;
    IrValue before = access->instruction;
    bool is_late = variable->is_passed && !(group->base && r->has_plain_addresses) &&
                   !variable->evolution.scale.value &&
                   ssa_dominates(ssa, ssa_block_of(ssa, variable->next), ssa_block_of(ssa, before));
    ssa_at(ssa, before)->a =
        emit_address(ssa, group, is_late ? variable->next : variable->phi, before);
    ssa_at(ssa, before)->c =
        access->offset + group->offset - (is_late ? group->evolution.stride : 0);
}

static void rewrite_accesses(Reducer *r) {
    if (r->accesses.count == 0)
        return;
    const Access *access = r->accesses.items;
    const Access *end = access + r->accesses.count;
    FOR_EACH_BLOCK_IN (block, r->ssa, r->l.id)
        FOR_EACH_VALUE (value, r->ssa, block) {
            if (access == end)
                return;
            if (access->instruction == value)
                rewrite_access(r, access++);
            for (uint32_t i = 0; i < r->variable_count; i++)
                r->variables[i].is_passed |= r->variables[i].next == value;
        }
}

// Whether a variable with this step first has its final value in the last round. Many rounds of a
// long step go all round the addresses, and a loop with another way out may well be given so many.
static bool can_count(const Reducer *r, const Evolution *evolution) {
    return !evolution->scale.value && evolution->stride != 0 &&
           (evolution->stride == 1 || evolution->stride == -1 ||
            ssa_type(r->ssa, r->l.tested) != IR_I64 ||
            loop_constant_rounds(&r->l) - 1 < UINT32_MAX || loop_leaves_only_by_test(&r->l));
}

// With no variable to go by, the rounds are counted down to 0.
static void replace_test(Reducer *r) {
    Ssa *ssa = r->ssa;
    const Variable *best = NULL;
    for (const Variable *variable = r->variables; variable != r->variables + r->variable_count;
         variable++)
        if (can_count(r, &variable->evolution) &&
            (!best || variable->evolution.start.count < best->evolution.start.count))
            best = variable;
    if (!r->l.has_plain_rounds)
        r->l.rounds = sum_of(loop_emit_rounds(&r->l));
    r->l.has_plain_rounds = true;
    if (!best)
        best = add_variable(r, &(Evolution){r->l.rounds, .stride = -1},
                            ssa_block(ssa, r->l.latch)->last);
    IrValue final = emit_after_rounds(r, &best->evolution);
    IrValue end = ssa_block(ssa, r->l.latch)->last;
    ssa_at(ssa, end)->a =
        ssa_insert(ssa, end, r->l.exit == 0 ? IR_EQ : IR_NE, IR_I32, best->next, final, 0);
}

static bool reduce(Reducer *r) {
    Ssa *ssa = r->ssa;
    if (r->value_count < ssa_value_count(ssa)) {
        r->value_count = 2 * ssa_value_count(ssa);
        r->uses = arena_allocate(r->o->scratch, r->value_count * sizeof *r->uses);
        r->is_needed = NEW_ARRAY(r->o->scratch, bool, r->value_count);
    }
    loop_count_uses(&r->l, r->uses);
    find_accesses(r);
    find_needs(r);
    for (uint32_t i = 0; i < r->leftovers.count; i++)
        need_if_at_hand(r, r->leftovers.items[i].value);
    bool replaces_test = is_easily_counted(r) && !r->is_needed[r->l.counter];
    if (!replaces_test)
        need(r, ssa_block(ssa, r->l.latch)->last);
    if (!opt_may_rewrite(r->o))
        return false;
    bool changed = r->group_count != 0 || replaces_test;
    FOR_EACH_PHI (phi, ssa, r->l.header)
        if (r->is_needed[phi])
            changed |= keep_variable(r, phi);
    choose_variables(r);
    rewrite_accesses(r);
    for (uint32_t i = 0; i < r->pointers.count; i++)
        rewrite_pointer(r, &r->pointers.items[i]);
    for (uint32_t i = 0; i < r->leftovers.count; i++)
        changed |= replace_leftover(r, &r->leftovers.items[i]);
    if (replaces_test)
        replace_test(r);
    return changed;
}

// Inner loops go first, since they leave new work for the outer ones in their preheaders.
bool opt_reduce_strength(Optimizer *o) {
    Ssa *ssa = o->ssa;
    if (ssa->loops.count == 1)
        return false;
    loop_prepare(o);
    bool changed = false;
    Reducer *r = NEW(o->scratch, Reducer);
    r->o = o;
    r->ssa = ssa;
    r->has_plain_addresses = o->dialect->machine->costs.has_plain_addresses;
    for (LoopId loop = ssa->loops.count - 1; loop != 0; loop--) {
        ssa_reserve(ssa, 0);
        if (loop_size(ssa, loop, LARGEST_LOOP) <= LARGEST_LOOP && loop_study(&r->l, ssa, loop))
            changed |= reduce(r);
    }
    return changed;
}
