// Splitting each IR_I128 into two values of 64 bits. What has no short form in halves, such as a
// division, stays whole, and its operands and result pass through a slot.
#include "opt/bits.h"
#include "opt/pass.h"

enum { HALF_BITS = 64, ROOM_PER_VALUE = 48 };

typedef struct {
    IrValue low;
    IrValue high;
} Halves;

typedef struct {
    Ssa *ssa;
    Halves *halves; // of each value that there was at the start
    bool *is_split; // it is about to go, and is not just a source of halves
    IrValue before; // where new instructions go
    IrValue slot;   // its address, once it is needed
} Splitter;

// ---- Arithmetic on halves, with the folds that extensions and constant shifts call for

static IrValue number(const Splitter *s, int64_t bits) {
    return ssa_integer(s->ssa, IR_I64, bits);
}

static bool is_number(const Splitter *s, IrValue value, int64_t wanted) {
    int64_t bits;
    return ssa_is_constant(s->ssa, value, &bits) && bits == wanted;
}

static IrValue add(const Splitter *s, IrOperation operation, IrType type, IrValue a, IrValue b) {
    return ssa_insert(s->ssa, s->before, operation, type, a, b, 0);
}

static IrValue combine(const Splitter *s, IrOperation operation, IrValue a, IrValue b) {
    int64_t bits;
    if (ir_operations[operation].traits & IR_COMMUTES && ssa_is_constant(s->ssa, a, &bits) &&
        !is_number(s, b, 0)) {
        IrValue constant = a;
        a = b;
        b = constant;
    }
    if (is_number(s, b, 0))
        return operation == IR_AND || operation == IR_MUL ? b : a;
    if ((operation == IR_AND && is_number(s, b, -1)) ||
        (operation >= IR_SHL && operation <= IR_SAR && is_number(s, a, 0)))
        return a;
    return add(s, operation, ssa_type(s->ssa, a), a, b);
}

static IrValue with(const Splitter *s, IrOperation operation, IrValue a, int64_t bits) {
    return combine(s, operation, a, ssa_integer(s->ssa, ssa_type(s->ssa, a), bits));
}

static IrValue choose(const Splitter *s, IrValue truth, IrValue yes, IrValue no) {
    return yes == no
               ? yes
               : ssa_insert(s->ssa, s->before, IR_SELECT, ssa_type(s->ssa, yes), truth, yes, no);
}

static Halves each(const Splitter *s, IrOperation operation, Halves a, Halves b) {
    IrValue low = combine(s, operation, a.low, b.low);
    return (Halves){low, combine(s, operation, a.high, b.high)};
}

static Halves paired(const Splitter *s, IrOperation operation, Halves a, Halves b) {
    IrValue low = add(s, operation, IR_I64, a.low, b.low);
    return (Halves){low, ssa_insert(s->ssa, s->before, IR_HIGH, IR_I64, low, a.high, b.high)};
}

static Halves sum(const Splitter *s, IrOperation operation, Halves a, Halves b) {
    if (is_number(s, b.low, 0) || (operation == IR_ADD && is_number(s, a.low, 0)))
        return each(s, operation, a, b);
    if (operation == IR_ADD && is_number(s, a.high, 0))
        return paired(s, IR_ADD_LOW, b, a);
    return paired(s, operation == IR_ADD ? IR_ADD_LOW : IR_SUB_LOW, a, b);
}

static bool is_sign_extended(const Splitter *s, Halves value) {
    const IrInstruction *high = ssa_at(s->ssa, value.high);
    int64_t low;
    if (ssa_is_constant(s->ssa, value.low, &low))
        return is_number(s, value.high, low >> (HALF_BITS - 1));
    return high->operation == IR_SAR && high->a == value.low &&
           is_number(s, high->b, HALF_BITS - 1);
}

static Halves product(const Splitter *s, Halves a, Halves b) {
    bool is_signed = is_sign_extended(s, a) && is_sign_extended(s, b);
    Halves result = paired(s, is_signed ? IR_SMUL_LOW : IR_UMUL_LOW, (Halves){.low = a.low},
                           (Halves){.low = b.low});
    if (!is_signed) {
        result.high = combine(s, IR_ADD, result.high, combine(s, IR_MUL, a.low, b.high));
        result.high = combine(s, IR_ADD, result.high, combine(s, IR_MUL, a.high, b.low));
    }
    return result;
}

