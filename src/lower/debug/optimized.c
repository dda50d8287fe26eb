// The notes of optimised functions. Each function's own are kept until its code is emitted, and the
// notes of that code are then made from those of all the functions that have gone into it.
#include "codegen/debug/trail.h"
#include "lower/debug/debug.h"
#include "lower/handover.h"

// ---- Before the optimiser

// Each scope is an origin, and an instruction's is the innermost that it lies in.
static void find_origins(Lowering *l, IrFunction *code) {
    const DebugNotes *debug = l->debug;
    const TracePoint *points = debug->trace.points.items;
    uint32_t *origin_of = NEW_ARRAY(l->arena, uint32_t, code->instructions.count);
    PUSH(l->arena, &code->origins, (IrOrigin){.function = code->symbol});
    uint32_t current = 0;
    for (uint32_t i = 1, value = 0; i < debug->notes.count; i++) {
        const Note *note = &debug->notes.items[i];
        if (note->kind > NOTE_END)
            continue;
        const IrOrigin *open = &code->origins.items[current];
        uint32_t point =
            note->kind == NOTE_END ? debug->notes.items[open->number].code.end : note->code.begin;
        for (; value < points[point].value; value++)
            origin_of[value] = current;
        uint32_t outer = current;
        current = note->kind == NOTE_END ? open->parent : code->origins.count;
        if (note->kind != NOTE_END)
            PUSH(l->arena, &code->origins, (IrOrigin){outer, code->symbol, i, .call = NO_POSITION});
    }
    code->origin_of = origin_of;
}

KeptNotes *debug_keep(Lowering *l, const Function *function, IrFunction *code) {
    find_origins(l, code);
    KeptNotes *kept = NEW(l->arena, KeptNotes);
    *kept = (KeptNotes){function->body->position, function->end, *l->debug};
    KEEP(l->arena, &kept->taken.notes);
    KEEP(l->arena, &kept->taken.labels);
    KEEP(l->arena, &kept->taken.trace.points);
    for (uint32_t i = 0; i < kept->taken.notes.count; i++) {
        Note *note = &kept->taken.notes.items[i];
        if (!note_has_home(note) || !note->local)
            continue;
        note->local = arena_copy(l->arena, note->local, sizeof(Local));
        if (local_has_slot(note->local))
            code->slots.items[note->local->slot].is_shown = true;
    }
    debug_clear_notes(l->debug);
    return kept;
}

// ---- After it

typedef struct RangeNode {
    struct RangeNode *next;
    DwarfRange code;
} RangeNode;

// An origin of the emitted function.
typedef struct {
    RangeNode *first;
    RangeNode *last;
    uint32_t first_child;
    uint32_t next_sibling;
} Scope;

typedef struct {
    Lowering *l;
    const Mir *mir;
    const IrOrigin *origins;
    const TrailStep *steps;
    Scope *scopes;
} Teller;

static void open_range(Teller *t, uint32_t origin, ObjSymbol label) {
    Scope *scope = &t->scopes[origin];
    if (scope->last && scope->last->code.end == label)
        return;
    RangeNode *node = arena_copy(&t->l->scratch, &(RangeNode){.code.begin = label}, sizeof *node);
    scope->last = *(scope->last ? &scope->last->next : &scope->first) = node;
}

static void find_ranges(Teller *t) {
    const MirTrail *trail = t->mir->trail;
    uint32_t current = 0;
    for (uint32_t i = 0; i < trail->steps.count; i++) {
        const TrailStep *step = &t->steps[i];
        for (uint32_t wanted = step->origin; wanted != current;)
            if (wanted > current) {
                open_range(t, wanted, step->label);
                wanted = t->origins[wanted].parent;
            } else {
                t->scopes[current].last->code.end = step->label;
                current = t->origins[current].parent;
            }
        current = step->origin;
    }
    for (uint32_t origin = t->mir->ssa->function.origins.count - 1; origin != 0; origin--) {
        Scope *parent = &t->scopes[t->origins[origin].parent];
        t->scopes[origin].next_sibling = parent->first_child;
        parent->first_child = origin;
    }
}

static void add_span(Teller *t, DwarfSpan span) {
    if (span.code.begin != span.code.end || span.reaches_past_end)
        PUSH(t->l->arena, &t->l->debug->spans, span);
}

static bool tells_of_calls(const Lowering *l) {
    return l->options.dwarf_version >= 5 && l->dialect->debug >= DEBUG_VARIABLES;
}

// Fills in all of a span but its code. Returns false if the value cannot be told.
static bool find_value(const Teller *t, const Stay *stay, DwarfSpan *span) {
    const CodeGenerator *generator = t->l->generator;
    *span = (DwarfSpan){.addend = stay->addend,
                        .is_address = stay->kind == STAY_AS_SLOT || stay->kind == STAY_AS_SYMBOL,
                        .is_on_entry = stay->kind == STAY_AS_ON_ENTRY};
    switch (stay->kind) {
    case STAY_AS_NUMBER:
        return true;
    case STAY_AS_SLOT:
        span->home = generator->find_home(generator, stay->number);
        return t->mir->ssa->function.slots.items[stay->number].is_addressed &&
               span->home.alignment_bits == 0;
    case STAY_AS_SYMBOL:
        span->home = (DwarfHome){(int32_t)stay->number, .kind = HOME_STATIC};
        return true;
    default:
        span->home = generator->find_place(generator, stay->kind == STAY_IN_SPILL, stay->number);
        return !span->is_on_entry || tells_of_calls(t->l);
    }
}

