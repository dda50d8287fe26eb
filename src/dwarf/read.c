// Opening a file's debugging information, and finding the unit that answers a question.
#include "dwarf/reader.h"
#include "obj/compress.h"

#include <stdlib.h>

static const char *const section_names[DEBUG_SECTION_COUNT] = {
    [DEBUG_INFO] = ".debug_info",         [DEBUG_ABBREV] = ".debug_abbrev",
    [DEBUG_LINE] = ".debug_line",         [DEBUG_STR] = ".debug_str",
    [DEBUG_LINE_STR] = ".debug_line_str", [DEBUG_STR_OFFSETS] = ".debug_str_offsets",
    [DEBUG_ADDR] = ".debug_addr",         [DEBUG_RANGES] = ".debug_ranges",
    [DEBUG_RNGLISTS] = ".debug_rnglists",
};

// The sections of a relocatable object all start at zero, so each is given addresses of its own.
enum { SECTION_SHIFT = 36 };

static uint64_t address_of(const DwarfReader *reader, uint32_t section, uint64_t value) {
    return reader->file.header->e_type == ET_REL ? ((uint64_t)section << SECTION_SHIFT) + value
                                                 : value;
}

static int compare_fields(const void *left, const void *right) {
    const RelocatedField *a = left, *b = right;
    return THREE_WAY(a->offset, b->offset);
}

static void read_relocations(DwarfReader *reader, DebugSection *section, const ElfSection *table) {
    const ElfFile *file = &reader->file;
    ElfSymbols symbols = elf_symbols(file, SHT_SYMTAB);
    uint32_t count;
    const ElfRelocation *relocations = elf_records(file, table, sizeof *relocations, &count);
    RESERVE(reader->arena, &section->fields, count);
    for (const ElfRelocation *relocation = relocations; count--; relocation++) {
        uint32_t symbol = ELF64_R_SYM(relocation->r_info);
        if (ELF64_R_TYPE(relocation->r_info) == 0) // does nothing, on every processor
            continue;
        if (symbol >= symbols.count)
            elf_fail_damaged(file, "a relocation's symbol is out of range");
        uint32_t home = elf_symbol_section(file, &symbols, symbol);
        uint64_t value = symbols.items[symbol].st_value + (uint64_t)relocation->r_addend;
        if (file->sections[home].sh_flags & SHF_ALLOC)
            value = address_of(reader, home, value);
        PUSH(reader->arena, &section->fields, (RelocatedField){relocation->r_offset, value});
    }
    if (section->fields.count > 1)
        qsort(section->fields.items, section->fields.count, sizeof(RelocatedField), compare_fields);
}

// Returns the reader's place for a section, or NULL. Sections in groups describe only types.
static DebugSection *debug_section(DwarfReader *reader, const ElfSection *section) {
    if (section->sh_type == SHT_NOBITS || (section->sh_flags & SHF_GROUP))
        return NULL;
    const char *name = elf_section_name(&reader->file, section);
    if (*name++ != '.')
        return NULL;
    name += *name == 'z'; // GNU's mark of compression
    for (unsigned kind = 0; kind < DEBUG_SECTION_COUNT; kind++) {
        if (strcmp(name, section_names[kind] + 1) == 0)
            return &reader->sections[kind];
    }
    return NULL;
}

static void read_section(DwarfReader *reader, const ElfSection *section) {
    const ElfFile *file = &reader->file;
    DebugSection *debug;
    if (section->sh_flags & SHF_ALLOC) {
        reader->lowest_address = MIN(reader->lowest_address, section->sh_addr);
    } else if (section->sh_type == SHT_RELA && file->header->e_type == ET_REL) {
        if ((debug = debug_section(reader, elf_section(file, section->sh_info))) &&
            debug->fields.count == 0)
            read_relocations(reader, debug, section);
    } else if ((debug = debug_section(reader, section))) {
        debug->bytes = elf_section_contents(reader->arena, file, section).bytes;
    }
}

DwarfReader *dwarf_open(Arena *arena, const ElfFile *file) {
    DwarfReader *reader = NEW(arena, DwarfReader);
    reader->arena = reader->abbreviations.arena = arena;
    reader->file = *file;
    reader->lowest_address = UINT64_MAX;
    for (unsigned kind = 0; kind < DEBUG_SECTION_COUNT; kind++)
        reader->sections[kind] =
            (DebugSection){.reader = reader, .name = section_names[kind], .bytes = STR("")};
    for (uint32_t i = 1; i < file->section_count; i++)
        read_section(reader, &file->sections[i]);
    RESERVE(arena, &reader->units, 1);
    dwarf_read_units(reader);
    return reader->units.count || reader->sections[DEBUG_STR].bytes.length ? reader : NULL;
}

void dwarf_set_supplement(DwarfReader *reader, DwarfReader *supplement) {
    reader->supplement = supplement;
}

static void index_units(DwarfReader *reader) {
    RangeIndex *index = &reader->unit_ranges;
    for (uint32_t i = 0; i < reader->units.count; i++) {
        DebugUnit *unit = reader->units.items[i];
        const FormValue *slots = unit->root.slots;
        unit_add_ranges(unit, &unit->root, index, i);
        if (slots[SLOT_RANGES].class != CLASS_ABSENT || slots[SLOT_HIGH_PC].class != CLASS_ABSENT ||
            unit->root.tag != DW_TAG_compile_unit)
            continue;
        // DWARF 2 cannot say where a unit with several sections lies; its line table does.
        const RangeIndex *code = unit_line_ranges(unit);
        for (uint32_t j = 0; j < code->count; j++)
            ranges_add(reader, index, code->items[j].begin, code->items[j].end, i);
    }
    ranges_sort(index);
    reader->is_indexed = true;
}

static DebugUnit *unit_around(DwarfReader *reader, uint64_t address) {
    if (!reader->is_indexed)
        index_units(reader);
    const AddressRange *range = ranges_find(&reader->unit_ranges, address);
    return range ? reader->units.items[range->item] : NULL;
}

bool dwarf_find_line(DwarfReader *reader, uint32_t section, uint64_t value, SourcePlace *place) {
    uint64_t address = address_of(reader, section, value);
    DebugUnit *unit = unit_around(reader, address);
    return unit && unit_find_line(unit, address, place);
}

const DwarfFunction *dwarf_find_function(DwarfReader *reader, uint32_t section, uint64_t value) {
    uint64_t address = address_of(reader, section, value);
    DebugUnit *unit = unit_around(reader, address);
    return unit ? unit_find_function(unit, address) : NULL;
}

bool dwarf_find_declaration(DwarfReader *reader, uint32_t section, uint64_t value,
                            SourcePlace *place) {
    const DwarfFunction *function = dwarf_find_function(reader, section, value);
    if (function) {
        while (function->caller)
            function = function->caller;
        *place = function->declaration;
        return place->path != NULL;
    }
    for (uint32_t i = 0; i < reader->units.count; i++) {
        if (unit_find_variable(reader->units.items[i], address_of(reader, section, value), place))
            return true;
    }
    return false;
}
