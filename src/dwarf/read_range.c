// Reading the addresses that an entry covers: one range, or a list in either of DWARF's layouts.
#include "dwarf/reader.h"

// The pairs of addresses that versions 2 to 4 have.
static void add_range_pairs(const DebugUnit *unit, uint64_t offset, RangeIndex *index,
                            uint32_t item) {
    unsigned size = unit->format.address_size;
    uint64_t base = unit_address(unit, unit->root.slots[SLOT_LOW_PC]);
    Cursor cursor = cursor_at(unit->reader, DEBUG_RANGES, offset);
    for (;;) {
        uint64_t begin = cursor_fixed(&cursor, size), end = cursor_fixed(&cursor, size);
        if (begin == 0 && end == 0)
            return;
        if (begin == UINT64_MAX >> (64 - 8 * size))
            base = end;
        else
            ranges_add(unit->reader, index, base + begin, base + end, item);
    }
}

static uint64_t read_list_address(const DebugUnit *unit, Cursor *cursor, uint8_t kind) {
    return kind <= DW_RLE_startx_length ? unit_indexed_address(unit, cursor_uleb(cursor))
                                        : cursor_fixed(cursor, unit->format.address_size);
}

static void add_range_list(const DebugUnit *unit, FormValue list, RangeIndex *index,
                           uint32_t item) {
    if (list.class == CLASS_LIST_INDEX)
        list.number = unit->root.slots[SLOT_RANGES_BASE].number +
                      unit_table_item(unit, DEBUG_RNGLISTS, SLOT_RANGES_BASE, list.number,
                                      unit->format.offset_size);
    uint64_t base = unit_address(unit, unit->root.slots[SLOT_LOW_PC]);
    Cursor cursor = cursor_at(unit->reader, DEBUG_RNGLISTS, list.number);
    for (uint8_t kind; (kind = cursor_byte(&cursor)) != DW_RLE_end_of_list;) {
        if (kind > DW_RLE_start_length)
            cursor_fail(&cursor, "a range is of an unknown kind");
        uint64_t begin = kind == DW_RLE_offset_pair ? base + cursor_uleb(&cursor)
                                                    : read_list_address(unit, &cursor, kind);
        if (kind == DW_RLE_base_address || kind == DW_RLE_base_addressx)
            base = begin;
        else if (kind == DW_RLE_start_end || kind == DW_RLE_startx_endx)
            ranges_add(unit->reader, index, begin, read_list_address(unit, &cursor, kind), item);
        else
            ranges_add(unit->reader, index, begin,
                       (kind == DW_RLE_offset_pair ? base : begin) + cursor_uleb(&cursor), item);
    }
}

void unit_add_ranges(const DebugUnit *unit, const DebugEntry *entry, RangeIndex *index,
                     uint32_t item) {
    FormValue list = entry->slots[SLOT_RANGES], high = entry->slots[SLOT_HIGH_PC];
    if (list.class != CLASS_ABSENT && unit->format.version >= 5) {
        add_range_list(unit, list, index, item);
    } else if (list.class != CLASS_ABSENT) {
        add_range_pairs(unit, list.number, index, item);
    } else if (high.class != CLASS_ABSENT) {
        uint64_t begin = unit_address(unit, entry->slots[SLOT_LOW_PC]);
        ranges_add(unit->reader, index, begin,
                   high.class == CLASS_CONSTANT ? begin + high.number : unit_address(unit, high),
                   item);
    }
}
