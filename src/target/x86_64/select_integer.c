// Integer arithmetic of up to 64 bits. Narrow integers are worked on as 32 bits.
#include "target/x86_64/select.h"

// An instruction of the BMI extensions, which has three operands.
static void select_bmi(Selection *s, IrValue value, X86Opcode opcode, Operand first,
                       Operand second) {
    Virtual result = select_virtual(s, value);
    details_of(select_begin(s, opcode, working_size(select_type(s, value))))->vector_length = 16;
    select_add_result(s, result, 0);
    x86_add_source(s, 1, first);
    x86_add_source(s, 2, second);
}

// Puts second the operand that may be memory.
static void order_operands(const Selection *s, const IrInstruction *instruction, IrValue *left,
                           IrValue *right) {
    unsigned size = working_size(instruction->type);
    bool is_swapped = ir_operations[instruction->operation].traits & IR_COMMUTES &&
                      s->code[instruction->b].operation != IR_CONSTANT &&
                      (s->code[instruction->a].operation == IR_CONSTANT ||
                       (select_foldable_load(s, instruction->a, size) &&
                        !select_foldable_load(s, instruction->b, size)));
    *left = is_swapped ? instruction->b : instruction->a;
    *right = is_swapped ? instruction->a : instruction->b;
}

static void combine(Selection *s, IrValue value) {
    const IrInstruction *instruction = &s->code[value];
    unsigned size = working_size(instruction->type);
    IrValue left, right;
    order_operands(s, instruction, &left, &right);
    Operand source = x86_select_operand(s, right, size);
    if (instruction->type < IR_I32 && instruction->operation == IR_AND &&
        source.kind == X86_IMMEDIATE)
        source.value = (int64_t)ir_without_sign(instruction->type, source.value);
    x86_combine(s, select_virtual(s, value), x86_arithmetic_opcode(instruction->operation), size,
                select_virtual(s, left), source);
    if (instruction->operation != IR_SUB)
        x86_commute(s);
    if (s->facts[value].feeds_flags)
        select_newest(s)->traits |= TUNED_FEEDS_FLAGS;
    else if (instruction->operation == IR_ADD && source.kind != X86_MEMORY)
        select_newest(s)->traits |= MIR_TIE_IS_A_WISH;
}

// Whether lea would do more than add does.
static bool suits_lea(const Selection *s, const IrInstruction *instruction, Sum sum) {
    if (sum.scale != 0 || s->code[sum.base].operation == IR_SLOT_ADDRESS)
        return true;
    if (sum.index == IR_NO_VALUE)
        return sum.base != instruction->a;
    unsigned size = working_size(instruction->type);
    return sum.offset != 0 && !select_foldable_load(s, instruction->a, size) &&
           !select_foldable_load(s, instruction->b, size);
}

void x86_select_add_or_subtract(Selection *s, IrValue value) {
    const IrInstruction *instruction = &s->code[value];
    if (!s->facts[value].feeds_flags && x86_select_with_carry(s, value))
        return;
    if (instruction->operation == IR_ADD && !s->facts[value].feeds_flags) {
        Virtual result = select_virtual(s, value);
        if (s->mir->virtuals.items[result].recipe != 0)
            return;
        Sum sum = x86_select_split_sum(s, value);
        if (suits_lea(s, instruction, sum)) {
            x86_make(s, result, X86_LEA, working_size(instruction->type),
                     x86_select_sum_operand(s, sum));
            return;
        }
    }
    combine(s, value);
}

static Virtual zero_extend(Selection *s, Virtual result, IrValue value, IrType type) {
    IrValue whole = is_single_use(s, value, IR_TRUNCATE) ? s->code[value].a : value;
    const IrInstruction *shift = &s->code[whole];
    int64_t count;
    if ((is_single_use(s, whole, IR_SHR) || is_single_use(s, whole, IR_SAR)) &&
        shift->type <= IR_I64 && select_is_immediate(s, shift->b, &count) && count > 0 &&
        count % 8 == 0 && count / 8 + size_of(type) <= size_of(shift->type)) {
        IrValue load = select_foldable_load(s, shift->a, size_of(shift->type));
        if (load != IR_NO_VALUE && fits_int32((int32_t)s->code[load].c + count))
            return x86_select_load(
                s, result, type,
                x86_address(s, s->code[load].a, (int32_t)s->code[load].c + count / 8));
        if (type == IR_I8 && count == 8)
            return x86_make(s, result, TUNED_SECOND_BYTE, 4, pinned(select_virtual(s, shift->a)));
    }
    return x86_select_load(s, result, type, x86_select_stored(s, value, size_of(type)));
}

