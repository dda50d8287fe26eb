// What the rules of C and of linking let the optimiser assume about each symbol.
#include "lower/handover.h"

enum {
    MAY_BE_REPLACED = ATTRIBUTE_WEAK | ATTRIBUTE_WEAK_REFERENCE | ATTRIBUTE_IFUNC,

    ALWAYS_WANTED =
        ATTRIBUTE_USED | ATTRIBUTE_RETAIN | ATTRIBUTE_CONSTRUCTOR | ATTRIBUTE_DESTRUCTOR,
};

// Such an object may be reached through its section or its place in the file, and not by its name.
static bool is_pinned(const Lowering *l, const Symbol *symbol) {
    const Global *global = symbol->global;
    const AttributeDetails *details = attribute_details(global->attributes);
    return symbol->is_needed || global->attributes.flags & ALWAYS_WANTED ||
           details->symbol_version || (details->section && !global->is_on_demand) ||
           (global->kind == GLOBAL_OBJECT && global->name && l->dialect->keeps_static_locals) ||
           (global->kind == GLOBAL_FUNCTION && !global->is_on_demand &&
            (global->body || l->dialect->keeps_static_functions));
}

static Emission emission_of(const Lowering *l, const Symbol *symbol) {
    const Global *global = symbol->global;
    if (global->is_inline_only)
        return symbol->kept && lower_may_need_local_copy(symbol) ? EMIT_IF_CALLED : EMIT_NEVER;
    return lower_has_definition(global) && (global->is_external || is_pinned(l, symbol))
               ? EMIT_ALWAYS
               : EMIT_IF_USED;
}

// Whether the definition that is here is the one that the program gets, or as good as that one.
static bool is_final(const Lowering *l, const Global *global) {
    return !(global->attributes.flags & MAY_BE_REPLACED) &&
           (global->is_inline || lower_binds_locally(l, global) ||
            l->dialect->optimization.ignores_preemption);
}

static unsigned call_flags_of(const Global *global) {
    uint32_t flags = global->attributes.flags;
    unsigned result = flags & ATTRIBUTE_COLD ? IR_CALL_COLD : 0;
    if (attribute_details(global->attributes)->allocates &&
        global->type->base->kind == TYPE_POINTER)
        result |= IR_CALL_ALLOCATES;
    if (flags & (ATTRIBUTE_NO_RETURN | ATTRIBUTE_RETURNS_TWICE) ||
        global->type->base->kind == TYPE_VOID)
        return result;
    if (flags & (ATTRIBUTE_CONST | ATTRIBUTE_PURE))
        result |= IR_CALL_PURE;
    return flags & ATTRIBUTE_CONST ? result | IR_CALL_READS_NOTHING : result;
}

static void state_function(const Lowering *l, const Symbol *symbol, OptSymbol *told) {
    const Global *global = symbol->global;
    const AttributeDetails *details = attribute_details(global->attributes);
    uint32_t flags = global->attributes.flags;
    told->call_flags = call_flags_of(global);
    told->never_returns = flags & ATTRIBUTE_NO_RETURN;
    if (!symbol->kept)
        return;
    told->code = symbol->kept->code;
    told->restraints = symbol->kept->heading.restraints;
    told->is_opaque = symbol->kept->is_opaque;
    told->is_final = is_final(l, global) && !details->is_sealed && !details->call_error &&
                     !details->call_warning;
    told->is_inline = global->is_inline;
    told->must_be_inlined = flags & ATTRIBUTE_ALWAYS_INLINE;
    told->refuses_inlining =
        flags & (ATTRIBUTE_NO_INLINE | ATTRIBUTE_RETURNS_TWICE) || l->options.profiles;
    told->flattens = details->flattens;
}

