// A compilation unit's debugging entries, encoded as .debug_info with the sections that serve it.
// The caller gives the entries one by one, in the order of their tree.
#pragma once

#include "obj/object.h"

// DWARF 5, tables 7.3, 7.11 and 7.17.
typedef enum {
    DW_TAG_array_type = 0x01,
    DW_TAG_enumeration_type = 0x04,
    DW_TAG_formal_parameter = 0x05,
    DW_TAG_label = 0x0a,
    DW_TAG_lexical_block = 0x0b,
    DW_TAG_member = 0x0d,
    DW_TAG_pointer_type = 0x0f,
    DW_TAG_compile_unit = 0x11,
    DW_TAG_structure_type = 0x13,
    DW_TAG_subroutine_type = 0x15,
    DW_TAG_typedef = 0x16,
    DW_TAG_union_type = 0x17,
    DW_TAG_unspecified_parameters = 0x18,
    DW_TAG_inlined_subroutine = 0x1d,
    DW_TAG_subrange_type = 0x21,
    DW_TAG_base_type = 0x24,
    DW_TAG_const_type = 0x26,
    DW_TAG_enumerator = 0x28,
    DW_TAG_subprogram = 0x2e,
    DW_TAG_variable = 0x34,
    DW_TAG_volatile_type = 0x35,
    DW_TAG_restrict_type = 0x37,
    DW_TAG_atomic_type = 0x47,
} DwarfTag;

enum {
    DW_ATE_boolean = 2,
    DW_ATE_complex_float = 3,
    DW_ATE_float = 4,
    DW_ATE_signed = 5,
    DW_ATE_signed_char = 6,
    DW_ATE_unsigned = 7,
    DW_ATE_unsigned_char = 8,
};

enum {
    DW_LANG_C89 = 0x01,
    DW_LANG_C99 = 0x0c,
    DW_LANG_C11 = 0x1d,
    DW_LANG_Mips_Assembler = 0x8001
};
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
