// The data that tells a run-time library what it is reporting, and the calls that hand it over.
// Places are looked up as functions are lowered, which therefore happens on the parser's thread.
#include "lower/sanitize/sanitize.h"

#include <inttypes.h>

void lower_enable_sanitizers(Lowering *lowering, Sources *sources, const char *path) {
    Sanitizer *sanitizer = lowering->sanitizer = NEW(lowering->arena, Sanitizer);
    sanitizer->sources = sources;
    sanitizer->path = path;
    sanitizer->texts.arena = sanitizer->types.arena = lowering->arena;
}

void record_address(Lowering *l, ObjSymbol symbol) {
    stream_value(l->stream, ir_types[IR_POINTER].size, (ObjValue){.symbol = symbol});
}

void record_number(Lowering *l, unsigned size, uint64_t number) {
    stream_value(l->stream, size, (ObjValue){.addend = (int64_t)number});
}

static ObjSymbol begin_in(Lowering *l, ObjSection **section, Str name, unsigned alignment) {
    if (!*section)
        *section = stream_section_named(l->stream, name);
    stream_switch(l->stream, *section);
    stream_align(l->stream, alignment);
    ObjSymbol label = object_label(l->stream->object);
    stream_define(l->stream, label);
    return label;
}

// Emits the constant that `entry` is new for, and makes its key last.
static void begin_constant(Lowering *l, MapEntry *entry, unsigned alignment) {
    entry->key = arena_copy(l->arena, entry->key, entry->length);
    entry->value =
        (void *)(uintptr_t)begin_in(l, &l->sanitizer->constants, STR(".rodata"), alignment);
}

ObjSymbol record_text(Lowering *l, const char *text) {
    Str bytes = {text, strlen(text) + 1};
    MapEntry *entry = map_entry(&l->sanitizer->texts, bytes);
    if (!entry->value) {
        begin_constant(l, entry, 1);
        stream_bytes(l->stream, bytes);
    }
    return (ObjSymbol)(uintptr_t)entry->value;
}

// As in gcc's reports: what is left under arrays and pointers, then the stars, then the lengths.
static const char *name_of_type(Lowering *l, const Type *type) {
    const Type *core = type_deep_element(type);
    size_t stars = 0;
    for (; core->kind == TYPE_POINTER; core = core->base)
        stars++;
    Buffer name = {.arena = &l->scratch};
    if (type_is_record(core) && !core->record->tag && core->typedef_name) {
        buffer_format(&name, "'%s %s", core->kind == TYPE_STRUCT ? "struct" : "union",
                      core->typedef_name->name->text);
    } else {
        const char *quoted = type_quoted(&l->scratch, core);
        buffer_append(&name, quoted, 1 + strcspn(quoted + 1, "'"));
    }
    if (core != type)
        buffer_byte(&name, ' ');
    buffer_fill(&name, '*', stars);
    for (; type->kind == TYPE_ARRAY; type = type->base)
        if (type_has_variable_size(type))
            buffer_text(&name, "[*]");
        else
            buffer_format(&name, "[%" PRIu64 "]", type->length);
    buffer_byte(&name, '\'');
    return buffer_terminate(&name);
}

// The library prints few floating formats, so all but one reach it as a double.
static IrType reported_format(const Lowering *l, const Type *type) {
    return lower_type(l, type) == IR_F80 ? IR_F80 : IR_F64;
}

static ObjSymbol record_type(Lowering *l, const Type *type) {
    enum { INTEGER = 0, FLOATING = 1, OTHER = 0xffff };
    uintptr_t key = (uintptr_t)type;
    MapEntry *entry = map_entry(&l->sanitizer->types, BYTES_OF(key));
    if (entry->value)
        return (ObjSymbol)(uintptr_t)entry->value;
    begin_constant(l, entry, 2);
    bool is_integer = type_is_integer(type);
    record_number(l, 2, is_integer ? INTEGER : type_is_floating(type) ? FLOATING : OTHER);
    record_number(l, 2,
                  is_integer ? __builtin_ctzll(8 * type->size) << 1 | type->is_signed
                             : 8 * ir_types[reported_format(l, type)].size);
    const char *name = name_of_type(l, type);
    stream_bytes(l->stream, (Str){name, strlen(name) + 1});
    return (ObjSymbol)(uintptr_t)entry->value;
}