// A mask of the low 8, 16 or 32 bits is an extension, and one with only zeros above 32 bits needs
// no wide constant.
static bool mask_by_constant(Selection *s, IrValue value, uint64_t mask) {
    IrValue source = s->code[value].a;
    Virtual result = select_virtual(s, value);
    IrType type = mask == UINT8_MAX ? IR_I8 : mask == UINT16_MAX ? IR_I16 : IR_I32;
    if (type != IR_I32 || mask == UINT32_MAX)
        zero_extend(s, result, source, type);
    else if (mask <= UINT32_MAX && select_type(s, value) == IR_I64)
        x86_update(s, result, X86_AND_RM_I, 4, select_virtual(s, source), immediate((int32_t)mask));
    else
        return false;
    return true;
}

static bool mask_by_bmi(Selection *s, IrValue value, IrValue one, IrValue other) {
    unsigned size = working_size(select_type(s, value));
    const IrInstruction *part = &s->code[one];
    int64_t number;
    if (is_single_use(s, one, IR_NOT) && s->code[other].operation != IR_CONSTANT)
        select_bmi(s, value, X86_ANDN, pinned(select_virtual(s, part->a)),
                   x86_select_stored(s, other, size));
    else if (is_single_use(s, one, IR_ADD) && part->a == other &&
             select_is_immediate(s, part->b, &number) && number == -1)
        select_bmi(s, value, X86_BLSR, in_virtual(select_virtual(s, other)), (Operand){0});
    else if (s->features & X86_HAS_BMI2 && is_single_use(s, one, IR_ADD) &&
             is_one_bit(s, part->a) && select_is_immediate(s, part->b, &number) && number == -1)
        select_bmi(s, value, X86_BZHI, x86_select_stored(s, other, size),
                   pinned(select_virtual(s, s->code[part->a].b)));
    else
        return false;
    return true;
}

// One bit of a wide constant is set, cleared or flipped by its number.
static bool change_high_bit(Selection *s, IrValue value, uint64_t constant) {
    static const uint16_t opcodes[] = {X86_BTR_RM_I, X86_BTS_RM_I, X86_BTC_RM_I};
    const IrInstruction *instruction = &s->code[value];
    uint64_t bit = instruction->operation == IR_AND ? ~constant : constant;
    if (fits_int32((int64_t)constant) || !is_power_of_two(bit))
        return false;
    x86_update(s, select_virtual(s, value), opcodes[instruction->operation - IR_AND], 8,
               select_virtual(s, instruction->a), immediate(__builtin_ctzll(bit)));
    return true;
}

static bool change_chosen_bit(Selection *s, IrValue value, IrValue word, IrValue bit) {
    static const uint16_t opcodes[] = {X86_BTR_RM_R, X86_BTS_RM_R, X86_BTC_RM_R};
    const IrInstruction *instruction = &s->code[value];
    if (instruction->operation == IR_AND) {
        if (!is_single_use(s, bit, IR_NOT))
            return false;
        bit = s->code[bit].a;
    }
    if (!is_one_bit(s, bit))
        return false;
    Virtual number = select_virtual(s, select_bare_count(s, s->code[bit].b, instruction->type));
    x86_update(s, select_virtual(s, value), opcodes[instruction->operation - IR_AND],
               size_of(instruction->type), select_virtual(s, word), pinned(number));
    return true;
}

