// Conditions, and the branches and choices that act on them. Flags do not last, so a
// comparison is made again for each of its users.
#include "target/x86_64/select.h"

// Arithmetic leaves the right flags for the sign and for zero, so those are asked for if they do.
static unsigned compare_with_number(Selection *s, IrValue value, int64_t number,
                                    X86Condition condition) {
    unsigned size = size_of(select_type(s, value));
    if (number == -1 && (condition == X86_CC_G || condition == X86_CC_LE)) {
        number = 0;
        condition = condition == X86_CC_G ? X86_CC_GE : X86_CC_L;
    }
    if (number > 0 && number != INT8_MAX && number != INT16_MAX && number != INT32_MAX &&
        (condition | 1) == X86_CC_A) {
        number++;
        condition = condition == X86_CC_A ? X86_CC_AE : X86_CC_B;
    }
    if (number == 0 && (condition == X86_CC_L || condition == X86_CC_GE))
        condition = condition == X86_CC_L ? X86_CC_S : X86_CC_NS;
    if (number == 0 && suits_any_arithmetic(condition) &&
        x86_select_takes_flags_of_update(s, value))
        return condition;
    x86_effect(s, X86_CMP_RM_I, size, x86_select_stored(s, value, size), immediate(number));
    return select_compared(s, condition);
}

static unsigned compare_integers(Selection *s, const IrInstruction *comparison) {
    IrOperation operation = comparison->operation;
    IrValue left = comparison->a, right = comparison->b;
    // Only "below" and its opposite are one flag, which is quicker to read and can be added.
    if ((operation == IR_UGT || operation == IR_ULE) && s->code[right].operation != IR_CONSTANT) {
        operation -= IR_UGT - IR_ULT;
        left = comparison->b;
        right = comparison->a;
    }
    if ((operation == IR_ULT || operation == IR_UGE) &&
        select_take_carry(s, comparison, left, right))
        return x86_comparison_condition(operation);
    const IrInstruction *extension = &s->code[left];
    int64_t number;
    if (select_is_immediate(s, right, &number)) {
        if (select_is_worth_skipping(s, left))
            left = before_extension(s->code, left, &number);
        if (&s->code[left] != extension)
            operation = unextended_comparison(operation, extension);
        return compare_with_number(s, left, number, x86_comparison_condition(operation));
    }
    if (select_is_immediate(s, left, &number))
        return compare_with_number(s, right, number,
                                   x86_comparison_condition(ir_mirrored(operation)));
    if (select_is_worth_skipping(s, left) && is_single_use(s, right, extension->operation) &&
        select_type(s, extension->a) == select_type(s, s->code[right].a)) {
        operation = unextended_comparison(operation, extension);
        left = extension->a;
        right = s->code[right].a;
    }
    unsigned size = size_of(select_type(s, left));
    Operand second = x86_select_stored(s, right, size);
    Operand first = second.kind == X86_MEMORY ? pinned(select_virtual(s, left))
                                              : x86_select_stored(s, left, size);
    x86_effect(s, second.kind == X86_MEMORY ? X86_CMP_R_RM : X86_CMP_RM_R, size, first, second);
    if (first.kind == X86_REGISTER && second.kind == X86_REGISTER)
        LAST(&s->mir->operands).role |= MIR_MAY_BE_IN_SLOT; // the emitter picks the form
    return select_compared(s, x86_comparison_condition(operation));
}

// ---- Tests of bits

static unsigned test_one_bit(Selection *s, IrValue word, IrValue count) {
    IrType type = select_type(s, word);
    Virtual number = select_virtual(s, select_bare_count(s, count, type));
    x86_effect(s, X86_BT_RM_R, size_of(type), pinned(select_virtual(s, word)), pinned(number));
    return select_compared(s, X86_CC_B);
}

