// What passes between a function and its callers without inlining: constant arguments go down, and
// effects and unused parameters come up.
#include "opt/alias.h"
#include "opt/unit.h"

enum {
    ONLY_READS = IR_CALL_PURE | IR_CALL_WRITES_NOTHING,
    HARMLESS = ONLY_READS | IR_CALL_READS_NOTHING,
    LONGEST_ADDRESS_CHAIN = 8,
    MOST_TRACKED_PARAMETERS = 64
};

bool opt_bind_parameters(Optimizer *o) {
    const Program *program = o->program;
    Ssa *ssa = o->ssa;
    const IrInstruction *arguments = program->entities[ssa->function.symbol].arguments;
    if (!arguments || !opt_knows_all_calls(program, ssa->function.symbol) ||
        o->dialect->optimization.level == OPTIMIZE_FOR_DEBUGGING)
        return false;
    bool changed = false;
    FOR_EACH_VALUE (value, ssa, ENTRY_BLOCK) {
        const IrInstruction *parameter = ssa_at(ssa, value);
        if (parameter->operation == IR_PARAMETER &&
            arguments[parameter->a].operation != IR_NOTHING && opt_may_rewrite(o)) {
            ssa_replace(ssa, value, ssa_fixed(ssa, arguments[parameter->a]));
            changed = true;
        }
    }
    return changed;
}

static bool drop_unused_arguments(Optimizer *o, const IrCall *call, uint64_t unused) {
    bool changed = false;
    for (; unused != 0; unused &= unused - 1) {
        IrPassed *argument =
            &o->ssa->function.arguments.items[call->first_argument + __builtin_ctzll(unused)];
        if (ssa_at(o->ssa, argument->value)->operation != IR_UNDEFINED && opt_may_rewrite(o)) {
            argument->value = ssa_undefined(o->ssa, argument->type);
            changed = true;
        }
    }
    return changed;
}

// The function need not be tidied for this.
static void note_loans(Optimizer *o, const IrCall *call, const Summary *summary) {
    IrPassed *arguments = ir_arguments(&o->ssa->function, call);
    for (uint32_t i = 0; i < MIN(call->argument_count, COUNT_OF(summary->loans)); i++)
        if (summary->loans[i] > arguments[i].loan && opt_may_rewrite(o))
            arguments[i].loan = summary->loans[i];
}

// Returns true if it has cut off the rest of the block.
static bool end_block_after(Optimizer *o, IrValue call) {
    Ssa *ssa = o->ssa;
    IrValue next = ssa_links(ssa, call)->next;
    if (ssa_at(ssa, next)->operation == IR_UNREACHABLE || !opt_may_rewrite(o))
        return false;
    ssa_split_block(ssa, next);
    IrValue end =
        ssa_create(ssa, (IrInstruction){IR_UNREACHABLE, .position = ssa_at(ssa, call)->position});
    ssa_links(ssa, end)->origin = ssa_links(ssa, call)->origin;
    ssa_move_to_end(ssa, end, ssa_block_of(ssa, call));
    return true;
}

static bool inform_block(Optimizer *o, BlockId block) {
    static const Summary unknown;
    Program *program = o->program;
    Ssa *ssa = o->ssa;
    bool changed = false;
    FOR_EACH_VALUE (value, ssa, block) {
        const IrInstruction *at = ssa_at(ssa, value);
        IrSymbol id = at->operation == IR_CALL ? opt_callee(&ssa->function, at) : 0;
        if (id == 0)
            continue;
        const OptSymbol *callee = &program->unit->symbols[id];
        const Summary *summary = opt_summary_for(program, ssa->function.symbol, id);
        if (!summary || !opt_call_fits(&ssa->function, at, callee->code))
            summary = &unknown;
        IrCall *call = ssa_call_of(ssa, at);
        unsigned news = (callee->call_flags | summary->call_flags) & ~call->flags;
        if (news != 0 && opt_may_rewrite(o)) {
            call->flags |= news;
            changed = true;
        }
        note_loans(o, call, summary);
        changed |= drop_unused_arguments(o, call, summary->unused_parameters);
        if ((callee->never_returns || summary->never_returns) && end_block_after(o, value))
            return true;
    }
    return changed;
}

bool opt_inform_calls(Optimizer *o) {
    bool changed = false;
    if (o->ssa->function.calls.count != 0)
        FOR_EACH_BLOCK (block, o->ssa)
            changed |= inform_block(o, block);
    return changed;
}

// ---- Inferring

static const IrInstruction *object_at(const Ssa *ssa, IrValue address) {
    const IrInstruction *at = ssa_at(ssa, address);
    for (int i = 0; i < LONGEST_ADDRESS_CHAIN && ssa_is_address_step(ssa, at); i++)
        at = ssa_at(ssa, at->a);
    return at;
}

static unsigned flags_after_write(const Ssa *ssa, IrValue address) {
    return object_at(ssa, address)->operation == IR_SLOT_ADDRESS ? HARMLESS : 0;
}

static unsigned flags_after_read(const Ssa *ssa, IrValue address) {
    const IrInstruction *object = object_at(ssa, address);
    bool is_steady = object->operation == IR_SLOT_ADDRESS ||
                     (object->operation == IR_SYMBOL_ADDRESS &&
                      ir_symbol_facts(ssa->symbols, object->a)->is_read_only);
    return is_steady ? HARMLESS : ONLY_READS;
}

