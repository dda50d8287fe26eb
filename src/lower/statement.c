// Statements. Every way out of a scope runs the guards that it leaves: cleanup functions, and the
// release of variable-length arrays.
#include "ir/hint.h"
#include "lower/sanitize/hooks.h"

static IrLabel lower_label(Lowering *l, const Label *label) {
    return lower_needed_label(l, &l->activation->labels[label->index]);
}

// ---- Guards and jumps

static NO_INLINE void open_guard(Lowering *l, const Guard *guard) {
    OpenGuard open = {.guard = guard};
    if (!guard->cleanup) {
        open.saved_stack = ir_variable(&l->ir, IR_POINTER);
        ir_set(&l->ir, open.saved_stack, ir_stack_save(&l->ir));
    } else if (l->dialect->exceptions) {
        open.landing = NEW(&l->scratch, Landing);
        open.landing->outer = l->landing;
        l->landing = open.landing;
    }
    PUSH(l->arena, &l->guards, open);
}

static void run_guard(Lowering *l, const OpenGuard *open) {
    if (open->landing) {
        lower_run_cleanup(l, open);
        return;
    }
    if (open->guard->cleanup) {
        lower_value(l, open->guard->cleanup);
        return;
    }
    if (l->guarded)
        sanitize_release_stack(l, ir_get(&l->ir, open->saved_stack));
    ir_stack_restore(&l->ir, ir_get(&l->ir, open->saved_stack));
}

// Jumps to one place share the code of the guards on their way, which keeps it linear in size.
static void leave_by(Lowering *l, Exit exit) {
    for (uint32_t i = l->guards.count; i > exit.guard_count; i--) {
        OpenGuard *open = &l->guards.items[i - 1];
        for (const Route *route = open->routes; route; route = route->next)
            if (route->destination == exit.label) {
                ir_jump(&l->ir, route->start);
                return;
            }
        Route route = {open->routes, exit.label, ir_new_label(&l->ir)};
        open->routes = arena_copy(&l->scratch, &route, sizeof route);
        ir_place_label(&l->ir, route.start);
        run_guard(l, open);
    }
    if (UNLIKELY(l->guarded))
        sanitize_jump(l, exit);
    ir_jump(&l->ir, exit.label);
}

NO_INLINE void lower_goto(Lowering *l, const Label *label) {
    const Guard *there = label->guard;
    uint32_t kept = l->guards.count;
    for (; kept > l->activation->first_guard; kept--) {
        const Guard *here = l->guards.items[kept - 1].guard;
        while (there && there->depth > here->depth)
            there = there->outer;
        if (there == here)
            break;
    }
    leave_by(l, (Exit){lower_label(l, label), kept, true});
}

static NO_INLINE void return_statement(Lowering *l, const Node *result) {
    Activation *activation = l->activation;
    const Type *type = activation->function->type->base->unqualified;
    IrValue value = result ? lower_value(l, result) : IR_NO_VALUE;
    if (type->kind == TYPE_VOID)
        value = IR_NO_VALUE;
    if (UNLIKELY(l->checks) && value != IR_NO_VALUE)
        sanitize_return(l, result, value);
    if (LIKELY(activation->exit == IR_NO_LABEL && l->guards.count == 0)) {
        ir_return(&l->ir, value);
        return;
    }
    activation->has_returned = true;
    if (activation->exit == IR_NO_LABEL)
        lower_prepare_exit(l, activation->scope);
    if (value != IR_NO_VALUE)
        lower_store(l, lower_slot_object(l, type, activation->result), type, value);
    leave_by(l, (Exit){activation->exit, activation->first_guard, false});
}

static NO_INLINE void place_label(Lowering *l, const Label *label) {
    IrLabel place = lower_label(l, label);
    if (UNLIKELY(label->address))
        ir_export_label(&l->ir, place, lower_symbol(l, label->address)->id);
    ir_place_label(&l->ir, place);
    if (UNLIKELY(l->debug))
        debug_label(l, label, place);
    if (UNLIKELY(l->guarded))
        sanitize_label(l, label, place);
}

// ---- Blocks

