// Conditions, and the branches, switches and choices that act on them. Flags do not last, so a
// comparison is made again for each of its users.
#include "target/x86_64/select.h"

// How far back a test for overflow looks for the arithmetic whose flags it can read.
enum { OVERFLOW_REACH = 6 };

unsigned select_compared(Selection *s, unsigned condition) {
    MirInstruction *comparison = select_newest(s);
    comparison->traits |= TUNED_COMPARES | TUNED_FEEDS_FLAGS;
    details_of(comparison)->condition = condition;
    return condition;
}

// The condition that holds of the same two operands the other way round.
static X86Condition mirrored(X86Condition condition) {
    static const uint8_t mirrors[] = {
        [X86_CC_E] = X86_CC_E,  [X86_CC_NE] = X86_CC_NE, [X86_CC_B] = X86_CC_A,
        [X86_CC_A] = X86_CC_B,  [X86_CC_BE] = X86_CC_AE, [X86_CC_AE] = X86_CC_BE,
        [X86_CC_L] = X86_CC_G,  [X86_CC_G] = X86_CC_L,   [X86_CC_LE] = X86_CC_GE,
        [X86_CC_GE] = X86_CC_LE};
    return mirrors[condition];
}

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
    if (number == 0 && suits_any_arithmetic(condition) && select_takes_flags_of_update(s, value))
        return condition;
    select_effect(s, X86_CMP_RM_I, size, select_stored(s, value, size), immediate(number));
    return select_compared(s, condition);
}

// Whether an extension is better not made: that takes an instruction, or keeps a load from folding.
static bool is_worth_skipping(const Selection *s, IrValue value) {
    const IrInstruction *extension = &s->code[value];
    return (is_single_use(s, value, IR_SEXT) || is_single_use(s, value, IR_ZEXT)) &&
           (select_holder(s, value) == value || select_foldable_load(s, extension->a, 1));
}

// Whether `value` is a step of the condition that `user` asks for, and so gets no code of its own.
static bool feeds_only(const Selection *s, IrValue value, IrValue user) {
    const IrInstruction *passed = &s->code[value];
    bool is_test = passed->operation >= IR_EQ && passed->operation <= IR_UMUL_OVERFLOWS;
    bool converts = passed->operation >= IR_SEXT && passed->operation <= IR_TRUNCATE;
    return passed->uses == 1 && s->facts[value].reg == NO_VIRTUAL &&
           (is_test || (converts && s->facts[passed->a].bits == 1)) &&
           (s->code[user].a == value ||
            (s->code[user].operation <= IR_SUB && s->code[user].b == value));
}

// Has the flags of the arithmetic on `left` and `right` kept for `test`, if only stores of its
// result and the steps of the condition lie between that and the value that is being selected.
static bool take_flags(Selection *s, const IrInstruction *test, IrOperation operation, IrValue left,
                       IrValue right) {
    IrValue stored = IR_NO_VALUE, user = s->value, value = s->value;
    for (unsigned i = 0; i < OVERFLOW_REACH; i++) {
        value = ssa_links(s->ssa, value)->previous;
        const IrInstruction *passed = &s->code[value];
        if (passed->operation == operation && passed->a == left && passed->b == right) {
            if ((stored != IR_NO_VALUE && stored != value) || s->facts[value].twin != IR_NO_VALUE ||
                s->code[left].operation <= IR_SYMBOL_ADDRESS || passed->type < IR_I32)
                return false;
            s->facts[value].feeds_flags = true;
            select_virtual(s, value);
            return true;
        }
        if (passed->operation == IR_STORE && stored == IR_NO_VALUE)
            stored = passed->b;
        else if (&s->code[user] != test && feeds_only(s, value, user))
            user = value;
        else
            return false;
    }
    return false;
}