// Whatever the callee does, the call itself reads the aggregates that it passes and writes the one
// that it receives.
static unsigned flags_after_call(const Ssa *ssa, const IrInstruction *call) {
    const IrCall *details = ssa_call_of(ssa, call);
    const IrPassed *arguments = ir_arguments(&ssa->function, details);
    unsigned flags = details->flags;
    if (flags & IR_CALL_PURE || opt_callee(&ssa->function, call) == ssa->function.symbol)
        flags |= IR_CALL_WRITES_NOTHING;
    for (uint32_t i = 0; i < details->argument_count; i++)
        if (arguments[i].shape)
            flags &= flags_after_read(ssa, arguments[i].value);
    return flags & (call->c != IR_NO_VALUE ? flags_after_write(ssa, call->c) : HARMLESS);
}

// Those of the HARMLESS flags that a function may have in spite of an instruction.
static unsigned flags_after(const Ssa *ssa, const IrInstruction *at) {
    switch (at->operation) {
    case IR_LOAD:
        return flags_after_read(ssa, at->a);
    case IR_STORE:
    case IR_ZERO:
        return flags_after_write(ssa, at->a);
    case IR_COPY:
        return flags_after_write(ssa, at->a) & flags_after_read(ssa, at->b);
    case IR_CALL:
        return flags_after_call(ssa, at);
    case IR_RETURN:
        return ssa->function.result.shape ? ONLY_READS : HARMLESS;
    case IR_GOTO:
    case IR_IF:
    case IR_SWITCH:
    case IR_UNREACHABLE:
    case IR_COLD_PATH:
        return HARMLESS;
    case IR_INTRINSIC:
        return ONLY_READS;
    case IR_THREAD_ADDRESS:
    case IR_FRAME_ADDRESS:
    case IR_RETURN_ADDRESS:
        return 0;
    default:
        return ir_operations[at->operation].traits & IR_PURE ? HARMLESS : 0;
    }
}

// A function with a loop may never return. What it writes on a way that never does, as when an
// assertion fails, is nothing to the code after the call.
static unsigned harmless_flags(const Optimizer *o) {
    const Ssa *ssa = o->ssa;
    unsigned flags =
        ssa->loops.count > 1 || ssa->is_irreducible ? IR_CALL_WRITES_NOTHING : HARMLESS;
    if (o->dialect->rounding_math)
        flags &= ONLY_READS;
    FOR_EACH_BLOCK (block, ssa) {
        bool is_dead_end = ssa_terminator(ssa, block)->operation == IR_UNREACHABLE &&
                           !ssa->function.calls_returns_twice;
        FOR_EACH_VALUE (value, ssa, block) {
            flags &=
                flags_after(ssa, ssa_at(ssa, value)) | (is_dead_end ? IR_CALL_WRITES_NOTHING : 0);
            if (!(flags & IR_CALL_WRITES_NOTHING))
                return 0;
        }
    }
    return flags & IR_CALL_PURE ? flags & ~IR_CALL_WRITES_NOTHING : IR_CALL_WRITES_NOTHING;
}

static bool always_makes_cold_call(const Ssa *ssa) {
    FOR_EACH_VALUE (value, ssa, ENTRY_BLOCK) {
        const IrInstruction *at = ssa_at(ssa, value);
        if (at->operation == IR_CALL && ssa_call_of(ssa, at)->flags & IR_CALL_COLD)
            return ssa->loops.count == 1;
    }
    return false;
}

static uint64_t unused_parameters(const Ssa *ssa) {
    uint64_t unused = 0;
    for (uint32_t i = 0; i < MIN(ssa->function.parameters.count, MOST_TRACKED_PARAMETERS); i++)
        unused |= (uint64_t)!ssa->function.parameters.items[i].shape << i;
    FOR_EACH_VALUE (value, ssa, ENTRY_BLOCK) {
        const IrInstruction *at = ssa_at(ssa, value);
        if (at->operation == IR_PARAMETER && at->a < MOST_TRACKED_PARAMETERS)
            unused &= ~(UINT64_C(1) << at->a);
    }
    return unused;
}

static void infer_loans(Optimizer *o, Summary *summary) {
    const Ssa *ssa = o->ssa;
    ArenaMark mark = arena_mark(o->scratch);
    const Aliasing *aliasing = NULL;
    FOR_EACH_VALUE (value, ssa, ENTRY_BLOCK) {
        const IrInstruction *at = ssa_at(ssa, value);
        if (at->operation == IR_PARAMETER && at->type == IR_POINTER &&
            at->a < COUNT_OF(summary->loans)) {
            aliasing = aliasing ? aliasing : alias_analyse(o);
            summary->loans[at->a] = alias_loan(aliasing, value);
        }
    }
    arena_rewind(o->scratch, mark);
}

void opt_infer_effects(Optimizer *o, Summary *summary) {
    const Ssa *ssa = o->ssa;
    // A call that is not inlined goes to some other definition of such a function.
    if (o->program->unit->symbols[ssa->function.symbol].emission <= EMIT_IF_CALLED)
        return;
    summary->never_returns = true;
    FOR_EACH_BLOCK (block, ssa)
        summary->never_returns &= ssa_terminator(ssa, block)->operation != IR_RETURN;
    // Inline assembly may read a parameter's register, or return by itself.
    if (ssa->function.asms.count != 0) {
        summary->never_returns = false;
        return;
    }
    summary->call_flags = summary->never_returns ? 0 : harmless_flags(o);
    summary->call_flags |= always_makes_cold_call(ssa) ? IR_CALL_COLD : 0;
    if (o->dialect->optimization.level == OPTIMIZE_FOR_DEBUGGING)
        return;
    // Another module's copy has the same effects, but may not have been optimised.
    if (ir_symbol_facts(ssa->symbols, ssa->function.symbol)->is_direct)
        summary->unused_parameters = unused_parameters(ssa);
    if (o->program->entities[ssa->function.symbol].call_count != 0)
        infer_loans(o, summary);
}
