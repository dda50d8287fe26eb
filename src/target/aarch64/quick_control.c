// Conditions, and the branches and switches that act on them.
#include "target/aarch64/quick.h"

A64Condition a64_comparison_condition(IrOperation operation) {
    static const uint8_t conditions[] = {[IR_EQ] = A64_EQ,
                                         [IR_NE] = A64_NE,
                                         [IR_SLT] = A64_LT,
                                         [IR_SGE] = A64_GE,
                                         [IR_SGT] = A64_GT,
                                         [IR_SLE] = A64_LE,
                                         [IR_ULT] = A64_LO,
                                         [IR_UGE] = A64_HS,
                                         [IR_UGT] = A64_HI,
                                         [IR_ULE] = A64_LS,
                                         [IR_FEQ] = A64_EQ,
                                         [IR_FNE] = A64_NE,
                                         [IR_FLT] = A64_MI,
                                         [IR_FLE] = A64_LS,
                                         [IR_FGT] = A64_GT,
                                         [IR_FGE] = A64_GE,
                                         [IR_UNORDERED] = A64_VS,
                                         [IR_SADD_OVERFLOWS] = A64_VS,
                                         [IR_UADD_OVERFLOWS] = A64_HS,
                                         [IR_SSUB_OVERFLOWS] = A64_VS,
                                         [IR_USUB_OVERFLOWS] = A64_LO,
                                         [IR_SMUL_OVERFLOWS] = A64_NE,
                                         [IR_UMUL_OVERFLOWS] = A64_NE};
    return conditions[operation];
}

// Sets the flags as an operation on `a` and `b` would, and drops its result.
static void set_flags(Quick *quick, uint32_t opcode, const IrInstruction *instruction) {
    emit(quick, a64_d(a64_take_arithmetic(quick, opcode, quick_type(quick, instruction->a),
                                          instruction->a, instruction->b),
                      A64_ZR));
}

static void compare_narrow(Quick *quick, const IrInstruction *comparison) {
    bool is_signed = ir_is_signed_comparison(comparison->operation);
    A64Extension extension =
        (is_signed ? A64_SXTB : A64_UXTB) + (quick_type(quick, comparison->a) - IR_I8);
    IrValue b = a64_plan(quick, comparison->b, NO_HINT);
    unsigned left = a64_extended_operand(quick, comparison->a, is_signed, 4);
    emit(quick, a64_dnm(A64_SUBS_EXTENDED, A64_ZR, left, quick_take_value(quick, b)) |
                    a64_extended(extension, 0));
}

// Compares the high half of the full product with what the low half would be extended by.
static void test_product(Quick *quick, const IrInstruction *test) {
    bool is_signed = test->operation == IR_SMUL_OVERFLOWS;
    uint32_t factors = a64_take_pair(quick, A64_WIDE, test->a, test->b);
    uint32_t compare = a64_d(A64_SUBS | A64_WIDE, A64_ZR);
    if (quick_type(quick, test->a) == IR_I32) {
        emit(quick, a64_d(factors | (is_signed ? A64_SMULL : A64_UMULL), SPARE));
        emit(quick, a64_dnm(compare | A64_SUBS_EXTENDED, 0, SPARE, SPARE) |
                        a64_extended(is_signed ? A64_SXTW : A64_UXTW, 0));
        return;
    }
    emit(quick, a64_d(factors | (is_signed ? A64_SMULH : A64_UMULH), SPARE));
    if (is_signed)
        emit(quick, a64_d(factors | A64_MUL, ADDRESS_SPARE));
    emit(quick,
         a64_dnm(compare, 0, SPARE, is_signed ? ADDRESS_SPARE : A64_ZR) | a64_shifted(A64_ASR, 63));
}

static bool is_bit_test(const IrInstruction *instruction) {
    return instruction->operation == IR_AND && instruction->type >= IR_I32;
}

// Sets the flags, and returns the condition under which `value` is not zero.
static A64Condition test_value(Quick *quick, IrValue value) {
    const IrInstruction *test = &quick->code[value];
    switch (test->operation) {
    case IR_EQ ... IR_ULE:
        if (quick_type(quick, test->a) == IR_I128)
            return a64_compare_int128(quick, value);
        if (quick_type(quick, test->a) < IR_I32)
            compare_narrow(quick, test);
        else
            set_flags(quick, A64_SUBS, test);
        break;
    case IR_FEQ ... IR_UNORDERED:
        return a64_compare_floats(quick, value);
    case IR_SADD_OVERFLOWS ... IR_USUB_OVERFLOWS:
        set_flags(quick, test->operation <= IR_UADD_OVERFLOWS ? A64_ADDS : A64_SUBS, test);
        break;
    case IR_SMUL_OVERFLOWS ... IR_UMUL_OVERFLOWS:
        test_product(quick, test);
        break;
    default:
        if (is_bit_test(test))
            set_flags(quick, A64_ANDS, test);
        else
            emit(quick, a64_dn(A64_SUBS_IMMEDIATE | a64_width_of(test->type), A64_ZR,
                               a64_extended_operand(quick, value, false, 4)));
        return A64_NE;
    }
    return a64_comparison_condition(test->operation);
}

