// Putting together what DWARF and the symbol table know of an address.
#include "inspect/locator.h"

#include "inspect/debug_file.h"

DwarfReader *locator_open_dwarf(Arena *arena, const ElfFile *file) {
    ElfFile debug, supplement;
    DwarfReader *reader = dwarf_open(arena, file);
    if (!reader && debug_file_find(arena, file, &debug))
        reader = dwarf_open(arena, file = &debug);
    if (reader && debug_file_find_supplement(arena, file, &supplement))
        dwarf_set_supplement(reader, dwarf_open(arena, &supplement));
    return reader;
}

Locator locator_create(Arena *arena, const ElfFile *file) {
    Locator locator = {file->sections, locator_open_dwarf(arena, file),
                       .symbols = symbol_list_read_full(arena, file)};
    if (locator.symbols.count == 0)
        locator.symbols = symbol_list_read(arena, file, SHT_DYNSYM);
    SymbolRun code = {0};
    for (uint32_t i = 1; i < locator.symbols.count; i++) {
        const ListedSymbol *symbol = &locator.symbols.items[i];
        if (symbol->section && *symbol->name && !symbol->marker &&
            (symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC ||
             symbol->type == STT_NOTYPE))
            PUSH(arena, &code, (MappedSymbol){symbol->value, symbol});
    }
    locator.map = symbol_map_create(arena, file, code);
    return locator;
}

bool locator_find(const Locator *locator, uint32_t section, uint64_t value, Location *location) {
    *location = (Location){0};
    SourcePlace *place = &location->place;
    const DwarfFunction *scope = NULL;
    if (locator->dwarf) {
        location->scope = scope = dwarf_find_function(locator->dwarf, section, value);
        if (!dwarf_find_line(locator->dwarf, section, value, place) && !scope &&
            !(locator->sections[section].sh_flags & SHF_EXECINSTR))
            dwarf_find_declaration(locator->dwarf, section, value, place);
    }
    location->function = scope ? scope->name : NULL;
    if (location->function && (scope->is_symbol_name || scope->caller))
        return true;
    const MappedSymbol *nearest = symbol_run_find(&locator->map.of_section[section], value);
    if (nearest && nearest->value <= value) {
        location->function = nearest->symbol->name;
        if (!place->path)
            place->path = nearest->symbol->source;
    }
    return location->function || place->path;
}
