// The half of a stream that prints assembly text. Each function stands in for the one in stream.h
// with the like name.
#pragma once

#include "as/stream.h"

void text_append_quoted(Buffer *text, Str string);
void text_quoted_directive(Stream *stream, const char *directive, Str string);
void text_switch(Stream *stream, const ObjSection *section);
void text_set_size(Stream *stream, ObjSymbol symbol, const uint64_t *size); // NULL: up to here
void text_alias(Stream *stream, ObjSymbol symbol, ObjSymbol target);
void text_common(Stream *stream, ObjSymbol symbol, uint64_t size, uint64_t alignment);
void text_align(Stream *stream, uint64_t alignment, uint32_t limit);
void text_bytes(Stream *stream, Str bytes);
void text_value(Stream *stream, const char *directive, ObjValue value, unsigned modifier);
void text_cfi(Stream *stream, CfiKind kind, unsigned reg, int64_t operand);
Str text_finish(Stream *stream);

// The letters that stand for a section's flags in a .section directive.
typedef struct {
    char letter;
    uint32_t flag;
} SectionLetter;
extern const SectionLetter section_letters[8];

// The names that stand for a section's type there.
typedef struct {
    const char *name;
    uint32_t type;
} SectionTypeName;
extern const SectionTypeName section_type_names[6];
