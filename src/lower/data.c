// Static objects: which section each goes into, and its bytes and addresses.
#include "lower/sanitize/hooks.h"

enum { LARGEST_NEAR_OBJECT = 1 << 16 };

static ObjSection *find_section(Lowering *l, const char *name, const char *usual,
                                bool is_retained) {
    SectionSpec spec = section_spec_for(str_from(name));
    uint64_t flags = section_spec_for(str_from(usual)).flags | (is_retained ? SHF_GNU_RETAIN : 0);
    spec.flags |= flags;
    ObjSection *section = object_section(l->stream->object, &spec);
    section->spec.flags |= flags;
    return section;
}

ObjSection *lower_section(Lowering *l, const Global *global, Attributes attributes,
                          const char *usual) {
    const char *asked = attribute_details(attributes)->section;
    bool is_retained = attributes.flags & ATTRIBUTE_RETAIN;
    bool is_code = global->kind == GLOBAL_FUNCTION;
    bool stands_alone =
        is_retained || (is_code ? l->options.function_sections : l->options.data_sections);
    bool is_plain_code = !usual;
    if (is_plain_code)
        usual = ".text";
    if (asked)
        return find_section(l, asked, usual, is_retained);
    if (stands_alone && global->name)
        return find_section(l, arena_format(&l->scratch, "%s.%s", usual, global->name->text), usual,
                            is_retained);
    return is_plain_code ? l->text : stream_section_named(l->stream, str_from(usual));
}

static bool is_all_zeros(const Data *data) {
    if (!data)
        return true;
    for (size_t i = 0; i < data->bytes.length; i++)
        if (data->bytes.bytes[i] != 0)
            return false;
    return data->addresses.count == 0;
}

bool lower_is_read_only(const Global *global) {
    return global->kind == GLOBAL_STRING ||
           (type_deep_qualifiers(global->type) & ~QUALIFIER_RESTRICT) == QUALIFIER_CONST;
}

ObjSection *lower_object_section(Lowering *l, const Global *global) {
    if (global->kind == GLOBAL_STRING) {
        if (!l->read_only)
            l->read_only = stream_section_named(l->stream, STR(".rodata"));
        return l->read_only;
    }

    bool is_blank = l->options.zeros_in_data ? !global->data : is_all_zeros(global->data);
    bool is_far = l->dialect->has_far_data && global->type->size > LARGEST_NEAR_OBJECT;
    const char *usual;
    if (global->is_thread_local)
        usual = is_blank ? ".tbss" : ".tdata";
    else if (!lower_is_read_only(global))
        usual = !is_blank ? ".data" : is_far ? ".lbss" : ".bss";
    else if (global->data && global->data->addresses.count != 0 && l->dialect->pic != PIC_NONE)
        usual = ".data.rel.ro";
    else
        usual = ".rodata";
    return lower_section(l, global, global->attributes, usual);
}

uint32_t lower_alignment_of(const Lowering *l, const Global *global) {
    const AttributeDetails *details = attribute_details(global->attributes);
    const Type *type = global->type;
    if (details->alignment != 0)
        return details->alignment;
    // Some ABIs promise this of arrays. Those in a named section may be meant to abut.
    uint32_t largest = l->dialect->machine->largest_alignment;
    if (global->kind == GLOBAL_OBJECT && type->kind == TYPE_ARRAY && type->size >= largest &&
        !details->section)
        return MAX(type->alignment, largest);
    return MAX(type_object_alignment(type), 1);
}

static void emit_range(Lowering *l, const Data *data, uint64_t from, uint64_t to) {
    bool holds_bytes = data && l->stream->section->spec.type != SHT_NOBITS;
    uint64_t stored = holds_bytes ? MIN(data->bytes.length, to) : 0;
    if (from < stored) {
        stream_bytes(l->stream, (Str){data->bytes.bytes + from, stored - from});
        from = stored;
    }
    if (from < to)
        stream_zeros(l->stream, to - from);
}

