// An object file under construction, for the compiler and the assembler alike. A section is bytes
// with fix-ups in them, and stretches between them: the parts, such as branches and padding, whose
// size is not known until the section is settled. One thread at a time may use an object.
#pragma once

#include "base/buffer.h"
#include "base/map.h"
#include "diag/diag.h"

#include <elf.h>

typedef struct Object Object;

// A symbol or a label. Zero is none.
typedef uint32_t ObjSymbol;

// symbol - minus + addend, where either symbol may be absent.
typedef struct {
    ObjSymbol symbol;
    ObjSymbol minus;
    int64_t addend;
} ObjValue;

typedef struct {
    uint8_t size;
    uint8_t modifier; // the target's own, such as "through the GOT"; zero for the plain value
    bool is_relative; // to the address of the fix-up itself
    bool is_signed;
} FixupKind;

// A field whose value is filled in, or left to the linker, when the object is finished.
typedef struct {
    ObjValue value;
    uint32_t offset;
    Position position;
    FixupKind kind;
    uint32_t relocation; // the ELF type; zero leaves it to be chosen when the object is finished
} Fixup;

// Asks for a relocation whose type is zero.
enum { RELOCATION_OF_NO_TYPE = INT32_MAX };

typedef enum {
    STRETCH_BRANCH, // to `value`; `code` is the target's own, and `limit` its reach if not zero
    STRETCH_ALIGN,  // to a multiple of `value`, unless that takes more than `limit` bytes
    STRETCH_SPACE,  // `value` bytes, of no-ops no longer than `limit` if that is the fill
    STRETCH_ORIGIN, // up to the offset `value`
    STRETCH_ULEB,
    STRETCH_SLEB,
} StretchKind;

// As the `code` of padding, in place of a byte: no-ops in code and zeros elsewhere.
enum { FILL_DEFAULT = 0x100 };

typedef struct {
    ObjValue value;
    uint32_t offset; // in the section's bytes, where it takes no room until it is settled
    Position position;
    uint32_t limit;
    uint32_t size;
    uint32_t shift;    // the sum of the sizes of this stretch and those before it
    uint32_t paddings; // how many of them are alignments
    uint16_t code;
    uint8_t kind;
    bool is_long : 1;
    bool uses_plt : 1; // so a target that another module may override is never near
    bool is_near : 1;  // its target is in the section, and it needs no fix-up
} Stretch;

// What a section is. Name, group, link, its two numbers and SHF_GNU_RETAIN tell it from others.
typedef struct {
    Str name;
    uint32_t type;  // SHT_*
    uint64_t flags; // SHF_*; SHF_GROUP and SHF_LINK_ORDER follow from `group` and `linked_to`
    uint32_t entry_size;
    ObjSymbol group; // the signature
    bool is_comdat;
    ObjSymbol linked_to;
    uint32_t unique;     // one more than the number given in assembly, or zero
    uint32_t subsection; // if not zero, the section is a later part of the one with zero
} SectionSpec;

// A place in a section that nothing refers to. It moves as a label would, at a third of the size.
typedef struct {
    uint32_t offset;
    uint32_t stretches; // how many unsettled ones lie before it
} ObjMark;

typedef struct ObjSection {
    Buffer data;
    Vector(Fixup) fixups;
    Vector(Stretch) stretches;
    Vector(ObjSymbol) moving_labels; // those defined after a stretch
    Vector(ObjMark) marks;
    uint32_t settled_marks;  // how many lie before the first stretch
    uint32_t settled_fixups; // how many lie before the first stretch
    uint32_t number;         // its index in the object's list
    uint64_t zeros;          // the size of an SHT_NOBITS section
    uint64_t alignment;
    bool awaits_values; // some stretch is neither a branch nor an alignment
    SectionSpec spec;
    ObjSymbol start; // a label at offset zero
} ObjSection;

typedef enum {
    OBJ_IDENTITY, // the left operand alone
    OBJ_ADD,
    OBJ_SUBTRACT,
    OBJ_MULTIPLY,
    OBJ_DIVIDE,
    OBJ_REMAINDER,
    OBJ_SHIFT_LEFT,
    OBJ_SHIFT_RIGHT,
    OBJ_AND,
    OBJ_OR,
    OBJ_OR_NOT,
    OBJ_XOR,
    OBJ_EQUAL,
    OBJ_NOT_EQUAL,
    OBJ_LESS,
    OBJ_LESS_EQUAL,
    OBJ_GREATER,
    OBJ_GREATER_EQUAL,
    OBJ_LOGICAL_AND,
    OBJ_LOGICAL_OR,
} ObjOperator;

