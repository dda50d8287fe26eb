// Sums, differences and products of 128 bits. Both halves are selected together, at the IR_HIGH.
#include "target/x86_64/select.h"

static bool is_cheap(const Selection *s, IrValue value) {
    int64_t number;
    return select_is_immediate(s, value, &number) || select_foldable_load(s, value, 8);
}

static void combine(Selection *s, IrValue value, X86Opcode first_form, IrValue left,
                    IrValue right) {
    bool commutes = first_form == X86_ADD_RM_R || first_form == X86_ADC_RM_R;
    bool is_swapped = commutes && is_cheap(s, left) && !is_cheap(s, right);
    Operand source = x86_select_operand(s, is_swapped ? left : right, 8);
    Virtual other = select_virtual(s, is_swapped ? right : left);
    x86_combine(s, select_virtual(s, value), first_form, 8, other, source);
    if (commutes)
        x86_commute(s);
}

// A factor that is loaded or made for the purpose is the better one to lose.
static void multiply(Selection *s, IrValue high) {
    const IrInstruction *product = &s->code[s->code[high].a];
    bool is_swapped =
        s->code[product->b].operation == IR_CONSTANT ||
        (is_cheap(s, product->b) && !is_cheap(s, product->a) && s->code[product->a].uses > 1);
    Virtual left = select_virtual(s, is_swapped ? product->b : product->a);
    Operand right = x86_select_stored(s, is_swapped ? product->a : product->b, 8);
    Virtual halves[] = {select_virtual(s, s->code[high].a), select_virtual(s, high)};
    if (product->operation == IR_UMUL_LOW && s->features & X86_HAS_BMI2) {
        details_of(select_begin(s, X86_MULX, 8))->vector_length = 16;
        select_add_result(s, halves[1], 0);
        select_add_result(s, halves[0], 1);
        select_add_fixed(s, left, MIR_USE, X86_RDX);
        x86_add_source(s, 2, right);
        return;
    }
    select_begin(s, product->operation == IR_SMUL_LOW ? X86_IMUL : X86_MUL, 8);
    select_add_fixed(s, halves[0], MIR_DEFINES, X86_RAX);
    select_add_fixed(s, halves[1], MIR_DEFINES, X86_RDX);
    select_add_fixed(s, left, MIR_USE, X86_RAX);
    x86_add_source(s, 0, right);
}

void x86_select_high(Selection *s, IrValue value) {
    const IrInstruction *high = &s->code[value];
    const IrInstruction *low = &s->code[high->a];
    if (low->operation >= IR_UMUL_LOW) {
        multiply(s, value);
        return;
    }
    bool is_sum = low->operation == IR_ADD_LOW;
    combine(s, high->a, is_sum ? X86_ADD_RM_R : X86_SUB_RM_R, low->a, low->b);
    select_newest(s)->traits |= TUNED_FEEDS_FLAGS;
    combine(s, value, is_sum ? X86_ADC_RM_R : X86_SBB_RM_R, high->b, high->c);
    select_newest(s)->traits |= TUNED_READS_FLAGS;
}

void x86_select_low(Selection *s, IrValue value) {
    IrValue high = ssa_links(s->ssa, value)->next;
    if (s->facts[high].reg == NO_VIRTUAL)
        x86_select_high(s, high);
}

// What is added to, or taken from, the memory that `store` overwrites; or IR_NO_VALUE.
static IrValue change_by(const Selection *s, const IrInstruction *store, IrValue left,
                         IrValue right, bool commutes) {
    for (unsigned i = 0; i <= commutes; i++) {
        IrValue old = i == 0 ? left : right;
        if (select_foldable_load(s, old, 8) == old && s->code[old].a == store->a &&
            s->code[old].c == store->c)
            return i == 0 ? right : left;
    }
    return IR_NO_VALUE;
}

bool x86_select_pair_in_place(Selection *s, IrValue store) {
    const IrInstruction *upper = &s->code[store];
    if (!is_single_use(s, upper->b, IR_HIGH))
        return false;
    IrValue first = ssa_links(s->ssa, store)->previous;
    const IrInstruction *lower = &s->code[first];
    const IrInstruction *high = &s->code[upper->b];
    const IrInstruction *low = &s->code[high->a];
    if (lower->operation != IR_STORE || lower->b != high->a || lower->a != upper->a ||
        lower->c + 8 != upper->c || low->uses != 2 || low->operation > IR_SUB_LOW)
        return false;
    bool is_sum = low->operation == IR_ADD_LOW;
    uint32_t last_write = s->last_write;
    s->last_write = s->facts[first].last_write;
    IrValue changes[] = {change_by(s, lower, low->a, low->b, is_sum),
                         change_by(s, upper, high->b, high->c, is_sum)};
    s->last_write = last_write;
    if (changes[0] == IR_NO_VALUE || changes[1] == IR_NO_VALUE)
        return false;
    for (unsigned i = 0; i < 2; i++) {
        X86Opcode first_form = is_sum ? (i == 0 ? X86_ADD_RM_R : X86_ADC_RM_R)
                                      : (i == 0 ? X86_SUB_RM_R : X86_SBB_RM_R);
        Operand source = x86_select_unstored(s, changes[i]);
        x86_effect(s, first_form + source.kind - X86_REGISTER, 8,
                   x86_address(s, lower->a, (int32_t)(lower->c + 8 * i)), source);
        select_newest(s)->traits |= i == 0 ? TUNED_FEEDS_FLAGS : TUNED_READS_FLAGS;
    }
    ssa_remove(s->ssa, first);
    return true;
}
