// Reading .debug_info: the headers of units, abbreviations, entries, and the strings and addresses
// that their attributes point to.
#include "dwarf/reader.h"

#include <stdlib.h>

typedef struct {
    uint32_t slot;
    uint32_t form;
    int64_t constant; // for DW_FORM_implicit_const
} AttributeShape;

typedef struct {
    uint64_t code;
    uint32_t tag;
    bool has_children;
    Vector(AttributeShape) attributes;
} Abbreviation;

struct Abbreviations {
    uint64_t offset;
    Vector(Abbreviation) list; // sorted by code
};

// An attribute may take no bytes, so without a limit an entry of one byte could take any time.
enum { MOST_ATTRIBUTES = 256 };

static const struct {
    uint16_t attribute;
    uint8_t slot;
} attribute_slots[] = {
    {DW_AT_name, SLOT_NAME},
    {DW_AT_decl_file, SLOT_FILE},
    {DW_AT_decl_line, SLOT_LINE},
    {DW_AT_linkage_name, SLOT_LINKAGE_NAME},
    {DW_AT_MIPS_linkage_name, SLOT_LINKAGE_NAME},
    {DW_AT_abstract_origin, SLOT_ORIGIN},
    {DW_AT_specification, SLOT_ORIGIN},
    {DW_AT_location, SLOT_LOCATION},
    {DW_AT_low_pc, SLOT_LOW_PC},
    {DW_AT_high_pc, SLOT_HIGH_PC},
    {DW_AT_ranges, SLOT_RANGES},
    {DW_AT_call_file, SLOT_CALL_FILE},
    {DW_AT_call_line, SLOT_CALL_LINE},
    {DW_AT_language, SLOT_LANGUAGE},
    {DW_AT_comp_dir, SLOT_DIRECTORY},
    {DW_AT_stmt_list, SLOT_LINES},
    {DW_AT_str_offsets_base, SLOT_STRINGS_BASE},
    {DW_AT_addr_base, SLOT_ADDRESSES_BASE},
    {DW_AT_GNU_addr_base, SLOT_ADDRESSES_BASE},
    {DW_AT_rnglists_base, SLOT_RANGES_BASE},
};

static Slot slot_of(uint64_t attribute) {
    for (size_t i = 0; i < COUNT_OF(attribute_slots); i++) {
        if (attribute_slots[i].attribute == attribute)
            return attribute_slots[i].slot;
    }
    return SLOT_UNUSED;
}

static Abbreviation read_abbreviation(Arena *arena, Cursor *cursor, uint64_t code) {
    Abbreviation abbreviation = {.code = code, .tag = (uint32_t)cursor_uleb(cursor)};
    abbreviation.has_children = cursor_byte(cursor);
    for (;;) {
        uint64_t attribute = cursor_uleb(cursor), form = cursor_uleb(cursor);
        if (attribute == 0)
            return abbreviation;
        if (abbreviation.attributes.count == MOST_ATTRIBUTES)
            cursor_fail(cursor, "an abbreviation has too many attributes");
        int64_t constant = form == DW_FORM_implicit_const ? cursor_sleb(cursor) : 0;
        PUSH(arena, &abbreviation.attributes,
             (AttributeShape){slot_of(attribute), (uint32_t)form, constant});
    }
}

static int compare_abbreviations(const void *left, const void *right) {
    const Abbreviation *a = left, *b = right;
    return THREE_WAY(a->code, b->code);
}

static const Abbreviations *abbreviations_at(DwarfReader *reader, uint64_t offset) {
    MapEntry *known = map_entry(&reader->abbreviations, BYTES_OF(offset));
    if (known->value)
        return known->value;
    Abbreviations *table = known->value = NEW(reader->arena, Abbreviations);
    table->offset = offset;
    known->key = (char *)&table->offset;
    Cursor cursor = cursor_at(reader, DEBUG_ABBREV, offset);
    for (uint64_t code; cursor.offset < cursor.end && (code = cursor_uleb(&cursor));) {
        Abbreviation abbreviation = read_abbreviation(reader->arena, &cursor, code);
        PUSH(reader->arena, &table->list, abbreviation);
    }
    if (table->list.count > 1)
        qsort(table->list.items, table->list.count, sizeof(Abbreviation), compare_abbreviations);
    return table;
}

static const Abbreviation *find_abbreviation(const Abbreviations *table, uint64_t code) {
    if (code <= table->list.count && table->list.items[code - 1].code == code)
        return &table->list.items[code - 1];
    if (table->list.count == 0)
        return NULL;
    return bsearch(&(Abbreviation){.code = code}, table->list.items, table->list.count,
                   sizeof(Abbreviation), compare_abbreviations);
}