void x86_select_logic(Selection *s, IrValue value) {
    const IrInstruction *instruction = &s->code[value];
    bool is_mask = instruction->operation == IR_AND;
    int64_t number;
    if (ssa_is_constant(s->ssa, instruction->b, &number)) {
        if ((is_mask && mask_by_constant(s, value, ir_without_sign(instruction->type, number))) ||
            change_high_bit(s, value, number))
            return;
    } else if (change_chosen_bit(s, value, instruction->a, instruction->b) ||
               change_chosen_bit(s, value, instruction->b, instruction->a)) {
        return;
    } else if (is_mask && s->features & X86_HAS_BMI && instruction->type >= IR_I32 &&
               (mask_by_bmi(s, value, instruction->a, instruction->b) ||
                mask_by_bmi(s, value, instruction->b, instruction->a))) {
        return;
    }
    combine(s, value);
}

// ---- Multiplication and division

// base + index * (factor - 1)
static Virtual scale_and_add(Selection *s, Virtual result, unsigned size, Virtual base,
                             Virtual index, uint64_t factor) {
    Operand sum = {X86_MEMORY, __builtin_ctzll(factor - 1), .base = base, .index = index};
    return x86_make(s, result, X86_LEA, size, sum);
}

static Virtual shift_left(Selection *s, Virtual result, unsigned size, Virtual source,
                          unsigned count) {
    result = x86_update(s, result, X86_SHL_RM_I, size, source, immediate(count));
    if (count >= 1 && count <= 3)
        select_newest(s)->traits |= MIR_TIE_IS_A_WISH;
    return result;
}

// Two simple instructions are quicker than a multiplication.
static bool multiply_in_two_steps(Selection *s, Virtual result, unsigned size, IrValue source,
                                  uint64_t factor) {
    for (uint64_t first = 3; first <= 9; first = 2 * first - 1) {
        uint64_t rest = factor / first;
        bool divides = factor % first == 0 && (suits_one_lea(rest) || is_power_of_two(rest));
        if (!divides && ((factor - 1) % first != 0 || !suits_one_lea((factor - 1) / first + 1)))
            continue;
        Virtual x = select_virtual(s, source);
        Virtual part = scale_and_add(s, NO_VIRTUAL, size, x, x, first);
        if (!divides)
            scale_and_add(s, result, size, x, part, (factor - 1) / first + 1);
        else if (suits_one_lea(rest))
            scale_and_add(s, result, size, part, part, rest);
        else
            shift_left(s, result, size, part, __builtin_ctzll(rest));
        return true;
    }
    bool adds = is_power_of_two(factor - 1);
    if (!adds && !is_power_of_two(factor + 1))
        return false;
    Virtual x = select_virtual(s, source);
    Virtual part =
        shift_left(s, NO_VIRTUAL, size, x, __builtin_ctzll(adds ? factor - 1 : factor + 1));
    x86_combine(s, result, adds ? X86_ADD_RM_R : X86_SUB_RM_R, size, part, in_virtual(x));
    return true;
}

static void multiply_by_number(Selection *s, IrValue value, IrValue source, int64_t factor) {
    unsigned size = working_size(select_type(s, value));
    Virtual result = select_virtual(s, value);
    bool is_free = factor > 2 && !s->facts[value].feeds_flags;
    if (is_free && suits_one_lea(factor)) {
        Virtual x = select_virtual(s, source);
        scale_and_add(s, result, size, x, x, factor);
    } else if (!is_free || select_favours_size(s) ||
               !multiply_in_two_steps(s, result, size, source, factor)) {
        x86_make(s, result, X86_IMUL_R_RM_I, size, x86_select_stored(s, source, size));
        x86_add_source(s, 2, immediate(factor));
    }
}

void x86_select_multiply(Selection *s, IrValue value) {
    const IrInstruction *product = &s->code[value];
    unsigned size = working_size(product->type);
    if (s->facts[value].twin != IR_NO_VALUE) {
        x86_select_with_twin(s, value);
        return;
    }
    IrValue left, right;
    int64_t factor;
    order_operands(s, product, &left, &right);
    if (select_is_immediate(s, right, &factor)) {
        multiply_by_number(s, value, left, factor);
    } else {
        Operand source = x86_select_stored(s, right, size);
        x86_update(s, select_virtual(s, value), X86_IMUL_R_RM, size, select_virtual(s, left),
                   source);
        x86_commute(s);
    }
    if (s->facts[value].feeds_flags)
        select_newest(s)->traits |= TUNED_FEEDS_FLAGS;
}

