// Lowering gives an asm statement's outputs by their addresses. Those that go in registers become
// values here, loaded before the statement and stored after it, so their variables can leave
// memory.
#include "codegen/codegen.h"
#include "opt/pass.h"

static void pass_by_value(Ssa *ssa, IrValue statement, IrValue after, IrAsmOperand *operand,
                          uint32_t number, bool is_output) {
    IrValue address = operand->value;
    bool is_read = !is_output || memchr(operand->constraint.text, '+', operand->constraint.length);
    operand->is_address = false;
    operand->value =
        is_read ? ssa_insert(ssa, statement, operand->is_volatile ? IR_VOLATILE_LOAD : IR_LOAD,
                             operand->type, address, 0, 0)
                : ssa_undefined(ssa, operand->type);
    if (!is_output)
        return;
    IrValue result =
        ssa_insert(ssa, ssa_after_results(ssa, statement), IR_RESULT, operand->type, number, 0, 0);
    ssa_insert(ssa, after, operand->is_volatile ? IR_VOLATILE_STORE : IR_STORE, IR_VOID, address,
               result, 0);
}

bool opt_free_asm_operands(Optimizer *o) {
    enum { ROOM_PER_OPERAND = 3 };
    Ssa *ssa = o->ssa;
    bool has_changed = false;
    if (ssa->function.asms.count == 0)
        return false;
    FOR_EACH_BLOCK (block, ssa)
        FOR_EACH_VALUE (value, ssa, block) {
            if (ssa_at(ssa, value)->operation != IR_ASM)
                continue;
            const IrAsm *statement = &ssa->function.asms.items[ssa_at(ssa, value)->b];
            uint32_t chosen = codegen_asm_values(statement, o->dialect, o->scratch);
            if (chosen == 0 || !opt_may_rewrite(o))
                continue;
            IrValue after = ssa_links(ssa, value)->next;
            ssa_reserve(ssa, ROOM_PER_OPERAND * statement->operand_count);
            for (uint32_t i = 0; i < statement->operand_count; i++)
                if (chosen >> i & 1)
                    pass_by_value(ssa, value, after, (IrAsmOperand *)&statement->operands[i], i,
                                  i < statement->output_count);
            has_changed = true;
        }
    return has_changed;
}
