// The DWARF reader's two tools: cursors, which never leave their section, and indices of ranges.
#include "base/fail.h"
#include "dwarf/reader.h"

#include <inttypes.h>
#include <stdlib.h>

void cursor_fail(const Cursor *cursor, const char *what) {
    fail("%s: damaged debugging information at %s+0x%" PRIx64 ": %s",
         cursor->section->reader->file.name, cursor->section->name, cursor->offset, what);
}

Cursor cursor_at(const DwarfReader *reader, DebugSectionKind kind, uint64_t offset) {
    Cursor cursor = {&reader->sections[kind], offset, reader->sections[kind].bytes.length};
    if (offset > cursor.end)
        cursor_fail(&cursor, "the section is not that long");
    return cursor;
}

// Relocations are applied as fields are read. The size of the field is known then, so their types,
// which differ from processor to processor, do not matter.
uint64_t cursor_fixed(Cursor *cursor, unsigned size) {
    uint64_t offset = cursor->offset, value = 0;
    memcpy(&value, cursor_take(cursor, size), size);
    const RelocatedField *fields = cursor->section->fields.items;
    for (uint32_t low = 0, high = size >= 4 ? cursor->section->fields.count : 0; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (fields[middle].offset == offset)
            return fields[middle].value;
        if (fields[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return value;
}

static ALWAYS_INLINE uint64_t read_leb(Cursor *cursor, bool is_signed) {
    uint64_t value = 0, shift = 0;
    uint8_t byte;
    do {
        byte = cursor_byte(cursor);
        value |= shift < 64 ? (uint64_t)(byte & 0x7f) << shift : 0;
        shift += 7;
    } while (byte & 0x80);
    return is_signed && shift < 64 && (byte & 0x40) ? value | UINT64_MAX << shift : value;
}

uint64_t cursor_uleb(Cursor *cursor) {
    return read_leb(cursor, false);
}

int64_t cursor_sleb(Cursor *cursor) {
    return (int64_t)read_leb(cursor, true);
}

const char *cursor_string(Cursor *cursor) {
    const char *text = cursor_take(cursor, 0);
    return cursor_take(cursor, strnlen(text, cursor->end - cursor->offset) + 1);
}

Cursor cursor_record(Cursor *cursor, uint8_t *offset_size) {
    uint64_t length = cursor_fixed(cursor, 4);
    *offset_size = length == UINT32_MAX ? 8 : 4;
    if (length == UINT32_MAX)
        length = cursor_fixed(cursor, 8);
    return cursor_part(cursor, length);
}

void ranges_add(DwarfReader *reader, RangeIndex *index, uint64_t begin, uint64_t end,
                uint32_t item) {
    if (begin < end && begin >= reader->lowest_address)
        PUSH(reader->arena, index, (AddressRange){begin, end, item, 0});
}

static int compare_ranges(const void *left, const void *right) {
    const AddressRange *a = left, *b = right;
    if (a->begin != b->begin)
        return THREE_WAY(a->begin, b->begin);
    if (a->end != b->end)
        return THREE_WAY(b->end, a->end);
    return THREE_WAY(a->item, b->item);
}

void ranges_sort(RangeIndex *index) {
    AddressRange *ranges = index->items;
    if (index->count > 1)
        qsort(ranges, index->count, sizeof *ranges, compare_ranges);
    for (uint32_t i = 0; i < index->count; i++) {
        uint32_t outer = i;
        while (outer && ranges[outer - 1].end <= ranges[i].end)
            outer = ranges[outer - 1].outer;
        ranges[i].outer = outer;
    }
}

const AddressRange *ranges_find(const RangeIndex *index, uint64_t address) {
    uint32_t low = 0;
    for (uint32_t high = index->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (index->items[middle].begin <= address)
            low = middle + 1;
        else
            high = middle;
    }
    while (low && index->items[low - 1].end <= address)
        low = index->items[low - 1].outer;
    return low ? &index->items[low - 1] : NULL;
}
