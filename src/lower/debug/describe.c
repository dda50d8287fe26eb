// Describing the translation unit to a debugger: its objects, its functions from their notes, and
// the types that those use.
#include "as/target.h"
#include "lower/debug/debug.h"

// An object that was never emitted has no home, and one from elsewhere is only declared.
static void write_object(Describer *d, const Global *global) {
    const Symbol *symbol = global->symbol;
    DwarfEntry entry = {.tag = DW_TAG_variable,
                        .name = name_str(global->name),
                        .place = debug_place(d, global->position),
                        .type = debug_type(d, global->type),
                        .flags = global->is_external ? ENTRY_EXTERNAL : 0};
    if (!global->is_defined || global->attributes.flags & ATTRIBUTE_WEAK_REFERENCE)
        entry.flags |= ENTRY_DECLARATION;
    else if (symbol && symbol->is_emitted)
        entry.home = (DwarfHome){(int32_t)symbol->id,
                                 .kind = global->is_thread_local ? HOME_THREAD : HOME_STATIC};
    // gdb takes this in place of the name, so it is given only where it must find the symbol.
    if (entry.flags & ENTRY_DECLARATION)
        entry.linkage_name = attribute_details(global->attributes)->assembler_name;
    dwarf_write_entry(d->writer, &entry);
}

static void write_objects(Describer *d) {
    const Lowering *l = d->lowering;
    for (uint32_t i = 0; i < l->needed.count; i++) {
        const Global *global = l->needed.items[i]->global;
        if (global->kind == GLOBAL_OBJECT && global->has_linkage &&
            (d->has_types || (global->is_external && global->is_defined)))
            write_object(d, global);
    }
}

static DwarfEntry function_entry(Describer *d, const Global *global, const Type *type,
                                 Position position) {
    return (DwarfEntry){.tag = DW_TAG_subprogram,
                        .name = name_str(global->name),
                        .place = debug_place(d, position),
                        .type = debug_type(d, type->base),
                        .flags = (global->is_external ? ENTRY_EXTERNAL : 0) |
                                 (type->is_prototyped ? ENTRY_PROTOTYPED : 0)};
}

static DwarfId origin_of(Describer *d, const Function *callee) {
    bool is_new;
    DwarfId id = debug_id_for(d, callee, &is_new);
    if (is_new)
        PUSH(d->arena, &d->inlined, callee);
    return id;
}

// Each inlined copy describes its own variables, so an origin has none.
static void write_origins(Describer *d) {
    for (uint32_t i = 0; i < d->inlined.count; i++) {
        const Function *callee = d->inlined.items[i];
        DwarfEntry entry = function_entry(d, callee->global, callee->type, callee->position);
        entry.id = origin_of(d, callee);
        entry.flags |= ENTRY_INLINED;
        dwarf_write_entry(d->writer, &entry);
    }
}

static DwarfId callee_of(Describer *d, const Symbol *symbol) {
    bool is_new;
    DwarfId id = debug_id_for(d, symbol, &is_new);
    if (is_new)
        PUSH(d->arena, &d->called, symbol);
    return id;
}

// A debugger needs only the name of a callee, to see whether that is where the call went.
static void write_callees(Describer *d) {
    for (uint32_t i = 0; i < d->called.count; i++) {
        const Global *global = d->called.items[i]->global;
        dwarf_write_entry(
            d->writer,
            &(DwarfEntry){.tag = DW_TAG_subprogram,
                          .flags = ENTRY_DECLARATION,
                          .id = callee_of(d, d->called.items[i]),
                          .name = name_str(global->name),
                          .linkage_name = attribute_details(global->attributes)->assembler_name});
    }
}