// A sum is less than one of its terms just if it carried.
static bool take_carry(Selection *s, const IrInstruction *test, IrValue sum, IrValue term) {
    const IrInstruction *terms = &s->code[sum];
    return terms->operation == IR_ADD && (terms->a == term || terms->b == term) &&
           take_flags(s, test, IR_ADD, terms->a, terms->b);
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
    if ((operation == IR_ULT || operation == IR_UGE) && take_carry(s, comparison, left, right))
        return quick_comparison_condition(operation);
    const IrInstruction *extension = &s->code[left];
    int64_t number;
    if (select_is_immediate(s, right, &number)) {
        if (is_worth_skipping(s, left))
            left = quick_before_extension(s->code, left, &number);
        if (&s->code[left] != extension)
            operation = quick_unextended_comparison(operation, extension);
        return compare_with_number(s, left, number, quick_comparison_condition(operation));
    }
    if (select_is_immediate(s, left, &number))
        return compare_with_number(s, right, number,
                                   mirrored(quick_comparison_condition(operation)));
    if (is_worth_skipping(s, left) && is_single_use(s, right, extension->operation) &&
        select_type(s, extension->a) == select_type(s, s->code[right].a)) {
        operation = quick_unextended_comparison(operation, extension);
        left = extension->a;
        right = s->code[right].a;
    }
    unsigned size = size_of(select_type(s, left));
    Operand second = select_stored(s, right, size);
    Operand first =
        second.kind == X86_MEMORY ? pinned(select_virtual(s, left)) : select_stored(s, left, size);
    select_effect(s, second.kind == X86_MEMORY ? X86_CMP_R_RM : X86_CMP_RM_R, size, first, second);
    if (first.kind == X86_REGISTER && second.kind == X86_REGISTER)
        LAST(&s->mir->operands).role |= MIR_MAY_BE_IN_SLOT; // the emitter picks the form
    return select_compared(s, quick_comparison_condition(operation));
}

// ---- Tests of bits

static unsigned test_one_bit(Selection *s, IrValue word, IrValue count) {
    IrType type = select_type(s, word);
    Virtual number = select_virtual(s, select_bare_count(s, count, type));
    select_effect(s, X86_BT_RM_R, size_of(type), pinned(select_virtual(s, word)), pinned(number));
    return select_compared(s, X86_CC_B);
}

