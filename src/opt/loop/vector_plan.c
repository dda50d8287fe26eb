// Deciding whether a loop's rounds may be done side by side, and in lanes of what size.
#include "opt/loop/vector.h"

enum { MOST_DEPTH = 4 };

static bool has_lanes(IrType type) {
    return ir_is_small_integer(type) || type == IR_F32 || type == IR_F64;
}

static bool find_streams(VectorPlan *p) {
    const Induction *l = &p->r->l;
    uint32_t count = 0;
    FOR_EACH_VALUE (value, p->ssa, l->header) {
        const IrInstruction *instruction = ssa_at(p->ssa, value);
        bool is_store = instruction->operation == IR_STORE;
        p->numbers[value] = count++;
        if (!is_store && instruction->operation != IR_LOAD) {
            if (ssa_has_effect(p->ssa, instruction) && instruction->operation != IR_IF)
                return false;
            continue;
        }
        if (p->stream_count == MOST_STREAMS)
            return false;
        IrType type = ssa_accessed_type(p->ssa, value);
        Stream *stream = &p->streams[p->stream_count++];
        *stream = (Stream){value, .is_store = is_store};
        if (!has_lanes(type) || !loop_address(l, value, &stream->address) ||
            stream->address.scale.value)
            return false;
        p->direction = p->streams[0].address.stride > 0 ? 1 : -1;
        if (stream->address.stride != p->direction * ir_types[type].size)
            return false;
    }
    p->facts = NEW_ARRAY(p->r->o->scratch, LaneFacts, count);
    return p->stream_count != 0;
}

// ---- Reductions

IrOperation vector_extreme(const Ssa *ssa, IrValue value) {
    const IrInstruction *choice = ssa_at(ssa, value);
    if (choice->operation != IR_SELECT)
        return IR_NOTHING;
    const IrInstruction *test = ssa_at(ssa, choice->a);
    if (test->operation < IR_SLT || test->operation > IR_ULE)
        return IR_NOTHING;
    if (test->a == choice->b && test->b == choice->c)
        return test->operation;
    return test->a == choice->c && test->b == choice->b ? ir_mirrored(test->operation) : IR_NOTHING;
}

static IrValue gatherer_of(const VectorPlan *p, IrValue value) {
    return loop_defines(&p->r->l, value) ? vector_facts(p, value)->gatherer : IR_NO_VALUE;
}

// The way in which an instruction takes more into the running result of `phi`, or IR_NOTHING.
static IrOperation way_of_gathering(const VectorPlan *p, IrValue value, IrValue phi) {
    const IrInstruction *instruction = ssa_at(p->ssa, value);
    IrOperation operation = instruction->operation;
    IrValue first = gatherer_of(p, instruction->a);
    if (operation >= IR_ADD && operation <= IR_XOR) {
        IrValue second = gatherer_of(p, instruction->b);
        if ((first && second) || (operation == IR_SUB && second))
            return IR_NOTHING;
        return operation == IR_SUB ? IR_ADD : operation;
    }
    if (operation != IR_SELECT)
        return IR_NOTHING;
    IrValue chosen = gatherer_of(p, instruction->b);
    IrValue other = gatherer_of(p, instruction->c);
    IrOperation relation = vector_extreme(p->ssa, value);
    if (!relation)
        return !first && chosen == other ? vector_facts(p, phi)->reduction : IR_NOTHING;
    if (chosen && other)
        return IR_NOTHING;
    IrOperation least = relation < IR_ULT ? IR_SLT : IR_ULT;
    return loop_is_less(relation) ? least : ir_mirrored(least);
}

// A running result may only be added to, in one way throughout.
static bool follow_gathering(VectorPlan *p, IrValue value) {
    const IrInstruction *instruction = ssa_at(p->ssa, value);
    IrValue phi = IR_NO_VALUE;
    FOR_EACH_OPERAND (operand, p->ssa, value)
        phi = phi ? phi : gatherer_of(p, *operand);
    if (!phi)
        return true;
    vector_facts(p, value)->gatherer = phi;
    if (ir_is_comparison(instruction->operation)) {
        IrValue next = ssa_links(p->ssa, value)->next;
        return instruction->uses == 1 && vector_extreme(p->ssa, next) &&
               ssa_at(p->ssa, next)->a == value;
    }
    LaneFacts *facts = vector_facts(p, phi);
    IrOperation way = way_of_gathering(p, value, phi);
    if (!way || (facts->reduction && facts->reduction != way))
        return false;
    facts->reduction = way;
    return true;
}

static bool is_counter(const VectorPlan *p, IrValue value) {
    Evolution evolution;
    return loop_evolution(&p->r->l, value, IR_NOTHING, &evolution);
}