static unsigned test_by_mask(Selection *s, IrValue value, uint64_t mask) {
    // Bits that an extension leaves as they are can be tested before it.
    while ((select_is_worth_skipping(s, value) &&
            mask >> 8 * size_of(select_type(s, s->code[value].a)) == 0) ||
           (is_single_use(s, value, IR_TRUNCATE) && select_type(s, s->code[value].a) <= IR_I64))
        value = s->code[value].a;
    if (mask == 1 && (is_variable_shift(s, value, IR_SHR) || is_variable_shift(s, value, IR_SAR)))
        return test_one_bit(s, s->code[value].a, s->code[value].b);
    unsigned size = size_of(select_type(s, value));
    Operand operand = x86_select_stored(s, value, size);
    unsigned skipped = mask == 0 ? 0 : __builtin_ctzll(mask) / 8;
    if (operand.kind == X86_MEMORY && mask >> 8 * skipped <= UINT8_MAX &&
        fits_int32(operand.value + skipped)) {
        operand.value += skipped;
        mask >>= 8 * skipped;
    }
    if (mask <= UINT8_MAX) {
        x86_effect(s, X86_TEST_RM_I, 1, operand, immediate((int8_t)mask));
    } else if (mask <= UINT32_MAX || fits_int32((int64_t)mask)) {
        size = operand.kind == X86_MEMORY && size == 2 ? 2 : mask <= UINT32_MAX ? 4 : 8;
        x86_effect(s, X86_TEST_RM_I, size, operand,
                   immediate(size == 2 ? (int16_t)mask : (int32_t)mask));
    } else if (is_power_of_two(mask)) {
        x86_effect(s, X86_BT_RM_I, 8, operand, immediate(__builtin_ctzll(mask)));
        return select_compared(s, X86_CC_B);
    } else {
        x86_effect(s, X86_TEST_RM_R, 8, operand, pinned(select_number(s, IR_I64, (int64_t)mask)));
    }
    return select_compared(s, X86_CC_NE);
}

static unsigned test_bits(Selection *s, const IrInstruction *conjunction) {
    IrValue left = conjunction->a, right = conjunction->b;
    unsigned size = size_of(conjunction->type);
    int64_t mask;
    if (is_one_bit(s, left))
        return test_one_bit(s, right, s->code[left].b);
    if (is_one_bit(s, right))
        return test_one_bit(s, left, s->code[right].b);
    if (ssa_is_constant(s->ssa, right, &mask))
        return test_by_mask(s, left, ir_without_sign(conjunction->type, mask));
    bool is_swapped = select_foldable_load(s, right, size);
    Operand first = x86_select_stored(s, is_swapped ? right : left, size);
    x86_effect(s, X86_TEST_RM_R, size, first, pinned(select_virtual(s, is_swapped ? left : right)));
    return select_compared(s, X86_CC_NE);
}

// ---- Overflow

static unsigned test_overflow(Selection *s, const IrInstruction *test) {
    static const uint8_t operations[] = {IR_ADD, IR_SUB, IR_MUL};
    IrOperation operation = operations[(test->operation - IR_SADD_OVERFLOWS) / 2];
    bool is_signed = (test->operation - IR_SADD_OVERFLOWS) % 2 == 0;
    unsigned size = size_of(select_type(s, test->a));
    X86Condition condition = is_signed ? X86_CC_O : X86_CC_B;
    if (test->operation != IR_UMUL_OVERFLOWS &&
        select_take_flags(s, test, operation, test->a, test->b))
        return condition;
    Virtual left = select_virtual(s, test->a);
    if (operation != IR_MUL) {
        x86_combine(s, NO_VIRTUAL, x86_arithmetic_opcode(operation), size, left,
                    x86_select_operand(s, test->b, size));
    } else if (is_signed) {
        x86_update(s, NO_VIRTUAL, X86_IMUL_R_RM, size, left, x86_select_stored(s, test->b, size));
    } else {
        x86_effect(s, X86_MUL, size, x86_select_stored(s, test->b, size), (Operand){0});
        select_add_fixed(s, left, MIR_USE, X86_RAX);
        select_newest(s)->clobbers = ONLY(X86_RAX) | ONLY(X86_RDX);
    }
    select_newest(s)->traits |= TUNED_FEEDS_FLAGS;
    return condition;
}

// ---- Conditions

// Whether `value` compares types that the flags are set for here.
static bool is_comparison(const Selection *s, IrValue value) {
    const IrInstruction *test = &s->code[value];
    return select_is_scalar_test(s, value) ||
           (ir_is_test(test->operation) && select_type(s, test->a) == IR_F80 &&
            x87_compares_here(s, value));
}

unsigned x86_test_value(Selection *s, IrValue value) {
    const IrInstruction *instruction = &s->code[value];
    if (is_comparison(s, value))
        return instruction->operation <= IR_ULE         ? compare_integers(s, instruction)
               : instruction->operation <= IR_UNORDERED ? x86_select_compare_floats(s, instruction)
                                                        : test_overflow(s, instruction);
    if (is_single_use(s, value, IR_AND))
        return test_bits(s, instruction);
    return compare_with_number(s, value, 0, X86_CC_NE);
}

static Virtual set_if(Selection *s, Virtual result, unsigned condition, unsigned traits) {
    result = x86_make(s, result, TUNED_SET, 1, (Operand){0});
    select_newest(s)->traits |= traits;
    details_of(select_newest(s))->condition = condition;
    return result;
}

