// Calls that are the last thing a function does. One to the function itself becomes a jump to its
// start, even if a sum or product is still to be taken; any other is marked, to reuse the frame.
#include "opt/branch.h"

enum { MOST_JUMPS_TO_RETURN = 4 };

typedef struct {
    IrValue call;
    IrValue step; // the arithmetic between it and the return, if any
} TailCall;

typedef Vector(TailCall) TailCallList;

// Whether a block goes on to return `result`, or nothing, and does no more.
static bool goes_on_to_return(const Ssa *ssa, BlockId block, IrValue result) {
    for (unsigned jumps = 0; ends_in(ssa, block, IR_GOTO); jumps++) {
        Edge edge = edge_out(ssa, block, 0);
        block = edge.block;
        IrValue last = ssa_block(ssa, block)->last;
        IrValue previous = ssa_links(ssa, last)->previous;
        if (jumps == MOST_JUMPS_TO_RETURN || (previous && previous != ssa_block(ssa, block)->first))
            return false;
        if (previous && ssa_at(ssa, previous)->operation != IR_PHI)
            return false;
        if (previous && ssa_inputs(ssa, previous)[edge.index] == result)
            result = previous;
    }
    IrValue returned = ssa_terminator(ssa, block)->a;
    return ends_in(ssa, block, IR_RETURN) && (returned == result || returned == IR_NO_VALUE);
}

static bool exposes_frame(const Ssa *ssa, IrValue value) {
    IrInstruction *instruction = ssa_at(ssa, value);
    switch (instruction->operation) {
    case IR_LOAD:
    case IR_VOLATILE_LOAD:
    case IR_COPY:
    case IR_ZERO:
        return false;
    case IR_STORE:
    case IR_VOLATILE_STORE:
        return ssa_at(ssa, instruction->b)->operation == IR_SLOT_ADDRESS;
    case IR_FRAME_ADDRESS:
    case IR_ARGUMENT_AREA:
    case IR_VA_START:
        return true;
    default:
        FOR_EACH_OPERAND (operand, ssa, value)
            if (ssa_at(ssa, *operand)->operation == IR_SLOT_ADDRESS)
                return true;
        return false;
    }
}

// For each block, whether by its end a callee might know an address in the frame.
static bool *find_exposed_blocks(Optimizer *o) {
    const Ssa *ssa = o->ssa;
    bool *is_exposed = NEW_ARRAY(o->scratch, bool, ssa->blocks.count);
    BlockId *stack = arena_allocate(o->scratch, ssa->blocks.count * sizeof *stack);
    FOR_EACH_BLOCK (block, ssa) {
        uint32_t depth = 0;
        FOR_EACH_VALUE (value, ssa, block) {
            if (is_exposed[block])
                break;
            if (exposes_frame(ssa, value))
                is_exposed[stack[depth++] = block] = true;
        }
        while (depth != 0) {
            BlockId from = stack[--depth];
            for (uint32_t i = 0; i < successor_count(ssa, from); i++)
                if (!is_exposed[ssa_successor(ssa, from, i)])
                    is_exposed[stack[depth++] = ssa_successor(ssa, from, i)] = true;
        }
    }
    return is_exposed;
}

static bool is_passed_alike(IrPassed a, IrPassed b) {
    return !a.shape && !b.shape && a.type == b.type &&
           (a.type > IR_I16 || a.type == IR_VOID || a.is_signed == b.is_signed);
}

// A long double that nobody wants must still be taken from where it was returned.
static bool may_hand_over(const Ssa *ssa, IrValue call) {
    IrPassed given = ssa_call(ssa, call)->result;
    IrPassed wanted = ssa->function.result;
    if (ssa->function.is_windows != ((ssa_call(ssa, call)->flags & IR_CALL_WINDOWS) != 0))
        return false;
    return is_passed_alike(given, wanted) ||
           (wanted.type == IR_VOID && !wanted.shape && !given.shape && given.type != IR_F80);
}