static bool find_reductions(VectorPlan *p) {
    const Induction *l = &p->r->l;
    FOR_EACH_VALUE (value, p->ssa, l->header) {
        if (ssa_at(p->ssa, value)->operation != IR_PHI) {
            if (!follow_gathering(p, value))
                return false;
        } else if (!is_counter(p, value)) {
            if (!ir_is_small_integer(ssa_type(p->ssa, value)))
                return false;
            vector_facts(p, value)->gatherer = value;
        }
        IrValue phi = vector_facts(p, value)->gatherer;
        if (rebuild_is_used_after(p->r, value) &&
            (phi ? value != loop_next_input(l, phi) : !is_counter(p, value)))
            return false;
    }
    FOR_EACH_PHI (phi, p->ssa, l->header) {
        IrValue next = loop_next_input(l, phi);
        if (!vector_facts(p, phi)->gatherer)
            continue;
        if (gatherer_of(p, next) != phi || !vector_facts(p, phi)->reduction ||
            ir_is_comparison(ssa_at(p->ssa, next)->operation))
            return false;
        vector_facts(p, next)->size = vector_size_of(p->ssa, next);
    }
    return true;
}

// ---- Sizes

// How many bits an integer needs, as an unsigned number.
static unsigned bits_of(const Ssa *ssa, IrValue value, unsigned depth) {
    const IrInstruction *instruction = ssa_at(ssa, value);
    unsigned width = ir_width(instruction->type);
    int64_t number;
    if (ssa_is_constant(ssa, value, &number))
        return number < 0 ? width : 64 - (unsigned)__builtin_clzll(number | 1);
    if (instruction->operation == IR_ZEXT)
        return ir_width(ssa_type(ssa, instruction->a));
    if (depth == 0 || instruction->operation < IR_ADD || instruction->operation > IR_MUL ||
        instruction->operation == IR_SUB)
        return width;
    unsigned left = bits_of(ssa, instruction->a, depth - 1);
    unsigned right = bits_of(ssa, instruction->b, depth - 1);
    unsigned bits = instruction->operation == IR_AND ? MIN(left, right)
                    : instruction->operation == IR_MUL
                        ? left + right
                        : MAX(left, right) + (instruction->operation == IR_ADD);
    return MIN(bits, width);
}

static unsigned size_for_bits(unsigned bits) {
    return bits <= 8 ? 1 : bits <= 16 ? 2 : bits <= 32 ? 4 : 8;
}

// The size of lane in which a comparison can be made.
static unsigned compared_size(const Ssa *ssa, IrValue comparison) {
    const IrInstruction *test = ssa_at(ssa, comparison);
    unsigned size = vector_size_of(ssa, test->a);
    if (!ir_is_comparison(test->operation) || size > 8)
        return size;
    unsigned left = bits_of(ssa, test->a, MOST_DEPTH);
    unsigned right = bits_of(ssa, test->b, MOST_DEPTH);
    bool is_signed = ir_is_signed_comparison(test->operation);
    return MIN(size, size_for_bits(MAX(left, right) + is_signed));
}

static void want(VectorPlan *p, IrValue value, unsigned size) {
    if (loop_defines(&p->r->l, value)) {
        LaneFacts *facts = vector_facts(p, value);
        facts->size = MAX(facts->size, MIN(size, vector_size_of(p->ssa, value)));
    }
}

// The size of lane in which an instruction gives the low `wanted` bytes of its result.
static unsigned working_size(const Ssa *ssa, IrValue value, unsigned wanted) {
    const IrInstruction *instruction = ssa_at(ssa, value);
    unsigned whole = vector_size_of(ssa, value);
    int64_t count;
    switch (instruction->operation) {
    case IR_ADD ... IR_MUL:
    case IR_NEG:
    case IR_NOT:
    case IR_SEXT ... IR_TRUNCATE:
    case IR_PHI:
        return wanted;
    case IR_SELECT:
        return vector_extreme(ssa, value) ? whole : wanted;
    case IR_SHL:
        return MIN(whole, MAX(wanted, 2));
    case IR_SHR:
    case IR_SAR: {
        // The bits above those of the operand's size must be zeros, or not reach the result.
        unsigned bits =
            bits_of(ssa, instruction->a, MOST_DEPTH) + (instruction->operation == IR_SAR);
        if (ssa_is_constant(ssa, instruction->b, &count) && count >= 0 && count < 64)
            bits = MIN(bits, 8 * wanted + (unsigned)count);
        return MIN(whole, MAX(MAX(wanted, 2), size_for_bits(bits)));
    }
    case IR_EQ ... IR_FGE:
        return compared_size(ssa, value);
    default:
        return whole;
    }
}