void unit_read_entry(const DebugUnit *unit, Cursor *cursor, DebugEntry *entry) {
    *entry = (DebugEntry){0};
    uint64_t code = cursor_uleb(cursor);
    if (code == 0)
        return;
    const Abbreviation *abbreviation = find_abbreviation(unit->abbreviations, code);
    if (!abbreviation)
        cursor_fail(cursor, "an entry has no abbreviation");
    entry->tag = abbreviation->tag;
    entry->has_children = abbreviation->has_children;
    for (uint32_t i = 0; i < abbreviation->attributes.count; i++) {
        const AttributeShape *shape = &abbreviation->attributes.items[i];
        entry->slots[shape->slot] = form_read(cursor, unit->format, shape->form);
        entry->slots[shape->slot].number += (uint64_t)shape->constant;
    }
}

static void read_unit(DwarfReader *reader, Cursor *section) {
    DebugUnit unit = {.reader = reader, .offset = section->offset};
    Cursor cursor = cursor_record(section, &unit.format.offset_size);
    if (cursor.offset == cursor.end)
        return; // padding
    unit.format.version = (uint16_t)cursor_fixed(&cursor, 2);
    if (unit.format.version < 2 || unit.format.version > 5)
        cursor_fail(&cursor, "the DWARF version is not one of 2 to 5");
    uint8_t type = DW_UT_compile;
    if (unit.format.version == 5) {
        type = cursor_byte(&cursor);
        unit.format.address_size = cursor_byte(&cursor);
    }
    uint64_t abbreviations = cursor_fixed(&cursor, unit.format.offset_size);
    if (unit.format.version < 5)
        unit.format.address_size = cursor_byte(&cursor);
    if (unit.format.address_size != 4 && unit.format.address_size != 8)
        cursor_fail(&cursor, "addresses have neither 4 nor 8 bytes");
    if (type == DW_UT_type || type == DW_UT_split_type)
        return;
    if (type == DW_UT_skeleton || type == DW_UT_split_compile)
        cursor_take(&cursor, sizeof(uint64_t)); // the identifier that joins the two
    unit.abbreviations = abbreviations_at(reader, abbreviations);
    unit.entries = cursor;
    unit_read_entry(&unit, &cursor, &unit.root);
    PUSH(reader->arena, &reader->units, arena_copy(reader->arena, &unit, sizeof unit));
}

void dwarf_read_units(DwarfReader *reader) {
    for (Cursor cursor = cursor_at(reader, DEBUG_INFO, 0); cursor.offset < cursor.end;)
        read_unit(reader, &cursor);
}

uint64_t unit_table_item(const DebugUnit *unit, DebugSectionKind section, Slot base, uint64_t index,
                         unsigned size) {
    Cursor cursor = cursor_at(unit->reader, section, unit->root.slots[base].number + index * size);
    return cursor_fixed(&cursor, size);
}

const char *unit_string(const DebugUnit *unit, DebugSectionKind section, FormValue value) {
    const DwarfReader *reader = unit->reader;
    if (value.class == CLASS_STRING_INDEX)
        value.number = unit_table_item(unit, DEBUG_STR_OFFSETS, SLOT_STRINGS_BASE, value.number,
                                       unit->format.offset_size);
    if (value.class == CLASS_SHARED_STRING_OFFSET)
        reader = reader->supplement;
    if (!reader || value.class < CLASS_STRING || value.class > CLASS_STRING_INDEX)
        return NULL;
    if (value.class != CLASS_STRING)
        section = value.class == CLASS_LINE_STRING_OFFSET ? DEBUG_LINE_STR : DEBUG_STR;
    Cursor cursor = cursor_at(reader, section, value.number);
    return cursor_string(&cursor);
}

uint64_t unit_indexed_address(const DebugUnit *unit, uint64_t index) {
    return unit_table_item(unit, DEBUG_ADDR, SLOT_ADDRESSES_BASE, index, unit->format.address_size);
}

uint64_t unit_address(const DebugUnit *unit, FormValue value) {
    return value.class == CLASS_ADDRESS_INDEX ? unit_indexed_address(unit, value.number)
                                              : value.number;
}

static int compare_offset_with_unit(const void *key, const void *item) {
    uint64_t offset = *(const uint64_t *)key;
    const Cursor *entries = &(*(DebugUnit *const *)item)->entries;
    return offset < entries->offset ? -1 : offset >= entries->end;
}

DebugUnit *unit_follow(DebugUnit *unit, FormValue reference, DebugEntry *entry) {
    const DwarfReader *reader = unit->reader;
    uint64_t offset = reference.number;
    if (reference.class == CLASS_UNIT_REFERENCE)
        offset += unit->offset;
    else if (reference.class == CLASS_SHARED_REFERENCE && reader->supplement)
        reader = reader->supplement;
    else if (reference.class != CLASS_REFERENCE)
        return NULL;
    Cursor cursor = cursor_at(reader, DEBUG_INFO, offset);
    DebugUnit **holder = bsearch(&offset, reader->units.items, reader->units.count,
                                 sizeof(DebugUnit *), compare_offset_with_unit);
    if (!holder)
        cursor_fail(&cursor, "a reference leads to no unit");
    cursor.end = (*holder)->entries.end;
    unit_read_entry(*holder, &cursor, entry);
    return *holder;
}
