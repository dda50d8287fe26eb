// Taking the source's hints: expectations and cold labels become the chances of branches, questions
// about constants get their answers, and prefetches become the machine's instructions.
#include "ir/hint.h"
#include "opt/pass.h"

enum { LONGEST_WALK = 8 };

bool opt_has_operation(const Ssa *ssa, IrOperation first, IrOperation last) {
    for (IrValue value = 1; ssa->function.has_hints && value < ssa_value_count(ssa); value++)
        if (ssa_at(ssa, value)->operation >= first && ssa_at(ssa, value)->operation <= last &&
            ssa_block_of(ssa, value) != NO_BLOCK)
            return true;
    return false;
}

// ---- Expectations

// The IR_EXPECT that a value is made from with constants alone, or IR_NO_VALUE. `*bits` is what the
// value then probably is.
static IrValue expectation(const Ssa *ssa, IrValue value, int64_t *bits, unsigned depth) {
    const IrInstruction *instruction = ssa_at(ssa, value);
    IrOperation operation = instruction->operation;
    if (operation == IR_EXPECT)
        return ssa_is_constant(ssa, instruction->b, bits) ? value : IR_NO_VALUE;
    int64_t right = 0;
    bool converts = operation >= IR_SEXT && operation <= IR_TRUNCATE;
    bool tests = operation == IR_XOR || ir_is_comparison(operation);
    if (depth == LONGEST_WALK ||
        !(converts || (tests && ssa_is_constant(ssa, instruction->b, &right))))
        return IR_NO_VALUE;
    IrValue source = expectation(ssa, instruction->a, bits, depth + 1);
    uint64_t result;
    IrType type = ssa_type(ssa, instruction->a);
    if (source && tests && ir_fold(operation, type, ir_with_sign(type, *bits), right, &result))
        *bits = (int64_t)result;
    return source;
}

static void weigh_branch(const Ssa *ssa, IrInstruction *branch) {
    int64_t bits;
    IrValue source = expectation(ssa, branch->a, &bits, 0);
    if (source != IR_NO_VALUE)
        branch->b = bits != 0 ? ssa_at(ssa, source)->c : CHANCE_CERTAIN - ssa_at(ssa, source)->c;
}

// Makes unlikely the branches that lead to `block`, perhaps through blocks that lead nowhere else.
static void chill(const Ssa *ssa, BlockId block, bool *is_cold, BlockId *stack) {
    uint32_t depth = 0;
    for (stack[depth++] = block; depth != 0;) {
        const EdgeList *predecessors = &ssa_block(ssa, stack[--depth])->predecessors;
        for (uint32_t i = 0; i < predecessors->count; i++) {
            Edge edge = predecessors->items[i];
            IrInstruction *last = ssa_terminator(ssa, edge.block);
            if (last->operation == IR_IF) {
                last->b = edge.index == 0 ? 1 : CHANCE_CERTAIN - 1;
            } else if (last->operation == IR_GOTO && !is_cold[edge.block]) {
                is_cold[edge.block] = true;
                stack[depth++] = edge.block;
            }
        }
    }
}

// An expectation gets in the way of other passes, so only one that is returned outlasts this, and
// only while a caller may yet branch on it.
static bool take_expectations(Optimizer *o, bool keeps_returned) {
    Ssa *ssa = o->ssa;
    if (!opt_has_operation(ssa, IR_EXPECT, IR_COLD_PATH))
        return false;
    bool *is_returned = NEW_ARRAY(o->scratch, bool, ssa_value_count(ssa));
    bool *is_cold = NEW_ARRAY(o->scratch, bool, ssa->blocks.count);
    BlockId *stack = NEW_ARRAY(o->scratch, BlockId, ssa->blocks.count);
    FOR_EACH_BLOCK (block, ssa) {
        IrInstruction *last = ssa_terminator(ssa, block);
        int64_t bits;
        if (last->operation == IR_IF)
            weigh_branch(ssa, last);
        else if (last->operation == IR_RETURN && keeps_returned)
            is_returned[expectation(ssa, last->a, &bits, 0)] = true;
    }
    FOR_EACH_BLOCK (block, ssa)
        FOR_EACH_VALUE (value, ssa, block) {
            const IrInstruction *instruction = ssa_at(ssa, value);
            int64_t bits;
            if (instruction->operation == IR_COLD_PATH) {
                chill(ssa, block, is_cold, stack);
                ssa_remove(ssa, value);
            } else if (instruction->operation == IR_EXPECT &&
                       (!is_returned[value] || ssa_is_constant(ssa, instruction->a, &bits))) {
                ssa_replace(ssa, value, instruction->a);
            }
        }
    return true;
}

bool opt_take_expectations(Optimizer *o) {
    return take_expectations(o, true);
}

bool opt_end_expectations(Optimizer *o) {
    return take_expectations(o, false);
}

// ---- Questions about constants

static bool answer_constants(Optimizer *o, bool is_last_chance) {
    Ssa *ssa = o->ssa;
    if (!opt_has_operation(ssa, IR_IS_CONSTANT, IR_IS_CONSTANT))
        return false;
    bool has_changed = false;
    FOR_EACH_BLOCK (block, ssa)
        FOR_EACH_VALUE (value, ssa, block) {
            if (ssa_at(ssa, value)->operation != IR_IS_CONSTANT)
                continue;
            IrOperation operand = ssa_at(ssa, ssa_resolve(ssa, ssa_at(ssa, value)->a))->operation;
            bool is_constant = operand == IR_CONSTANT || operand == IR_WIDE_CONSTANT;
            if (is_constant || is_last_chance) {
                ssa_replace(ssa, value, ssa_integer(ssa, IR_I32, is_constant));
                has_changed = true;
            }
        }
    return has_changed;
}

bool opt_confirm_constants(Optimizer *o) {
    return answer_constants(o, false);
}

bool opt_deny_constants(Optimizer *o) {
    return answer_constants(o, true);
}

// ---- Prefetches

bool opt_issue_prefetches(Optimizer *o) {
    Ssa *ssa = o->ssa;
    IrFunction *function = &ssa->function;
    const MachineInstruction *rows = o->dialect->machine->prefetches;
    if (!rows || !opt_has_operation(ssa, IR_PREFETCH, IR_PREFETCH))
        return false;
    FOR_EACH_BLOCK (block, ssa)
        FOR_EACH_VALUE (value, ssa, block) {
            const IrInstruction *hint = ssa_at(ssa, value);
            if (hint->operation != IR_PREFETCH)
                continue;
            const MachineInstruction *row = &rows[hint->b % IR_PREFETCH_KINDS];
            if (row->needs & ~function->features)
                row = &rows[hint->b % IR_PREFETCH_TO_WRITE];
            PUSH(function->arena, &function->intrinsics,
                 (IrIntrinsic){str_from(row->mnemonic), .values = {hint->a}, .is_address = {true},
                               .value_count = 1});
            ssa_insert(ssa, value, IR_INTRINSIC_EFFECT, IR_VOID, function->intrinsics.count - 1, 0,
                       0);
            ssa_remove(ssa, value);
        }
    return true;
}
