// Constants and jump tables, which are written out after the function that needs them.
#include "codegen/quick/quick.h"

ObjSymbol quick_add_literal(Quick *quick, Literal literal) {
    if (literal.cluster.count != 0 || literal.bytes.length != 0) {
        literal.label = quick_new_label(quick);
        PUSH(quick->arena, &quick->literals, literal);
        return literal.label;
    }
    const uint64_t key[] = {(uintptr_t)quick->stream->section, literal.size, literal.bits.low,
                            literal.bits.high};
    MapEntry *entry = map_entry(&quick->constants, BYTES_OF(key));
    if (!entry->value) {
        literal.label = quick_new_label(quick);
        PUSH(quick->arena, &quick->literals, literal);
        entry->key = arena_copy(quick->arena, key, sizeof key);
        entry->value = arena_copy(quick->arena, &literal.label, sizeof literal.label);
    }
    return *(const ObjSymbol *)entry->value;
}

// A function in a section of its own gets one for its data too, so that the linker can drop both.
static ObjSection *literal_section(Quick *quick) {
    Str code = quick->stream->section->spec.name;
    if (!str_starts_with(code, STR(".text.")))
        return stream_section_named(quick->stream, STR(".rodata"));
    return stream_section_named(
        quick->stream, str_from(arena_format(quick->arena, ".rodata%.*s", STR_ARGS(code))));
}

void quick_emit_literals(Quick *quick) {
    if (quick->literals.count == 0)
        return;
    Stream *stream = quick->stream;
    ObjSection *code = stream->section;
    stream_switch(stream, literal_section(quick));
    for (uint32_t i = 0; i < quick->literals.count; i++) {
        const Literal *literal = &quick->literals.items[i];
        stream_align(stream, literal->size);
        stream_define(stream, literal->label);
        if (literal->cluster.count != 0) {
            quick_emit_jump_table(quick, literal);
            continue;
        }
        if (literal->bytes.length != 0) {
            stream_bytes(stream, literal->bytes);
            continue;
        }
        for (unsigned done = 0; done < literal->size; done += 8)
            stream_value(stream, MIN(literal->size, 8),
                         (ObjValue){.addend = (int64_t)(done % 16 ? literal->bits.high
                                                                  : literal->bits.low)});
    }
    quick->literals.count = 0;
    stream_switch(stream, code);
}
