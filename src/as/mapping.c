// Mapping symbols, which tell a disassembler or a linker where a section's code gives way to data.
// All is code unless it was said to be data, so an instruction costs nothing here.
#include "as/stream.h"

#include <stdlib.h>

bool stream_follows_data(Stream *stream) {
    return stream->data_in_code.count != 0 &&
           object_is_at_end(stream->object, stream->section, LAST(&stream->data_in_code).end);
}

void stream_open_data(Stream *stream) {
    if (stream_follows_data(stream))
        return;
    DataRun run = {stream_here(stream), stream_here(stream)};
    PUSH(stream->object->arena, &stream->data_in_code, run);
}

typedef struct {
    uint32_t section;
    uint64_t begin;
    uint64_t end;
} Span;

static int compare_spans(const void *one, const void *other) {
    const Span *left = one, *right = other;
    if (left->section != right->section)
        return THREE_WAY(left->section, right->section);
    return THREE_WAY(left->begin, right->begin);
}

static void add_symbol(Object *object, const ObjSection *section, uint64_t offset,
                       const char *name) {
    ObjSymbol symbol = object_label(object);
    *object_record(object, symbol) = (SymbolRecord){.value = offset, .section = section->number};
    object_details(object, symbol)->name = str_from(name);
}

// Returns the first of the spans that lies in a later section.
static const Span *map_section(Object *object, ObjSection *section, const Span *span) {
    uint64_t instruction_size = 1 << object->target->instruction_shift, code = 0;
    for (bool is_in_data = false;; span++, is_in_data = true) {
        bool is_last = span->section != section->number;
        if (code < (is_last ? section_size(section) : span->begin)) {
            add_symbol(object, section, code, object->target->code_symbol);
            section->alignment = MAX(section->alignment, instruction_size);
            is_in_data = false;
        }
        if (is_last)
            return span;
        if (!is_in_data)
            add_symbol(object, section, span->begin, object->target->data_symbol);
        code = align_up(span->end, instruction_size);
    }
}

void stream_add_mapping_symbols(Stream *stream) {
    Object *object = stream->object;
    Span *spans = NEW_ARRAY(object->arena, Span, stream->data_in_code.count + 1);
    size_t count = 0;
    for (uint32_t i = 0; i < stream->data_in_code.count; i++) {
        const SymbolRecord *begin = object_record(object, stream->data_in_code.items[i].begin);
        uint64_t end = object_record(object, stream->data_in_code.items[i].end)->value;
        if (begin->value != end)
            spans[count++] = (Span){begin->section, begin->value, end};
    }
    qsort(spans, count, sizeof *spans, compare_spans);
    const Span *next = spans;
    for (uint32_t i = 1; i < object->sections.count; i++)
        if (object->sections.items[i]->spec.flags & SHF_EXECINSTR || next->section == i)
            next = map_section(object, object->sections.items[i], next);
}