void a64_quick_truth(Quick *quick, IrValue value, unsigned hint) {
    bool when = true;
    A64Condition condition = test_value(quick, quick_simplest_test(quick, value, &when));
    a64_define_by(quick, value, a64_cset(condition ^ !when), hint);
}

// Returns the branch that is taken if `value` is not zero.
static uint32_t select_branch(Quick *quick, IrValue value) {
    const IrInstruction *test = &quick->code[value];
    if (!ir_is_test(test->operation) && !is_bit_test(test))
        return a64_d(A64_CBNZ | a64_width_of(test->type),
                     a64_extended_operand(quick, value, false, 4));
    const IrInstruction *right = &quick->code[test->b];
    if (right->operation == IR_CONSTANT && right->type <= IR_I64) {
        IrType type = right->type;
        uint64_t bits = ir_without_sign(type, ir_constant_bits(right));
        if (test->operation == IR_AND && is_power_of_two(bits))
            return a64_d(A64_TBNZ | a64_tested_bit(__builtin_ctzll(bits)),
                         a64_operand(quick, test->a));
        if ((test->operation == IR_SLT || test->operation == IR_SGE) && bits == 0)
            return a64_d((test->operation == IR_SLT ? A64_TBNZ : A64_TBZ) |
                             a64_tested_bit(8 * size_of(type) - 1),
                         a64_operand(quick, test->a));
    }
    return A64_B_IF | test_value(quick, value);
}

void a64_quick_branch(Quick *quick, IrValue value) {
    flow_straighten_branch(&quick->generator.flow, quick->function, value);
    const IrInstruction *branch = &quick->code[value];
    bool when = branch->c;
    uint32_t word = select_branch(quick, quick_simplest_test(quick, branch->b, &when));
    quick_spill_all(quick);
    a64_branch(quick->stream, when ? word : a64_opposite_branch(word),
               quick_label(quick, branch->a));
}

void a64_quick_indirect_jump(Quick *quick, IrValue value) {
    unsigned target = a64_operand(quick, quick->code[value].a);
    quick_spill_all(quick);
    emit(quick, a64_dn(A64_BR, 0, target));
}

// Emits a sub or a subs of `bound`.
static void subtract_bound(Quick *quick, uint32_t opcode, const Search *search, unsigned to,
                           unsigned from, uint64_t bound) {
    opcode |= a64_width(search->size);
    uint32_t word = a64_with_immediate(opcode, search->size == 4 ? (int32_t)bound : (int64_t)bound);
    if (word == A64_NO_ENCODING) {
        a64_load_constant(quick->stream, SPARE, bound, search->size);
        word = opcode | a64_field(SPARE, A64_FIELD_M);
    }
    emit(quick, a64_dn(word, to, from));
}

void a64_branch_on_case(Quick *quick, const Search *search, IrOperation comparison, unsigned reg,
                        uint64_t bound, ObjSymbol target) {
    if (comparison == IR_EQ && bound == 0) {
        a64_branch(quick->stream, a64_d(A64_CBZ | a64_width(search->size), reg), target);
        return;
    }
    subtract_bound(quick, A64_SUBS, search, A64_ZR, reg, bound);
    a64_jump(quick->stream, a64_comparison_condition(comparison), target);
}

void a64_subtract_case(Quick *quick, const Search *search, uint64_t low) {
    subtract_bound(quick, A64_SUB, search, search->offset, search->number, low);
}

void a64_jump_by_offset(Quick *quick, unsigned table, unsigned index, unsigned entry,
                        unsigned target) {
    emit(quick, a64_dnm(A64_LDRSW, entry, table, index) | a64_indexed(A64_UXTW, true));
    emit(quick, a64_dnm(A64_ADD | A64_WIDE, target, table, entry));
    emit(quick, a64_dn(A64_BR, 0, target));
}

void a64_jump_through_table(Quick *quick, const Search *search, ObjSymbol table) {
    a64_load_address_of(quick, search->table, (A64Memory){.symbol = table});
    a64_jump_by_offset(quick, search->table, search->offset, search->offset, search->table);
}

void a64_quick_switch(Quick *quick, IrValue value) {
    const IrInstruction *instruction = &quick->code[value];
    Search search = {.choice = &quick->function->switches.items[instruction->b],
                     .size = size_of(quick_type(quick, instruction->a)),
                     .offset = ADDRESS_SPARE,
                     .table = SPARE};
    search.number = a64_operand(quick, instruction->a);
    quick_spill_all(quick);
    quick_search(quick, &search);
}
