// Arithmetic on IR_F32 and IR_F64, and their conversions.
#include "target/x86_64/select.h"

static X86Opcode for_type(IrType type, X86Opcode single, X86Opcode twice) {
    return type == IR_F32 ? single : twice;
}

static void combine(Selection *s, IrValue value, X86Opcode opcode, IrValue left, IrValue right) {
    unsigned size = size_of(select_type(s, value));
    Operand source = x86_select_stored(s, right, size);
    x86_vector_update(s, select_virtual(s, value), opcode, size, select_virtual(s, left), source);
}

// Which of two NaNs comes out is left open, so sums and products commute.
void x86_select_float_arithmetic(Selection *s, IrValue value) {
    const IrInstruction *instruction = &s->code[value];
    unsigned size = size_of(instruction->type);
    bool commutes = instruction->operation == IR_FADD || instruction->operation == IR_FMUL;
    bool is_swapped = commutes && (s->code[instruction->a].operation == IR_CONSTANT ||
                                   (select_foldable_load(s, instruction->a, size) &&
                                    !select_foldable_load(s, instruction->b, size)));
    combine(s, value, x86_float_opcode(instruction->operation, instruction->type),
            is_swapped ? instruction->b : instruction->a,
            is_swapped ? instruction->a : instruction->b);
    if (commutes)
        x86_commute(s);
}

void x86_select_float_sign(Selection *s, IrValue value) {
    const IrInstruction *instruction = &s->code[value];
    bool is_negation = instruction->operation == IR_FNEG;
    uint64_t sign = (uint64_t)1 << (8 * size_of(instruction->type) - 1);
    Virtual source = select_virtual(s, instruction->a);
    x86_vector_update(s, select_virtual(s, value), is_negation ? X86_XORPS : X86_ANDPS, 0, source,
                      select_literal(s, 16, is_negation ? sign : ~sign, 0));
}

// An instruction that writes only the low part of its result. The emitter gives it its VEX form.
static void merge(Selection *s, IrValue value, X86Opcode opcode, unsigned size, Operand source) {
    x86_make(s, select_virtual(s, value), opcode, size, source);
    select_newest(s)->traits |= TUNED_MERGES;
}

static Operand sole_operand(Selection *s, IrValue value) {
    IrValue source = s->code[value].a;
    return x86_select_stored(s, source, size_of(select_type(s, source)));
}

void x86_select_square_root(Selection *s, IrValue value) {
    merge(s, value, for_type(select_type(s, value), X86_SQRTSS, X86_SQRTSD), 0,
          sole_operand(s, value));
}

void x86_select_float_to_float(Selection *s, IrValue value) {
    merge(s, value, for_type(select_type(s, value), X86_CVTSD2SS, X86_CVTSS2SD), 0,
          sole_operand(s, value));
}

void x86_select_integer_to_float(Selection *s, IrValue value) {
    const IrInstruction *conversion = &s->code[value];
    X86Opcode opcode = for_type(conversion->type, X86_CVTSI2SS, X86_CVTSI2SD);
    const ValueFacts *facts = &s->facts[conversion->a];
    IrType from = select_type(s, conversion->a);
    if (conversion->operation == IR_SIGNED_TO_FLOAT)
        merge(s, value, opcode, size_of(from), sole_operand(s, value));
    else if (from != IR_I64 || (facts->order != 0 && facts->bits < 64))
        merge(s, value, opcode, 8, in_virtual(select_extended(s, conversion->a, false, 8)));
    else
        select_delegate(s, value);
}

void x86_select_float_to_integer(Selection *s, IrValue value) {
    const IrInstruction *conversion = &s->code[value];
    bool is_signed = conversion->operation == IR_FLOAT_TO_SIGNED;
    if (!is_signed && conversion->type == IR_I64)
        select_delegate(s, value);
    else
        x86_vector_make(s, select_virtual(s, value),
                        for_type(select_type(s, conversion->a), X86_CVTTSS2SI, X86_CVTTSD2SI),
                        is_signed ? size_of(conversion->type) : 8, sole_operand(s, value));
}

