// Logic, shifts and extensions. Any chain of shifts, masks and extensions that comes down to moving
// one run of bits is a single instruction.
#include "target/aarch64/select.h"

// A run of bits of `source`, brought down and extended.
typedef struct {
    IrValue source;
    unsigned position;
    unsigned count;
    bool is_signed;
} Run;

static unsigned width_of(const Selection *s, IrValue value) {
    return 8 * size_of(select_type(s, value));
}

// The length of a mask of low bits, or 0 for any other number.
static unsigned mask_length(uint64_t mask) {
    return (mask & (mask + 1)) == 0 ? __builtin_popcountll(mask) : 0;
}

static bool has_count(const Selection *s, IrValue shift, unsigned *count) {
    int64_t number;
    bool is_constant = select_is_immediate(s, s->code[shift].b, &number);
    *count = (unsigned)number;
    return is_constant && (uint64_t)number < width_of(s, shift);
}

static bool has_mask(const Selection *s, IrValue value, uint64_t *mask) {
    int64_t number;
    if (s->code[value].operation != IR_AND || !ssa_is_constant(s->ssa, s->code[value].b, &number))
        return false;
    *mask = ir_without_sign(select_type(s, value), number);
    return true;
}

// Whether the one instruction `value` takes a run from its operand.
static bool is_run(const Selection *s, IrValue value, Run *run) {
    const IrInstruction *step = &s->code[value];
    unsigned count;
    uint64_t mask;
    if (step->type > IR_I64)
        return false;
    if (is_extension(step))
        *run = (Run){step->a, 0, width_of(s, step->a), step->operation == IR_SEXT};
    else if ((step->operation == IR_SHR || step->operation == IR_SAR) &&
             has_count(s, value, &count))
        *run = (Run){step->a, count, width_of(s, value) - count, step->operation == IR_SAR};
    else if (has_mask(s, value, &mask) && mask_length(mask) != 0)
        *run = (Run){step->a, 0, mask_length(mask), false};
    else
        return false;
    return true;
}

// The same run, from as far back as it can be taken for a result of `size` bytes.
static Run deepen(const Selection *s, Run run, unsigned size) {
    for (;;) {
        IrValue value = a64_sole(s, run.source);
        IrOperation operation = s->code[value].operation;
        unsigned end = run.position + run.count, count;
        Run inner, next;
        if (operation <= IR_SYMBOL_ADDRESS || !a64_folds(s, value, operation) ||
            select_type(s, value) > IR_I64 || end > width_of(s, value))
            return run;
        if (operation == IR_SHL && has_count(s, value, &count) && count <= run.position)
            next = (Run){s->code[value].a, run.position - count, run.count, run.is_signed};
        else if (!is_run(s, value, &inner) || run.position >= inner.count)
            return run;
        else if (end <= inner.count)
            next = (Run){inner.source, inner.position + run.position, run.count, run.is_signed};
        else if (run.is_signed || !inner.is_signed)
            next = (Run){inner.source, inner.position + run.position, inner.count - run.position,
                         inner.is_signed};
        else
            return run;
        if (next.is_signed && next.position + next.count > 8 * size)
            return run;
        run = next;
    }
}

static Virtual take_run(Selection *s, Virtual result, Run run, unsigned size) {
    run = deepen(s, run, size);
    result = select_or_new(s, result, IR_I64);
    unsigned end = run.position + run.count, bytes = run.count / 8;
    bool is_bytes = (run.position | run.count) % 8 == 0 && is_power_of_two(bytes);
    IrValue load =
        is_bytes ? select_foldable_load(s, a64_sole(s, run.source), end / 8) : IR_NO_VALUE;
    if (load != IR_NO_VALUE && fits_int32((int64_t)(int32_t)s->code[load].c + end)) {
        Operand memory =
            a64_address(s, s->code[load].a, (int32_t)(s->code[load].c + run.position / 8), bytes);
        return a64_load_by(s, result,
                           run.is_signed && bytes < size ? a64_load_signed(bytes, size)
                                                         : a64_load(bytes, false),
                           memory);
    }
    Virtual source = select_virtual(s, run.source);
    if (!run.is_signed && run.position == 0 && run.count == 32)
        return a64_make(s, result, a64_mov(4), NO_VIRTUAL, source);
    if (!run.is_signed && run.position == 0 && run.count < 32)
        return a64_make(s, result,
                        A64_AND_IMMEDIATE | a64_logical_immediate((1U << run.count) - 1, 4), source,
                        NO_VIRTUAL);
    uint32_t word = run.is_signed
                        ? a64_bits_down(A64_SBFM, size, run.position, run.count)
                        : a64_bits_down(A64_UBFM, end > 32 ? 8 : 4, run.position, run.count);
    return a64_make(s, result, word, source, NO_VIRTUAL);
}