// Contents that hold anything but whole, near addresses are left unknown.
static void state_contents(Handover *h, const Data *data, IrSymbolFacts *facts) {
    Lowering *l = h->lowering;
    OptSymbol *told = &h->unit.symbols[facts - h->unit.facts.items];
    IrPointer *pointers = NEW_ARRAY(l->arena, IrPointer, data->addresses.count);
    for (uint32_t i = 0; i < data->addresses.count; i++) {
        const DataAddress *address = &data->addresses.items[i];
        IrSymbol target = address->target ? lower_symbol(l, address->target)->id : 0;
        pointers[i] = (IrPointer){address->offset, target, address->addend};
        PUSH(l->arena, &told->mentions, target);
        if (address->minus)
            PUSH(l->arena, &told->mentions, lower_symbol(l, address->minus)->id);
        facts->has_contents &= target && !address->minus &&
                               address->size == ir_types[IR_POINTER].size &&
                               !l->dialect->has_far_data;
    }
    facts->bytes = (Str){data->bytes.bytes, data->bytes.length};
    facts->pointers = pointers;
    facts->pointer_count = data->addresses.count;
}

// As in gcc, a module that preempts a constant is taken to give it the same value.
static void state_object(Handover *h, const Global *global, IrSymbolFacts *facts) {
    const Type *type = global->type;
    bool is_string = global->kind == GLOBAL_STRING;

    bool is_settled = (is_string || lower_has_definition(global)) && !global->is_common &&
                      !(global->attributes.flags & (MAY_BE_REPLACED | NAMES_ANOTHER));
    facts->is_read_only = lower_is_read_only(global) &&
                          !(global->attributes.flags & NAMES_ANOTHER) &&
                          !attribute_details(global->attributes)->assembler_name;
    facts->has_contents = is_settled && !global->is_thread_local;
    facts->size = global->data ? global->data->size : type->is_complete ? type->size : 0;
    // One from elsewhere may have more in a flexible array member, and a common one may be larger.
    if (!is_settled && (type_is_record(type) || global->is_common))
        facts->size = 0;
    facts->is_distinct &= is_settled ? facts->size != 0 : type->is_complete;
    facts->alignment = is_settled && (is_string || lower_binds_locally(h->lowering, global))
                           ? lower_alignment_of(h->lowering, global)
                           : attribute_details(global->attributes)->alignment ?: type->alignment;
    if (global->data)
        state_contents(h, global->data, facts);
}

// NULL if the name may mean anything else. A weak definition only stands in for the library's, and
// only the library may define a name that begins with an underscore.
static const LibraryFunction *library_function_of(const Global *global) {
    uint32_t flags = global->attributes.flags;
    if (global->kind != GLOBAL_FUNCTION || !global->is_external || flags & NAMES_ANOTHER ||
        attribute_details(global->attributes)->assembler_name)
        return NULL;
    Str name = name_str(global->name);
    const LibraryFunction *library = library_function_named(name);
    if (!library || !lower_has_definition(global))
        return flags & ATTRIBUTE_WEAK ? NULL : library;
    return name.text[0] == '_' || (flags & ATTRIBUTE_WEAK && library->traits & LIBRARY_COMPUTES)
               ? library
               : NULL;
}

// 0 if the file gives the name a meaning of its own, as one that implements the function does.
static IrSymbol library_symbol(const Lowering *l, const char *name) {
    ObjSymbol id = object_symbol(l->stream->object, str_from(name));
    for (uint32_t i = 0; i < l->symbols.count; i++) {
        const Global *global = l->symbols.items[i]->global;
        bool is_named = global->name && str_equal(name_str(global->name), str_from(name));
        if (is_named ? !library_function_of(global) : l->symbols.items[i]->id == id)
            return 0;
    }
    return id;
}

static IrSymbol simpler_symbol(const Lowering *l, const LibraryFunction *library) {
    const LibraryFunction *simpler = library ? library_simpler_function(library) : NULL;
    return simpler ? library_symbol(l, simpler->name) : 0;
}

static void state_library_function(Handover *h, const Global *global, IrSymbolFacts *facts) {
    memcpy(facts->size_arguments, attribute_details(global->attributes)->size_arguments,
           sizeof facts->size_arguments);
    facts->library = library_function_of(global);
    facts->simpler = simpler_symbol(h->lowering, facts->library);
    if (facts->simpler)
        h->unit.facts.items[facts->simpler].library = library_simpler_function(facts->library);
}