// Bits cross from the half `from` to the half `to`. `count` is an IR_I32.
static Halves shift(const Splitter *s, IrOperation operation, Halves a, IrValue count) {
    bool is_left = operation == IR_SHL;
    IrOperation onward = is_left ? IR_SHL : IR_SHR;
    IrOperation back = is_left ? IR_SHR : IR_SHL;
    IrValue from = is_left ? a.low : a.high;
    IrValue to = is_left ? a.high : a.low;
    IrValue filling = operation == IR_SAR ? with(s, IR_SAR, from, HALF_BITS - 1) : number(s, 0);
    int64_t bits;
    if (!ssa_is_constant(s->ssa, count, &bits)) {
        IrValue near = with(s, IR_AND, count, HALF_BITS - 1);
        IrValue is_far = with(s, IR_AND, count, HALF_BITS);
        IrValue rest = with(s, IR_XOR, near, HALF_BITS - 1);
        IrValue crossing = combine(s, back, with(s, back, from, 1), rest);
        from = combine(s, operation, from, near);
        to = choose(s, is_far, from, combine(s, IR_OR, combine(s, onward, to, near), crossing));
        from = choose(s, is_far, filling, from);
    } else if (bits & HALF_BITS) {
        to = with(s, operation, from, bits & (HALF_BITS - 1));
        from = filling;
    } else if ((bits &= HALF_BITS - 1) != 0) {
        to = with(s, onward, to, bits);
        to = combine(s, IR_OR, to, with(s, back, from, HALF_BITS - bits));
        from = with(s, operation, from, bits);
    }
    return is_left ? (Halves){from, to} : (Halves){to, from};
}

static Halves rotate(const Splitter *s, Halves a, IrValue count) {
    int64_t bits;
    IrValue rest = ssa_is_constant(s->ssa, count, &bits) ? ssa_integer(s->ssa, IR_I32, -bits)
                                                         : add(s, IR_NEG, IR_I32, count, 0);
    Halves left = shift(s, IR_SHL, a, count);
    return each(s, IR_OR, left, shift(s, IR_SHR, a, rest));
}

static IrValue compare(const Splitter *s, IrOperation operation, Halves a, Halves b) {
    if (operation == IR_EQ || operation == IR_NE) {
        Halves difference = each(s, IR_XOR, a, b);
        IrValue either = combine(s, IR_OR, difference.low, difference.high);
        return add(s, operation, IR_I32, either, number(s, 0));
    }
    IrOperation on_low = ir_as_unsigned(operation);
    IrValue by_high = add(s, operation, IR_I32, a.high, b.high);
    if (is_number(s, b.low, on_low == IR_ULT || on_low == IR_UGE ? 0 : -1))
        return by_high;
    IrValue by_low = add(s, on_low, IR_I32, a.low, b.low);
    return choose(s, add(s, IR_EQ, IR_I32, a.high, b.high), by_low, by_high);
}

// ---- Between halves and whole values

static IrValue slot_address(Splitter *s) {
    if (s->slot == IR_NO_VALUE)
        s->slot = ssa_slot_address(s->ssa, ssa_new_slot(s->ssa, IR_VOID, 16, 16));
    return s->slot;
}

static Halves load(const Splitter *s, IrValue address, int32_t offset, uint32_t access) {
    IrValue low = bits_load(s->ssa, s->before, IR_I64, address, offset, access);
    return (Halves){low, bits_load(s->ssa, s->before, IR_I64, address, offset + 8LL, access)};
}

static void store(const Splitter *s, IrValue address, int32_t offset, Halves a, uint32_t access) {
    bits_store(s->ssa, s->before, address, offset, a.low, access);
    bits_store(s->ssa, s->before, address, offset + 8LL, a.high, access);
}

