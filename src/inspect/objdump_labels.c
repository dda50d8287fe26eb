// Choosing names for addresses as GNU objdump does.
#include "inspect/objdump_labels.h"

#include <inttypes.h>
#include <stdlib.h>

static int compare_relocations(const void *left, const void *right) {
    const ListedRelocation *a = left, *b = right;
    if (a->address != b->address)
        return THREE_WAY(a->address, b->address);
    return THREE_WAY(a->position, b->position);
}

void relocations_sort(RelocationList list) {
    if (list.count > 1)
        qsort(list.items, list.count, sizeof *list.items, compare_relocations);
}

uint32_t relocations_find(RelocationList list, uint64_t address) {
    uint32_t low = 0;
    for (uint32_t high = list.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (list.items[middle].address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const ListedRelocation *slot_at(const Labels *labels, uint64_t address) {
    RelocationList list = labels->dynamic_relocations;
    uint32_t index = relocations_find(list, address);
    return index < list.count && list.items[index].address == address ? &list.items[index] : NULL;
}

static const ListedSymbol *plt_symbol(Arena *arena, const ListedRelocation *slot, uint32_t section,
                                      uint64_t address) {
    const char *name = slot->symbol ? slot->symbol->name : "*ABS*";
    ListedSymbol *symbol = NEW(arena, ListedSymbol);
    *symbol = (ListedSymbol){
        .name = slot->addend ? arena_format(arena, "%s+0x%" PRIx64 "@plt", name, slot->addend)
                             : arena_format(arena, "%s@plt", name),
        .value = address,
        .section = section,
        .type = slot->symbol && slot->symbol->type == STT_FUNC ? STT_FUNC : STT_NOTYPE,
        .binding = STB_GLOBAL,
        .is_plt_entry = true};
    return symbol;
}

// An entry is named for the slot that it jumps through, whichever linker laid it out.
static void add_plt_entries(const Labels *labels, uint32_t index, SymbolRun *run) {
    const Dump *dump = labels->dump;
    const ElfSection *section = &dump->file->sections[index];
    Str code = elf_section_bytes(dump->file, section);
    uint64_t entry_size = dump->target->plt_entry_size;
    if (entry_size != 0 && section->sh_entsize != 0)
        entry_size = section->sh_entsize;
    DecodedInstruction instruction;
    uint64_t taken = 0; // the offset up to which entries have been named
    for (uint64_t offset = 0; offset < code.length; offset += instruction.size) {
        dump->target->decode(dump->decoder, (Str){code.text + offset, code.length - offset},
                             section->sh_addr + offset, &instruction);
        const ListedRelocation *slot = instruction.jump.size && !instruction.jump.is_call
                                           ? slot_at(labels, instruction.jump.slot)
                                           : NULL;
        if (!slot)
            continue;
        uint64_t start = entry_size ? offset - offset % entry_size : offset;
        // A second jump within that size shows that the entries are shorter.
        uint64_t entry = section->sh_addr + (start < taken ? offset : start);
        PUSH(dump->arena, run, (MappedSymbol){entry, plt_symbol(dump->arena, slot, index, entry)});
        instruction.size = instruction.jump.size;
        taken = offset + instruction.size;
    }
}

static bool names_an_address(const ListedSymbol *symbol) {
    if (!*symbol->name || symbol->marker || (!symbol->section && symbol->raw_section != SHN_ABS))
        return false;
    return (symbol->type != STT_SECTION && symbol->type != STT_FILE) ||
           strncmp(symbol->name, ".plt", 4) == 0 || strncmp(symbol->name, ".got", 4) == 0;
}

Labels labels_create(const Dump *dump) {
    const ElfFile *file = dump->file;
    Labels labels = {dump, .dynamic_relocations = dump_read_dynamic_relocations(dump)};
    relocations_sort(labels.dynamic_relocations);
    SymbolList symbols = dump->symbols.count ? dump->symbols : dump->dynamic_symbols;
    SymbolRun run = {0}, markers = {0};
    for (uint32_t i = 1; i < symbols.count; i++) {
        if (names_an_address(&symbols.items[i]))
            PUSH(dump->arena, &run, (MappedSymbol){symbols.items[i].value, &symbols.items[i]});
        if (symbols.items[i].marker ||
            (dump->processor->link->markers && symbols.items[i].type == STT_FUNC))
            PUSH(dump->arena, &markers, (MappedSymbol){symbols.items[i].value, &symbols.items[i]});
    }
    if (dump->processor->link->markers)
        labels.markers = symbol_map_create(dump->arena, file, markers);
    for (uint32_t i = 1; i < file->section_count && labels.dynamic_relocations.count; i++) {
        const ElfSection *section = &file->sections[i];
        if (section->sh_type == SHT_PROGBITS &&
            strncmp(elf_section_name(file, section), ".plt", 4) == 0)
            add_plt_entries(&labels, i, &run);
    }
    labels.map = symbol_map_create(dump->arena, file, run);
    return labels;
}

void labels_put(const Labels *labels, uint32_t section, const ListedSymbol *symbol,
                uint64_t address) {
    const Dump *dump = labels->dump;
    const ElfSection *home = &dump->file->sections[section];
    buffer_byte(dump->out, '<');
    if (symbol)
        dump_symbol_name(dump, symbol);
    else
        buffer_text(dump->out, elf_section_name(dump->file, home));
    if (!symbol || symbol->section || symbol->raw_section != SHN_UNDEF)
        dump_distance(dump->out, symbol ? symbol->value : home->sh_addr, address, 0);
    buffer_byte(dump->out, '>');
}

static const ListedSymbol *target_symbol(const Labels *labels, uint32_t section, uint64_t address) {
    const ElfFile *file = labels->dump->file;
    const SymbolRun *own = &labels->map.of_section[section];
    // In an object every section starts at zero, so the symbols of the others say nothing.
    if (file->header->e_type == ET_REL &&
        address - file->sections[section].sh_addr < file->sections[section].sh_size)
        return own->count ? symbol_run_find(own, address)->symbol : NULL;
    const MappedSymbol *nearest = symbol_run_find(&labels->map.all, address);
    if (nearest->symbol->section == section)
        return nearest->symbol;
    const MappedSymbol *twin = symbol_run_find(own, nearest->value);
    if (twin && twin->value == nearest->value)
        return twin->symbol;
    const ListedRelocation *slot = nearest->value != address && !nearest->symbol->is_plt_entry
                                       ? slot_at(labels, address)
                                       : NULL;
    return slot && slot->symbol ? slot->symbol : nearest->symbol;
}

void labels_put_target(const Labels *labels, uint32_t section, uint64_t address,
                       const ListedSymbol *relocated) {
    const Dump *dump = labels->dump;
    bool is_undefined = relocated && !relocated->section && relocated->raw_section == SHN_UNDEF;
    address += relocated ? relocated->value : 0;
    bool has_names = labels->map.all.count != 0;
    if (!dump_wants(dump, DUMP_NO_ADDRESSES)) {
        buffer_append(dump->out, "0x", has_names ? 0 : 2);
        put_hex(dump->out, address, 0);
        buffer_append(dump->out, " ", has_names);
    }
    if (has_names)
        labels_put(labels, section,
                   is_undefined ? relocated : target_symbol(labels, section, address), address);
}
