// Selection's pass over a function, and adding instructions to the block that it has reached.
#include "codegen/tuned/select.h"

#include "codegen/debug/trail.h"
#include "codegen/tuned/asm.h"
#include "codegen/tuned/call.h"

// Slots of up to this many pages are probed one by one, without a loop or a frame pointer.
enum { MOST_UNROLLED_PROBES = 8 };

MirInstruction *select_begin(Selection *s, unsigned opcode, unsigned size) {
    RESERVE(s->ssa->scratch, &s->pending, 1);
    MirInstruction *instruction = &s->pending.items[s->pending.count++];
    *instruction = (MirInstruction){
        .opcode = opcode, .first_operand = s->mir->operands.count, .source = s->value};
    details_of(instruction)->size = size;
    return instruction;
}

void select_add(Selection *s, MirOperand operand) {
    PUSH(s->mir->arena, &s->mir->operands, operand);
    select_newest(s)->operand_count++;
}

void select_as_recipe(Selection *s) {
    Mir *mir = s->mir;
    MirInstruction recipe = s->pending.items[--s->pending.count];
    recipe.source = IR_NO_VALUE;
    VirtualFacts *facts = &mir->virtuals.items[mir_operands(mir, &recipe)->value];
    facts->recipe = mir->instructions.count;
    if (s->target->recipe_length)
        facts->surcharge = s->target->recipe_length(&recipe) - 1;
    PUSH(mir->arena, &mir->instructions, recipe);
}

static void select_stop(Selection *s, IrValue value) {
    details_of(select_begin(s, TUNED_UNREACHABLE, 0))->condition =
        s->code[value].operation == IR_TRAP;
}

// The rules of every target that has none of its own.
static Rule *const shared_rules[IR_OPERATION_COUNT] = {
    [IR_COPY] = select_copy,
    [IR_ZERO] = select_zero,
    [IR_TABLE] = select_table,
    [IR_SWITCH] = select_switch,
    [IR_RETURN] = select_return,
    [IR_TRAP... IR_UNREACHABLE] = select_stop,
    [IR_ARGUMENT_AREA] = select_argument_area,
    [IR_ASM] = select_asm,
};

static Rule *rule_for(const Selection *s, const IrInstruction *instruction) {
    if (UNLIKELY(s->plan) && s->target->is_planned(s->ssa, instruction))
        return s->target->planned_rule;
    Rule *rule = s->target->scalar_rules[instruction->operation];
    if (rule && is_scalar(instruction->type) && is_scalar(select_type(s, instruction->a)))
        return rule;
    if (rule && instruction->type >= IR_I8X16)
        return s->target->vector_rule;
    rule = s->target->general_rules[instruction->operation];
    if (!rule)
        rule = shared_rules[instruction->operation];
    return rule ? rule : select_delegate;
}

bool select_may_call(const Selection *s, IrValue value) {
    switch (s->code[value].operation) {
    case IR_PHI:
    case IR_GOTO:
    case IR_SEXT ... IR_TRUNCATE:
        return false;
    case IR_STORE:
        return select_type(s, s->code[value].b) == IR_F16;
    case IR_COPY ... IR_ZERO:
    case IR_INTRINSIC_EFFECT:
    case IR_CALL:
    case IR_ASM:
    case IR_THREAD_ADDRESS:
        return true;
    default:
        return rule_for(s, &s->code[value]) == select_delegate;
    }
}

static bool needs_code(const Selection *s, IrValue value) {
    const IrInstruction *instruction = &s->code[value];
    if (instruction->operation == IR_PARAMETER || instruction->operation == IR_RESULT ||
        instruction->operation == IR_YIELD || instruction->operation == IR_GOTO)
        return false;
    return s->facts[value].reg != NO_VIRTUAL ||
           !(ir_operations[instruction->operation].traits & IR_PURE) ||
           (UNLIKELY(s->plan) && s->target->has_home(s, value));
}

// Turns round the instructions that one rule has added, as the block is built from its end.
static void reverse_from(Selection *s, uint32_t first) {
    for (uint32_t i = first, end = s->pending.count; i + 1 < end; i++) {
        MirInstruction other = s->pending.items[--end];
        s->pending.items[end] = s->pending.items[i];
        s->pending.items[i] = other;
    }
}

// Adds code that belongs to no value, before all that the block has so far.
static void add_at_edge(Selection *s, void (*add)(Selection *s)) {
    uint32_t first = s->pending.count;
    s->value = IR_NO_VALUE;
    add(s);
    reverse_from(s, first);
}

static void select_block(Selection *s, BlockId block) {
    Mir *mir = s->mir;
    s->block = block;
    if (UNLIKELY(s->plan) && ssa_terminator(s->ssa, block)->operation == IR_GOTO)
        add_at_edge(s, s->target->leave_block);
    for (IrValue value = ssa_block(s->ssa, block)->last;
         value != IR_NO_VALUE && s->code[value].operation != IR_PHI;
         value = ssa_links(s->ssa, value)->previous) {
        if (!needs_code(s, value))
            continue;
        uint32_t first = s->pending.count;
        s->value = value;
        s->last_write = s->facts[value].last_write;
        rule_for(s, &s->code[value])(s, value);
        reverse_from(s, first);
    }
    if (block == ENTRY_BLOCK)
        add_at_edge(s, select_entry);
    else if (UNLIKELY(s->plan))
        add_at_edge(s, s->target->enter_block);
    if (s->target->finish_block)
        s->target->finish_block(s);
    mir->blocks[block].first = mir->instructions.count;
    mir->blocks[block].count = s->pending.count;
    RESERVE(mir->arena, &mir->instructions, s->pending.count);
    while (s->pending.count != 0)
        mir->instructions.items[mir->instructions.count++] = s->pending.items[--s->pending.count];
}

