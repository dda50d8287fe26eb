// One reading of all the code that can be reached, as lowering left it. It finds who calls whom and
// with what, and what becomes of each symbol's address.
#include "opt/unit.h"

typedef struct {
    Program *program;
    Arena *arena;
    Vector(IrSymbol) reached;
    // For each symbol, the uses of addresses in it that have not been seen to be harmless.
    int64_t *loose_uses;
    IrSymbol *last_user;
    Vector(IrSymbol) objects; // for each value of the function in hand, what it points into
    Flow flow;
} Survey;

static bool is_passed_alike(const IrPassed *a, const IrPassed *b) {
    if (a->shape && b->shape)
        return a->shape->size == b->shape->size;
    return !a->shape && !b->shape && a->type == b->type;
}

bool opt_call_fits(const IrFunction *caller, const IrInstruction *call, const IrFunction *callee) {
    const IrCall *details = &caller->calls.items[call->b];
    if (details->argument_count < callee->parameters.count || details->flags & IR_CALL_WINDOWS ||
        callee->is_windows || !is_passed_alike(&details->result, &callee->result))
        return false;
    for (uint32_t i = 0; i < callee->parameters.count; i++)
        if (!is_passed_alike(&caller->arguments.items[details->first_argument + i],
                             &callee->parameters.items[i]))
            return false;
    return true;
}

static void reach(Survey *s, IrSymbol symbol) {
    Entity *entity = &s->program->entities[symbol];
    if (!entity->is_reached)
        PUSH(s->arena, &s->reached, symbol);
    entity->is_reached = true;
}

static void note_address(Survey *s, IrSymbol user, IrSymbol symbol) {
    reach(s, symbol);
    s->program->entities[symbol].is_named = true;
    if (s->last_user[symbol] != user && s->program->unit->symbols[symbol].code)
        PUSH(s->arena, &s->program->entities[user].callees, symbol);
    s->last_user[symbol] = user;
}

static bool is_same_everywhere(const Survey *s, const IrInstruction *value) {
    return value->operation == IR_CONSTANT ||
           (value->operation == IR_SYMBOL_ADDRESS && !s->program->unit->symbols[value->a].is_label);
}

static void note_arguments(Survey *s, const IrFunction *caller, const IrInstruction *call,
                           const IrFunction *callee) {
    Entity *entity = &s->program->entities[callee->symbol];
    bool is_first = !entity->arguments;
    if (is_first)
        entity->arguments = NEW_ARRAY(s->arena, IrInstruction, callee->parameters.count);
    bool fits = opt_call_fits(caller, call, callee);
    const IrPassed *passed = &caller->arguments.items[caller->calls.items[call->b].first_argument];
    for (uint32_t i = 0; i < callee->parameters.count; i++) {
        const IrInstruction *given =
            &caller->instructions.items[fits && !passed[i].shape ? passed[i].value : IR_NO_VALUE];
        IrInstruction *known = &entity->arguments[i];
        if (is_first && is_same_everywhere(s, given))
            *known = *given;
        else if (given->operation != known->operation || given->a != known->a ||
                 given->b != known->b)
            known->operation = IR_NOTHING;
    }
}

static void note_call(Survey *s, const IrFunction *caller, const IrInstruction *call) {
    IrSymbol symbol = opt_callee(caller, call);
    const OptSymbol *callee = &s->program->unit->symbols[symbol];
    if (!callee->code)
        return;
    Entity *entity = &s->program->entities[symbol];
    s->loose_uses[symbol]--;
    entity->call_count++;
    entity->caller = caller->symbol;
    if (callee->is_local)
        note_arguments(s, caller, call, callee->code);
}

static void note_access(Survey *s, IrValue address, bool writes) {
    IrSymbol symbol = s->objects.items[address];
    s->loose_uses[symbol]--;
    s->program->entities[symbol].is_written |= writes;
}

static void note_read(Survey *s, IrValue address) {
    note_access(s, address, false);
    s->program->entities[s->objects.items[address]].is_read = true;
}