// What was current outside a block.
typedef struct {
    uint32_t block_scope;
    uint32_t guard_count;
} Outside;

static Outside enter_block(Lowering *l, const Node *node) {
    Outside outside = {l->block_scope, l->guards.count};
    ir_begin_scope(&l->ir);
    l->block_scope = l->ir.scope;
    if (UNLIKELY(node->third))
        debug_open_block(l, node);
    for (const Node *statement = node_left(node); statement; statement = node_next(statement))
        lower_statement(l, statement);
    return outside;
}

static NO_INLINE void close_guard(Lowering *l, OpenGuard open) {
    run_guard(l, &open);
    if (open.landing)
        lower_close_landing(l, &open);
}

static void leave_block(Lowering *l, const Node *node, Outside outside) {
    for (uint32_t i = l->guards.count; i > outside.guard_count; i--)
        close_guard(l, l->guards.items[i - 1]);
    if (UNLIKELY(l->guarded))
        sanitize_end_block(l);
    if (UNLIKELY(node->third))
        debug_close_scope(l);
    l->guards.count = outside.guard_count;
    l->block_scope = outside.block_scope;
    ir_end_scope(&l->ir);
}

static NO_INLINE void block(Lowering *l, const Node *node) {
    leave_block(l, node, enter_block(l, node));
}

NO_INLINE IrValue lower_statement_expression(Lowering *l, const Node *node) {
    IrValue copy = is_aggregate(l, node->type) ? lower_temporary(l, node->type) : IR_NO_VALUE;
    Position position = l->ir.position;
    Outside outside = enter_block(l, node);
    if (node->right)
        l->ir.position = node_right(node)->position;
    IrValue value = node->right ? lower_value(l, node_right(node)) : IR_NO_VALUE;
    if (copy != IR_NO_VALUE) {
        lower_write(l, copy, node->type, value);
        value = copy;
    }
    leave_block(l, node, outside);
    l->ir.position = position;
    return value;
}

// ---- Choices and loops

static void optional_statement(Lowering *l, const Node *node) {
    if (node)
        lower_statement(l, node);
}

static NO_INLINE void if_statement(Lowering *l, const Node *node) {
    IrLabel end = ir_new_label(&l->ir);
    for (; node && node->kind == NODE_IF; node = node_third(node)) {
        IrLabel otherwise = node->third ? ir_new_label(&l->ir) : end;
        l->ir.position = node->position;
        lower_branch(l, node_left(node), false, otherwise);
        optional_statement(l, node_right(node));
        if (otherwise != end) {
            ir_jump(&l->ir, end);
            ir_place_label(&l->ir, otherwise);
        }
    }
    optional_statement(l, node);
    ir_place_label(&l->ir, end);
}

// The test stands at the bottom, so that a round takes one branch.
static NO_INLINE void loop(Lowering *l, const Node *node) {
    const Node *condition = node_left(node);
    // The `do ... while (0)` of macros does not make its variables any hotter.
    bool repeats = !condition || !node_is_constant_truth(condition, false);
    IrLabel top = ir_new_label(&l->ir);
    IrLabel next = ir_new_label(&l->ir);
    IrLabel end = ir_new_label(&l->ir);
    IrLabel test = IR_NO_LABEL;
    if (node->kind == NODE_LOOP && condition && !node_is_constant_truth(condition, true)) {
        test = node->third ? ir_new_label(&l->ir) : next;
        ir_jump(&l->ir, test);
    }
    if (repeats) {
        ir_begin_loop(&l->ir);
        ir_place_label(&l->ir, top);
    }
    Exit outer_break = l->break_exit;
    Exit outer_continue = l->continue_exit;
    l->break_exit = (Exit){end, l->guards.count, false};
    l->continue_exit = (Exit){next, l->guards.count, false};
    optional_statement(l, node_right(node));
    l->break_exit = outer_break;
    l->continue_exit = outer_continue;
    ir_place_label(&l->ir, next);
    if (node->kind == NODE_LOOP)
        optional_statement(l, node_third(node));
    if (test != IR_NO_LABEL && test != next)
        ir_place_label(&l->ir, test);
    if (repeats) {
        l->ir.position = node->position;
        if (condition)
            lower_branch(l, condition, true, top);
        else
            ir_jump(&l->ir, top);
        ir_end_loop(&l->ir);
    }
    ir_place_label(&l->ir, end);
}

