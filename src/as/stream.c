// The stream: each thing that is emitted goes either into the object or to the text printer.
#include "as/stream.h"

#include "as/stream_text.h"
#include "as/target.h"

Stream *stream_create(Arena *arena, Diagnostics *diag, const AsTarget *target, StreamMode mode) {
    Stream *stream = NEW(arena, Stream);
    *stream = (Stream){.object = object_create(arena, diag, target->object),
                       .is_text = mode == STREAM_TEXT,
                       .target = target,
                       .wants_eh_frame = true,
                       .lines.version = 3,
                       .text.arena = arena};
    stream_switch(stream, stream_section_named(stream, STR(".text")));
    return stream;
}

Str stream_finish(Stream *stream) {
    if (stream->is_text)
        return text_finish(stream);
    Object *object = stream->object;
    if (stream->before_finish)
        stream->before_finish(stream->assembler);
    if (diag_error_count(object->diag) != 0)
        return (Str){0};
    object_lay_out(object, true);
    if (stream->wants_eh_frame)
        dwarf_write_frames(object, &stream->target->frame, &stream->frames, true);
    if (stream->wants_debug_frame)
        dwarf_write_frames(object, &stream->target->frame, &stream->frames, false);
    dwarf_write_lines(object, &stream->lines);
    if (object->target->code_symbol)
        stream_add_mapping_symbols(stream);
    object_lay_out(object, false);
    object_resolve(object);
    return diag_error_count(object->diag) != 0 ? (Str){0} : elf_write(object);
}

void stream_source_name(Stream *stream, Str name) {
    if (stream->is_text)
        text_quoted_directive(stream, ".file", name);
    stream->object->source_name = arena_str(stream->object->arena, name);
}

void stream_comment(Stream *stream, Str comment) {
    if (stream->is_text) {
        text_quoted_directive(stream, ".ident", comment);
        return;
    }
    SectionSpec spec = {.name = STR(".comment"),
                        .type = SHT_PROGBITS,
                        .flags = SHF_MERGE | SHF_STRINGS,
                        .entry_size = 1};
    Buffer *data = &object_section(stream->object, &spec)->data;
    if (data->length == 0)
        buffer_byte(data, '\0');
    buffer_str(data, comment);
    buffer_byte(data, '\0');
}

void stream_identify(Stream *stream, Str producer) {
    ObjSection *current = stream->section;
    stream_comment(stream, producer);
    stream_switch(stream, stream_section_named(stream, STR(".note.GNU-stack")));
    stream_switch(stream, current);
}

void stream_omit_unwind_tables(Stream *stream, bool wants_debug_frame) {
    stream->wants_eh_frame = false;
    stream->wants_debug_frame = wants_debug_frame;
    if (stream->is_text)
        buffer_format(&stream->text, "\t.cfi_sections%s\n",
                      wants_debug_frame ? " .debug_frame" : "");
}

void stream_switch(Stream *stream, ObjSection *section) {
    if (stream->is_text && section != stream->section)
        text_switch(stream, section);
    stream->section = section;
}

ObjSection *stream_section_named(Stream *stream, Str name) {
    SectionSpec spec = section_spec_for(name);
    return object_section(stream->object, &spec);
}

ObjSymbol stream_here(Stream *stream) {
    if (!object_is_at_end(stream->object, stream->section, stream->last_here)) {
        stream->last_here = object_label(stream->object);
        stream_define(stream, stream->last_here);
    }
    return stream->last_here;
}

void stream_set_size(Stream *stream, ObjSymbol symbol, uint64_t size) {
    if (stream->is_text)
        text_set_size(stream, symbol, &size);
    object_details(stream->object, symbol)->size = (ObjValue){.addend = (int64_t)size};
}

void stream_end_function(Stream *stream, ObjSymbol symbol) {
    if (stream->is_text) {
        text_set_size(stream, symbol, NULL);
        return;
    }
    ObjValue size = {.symbol = stream_here(stream), .minus = symbol};
    object_details(stream->object, symbol)->size = size;
    object_settle(stream->object, stream->section);
}

void stream_alias(Stream *stream, ObjSymbol symbol, ObjSymbol target) {
    if (stream->is_text)
        text_alias(stream, symbol, target);
    object_equate(stream->object, symbol,
                  &(ObjExpression){.left.symbol = target, .position = stream->position});
}

void stream_common(Stream *stream, ObjSymbol symbol, uint64_t size, uint64_t alignment) {
    if (stream->is_text)
        text_common(stream, symbol, size, alignment);
    object_common(stream->object, symbol, size, alignment);
}

void stream_align(Stream *stream, uint64_t alignment) {
    if (!stream->is_text)
        object_align(stream->object, stream->section, alignment, FILL_DEFAULT, 0);
    else if (alignment > 1)
        text_align(stream, alignment, 0);
}

void stream_align_within(Stream *stream, uint64_t alignment, uint32_t limit) {
    if (!stream->is_text)
        object_align(stream->object, stream->section, alignment, FILL_DEFAULT, limit);
    else
        text_align(stream, alignment, limit);
}

static inline void begin_data(Stream *stream, uint64_t size) {
    if (stream->is_text)
        stream_count_bytes(stream, size);
    else if (stream_maps_data(stream))
        stream_open_data(stream);
}

static inline void end_data(Stream *stream) {
    if (stream_maps_data(stream) && !stream->is_text)
        stream_close_data(stream);
}

void stream_bytes(Stream *stream, Str bytes) {
    begin_data(stream, bytes.length);
    if (stream->is_text)
        text_bytes(stream, bytes);
    else
        buffer_str(&stream->section->data, bytes);
    end_data(stream);
}

void stream_zeros(Stream *stream, uint64_t count) {
    begin_data(stream, count);
    if (!stream->is_text)
        object_fill(stream->object, stream->section, 0, count, stream->position);
    else if (count != 0)
        text_value(stream, ".zero", (ObjValue){.addend = (int64_t)count}, 0);
    end_data(stream);
}

void stream_modified_value(Stream *stream, unsigned size, ObjValue value, unsigned modifier) {
    static const char *const directives[] = {
        [1] = ".byte", [2] = ".short", [4] = ".long", [8] = ".quad"};
    begin_data(stream, size);
    if (stream->is_text)
        text_value(stream, directives[size], value, modifier);
    else
        object_field(stream->object, stream->section,
                     (FixupKind){.size = size, .modifier = modifier}, value, stream->position);
    end_data(stream);
}

void stream_value(Stream *stream, unsigned size, ObjValue value) {
    stream_modified_value(stream, size, value, 0);
}

void stream_leb128(Stream *stream, ObjValue value, bool is_signed) {
    if (stream->is_text)
        text_value(stream, is_signed ? ".sleb128" : ".uleb128", value, 0);
    else if (!value_is_constant(value))
        object_stretch(stream->object, stream->section,
                       (Stretch){.kind = is_signed ? STRETCH_SLEB : STRETCH_ULEB,
                                 .value = value,
                                 .position = stream->position});
    else if (is_signed)
        append_sleb128(&stream->section->data, value.addend);
    else
        append_uleb128(&stream->section->data, value.addend);
}

void stream_cfi(Stream *stream, CfiKind kind, unsigned reg, int64_t operand) {
    if (stream->is_text) {
        text_cfi(stream, kind, reg, operand);
        return;
    }
    CfiOperation operation = {stream_here(stream), kind, reg, operand};
    PUSH(stream->object->arena, &stream->frames, operation);
}
