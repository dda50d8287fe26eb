// Putting a copy of a function in place of a call of it.
#include "ir/story.h"
#include "opt/bits.h"
#include "opt/unit.h"

typedef struct {
    Ssa *ssa;
    const Ssa *callee;
    SsaImport import;
    IrValue call;
} Graft;

// The callee's locals share memory with those of scopes that the call is not in. A pure call may
// have been moved out of its scope, and one that a pass made has none.
static void import_callee(Graft *g) {
    IrFunction *function = &g->ssa->function;
    const IrCall *call = ssa_call(g->ssa, g->call);
    bool has_scope = call->scope != 0 && !(call->flags & IR_CALL_PURE);
    uint32_t scope = has_scope ? call->scope - 1 : 0;
    uint32_t first_scope = function->scopes.count;
    uint32_t first_call = function->calls.count;
    g->import = ssa_import(g->ssa, g->callee, scope);
    for (IrSlot slot = g->import.first_slot; !has_scope && slot < function->slots.count; slot++)
        function->slots.items[slot].scope = 0;
    for (uint32_t i = first_call; i < function->calls.count; i++) {
        IrCall *inner = &function->calls.items[i];
        inner->scope = has_scope && inner->scope != 0 ? inner->scope + first_scope : 0;
    }
}

// The callee has no indirect jump, so the address of a label only tells whose code is running.
static void rename_labels(const Graft *g, const OptSymbol *symbols) {
    Ssa *ssa = g->ssa;
    FOR_EACH_BLOCK (block, g->callee)
        FOR_EACH_VALUE (value, ssa, g->import.blocks[block])
            FOR_EACH_OPERAND (operand, ssa, value)
                if (ssa_at(ssa, *operand)->operation == IR_SYMBOL_ADDRESS &&
                    symbols[ssa_at(ssa, *operand)->a].is_label)
                    *operand = ssa_symbol_address(ssa, ssa->function.symbol);
}

static void insert_copy(Ssa *ssa, IrValue before, IrValue to, IrValue from, uint64_t size) {
    if (size != 0)
        bits_block(ssa, before, to, from, size);
}

static void pass_arguments(const Graft *g) {
    Ssa *ssa = g->ssa;
    const IrPassed *arguments = ir_arguments(&ssa->function, ssa_call(ssa, g->call));
    for (uint32_t i = 0; i < g->callee->function.parameters.count; i++) {
        const IrPassed *parameter = &g->callee->function.parameters.items[i];
        if (parameter->shape)
            insert_copy(ssa, g->call,
                        ssa_slot_address(ssa, g->import.first_slot + parameter->value),
                        arguments[i].value, parameter->shape->size);
    }
    FOR_EACH_VALUE (value, ssa, g->import.blocks[ENTRY_BLOCK])
        if (ssa_at(ssa, value)->operation == IR_PARAMETER)
            ssa_replace(ssa, value, arguments[ssa_at(ssa, value)->a].value);
}

// Turns the returns into jumps to `after`, and gives the value that they bring, if it is a scalar.
static IrValue gather_returns(const Graft *g, BlockId after) {
    Ssa *ssa = g->ssa;
    const IrInstruction *call = ssa_at(ssa, g->call);
    const IrShape *shape = g->callee->function.result.shape;
    IrValue *results = NEW_ARRAY(ssa->scratch, IrValue, g->callee->order.count);
    uint32_t count = 0;
    FOR_EACH_BLOCK (original, g->callee) {
        BlockId block = g->import.blocks[original];
        IrInstruction *last = ssa_terminator(ssa, block);
        if (last->operation != IR_RETURN)
            continue;
        if (shape && last->a != IR_NO_VALUE && call->c != IR_NO_VALUE)
            insert_copy(ssa, ssa_block(ssa, block)->last, call->c, last->a, shape->size);
        results[count++] = last->a;
        *last = (IrInstruction){IR_GOTO, .position = last->position};
        ssa_add_edge(ssa, block, after);
    }
    if (call->type == IR_VOID)
        return IR_NO_VALUE;
    IrValue result = count > 1 ? ssa_add_phi(ssa, after, call->type) : IR_NO_VALUE;
    for (uint32_t i = 0; i < MAX(count, 1); i++) {
        IrValue value = results[i] != IR_NO_VALUE ? results[i] : ssa_undefined(ssa, call->type);
        *(count > 1 ? &ssa_inputs(ssa, result)[i] : &result) = value;
    }
    return result;
}

void opt_inline(Optimizer *o, IrValue call, const Ssa *callee) {
    Ssa *ssa = o->ssa;
    ArenaMark mark = arena_mark(ssa->scratch);
    Graft g = {.ssa = ssa, .callee = callee, .call = call};
    import_callee(&g);
    if (callee->story)
        story_import(ssa, callee, &g.import, call);
    if (callee->function.labels.count != 0)
        rename_labels(&g, o->program->unit->symbols);
    pass_arguments(&g);
    BlockId before = ssa_block_of(ssa, call);
    BlockId after = ssa_split_block(ssa, call);
    ssa_add_goto(ssa, before, g.import.blocks[ENTRY_BLOCK]);
    IrValue result = gather_returns(&g, after);
    if (result != IR_NO_VALUE)
        ssa_replace(ssa, call, result);
    else
        ssa_remove(ssa, call);
    arena_rewind(ssa->scratch, mark);
}
