// The end of the file, when every declaration has been seen: emits what is defined and what that
// needs in turn, and then gives the symbols their names and bindings.
#include "as/as.h"
#include "lower/sanitize/hooks.h"

typedef struct {
    Lowering *lowering;
    const Unit *unit;
    uint32_t static_locals;
} Ending;

Str lower_name_in_object(const Global *global) {
    const char *label = attribute_details(global->attributes)->assembler_name;
    return label ? str_from(label) : name_str(global->name);
}

Global *lower_namesake(Lowering *l, const Unit *unit, const Global *global) {
    const AttributeDetails *details = attribute_details(global->attributes);
    const char *name =
        details->target || global->is_defined ? details->target : details->assembler_name;
    if (!name)
        return NULL;
    if (!l->definitions.arena) {
        l->definitions.arena = l->arena;
        for (uint32_t i = 0; i < unit->globals.count; i++) {
            Global *other = unit->globals.items[i];
            if (other->has_linkage && other->is_defined && !other->is_inline_only)
                map_entry(&l->definitions, lower_name_in_object(other))->value = other;
        }
    }
    return map_get(&l->definitions, str_from(name));
}

static bool is_weak_reference(const Global *global) {
    return global->attributes.flags & ATTRIBUTE_WEAK_REFERENCE &&
           attribute_details(global->attributes)->target;
}

bool lower_has_definition(const Global *global) {
    return global->is_defined && !global->is_inline_only && !is_weak_reference(global);
}

static void emit_alias(Ending *ending, const Symbol *symbol) {
    Lowering *l = ending->lowering;
    const Global *global = symbol->global;
    Global *target = lower_namesake(l, ending->unit, global);
    if (!target) {
        diag_error(l->diag, global->position, "'%s' aliased to undefined symbol '%s'",
                   global->name->text, attribute_details(global->attributes)->target);
        return;
    }
    l->stream->position = global->position;
    stream_alias(l->stream, symbol->id, lower_need(l, target)->id);
}

// Nothing else need define an always_inline function, so calls that were not inlined get a copy.
// One that calls itself may mean the external definition, and a variadic one may pass on its
// arguments as only an inlined call can.
bool lower_may_need_local_copy(const Symbol *symbol) {
    const Global *global = symbol->global;
    return global->is_inline_only && global->attributes.flags & ATTRIBUTE_ALWAYS_INLINE &&
           !symbol->calls_itself && !global->body->type->is_variadic;
}

static void emit(Ending *ending, Symbol *symbol) {
    Lowering *l = ending->lowering;
    Global *global = symbol->global;
    if (symbol->is_emitted)
        return;
    symbol->is_emitted = true;
    if (is_weak_reference(global)) {
        Global *target = lower_namesake(l, ending->unit, global);
        if (target)
            lower_need(l, target);
    } else if (global->kind == GLOBAL_STRING) {
        lower_object(l, symbol);
    } else if (!lower_has_definition(global)) {
        symbol->is_local_copy =
            symbol->first_call != NO_POSITION && lower_may_need_local_copy(symbol);
        if (symbol->is_local_copy)
            lower_function(l, global->body);
    } else if (global->attributes.flags & NAMES_ANOTHER) {
        emit_alias(ending, symbol);
    } else if (global->kind == GLOBAL_OBJECT) {
        lower_object(l, symbol);
    } else if (global->body) {
        lower_function(l, global->body);
    }
}

static void emit_definitions(Ending *ending) {
    Lowering *l = ending->lowering;
    const Unit *unit = ending->unit;
    uint32_t objects = 0;
    // A named section is writable if any object in it must be, which text must say from the start.
    for (uint32_t i = 0; i < unit->globals.count; i++) {
        const Global *global = unit->globals.items[i];
        if (global->kind != GLOBAL_OBJECT || !lower_has_definition(global))
            continue;
        objects += !global->symbol;
        if (attribute_details(global->attributes)->section)
            lower_object_section(l, global);
    }
    // Growing step by step would leave a copy of each table behind at every step.
    RESERVE(l->arena, &l->symbols, objects);
    RESERVE(l->arena, &l->needed, objects);
    RESERVE(l->stream->object->arena, &l->stream->object->symbols, objects);
    for (uint32_t i = 0; i < unit->globals.count; i++) {
        Global *global = unit->globals.items[i];
        if (!lower_has_definition(global) || global->is_on_demand)
            continue;
        if (l->optimizes && !lower_symbol(l, global)->is_needed)
            continue;
        Symbol *symbol = lower_need(l, global);
        emit(ending, symbol);
        if (global->kind == GLOBAL_FUNCTION)
            lower_constructor(l, symbol);
    }
    for (uint32_t i = 0; i < l->needed.count; i++)
        emit(ending, l->needed.items[i]);
    for (uint32_t i = 0; l->dialect->has_far_data && i < l->needed.count; i++)
        if (l->needed.items[i]->far_pointer)
            lower_far_pointer(l, l->needed.items[i]);
}

