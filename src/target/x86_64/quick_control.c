// Conditions, which are left in the flags, and the branches and switches that act on them.
#include "target/x86_64/quick.h"

X86Condition x86_comparison_condition(IrOperation operation) {
    static const uint8_t conditions[] = {
        [IR_EQ] = X86_CC_E,  [IR_NE] = X86_CC_NE,  [IR_SLT] = X86_CC_L, [IR_SGE] = X86_CC_GE,
        [IR_SGT] = X86_CC_G, [IR_SLE] = X86_CC_LE, [IR_ULT] = X86_CC_B, [IR_UGE] = X86_CC_AE,
        [IR_UGT] = X86_CC_A, [IR_ULE] = X86_CC_BE};
    return conditions[operation];
}

static void compare_with_number(Quick *quick, IrValue value, int64_t number) {
    unsigned size = size_of(quick_type(quick, value));
    X86Operand operand = x86_operand(quick, value, NO_HINT);
    if (number == 0 && operand.kind == X86_REGISTER)
        emit2(quick, X86_TEST_RM_R, size, operand, operand);
    else
        emit2(quick, X86_CMP_RM_I, size, operand, x86_immediate(number));
}

static X86Condition compare_integers(Quick *quick, const IrInstruction *comparison) {
    IrOperation operation = comparison->operation;
    int64_t number;
    if (quick_is_immediate(quick, comparison->b, &number)) {
        IrValue value = before_extension(quick->code, comparison->a, &number);
        if (value != comparison->a)
            operation = unextended_comparison(operation, &quick->code[comparison->a]);
        compare_with_number(quick, value, number);
        return x86_comparison_condition(operation);
    }
    const IrInstruction *a = &quick->code[comparison->a];
    const IrInstruction *b = &quick->code[comparison->b];
    bool is_narrow = is_extension(a) && b->operation == a->operation &&
                     quick_type(quick, a->a) == quick_type(quick, b->a);
    if (is_narrow)
        operation = unextended_comparison(operation, a);
    IrType type = is_narrow ? quick_type(quick, a->a) : a->type;
    X86Plan left, right;
    x86_plan(quick, &left, is_narrow ? a->a : comparison->a, NO_HINT);
    x86_plan(quick, &right, is_narrow ? b->a : comparison->b, NO_HINT);
    X86Operand first = right.operand.kind == X86_REGISTER
                           ? x86_take_stored(quick, &left, type)
                           : x86_register(x86_take_register(quick, &left, type));
    emit_arithmetic(quick, X86_CMP_RM_R, size_of(type), first, x86_take(quick, &right));
    return x86_comparison_condition(operation);
}

static X86Condition test_overflow(Quick *quick, const IrInstruction *test) {
    IrType type = quick_type(quick, test->a);
    X86Plan left, right;
    x86_plan(quick, &left, test->a, X86_RAX);
    x86_plan(quick, &right, test->b, NO_HINT);
    x86_take_into(quick, &left, type, X86_RAX, ONLY(X86_RDX));
    X86Operand operand = x86_take_stored(quick, &right, type);
    if (test->operation >= IR_SMUL_OVERFLOWS)
        emit1(quick, test->operation == IR_SMUL_OVERFLOWS ? X86_IMUL : X86_MUL, size_of(type),
              operand);
    else
        emit_to(quick, test->operation >= IR_SSUB_OVERFLOWS ? X86_SUB_R_RM : X86_ADD_R_RM,
                size_of(type), X86_RAX, operand);
    return test->operation == IR_UADD_OVERFLOWS || test->operation == IR_USUB_OVERFLOWS ? X86_CC_B
                                                                                        : X86_CC_O;
}

static bool test_bits(Quick *quick, const IrInstruction *conjunction) {
    int64_t mask;
    if (!quick_is_immediate(quick, conjunction->b, &mask))
        return false;
    IrValue value = before_extension(quick->code, conjunction->a, &mask);
    unsigned size = size_of(quick_type(quick, value));
    emit2(quick, X86_TEST_RM_I, size, x86_operand(quick, value, NO_HINT), x86_immediate(mask));
    return true;
}

// Sets the flags, and returns the condition under which `value` is not zero.
static ALWAYS_INLINE unsigned test_value(Quick *quick, IrValue value) {
    const IrInstruction *instruction = &quick->code[value];
    switch (instruction->operation) {
    case IR_EQ ... IR_ULE:
        if (quick_type(quick, instruction->a) == IR_I128)
            return x86_compare_int128(quick, value);
        return compare_integers(quick, instruction);
    case IR_FEQ ... IR_UNORDERED:
        return x86_compare_floats(quick, value);
    case IR_SADD_OVERFLOWS ... IR_UMUL_OVERFLOWS:
        return test_overflow(quick, instruction);
    default:
        if (instruction->operation != IR_AND || !test_bits(quick, instruction))
            compare_with_number(quick, value, 0);
        return X86_CC_NE;
    }
}