// Returns the last of its notes.
static const Note *write_call(Describer *d, const Note *call) {
    dwarf_write_entry(
        d->writer, &(DwarfEntry){.tag = DW_TAG_call_site,
                                 .flags = call->call.argument_count != 0 ? ENTRY_HAS_CHILDREN : 0,
                                 .origin = call->called ? callee_of(d, call->called) : 0,
                                 .return_address = call->call.return_address,
                                 .is_tail_call = call->call.is_tail});
    for (uint32_t i = 1; i <= call->call.argument_count; i++) {
        const DwarfSpan *spans = &d->lowering->debug->spans.items[call[i].spans.first];
        dwarf_write_entry(d->writer, &(DwarfEntry){.tag = DW_TAG_call_site_parameter,
                                                   .home = spans[0].home,
                                                   .call_value = &spans[1]});
    }
    if (call->call.argument_count != 0)
        dwarf_end_children(d->writer);
    return call + call->call.argument_count;
}

static DwarfSpans spans_of(const Describer *d, const Note *note) {
    if (!note->has_spans || note->spans.count == 0)
        return (DwarfSpans){0};
    return (DwarfSpans){&d->lowering->debug->spans.items[note->spans.first], note->spans.count,
                        d->function_start, !d->lowering->stream->is_text};
}

// Returns the last of the scope's notes that it has dealt with.
static const Note *write_scope(Describer *d, const Note *note) {
    if (!note->has_spans && note->code.begin == note->code.end) {
        for (int depth = 1; depth > 0;) {
            note++;
            depth += (note->kind < NOTE_END) - (note->kind == NOTE_END);
        }
        return note;
    }
    DwarfEntry entry = {.tag = DW_TAG_lexical_block};
    if (note->kind == NOTE_FUNCTION) {
        entry = function_entry(d, note->global, note->type, note->position);
        d->function_start = note->code.begin;
        entry.has_all_tail_calls = note->has_calls;
    } else if (note->kind == NOTE_INLINED) {
        entry.tag = DW_TAG_inlined_subroutine;
        entry.origin = origin_of(d, note->callee);
        entry.place = debug_place(d, note->position);
    }
    bool is_empty = note[1].kind == NOTE_END;
    DwarfSpans spans = spans_of(d, note);
    if (spans.count > 1)
        entry.ranges = &spans;
    else
        entry.code = spans.count == 1 ? spans.items->code : note->code;
    entry.flags |= is_empty ? 0 : ENTRY_HAS_CHILDREN;
    dwarf_write_entry(d->writer, &entry);
    return note + is_empty;
}

static void write_local(Describer *d, const Note *note) {
    DwarfId type = UNLIKELY(note->type->is_variably_modified) && !type_is_record(note->type)
                       ? debug_write_variable_type(d, note->type, note + 1)
                       : debug_type(d, note->type);
    DwarfSpans spans = spans_of(d, note);
    dwarf_write_entry(d->writer,
                      &(DwarfEntry){.tag = note->kind == NOTE_PARAMETER ? DW_TAG_formal_parameter
                                                                        : DW_TAG_variable,
                                    .name = optional_name(note->name),
                                    .place = debug_place(d, note->position),
                                    .type = type,
                                    .home = note->has_spans ? (DwarfHome){0} : note->home,
                                    .homes = spans.count != 0 ? &spans : NULL});
}

static const Note *write_note(Describer *d, const Note *note) {
    switch (note->kind) {
    case NOTE_FUNCTION ... NOTE_BLOCK:
        return write_scope(d, note);
    case NOTE_END:
        dwarf_end_children(d->writer);
        break;
    case NOTE_PARAMETER:
    case NOTE_VARIABLE:
        write_local(d, note);
        break;
    case NOTE_CALL:
        return write_call(d, note);
    case NOTE_SIZE:
    case NOTE_ARGUMENT:
        break;
    case NOTE_ELLIPSIS:
        dwarf_write_entry(d->writer, &(DwarfEntry){.tag = DW_TAG_unspecified_parameters});
        break;
    case NOTE_GLOBAL:
        write_object(d, note->global);
        break;
    case NOTE_TYPE:
        debug_write_type(d, note->type);
        break;
    case NOTE_ENUMERATOR: {
        const Type *type = debug_entry_for(d, &d->enums, note->enumerator)->value;
        if (type)
            debug_write_type(d, type);
        break;
    }
    case NOTE_LABEL:
        dwarf_write_entry(d->writer, &(DwarfEntry){.tag = DW_TAG_label,
                                                   .name = name_str(note->name),
                                                   .place = debug_place(d, note->position),
                                                   .code.begin = note->code.begin});
    }
    return note;
}