typedef struct {
    ObjOperator operation;
    ObjValue left;
    ObjValue right;
    Position position;
} ObjExpression;

// What a symbol has and a bare label lacks. It may change until the object is finished.
typedef struct {
    Str name; // one that starts with ".L" stays out of the symbol table
    ObjValue size;
    const ObjExpression *expression;
    Position position;       // where it was first mentioned
    uint32_t table_index;    // in the ELF symbol table, while that is written
    uint8_t binding;         // STB_*; a symbol that stays undefined is global unless it is weak
    uint8_t type;            // STT_*
    uint8_t visibility;      // STV_*
    uint8_t processor_flags; // STO_*
    bool binds_locally;      // code may take its address without the GOT
    bool is_declared_local;
    bool is_weak_target;    // only weak references name it, unless it is used itself
    bool is_weak_reference; // stands for its target wherever it is used, even if that is defined
    bool is_dropped;        // stays out of the symbol table
    bool is_being_expanded;
    bool is_used; // by a relocation
} SymbolDetails;

// In place of a section's number.
enum {
    OBJ_UNDEFINED = 0,
    OBJ_FIRST_SPECIAL = 0x7ffffff0,
    OBJ_ABSOLUTE = OBJ_FIRST_SPECIAL,
    OBJ_COMMON,  // `value` is the alignment
    OBJ_EQUATED, // to an expression
    OBJ_MERGED,  // `value` is the symbol that had the name first
};

typedef struct {
    uint64_t value;
    uint32_t section;
    uint32_t stretches; // how many unsettled ones lie before it
    SymbolDetails *details;
} SymbolRecord;

// What the object needs to know of a processor.
typedef struct {
    uint16_t elf_machine;
    uint32_t unwind_section_type;
    uint32_t large_section_flag; // for data beyond the reach of 32-bit addresses
    uint8_t instruction_shift;   // an instruction's size is a multiple of two to this power
    // The names of the mapping symbols that start code and data in a section of code, or NULL.
    const char *code_symbol;
    const char *data_symbol;
    // A branch is short if its target lies within this many bytes of its end.
    int32_t short_branch_reach;
    uint8_t short_branch_size;
    unsigned (*long_branch_size)(unsigned code);
    // Writes a branch. If `fixup` is not NULL, the target is unknown: sets the fix-up's kind and
    // adjusts its offset and addend, which start as those of the branch.
    void (*write_branch)(uint8_t *place, const Stretch *branch, int64_t distance, Fixup *fixup);
    // `longest` bounds the length of each, unless it is zero.
    void (*write_no_ops)(uint8_t *place, size_t size, unsigned longest);
    // Makes the choices that waited for the symbol's binding. Returns whether the relocation must
    // be kept and name the symbol itself, even if that is local. It may choose the relocation.
    bool (*prepare_fixup)(Object *object, Fixup *fixup, uint8_t *place);
    // Puts a known value into a field that has a modifier. NULL if all such are whole bytes.
    void (*fill_instruction)(Object *object, const Fixup *fixup, uint8_t *place, int64_t value);
    // Returns the ELF relocation type, or zero if there is none for such a field.
    uint32_t (*relocation_type)(Object *object, Fixup *fixup);
} ObjTarget;

typedef struct LabelPage LabelPage;
enum { LABEL_CACHE_BITS = 8 };

struct Object {
    Arena *arena;
    Diagnostics *diag;
    const ObjTarget *target;
    Vector(SymbolRecord) symbols;
    Vector(ObjSection *) sections; // from index 1
    Map symbols_by_name;
    Map label_pages; // for names such as ".LVL123", which are not in the map above
    Vector(LabelPage *) label_page_list;
    LabelPage *recent_label_pages[1 << LABEL_CACHE_BITS];
    Map sections_by_name;
    Str source_name;
    Buffer scratch;
    bool all_labels_are_named;
    uint8_t compression; // a Compression, for the debug sections in its file
};

Object *object_create(Arena *arena, Diagnostics *diag, const ObjTarget *target);

// ---- Sections

// Whether the name is `stem`, or goes on from it after a dot.
bool section_name_has_stem(Str name, const char *stem);
// The type and flags that a section has by convention, such as those of ".bss" for ".bss.x".
SectionSpec section_spec_for(Str name);
// Finds the section, or adds it. The name is copied.
ObjSection *object_section(Object *object, const SectionSpec *spec);

// Moves the contents of a subsection to the end of the section that it is part of.
void object_join_subsection(Object *object, ObjSection *part);

static inline uint64_t section_size(const ObjSection *section) {
    return section->data.length + section->zeros;
}