// The same for the condition under which its truth is `when`.
static unsigned test_for(Quick *quick, IrValue value, bool when) {
    value = quick_simplest_test(quick, value, &when);
    return test_value(quick, value) ^ !when;
}

void x86_quick_truth(Quick *quick, IrValue value, X86Register hint) {
    unsigned condition = test_for(quick, value, true);
    quick->held = 0;
    X86Register reg = quick_allocate(quick, IR_I32, hint);
    if (condition < FLOATS_EQUAL) {
        emit1(quick, X86_SETO + condition, 1, x86_register(reg));
    } else {
        bool is_equal = condition == FLOATS_EQUAL;
        X86Register parity = quick_allocate(quick, IR_I32, NO_HINT);
        emit1(quick, is_equal ? X86_SETE : X86_SETNE, 1, x86_register(reg));
        emit1(quick, is_equal ? X86_SETNP : X86_SETP, 1, x86_register(parity));
        emit_registers(quick, is_equal ? X86_AND_RM_R : X86_OR_RM_R, 1, reg, parity);
    }
    emit_registers(quick, X86_MOVZB, 4, reg, reg);
    quick_define(quick, value, reg);
}

void x86_quick_branch(Quick *quick, IrValue value) {
    flow_straighten_branch(&quick->generator.flow, quick->function, value);
    const IrInstruction *branch = &quick->code[value];
    unsigned condition = test_for(quick, branch->b, branch->c);
    ObjSymbol target = quick_label(quick, branch->a);
    quick_spill_all(quick);
    if (condition < FLOATS_EQUAL) {
        x86_jump(quick->stream, condition, target);
    } else if (condition == FLOATS_UNEQUAL) {
        x86_jump(quick->stream, X86_CC_NE, target);
        x86_jump(quick->stream, X86_CC_P, target);
    } else {
        ObjSymbol unordered = quick_new_label(quick);
        x86_jump(quick->stream, X86_CC_P, unordered);
        x86_jump(quick->stream, X86_CC_E, target);
        stream_define(quick->stream, unordered);
    }
}

void x86_quick_indirect_jump(Quick *quick, IrValue value) {
    X86Operand target = x86_operand(quick, quick->code[value].a, NO_HINT);
    quick_spill_all(quick);
    emit1(quick, X86_JMP_RM, 8, target);
}

static X86Operand case_operand(Quick *quick, const Search *search, uint64_t bound) {
    if (search->size == 4 || fits_int32((int64_t)bound))
        return x86_immediate((int32_t)bound);
    return x86_literal(quick, 8, bound, 0);
}

void x86_branch_on_case(Quick *quick, const Search *search, IrOperation comparison, unsigned reg,
                        uint64_t bound, ObjSymbol target) {
    emit_arithmetic(quick, X86_CMP_RM_R, search->size, x86_register(reg),
                    case_operand(quick, search, bound));
    x86_jump(quick->stream, x86_comparison_condition(comparison), target);
}

void x86_subtract_case(Quick *quick, const Search *search, uint64_t low) {
    emit_registers(quick, X86_MOV_RM_R, search->size, search->offset, search->number);
    if (low != 0)
        emit_arithmetic(quick, X86_SUB_RM_R, search->size, x86_register(search->offset),
                        case_operand(quick, search, low));
}

void x86_jump_by_offset(Quick *quick, X86Register table, X86Register index, X86Register spare) {
    emit_to(quick, X86_MOVSL, 8, spare, x86_indexed(table, index, 2, 0));
    emit_registers(quick, X86_ADD_RM_R, 8, spare, table);
    x86_jump_untracked(quick->stream, quick->dialect, x86_register(spare));
}

void x86_jump_through_table(Quick *quick, const Search *search, ObjSymbol table) {
    emit_to(quick, X86_LEA, 8, search->table, x86_symbol(table, X86_PLAIN, 0));
    x86_jump_by_offset(quick, search->table, search->offset, search->offset);
}

void x86_quick_switch(Quick *quick, IrValue value) {
    const IrInstruction *instruction = &quick->code[value];
    IrType type = quick_type(quick, instruction->a);
    Search search = {.choice = &quick->function->switches.items[instruction->b],
                     .size = size_of(type)};
    X86Plan plan;
    x86_plan(quick, &plan, instruction->a, NO_HINT);
    search.number = x86_take_register(quick, &plan, type);
    quick_spill_all(quick);
    search.offset = quick_allocate(quick, IR_I64, NO_HINT);
    search.table = quick_allocate(quick, IR_I64, NO_HINT);
    quick_search(quick, &search);
}