// A division, or a multiplication with its high half. The first of two twins defines both.
void x86_select_with_twin(Selection *s, IrValue value) {
    const IrInstruction *instruction = &s->code[value];
    IrValue twin = s->facts[value].twin;
    Virtual other = twin != IR_NO_VALUE ? select_virtual(s, twin) : select_temporary(s, IR_I64);
    if (twin != IR_NO_VALUE && s->facts[twin].order < s->facts[value].order)
        return;
    IrOperation operation = s->code[instruction->operation == IR_MUL ? twin : value].operation;
    bool is_division = operation <= IR_UREM;
    bool is_high = instruction->operation >= IR_SREM;
    unsigned size = size_of(instruction->type);
    // A constant factor is the better one to lose.
    bool is_swapped = !is_division && s->code[instruction->b].operation == IR_CONSTANT;
    Virtual left = select_virtual(s, is_swapped ? instruction->b : instruction->a);
    Operand right = x86_select_stored(s, is_swapped ? instruction->a : instruction->b, size);
    Virtual own = select_virtual(s, value);
    MirInstruction *added = select_begin(s,
                                         is_division                 ? TUNED_DIVIDE
                                         : operation == IR_SMUL_HIGH ? X86_IMUL
                                                                     : X86_MUL,
                                         size);
    if (is_division) {
        added->traits = MIR_CLOBBERS_EARLY;
        added->clobbers = ONLY(X86_RAX) | ONLY(X86_RDX);
        details_of(added)->immediate = operation == IR_SDIV || operation == IR_SREM;
    }
    select_add_fixed(s, is_high ? other : own, MIR_DEFINES, X86_RAX);
    select_add_fixed(s, is_high ? own : other, MIR_DEFINES, X86_RDX);
    select_add_fixed(s, left, MIR_USE, X86_RAX);
    x86_add_source(s, 0, right);
}

// ---- Shifts

typedef enum { SHIFT_LEFT, SHIFT_RIGHT, SHIFT_SIGNED, ROTATE_LEFT, ROTATE_RIGHT } ShiftKind;

static const struct {
    uint16_t by_number, by_cl, by_any;
} shifts[] = {
    [SHIFT_LEFT] = {X86_SHL_RM_I, X86_SHL_RM_CL, X86_SHLX},
    [SHIFT_RIGHT] = {X86_SHR_RM_I, X86_SHR_RM_CL, X86_SHRX},
    [SHIFT_SIGNED] = {X86_SAR_RM_I, X86_SAR_RM_CL, X86_SARX},
    [ROTATE_LEFT] = {X86_ROL_RM_I, X86_ROL_RM_CL, 0},
    [ROTATE_RIGHT] = {0, X86_ROR_RM_CL, 0},
};

static void shift_by_register(Selection *s, IrValue value, ShiftKind kind, unsigned size,
                              Virtual source) {
    const IrInstruction *shift = &s->code[value];
    IrValue count = select_bare_count(s, shift->b, shift->type);
    IrValue opposite = select_opposite_count(s, count, 8 * size);
    Virtual amount;
    if (opposite != IR_NO_VALUE && (kind == ROTATE_LEFT || s->code[count].uses == 1)) {
        amount = select_virtual(s, select_bare_count(s, opposite, shift->type));
        if (kind == ROTATE_LEFT)
            kind = ROTATE_RIGHT;
        else
            amount = x86_update(s, NO_VIRTUAL, X86_NEG, 4, amount, (Operand){0});
    } else {
        amount = select_virtual(s, count);
    }
    if (s->features & X86_HAS_BMI2 && shifts[kind].by_any != 0) {
        select_bmi(s, value, shifts[kind].by_any, in_virtual(source), pinned(amount));
        return;
    }
    x86_update(s, select_virtual(s, value), shifts[kind].by_cl, size, source, (Operand){0});
    select_add(s, (MirOperand){amount, MIR_USE, X86_RCX, 0, 1});
}