static IrValue case_constant(Lowering *l, IrValue like, unsigned __int128 number) {
    return ir_constant(&l->ir, ir_type_of(&l->ir, like), (uint64_t)number,
                       (uint64_t)(number >> 64));
}

// For what the IR's switch does not take, and for a constant, whose comparisons fold.
static void compare_with_cases(Lowering *l, IrValue value, const Switch *choice,
                               IrLabel otherwise) {
    for (uint32_t i = 0; i < choice->count; i++) {
        const Case *range = &choice->cases[i];
        IrValue distance = ir_binary(&l->ir, IR_SUB, value, case_constant(l, value, range->low));
        IrValue is_inside =
            ir_compare(&l->ir, IR_ULE, distance, case_constant(l, value, range->high - range->low));
        ir_branch(&l->ir, is_inside, true, lower_label(l, range->label));
    }
    ir_jump(&l->ir, otherwise);
}

static NO_INLINE void dispatch(Lowering *l, const Node *node, IrLabel end) {
    const Switch *choice = link_target(node, node->third);
    const Type *type = node_left(node)->type;
    IrValue value = lower_value(l, node_left(node));
    value = lower_resize(l, value, type->is_signed, MAX(lower_type(l, type), IR_I32));
    IrLabel otherwise = choice->otherwise ? lower_label(l, choice->otherwise) : end;
    int64_t bits;
    if (lower_type(l, type) == IR_I128 || ir_is_constant(&l->ir, value, &bits)) {
        compare_with_cases(l, value, choice, otherwise);
        return;
    }
    IrCase *cases = arena_allocate(&l->scratch, choice->count * sizeof *cases);
    for (uint32_t i = 0; i < choice->count; i++) {
        const Case *range = &choice->cases[i];
        cases[i] =
            (IrCase){(uint64_t)range->low, (uint64_t)range->high, lower_label(l, range->label)};
    }
    ir_set_cases(&l->ir, ir_switch(&l->ir, value, type->is_signed), cases, choice->count,
                 otherwise);
}

static NO_INLINE void switch_statement(Lowering *l, const Node *node) {
    IrLabel end = ir_new_label(&l->ir);
    dispatch(l, node, end);
    Exit outer = l->break_exit;
    l->break_exit = (Exit){end, l->guards.count, false};
    optional_statement(l, node_right(node));
    l->break_exit = outer;
    ir_place_label(&l->ir, end);
}

void lower_statement(Lowering *l, const Node *node) {
    l->ir.position = node->position;
    switch (node->kind) {
    case NODE_BLOCK:
        block(l, node);
        break;
    case NODE_DECLARE:
        lower_declaration(l, node);
        break;
    case NODE_GUARD:
        open_guard(l, node->guard);
        break;
    case NODE_IF:
        if_statement(l, node);
        break;
    case NODE_LOOP:
    case NODE_DO:
        loop(l, node);
        break;
    case NODE_SWITCH:
        switch_statement(l, node);
        break;
    case NODE_LABEL:
        place_label(l, node->label);
        if (UNLIKELY(node->label->is_cold))
            ir_hint(&l->ir, IR_COLD_PATH, IR_VOID, 0, 0, 0);
        break;
    case NODE_GOTO:
        lower_goto(l, node->label);
        break;
    case NODE_COMPUTED_GOTO:
        ir_indirect_jump(&l->ir, lower_value(l, node_left(node)));
        break;
    case NODE_BREAK:
        leave_by(l, l->break_exit);
        break;
    case NODE_CONTINUE:
        leave_by(l, l->continue_exit);
        break;
    case NODE_RETURN:
        return_statement(l, node_left(node));
        break;
    case NODE_ASM:
        lower_asm(l, node);
        break;
    default:
        l->discarded = node;
        lower_value(l, node);
    }
}
