// Noting a function's scopes and names as it is lowered, and then where its code has put them.
// Nothing here changes the IR, so the code is the same as without debug information.
#include "lower/debug/debug.h"

void debug_create(Lowering *l) {
    l->debug = NEW(l->arena, DebugNotes);
    l->debug->trace.stream = l->stream;
    l->generator->trace = &l->debug->trace;
}

static void add(Lowering *l, Note note) {
    PUSH(l->arena, &l->debug->notes, note);
}

// Returns the number of a new trace point, before the next instruction.
static uint32_t point_here(Lowering *l) {
    Trace *trace = &l->debug->trace;
    PUSH(l->arena, &trace->points, (TracePoint){.value = l->ir.instructions.count});
    return trace->points.count - 1;
}

static void add_local(Lowering *l, NoteKind kind, const Decl *decl) {
    add(l, (Note){kind, .position = decl->position, .name = decl->name, decl->type,
                  .local = &l->locals[decl->index]});
    for (const Type *type = decl->type; type && type->is_variably_modified; type = type->base)
        if (type_is_variable_array(type)) {
            const Decl *size = type->size_variable;
            add(l, (Note){NOTE_SIZE, .local = size ? &l->locals[size->index] : NULL});
        }
}

static void add_name(Lowering *l, const Decl *decl) {
    if (decl->kind == DECL_LOCAL)
        add_local(l, NOTE_VARIABLE, decl);
    else if (decl->kind == DECL_ENUMERATOR)
        add(l, (Note){NOTE_ENUMERATOR, .enumerator = decl});
    else if (decl->kind != DECL_GLOBAL)
        add(l, (Note){NOTE_TYPE, .type = decl->type});
    else if (decl->global->kind == GLOBAL_OBJECT)
        add(l, (Note){NOTE_GLOBAL, .global = decl->global});
}

// An old-style parameter that arrives in another type has no name, and sets a local that has.
static const Decl *named_parameter(const Function *function, const Decl *parameter) {
    for (Decl *const *name = function->names; !parameter->name && *name; name++)
        if ((*name)->kind == DECL_LOCAL && (*name)->position == parameter->position)
            return *name;
    return parameter;
}

static bool is_parameter(const Function *function, const Decl *decl) {
    if (decl->kind != DECL_LOCAL || decl->is_parameter)
        return decl->is_parameter;
    for (uint32_t i = 0; i < function->parameter_count; i++)
        if (!function->parameters[i]->name && function->parameters[i]->position == decl->position)
            return true;
    return false;
}

static void open_scope(Lowering *l, Note note) {
    note.code.begin = point_here(l);
    PUSH(l->arena, &l->debug->open, l->debug->notes.count);
    add(l, note);
}

void debug_open_function(Lowering *l, Position call) {
    const Function *function = l->activation->function;
    open_scope(l, l->activation->caller ? (Note){NOTE_INLINED, .position = call, .callee = function}
                                        : (Note){NOTE_FUNCTION, .position = function->position,
                                                 .global = function->global, function->type});
    if (!function->names)
        return;
    for (uint32_t i = 0; i < function->parameter_count; i++)
        add_local(l, NOTE_PARAMETER, named_parameter(function, function->parameters[i]));
    if (function->type->is_variadic)
        add(l, (Note){.kind = NOTE_ELLIPSIS});
    for (Decl *const *name = function->names; *name; name++)
        if (!is_parameter(function, *name))
            add_name(l, *name);
}

void debug_open_block(Lowering *l, const Node *block) {
    open_scope(l, (Note){.kind = NOTE_BLOCK});
    for (Decl *const *name = link_target(block, block->third); *name; name++)
        add_name(l, *name);
}

void debug_close_scope(Lowering *l) {
    DebugNotes *debug = l->debug;
    Note *scope = &debug->notes.items[debug->open.items[--debug->open.count]];
    scope->code.end = point_here(l);
    add(l, (Note){.kind = NOTE_END});
}

void debug_label(Lowering *l, const Label *label, IrLabel place) {
    if (!label->name || l->activation->caller || !l->activation->function->names)
        return;
    Note note = {NOTE_LABEL, .position = label->position, .name = label->name,
                 .code.begin = point_here(l)};
    PUSH(l->arena, &l->debug->labels, (LabelNote){note, place});
}

static DwarfHome home_of(const Lowering *l, const Local *local) {
    if (!local_has_slot(local))
        return (DwarfHome){.kind = HOME_NOWHERE};
    DwarfHome home = l->generator->find_home(l->generator, local->slot);
    home.is_indirect = local->kind >= LOCAL_INDIRECT;
    return home;
}

static void settle_notes(Lowering *l) {
    DebugNotes *debug = l->debug;
    const TracePoint *points = debug->trace.points.items;
    for (uint32_t i = 1; i < debug->notes.count; i++) {
        Note *note = &debug->notes.items[i];
        if (note->kind <= NOTE_BLOCK)
            note->code = (DwarfRange){points[note->code.begin].label, points[note->code.end].label};
        else if (note_has_home(note))
            note->home = home_of(l, note->local);
    }
    for (uint32_t i = 0; i < debug->labels.count; i++) {
        LabelNote label = debug->labels.items[i];
        bool is_reached = l->generator->flow.labels.items[label.label] & LABEL_REACHED;
        label.note.code.begin = is_reached ? points[label.note.code.begin].label : 0;
        add(l, label.note);
    }
}

static void add_to_section(Lowering *l, DwarfRange code) {
    DebugNotes *debug = l->debug;
    uint32_t number = l->stream->section->number;
    while (debug->code.count <= number)
        PUSH(l->arena, &debug->code, (DwarfRange){0});
    DwarfRange *all = &debug->code.items[number];
    *all = (DwarfRange){all->begin ? all->begin : code.begin, code.end};
}

void debug_clear_notes(DebugNotes *debug) {
    debug->notes.count = debug->open.count = debug->labels.count = debug->trace.points.count = 0;
}

static void generate(Lowering *l, Position start, Position end, IrFunction *ir, Mir *mir) {
    DebugNotes *debug = l->debug;
    DwarfRange *code = &debug->notes.items[0].code;
    code->begin = trace_begin(&debug->trace, start, end);
    lower_emit_code(l, ir, mir);
    code->end = stream_mark(l->stream);
    add_to_section(l, *code);
    if (mir)
        debug_note_optimized(l, mir);
    else
        settle_notes(l);
    add(l, (Note){.kind = NOTE_END});
    FunctionNotes kept = {
        arena_copy(l->arena, debug->notes.items, debug->notes.count * sizeof(Note)),
        debug->notes.count};
    PUSH(l->arena, &debug->functions, kept);
    debug_clear_notes(debug);
}

void debug_generate(Lowering *l, const Function *function) {
    generate(l, function->body->position, function->end, &l->ir, NULL);
}

void debug_generate_kept(Lowering *l, const KeptNotes *kept, IrFunction *code, Mir *mir) {
    if (mir) {
        add(l, kept->taken.notes.items[0]);
    } else {
        l->debug->notes = kept->taken.notes;
        l->debug->labels = kept->taken.labels;
        l->debug->trace.points = kept->taken.trace.points;
    }
    generate(l, kept->start, kept->end, code, mir);
}