static void select_phis(Selection *s, BlockId block) {
    Mir *mir = s->mir;
    mir->blocks[block].first_phi = mir->phis.count;
    FOR_EACH_PHI (phi, s->ssa, block) {
        if (UNLIKELY(select_type(s, phi) == IR_F80))
            continue;
        MirPhi added = {select_virtual(s, phi), .first_input = mir->inputs.count};
        PUSH(mir->arena, &mir->phis, added);
        for (uint32_t i = 0; i < ssa_block(s->ssa, block)->predecessors.count; i++) {
            Virtual input = select_virtual(s, ssa_inputs(s->ssa, phi)[i]);
            s->facts[ssa_inputs(s->ssa, phi)[i]].feeds_phi = true;
            PUSH(mir->arena, &mir->inputs, input);
        }
    }
    mir->blocks[block].phi_count = mir->phis.count - mir->blocks[block].first_phi;
}

// Leaves only the slots that are mentioned addressed, and decides what the frame needs for them.
// A second return from setjmp may find a slot's contents wanted after its scope has ended.
static void survey_slots(Selection *s) {
    IrFunction *function = &s->ssa->function;
    for (IrSlot slot = 0; slot < function->slots.count; slot++) {
        function->slots.items[slot].is_addressed = false;
        if (function->calls_returns_twice)
            function->slots.items[slot].scope = 0;
    }
    uint64_t pages = 0;
    for (uint32_t i = 0; i < s->ssa->fixed_capacity; i++) {
        const IrInstruction *fixed = &s->code[s->ssa->fixed[i]];
        if (fixed->operation == IR_SLOT_ADDRESS && fixed->uses != 0) {
            function->slots.items[fixed->a].is_addressed = true;
            pages += function->slots.items[fixed->a].size / s->target->probe_interval;
        }
    }
    TunedFunction *tuned = s->tuned;
    tuned->has_calls = tuned->is_guarded = frame_needs_guard(function);
    tuned->probes_in_loop = s->dialect->hardening.probes_stack && pages > MOST_UNROLLED_PROBES;
    tuned->has_frame_pointer = tuned->probes_in_loop || function->moves_stack ||
                               !s->dialect->optimization.omits_frame_pointer;
}

static const Virtual *find_holders(const Selection *s, uint32_t count) {
    Virtual *holders = NEW_ARRAY(s->mir->arena, Virtual, ssa_value_count(s->ssa));
    for (IrValue value = 1; value < count; value++)
        if (s->facts[value].reg ||
            (ssa_block_of(s->ssa, value) != NO_BLOCK && s->code[value].type != IR_VOID))
            holders[value] =
                s->facts[value].reg ? s->facts[value].reg : s->facts[select_holder(s, value)].reg;
    return holders;
}

Mir *select_function(TunedFunction *tuned, const Dialect *dialect, const SelectionTarget *target) {
    Mir *mir = &tuned->mir;
    Ssa *ssa = mir->ssa;
    ArenaMark mark = arena_mark(ssa->scratch);
    Selection s = {.tuned = tuned,
                   .mir = mir,
                   .ssa = ssa,
                   .dialect = dialect,
                   .target = target,
                   .features = ssa->function.features,
                   .mnemonics = {.arena = ssa->scratch},
                   .code = ssa->function.instructions.items,
                   .facts = NEW_ARRAY(ssa->scratch, ValueFacts, ssa_value_count(ssa))};
    uint32_t value_count = ssa_value_count(ssa);
    survey_slots(&s);
    select_place_parameters(&s);
    select_find_facts(&s);
    if (target->make_plan)
        target->make_plan(&s);
    FOR_EACH_BLOCK (block, ssa)
        select_phis(&s, block);
    for (uint32_t rank = ssa->order.count; rank-- != 0;)
        select_block(&s, ssa->order.items[rank]);
    const Virtual *holders = ssa->story ? find_holders(&s, value_count) : NULL;
    arena_rewind(ssa->scratch, mark);

    RegisterFile registers = target->registers(tuned);
    if (!mir_allocate(mir, &registers))
        return NULL;
    bool frames_all = tuned->is_guarded || tuned->probes_in_loop || tuned->saved_size != 0 ||
                      !dialect->optimization.omits_frame_pointer ||
                      ssa->function.calls_returns_twice ||
                      dialect->hardening.flow & SIGNS_IN_LEAVES;
    mir_lay_out(mir, &registers, !frames_all, select_favours_size(&s));
    if (target->finish)
        target->finish(tuned);
    if (holders)
        mir->trail = trail_follow(mir, holders);
    return mir;
}