bool lower_binds_locally(const Lowering *l, const Global *global) {
    Attributes attributes = global->attributes;
    bool is_hidden =
        attributes.visibility == VISIBILITY_HIDDEN || attributes.visibility == VISIBILITY_INTERNAL;
    if (attributes.flags & ATTRIBUTE_IFUNC)
        return false;
    if (!lower_has_definition(global))
        return is_hidden && !(attributes.flags & ATTRIBUTE_WEAK);
    return !global->is_external || is_hidden || l->dialect->pic != PIC_LIBRARY ||
           (attributes.visibility == VISIBILITY_PROTECTED && global->kind == GLOBAL_FUNCTION);
}

static unsigned symbol_type(const Global *global) {
    if (global->attributes.flags & ATTRIBUTE_IFUNC)
        return STT_GNU_IFUNC;
    if (global->kind == GLOBAL_FUNCTION)
        return STT_FUNC;
    return global->is_thread_local ? STT_TLS : STT_OBJECT;
}

// Several globals, and inline assembly, may speak of one symbol, so this only adds to its details.
static void describe(const Lowering *l, const Global *global, SymbolDetails *details) {
    static const uint8_t visibilities[] = {[VISIBILITY_DEFAULT] = STV_DEFAULT,
                                           [VISIBILITY_INTERNAL] = STV_INTERNAL,
                                           [VISIBILITY_HIDDEN] = STV_HIDDEN,
                                           [VISIBILITY_PROTECTED] = STV_PROTECTED};
    if (lower_has_definition(global) || global->is_thread_local)
        details->type = symbol_type(global);
    if (global->is_external && global->attributes.flags & ATTRIBUTE_WEAK)
        details->binding = STB_WEAK;
    else if (global->is_external && lower_has_definition(global) && details->binding == STB_LOCAL)
        details->binding = STB_GLOBAL;
    if (global->is_external && global->attributes.visibility != VISIBILITY_DEFAULT)
        details->visibility = visibilities[global->attributes.visibility];
    details->binds_locally |= lower_binds_locally(l, global);
    details->position = global->position;
}

static void name_symbol(Ending *ending, const Symbol *symbol) {
    Lowering *l = ending->lowering;
    const Global *global = symbol->global;
    const AttributeDetails *details = attribute_details(global->attributes);
    Str name = lower_name_in_object(global);
    if ((!global->has_linkage && !details->assembler_name) || symbol->is_local_copy)
        name = str_from(
            arena_format(&l->scratch, "%s.%u", global->name->text, ending->static_locals++));
    if (!object_name(l->stream->object, symbol->id, name))
        diag_error(l->diag, global->position, "symbol '%.*s' is already defined", STR_ARGS(name));
    SymbolDetails *in_object = object_details(l->stream->object, symbol->id);
    if (symbol->is_local_copy) {
        in_object->type = STT_FUNC;
        in_object->binds_locally = true;
        return;
    }
    describe(l, global, in_object);
    if (details->symbol_version && lower_has_definition(global)) {
        char *directive =
            arena_format(l->arena, ".symver %.*s, %s", STR_ARGS(name), details->symbol_version);
        as_assemble_inline(l->stream, str_from(directive), global->position);
    }
}

// The target is weak unless something else in the file has named it.
static void name_weak_reference(Lowering *l, const Symbol *symbol) {
    Object *object = l->stream->object;
    Str target = str_from(attribute_details(symbol->global->attributes)->target);
    bool is_known = object_find_symbol(object, target) != 0;
    object_name(object, symbol->id, target);
    if (!is_known)
        object_details(object, symbol->id)->binding = STB_WEAK;
}

static void check_call(Lowering *l, const Symbol *symbol) {
    const AttributeDetails *details = attribute_details(symbol->global->attributes);
    const char *name = symbol->global->name->text;
    if (details->call_error)
        diag_error(l->diag, symbol->first_call, "call to '%s' declared with attribute error: %s",
                   name, details->call_error);
    if (details->call_warning)
        diag_warning(l->diag, WARNING_ATTRIBUTE_WARNING, symbol->first_call,
                     "call to '%s' declared with attribute warning: %s", name,
                     details->call_warning);
}

static void name_symbols(Ending *ending) {
    Lowering *l = ending->lowering;
    Map *by_name = &l->stream->object->symbols_by_name;
    size_t named = by_name->count;
    for (uint32_t i = 0; i < l->needed.count; i++)
        named += l->needed.items[i]->global->kind <= GLOBAL_FUNCTION;
    map_reserve(by_name, named);
    for (uint32_t i = 0; i < l->needed.count; i++) {
        const Symbol *symbol = l->needed.items[i];
        const Global *global = symbol->global;
        if (symbol->first_call != NO_POSITION)
            check_call(l, symbol);
        if (global->name && global->kind <= GLOBAL_FUNCTION && !is_weak_reference(global))
            name_symbol(ending, symbol);
    }
    for (uint32_t i = 0; i < l->needed.count; i++)
        if (is_weak_reference(l->needed.items[i]->global))
            name_weak_reference(l, l->needed.items[i]);
}

void lower_finish(Lowering *lowering, const Unit *unit) {
    Ending ending = {lowering, unit, 0};
    if (lowering->optimizes)
        lower_hand_over(lowering, unit);
    lower_file_assembly(lowering, unit->assembly.items, unit->assembly.count);
    emit_definitions(&ending);
    if (lowering->sanitizer)
        sanitize_finish(lowering);
    name_symbols(&ending);
}
