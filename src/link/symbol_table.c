// The output's symbol table, for debuggers and other tools. Each run of symbols is measured, given
// its share of the table, and written, on its own.
#include "link/passes.h"

static bool is_local(const Symbol *symbol) {
    return symbol->binding == STB_LOCAL ? symbol->kind == SYMBOL_DEFINED : symbol->is_localized;
}

static bool is_listed(const Link *link, const Symbol *symbol) {
    if (symbol->kind != SYMBOL_DEFINED)
        return symbol->section || symbol->kind == SYMBOL_COMMON ||
               (symbol->is_referenced && symbol->needs != 0);
    if (symbol->is_discarded)
        return false;
    if (symbol->binding != STB_LOCAL || symbol->needs & NEEDS_LISTING)
        return true;
    if (symbol->section && symbol->section->output && symbol->section->output->is_blank)
        return false;
    Discard discard = link->options->discard;
    bool is_temporary = symbol->name[0] == '.' && symbol->name[1] == 'L';
    return symbol->type != STT_SECTION && symbol->name[0] != '\0' && discard != DISCARD_ALL &&
           !(is_temporary && discard == DISCARD_TEMPORARY);
}

static size_t name_size(const Symbol *symbol) {
    return (symbol->length != 0 && !symbol->has_version ? symbol->length : strlen(symbol->name)) +
           1;
}

static void measure_run(Link *link, size_t index, Arena *arena) {
    (void)arena;
    SymbolRun run = *symbol_run(link, index);
    FOR_EACH_IN_RUN (symbol, &run) {
        if (symbol->type == STT_GNU_IFUNC || symbol->binding == STB_GNU_UNIQUE)
            __atomic_store_n(&link->has_gnu_symbols, true, __ATOMIC_RELAXED);
        if (link->options->strip == STRIP_ALL || !is_listed(link, symbol))
            continue;
        ++*(is_local(symbol) ? &run.next_local : &run.next_global);
        run.next_name += name_size(symbol);
    }
    *symbol_run(link, index) = run;
}

// Exchanges a count for the running total before it.
static uint32_t advance(uint64_t *total, uint64_t count) {
    if (*total + count > UINT32_MAX)
        fail("the symbol table is too large; link with -s");
    *total += count;
    return (uint32_t)(*total - count);
}

static void number_run(Link *link, size_t index, Arena *arena) {
    (void)arena;
    SymbolRun run = *symbol_run(link, index);
    FOR_EACH_IN_RUN (symbol, &run) {
        if (!is_listed(link, symbol))
            continue;
        uint32_t number = is_local(symbol) ? run.next_local++ : run.next_global++;
        if (symbol->needs & NEEDS_LISTING)
            symbol->slots->table_index = number;
    }
}

static bool is_blank(const OutputSection *output) {
    for (uint32_t i = 0; i < output->members.count; i++) {
        if (output->members.items[i]->size != 0 || !output->members.items[i]->object)
            return false;
    }
    return true;
}

void make_symbol_table(Link *link) {
    for (uint32_t i = 0; i < link->outputs.count && !link->options->relocatable; i++)
        link->outputs.items[i]->is_blank = is_blank(link->outputs.items[i]);
    for_each(link, run_count(link), measure_run);
    if (link->options->strip == STRIP_ALL)
        return;
    uint64_t count = 1 + link->section_symbol_count;
    uint64_t name_bytes = 1;
    for (size_t i = 0; i < run_count(link); i++) {
        SymbolRun *run = symbol_run(link, i);
        run->next_local = advance(&count, run->next_local);
        run->next_name = advance(&name_bytes, run->next_name);
    }
    uint32_t first_global = (uint32_t)count;
    for (size_t i = 0; i < run_count(link); i++)
        symbol_run(link, i)->next_global = advance(&count, symbol_run(link, i)->next_global);
    if (link->options->keep_relocations)
        for_each(link, run_count(link), number_run);
    Tables *tables = &link->tables;
    tables->symbols = make_section(link, ".symtab", SHT_SYMTAB, 0, WORD, count * sizeof(Elf64_Sym));
    tables->symbol_names = make_section(link, ".strtab", SHT_STRTAB, 0, 1, name_bytes);
    tables->symbols->output->header.sh_entsize = sizeof(Elf64_Sym);
    tables->symbols->output->header.sh_info = first_global;
    tables->symbols->output->linked = tables->symbol_names;
    if (tables->plt_relocations && !link->is_dynamic)
        tables->plt_relocations->output->linked = tables->symbols;
}

