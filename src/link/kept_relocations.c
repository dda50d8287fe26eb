// Passing the inputs' relocations on to the output, for -r and --emit-relocs. One that refers to a
// section's own symbol is made to refer to that of the output section.
#include "link/passes.h"

static bool is_nameless(const Symbol *symbol) {
    return symbol->type == STT_SECTION ||
           (symbol->kind == SYMBOL_DEFINED && !symbol->section && symbol->name[0] == '\0');
}

void keep_symbol(Link *link, Symbol *symbol) {
    if (is_nameless(symbol))
        return;
    symbol->needs |= NEEDS_LISTING;
    symbol_slots(link, symbol);
}

uint32_t kept_symbol_index(const Symbol *symbol) {
    if (symbol->is_discarded)
        return 0;
    if (is_nameless(symbol))
        return symbol->section ? symbol->section->output->symbol_index : 0;
    return symbol->slots->table_index;
}

static void keep_targets(Link *link, const Section *section) {
    for (uint32_t i = 0; i < section->relocation_count; i++) {
        const ElfRelocation *relocation = &section->relocations[i];
        Symbol *symbol = relocation_symbol(section->object, relocation);
        if (!symbol->is_discarded)
            keep_symbol(link, symbol);
        else if (section->flags & SHF_ALLOC && !may_refer_to_discarded(section))
            fail("%s: a relocation against '%s' refers to a discarded section",
                 describe_place(link->arena, section, relocation->r_offset),
                 describe_symbol(symbol));
    }
}

void keep_relocations(Link *link) {
    if (!link->options->keep_relocations)
        return;
    for (uint32_t i = 0, count = link->outputs.count; i < count; i++) {
        OutputSection *output = link->outputs.items[i];
        if (output->header.sh_type != SHT_GROUP)
            output->symbol_index = ++link->section_symbol_count;
        uint64_t total = 0;
        for (uint32_t j = 0; j < output->members.count; j++) {
            keep_targets(link, output->members.items[j]);
            total += output->members.items[j]->relocation_count;
        }
        if (total == 0)
            continue;
        output->relocations =
            make_lone_table(link, arena_format(link->arena, ".rela%s", output->name), SHT_RELA,
                            sizeof(Elf64_Rela), total);
        output->relocations->output->described = output;
    }
}

static Elf64_Rela pass_on(const Link *link, const Section *section,
                          const ElfRelocation *relocation) {
    const Symbol *symbol = relocation_symbol(section->object, relocation);
    uint32_t type = ELF64_R_TYPE(relocation->r_info);
    uint32_t index = kept_symbol_index(symbol);
    uint64_t addend = (uint64_t)relocation->r_addend;
    if (symbol->is_discarded && section->flags & SHF_ALLOC) {
        type = 0;
        addend = 0;
    } else if (symbol->is_discarded) {
        const Section *survivor = surviving_copy(symbol->section);
        index = survivor ? survivor->output->symbol_index : 0;
        addend = value_of_discarded(section, symbol, relocation->r_addend);
    } else if (is_nameless(symbol)) {
        addend = target_address(link, symbol, relocation->r_addend) -
                 (symbol->section ? symbol->section->output->header.sh_addr : 0);
    }
    return (Elf64_Rela){section->address + relocation->r_offset, ELF64_R_INFO(index, type),
                        (int64_t)addend};
}

static void fill_table(Link *link, size_t index, Arena *arena) {
    const OutputSection *output = link->outputs.items[index];
    Section *table = output->relocations;
    if (!table)
        return;
    Elf64_Rela *next = arena_allocate(arena, table->size);
    table->bytes = (const char *)next;
    table->output->linked = link->tables.symbols;
    for (uint32_t i = 0; i < output->members.count; i++) {
        const Section *section = output->members.items[i];
        for (uint32_t j = 0; j < section->relocation_count; j++)
            *next++ = pass_on(link, section, &section->relocations[j]);
    }
}

void fill_kept_relocations(Link *link) {
    if (link->options->keep_relocations)
        for_each(link, link->outputs.count, fill_table);
}