static unsigned test_by_mask(Selection *s, IrValue value, uint64_t mask) {
    // Bits that an extension leaves as they are can be tested before it.
    while ((is_worth_skipping(s, value) &&
            mask >> 8 * size_of(select_type(s, s->code[value].a)) == 0) ||
           (is_single_use(s, value, IR_TRUNCATE) && select_type(s, s->code[value].a) <= IR_I64))
        value = s->code[value].a;
    if (mask == 1 && (is_variable_shift(s, value, IR_SHR) || is_variable_shift(s, value, IR_SAR)))
        return test_one_bit(s, s->code[value].a, s->code[value].b);
    unsigned size = size_of(select_type(s, value));
    Operand operand = select_stored(s, value, size);
    unsigned skipped = mask == 0 ? 0 : __builtin_ctzll(mask) / 8;
    if (operand.kind == X86_MEMORY && mask >> 8 * skipped <= UINT8_MAX &&
        fits_int32(operand.value + skipped)) {
        operand.value += skipped;
        mask >>= 8 * skipped;
    }
    if (mask <= UINT8_MAX) {
        select_effect(s, X86_TEST_RM_I, 1, operand, immediate((int8_t)mask));
    } else if (mask <= UINT32_MAX || fits_int32((int64_t)mask)) {
        size = operand.kind == X86_MEMORY && size == 2 ? 2 : mask <= UINT32_MAX ? 4 : 8;
        select_effect(s, X86_TEST_RM_I, size, operand,
                      immediate(size == 2 ? (int16_t)mask : (int32_t)mask));
    } else if (is_power_of_two(mask)) {
        select_effect(s, X86_BT_RM_I, 8, operand, immediate(__builtin_ctzll(mask)));
        return select_compared(s, X86_CC_B);
    } else {
        select_effect(s, X86_TEST_RM_R, 8, operand,
                      pinned(select_number(s, IR_I64, (int64_t)mask)));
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
        return test_by_mask(s, left, zero_extended(conjunction->type, mask));
    bool is_swapped = select_foldable_load(s, right, size);
    Operand first = select_stored(s, is_swapped ? right : left, size);
    select_effect(s, X86_TEST_RM_R, size, first,
                  pinned(select_virtual(s, is_swapped ? left : right)));
    return select_compared(s, X86_CC_NE);
}

// ---- Overflow

static unsigned test_overflow(Selection *s, const IrInstruction *test) {
    static const uint8_t operations[] = {IR_ADD, IR_SUB, IR_MUL};
    IrOperation operation = operations[(test->operation - IR_SADD_OVERFLOWS) / 2];
    bool is_signed = (test->operation - IR_SADD_OVERFLOWS) % 2 == 0;
    unsigned size = size_of(select_type(s, test->a));
    X86Condition condition = is_signed ? X86_CC_O : X86_CC_B;
    if (test->operation != IR_UMUL_OVERFLOWS && take_flags(s, test, operation, test->a, test->b))
        return condition;
    Virtual left = select_virtual(s, test->a);
    if (operation != IR_MUL) {
        select_combine(s, NO_VIRTUAL, quick_arithmetic_opcode(operation), size, left,
                       select_operand(s, test->b, size));
    } else if (is_signed) {
        select_update(s, NO_VIRTUAL, X86_IMUL_R_RM, size, left, select_stored(s, test->b, size));
    } else {
        select_effect(s, X86_MUL, size, select_stored(s, test->b, size), (Operand){0});
        select_add_fixed(s, left, MIR_USE, X86_RAX);
        select_newest(s)->clobbers = ONLY(X86_RAX) | ONLY(X86_RDX);
    }
    select_newest(s)->traits |= TUNED_FEEDS_FLAGS;
    return condition;
}

// ---- Conditions

// Whether `value` compares types that the flags are set for here.
static bool is_comparison(const Selection *s, IrValue value) {
    const IrInstruction *instruction = &s->code[value];
    if (instruction->operation < IR_EQ || instruction->operation > IR_UMUL_OVERFLOWS)
        return false;
    IrType type = select_type(s, instruction->a);
    return type <= IR_I64 || type == IR_F32 || type == IR_F64 ||
           (type == IR_F80 && select_x87_compares_here(s, value));
}

// What `value` is zero or not zero together with; or, with `*is_inverted` flipped, in turn with.
static IrValue same_truth(const Selection *s, IrValue value, bool *is_inverted) {
    const IrInstruction *instruction = &s->code[value];
    int64_t number;
    switch (instruction->operation) {
    case IR_SEXT ... IR_ZEXT:
        return is_worth_skipping(s, value) || s->facts[instruction->a].bits == 1 ||
                       is_single_use(s, instruction->a, IR_AND)
                   ? instruction->a
                   : value;
    case IR_TRUNCATE:
        return s->facts[instruction->a].bits == 1 ? instruction->a : value;
    case IR_EQ ... IR_NE:
        if (!select_is_immediate(s, instruction->b, &number) || number != 0)
            return value;
        *is_inverted ^= instruction->operation == IR_EQ;
        return instruction->a;
    default:
        return value;
    }
}

static unsigned test_value(Selection *s, IrValue value) {
    const IrInstruction *instruction = &s->code[value];
    if (is_comparison(s, value))
        return instruction->operation <= IR_ULE         ? compare_integers(s, instruction)
               : instruction->operation <= IR_UNORDERED ? select_compare_floats(s, instruction)
                                                        : test_overflow(s, instruction);
    if (is_single_use(s, value, IR_AND))
        return test_bits(s, instruction);
    return compare_with_number(s, value, 0, X86_CC_NE);
}

// Loads are folded only into what is selected once.
unsigned select_condition(Selection *s, IrValue value) {
    uint32_t last_write = s->last_write;
    bool is_inverted = false;
    for (IrValue last = IR_NO_VALUE; value != last;) {
        if (s->code[value].uses > 1)
            s->last_write = UINT32_MAX;
        last = value;
        value = same_truth(s, value, &is_inverted);
    }
    unsigned condition = test_value(s, value) ^ is_inverted;
    s->last_write = last_write;
    return condition;
}

static Virtual set_if(Selection *s, Virtual result, X86Condition condition, unsigned traits) {
    result = select_make(s, result, TUNED_SET, 1, (Operand){0});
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
    return select_combine(s, result, is_equal ? X86_AND_RM_R : X86_OR_RM_R, 4, zero,
                          in_virtual(parity));
}

void select_truth(Selection *s, IrValue value) {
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

bool select_with_carry(Selection *s, IrValue value) {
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
        select_combine(s, result, quick_arithmetic_opcode(sum->operation), size, left,
                       in_virtual(read_flags(s, NO_VIRTUAL, condition)));
        return true;
    }
    bool is_carry = condition == X86_CC_B;
    select_update(s, result, adds == is_carry ? X86_ADC_RM_I : X86_SBB_RM_I, size, left,
                  immediate(is_carry ? 0 : -1));
    select_newest(s)->traits |= TUNED_READS_FLAGS;
    return true;
}

void select_choice(Selection *s, IrValue value) {
    const IrInstruction *choice = &s->code[value];
    if (select_float_choice(s, value))
        return;
    unsigned condition = select_condition(s, choice->a);
    if (condition >= FLOATS_EQUAL) {
        select_effect(s, X86_CMP_RM_I, 4, in_virtual(read_flags(s, NO_VIRTUAL, condition)),
                      immediate(0));
        condition = select_compared(s, X86_CC_NE);
    }
    // The register that is overwritten had better be one that dies here.
    bool is_swapped = s->code[choice->c].operation != IR_PHI &&
                      (s->code[choice->b].operation == IR_PHI ||
                       (s->code[choice->c].uses > 1 && s->code[choice->b].uses == 1));
    Virtual kept = select_virtual(s, is_swapped ? choice->b : choice->c);
    Virtual moved = select_virtual(s, is_swapped ? choice->c : choice->b);
    select_update(s, select_virtual(s, value), TUNED_CHOOSE, working_size(choice->type), kept,
                  choice->type <= IR_I64 ? in_virtual(moved) : pinned(moved));
    select_newest(s)->traits |= TUNED_READS_FLAGS | MIR_TIE_IS_A_WISH;
    details_of(select_newest(s))->condition = condition ^ is_swapped;
}

// ---- Leaving a block

void select_branch(Selection *s, IrValue value) {
    unsigned condition = select_condition(s, s->code[value].a);
    MirInstruction *branch = select_begin(s, TUNED_BRANCH, 0);
    branch->traits = TUNED_READS_FLAGS;
    details_of(branch)->condition = condition;
}

void select_indirect_jump(Selection *s, IrValue value) {
    select_effect(s, X86_JMP_RM, 8, select_stored(s, s->code[value].a, 8), (Operand){0});
}

void select_stop(Selection *s, IrValue value) {
    select_begin(s, s->code[value].operation == IR_TRAP ? X86_UD2 : TUNED_UNREACHABLE, 0);
}

static void add_scratch(Selection *s, unsigned field) {
    select_add(s, (MirOperand){select_temporary(s, IR_I64), MIR_DEFINES | MIR_EARLY, ANY_REGISTER,
                               0, field});
}

static bool leads_nowhere(const Selection *s, BlockId block) {
    while (s->code[ssa_block(s->ssa, block)->first].operation == IR_GOTO &&
           ssa_block(s->ssa, ssa_successor(s->ssa, block, 0))->rank >
               ssa_block(s->ssa, block)->rank)
        block = ssa_successor(s->ssa, block, 0);
    return s->code[ssa_block(s->ssa, block)->first].operation == IR_UNREACHABLE;
}

// The table starts at zero if that wastes little, and covers all that the number can be if that
// spares the check of its range.
static void jump_through_table(Selection *s, IrValue number, const IrSwitch *choice,
                               Cluster cluster) {
    enum { MOST_WASTED_BELOW = 3, MOST_WASTED_FOR_RANGE = 64 };
    const ValueFacts *facts = &s->facts[number];
    unsigned size = working_size(select_type(s, number));
    Literal table = {.size = s->dialect->pic == PIC_NONE ? 8 : 4,
                     .cluster = cluster,
                     .otherwise = choice->otherwise,
                     .lowest = cluster.first->low};
    uint64_t highest = table.lowest + cluster_span(cluster);
    bool is_covered = facts->order != 0 && facts->bits < 8 * size_of(select_type(s, number)) &&
                      facts->bits < 16 && table.lowest <= highest && highest >> facts->bits == 0 &&
                      (1U << facts->bits) - cluster_span(cluster) <= MOST_WASTED_FOR_RANGE;
    if (is_covered)
        highest = (1U << facts->bits) - 1;
    if (is_covered || table.lowest <= MOST_WASTED_BELOW)
        table.lowest = 0;
    table.entry_count = highest - table.lowest + 1;
    Virtual index = select_extended(s, number, choice->is_signed, size);
    if (table.lowest != 0) {
        index = select_update(s, NO_VIRTUAL, X86_ADD_RM_I, size, index,
                              immediate((int32_t)-table.lowest));
        select_newest(s)->traits |= MIR_TIE_IS_A_WISH;
    } else if (select_type(s, number) == IR_I32) {
        index = select_extended(s, number, false, 8);
    }
    uint32_t literal = s->tuned->literals.count;
    PUSH(s->mir->arena, &s->tuned->literals, table);
    Virtual start = NO_VIRTUAL;
    if (table.size == 4) {
        start = select_make(s, NO_VIRTUAL, X86_LEA, 8, anchored(ANCHOR_LITERAL, literal, 0));
        select_as_recipe(s);
    }
    Details *details = details_of(select_begin(s, TUNED_TABLE_JUMP, size));
    details->anchor = literal;
    details->condition =
        is_covered || leads_nowhere(s, choice->otherwise) ? X86_CC_ALWAYS : X86_CC_BE;
    select_add_source(s, 0, pinned(index));
    if (start != NO_VIRTUAL) {
        select_add_source(s, 1, pinned(start));
        add_scratch(s, 2);
    }
}

void select_switch(Selection *s, IrValue value) {
    const IrInstruction *instruction = &s->code[value];
    IrFunction *function = &s->ssa->function;
    IrSwitch *choice = &function->switches.items[instruction->b];
    choice->otherwise = ssa_successor(s->ssa, s->block, choice->otherwise);
    for (uint32_t i = 0; i < choice->case_count; i++) {
        IrLabel *label = &function->cases.items[choice->first_case + i].label;
        *label = ssa_successor(s->ssa, s->block, *label);
    }
    unsigned size = working_size(select_type(s, instruction->a));
    switch_plan(&s->clusters, s->ssa->scratch, function, choice, !s->dialect->no_jump_tables);
    const Cluster *first = s->clusters.items;
    if (s->clusters.count == 1 && first->count > 1 &&
        (size == 4 || fits_int32((int64_t)-first->first->low))) {
        jump_through_table(s, instruction->a, choice, *first);
        return;
    }
    Virtual number = select_extended(s, instruction->a, choice->is_signed, size);
    select_effect(s, TUNED_SEARCH, size, pinned(number), (Operand){0});
    select_newest(s)->traits = MIR_STAYS_SINGLE;
    details_of(select_newest(s))->anchor = instruction->b;
    add_scratch(s, 1);
    add_scratch(s, 2);
}