Elf64_Sym symbol_record(const Link *link, const Symbol *symbol) {
    Elf64_Sym record = {.st_other = (symbol->is_localized ? STV_DEFAULT : symbol->visibility) |
                                    symbol->marks << MARKS_SHIFT};
    uint8_t binding = symbol->is_localized ? STB_LOCAL : symbol->binding;
    if (symbol->section || symbol->kind == SYMBOL_DEFINED) {
        const OutputSection *output = symbol->section ? symbol->section->output : NULL;
        record.st_shndx = output ? elf_short_index(output->index) : SHN_ABS;
        record.st_value = symbol->value - (symbol->type == STT_TLS ? link->tls_start : 0);
        record.st_size = symbol->size;
    } else if (symbol->kind == SYMBOL_COMMON) {
        record.st_shndx = symbol->is_large ? link->target->large_common_index : SHN_COMMON;
        record.st_value = symbol->value;
        record.st_size = symbol->size;
    } else {
        binding = symbol->is_required ? STB_GLOBAL : STB_WEAK;
    }
    record.st_info = ELF64_ST_INFO(binding, symbol->type);
    return record;
}

const uint32_t *wide_section_indices(Link *link) {
    uint32_t *table =
        NEW_ARRAY(link->arena, uint32_t, link->tables.symbols->size / sizeof(Elf64_Sym));
    for (uint32_t i = 0; i < link->outputs.count; i++) {
        const OutputSection *output = link->outputs.items[i];
        if (output->symbol_index != 0 && output->index >= SHN_LORESERVE)
            table[output->symbol_index] = output->index;
    }
    for (size_t i = 0; i < run_count(link); i++) {
        SymbolRun run = *symbol_run(link, i);
        FOR_EACH_IN_RUN (symbol, &run) {
            if (!is_listed(link, symbol))
                continue;
            uint32_t number = is_local(symbol) ? run.next_local++ : run.next_global++;
            if (symbol->section && symbol->section->output->index >= SHN_LORESERVE)
                table[number] = symbol->section->output->index;
        }
    }
    return table;
}

// Returns where the run's shares of the table start; after the last run, where they all end.
static SymbolRun run_or_end(const Link *link, size_t index) {
    if (index < run_count(link))
        return *symbol_run(link, index);
    const Section *table = link->tables.symbols;
    return (SymbolRun){.next_local = table->output->header.sh_info,
                       .next_global = (uint32_t)(table->size / sizeof(Elf64_Sym)),
                       .next_name = link->tables.symbol_names->size};
}

static bool starts_stretch(const Link *link, size_t index) {
    return index == 0 || index == run_count(link) ||
           symbol_run(link, index)->next_name / STRETCH_BYTES !=
               symbol_run(link, index - 1)->next_name / STRETCH_BYTES;
}

static Stretch open_records(const Link *link, Arena *arena, uint64_t first, uint64_t end) {
    return open_stretch(link, arena,
                        section_offset(link->tables.symbols) + first * sizeof(Elf64_Sym),
                        (end - first) * sizeof(Elf64_Sym));
}

static void write_section_symbols(Link *link, Arena *arena) {
    Stretch stretch = open_records(link, arena, 1, 1 + link->section_symbol_count);
    for (uint32_t i = 0; i < link->outputs.count; i++) {
        const OutputSection *output = link->outputs.items[i];
        if (output->symbol_index != 0)
            ((ElfSymbol *)stretch.bytes)[output->symbol_index - 1] =
                (Elf64_Sym){.st_info = ELF64_ST_INFO(STB_LOCAL, STT_SECTION),
                            .st_shndx = elf_short_index(output->index),
                            .st_value = output->header.sh_addr};
    }
    close_stretch(link, stretch);
}

void write_symbol_runs(Link *link, size_t index, Arena *arena) {
    if (index == 0 && link->section_symbol_count != 0)
        write_section_symbols(link, arena);
    if (!starts_stretch(link, index))
        return;
    size_t end = index + 1;
    while (!starts_stretch(link, end))
        end++;
    SymbolRun from = run_or_end(link, index);
    SymbolRun to = run_or_end(link, end);
    ArenaMark mark = arena_mark(arena);
    Stretch locals = open_records(link, arena, from.next_local, to.next_local);
    Stretch globals = open_records(link, arena, from.next_global, to.next_global);
    Stretch names =
        open_stretch(link, arena, section_offset(link->tables.symbol_names) + from.next_name,
                     to.next_name - from.next_name);
    ElfSymbol *local = (ElfSymbol *)locals.bytes;
    ElfSymbol *global = (ElfSymbol *)globals.bytes;
    for (size_t name = 0; index < end; index++) {
        const SymbolRun *run = symbol_run(link, index);
        FOR_EACH_IN_RUN (symbol, run) {
            if (!is_listed(link, symbol))
                continue;
            ElfSymbol *record = is_local(symbol) ? local++ : global++;
            *record = symbol_record(link, symbol);
            record->st_name = (uint32_t)(from.next_name + name);
            size_t size = name_size(symbol);
            memcpy(names.bytes + name, symbol->name, size - 1);
            name += size;
        }
    }
    close_stretch(link, locals);
    close_stretch(link, globals);
    close_stretch(link, names);
    arena_rewind(arena, mark);
}
