// Passing the inputs' relocations on to the output, for -r and --emit-relocs. One that refers to a
// section's own symbol is made to refer to that of the output section.
#include "link/passes.h"

static bool is_nameless(const Symbol *symbol) {
    return symbol->type == STT_SECTION ||
           (symbol->kind == SYMBOL_DEFINED && !symbol->section && symbol->name[0] == '\0');
}

// The thread that sets the flag is the one that makes the slots.
void keep_symbol(Arena *arena, Symbol *symbol) {
    if (is_nameless(symbol) || __atomic_load_n(&symbol->needs, __ATOMIC_RELAXED) & NEEDS_LISTING)
        return;
    unsigned before = __atomic_fetch_or(&symbol->needs, NEEDS_LISTING, __ATOMIC_RELAXED);
    if (!(before & NEEDS_LISTING) && !symbol->slots)
        symbol->slots = NEW(arena, Slots);
}

uint32_t kept_symbol_index(const Symbol *symbol) {
    if (symbol->is_discarded)
        return 0;
    if (is_nameless(symbol))
        return symbol->section ? symbol->section->output->symbol_index : 0;
    return symbol->slots->table_index;
}

static void keep_targets(Arena *arena, const Section *section) {
    for (uint32_t i = 0; i < section->relocation_count; i++) {
        const ElfRelocation *relocation = &section->relocations[i];
        Symbol *symbol = relocation_symbol(section->object, relocation);
        if (!symbol->is_discarded)
            keep_symbol(arena, symbol);
        else if (section->flags & SHF_ALLOC && !may_refer_to_discarded(section))
            fail("%s: a relocation against '%s' refers to a discarded section",
                 describe_place(arena, section, relocation->r_offset), describe_symbol(symbol));
    }
}

static void keep_batch(Link *link, size_t index, Arena *arena) {
    const RelocationBatch *batch = &link->relocation_batches.items[index];
    for (uint32_t i = batch->sections.first; i < batch->sections.end; i++)
        keep_targets(arena, batch->sections.output->members.items[i]);
}

// Groups the sections of `output` so that each group's relocations fill about one stretch. Returns
// how many relocations there are.
static uint64_t cut_relocations(Link *link, const OutputSection *output) {
    RelocationBatch batch = {.sections.output = output};
    while (batch.sections.end < output->members.count) {
        batch.count += output->members.items[batch.sections.end++]->relocation_count;
        bool is_last = batch.sections.end == output->members.count;
        if (batch.count == 0 || (!is_last && batch.count < STRETCH_BYTES / sizeof(Elf64_Rela)))
            continue;
        PUSH(link->arena, &link->relocation_batches, batch);
        batch.sections.first = batch.sections.end;
        batch.before += batch.count;
        batch.count = 0;
    }
    return batch.before;
}

void keep_relocations(Link *link) {
    if (!link->options->keep_relocations)
        return;
    for (uint32_t i = 0, count = link->outputs.count; i < count; i++) {
        OutputSection *output = link->outputs.items[i];
        if (output->header.sh_type != SHT_GROUP)
            output->symbol_index = ++link->section_symbol_count;
        uint64_t total = cut_relocations(link, output);
        if (total == 0)
            continue;
        output->relocations =
            make_lone_table(link, arena_format(link->arena, ".rela%s", output->name), SHT_RELA,
                            sizeof(Elf64_Rela), total);
        output->relocations->output->described = output;
    }
    for_each(link, link->relocation_batches.count, keep_batch);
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

static void write_batch(Link *link, size_t index, Arena *arena) {
    const RelocationBatch *batch = &link->relocation_batches.items[index];
    const OutputSection *output = batch->sections.output;
    ArenaMark mark = arena_mark(arena);
    uint64_t offset = output->relocations->output->header.sh_offset;
    Stretch stretch = open_stretch(link, arena, offset + batch->before * sizeof(Elf64_Rela),
                                   batch->count * sizeof(Elf64_Rela));
    Elf64_Rela *next = (Elf64_Rela *)stretch.bytes;
    for (uint32_t i = batch->sections.first; i < batch->sections.end; i++) {
        const Section *section = output->members.items[i];
        for (uint32_t j = 0; j < section->relocation_count; j++)
            *next++ = pass_on(link, section, &section->relocations[j]);
    }
    close_stretch(link, stretch);
    arena_rewind(arena, mark);
}

// The sections may have been sorted since they were first grouped.
void write_kept_relocations(Link *link) {
    link->relocation_batches.count = 0;
    for (uint32_t i = 0; i < link->outputs.count; i++) {
        const OutputSection *output = link->outputs.items[i];
        if (output->relocations) {
            output->relocations->output->linked = link->tables.symbols;
            cut_relocations(link, output);
        }
    }
    for_each(link, link->relocation_batches.count, write_batch);
}