static Halves take_apart(Splitter *s, IrValue whole) {
    bits_store(s->ssa, s->before, slot_address(s), 0, whole, 0);
    return load(s, s->slot, 0, 0);
}

static IrValue put_together(Splitter *s, Halves halves, IrType type) {
    store(s, slot_address(s), 0, halves, 0);
    return bits_load(s->ssa, s->before, type, s->slot, 0, 0);
}

static Halves halves_of(Splitter *s, IrValue value) {
    Ssa *ssa = s->ssa;
    const IrInstruction *whole = ssa_at(ssa, value);
    if (whole->operation == IR_UNDEFINED)
        return (Halves){number(s, 0), number(s, 0)};
    if (whole->operation == IR_WIDE_CONSTANT) {
        IrWide bits = ssa->function.wides.items[whole->a];
        IrValue low = number(s, (int64_t)bits.low);
        return (Halves){low, number(s, (int64_t)bits.high)};
    }
    if (s->halves[value].low == IR_NO_VALUE) {
        IrValue resumed = s->before;
        s->before = ssa_after_results(ssa, value);
        s->halves[value] = take_apart(s, value);
        s->before = resumed;
    }
    return s->halves[value];
}

// ---- Instructions

static IrValue count_of(const Splitter *s, IrValue count) {
    int64_t bits;
    return ssa_is_constant(s->ssa, count, &bits) ? ssa_integer(s->ssa, IR_I32, bits & UINT8_MAX)
                                                 : bits_convert(s->ssa, s->before, count, IR_I32);
}

static Halves extend(const Splitter *s, IrOperation operation, IrValue value) {
    if (ssa_type(s->ssa, value) != IR_I64)
        value = add(s, operation, IR_I64, value, 0);
    return (Halves){value,
                    operation == IR_SEXT ? with(s, IR_SAR, value, HALF_BITS - 1) : number(s, 0)};
}

static Halves split_arithmetic(const Splitter *s, const IrInstruction *at, Halves a, Halves b) {
    switch (at->operation) {
    case IR_ADD ... IR_SUB:
        return sum(s, at->operation, a, b);
    case IR_AND ... IR_XOR:
        return each(s, at->operation, a, b);
    case IR_MUL:
        return product(s, a, b);
    case IR_SHL ... IR_SAR:
        return shift(s, at->operation, a, count_of(s, at->b));
    case IR_ROTATE:
        return rotate(s, a, count_of(s, at->b));
    case IR_NEG:
        return sum(s, IR_SUB, (Halves){number(s, 0), number(s, 0)}, a);
    default: {
        IrValue low = add(s, at->operation, IR_I64, a.low, 0);
        IrValue high = add(s, at->operation, IR_I64, a.high, 0);
        return at->operation == IR_NOT ? (Halves){low, high} : (Halves){high, low};
    }
    }
}

// For an instruction that gives an IR_I128. Returns no halves if it is to stay whole.
static Halves split_result(Splitter *s, IrValue value) {
    Ssa *ssa = s->ssa;
    const IrInstruction *at = ssa_at(ssa, value);
    Halves a, b = {0};
    switch (at->operation) {
    case IR_PHI:
        a.low = ssa_add_phi(ssa, ssa_block_of(ssa, value), IR_I64);
        return (Halves){a.low, ssa_add_phi(ssa, ssa_block_of(ssa, value), IR_I64)};
    case IR_LOAD:
        return load(s, at->a, (int32_t)at->c, ssa_links(ssa, value)->access);
    case IR_SEXT ... IR_ZEXT:
        return extend(s, at->operation, at->a);
    case IR_BITCAST:
        return ssa_type(ssa, at->a) == IR_I128 ? halves_of(s, at->a) : take_apart(s, at->a);
    case IR_SELECT:
        a = halves_of(s, at->b);
        b = halves_of(s, at->c);
        a.low = choose(s, at->a, a.low, b.low);
        return (Halves){a.low, choose(s, at->a, a.high, b.high)};
    case IR_ADD ... IR_MUL:
        b = halves_of(s, at->b);
        // fall through
    case IR_SHL ... IR_SAR:
    case IR_ROTATE:
    case IR_NEG ... IR_NOT:
    case IR_BSWAP:
        return split_arithmetic(s, at, halves_of(s, at->a), b);
    default:
        return b;
    }
}

