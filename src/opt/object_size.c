// Answering __builtin_object_size. A search goes back from the address, through sums and phis, to
// the objects that it may point into. If the answer may vary, the same walk is then made into code.
#include "ir/hint.h"
#include "opt/library.h"

enum {
    MOST_STEPS = 200,  // for one question, which also bounds the recursion
    MOST_REVISITS = 3, // of a phi with a worse offset, before that is taken to grow without end
};
#define FAR ((int64_t)1 << 62)

// A place in an object, as values.
typedef struct {
    IrValue size;
    IrValue offset;
} ObjectPlace;

typedef struct {
    uint32_t search; // the rest is stale unless this is the current one
    uint32_t revisits;
    int64_t offset;
    ObjectPlace place;
} Visit;

typedef struct {
    Optimizer *o;
    Ssa *ssa;
    Visit *visits[2];     // of phis and selects, when whole objects or members are sought
    uint32_t value_count; // of those arrays
    uint32_t search;
    uint32_t last_search;
    uint32_t steps;
    unsigned mode;
    bool has_chosen; // the search has passed a phi or a select
    uint64_t bound;  // the most, or the least, that has been found so far
} Sizer;

// ---- One step back

static bool is_lower_bound(const Sizer *s) {
    return s->mode & IR_SIZE_AT_LEAST;
}

static Visit *visit_of(const Sizer *s, IrValue value) {
    return &s->visits[s->mode & IR_SIZE_OF_MEMBER][value];
}

// The size of the member that an IR_MEMBER starts, if that is what is asked and it is sure; or -1.
static int64_t member_size(const Sizer *s, const IrInstruction *instruction) {
    int64_t size;
    return instruction->operation == IR_MEMBER && s->mode & IR_SIZE_OF_MEMBER &&
                   ssa_is_constant(s->ssa, instruction->b, &size)
               ? size
               : -1;
}

// The address that `value` is a copy of, or IR_NO_VALUE.
static IrValue same_address(const Sizer *s, IrValue value) {
    const IrInstruction *instruction = ssa_at(s->ssa, value);
    if (instruction->operation == IR_MEMBER || instruction->operation == IR_EXPECT)
        return instruction->a;
    const LibraryFunction *library = library_callee(s->o, value);
    return library && library->traits & LIBRARY_GIVES_FIRST ? library_argument(s->ssa, value, 0)
                                                            : IR_NO_VALUE;
}

// Finds the one or two factors of the size of the object that starts at `value`, and counts them.
static unsigned size_factors(const Sizer *s, IrValue value, IrValue factors[2]) {
    Ssa *ssa = s->ssa;
    const IrInstruction *instruction = ssa_at(ssa, value);
    uint64_t size = 0;
    if (instruction->operation == IR_CALL)
        return library_allocated_size(s->o, value, factors);
    if (instruction->operation == IR_SLOT_ADDRESS)
        size = ssa->function.slots.items[instruction->a].size;
    else if (instruction->operation == IR_SYMBOL_ADDRESS ||
             instruction->operation == IR_THREAD_ADDRESS)
        size = ir_symbol_facts(ssa->symbols, instruction->a)->size;
    if (instruction->operation == IR_ALLOCA)
        factors[0] = ssa_resolve(ssa, instruction->a);
    else
        factors[0] = size != 0 ? ssa_integer(ssa, IR_I64, (int64_t)size) : IR_NO_VALUE;
    return factors[0] != IR_NO_VALUE;
}

static uint32_t choice_count(const Ssa *ssa, IrValue value) {
    IrOperation operation = ssa_at(ssa, value)->operation;
    return operation == IR_PHI ? ssa_input_count(ssa, value) : operation == IR_SELECT ? 2 : 0;
}

static IrValue *choice_at(const Ssa *ssa, IrValue value, uint32_t index) {
    IrInstruction *instruction = ssa_at(ssa, value);
    return instruction->operation == IR_PHI ? &ssa_inputs(ssa, value)[index]
           : index == 0                     ? &instruction->b
                                            : &instruction->c;
}