static void state_symbol(Handover *h, const Symbol *symbol) {
    Lowering *l = h->lowering;
    const Global *global = symbol->global;
    IrSymbolFacts *facts = &h->unit.facts.items[symbol->id];
    OptSymbol *told = &h->unit.symbols[symbol->id];
    uint32_t flags = global->attributes.flags;
    bool is_weak = flags & (ATTRIBUTE_WEAK | ATTRIBUTE_WEAK_REFERENCE);
    facts->name = global->name ? name_str(global->name) : (Str){0};
    facts->is_function = global->kind == GLOBAL_FUNCTION;
    facts->is_direct = !global->name || (!is_weak && lower_binds_locally(l, global) &&
                                         (l->dialect->pic != PIC_LIBRARY || !global->is_external ||
                                          global->attributes.visibility != VISIBILITY_PROTECTED));
    facts->is_not_null =
        l->dialect->optimization.deletes_null_checks && (!is_weak || lower_has_definition(global));
    told->is_label = global->kind == GLOBAL_LABEL;
    if (told->is_label)
        return;
    facts->is_distinct = !is_weak && !(flags & NAMES_ANOTHER) &&
                         !attribute_details(global->attributes)->assembler_name;
    told->emission = emission_of(l, symbol);
    told->is_local = !global->is_external && told->emission == EMIT_IF_USED &&
                     !(flags & NAMES_ANOTHER) && !attribute_details(global->attributes)->section;
    // Calls that the compiler itself makes reach a static function of that name too.
    if (told->is_local && facts->is_function)
        told->is_local = !library_function_named(facts->name);
    state_library_function(h, global, facts);
    if (facts->is_function)
        state_function(l, symbol, told);
    else
        state_object(h, global, facts);
}

// An alias, an asm label or a far pointer is another way to reach a symbol.
static void state_other_names(Handover *h, const Symbol *symbol) {
    Lowering *l = h->lowering;
    Global *namesake = lower_namesake(l, h->source, symbol->global);
    if (namesake) {
        IrSymbol other = lower_symbol(l, namesake)->id;
        PUSH(l->arena, &h->unit.symbols[symbol->id].mentions, other);
        h->unit.facts.items[other].is_distinct = false;
    }
    if (symbol->far_pointer) {
        h->unit.symbols[symbol->far_pointer].emission = EMIT_IF_USED;
        PUSH(l->arena, &h->unit.symbols[symbol->far_pointer].mentions, symbol->id);
    }
}

void lower_state_facts(Handover *h) {
    Lowering *l = h->lowering;
    const Object *object = l->stream->object;
    if (l->dialect->optimization.makes_library_calls)
        h->unit.library = (IrLibrarySymbols){
            library_symbol(l, "memset"), library_symbol(l, "memcpy"),  library_symbol(l, "memmove"),
            library_symbol(l, "puts"),   library_symbol(l, "putchar"), library_symbol(l, "fputs"),
            library_symbol(l, "fputc")};
    for (uint32_t i = 0; i < l->symbols.count; i++) // so that they are counted
        simpler_symbol(l, library_function_of(l->symbols.items[i]->global));
    uint32_t count = object->symbols.count;
    h->unit.symbols = NEW_ARRAY(l->arena, OptSymbol, count);
    h->unit.facts = (IrSymbols){NEW_ARRAY(l->arena, IrSymbolFacts, count), count, count};
    for (uint32_t i = 0; i < l->symbols.count; i++)
        state_symbol(h, l->symbols.items[i]);
    for (uint32_t i = 0; i < l->symbols.count; i++)
        state_other_names(h, l->symbols.items[i]);
    for (ObjSymbol id = 1; l->options.ir_text && id < count; id++)
        if (h->unit.facts.items[id].name.length == 0)
            h->unit.facts.items[id].name = lower_name_in_source(l, id);
}