void x86_select_shift(Selection *s, IrValue value) {
    const IrInstruction *shift = &s->code[value];
    ShiftKind kind = shift->operation == IR_ROTATE ? ROTATE_LEFT : shift->operation - IR_SHL;
    unsigned size = kind == ROTATE_LEFT ? size_of(shift->type) : working_size(shift->type);
    Virtual source = kind == SHIFT_RIGHT || kind == SHIFT_SIGNED
                         ? select_extended(s, shift->a, kind == SHIFT_SIGNED, size)
                         : select_virtual(s, shift->a);
    int64_t count;
    if (!ssa_is_constant(s->ssa, shift->b, &count)) {
        shift_by_register(s, value, kind, size, source);
        return;
    }
    count &= 8 * size - 1;
    if (kind == SHIFT_LEFT)
        shift_left(s, select_virtual(s, value), size, source, count);
    else if (kind == ROTATE_LEFT && size >= 4 && s->features & X86_HAS_BMI2)
        select_bmi(s, value, X86_RORX, in_virtual(source), immediate(-count & (8 * size - 1)));
    else
        x86_update(s, select_virtual(s, value), shifts[kind].by_number, size, source,
                   immediate(count));
}

// ---- One operand

static void update_alone(Selection *s, IrValue value, X86Opcode opcode, unsigned size,
                         Operand right) {
    Virtual source = select_virtual(s, s->code[value].a);
    x86_update(s, select_virtual(s, value), opcode, size, source, right);
}

void x86_select_negate(Selection *s, IrValue value) {
    update_alone(s, value, s->code[value].operation == IR_NEG ? X86_NEG : X86_NOT,
                 working_size(select_type(s, value)), (Operand){0});
}

void x86_select_swap_bytes(Selection *s, IrValue value) {
    unsigned size = size_of(select_type(s, value));
    IrValue source = s->code[value].a;
    if (size == 2)
        update_alone(s, value, X86_ROL_RM_I, 2, immediate(8));
    else if (s->features & X86_HAS_MOVBE && select_foldable_load(s, source, size))
        x86_make(s, select_virtual(s, value), X86_MOVBE_LOAD, size,
                 x86_select_stored(s, source, size));
    else
        update_alone(s, value, X86_BSWAP, size, (Operand){0});
}

// An older processor takes tzcnt for bsf.
void x86_select_count_bits(Selection *s, IrValue value) {
    const IrInstruction *count = &s->code[value];
    unsigned size = size_of(count->type);
    if (count->operation == IR_POPCOUNT && !(s->features & X86_HAS_POPCNT)) {
        select_delegate(s, value);
        return;
    }
    X86Opcode opcode = count->operation == IR_POPCOUNT ? X86_POPCNT
                       : count->operation == IR_CTZ    ? X86_TZCNT
                       : s->features & X86_HAS_LZCNT   ? X86_LZCNT
                                                       : X86_BSR;
    Virtual result = select_virtual(s, value);
    Virtual found = x86_make(s, opcode == X86_BSR ? NO_VIRTUAL : result, opcode, size,
                             x86_select_stored(s, count->a, size));
    select_newest(s)->traits |= TUNED_MERGES;
    if (opcode == X86_BSR)
        x86_update(s, result, X86_XOR_RM_I, 4, found, immediate(8 * size - 1));
}

Virtual x86_extension(Selection *s, Virtual result, IrValue value, bool is_signed, unsigned size) {
    IrType from = select_type(s, value);
    if (!is_signed)
        return zero_extend(s, result, value, from);
    return x86_make(s, result, x86_extension_opcode(true, from), size,
                    x86_select_stored(s, value, size_of(from)));
}

void x86_select_extend(Selection *s, IrValue value) {
    const IrInstruction *extension = &s->code[value];
    bool is_signed = extension->operation == IR_SEXT;
    IrValue source = extension->a;
    while (is_signed && is_single_use(s, source, IR_SEXT))
        source = s->code[source].a;
    x86_extension(s, select_virtual(s, value), source, is_signed, working_size(extension->type));
}