// ---- Bounds. An offset of -FAR or FAR is anywhere in the object.

static void note_bound(Sizer *s, uint64_t size, int64_t offset) {
    // After a choice, an offset stands for the greater ones too, which may be inside.
    bool is_anywhere = offset == -FAR || (offset < 0 && s->has_chosen && !is_lower_bound(s));
    uint64_t left = is_anywhere ? size : (uint64_t)offset > size ? 0 : size - offset;
    s->bound = is_lower_bound(s) ? MIN(s->bound, left) : MAX(s->bound, left);
}

static int64_t anywhere(const Sizer *s) {
    return is_lower_bound(s) ? FAR : -FAR;
}

static bool search(Sizer *s, IrValue value, int64_t offset);

static bool search_choices(Sizer *s, IrValue value, int64_t offset) {
    Visit *visit = visit_of(s, value);
    if (visit->search != s->search)
        *visit = (Visit){.search = s->search};
    else if (is_lower_bound(s) ? offset <= visit->offset && offset >= 0 : offset >= visit->offset)
        return true;
    else if (++visit->revisits > MOST_REVISITS)
        offset = anywhere(s);
    visit->offset = offset;
    s->has_chosen = true;
    for (uint32_t i = 0; i < choice_count(s->ssa, value); i++)
        if (!search(s, *choice_at(s->ssa, value, i), offset))
            return false;
    return true;
}

// The object around a member has a search of its own.
static bool search_member(Sizer *s, const IrInstruction *member, int64_t offset) {
    int64_t size = member_size(s, member);
    Sizer whole = *s;
    whole.mode &= ~IR_SIZE_OF_MEMBER;
    whole.bound = ~ir_unknown_size(s->mode);
    whole.search = ++s->last_search;
    bool is_known = search(&whole, member->a, offset);
    s->steps = whole.steps;
    // A step back out of a member is how the struct around it is reached.
    bool is_inside = size >= 0 && (offset >= 0 || offset == -FAR);
    if (is_inside) {
        uint64_t left = offset == -FAR ? size : MAX(size - offset, 0);
        whole.bound = is_known ? MIN(whole.bound, left) : left;
    }
    note_bound(s, whole.bound, 0);
    return is_known || is_inside;
}

static bool search_object(Sizer *s, IrValue value, int64_t offset) {
    IrValue factors[2];
    unsigned count = size_factors(s, value, factors);
    uint64_t size = 1;
    for (unsigned i = 0; i < count; i++) {
        int64_t factor;
        if (!ssa_is_constant(s->ssa, factors[i], &factor) ||
            __builtin_mul_overflow(size, ir_without_sign(ssa_type(s->ssa, factors[i]), factor),
                                   &size) ||
            size >= FAR)
            return count != 0 && s->mode & IR_SIZE_MAY_VARY;
    }
    note_bound(s, size, offset);
    return count != 0;
}

// Returns whether all that `value + offset` may point into has been found.
static bool search(Sizer *s, IrValue value, int64_t offset) {
    value = ssa_resolve(s->ssa, value);
    const IrInstruction *instruction = ssa_at(s->ssa, value);
    if (s->steps++ >= MOST_STEPS)
        return false;
    if (instruction->operation == IR_UNDEFINED)
        return true;
    if (instruction->operation == IR_MEMBER && s->mode & IR_SIZE_OF_MEMBER)
        return search_member(s, instruction, offset);
    if (same_address(s, value) != IR_NO_VALUE)
        return search(s, same_address(s, value), offset);
    if (choice_count(s->ssa, value) != 0)
        return value < s->value_count && search_choices(s, value, offset);
    if (!ssa_is_address_step(s->ssa, instruction))
        return search_object(s, value, offset);
    int64_t distance;
    if (!ssa_is_constant(s->ssa, instruction->b, &distance) || distance <= -FAR / MOST_STEPS ||
        distance >= FAR / MOST_STEPS || offset == anywhere(s))
        return search(s, instruction->a, anywhere(s));
    return search(s, instruction->a,
                  offset + (instruction->operation == IR_ADD ? distance : -distance));
}