static void write_functions(Describer *d) {
    const DebugNotes *debug = d->lowering->debug;
    for (uint32_t i = 0; i < debug->functions.count; i++) {
        FunctionNotes function = debug->functions.items[i];
        // The names and types have long left the cache.
        for (uint32_t j = 0; j < function.count; j++) {
            __builtin_prefetch(function.notes[j].name);
            __builtin_prefetch(function.notes[j].type);
        }
        for (const Note *note = function.notes; note < function.notes + function.count; note++)
            note = write_note(d, note);
    }
}

// An enum at file scope counts as used if one of its constants is. Any other belongs to a block.
static void want_enum(Describer *d, const Type *type) {
    const Record *record = type->record;
    if (record->member_count != 0 && record->enumerators[0]->depth != 0) {
        debug_entry_for(d, &d->enums, record->enumerators[0])->value = (void *)type;
        return;
    }
    for (uint32_t i = 0; i < record->member_count; i++)
        if (record->enumerators[i]->is_used) {
            debug_type(d, type);
            return;
        }
}

static void want_types(Describer *d, const Unit *unit) {
    for (uint32_t i = 0; i < unit->enums.count; i++)
        want_enum(d, unit->enums.items[i]);
    for (uint32_t i = 0; i < unit->cast_types.count; i++)
        debug_type(d, unit->cast_types.items[i]);
}

static DwarfUnit describe_unit(Describer *d) {
    const Lowering *l = d->lowering;
    DwarfRange *ranges = l->debug->code.items;
    uint32_t count = 0;
    for (uint32_t i = 0; i < l->debug->code.count; i++)
        if (ranges[i].begin)
            ranges[count++] = ranges[i];
    bool is_c11 = l->dialect->standard >= STANDARD_C11 && d->version >= 5;
    return (DwarfUnit){.version = d->version,
                       .language = is_c11                                 ? DW_LANG_C11
                                   : l->dialect->standard >= STANDARD_C99 ? DW_LANG_C99
                                                                          : DW_LANG_C89,
                       .thread_offset_modifier = l->stream->target->thread_offset_modifier,
                       .producer = d->input->producer,
                       .name = debug_path(d, d->input->path),
                       .directory = debug_path(d, d->input->directory),
                       .has_macros = l->dialect->debug >= DEBUG_MACROS,
                       .ranges = ranges,
                       .range_count = count};
}

void lower_describe(Lowering *lowering, const Unit *unit, const DebugInput *input) {
    Arena *arena = lowering->arena;
    Object *object = lowering->stream->object;
    Describer d = {.lowering = lowering,
                   .arena = arena,
                   .input = input,
                   .version = lowering->options.dwarf_version,
                   .has_types = lowering->dialect->debug >= DEBUG_VARIABLES,
                   .files.arena = arena,
                   .ids.arena = arena,
                   .enums.arena = arena};
    if (dwarf_section(object, ".debug_info")->number + 1 != object->sections.count) {
        diag_error(lowering->diag, NO_POSITION, "'-g' is used, but .debug_info has contents");
        return;
    }
    uint32_t first_section = object->sections.count - 1;
    DwarfUnit dwarf_unit = describe_unit(&d);
    debug_begin_files(&d, &dwarf_unit);
    debug_settle_lines(&d);
    d.writer = dwarf_begin_unit(object, &dwarf_unit);
    want_types(&d, unit);
    write_objects(&d);
    write_functions(&d);
    write_origins(&d);
    write_callees(&d);
    debug_write_remaining_types(&d);
    dwarf_end_unit(d.writer);
    if (dwarf_unit.has_macros)
        debug_write_macros(&d);
    stream_end_debug(lowering->stream, first_section);
}
