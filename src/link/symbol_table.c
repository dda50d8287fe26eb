// The output's symbol table, for debuggers and other tools. Each run of symbols is measured, given
// its share of the table, and written, on its own.
#include "link/passes.h"

static bool is_local(const Symbol *symbol) {
    return symbol->binding == STB_LOCAL ? symbol->kind == SYMBOL_DEFINED : symbol->is_localized;
}

static bool is_listed(const Link *link, const Symbol *symbol) {
    if (symbol->kind != SYMBOL_DEFINED)
        return symbol->section || (symbol->is_referenced && symbol->needs != 0);
    if (symbol->section && !symbol->section->is_live)
        return false;
    if (symbol->binding != STB_LOCAL)
        return true;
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
    for (const Symbol *symbol = run.symbols; symbol < run.symbols + run.count; symbol++) {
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

void make_symbol_table(Link *link) {
    for_each(link, run_count(link), measure_run);
    if (link->options->strip == STRIP_ALL)
        return;
    uint64_t count = 1;
    uint64_t name_bytes = 1;
    for (size_t i = 0; i < run_count(link); i++) {
        SymbolRun *run = symbol_run(link, i);
        run->next_local = advance(&count, run->next_local);
        run->next_name = advance(&name_bytes, run->next_name);
    }
    uint32_t first_global = (uint32_t)count;
    for (size_t i = 0; i < run_count(link); i++)
        symbol_run(link, i)->next_global = advance(&count, symbol_run(link, i)->next_global);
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
    Elf64_Sym record = {.st_other = symbol->visibility};
    uint8_t binding = symbol->is_localized ? STB_LOCAL : symbol->binding;
    if (symbol->section || symbol->kind == SYMBOL_DEFINED) {
        const OutputSection *output = symbol->section ? symbol->section->output : NULL;
        record.st_shndx = output ? (uint16_t)output->index : SHN_ABS;
        record.st_value = symbol->value - (symbol->type == STT_TLS ? link->tls_start : 0);
        record.st_size = symbol->size;
    } else {
        binding = symbol->is_required ? STB_GLOBAL : STB_WEAK;
    }
    record.st_info = ELF64_ST_INFO(binding, symbol->type);
    return record;
}

void write_symbol_run(const Link *link, const SymbolRun *whole) {
    SymbolRun run = *whole;
    Elf64_Sym *table = (Elf64_Sym *)section_image(link, link->tables.symbols);
    char *names = section_image(link, link->tables.symbol_names);
    for (const Symbol *symbol = run.symbols; symbol < run.symbols + run.count; symbol++) {
        if (!is_listed(link, symbol))
            continue;
        Elf64_Sym *record = &table[is_local(symbol) ? run.next_local++ : run.next_global++];
        *record = symbol_record(link, symbol);
        record->st_name = (uint32_t)run.next_name;
        size_t size = name_size(symbol);
        memcpy(names + run.next_name, symbol->name, size - 1);
        run.next_name += size;
    }
}