static bool find_bound(Sizer *s, IrValue address, unsigned mode) {
    s->mode = mode;
    s->steps = 0;
    s->has_chosen = false;
    s->search = ++s->last_search;
    s->bound = ~ir_unknown_size(mode);
    return search(s, address, 0);
}

// ---- Sizes that vary. This code is built only after a search has found every object.

static ObjectPlace build_place(Sizer *s, IrValue value);

static ObjectPlace build_choice(Sizer *s, IrValue value) {
    Ssa *ssa = s->ssa;
    Visit *visit = visit_of(s, value);
    if (visit->search == s->search)
        return visit->place;
    IrValue made[2];
    for (size_t i = 0; i < COUNT_OF(made); i++)
        made[i] = ssa_at(ssa, value)->operation == IR_PHI
                      ? ssa_add_phi(ssa, ssa_block_of(ssa, value), IR_I64)
                      : ssa_insert(ssa, value, IR_SELECT, IR_I64, ssa_at(ssa, value)->a, 0, 0);
    *visit = (Visit){s->search, .place = {made[0], made[1]}};
    for (uint32_t i = 0; i < choice_count(ssa, value); i++) {
        ObjectPlace input = build_place(s, *choice_at(ssa, value, i));
        *choice_at(ssa, made[0], i) = input.size;
        *choice_at(ssa, made[1], i) = input.offset;
    }
    return (ObjectPlace){made[0], made[1]};
}

// An unknown size is -1, which no offset brings within reach.
static ObjectPlace build_object(Sizer *s, IrValue value) {
    Ssa *ssa = s->ssa;
    IrValue factors[2] = {ssa_integer(ssa, IR_I64, ir_unknown_size(s->mode))};
    IrValue unknown = factors[0];
    unsigned count = size_factors(s, value, factors);
    for (unsigned i = 0; i < count; i++)
        if (ssa_type(ssa, factors[i]) != IR_I64)
            factors[i] = ssa_insert(ssa, value, IR_ZEXT, IR_I64, factors[i], 0, 0);
    if (count == 2)
        factors[0] = ssa_insert(ssa, value, IR_MUL, IR_I64, factors[0], factors[1], 0);
    return (ObjectPlace){count != 0 ? factors[0] : unknown, ssa_integer(ssa, IR_I64, 0)};
}

static IrValue build_remainder(const Sizer *s, IrValue before, ObjectPlace place,
                               int64_t if_below) {
    Ssa *ssa = s->ssa;
    IrValue zero = ssa_integer(ssa, IR_I64, 0);
    if (place.offset == zero)
        return place.size;
    IrValue left = ssa_insert(ssa, before, IR_SUB, IR_I64, place.size, place.offset, 0);
    IrValue is_inside = ssa_insert(ssa, before, IR_ULT, IR_I32, place.offset, place.size, 0);
    IrValue outside = if_below != 0 ? ssa_insert(ssa, before, IR_SAR, IR_I64, place.offset,
                                                 ssa_integer(ssa, IR_I32, 63), 0)
                                    : zero;
    return ssa_insert(ssa, before, IR_SELECT, IR_I64, is_inside, left, outside);
}

// A member is cut short where the object around it ends.
static ObjectPlace build_member(Sizer *s, IrValue value) {
    Ssa *ssa = s->ssa;
    const IrInstruction *member = ssa_at(ssa, value);
    bool is_bounded = member_size(s, member) >= 0;
    Sizer whole = *s;
    ObjectPlace place = {member->b, ssa_integer(ssa, IR_I64, 0)};
    if (find_bound(&whole, member->a, s->mode & ~IR_SIZE_OF_MEMBER)) {
        whole.search = ++whole.last_search;
        ObjectPlace around = build_place(&whole, member->a);
        if (is_bounded) {
            IrValue left = build_remainder(s, value, around, 0);
            IrValue is_cut = ssa_insert(ssa, value, IR_ULT, IR_I32, left, place.size, 0);
            place.size = ssa_insert(ssa, value, IR_SELECT, IR_I64, is_cut, left, place.size);
        } else {
            place = around;
        }
    }
    s->last_search = whole.last_search;
    return place;
}