static bool is_recursive(const Ssa *ssa, IrValue value) {
    const IrFunction *function = &ssa->function;
    const IrInstruction *callee = ssa_at(ssa, ssa_at(ssa, value)->a);
    const IrCall *call = ssa_call(ssa, value);
    if (callee->operation != IR_SYMBOL_ADDRESS || callee->a != function->symbol || !callee->mode ||
        function->is_variadic || call->argument_count != function->parameters.count)
        return false;
    for (uint32_t i = 0; i < call->argument_count; i++)
        if (!is_passed_alike(function->arguments.items[call->first_argument + i],
                             function->parameters.items[i]))
            return false;
    return may_hand_over(ssa, value);
}

// The call that ends a block, or comes just before a last sum or product of its result.
static TailCall last_call(const Ssa *ssa, BlockId block) {
    IrValue last = ssa_links(ssa, ssa_block(ssa, block)->last)->previous;
    const IrInstruction *step = ssa_at(ssa, last);
    if (step->operation == IR_CALL)
        return (TailCall){last, IR_NO_VALUE};
    IrValue call = ssa_links(ssa, last)->previous;
    bool accumulates = (step->operation == IR_ADD || step->operation == IR_MUL) &&
                       ir_is_integer(step->type) && ssa_at(ssa, call)->operation == IR_CALL &&
                       (step->a == call) != (step->b == call);
    return accumulates ? (TailCall){call, last} : (TailCall){0};
}

static TailCallList find_tail_calls(Optimizer *o, bool wants_recursion) {
    const Ssa *ssa = o->ssa;
    TailCallList found = {0};
    if (ssa->function.moves_stack || ssa->function.calls_returns_twice ||
        !o->dialect->optimization.makes_tail_calls)
        return found;
    const bool *is_exposed = NULL;
    FOR_EACH_BLOCK (block, ssa) {
        TailCall tail = last_call(ssa, block);
        if (tail.call == IR_NO_VALUE ||
            !goes_on_to_return(ssa, block, tail.step ? tail.step : tail.call) ||
            !(wants_recursion ? is_recursive(ssa, tail.call)
                              : !tail.step && may_hand_over(ssa, tail.call)))
            continue;
        if (!is_exposed)
            is_exposed = find_exposed_blocks(o);
        if (!is_exposed[block] && opt_may_rewrite(o))
            PUSH(o->scratch, &found, tail);
    }
    return found;
}

bool opt_mark_tail_calls(Optimizer *o) {
    Ssa *ssa = o->ssa;
    TailCallList found = find_tail_calls(o, false);
    bool has_changed = false;
    for (uint32_t i = 0; i < found.count; i++) {
        IrValue call = found.items[i].call;
        BlockId block = ssa_block_of(ssa, call);
        ssa_call(ssa, call)->flags |= IR_CALL_TAIL;
        has_changed |= ends_in(ssa, block, IR_GOTO) || ssa_terminator(ssa, block)->a != call;
        ssa_drop_successors(ssa, block);
        *ssa_terminator(ssa, block) =
            (IrInstruction){IR_RETURN, .a = ssa->function.result.type == IR_VOID ? 0 : call,
                            .position = ssa_at(ssa, call)->position};
    }
    return has_changed;
}

// ---- Recursion

// The function's result is `sum + product * x`, where x is what the round in hand returns. Each is
// a variable, plus one, or 0 if no call needs it.
typedef struct {
    Ssa *ssa;
    BlockId start;
    IrSlot first_parameter;
    IrSlot sum;
    IrSlot product;
} Recursion;

static IrValue apply(const Recursion *r, IrValue before, IrOperation operation, IrSlot accumulator,
                     IrValue value) {
    IrType type = r->ssa->function.result.type;
    if (accumulator == 0)
        return value;
    IrValue old = ssa_insert(r->ssa, before, IR_GET, type, accumulator - 1, 0, 0);
    return ssa_insert(r->ssa, before, operation, type, old, value, 0);
}

static void set(Ssa *ssa, IrValue before, IrSlot slot, IrValue value) {
    ssa_insert(ssa, before, IR_SET, IR_VOID, slot, value, 0);
}