static ObjSymbol needed_symbol(Lowering *l, Global *global) {
    return global ? lower_need(l, global)->id : 0;
}

static void emit_contents(Lowering *l, const Data *data, uint64_t size) {
    uint64_t done = 0;
    for (uint32_t i = 0; data && i < data->addresses.count; i++) {
        const DataAddress *address = &data->addresses.items[i];
        emit_range(l, data, done, address->offset);
        ObjValue value = {.symbol = needed_symbol(l, address->target), .addend = address->addend};
        value.minus = needed_symbol(l, address->minus);
        stream_value(l->stream, address->size, value);
        done = address->offset + address->size;
    }
    emit_range(l, data, done, size);
}

void lower_object(Lowering *l, const Symbol *symbol) {
    const Global *global = symbol->global;
    Stream *stream = l->stream;
    uint64_t size = global->data ? global->data->size : global->type->size;
    uint32_t alignment = lower_alignment_of(l, global);
    stream->position = global->position;
    if (global->is_common) {
        stream_common(stream, symbol->id, size, alignment);
        return;
    }
    ObjSection *section = lower_object_section(l, global);
    if (section->spec.type == SHT_NOBITS && !is_all_zeros(global->data)) {
        diag_error(l->diag, global->position,
                   "only zero initializers are allowed in section '%.*s'",
                   STR_ARGS(section->spec.name));
        return;
    }
    stream_switch(stream, section);
    ObjSymbol guarded =
        UNLIKELY(l->sanitizer) ? sanitize_begin_object(l, global, size, alignment) : 0;
    if (alignment > 1)
        stream_align(stream, alignment);
    stream_define(stream, symbol->id);
    emit_contents(l, global->data, size);
    if (UNLIKELY(guarded))
        sanitize_end_object(l, global, guarded, size);
    if (global->name && global->kind == GLOBAL_OBJECT)
        stream_set_size(stream, symbol->id, size);
}

void lower_far_pointer(Lowering *l, const Symbol *symbol) {
    unsigned size = ir_types[IR_POINTER].size;
    stream_switch(l->stream, stream_section_named(l->stream, STR(".data.rel.ro")));
    stream_align(l->stream, size);
    stream_define(l->stream, symbol->far_pointer);
    stream_value(l->stream, size, (ObjValue){.symbol = symbol->id});
}

// `priority` is one more than the number given, or zero.
static void list_function(Lowering *l, ObjSymbol function, const char *array, uint32_t priority) {
    if (priority != 0)
        array = arena_format(&l->scratch, "%s.%05u", array, priority - 1);
    unsigned size = ir_types[IR_POINTER].size;
    stream_switch(l->stream, stream_section_named(l->stream, str_from(array)));
    stream_align(l->stream, size);
    stream_value(l->stream, size, (ObjValue){.symbol = function});
}

void lower_constructor(Lowering *l, const Symbol *symbol) {
    Attributes attributes = symbol->global->attributes;
    const AttributeDetails *details = attribute_details(attributes);
    if (attributes.flags & ATTRIBUTE_CONSTRUCTOR)
        list_function(l, symbol->id, ".init_array", details->constructor_priority);
    if (attributes.flags & ATTRIBUTE_DESTRUCTOR)
        list_function(l, symbol->id, ".fini_array", details->destructor_priority);
}

void lower_begin_helper(Lowering *l, const char *name) {
    Object *object = l->stream->object;
    ObjSymbol symbol = object_symbol(object, str_from(name));
    object_details(object, symbol)->type = STT_FUNC;
    l->ir.position = NO_POSITION;
    ir_begin(&l->ir, symbol, (IrPassed){0}, false);
    l->ir.stack_protector = GUARDS_NONE;
}

void lower_end_helper(Lowering *l, const char *array, uint32_t priority) {
    Trace *trace = l->generator->trace;
    l->generator->trace = NULL; // it has no source for a debugger to show
    stream_switch(l->stream, l->text);
    codegen_function(l->generator, &l->ir);
    l->generator->trace = trace;
    list_function(l, l->ir.symbol, array, priority + 1);
}