// Leaves the truth of a condition in a register.
static Virtual read_flags(Selection *s, Virtual result, unsigned condition) {
    if (condition < FLOATS_EQUAL)
        return set_if(s, result, condition, TUNED_READS_FLAGS);
    bool is_equal = condition == FLOATS_EQUAL;
    Virtual zero = set_if(s, NO_VIRTUAL, is_equal ? X86_CC_E : X86_CC_NE, 0);
    Virtual parity = set_if(s, NO_VIRTUAL, is_equal ? X86_CC_NP : X86_CC_P, TUNED_READS_FLAGS);
    return x86_combine(s, result, is_equal ? X86_AND_RM_R : X86_OR_RM_R, 4, zero,
                       in_virtual(parity));
}

void x86_select_truth(Selection *s, IrValue value) {
    read_flags(s, select_virtual(s, value), select_condition(s, value));
}

// The unsigned comparison whose truth `value` is, if nothing else uses either; or IR_NO_VALUE.
static IrValue sole_unsigned_test(const Selection *s, IrValue value) {
    while (is_single_use(s, value, IR_ZEXT) || is_single_use(s, value, IR_SEXT))
        value = s->code[value].a;
    const IrInstruction *test = &s->code[value];
    bool is_unsigned = (test->operation >= IR_ULT && test->operation <= IR_ULE) ||
                       test->operation == IR_UADD_OVERFLOWS || test->operation == IR_USUB_OVERFLOWS;
    return is_unsigned && test->uses == 1 && is_comparison(s, value) &&
                   ssa_block_of(s->ssa, value) == s->block
               ? value
               : IR_NO_VALUE;
}

bool x86_select_with_carry(Selection *s, IrValue value) {
    const IrInstruction *sum = &s->code[value];
    bool adds = sum->operation == IR_ADD;
    IrValue other = sum->a, test = sole_unsigned_test(s, sum->b);
    if (test == IR_NO_VALUE && adds) {
        other = sum->b;
        test = sole_unsigned_test(s, sum->a);
    }
    if (test == IR_NO_VALUE)
        return false;
    unsigned size = working_size(sum->type);
    Virtual result = select_virtual(s, value), left = select_virtual(s, other);
    unsigned condition = select_condition(s, test);
    if ((condition | 1) != X86_CC_AE) {
        x86_combine(s, result, x86_arithmetic_opcode(sum->operation), size, left,
                    in_virtual(read_flags(s, NO_VIRTUAL, condition)));
        return true;
    }
    bool is_carry = condition == X86_CC_B;
    x86_update(s, result, adds == is_carry ? X86_ADC_RM_I : X86_SBB_RM_I, size, left,
               immediate(is_carry ? 0 : -1));
    select_newest(s)->traits |= TUNED_READS_FLAGS;
    return true;
}

void x86_select_choice(Selection *s, IrValue value) {
    const IrInstruction *choice = &s->code[value];
    if (x86_select_float_choice(s, value))
        return;
    unsigned condition = select_condition(s, choice->a);
    if (condition >= FLOATS_EQUAL) {
        x86_effect(s, X86_CMP_RM_I, 4, in_virtual(read_flags(s, NO_VIRTUAL, condition)),
                   immediate(0));
        condition = select_compared(s, X86_CC_NE);
    }
    // The register that is overwritten had better be one that dies here.
    bool is_swapped = s->code[choice->c].operation != IR_PHI &&
                      (s->code[choice->b].operation == IR_PHI ||
                       (s->code[choice->c].uses > 1 && s->code[choice->b].uses == 1));
    Virtual kept = select_virtual(s, is_swapped ? choice->b : choice->c);
    Virtual moved = select_virtual(s, is_swapped ? choice->c : choice->b);
    x86_update(s, select_virtual(s, value), TUNED_CHOOSE, working_size(choice->type), kept,
               choice->type <= IR_I64 ? in_virtual(moved) : pinned(moved));
    select_newest(s)->traits |= TUNED_READS_FLAGS | MIR_TIE_IS_A_WISH;
    details_of(select_newest(s))->condition = condition ^ is_swapped;
}

// ---- Leaving a block

void x86_select_branch(Selection *s, IrValue value) {
    unsigned condition = select_condition(s, s->code[value].a);
    MirInstruction *branch = select_begin(s, TUNED_BRANCH, 0);
    branch->traits = TUNED_READS_FLAGS;
    details_of(branch)->condition = condition;
}

void x86_select_indirect_jump(Selection *s, IrValue value) {
    x86_effect(s, X86_JMP_RM, 8, x86_select_stored(s, s->code[value].a, 8), (Operand){0});
}