// For any other instruction. Returns whether it has been replaced.
static bool split_use(Splitter *s, IrValue value) {
    Ssa *ssa = s->ssa;
    const IrInstruction *at = ssa_at(ssa, value);
    IrOperation operation = at->operation;
    if (operation == IR_STORE && ssa_type(ssa, at->b) == IR_I128) {
        store(s, at->a, (int32_t)at->c, halves_of(s, at->b), ssa_links(ssa, value)->access);
        ssa_remove(ssa, value);
        return true;
    }
    bool is_comparison = ir_is_comparison(operation);
    if ((!is_comparison && operation != IR_TRUNCATE && operation != IR_BITCAST) ||
        ssa_type(ssa, at->a) != IR_I128)
        return false;
    Halves a = halves_of(s, at->a);
    ssa_replace(ssa, value,
                is_comparison              ? compare(s, operation, a, halves_of(s, at->b))
                : operation == IR_TRUNCATE ? bits_convert(ssa, value, a.low, at->type)
                                           : put_together(s, a, at->type));
    return true;
}

static void split_instruction(Splitter *s, IrValue value) {
    Ssa *ssa = s->ssa;
    s->before = value;
    bool is_phi = ssa_at(ssa, value)->operation == IR_PHI;
    if (!is_phi)
        ssa_resolve_operands(ssa, value);
    if (ssa_type(ssa, value) == IR_I128) {
        Halves halves = split_result(s, value);
        s->halves[value] = halves;
        s->is_split[value] = halves.low != IR_NO_VALUE;
    }
    if (is_phi || s->is_split[value] || split_use(s, value))
        return;
    FOR_EACH_OPERAND (operand, ssa, value)
        if (ssa_type(ssa, *operand) == IR_I128 && s->is_split[*operand])
            *operand = put_together(s, s->halves[*operand], IR_I128);
}

static void join_phi(Splitter *s, IrValue phi) {
    Ssa *ssa = s->ssa;
    for (uint32_t i = 0; i < ssa_input_count(ssa, phi); i++) {
        ssa_reserve(ssa, ROOM_PER_VALUE);
        Halves input = halves_of(s, ssa_inputs(ssa, phi)[i]);
        ssa_inputs(ssa, s->halves[phi].low)[i] = input.low;
        ssa_inputs(ssa, s->halves[phi].high)[i] = input.high;
    }
}

// A low half whose high half nobody wants is ordinary arithmetic.
static void unpair(Ssa *ssa, IrValue first) {
    static const uint8_t plain[] = {IR_ADD, IR_SUB, IR_MUL, IR_MUL};
    for (IrValue value = first; value < ssa_value_count(ssa); value++) {
        IrInstruction *low = ssa_at(ssa, value);
        if (low->operation >= IR_ADD_LOW && low->operation <= IR_SMUL_LOW &&
            ssa_at(ssa, ssa_links(ssa, value)->next)->operation != IR_HIGH)
            low->operation = plain[low->operation - IR_ADD_LOW];
    }
}

bool opt_split_halves(Optimizer *o) {
    Ssa *ssa = o->ssa;
    uint32_t count = ssa_value_count(ssa);
    IrValue first = 1;
    while (first < count && ssa_type(ssa, first) != IR_I128)
        first++;
    if (first == count)
        return false;
    Splitter s = {ssa, NEW_ARRAY(o->scratch, Halves, count),
                  .is_split = NEW_ARRAY(o->scratch, bool, count)};
    FOR_EACH_BLOCK (block, ssa)
        FOR_EACH_VALUE (value, ssa, block) {
            if (value >= count)
                continue;
            ssa_reserve(ssa, ROOM_PER_VALUE);
            split_instruction(&s, value);
        }
    for (IrValue value = first; value < count; value++)
        if (s.is_split[value] && ssa_at(ssa, value)->operation == IR_PHI)
            join_phi(&s, value);
    ssa_tidy(ssa);
    unpair(ssa, count);
    return true;
}
