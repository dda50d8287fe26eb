// Doing several rounds of a loop at once, one in each lane of a vector. The loop is translated
// twice: first with no code made, to learn whether the machine can do it and at what cost.
#include "opt/loop/vector.h"

typedef struct {
    uint32_t cost;   // of the vector loop, in instructions
    uint32_t checks; // for overlap
    uint32_t gain;   // the least, in percent of the scalar loop's speed
} Terms;

enum { LOOP_COST = 2, FEW_ROUNDS = 8 };

typedef struct {
    VectorPlan *p;
    LaneBuilder b;
    const Stream *next_stream;
} Translator;

static Lanes repeated(const Translator *t, IrValue vector, unsigned size) {
    Lanes lanes = {.size = size};
    for (unsigned i = 0; i < lanes_part_count(&t->b, size); i++)
        lanes.parts[i] = vector;
    return lanes;
}

static bool is_test(const Translator *t, IrValue value) {
    IrOperation operation = ssa_at(t->b.ssa, value)->operation;
    return operation >= IR_EQ && operation <= IR_FGE && loop_defines(&t->p->r->l, value);
}

// The lanes of a comparison hold a mask: for its opposite, if it is one of these.
static bool is_inverted(const Translator *t, IrValue test) {
    LaneBuilder dry = t->b;
    bool answer;
    dry.before = IR_NO_VALUE;
    lanes_compare(&dry, ssa_at(dry.ssa, test)->operation, 4, IR_NO_VALUE, IR_NO_VALUE, &answer);
    return answer;
}

// The low `size` bytes of a value, which if it has fewer is extended.
static Lanes extended_operand(Translator *t, IrValue value, unsigned size, bool is_signed) {
    LaneBuilder *b = &t->b;
    if (!loop_defines(&t->p->r->l, value)) {
        unsigned own = MIN(size, vector_size_of(b->ssa, value));
        b->has_failed |= own != size;
        return repeated(t, lanes_splat(b, value, own), size);
    }
    Lanes lanes = vector_facts(t->p, value)->lanes;
    if (!is_test(t, value))
        return lanes_resize(b, lanes, size, is_signed);
    lanes = lanes_resize(b, lanes, size, true);
    IrValue one = lanes_number(b, 1, size);
    for (unsigned i = 0; i < lanes_part_count(b, size); i++)
        lanes.parts[i] =
            lanes_combine(b, is_inverted(t, value) ? IR_ADD : IR_AND, size, lanes.parts[i], one);
    return lanes;
}

static Lanes operand(Translator *t, IrValue value, unsigned size) {
    return extended_operand(t, value, size, false);
}

static Lanes translate_access(Translator *t, IrValue value, unsigned size) {
    LaneBuilder *b = &t->b;
    const IrInstruction *access = ssa_at(b->ssa, value);
    while (t->next_stream->instruction != value)
        t->next_stream++;
    bool is_store = t->next_stream->is_store;
    Lanes lanes = is_store ? operand(t, access->b, size) : (Lanes){.size = size};
    b->cost += lanes_part_count(b, size);
    if (!b->before)
        return lanes;
    Evolution scaled = t->next_stream->address;
    scaled.start = sum_of(sum_emit(b->ssa, &scaled.start, b->setup));
    int64_t lowest = scaled.stride < 0 ? (b->count - 1) * scaled.stride : 0;
    IrValue address = loop_emit_value_in(&t->p->r->l, &scaled, t->p->r->round, b->before);
    IrType type = lanes_type(b, size, !ir_is_integer(access->type));
    for (unsigned i = 0; i < lanes_part_count(b, size); i++)
        lanes.parts[i] = ssa_insert(b->ssa, b->before, access->operation, is_store ? IR_VOID : type,
                                    address, lanes.parts[i], lowest + (int64_t)i * b->bytes);
    return lanes;
}

static Lanes translate_shift(Translator *t, const IrInstruction *shift, unsigned size) {
    LaneBuilder *b = &t->b;
    LaneOperation operation = LANES_SHIFT_LEFT + (shift->operation - IR_SHL);
    Lanes lanes = operand(t, shift->a, size);
    int64_t count;
    bool is_constant = ssa_is_constant(b->ssa, shift->b, &count);
    b->has_failed |= loop_defines(&t->p->r->l, shift->b);
    IrValue counts = IR_NO_VALUE;
    if (!is_constant && b->before) {
        LaneBuilder narrow = *b;
        narrow.bytes = NARROW_VECTOR;
        IrType type = ssa_type(b->ssa, shift->b);
        counts = lanes_splat(&narrow,
                             type == IR_I64
                                 ? shift->b
                                 : ssa_insert(b->ssa, b->setup, IR_ZEXT, IR_I64, shift->b, 0, 0),
                             8);
    }
    b->has_failed |= !is_constant && b->bytes != NARROW_VECTOR;
    for (unsigned i = 0; i < lanes_part_count(b, size); i++)
        lanes.parts[i] = is_constant
                             ? lanes_shift(b, operation, size, lanes.parts[i], count & 63)
                             : lanes_apply(b, operation + (LANES_SHIFT_ALL_LEFT - LANES_SHIFT_LEFT),
                                           size, lanes.parts[i], counts);
    return lanes;
}