// ---- Symbols

// Returns the first of `count` new labels, numbered in a row. They have no names and cost little.
static inline ObjSymbol object_labels(Object *object, uint32_t count) {
    RESERVE(object->arena, &object->symbols, count);
    ObjSymbol first = object->symbols.count;
    for (uint32_t i = 0; i < count; i++)
        object->symbols.items[first + i] = (SymbolRecord){0};
    object->symbols.count += count;
    return first;
}

static inline ObjSymbol object_label(Object *object) {
    return object_labels(object, 1);
}

// Finds the symbol called `name`, or adds it. The name is copied.
ObjSymbol object_symbol(Object *object, Str name);
// The same, but a label such as ".L12" stays bare: it learns its name from object_symbol or
// object_name_labels.
ObjSymbol object_mention(Object *object, Str name);
// Gives their names to the bare labels that object_mention made, or only to those with details.
void object_name_labels(Object *object, bool names_all);
// Finds the symbol called `name`, or returns zero.
ObjSymbol object_find_symbol(Object *object, Str name);
// Makes a label a symbol called `name`, at any time before the object is finished. If another has
// that name, the two become one. Returns false if both are defined.
bool object_name(Object *object, ObjSymbol label, Str name);
// Gives the name of `symbol` to a new, undefined symbol with the same details, which it returns.
// What was said of the old one until now keeps its meaning.
ObjSymbol object_supersede(Object *object, ObjSymbol symbol);

// Good until the next label or symbol is added.
static inline SymbolRecord *object_record(const Object *object, ObjSymbol symbol) {
    SymbolRecord *record = &object->symbols.items[symbol];
    while (UNLIKELY(record->section == OBJ_MERGED))
        record = &object->symbols.items[record->value];
    return record;
}

static inline bool record_is_placed(const SymbolRecord *record) {
    return record->section != OBJ_UNDEFINED && record->section < OBJ_FIRST_SPECIAL;
}

// Whether the distance between two symbols is known already.
static inline bool object_are_fixed_apart(const Object *object, ObjSymbol one, ObjSymbol other) {
    const SymbolRecord *first = object_record(object, one), *second = object_record(object, other);
    return first == second || (record_is_placed(first) && first->section == second->section &&
                               first->stretches == second->stretches);
}

static inline bool name_is_temporary(Str name) {
    return name.length == 0 || str_starts_with(name, STR(".L"));
}

// Whether it is a bare label, or has a name that marks it as one.
static inline bool record_is_temporary(const SymbolRecord *record) {
    return !record->details || name_is_temporary(record->details->name);
}

// `details` may be NULL: a label always binds locally.
static inline bool object_binds_locally(const SymbolDetails *details) {
    return !details || details->binds_locally || name_is_temporary(details->name);
}

// Appends the symbol's name, or a temporary one made from its number.
void object_spell(const Object *object, ObjSymbol symbol, Buffer *text);

// The details to read or change, which never move. A label is given some.
SymbolDetails *object_details(Object *object, ObjSymbol symbol);

// Places `symbol` at the present end of `section`.
static inline void object_define(Object *object, ObjSection *section, ObjSymbol symbol) {
    SymbolRecord *record = object_record(object, symbol);
    record->value = section_size(section);
    record->section = section->number;
    record->stretches = section->stretches.count;
    if (record->stretches != 0)
        PUSH(object->arena, &section->moving_labels, symbol);
}

// Whether nothing has been added to `section` since `symbol` was placed in it.
static inline bool object_is_at_end(const Object *object, const ObjSection *section,
                                    ObjSymbol symbol) {
    const SymbolRecord *record = object_record(object, symbol);
    return record->section == section->number && record->value == section_size(section) &&
           record->stretches == section->stretches.count;
}

// Returns one more than the index of a mark at the present end of `section`.
static inline uint32_t object_mark(Object *object, ObjSection *section) {
    ObjMark mark = {(uint32_t)section->data.length, section->stretches.count};
    if (section->marks.count == 0 || memcmp(&LAST(&section->marks), &mark, sizeof mark) != 0)
        PUSH(object->arena, &section->marks, mark);
    return section->marks.count;
}

void object_equate(Object *object, ObjSymbol symbol, const ObjExpression *expression);
void object_common(Object *object, ObjSymbol symbol, uint64_t size, uint64_t alignment);

// ---- Values

static inline ObjValue value_negated(ObjValue value) {
    return (ObjValue){value.minus, value.symbol, (int64_t)(0 - (uint64_t)value.addend)};
}

