// A compilation unit's debugging entries, encoded as .debug_info with the sections that serve it.
// The caller gives the entries one by one, in the order of their tree.
#pragma once

#include "dwarf/constants.h"
#include "obj/object.h"

enum { DWARF_ADDRESS_SIZE = 8, DWARF_OFFSET_SIZE = 4 };

// Stands for an entry, before or after it is written. Zero is none.
typedef uint32_t DwarfId;

typedef enum {
    HOME_NOWHERE,
    HOME_REGISTER, // `number` is its DWARF number
    HOME_FRAME,    // `number` is an offset from the canonical frame address
    HOME_STATIC,   // `number` is an ObjSymbol
    HOME_THREAD,   // likewise
} HomeKind;

// Where a variable is, throughout its scope.
typedef struct {
    int32_t number;
    uint8_t kind;           // a HomeKind
    uint8_t alignment_bits; // an address in the frame is rounded up to this power of two
    bool is_indirect;       // what lies there is the variable's address
} DwarfHome;

// A length known only at run time: one 64-bit variable, divided by another or by a constant.
typedef struct {
    DwarfHome size;
    DwarfHome element_size;
    uint64_t fixed_element_size; // if `element_size` is nowhere
} DwarfLength;

typedef struct {
    ObjSymbol begin;
    ObjSymbol end;
} DwarfRange;

// A stretch of a function's code. For a variable, its value there is what `home` holds, or zero if
// that is nowhere, plus `addend`.
typedef struct {
    DwarfRange code;
    DwarfHome home;
    int64_t addend;
    bool is_address;       // the address of `home` counts, and not what it holds
    bool is_on_entry;      // what the register held when the function was called
    bool reaches_past_end; // by one byte
} DwarfSpan;

typedef struct {
    const DwarfSpan *items;
    uint32_t count;
    ObjSymbol base; // the start of their function
    bool has_sizes; // its code has been encoded, and is not text
} DwarfSpans;

// `file` is a number in the line table.
typedef struct {
    uint32_t file;
    uint32_t line;
} DwarfPlace;

enum {
    ENTRY_HAS_CHILDREN = 1, // they follow, and then dwarf_end_children
    ENTRY_EXTERNAL = 2,
    ENTRY_DECLARATION = 4,
    ENTRY_PROTOTYPED = 8,
    ENTRY_VECTOR = 16,
    ENTRY_INLINED = 32, // the function that inlined copies name as their origin
    // At most one of these says what `number` is.
    ENTRY_SIZE = 64,
    ENTRY_OFFSET = 128,
    ENTRY_BIT_OFFSET = 256,
    ENTRY_COUNT = 512,
    ENTRY_VALUE = 1024,
    ENTRY_SIGNED_VALUE = 2048,
};

// What is zero is left out, apart from `number`.
typedef struct {
    uint8_t tag; // a DwarfTag
    uint8_t encoding;
    uint8_t bit_size;
    uint16_t flags;
    DwarfId id;
    DwarfId type;
    DwarfId origin;
    DwarfPlace place; // of the declaration or, with an origin, of the call
    DwarfRange code;
    DwarfHome home;
    uint64_t number;
    Str name;
    const char *linkage_name;
    const DwarfLength *length;
    const DwarfSpans *ranges; // in place of `code`
    const DwarfSpans *homes;  // in place of `home`
    ObjSymbol return_address; // of a call site, whose `origin` is the callee
    bool is_tail_call;
    bool has_all_tail_calls;
    const DwarfSpan *call_value; // of a call site's parameter, whose `home` is its register
} DwarfEntry;

typedef struct {
    unsigned version;
    unsigned language;
    unsigned thread_offset_modifier; // the target's, for a symbol's place in thread-local storage
    Str producer;
    Str name;
    Str directory;
    bool has_macros;
    const DwarfRange *ranges; // all the code, with one range for each section
    uint32_t range_count;
} DwarfUnit;

typedef struct DwarfWriter DwarfWriter;

// Writes the unit's own entry, whose children follow.
DwarfWriter *dwarf_begin_unit(Object *object, const DwarfUnit *unit);
// Each id that an entry refers to must be given to an entry before the unit ends.
DwarfId dwarf_new_id(DwarfWriter *writer);
bool dwarf_is_written(const DwarfWriter *writer, DwarfId id);
void dwarf_write_entry(DwarfWriter *writer, const DwarfEntry *entry);
void dwarf_end_children(DwarfWriter *writer);
void dwarf_end_unit(DwarfWriter *writer);

// ---- For the writers of sections

ObjSection *dwarf_section(Object *object, const char *name);
// Appends a field of `size` bytes that holds the address of `symbol`, or its offset in a section.
void dwarf_refer(Object *object, ObjSection *section, unsigned size, ObjSymbol symbol);
// Sets the four bytes at offset `field` to the number of bytes that follow them.
void dwarf_patch_length(Buffer *out, size_t field);

static inline void dwarf_append_string(Buffer *out, Str string) {
    buffer_str(out, string);
    buffer_byte(out, '\0');
}