static bool is_zero(const Ssa *ssa, IrValue value) {
    int64_t bits;
    return ssa_is_constant(ssa, value, &bits) && bits == 0;
}

static Lanes translate_choice(Translator *t, IrValue value, unsigned size) {
    LaneBuilder *b = &t->b;
    const IrInstruction *choice = ssa_at(b->ssa, value);
    Lanes chosen = operand(t, choice->b, size);
    Lanes other = operand(t, choice->c, size);
    IrOperation relation = vector_extreme(b->ssa, value);
    if (!relation && !is_test(t, choice->a)) {
        b->has_failed = true;
        return chosen;
    }
    Lanes mask =
        relation ? chosen : lanes_resize(b, vector_facts(t->p, choice->a)->lanes, size, true);
    bool is_turned = !relation && is_inverted(t, choice->a);
    for (unsigned i = 0; i < lanes_part_count(b, size); i++) {
        IrValue first = (is_turned ? other : chosen).parts[i];
        IrValue second = (is_turned ? chosen : other).parts[i];
        if (relation)
            mask.parts[i] = lanes_extreme(b, relation, size, first, second);
        else if (is_zero(b->ssa, is_turned ? choice->b : choice->c))
            mask.parts[i] = lanes_combine(b, IR_AND, size, mask.parts[i], first);
        else if (is_zero(b->ssa, is_turned ? choice->c : choice->b))
            mask.parts[i] = lanes_apply(b, LANES_AND_NOT, size, mask.parts[i], second);
        else
            mask.parts[i] = lanes_choose(b, size, mask.parts[i], first, second);
    }
    return mask;
}

static IrValue translate_part(LaneBuilder *b, const IrInstruction *instruction, unsigned size,
                              IrValue left, IrValue right) {
    uint64_t sign = (uint64_t)1 << (8 * size - 1);
    bool is_opposite;
    int64_t count;
    switch (instruction->operation) {
    case IR_ADD ... IR_MUL:
    case IR_FADD ... IR_FDIV:
        return lanes_combine(b, instruction->operation, size, left, right);
    case IR_EQ ... IR_FGE:
        return lanes_compare(b, instruction->operation, size, left, right, &is_opposite);
    case IR_NEG:
        return lanes_combine(b, IR_SUB, size, lanes_number(b, 0, size), left);
    case IR_NOT:
        return lanes_combine(b, IR_XOR, size, left, lanes_number(b, -1, size));
    case IR_FNEG:
        return lanes_combine(b, IR_XOR, size, left, lanes_number(b, (int64_t)sign, size));
    case IR_FABS:
        return lanes_combine(b, IR_AND, size, left, lanes_number(b, (int64_t)~sign, size));
    case IR_SQRT:
        return lanes_apply(b, LANES_SQUARE_ROOT, size, left, IR_NO_VALUE);
    case IR_SIGNED_TO_FLOAT:
        return lanes_apply(b, LANES_TO_FLOAT, size, left, IR_NO_VALUE);
    case IR_FLOAT_TO_SIGNED:
        return lanes_apply(b, LANES_FROM_FLOAT, size, left, IR_NO_VALUE);
    case IR_BITCAST:
        return left;
    case IR_ROTATE:
        b->has_failed |= !ssa_is_constant(b->ssa, instruction->b, &count);
        count &= 8 * size - 1;
        right = lanes_shift(b, LANES_SHIFT_RIGHT, size, left, 8 * size - count);
        return lanes_combine(b, IR_OR, size, lanes_shift(b, LANES_SHIFT_LEFT, size, left, count),
                             right);
    default:
        b->has_failed = true;
        return IR_NO_VALUE;
    }
}