Virtual a64_extension(Selection *s, Virtual result, IrValue value, bool is_signed, unsigned size) {
    return take_run(s, result, (Run){value, 0, width_of(s, value), is_signed}, size);
}

void a64_select_extend(Selection *s, IrValue value) {
    const IrInstruction *extension = &s->code[value];
    a64_extension(s, select_virtual(s, value), extension->a, extension->operation == IR_SEXT,
                  working_size(extension->type));
}

// Whether `value` is a run that is taken up to `*position`, with zeros below.
static bool is_raised_run(const Selection *s, IrValue value, Run *run, unsigned *position) {
    const IrInstruction *step = &s->code[value];
    uint64_t mask;
    if (step->operation == IR_SHL && has_count(s, value, position))
        *run = (Run){step->a, 0, width_of(s, value) - *position, true};
    else if (has_mask(s, value, &mask) && a64_folds(s, step->a, IR_SHL) &&
             has_count(s, step->a, position) && mask_length(mask >> *position) != 0)
        *run = (Run){s->code[step->a].a, 0, mask_length(mask >> *position), false};
    else
        return false;
    Run deep = deepen(s, *run, working_size(step->type));
    if (deep.position == 0)
        *run = deep;
    if (*position + run->count == width_of(s, value))
        run->is_signed = false;
    return true;
}

static bool select_run(Selection *s, IrValue value) {
    unsigned size = working_size(select_type(s, value)), position;
    Run run;
    if (is_run(s, value, &run)) {
        take_run(s, select_virtual(s, value), run, size);
    } else if (is_raised_run(s, value, &run, &position)) {
        Virtual source = select_virtual(s, run.source);
        a64_make(s, select_virtual(s, value),
                 a64_bits_up(run.is_signed ? A64_SBFM : A64_UBFM, size, position, run.count),
                 source, NO_VIRTUAL);
    } else {
        return false;
    }
    return true;
}

// ---- Logic

// A value with a hole in it, and another that just fills that.
static bool insert_run(Selection *s, IrValue value, IrValue kept, IrValue filling) {
    IrType type = select_type(s, value);
    unsigned size = working_size(type), position = 0;
    uint64_t mask;
    if (!a64_folds(s, kept, IR_AND) || !has_mask(s, kept, &mask))
        return false;
    uint64_t hole = ir_without_sign(type, ~mask);
    Run run = {filling, 0, 8 * size_of(type), false}, taken;
    IrValue step = a64_sole(s, filling);
    if (s->code[step].operation > IR_SYMBOL_ADDRESS && select_type(s, step) >= type &&
        select_type(s, step) <= IR_I64 && a64_folds(s, step, s->code[step].operation)) {
        unsigned raised;
        if (is_run(s, step, &taken)) {
            run = deepen(s, taken, size);
        } else if (is_raised_run(s, step, &taken, &raised)) {
            run = taken;
            position = raised;
        }
    }
    unsigned count = mask_length(hole >> position);
    bool fills = run.count == count ||
                 (run.position == 0 && run.count > count && select_bits(s, run.source) <= count);
    if (count == 0 || hole >> position << position != hole || run.is_signed || !fills ||
        run.position + count > 8 * size)
        return false;
    uint32_t word = position != 0 ? a64_bits_up(A64_BFM, size, position, count)
                                  : a64_bits_down(A64_BFM, size, run.position, count);
    Virtual old = select_virtual(s, s->code[kept].a), source = select_virtual(s, run.source);
    a64_update(s, select_virtual(s, value), word, old, source, NO_VIRTUAL);
    return true;
}