static void add_stay(Teller *t, const Stay *stay) {
    DwarfSpan span;
    if (!find_value(t, stay, &span))
        return;
    span.code = (DwarfRange){t->steps[stay->first].label, t->steps[stay->end].label};
    span.reaches_past_end =
        stay->reaches_into_end && t->steps[stay->end + 1].label != span.code.end;
    add_span(t, span);
}

static void add_call(Teller *t, const TrailCall *call) {
    Lowering *l = t->l;
    DebugNotes *debug = l->debug;
    uint32_t index = debug->notes.count;
    PUSH(l->arena, &debug->notes,
         (Note){NOTE_CALL, .called = call->callee ? lower_find_symbol(l, call->callee) : NULL,
                .call = {t->steps[call->next_step].label, .is_tail = call->is_tail}});
    for (uint32_t i = 0; i < call->argument_count; i++) {
        const TrailArgument *argument = &t->mir->trail->arguments.items[call->first_argument + i];
        DwarfSpan value;
        if (!find_value(t, &argument->value, &value))
            continue;
        PUSH(l->arena, &debug->notes, (Note){NOTE_ARGUMENT, .spans = {debug->spans.count, 2}});
        PUSH(l->arena, &debug->spans,
             (DwarfSpan){.home = l->generator->find_place(l->generator, false, argument->reg)});
        PUSH(l->arena, &debug->spans, value);
        debug->notes.items[index].call.argument_count++;
    }
}

// A variable-length array, and the lengths in types, cannot be told by spans.
static void place_variable(Teller *t, Note *note, IrSlot first_slot) {
    const Local *local = note->local;
    note->home = (DwarfHome){.kind = HOME_NOWHERE};
    if (!local_has_slot(local) || note->type == NULL || note->type->is_variably_modified)
        return;
    IrSlot slot = first_slot + local->slot;
    const IrSlotFacts *facts = &t->mir->ssa->function.slots.items[slot];
    if (!facts->is_shown)
        return;
    if (facts->is_addressed) {
        note->home = t->l->generator->find_home(t->l->generator, slot);
        note->home.is_indirect = local->kind >= LOCAL_INDIRECT;
        return;
    }
    if (local->kind >= LOCAL_INDIRECT || facts->size > 16 || facts->type == IR_I128 ||
        facts->type == IR_F80)
        return;
    const MirTrail *trail = t->mir->trail;
    uint32_t first = t->l->debug->spans.count;
    for (uint32_t i = trail->first_stays[slot]; i != 0; i = trail->stays.items[i].next)
        add_stay(t, &trail->stays.items[i]);
    note->has_spans = true;
    note->spans = (SpanList){first, t->l->debug->spans.count - first};
}

// Adds the notes of a scope but for those of the scopes inside it. Returns false if it has no code.
static bool open_scope(Teller *t, uint32_t index) {
    Lowering *l = t->l;
    const IrOrigin *origin = &t->origins[index];
    const KeptFunction *function = lower_find_symbol(l, origin->function)->kept;
    const Note *notes = function->notes->taken.notes.items;
    if (index != 0) {
        Note note = origin->number != 0 ? notes[origin->number]
                                        : (Note){NOTE_INLINED, .position = origin->call,
                                                 .callee = &function->heading};
        note.has_spans = true;
        note.spans.first = l->debug->spans.count;
        for (const RangeNode *node = t->scopes[index].first; node; node = node->next)
            add_span(t, (DwarfSpan){.code = node->code});
        if ((note.spans.count = l->debug->spans.count - note.spans.first) == 0)
            return false;
        PUSH(l->arena, &l->debug->notes, note);
    }
    for (uint32_t i = origin->number + 1;
         i < function->notes->taken.notes.count && notes[i].kind > NOTE_END; i++) {
        Note note = notes[i];
        if (note_has_home(&note))
            place_variable(t, &note, origin->first_slot);
        if (note.kind != NOTE_ELLIPSIS || index == 0)
            PUSH(l->arena, &l->debug->notes, note);
    }
    return true;
}

void debug_note_optimized(Lowering *l, const Mir *mir) {
    const IrFunction *function = &mir->ssa->function;
    Teller t = {l, mir, function->origins.items, mir->trail->steps.items,
                NEW_ARRAY(&l->scratch, Scope, function->origins.count)};
    find_ranges(&t);
    open_scope(&t, 0);
    l->debug->notes.items[0].has_calls = tells_of_calls(l);
    for (uint32_t i = 0; tells_of_calls(l) && i < mir->trail->calls.count; i++)
        add_call(&t, &mir->trail->calls.items[i]);
    for (uint32_t parent = 0, next = t.scopes[0].first_child; next != 0 || parent != 0;) {
        if (next == 0) {
            PUSH(l->arena, &l->debug->notes, (Note){.kind = NOTE_END});
            next = t.scopes[parent].next_sibling;
            parent = t.origins[parent].parent;
        } else if (open_scope(&t, next)) {
            parent = next;
            next = t.scopes[next].first_child;
        } else {
            next = t.scopes[next].next_sibling;
        }
    }
}