// Returns the symbol that the value points into, or 0.
static IrSymbol note_instruction(Survey *s, const IrFunction *code, const IrInstruction *at) {
    switch (at->operation) {
    case IR_SYMBOL_ADDRESS:
        note_address(s, code->symbol, at->a);
        return at->a;
    case IR_THREAD_ADDRESS:
        reach(s, at->a);
        s->program->entities[at->a].is_exposed = true;
        return 0;
    case IR_ADD:
    case IR_SUB:
        note_access(s, at->a, false);
        return s->objects.items[at->a];
    case IR_LOAD:
        note_read(s, at->a);
        return 0;
    case IR_COPY:
        note_read(s, at->b);
        note_access(s, at->a, true);
        return 0;
    case IR_STORE:
    case IR_ZERO:
        note_access(s, at->a, true);
        return 0;
    case IR_CALL:
        note_call(s, code, at);
        return 0;
    default:
        return 0;
    }
}

static void survey_code(Survey *s, IrFunction *code) {
    RESERVE(s->arena, &s->objects, code->instructions.count);
    s->objects.items[IR_NO_VALUE] = 0;
    for (IrValue value = 1; value < code->instructions.count; value++) {
        const IrInstruction *instruction = &code->instructions.items[value];
        IrSymbol symbol = s->objects.items[value] = note_instruction(s, code, instruction);
        s->loose_uses[symbol] += instruction->uses;
    }
}

// The quick generator leaves out only what cannot be reached.
static void list_opaque_needs(Survey *s, IrFunction *code) {
    Entity *entity = &s->program->entities[code->symbol];
    flow_analyse(&s->flow, s->arena, code);
    FlowCursor cursor = {0};
    for (IrValue value = 1; value < code->instructions.count; value++) {
        Need need = opt_need_of(code, &code->instructions.items[value]);
        if (need.symbol && flow_reaches(&s->flow, code, &cursor, value))
            PUSH(s->arena, &entity->needs, need);
    }
}

static void survey_symbol(Survey *s, IrSymbol id) {
    const OptSymbol *symbol = &s->program->unit->symbols[id];
    for (uint32_t i = 0; i < symbol->mentions.count; i++) {
        Entity *mentioned = &s->program->entities[symbol->mentions.items[i]];
        mentioned->is_exposed = mentioned->is_named = mentioned->is_in_data = true;
        reach(s, symbol->mentions.items[i]);
    }
    if (symbol->code)
        survey_code(s, symbol->code);
    if (symbol->is_opaque)
        list_opaque_needs(s, symbol->code);
    s->program->has_flattening |= symbol->flattens;
}

static void settle_facts(Survey *s, IrSymbol id) {
    const OptSymbol *symbol = &s->program->unit->symbols[id];
    Entity *entity = &s->program->entities[id];
    IrSymbolFacts *facts = &s->program->unit->facts.items[id];
    entity->is_exposed |= !symbol->is_local || s->loose_uses[id] != 0;
    facts->is_private = !entity->is_exposed;
    facts->is_read_only |= facts->is_private && !facts->is_function && !entity->is_written;
    facts->is_never_read = facts->is_private && !entity->is_read;
    facts->has_contents &= facts->is_read_only;
    // A function that is always given another as an argument may come to call it by name.
    for (uint32_t i = 0; entity->arguments && i < symbol->code->parameters.count; i++)
        if (entity->arguments[i].operation == IR_SYMBOL_ADDRESS && !entity->is_exposed)
            note_address(s, id, entity->arguments[i].a);
}

void opt_survey(Program *program) {
    OptUnit *unit = program->unit;
    uint32_t count = unit->facts.count;
    Survey s = {.program = program,
                .arena = unit->arena,
                .loose_uses = NEW_ARRAY(unit->arena, int64_t, count),
                .last_user = NEW_ARRAY(unit->arena, IrSymbol, count)};
    for (IrSymbol id = 1; id < count; id++)
        if (unit->symbols[id].emission == EMIT_ALWAYS)
            reach(&s, id);
    for (uint32_t i = 0; i < s.reached.count; i++)
        survey_symbol(&s, s.reached.items[i]);
    for (IrSymbol id = 1; id < count; id++)
        settle_facts(&s, id);
}