static IrSlot add_accumulator(Ssa *ssa, int64_t initial) {
    IrType type = ssa->function.result.type;
    IrSlot slot = ssa_new_slot(ssa, type, 0, 0);
    set(ssa, ssa_block(ssa, ENTRY_BLOCK)->last, slot, ssa_integer(ssa, type, initial));
    return slot + 1;
}

// Leaves in the entry block only the arrival of the parameters, which become variables.
static void open_loop(Recursion *r) {
    Ssa *ssa = r->ssa;
    r->first_parameter = ssa->function.slots.count;
    for (uint32_t i = 0; i < ssa->function.parameters.count; i++)
        ssa_new_slot(ssa, ssa->function.parameters.items[i].type, 0, 0);
    r->start = ssa_split_block(ssa, ssa_block(ssa, ENTRY_BLOCK)->first);
    ssa_add_goto(ssa, ENTRY_BLOCK, r->start);
    IrValue jump = ssa_block(ssa, ENTRY_BLOCK)->last;
    FOR_EACH_VALUE (value, ssa, r->start) {
        IrInstruction *parameter = ssa_at(ssa, value);
        if (parameter->operation != IR_PARAMETER)
            continue;
        ssa_move_before(ssa, ssa_clone(ssa, value), jump);
        parameter->operation = IR_GET;
        parameter->a += r->first_parameter;
    }
    FOR_EACH_VALUE (value, ssa, ENTRY_BLOCK)
        if (ssa_at(ssa, value)->operation == IR_PARAMETER)
            set(ssa, jump, r->first_parameter + ssa_at(ssa, value)->a, value);
}

static void close_loop(const Recursion *r, TailCall tail) {
    Ssa *ssa = r->ssa;
    BlockId block = ssa_block_of(ssa, tail.call);
    const IrCall *call = ssa_call(ssa, tail.call);
    for (uint32_t i = 0; i < call->argument_count; i++)
        set(ssa, tail.call, r->first_parameter + i,
            ssa->function.arguments.items[call->first_argument + i].value);
    if (tail.step != IR_NO_VALUE) {
        const IrInstruction *step = ssa_at(ssa, tail.step);
        IrValue term =
            apply(r, tail.call, IR_MUL, r->product, step->a == tail.call ? step->b : step->a);
        if (step->operation == IR_MUL)
            set(ssa, tail.call, r->product - 1, term);
        else
            set(ssa, tail.call, r->sum - 1, apply(r, tail.call, IR_ADD, r->sum, term));
        ssa_remove(ssa, tail.step);
    }
    ssa_remove(ssa, tail.call);
    ssa_drop_successors(ssa, block);
    ssa_remove(ssa, ssa_block(ssa, block)->last);
    ssa_add_goto(ssa, block, r->start);
}

bool opt_loop_tail_recursion(Optimizer *o) {
    Ssa *ssa = o->ssa;
    TailCallList found = find_tail_calls(o, true);
    if (found.count == 0)
        return false;
    Recursion r = {.ssa = ssa};
    open_loop(&r);
    for (uint32_t i = 0; i < found.count; i++) {
        IrOperation operation = ssa_at(ssa, found.items[i].step)->operation;
        if (operation == IR_ADD && r.sum == 0)
            r.sum = add_accumulator(ssa, 0);
        if (operation == IR_MUL && r.product == 0)
            r.product = add_accumulator(ssa, 1);
    }
    for (uint32_t i = 0; i < found.count; i++)
        close_loop(&r, found.items[i]);
    ssa_analyse(ssa);
    FOR_EACH_BLOCK (block, ssa) {
        IrValue last = ssa_block(ssa, block)->last;
        IrValue result = ssa_at(ssa, last)->a;
        if (ends_in(ssa, block, IR_RETURN) && result != IR_NO_VALUE)
            ssa_at(ssa, last)->a =
                apply(&r, last, IR_ADD, r.sum, apply(&r, last, IR_MUL, r.product, result));
    }
    ssa_promote(ssa);
    return true;
}