static bool extract(Selection *s, IrValue value, IrValue high, IrValue low) {
    unsigned up, down;
    if (select_type(s, value) < IR_I32 || !a64_folds(s, high, IR_SHL) ||
        !a64_folds(s, low, IR_SHR) || !has_count(s, high, &up) || !has_count(s, low, &down) ||
        up + down != width_of(s, value))
        return false;
    Virtual n = select_virtual(s, s->code[high].a), m = select_virtual(s, s->code[low].a);
    a64_make(s, select_virtual(s, value), a64_extract(width_of(s, value) / 8, down), n, m);
    return true;
}

// Keeping the low bits of a value is clearing the others.
static bool keep_low_bits(Selection *s, IrValue value, IrValue kept, IrValue mask) {
    const IrInstruction *sum = &s->code[mask];
    int64_t number;
    if (!a64_folds(s, mask, IR_ADD) || !select_is_immediate(s, sum->b, &number) || number != -1 ||
        !a64_folds(s, sum->a, IR_SHL) || !is_one_bit(s, sum->a))
        return false;
    uint32_t width = a64_width_of(sum->type);
    Virtual count = select_virtual(s, select_bare_count(s, s->code[sum->a].b, sum->type));
    Virtual source = select_virtual(s, kept);
    Virtual others = a64_make(s, NO_VIRTUAL, A64_LSLV | width, a64_number(s, sum->type, -1), count);
    a64_make(s, select_virtual(s, value), A64_BIC | width, source, others);
    return true;
}

void a64_select_logic(Selection *s, IrValue value) {
    const IrInstruction *logic = &s->code[value];
    IrValue a = logic->a, b = logic->b;
    IrType type = logic->type;
    uint64_t mask;
    if (logic->operation == IR_AND &&
        (select_run(s, value) || keep_low_bits(s, value, a, b) || keep_low_bits(s, value, b, a)))
        return;
    if (logic->operation == IR_OR && (insert_run(s, value, a, b) || insert_run(s, value, b, a) ||
                                      extract(s, value, a, b) || extract(s, value, b, a)))
        return;
    if (a64_is_chain(s, value)) {
        a64_select_truth(s, value);
        return;
    }
    // Some masks have an encoding only as 32 bits.
    if (type == IR_I64 && has_mask(s, value, &mask) && mask <= UINT32_MAX &&
        a64_logical_immediate(mask, 4) != A64_NO_ENCODING)
        type = IR_I32;
    Virtual result = select_virtual(s, value);
    a64_make_form(s, result, a64_form(s, a64_arithmetic_opcode(logic->operation), type, a, b));
}

// ---- Shifts

// A narrow value is repeated until it fills 32 bits.
static void rotate(Selection *s, IrValue value) {
    const IrInstruction *rotation = &s->code[value];
    unsigned size = working_size(rotation->type);
    Virtual result = select_virtual(s, value), source = select_extended(s, rotation->a, false, 4);
    for (unsigned filled = width_of(s, value); filled < 32; filled *= 2)
        source = a64_make(s, NO_VIRTUAL, A64_ORR | a64_shifted(A64_LSL, filled), source, source);
    int64_t number;
    if (ssa_is_constant(s->ssa, rotation->b, &number)) {
        a64_make(s, result, a64_extract(size, -(uint64_t)number & (8 * size - 1)), source, source);
        return;
    }
    IrValue count = select_bare_count(s, rotation->b, rotation->type);
    IrValue opposite = select_opposite_count(s, count, width_of(s, value));
    Virtual amount = opposite != IR_NO_VALUE
                         ? select_virtual(s, select_bare_count(s, opposite, rotation->type))
                         : a64_make(s, NO_VIRTUAL, A64_SUB, ZERO_VIRTUAL, select_virtual(s, count));
    a64_make(s, result, A64_RORV | a64_width(size), source, amount);
}