ObjSymbol record_begin(Lowering *l, Position at) {
    Place place = at == NO_POSITION ? (Place){0} : sources_place(l->sanitizer->sources, at);
    ObjSymbol path = place.path ? record_text(l, place.path) : 0;
    ObjSymbol label = begin_in(l, &l->sanitizer->records, STR(".data"), ir_types[IR_POINTER].size);
    if (at != NO_POSITION) {
        record_address(l, path);
        record_number(l, 4, place.line);
        record_number(l, 4, place.column);
    }
    return label;
}

IrValue sanitize_call_library(Lowering *l, const char *name, IrType result, const IrValue *values,
                              uint32_t count) {
    IrPassed arguments[3] = {0};
    assert(count <= COUNT_OF(arguments));
    for (uint32_t i = 0; i < count; i++)
        arguments[i] = (IrPassed){.value = values[i], .type = IR_POINTER};
    return lower_runtime_call(l, name, (IrPassed){.type = result}, arguments, count);
}

// A value's bits if they fit in a pointer, and otherwise its address. With no type, it is a
// pointer.
static IrValue handle_of(Lowering *l, Operand operand) {
    IrValue value = operand.value;
    if (operand.type && type_is_floating(operand.type))
        value = ir_convert(&l->ir, IR_FLOAT_TO_FLOAT, reported_format(l, operand.type), value);
    IrType type = ir_type_of(&l->ir, value);
    if (type == IR_F64)
        return ir_convert(&l->ir, IR_BITCAST, IR_I64, value);
    if (type <= IR_I64)
        return lower_resize(l, value, false, IR_I64);
    IrSlot copy = ir_variable(&l->ir, type);
    ir_store(&l->ir, ir_slot_address(&l->ir, copy), 0, value, false);
    return ir_slot_address(&l->ir, copy);
}

static ObjSymbol record_fault(Lowering *l, const Fault *fault) {
    ObjSymbol types[COUNT_OF(fault->types)];
    uint32_t count = 0;
    for (; count < COUNT_OF(types) && fault->types[count]; count++)
        types[count] = record_type(l, fault->types[count]);
    ObjSymbol label = record_begin(l, fault->at);
    for (uint32_t i = 0; i < count; i++)
        record_address(l, types[i]);
    for (uint32_t i = 0; i < fault->word_count; i++)
        record_number(l, 8, fault->words[i]);
    return label;
}

static void call_handler(Lowering *l, const Fault *fault) {
    IrValue values[3] = {ir_symbol_address(&l->ir, record_fault(l, fault), true)};
    uint32_t count = 1;
    for (; count < COUNT_OF(values) && fault->operands[count - 1].value != IR_NO_VALUE; count++)
        values[count] = handle_of(l, fault->operands[count - 1]);
    bool has_one_form = fault->check == SANITIZE_UNREACHABLE;
    Buffer name = {.arena = &l->scratch};
    buffer_text(&name, "__ubsan_handle_");
    buffer_text(&name, fault->handler);
    if (!has_one_form && !(l->dialect->sanitizers.recovered & fault->check))
        buffer_text(&name, "_abort");
    sanitize_call_library(l, buffer_terminate(&name), IR_VOID, values, count);
}

void report(Lowering *l, const Fault *fault) {
    Position position = l->ir.position;
    if (fault->at != NO_POSITION)
        l->ir.position = fault->at;
    if (fault->check == SANITIZE_TRAPV)
        sanitize_call_library(l, "abort", IR_VOID, NULL, 0);
    else if (l->dialect->sanitizers.trapped & fault->check)
        ir_trap(&l->ir);
    else
        call_handler(l, fault);
    l->ir.position = position;
}

void report_if(Lowering *l, IrValue condition, bool when, const Fault *fault) {
    int64_t bits;
    if (ir_is_constant(&l->ir, condition, &bits) && (bits != 0) != when)
        return;
    IrLabel fine = ir_new_label(&l->ir);
    ir_branch(&l->ir, condition, !when, fine);
    report(l, fault);
    ir_place_label(&l->ir, fine);
}