void x86_select_bitcast(Selection *s, IrValue value) {
    const IrInstruction *cast = &s->code[value];
    IrType from = select_type(s, cast->a);
    unsigned size = size_of(from);
    Virtual result = select_virtual(s, value);
    if (size >= 4 && select_foldable_load(s, cast->a, size)) {
        x86_select_load(s, result, cast->type, sole_operand(s, value));
        return;
    }
    Operand source = pinned(select_virtual(s, cast->a));
    if (from <= IR_I64 && cast->type <= IR_I64)
        x86_make(s, result, X86_MOV_R_RM, 8, source);
    else
        x86_vector_make(s, result,
                        from <= IR_I64         ? (size == 8 ? X86_MOVQ_X_RM : X86_MOVD_X_RM)
                        : cast->type <= IR_I64 ? (size == 8 ? X86_MOVQ_RM_X : X86_MOVD_RM_X)
                                               : X86_MOVAPS_LOAD,
                        size, source);
}

unsigned x86_select_compare_floats(Selection *s, const IrInstruction *comparison) {
    const FloatComparison *row = &x86_float_comparisons[comparison->operation];
    IrType type = select_type(s, comparison->a);
    if (UNLIKELY(type == IR_F80))
        return x87_compare(s, comparison);
    IrValue left = row->is_swapped ? comparison->b : comparison->a;
    IrValue right = row->is_swapped ? comparison->a : comparison->b;
    Operand source = x86_select_stored(s, right, size_of(type));
    x86_vector_effect(s,
                      row->signals ? for_type(type, X86_COMISS, X86_COMISD)
                                   : for_type(type, X86_UCOMISS, X86_UCOMISD),
                      0, pinned(select_virtual(s, left)), source);
    // Only a NaN differs from itself.
    if (left == right && row->condition >= FLOATS_EQUAL)
        return select_compared(s, row->condition == FLOATS_EQUAL ? X86_CC_NP : X86_CC_P);
    return select_compared(s, row->condition);
}

// A comparison makes a mask, which picks the bits.
static void blend(Selection *s, IrValue value, const IrInstruction *test) {
    static const uint8_t predicates[] = {
        [IR_FEQ] = 0, [IR_FNE] = 4, [IR_FLT] = 1,      [IR_FLE] = 2,
        [IR_FGT] = 1, [IR_FGE] = 2, [IR_UNORDERED] = 3};
    const IrInstruction *choice = &s->code[value];
    IrType type = choice->type;
    bool is_swapped = test->operation == IR_FGT || test->operation == IR_FGE;
    Virtual left = select_virtual(s, is_swapped ? test->b : test->a);
    Virtual right = select_virtual(s, is_swapped ? test->a : test->b);
    Virtual chosen = select_virtual(s, choice->b), otherwise = select_virtual(s, choice->c);
    Virtual mask =
        x86_vector_update(s, select_temporary(s, type), for_type(type, X86_CMPSS, X86_CMPSD), 0,
                          left, in_virtual(right));
    x86_add_source(s, s->features & X86_HAS_AVX ? 3 : 2, immediate(predicates[test->operation]));
    chosen = x86_vector_update(s, select_temporary(s, type), X86_ANDPS, 0, chosen, pinned(mask));
    otherwise =
        x86_vector_update(s, select_temporary(s, type), X86_ANDNPS, 0, mask, pinned(otherwise));
    x86_vector_update(s, select_virtual(s, value), X86_ORPS, 0, chosen, pinned(otherwise));
    x86_commute(s);
}

// minsd and maxsd give their second operand unless the first is strictly beyond it.
bool x86_select_float_choice(Selection *s, IrValue value) {
    const IrInstruction *choice = &s->code[value];
    const IrInstruction *test = &s->code[choice->a];
    IrType type = choice->type;
    if ((type != IR_F32 && type != IR_F64) || !ir_compares_floats(test->operation) ||
        select_type(s, test->a) != type)
        return false;
    bool is_in_order = test->a == choice->b && test->b == choice->c;
    if ((test->operation != IR_FLT && test->operation != IR_FGT) ||
        (!is_in_order && (test->a != choice->c || test->b != choice->b)))
        blend(s, value, test);
    else
        combine(s, value,
                is_in_order == (test->operation == IR_FLT) ? for_type(type, X86_MINSS, X86_MINSD)
                                                           : for_type(type, X86_MAXSS, X86_MAXSD),
                choice->b, choice->c);
    return true;
}
