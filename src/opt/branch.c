// Questions about branches and switches, and small changes to them.
#include "opt/branch.h"

bool branch_edges_agree(const Ssa *ssa, Edge a, Edge b) {
    if (a.block != b.block)
        return false;
    FOR_EACH_PHI (phi, ssa, a.block)
        if (phi_input(ssa, phi, a.index) != phi_input(ssa, phi, b.index))
            return false;
    return true;
}

void branch_copy_inputs(Ssa *ssa, Edge model, uint32_t index) {
    FOR_EACH_PHI (phi, ssa, model.block) {
        IrValue input = ssa_inputs(ssa, phi)[index] = phi_input(ssa, phi, model.index);
        ssa_at(ssa, input)->uses++;
    }
}

static uint32_t find_case(const Ssa *ssa, const IrSwitch *choice, IrType type, uint64_t bits) {
    if (!choice->is_signed)
        bits = ir_without_sign(type, bits);
    uint64_t bias = (uint64_t)choice->is_signed << 63;
    const IrCase *cases = cases_of(ssa, choice);
    for (uint32_t low = 0, end = choice->case_count; low < end;) {
        uint32_t middle = low + (end - low) / 2;
        if ((bits ^ bias) < (cases[middle].low ^ bias))
            end = middle;
        else if ((bits ^ bias) > (cases[middle].high ^ bias))
            low = middle + 1;
        else
            return cases[middle].label;
    }
    return choice->otherwise;
}

static uint32_t find_landing(const Ssa *ssa, BlockId block, IrSymbol symbol) {
    for (uint32_t i = 0; i < successor_count(ssa, block); i++)
        if (ssa_block(ssa, ssa_successor(ssa, block, i))->symbol == symbol)
            return i;
    return NO_SUCCESSOR;
}

uint32_t branch_decide(const Ssa *ssa, BlockId block, IrValue value) {
    const IrInstruction *known = ssa_at(ssa, value);
    IrOperation operation = ssa_terminator(ssa, block)->operation;
    switch (known->operation) {
    case IR_CONSTANT:
        if (operation == IR_SWITCH)
            return find_case(ssa, switch_of(ssa, block), known->type, ir_constant_bits(known));
        return operation == IR_IF ? ir_constant_bits(known) == 0 : NO_SUCCESSOR;
    case IR_UNDEFINED:
        if (operation == IR_SWITCH)
            return switch_of(ssa, block)->otherwise;
        return operation == IR_IF ? 1 : NO_SUCCESSOR;
    default:
        if (operation == IR_INDIRECT_JUMP && known->operation == IR_SYMBOL_ADDRESS)
            return find_landing(ssa, block, known->a);
        return operation == IR_IF && branch_is_not_null(ssa, value) ? 0 : NO_SUCCESSOR;
    }
}

void branch_settle(Ssa *ssa, BlockId block, uint32_t index) {
    ssa_keep_successor(ssa, block, index);
    ssa_block(ssa, ssa_successor(ssa, block, 0))->symbol = 0;
}

void branch_prune_switch(Ssa *ssa, BlockId block) {
    ArenaMark mark = arena_mark(ssa->scratch);
    IrSwitch *choice = switch_of(ssa, block);
    IrCase *cases = cases_of(ssa, choice);
    uint32_t count = successor_count(ssa, block);
    bool *is_named = NEW_ARRAY(ssa->scratch, bool, count);
    uint32_t *labels = NEW_ARRAY(ssa->scratch, uint32_t, count);
    is_named[choice->otherwise] = true;
    for (uint32_t i = 0; i < choice->case_count; i++)
        is_named[cases[i].label] = true;
    for (uint32_t i = 0, kept = 0; i < count; kept += is_named[i++])
        labels[i] = kept;
    ssa_keep_successors(ssa, block, is_named);
    choice->otherwise = labels[choice->otherwise];
    uint32_t kept = 0;
    for (uint32_t i = 0; i < choice->case_count; i++) {
        IrCase next = {cases[i].low, cases[i].high, labels[cases[i].label]};
        if (kept != 0 && cases[kept - 1].label == next.label &&
            cases[kept - 1].high + 1 == next.low)
            cases[kept - 1].high = next.high;
        else if (next.label != choice->otherwise)
            cases[kept++] = next;
    }
    choice->case_count = kept;
    if (kept == 0)
        ssa_keep_successor(ssa, block, 0);
    arena_rewind(ssa->scratch, mark);
}