static inline bool value_is_constant(ObjValue value) {
    return (value.symbol | value.minus) == 0;
}

// Replaces equated and absolute symbols with what they stand for, and the distance between two
// labels with a number. A distance that spans a stretch is kept, unless `may_estimate`.
ObjValue object_simplify(Object *object, ObjValue value, bool may_estimate);
// Whether the symbol is an ifunc, or another name for one.
bool object_is_ifunc(const Object *object, ObjSymbol symbol);
// Applies an operator. Returns false if the result is not of the form of a value.
bool object_apply(Object *object, const ObjExpression *expression, ObjValue *result);

// ---- Contents. Plain bytes are appended to `section->data`.

// Records a fix-up for the field at `offset`, which lies after all earlier fix-ups and stretches.
static inline void object_fixup(Object *object, ObjSection *section, size_t offset, FixupKind kind,
                                ObjValue value, Position position) {
    PUSH(object->arena, &section->fixups, (Fixup){value, (uint32_t)offset, position, kind, 0});
}

// Appends a stretch, which the caller may go on to fill in; its `offset` is set here.
static inline Stretch *object_stretch(Object *object, ObjSection *section, Stretch stretch) {
    if (section->stretches.count == 0) {
        section->settled_fixups = section->fixups.count;
        section->settled_marks = section->marks.count;
    }
    section->awaits_values |= stretch.kind > STRETCH_ALIGN;
    PUSH(object->arena, &section->stretches, stretch);
    Stretch *added = &LAST(&section->stretches);
    added->offset = (uint32_t)section->data.length;
    return added;
}

// No section may hold more bytes than this, apart from an SHT_NOBITS one.
#define SECTION_MAX_BYTES ((uint64_t)1 << 31)

static inline void write_little_endian(void *place, uint64_t value, unsigned size) {
    for (unsigned i = 0; i < size; i++)
        ((uint8_t *)place)[i] = (uint8_t)(value >> (8 * i));
}

// Whether a field of `size` bytes can hold `value`, read as signed or, unless `is_signed`, as
// either.
static inline bool fits_field(int64_t value, unsigned size, bool is_signed) {
    if (size == 0 || size >= 8)
        return true;
    int64_t half = (int64_t)1 << (8 * size - 1);
    return is_signed ? value >= -half && value < half : value > -2 * half && value < 2 * half;
}

enum { LONGEST_LEB128 = 10 };

static inline uint32_t uleb128_size(uint64_t value) {
    return (70 - __builtin_clzll(value | 1)) / 7;
}

// Both return the end of what they wrote.
static inline uint8_t *write_uleb128(uint8_t *place, uint64_t value) {
    for (; value > 0x7f; value >>= 7)
        *place++ = (uint8_t)value | 0x80;
    *place = (uint8_t)value;
    return place + 1;
}

static inline uint8_t *write_sleb128(uint8_t *place, int64_t value) {
    for (; value < -0x40 || value >= 0x40; value >>= 7)
        *place++ = (uint8_t)value | 0x80;
    *place = value & 0x7f;
    return place + 1;
}

static inline void append_integer(Buffer *data, uint64_t value, unsigned size) {
    memcpy(buffer_reserve(data, sizeof value), &value, sizeof value); // every host is little-endian
    data->length += size;
}

void append_uleb128(Buffer *data, uint64_t value);
void append_sleb128(Buffer *data, int64_t value);
// Appends a field that holds `value`, with a fix-up unless that is a plain constant.
void object_field(Object *object, ObjSection *section, FixupKind kind, ObjValue value,
                  Position position);
void object_fill(Object *object, ObjSection *section, int byte, uint64_t count, Position position);
// Pads to a power of two with the byte `fill` or FILL_DEFAULT, unless that takes more than `limit`
// bytes, where zero is no limit.
void object_align(Object *object, ObjSection *section, uint64_t alignment, unsigned fill,
                  uint32_t limit);

// ---- Layout

// Gives the stretches their sizes and contents, and so every label so far its final offset. A
// branch to anything but a bare label placed by now is long. Does nothing in a section that awaits
// values.
void object_settle(Object *object, ObjSection *section);
// Only chooses the sizes of the stretches, in a section whose contents are merely counted.
void object_measure(Object *object, ObjSection *section);
// Settles the sections for good; with `only_code`, data that awaits values is left for later.
void object_lay_out(Object *object, bool only_code);
// Fills in the fix-ups that can be, and makes relocations of the rest. Errors go to `diag`.
void object_resolve(Object *object);

// Returns the ELF relocatable file for a resolved object, aligned to 8 bytes, in the object's
// arena.
Str elf_write(Object *object);