static bool find_sizes(VectorPlan *p) {
    const Ssa *ssa = p->ssa;
    p->smallest = 8;
    for (IrValue value = ssa_block(ssa, p->r->l.header)->last; value;
         value = ssa_links(ssa, value)->previous) {
        const IrInstruction *instruction = ssa_at(ssa, value);
        LaneFacts *facts = vector_facts(p, value);
        if (instruction->operation == IR_STORE) {
            facts->size = vector_size_of(ssa, instruction->b);
            want(p, instruction->b, facts->size);
        } else if (facts->size != 0) {
            facts->size = working_size(ssa, value, facts->size);
            if (!has_lanes(instruction->type))
                return false;
            bool is_extreme = vector_extreme(ssa, value);
            if (instruction->operation != IR_LOAD && instruction->operation != IR_PHI)
                FOR_EACH_OPERAND (operand, ssa, value) {
                    if (!has_lanes(ssa_type(ssa, *operand)))
                        return false;
                    if (!is_extreme || operand != &instruction->a)
                        want(p, *operand, facts->size);
                }
        }
        p->smallest = facts->size ? MIN(p->smallest, facts->size) : p->smallest;
        p->largest = MAX(p->largest, facts->size);
    }
    return p->largest != 0;
}

bool vector_plan(VectorPlan *p, Rebuild *r) {
    p->r = r;
    p->ssa = r->l.ssa;
    p->numbers = r->numbers;
    p->stream_count = p->largest = 0;
    return find_streams(p) && find_reductions(p) && find_sizes(p);
}

// ---- Overlap

// Each stream does all its lanes before the next stream starts, which goes wrong only where a later
// stream reaches memory a few rounds before an earlier one does.
bool vector_find_checks(VectorPlan *p, unsigned count) {
    p->check_count = 0;
    for (const Stream *late = p->streams; late != p->streams + p->stream_count; late++)
        for (const Stream *early = p->streams; early != late; early++) {
            int64_t distance;
            if (!early->is_store && !late->is_store)
                continue;
            if (early->address.stride == late->address.stride &&
                sum_distance(&late->address.start, &early->address.start, &distance)) {
                int64_t reach = p->direction * count * late->address.stride;
                distance = wrapping_product(distance, p->direction);
                // A load that straddles two recent stores has to wait for both.
                bool stalls = distance < 0 && distance > -2 * reach && early->is_store;
                if (stalls || (distance > 0 && distance < reach))
                    return false;
            } else if (rebuild_may_meet(p->r, early->instruction, late->instruction)) {
                if (p->check_count == MOST_CHECKS ||
                    (p->direction < 0 && early->address.stride != late->address.stride))
                    return false;
                p->checks[p->check_count][0] = early;
                p->checks[p->check_count++][1] = late;
            }
        }
    return true;
}

// Whether `to` starts at least `room` bytes after `from`, or before it.
static IrValue emit_apart(const VectorPlan *p, const Stream *from, const Stream *to, int64_t offset,
                          IrValue room) {
    Ssa *ssa = p->ssa;
    IrValue before = loop_threshold(&p->r->l);
    Sum sum = to->address.start;
    sum.constant = wrapping_sum(sum.constant, offset);
    if (!sum_add(&sum, &from->address.start, -1)) {
        sum = sum_of(sum_emit(ssa, &to->address.start, before));
        sum.constant = offset;
        sum_add_term(&sum,
                     (Term){{.value = sum_emit(ssa, &from->address.start, before)}, .factor = -1});
    }
    return ssa_insert(ssa, before, IR_UGE, IR_I32, sum_emit(ssa, &sum, before), room, 0);
}

static IrValue emit_both(const VectorPlan *p, IrValue first, IrValue second) {
    return first ? ssa_insert(p->ssa, loop_threshold(&p->r->l), IR_AND, IR_I32, first, second, 0)
                 : second;
}

IrValue vector_emit_checks(const VectorPlan *p, unsigned count) {
    IrValue all = IR_NO_VALUE;
    for (uint32_t i = 0; i < p->check_count; i++) {
        const Stream *const *pair = p->checks[i];
        if (pair[0]->address.stride == pair[1]->address.stride) {
            IrValue room =
                ssa_integer(p->ssa, IR_I64, p->direction * count * pair[0]->address.stride - 1);
            bool falls = p->direction < 0;
            all = emit_both(p, all, emit_apart(p, pair[falls], pair[!falls], -1, room));
            continue;
        }
        for (unsigned first = 0; first < 2; first++) {
            Sum length = sum_of(p->r->rounds);
            length.terms[0].factor = pair[first]->address.stride;
            IrValue room = sum_emit(p->ssa, &length, loop_threshold(&p->r->l));
            all = emit_both(p, all, emit_apart(p, pair[first], pair[!first], 0, room));
        }
    }
    return all;
}
