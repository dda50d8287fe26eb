// A loop's variable and its next value share a register only if the old value is not needed once
// the new one is made. So the step is taken as late in its block as it can be, and what still uses
// the old value as an address is given the new one and an offset.
#include "opt/branch.h"

typedef struct {
    Optimizer *o;
    Ssa *ssa;
    bool *is_step;          // for each value: it adds a constant to another, and goes to a phi
    IrValue *steps;         // for each value, the last step from it that the walk has come to
    bool *is_waiting;       // for each step: it has been passed, and nothing has used it yet
    Vector(IrValue) passed; // in the block in hand
    bool has_changed;
} Stepper;

static void find_steps(const Stepper *s, BlockId block) {
    const Ssa *ssa = s->ssa;
    FOR_EACH_PHI (phi, ssa, block)
        for (uint32_t i = 0; i < predecessor_count(ssa, block); i++) {
            const IrInstruction *input = ssa_at(ssa, ssa_inputs(ssa, phi)[i]);
            if (input->operation == IR_ADD && ssa_at(ssa, input->b)->operation == IR_CONSTANT &&
                ssa_block_of(ssa, input->a) != NO_BLOCK)
                s->is_step[ssa_inputs(ssa, phi)[i]] = true;
        }
}

static void release(Stepper *s, IrValue step, IrValue before) {
    if (s->is_waiting[step] && opt_may_rewrite(s->o))
        ssa_move_before(s->ssa, step, before);
    s->is_waiting[step] = false;
}

static void rebase(Stepper *s, IrValue value) {
    Ssa *ssa = s->ssa;
    IrInstruction *access = ssa_at(ssa, value);
    IrValue step = s->steps[access->a];
    if (step == IR_NO_VALUE || s->is_waiting[step] ||
        !ssa_dominates(ssa, ssa_block_of(ssa, step), ssa_block_of(ssa, value)))
        return;
    int64_t size = ir_constant_bits(ssa_at(ssa, ssa_at(ssa, step)->b));
    int32_t offset;
    if (__builtin_sub_overflow((int32_t)access->c, size, &offset) || !opt_may_rewrite(s->o))
        return;
    access->a = step;
    access->c = offset;
    s->has_changed = true;
}

static void walk(Stepper *s, BlockId block) {
    Ssa *ssa = s->ssa;
    IrValue last = ssa_block(ssa, block)->last;
    s->passed.count = 0;
    FOR_EACH_VALUE (value, ssa, block) {
        const IrInstruction *instruction = ssa_at(ssa, value);
        if (instruction->operation == IR_PHI)
            continue;
        if (s->is_step[value]) {
            release(s, instruction->a, value);
            s->steps[instruction->a] = value;
            s->is_waiting[value] = true;
            PUSH(s->o->scratch, &s->passed, value);
            continue;
        }
        if (s->passed.count != 0)
            FOR_EACH_OPERAND (operand, ssa, value)
                release(s, *operand, value);
        if (instruction->operation == IR_LOAD || instruction->operation == IR_STORE)
            rebase(s, value);
    }
    // A comparison stays next to its branch.
    IrValue previous = ssa_links(ssa, last)->previous;
    bool is_tested = ends_in(ssa, block, IR_IF) && ssa_at(ssa, last)->a == previous &&
                     ssa_at(ssa, previous)->operation != IR_PHI && !s->is_waiting[previous];
    for (uint32_t i = 0; i < s->passed.count; i++)
        release(s, s->passed.items[i], is_tested ? previous : last);
}

bool opt_delay_steps(Optimizer *o) {
    Ssa *ssa = o->ssa;
    if (ssa->loops.count == 1)
        return false;
    Stepper s = {o, ssa, NEW_ARRAY(o->scratch, bool, ssa_value_count(ssa)),
                 NEW_ARRAY(o->scratch, IrValue, ssa_value_count(ssa)),
                 .is_waiting = NEW_ARRAY(o->scratch, bool, ssa_value_count(ssa))};
    FOR_EACH_BLOCK (block, ssa)
        if (ssa_block(ssa, block)->loop != 0)
            find_steps(&s, block);
    FOR_EACH_BLOCK (block, ssa)
        if (ssa_block(ssa, block)->loop != 0)
            walk(&s, block);
    return s.has_changed;
}
