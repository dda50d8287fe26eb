// What the files of the DWARF reader share: cursors, units, entries and indices of ranges.
#pragma once

#include "base/map.h"
#include "dwarf/constants.h"
#include "dwarf/read.h"

typedef enum {
    DEBUG_INFO,
    DEBUG_ABBREV,
    DEBUG_LINE,
    DEBUG_STR,
    DEBUG_LINE_STR,
    DEBUG_STR_OFFSETS,
    DEBUG_ADDR,
    DEBUG_RANGES,
    DEBUG_RNGLISTS,
    DEBUG_SECTION_COUNT
} DebugSectionKind;

typedef struct {
    uint64_t offset;
    uint64_t value;
} RelocatedField;

typedef struct {
    const DwarfReader *reader;
    const char *name;
    Str bytes;
    Vector(RelocatedField) fields; // sorted by offset
} DebugSection;

// ---- Cursors. Reading past `end` fails.

typedef struct {
    const DebugSection *section;
    uint64_t offset;
    uint64_t end;
} Cursor;

_Noreturn COLD void cursor_fail(const Cursor *cursor, const char *what);
Cursor cursor_at(const DwarfReader *reader, DebugSectionKind kind, uint64_t offset);

// Returns the next `size` bytes.
static inline const char *cursor_take(Cursor *cursor, uint64_t size) {
    if (UNLIKELY(size > cursor->end - cursor->offset))
        cursor_fail(cursor, "a record runs past its end");
    cursor->offset += size;
    return cursor->section->bytes.text + cursor->offset - size;
}

// The same, but returns a cursor on them.
static inline Cursor cursor_part(Cursor *cursor, uint64_t size) {
    cursor_take(cursor, size);
    return (Cursor){cursor->section, cursor->offset - size, cursor->offset};
}

static inline uint8_t cursor_byte(Cursor *cursor) {
    return (uint8_t)*cursor_take(cursor, 1);
}

// Reads a number of at most 8 bytes, or what a relocation puts in its place.
uint64_t cursor_fixed(Cursor *cursor, unsigned size);
uint64_t cursor_uleb(Cursor *cursor);
int64_t cursor_sleb(Cursor *cursor);
const char *cursor_string(Cursor *cursor);
// Reads an initial length, moves past the record that it measures, and returns a cursor on that.
Cursor cursor_record(Cursor *cursor, uint8_t *offset_size);

// ---- Ranges of addresses, which may nest or overlap

typedef struct {
    uint64_t begin;
    uint64_t end;
    uint32_t item;  // what the range belongs to
    uint32_t outer; // one more than the index of the last earlier range that ends later
} AddressRange;

typedef Vector(AddressRange) RangeIndex;

// Leaves out a range that is empty, or whose code the linker has discarded.
void ranges_add(DwarfReader *reader, RangeIndex *index, uint64_t begin, uint64_t end,
                uint32_t item);
void ranges_sort(RangeIndex *index);
// Returns the innermost range around `address`, or NULL. Of equal ones the last item wins.
const AddressRange *ranges_find(const RangeIndex *index, uint64_t address);

// ---- Units and entries

typedef enum {
    CLASS_ABSENT,
    CLASS_CONSTANT,
    CLASS_ADDRESS,
    CLASS_ADDRESS_INDEX,
    CLASS_BLOCK,  // `number` is its offset
    CLASS_STRING, // likewise
    CLASS_STRING_OFFSET,
    CLASS_LINE_STRING_OFFSET,
    CLASS_SHARED_STRING_OFFSET,
    CLASS_STRING_INDEX,
    CLASS_UNIT_REFERENCE,
    CLASS_REFERENCE,
    CLASS_SHARED_REFERENCE,
    CLASS_LIST_INDEX,
} FormClass;

typedef struct {
    uint64_t number;
    uint32_t length; // of a block
    uint8_t class;   // a FormClass
} FormValue;

// The attributes that the reader has a use for.
typedef enum {
    SLOT_UNUSED,
    SLOT_NAME,
    SLOT_LINKAGE_NAME,
    SLOT_ORIGIN, // an abstract origin or a specification
    SLOT_LOCATION,
    SLOT_LOW_PC,
    SLOT_HIGH_PC,
    SLOT_RANGES,
    SLOT_FILE,
    SLOT_LINE,
    SLOT_CALL_FILE,
    SLOT_CALL_LINE,
    SLOT_LANGUAGE,
    SLOT_DIRECTORY,
    SLOT_LINES,
    SLOT_STRINGS_BASE,
    SLOT_ADDRESSES_BASE,
    SLOT_RANGES_BASE,
    SLOT_COUNT
} Slot;

typedef struct {
    uint32_t tag; // zero at the end of a list of children
    bool has_children;
    FormValue slots[SLOT_COUNT];
} DebugEntry;

typedef struct {
    uint16_t version;
    uint8_t offset_size;
    uint8_t address_size;
} UnitFormat;

typedef struct Abbreviations Abbreviations;
typedef struct UnitLines UnitLines;
typedef struct UnitScopes UnitScopes;

typedef struct {
    DwarfReader *reader;
    UnitFormat format;
    uint64_t offset;
    Cursor entries;
    const Abbreviations *abbreviations;
    DebugEntry root;
    UnitLines *lines;   // NULL until needed
    UnitScopes *scopes; // likewise
} DebugUnit;

struct DwarfReader {
    Arena *arena;
    ElfFile file;
    DwarfReader *supplement;
    uint64_t lowest_address;
    DebugSection sections[DEBUG_SECTION_COUNT];
    Map abbreviations; // by their offset
    Vector(DebugUnit *) units;
    bool is_indexed;
    RangeIndex unit_ranges;
};

// Reads the header and first entry of every unit that is not for a type.
void dwarf_read_units(DwarfReader *reader);
void unit_read_entry(const DebugUnit *unit, Cursor *cursor, DebugEntry *entry);
FormValue form_read(Cursor *cursor, UnitFormat format, uint64_t form);
// Reads item `index` of the table whose start the unit gives in attribute `base`.
uint64_t unit_table_item(const DebugUnit *unit, DebugSectionKind section, Slot base, uint64_t index,
                         unsigned size);
uint64_t unit_indexed_address(const DebugUnit *unit, uint64_t index);
// Returns NULL if `value`, which was read from `section`, is no string.
const char *unit_string(const DebugUnit *unit, DebugSectionKind section, FormValue value);
uint64_t unit_address(const DebugUnit *unit, FormValue value);
// Reads the entry that `reference` names and returns its unit, or NULL if there is none.
DebugUnit *unit_follow(DebugUnit *unit, FormValue reference, DebugEntry *entry);
// Adds the code of `entry` to `index`.
void unit_add_ranges(const DebugUnit *unit, const DebugEntry *entry, RangeIndex *index,
                     uint32_t item);

// ---- Lines and scopes

// Returns the place for a file's number in the unit's line table, and a line.
SourcePlace unit_place(DebugUnit *unit, uint64_t file, uint64_t line);
const RangeIndex *unit_line_ranges(DebugUnit *unit);
bool unit_find_line(DebugUnit *unit, uint64_t address, SourcePlace *place);

const DwarfFunction *unit_find_function(DebugUnit *unit, uint64_t address);
bool unit_find_variable(DebugUnit *unit, uint64_t address, SourcePlace *place);