static ObjectPlace build_place(Sizer *s, IrValue value) {
    value = ssa_resolve(s->ssa, value);
    const IrInstruction *instruction = ssa_at(s->ssa, value);
    if (instruction->operation == IR_MEMBER && s->mode & IR_SIZE_OF_MEMBER)
        return build_member(s, value);
    if (same_address(s, value) != IR_NO_VALUE)
        return build_place(s, same_address(s, value));
    if (choice_count(s->ssa, value) != 0)
        return build_choice(s, value);
    if (!ssa_is_address_step(s->ssa, instruction))
        return build_object(s, value);
    ObjectPlace place = build_place(s, instruction->a);
    place.offset =
        ssa_insert(s->ssa, value, instruction->operation, IR_I64, place.offset, instruction->b, 0);
    return place;
}

// ---- The passes

// IR_NO_VALUE if it cannot be told yet.
static IrValue answer(Sizer *s, IrValue question) {
    IrValue address = ssa_at(s->ssa, question)->a;
    unsigned mode = ssa_at(s->ssa, question)->b;
    if (!find_bound(s, address, mode))
        return IR_NO_VALUE;
    if (!(mode & IR_SIZE_MAY_VARY))
        return ssa_integer(s->ssa, IR_I64, (int64_t)s->bound);
    ssa_reserve(s->ssa, (size_t)MOST_STEPS * MOST_STEPS);
    s->search = ++s->last_search;
    return build_remainder(s, question, build_place(s, address),
                           mode == (IR_SIZE_MAY_VARY | IR_SIZE_OF_MEMBER));
}

static bool measure(Optimizer *o, bool is_last_chance) {
    Ssa *ssa = o->ssa;
    if (!opt_has_operation(ssa, IR_OBJECT_SIZE, IR_MEMBER))
        return false;
    uint32_t count = ssa_value_count(ssa);
    Sizer s = {
        o, ssa, .value_count = count,
        .visits = {NEW_ARRAY(o->scratch, Visit, count), NEW_ARRAY(o->scratch, Visit, count)}};
    bool has_changed = false;
    for (IrValue value = 1; value < count; value++) {
        if (ssa_at(ssa, value)->operation != IR_OBJECT_SIZE || !ssa_block_of(ssa, value))
            continue;
        IrValue size = answer(&s, value);
        // Once the marks have gone, the whole object is the best that can be said of a member.
        uint32_t *mode = &ssa_at(ssa, value)->b;
        bool needs_marks = *mode & IR_SIZE_OF_MEMBER && *mode & IR_SIZE_AT_LEAST;
        if (size == IR_NO_VALUE && (is_last_chance || needs_marks))
            size = ssa_integer(ssa, IR_I64, ir_unknown_size(*mode));
        if (size != IR_NO_VALUE)
            ssa_replace(ssa, value, size);
        else
            *mode &= ~IR_SIZE_OF_MEMBER;
        has_changed |= size != IR_NO_VALUE;
    }
    for (IrValue value = 1; value < count; value++)
        if (ssa_at(ssa, value)->operation == IR_MEMBER && ssa_block_of(ssa, value)) {
            ssa_replace(ssa, value, ssa_at(ssa, value)->a);
            has_changed = true;
        }
    return has_changed;
}

bool opt_measure_objects(Optimizer *o) {
    return measure(o, false);
}

bool opt_give_up_on_objects(Optimizer *o) {
    return measure(o, true);
}