static Lanes translate(Translator *t, IrValue value, unsigned size) {
    LaneBuilder *b = &t->b;
    const IrInstruction *instruction = ssa_at(b->ssa, value);
    switch (instruction->operation) {
    case IR_LOAD:
    case IR_STORE:
        return translate_access(t, value, size);
    case IR_SHL ... IR_SAR:
        return translate_shift(t, instruction, size);
    case IR_SELECT:
        return translate_choice(t, value, size);
    case IR_SEXT ... IR_TRUNCATE:
        return extended_operand(t, instruction->a, size, instruction->operation == IR_SEXT);
    default:
        break;
    }
    const uint8_t *fields = ir_operations[instruction->operation].fields;
    if (fields[0] != IR_FIELD_VALUE || vector_size_of(b->ssa, instruction->a) < size ||
        (!ir_is_integer(ssa_type(b->ssa, instruction->a)) != !ir_is_integer(instruction->type) &&
         vector_size_of(b->ssa, instruction->a) != size) ||
        instruction->operation == IR_CALL || instruction->operation == IR_FLOAT_TO_FLOAT) {
        b->has_failed = true;
        return (Lanes){.size = size};
    }
    Lanes left = operand(t, instruction->a, size);
    bool is_binary = fields[1] == IR_FIELD_VALUE && instruction->operation != IR_ROTATE;
    Lanes right = is_binary ? operand(t, instruction->b, size) : left;
    for (unsigned i = 0; i < lanes_part_count(b, size); i++)
        left.parts[i] = translate_part(b, instruction, size, left.parts[i], right.parts[i]);
    return left;
}

// ---- Phis

// What the lanes of a reduction start as, so that its first value can be taken in at the end.
static IrValue neutral_lanes(Translator *t, IrValue phi, unsigned size) {
    IrOperation way = vector_facts(t->p, phi)->reduction;
    return way == IR_ADD || way == IR_XOR
               ? lanes_number(&t->b, 0, size)
               : lanes_splat(&t->b, loop_first_input(&t->p->r->l, phi), size);
}

static Lanes open_phi(Translator *t, IrValue phi, unsigned size) {
    Rebuild *r = t->p->r;
    LaneBuilder *b = &t->b;
    Lanes lanes = {.size = size};
    Evolution counter;
    bool counts =
        !vector_facts(t->p, phi)->gatherer && loop_evolution(&r->l, phi, IR_NOTHING, &counter);
    b->has_failed |=
        counts && (counter.scale.value || t->p->direction < 0 || b->bytes != NARROW_VECTOR);
    b->cost += counts ? lanes_part_count(b, size) : 0;
    if (!b->before)
        return lanes;
    LaneBuilder once = *b;
    once.before = b->setup;
    IrValue first =
        counts ? lanes_splat(b, loop_first_input(&r->l, phi), size) : neutral_lanes(t, phi, size);
    for (unsigned i = 0; i < lanes_part_count(b, size); i++) {
        IrValue start = first;
        if (counts) {
            int64_t offset = wrapping_product(counter.stride, i * b->bytes / size);
            start = lanes_combine(&once, IR_ADD, size, first,
                                  lanes_series(b, offset, counter.stride, size));
        }
        lanes.parts[i] = rebuild_add_phi(r, start);
    }
    return lanes;
}

static void close_counter(Translator *t, IrValue phi) {
    const Lanes *lanes = &vector_facts(t->p, phi)->lanes;
    Evolution counter;
    loop_evolution(&t->p->r->l, phi, IR_NOTHING, &counter);
    IrValue step = lanes_number(&t->b, wrapping_product(counter.stride, t->b.count), lanes->size);
    for (unsigned i = 0; i < lanes_part_count(&t->b, lanes->size); i++)
        loop_set_input(t->b.ssa, lanes->parts[i], 1,
                       lanes_combine(&t->b, IR_ADD, lanes->size, lanes->parts[i], step));
}

static void close_reduction(Translator *t, IrValue phi) {
    Rebuild *r = t->p->r;
    Ssa *ssa = t->b.ssa;
    const LaneFacts *facts = vector_facts(t->p, phi);
    IrValue next = loop_next_input(&r->l, phi);
    Lanes lanes = vector_facts(t->p, next)->lanes;
    for (unsigned i = 0; i < lanes_part_count(&t->b, lanes.size); i++) {
        IrValue running = facts->lanes.parts[i];
        loop_set_input(ssa, running, 1, lanes_cast(&t->b, lanes.parts[i], ssa_type(ssa, running)));
    }
    LaneBuilder after = t->b;
    after.before = ssa_block(ssa, r->finish)->last;
    IrValue total = lanes_reduce(&after, facts->reduction, lanes, ssa_type(ssa, phi));
    if (facts->reduction == IR_ADD || facts->reduction == IR_XOR)
        total = ssa_insert(ssa, after.before, facts->reduction, ssa_type(ssa, phi), total,
                           loop_first_input(&r->l, phi), 0);
    r->resumed[phi] = r->finals[next] = total;
}

