// The stream into which the compiler emits a file once, and out of which comes either an object or
// assembly text. Instructions enter through the target's own functions.
//
// Symbols, labels and sections are those of `stream->object` in both cases. A symbol's name,
// binding, type, visibility and `binds_locally` are read only when the stream is finished: set
// them with object_name and object_details at any time until then.
#pragma once

#include "dwarf/frame.h"
#include "dwarf/line.h"

typedef struct AsTarget AsTarget;
typedef struct Assembler Assembler;

typedef enum { STREAM_OBJECT, STREAM_TEXT } StreamMode;

typedef enum { HOLE_NAME, HOLE_ATTRIBUTES, HOLE_CHOICE, HOLE_TEXT } HoleKind;

// A place in the text that waits for the end of the file.
typedef struct {
    size_t offset;
    ObjSymbol symbol;
    HoleKind kind;
    const char *if_local; // or the text
    const char *otherwise;
} TextHole;

// The name made up for a symbol that had none yet when an asm statement mentioned it.
typedef struct {
    ObjSymbol symbol;
    Str name;
} EarlyName;

typedef struct {
    ObjSymbol begin;
    ObjSymbol end;
} DataRun;

typedef struct {
    ObjSection *section; // the current one
    Object *object;
    bool is_text;
    Position position; // blamed for errors in what is emitted next
    const AsTarget *target;
    CfiList frames;
    bool wants_eh_frame;
    bool wants_debug_frame;
    LineTable lines;
    Buffer text;
    Vector(TextHole) holes;
    Vector(EarlyName) spelled_early;
    Vector(DataRun) data_in_code; // if the target has mapping symbols
    ObjSymbol last_here;
    size_t last_here_offset; // in the text
    Assembler *assembler;    // made for the first assembly text
    void (*before_finish)(Assembler *assembler);
} Stream;

// Starts in .text. Only the stream's user may allocate from `arena` while the stream is in use.
Stream *stream_create(Arena *arena, Diagnostics *diag, const AsTarget *target, StreamMode mode);
// Returns the ELF image or the text. If that finds errors, they are in `diag` and it is empty.
Str stream_finish(Stream *stream);

// Names the source file in the symbol table.
void stream_source_name(Stream *stream, Str name);
// Adds a string to the .comment section.
void stream_comment(Stream *stream, Str comment);
// Marks the object as the compiler's: it needs no executable stack, and `producer` made it.
void stream_identify(Stream *stream, Str producer);

// Writes no .eh_frame, and perhaps .debug_frame in its place. Comes before any code.
void stream_omit_unwind_tables(Stream *stream, bool wants_debug_frame);

void stream_switch(Stream *stream, ObjSection *section);
// The section that has this name and, by convention, its flags: ".text", ".rodata", ".tbss".
ObjSection *stream_section_named(Stream *stream, Str name);

void stream_print_label(Stream *stream, ObjSymbol symbol);

// Places a label or symbol here.
static inline void stream_define(Stream *stream, ObjSymbol symbol) {
    if (UNLIKELY(stream->is_text))
        stream_print_label(stream, symbol);
    object_define(stream->object, stream->section, symbol);
}

// Returns a label for the present place in an object stream.
ObjSymbol stream_here(Stream *stream);

void stream_set_size(Stream *stream, ObjSymbol symbol, uint64_t size);
// Gives `symbol` the size from itself to here, and settles the code while it is in cache. Every
// label that a branch so far refers to should be placed by now.
void stream_end_function(Stream *stream, ObjSymbol symbol);
// Defines `symbol` as another name for `target`. An ifunc is an alias of its resolver, with the
// type STT_GNU_IFUNC.
void stream_alias(Stream *stream, ObjSymbol symbol, ObjSymbol target);
void stream_common(Stream *stream, ObjSymbol symbol, uint64_t size, uint64_t alignment);

// Pads to a power of two, with no-ops in code.
void stream_align(Stream *stream, uint64_t alignment);
// The same, unless that takes more than `limit` bytes.
void stream_align_within(Stream *stream, uint64_t alignment, uint32_t limit);
void stream_bytes(Stream *stream, Str bytes);
void stream_zeros(Stream *stream, uint64_t count);
// A field of 1, 2, 4 or 8 bytes. `value.minus`, if any, is in this section or that of the symbol.
void stream_value(Stream *stream, unsigned size, ObjValue value);
// The same with one of the target's modifiers.
void stream_modified_value(Stream *stream, unsigned size, ObjValue value, unsigned modifier);
void stream_leb128(Stream *stream, ObjValue value, bool is_signed);

// Whether data that is added now must lie between the next two calls, as the functions above see
// to.
static inline bool stream_maps_data(const Stream *stream) {
    return UNLIKELY(stream->section->spec.flags & SHF_EXECINSTR) &&
           stream->object->target->data_symbol;
}

void stream_open_data(Stream *stream);

static inline void stream_close_data(Stream *stream) {
    ObjSymbol end = stream_here(stream);
    LAST(&stream->data_in_code).end = end;
}

// Whether such data ends just here.
bool stream_follows_data(Stream *stream);
// A step of stream_finish, once the code is settled.
void stream_add_mapping_symbols(Stream *stream);

// Adds a call frame operation that takes effect here. Unused arguments are zero.
void stream_cfi(Stream *stream, CfiKind kind, unsigned reg, int64_t operand);

// Returns a label for the present place in either kind of stream: the same one until it moves on.
ObjSymbol stream_mark(Stream *stream);
// Adds a row to the line table for the code that comes next. `flags` are LINE_ values.
void stream_line(Stream *stream, Position position, unsigned flags);
// Comes once the rows have their lines. The sections from number `first_section` on have been
// written straight into the object, and a text stream prints them now.
void stream_end_debug(Stream *stream, uint32_t first_section);

// For a target's printer: these append to `stream->text`.
void stream_print_symbol(Stream *stream, ObjSymbol symbol);
// Appends one of two lasting strings, by whether the symbol turns out to bind locally.
void stream_print_choice(Stream *stream, ObjSymbol symbol, const char *if_local,
                         const char *otherwise);
// A text stream's section only counts its bytes, so that branches can be given a form that reaches.
static inline void stream_count_bytes(Stream *stream, uint64_t count) {
    stream->section->zeros += count;
}

// Appends one of two lasting strings, by whether the branch, a stretch here, turns out to be short.
void stream_print_branch(Stream *stream, Stretch branch, const char *if_short, const char *if_long);
// Opens a gap of `count` bytes, for the caller to fill, at `offset` in the text so far.
void stream_widen_text(Stream *stream, size_t offset, size_t count);
// Appends to `text`, which will be assembled in this stream, a name that means `symbol`.
void stream_spell_symbol(Stream *stream, Buffer *text, ObjSymbol symbol);
