// Inlining a small function into itself. Most calls of one that does little but recur are near the
// leaves, where the call is most of the work; and a deep descent outruns the processor's guesses of
// where returns go.
#include "opt/unit.h"

enum { LARGEST_BODY = 40, LARGEST_RESULT = 120, MOST_LEVELS = 5 };

typedef Vector(IrValue) CallList;

// None if the function calls anything else, since that would take the time.
static CallList find_own_calls(Optimizer *o, const IrFunction *code) {
    const Ssa *ssa = o->ssa;
    CallList calls = {0};
    FOR_EACH_BLOCK (block, ssa)
        FOR_EACH_VALUE (value, ssa, block) {
            const IrInstruction *at = ssa_at(ssa, value);
            if (at->operation != IR_CALL || ssa_terminator(ssa, block)->operation == IR_UNREACHABLE)
                continue;
            if (opt_callee(&ssa->function, at) != ssa->function.symbol ||
                !opt_call_fits(&ssa->function, at, code))
                return (CallList){0};
            PUSH(o->scratch, &calls, value);
        }
    return calls;
}

// Each level replaces all the calls, so that however the function recurs, it needs fewer frames.
bool opt_inline_self(Optimizer *o) {
    Ssa *ssa = o->ssa;
    const OptSymbol *symbol = &o->program->unit->symbols[ssa->function.symbol];
    if (o->dialect->optimization.level < OPTIMIZE_SPEED || !o->dialect->optimization.inlines ||
        !symbol->is_final || symbol->refuses_inlining || ssa->function.calls.count == 0 ||
        ssa->order.count > LARGEST_BODY)
        return false;
    CallList calls = find_own_calls(o, symbol->code);
    if (calls.count == 0)
        return false;
    uint64_t frame;
    uint32_t size = opt_size_of(ssa, &frame);
    if (size > LARGEST_BODY || frame != 0 || opt_needs_own_frame(o->program, ssa))
        return false;
    const Ssa *body = ssa_freeze(ssa, ssa->function.arena);
    uint32_t total = size;
    for (int level = 0; level < MOST_LEVELS; level++) {
        uint32_t growth = calls.count * size;
        if (total + growth > LARGEST_RESULT || !opt_may_rewrite(o))
            break;
        total += growth;
        for (uint32_t i = calls.count; i-- != 0;)
            opt_inline(o, calls.items[i], body);
        ssa_tidy(ssa);
        calls = find_own_calls(o, symbol->code);
    }
    return total != size;
}