// ---- The whole loop

static void translate_body(Translator *t) {
    t->next_stream = t->p->streams;
    FOR_EACH_VALUE (value, t->b.ssa, t->p->r->l.header) {
        LaneFacts *facts = vector_facts(t->p, value);
        if (facts->size != 0 && !t->b.has_failed)
            facts->lanes = ssa_at(t->b.ssa, value)->operation == IR_PHI
                               ? open_phi(t, value, facts->size)
                               : translate(t, value, facts->size);
    }
}

// Leaves out the arithmetic of addresses, which will be part of the loads and stores.
static uint32_t scalar_cost(const VectorPlan *p) {
    uint32_t cost = LOOP_COST;
    FOR_EACH_VALUE (value, p->ssa, p->r->l.header) {
        IrOperation operation = ssa_at(p->ssa, value)->operation;
        cost += vector_facts(p, value)->size != 0 && operation != IR_PHI &&
                (operation < IR_SEXT || operation > IR_TRUNCATE);
    }
    return cost;
}

static bool is_exact(const Translator *t) {
    uint64_t rounds = loop_constant_rounds(&t->p->r->l);
    return rounds != 0 && rounds % t->b.count == 0 && t->p->check_count == 0;
}

static bool try_width(Translator *t, VectorPlan *p, unsigned bytes) {
    static const Terms modest = {24, 3, 190};
    static const Terms generous = {160, MOST_CHECKS, 130};
    Optimizer *o = p->r->o;
    *t = (Translator){p, .b = {o, p->ssa, bytes, .count = bytes / p->smallest}};
    if (loop_constant_rounds(&p->r->l) - 1 < t->b.count - 1)
        return false;
    translate_body(t);
    if (t->b.has_failed || !vector_find_checks(p, t->b.count))
        return false;
    const Terms *terms =
        o->dialect->optimization.level == OPTIMIZE_MOST || is_exact(t) ? &generous : &modest;
    return t->b.cost <= terms->cost && p->check_count <= terms->checks &&
           100 * t->b.count * scalar_cost(p) >= terms->gain * (t->b.cost + LOOP_COST);
}

static bool choose_width(Translator *t, VectorPlan *p, Rebuild *r) {
    const Dialect *dialect = r->o->dialect;
    LaneBuilder probe = {r->o, r->l.ssa, .bytes = NARROW_VECTOR};
    if (!dialect->optimization.vectorizes || opt_favours_size(r->o) ||
        !lanes_have(&probe, LANES_FROM_SCALAR, 4) || !vector_plan(p, r) || rebuild_is_cold(r))
        return false;
    return (p->smallest == p->largest &&
            r->l.ssa->function.features & dialect->machine->features->wide_integers &&
            try_width(t, p, WIDE_VECTOR)) ||
           try_width(t, p, NARROW_VECTOR);
}

bool loop_suits_vectors(Rebuild *r) {
    VectorPlan plan;
    Translator t;
    if (r->l.header != r->l.latch)
        return false;
    loop_count_uses(&r->l, r->inner_uses);
    if (!choose_width(&t, &plan, r) || !is_exact(&t))
        return false;
    // Unrolling may bring a small local array into registers.
    for (uint32_t i = 0; i < plan.stream_count && loop_constant_rounds(&r->l) <= FEW_ROUNDS; i++) {
        const Sum *start = &plan.streams[i].address.start;
        if (start->count == 1 &&
            ssa_at(plan.ssa, start->terms[0].atom.value)->operation == IR_SLOT_ADDRESS)
            return false;
    }
    return true;
}

static bool vectorize(Rebuild *r) {
    VectorPlan plan;
    Translator t;
    if (!choose_width(&t, &plan, r) || !opt_may_rewrite(r->o))
        return false;
    Ssa *ssa = r->l.ssa;
    r->rounds = loop_emit_rounds(&r->l);
    rebuild_open(r, t.b.count, vector_emit_checks(&plan, t.b.count));
    t.b.setup = ssa_block(ssa, r->setup)->last;
    t.b.before = ssa_block(ssa, r->body)->last;
    translate_body(&t);
    FOR_EACH_PHI (phi, ssa, r->l.header) {
        if (vector_facts(&plan, phi)->gatherer)
            close_reduction(&t, phi);
        else if (vector_facts(&plan, phi)->size != 0)
            close_counter(&t, phi);
    }
    rebuild_close(r);
    return true;
}

bool opt_vectorize_loops(Optimizer *o) {
    return o->dialect->optimization.vectorizes && rebuild_loops(o, vectorize);
}
