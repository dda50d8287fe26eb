// Clearing up after a pass. What is live is found from the effects backwards, so that a cycle of
// phis which feeds nothing else goes too.
#include "ir/ssa.h"

// The one value other than itself that a phi may have, or IR_NO_VALUE.
static IrValue sole_input(const Ssa *ssa, IrValue phi, uint32_t count) {
    IrValue sole = IR_NO_VALUE;
    for (uint32_t i = 0; i < count; i++) {
        IrValue input = ssa_resolve(ssa, ssa_inputs(ssa, phi)[i]);
        if (input != phi && sole != IR_NO_VALUE && input != sole)
            return IR_NO_VALUE;
        sole = input == phi ? sole : input;
    }
    return sole;
}

static void drop_trivial_phis(Ssa *ssa) {
    FOR_EACH_BLOCK (block, ssa)
        FOR_EACH_PHI (phi, ssa, block) {
            IrValue sole = sole_input(ssa, phi, ssa_block(ssa, block)->predecessors.count);
            if (sole != IR_NO_VALUE)
                ssa_replace(ssa, phi, sole);
        }
}

// Counts the uses that `root` makes, and those of all that it is the first to need.
static void count_uses(Ssa *ssa, IrValue root, IrValue *stack) {
    uint32_t depth = 0;
    for (stack[depth++] = root; depth != 0;) {
        IrValue value = stack[--depth];
        FOR_EACH_OPERAND (operand, ssa, value) {
            IrInstruction *used = ssa_at(ssa, *operand = ssa_resolve(ssa, *operand));
            if (used->uses++ == 0 && !ssa_has_effect(ssa, used))
                stack[depth++] = *operand;
        }
    }
}

void ssa_tidy(Ssa *ssa) {
    ssa_analyse(ssa);
    drop_trivial_phis(ssa);
    ArenaMark mark = arena_mark(ssa->scratch);
    IrValue *stack = arena_allocate(ssa->scratch, ssa_value_count(ssa) * sizeof *stack);
    for (IrValue value = 0; value < ssa_value_count(ssa); value++)
        ssa_at(ssa, value)->uses = 0;
    FOR_EACH_BLOCK (block, ssa)
        FOR_EACH_VALUE (value, ssa, block)
            if (ssa_has_effect(ssa, ssa_at(ssa, value)))
                count_uses(ssa, value, stack);
    FOR_EACH_BLOCK (block, ssa)
        FOR_EACH_VALUE (value, ssa, block)
            if (ssa_at(ssa, value)->uses == 0 && !ssa_has_effect(ssa, ssa_at(ssa, value)))
                ssa_remove(ssa, value);
    arena_rewind(ssa->scratch, mark);
}