void a64_select_shift(Selection *s, IrValue value) {
    static const uint32_t opcodes[] = {A64_LSLV, A64_LSRV, A64_ASRV};
    const IrInstruction *shift = &s->code[value];
    unsigned size = working_size(shift->type);
    if (shift->operation == IR_ROTATE) {
        rotate(s, value);
        return;
    }
    if (select_run(s, value))
        return;
    Virtual source = shift->operation == IR_SHL
                         ? select_virtual(s, shift->a)
                         : select_extended(s, shift->a, shift->operation == IR_SAR, size);
    IrValue count = select_bare_count(s, shift->b, shift->type);
    IrValue opposite = select_opposite_count(s, count, 8 * size);
    Virtual amount = opposite != IR_NO_VALUE && s->code[count].uses == 1
                         ? a64_make(s, NO_VIRTUAL, A64_SUB, ZERO_VIRTUAL,
                                    select_virtual(s, select_bare_count(s, opposite, shift->type)))
                         : select_virtual(s, count);
    a64_make(s, select_virtual(s, value), opcodes[shift->operation - IR_SHL] | a64_width(size),
             source, amount);
}

// ---- One operand

void a64_select_negate(Selection *s, IrValue value) {
    const IrInstruction *negation = &s->code[value];
    uint32_t width = a64_width_of(negation->type);
    IrValue operand = negation->a;
    Virtual result = select_virtual(s, value);
    if (negation->operation == IR_NOT && a64_folds(s, operand, IR_XOR) &&
        s->code[s->code[operand].b].operation != IR_CONSTANT) {
        A64Form form = a64_form(s, A64_EOR, negation->type, s->code[operand].a, s->code[operand].b);
        form.word ^= A64_EON ^ A64_EOR;
        a64_make_form(s, result, form);
    } else if (negation->operation == IR_NEG && a64_is_sole_test(s, operand)) {
        A64Condition condition = select_condition(s, operand);
        a64_make(s, result, A64_CSINV | width | a64_if(condition ^ 1), ZERO_VIRTUAL, ZERO_VIRTUAL);
    } else if (negation->operation == IR_NOT ||
               !a64_accumulate(s, result, A64_MSUB, IR_NO_VALUE, operand)) {
        a64_make(s, result, (negation->operation == IR_NEG ? A64_SUB : A64_ORN) | width,
                 ZERO_VIRTUAL, select_virtual(s, operand));
    }
}

void a64_select_swap_bytes(Selection *s, IrValue value) {
    IrType type = select_type(s, value);
    Virtual source = select_virtual(s, s->code[value].a);
    a64_make(s, select_virtual(s, value),
             type == IR_I16   ? A64_REV16
             : type == IR_I32 ? A64_REV32
                              : A64_REV64,
             source, NO_VIRTUAL);
}

static void count_ones(Selection *s, Virtual result, IrType type, Virtual source) {
    uint32_t both = a64_width_of(type) | a64_precision(size_of(type));
    const uint32_t words[] = {A64_FMOV_FROM_GENERAL | both, A64_V_CNT, A64_V_ADDV};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        source = a64_make(s, select_temporary(s, IR_F64), words[i], source, NO_VIRTUAL);
    a64_make(s, result, A64_FMOV_TO_GENERAL, source, NO_VIRTUAL);
}

void a64_select_count_bits(Selection *s, IrValue value) {
    const IrInstruction *count = &s->code[value];
    uint32_t width = a64_width_of(count->type);
    Virtual result = select_virtual(s, value), source = select_virtual(s, count->a);
    if (count->operation == IR_POPCOUNT) {
        count_ones(s, result, count->type, source);
        return;
    }
    if (count->operation == IR_CTZ)
        source = a64_make(s, NO_VIRTUAL, A64_RBIT | width, source, NO_VIRTUAL);
    a64_make(s, result, A64_CLZ | width, source, NO_VIRTUAL);
}
