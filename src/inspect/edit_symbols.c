// Which symbols stay, and under what names and bindings. A symbol is renamed first, so the other
// options know it by its new name. The dynamic symbols are part of the program and never change.
#include "inspect/edit_model.h"
#include "inspect/processor.h"

// Two sections of LLVM's that are tied to the symbol table. The first lists numbers of symbols, and
// only permits an optimisation; the second names its symbols through relocations.
enum { SECTION_ADDRESS_SIGNIFICANCE = 0x6fff4c03, SECTION_CALL_GRAPH = 0x6fff4c09 };

// Returns the new number for a mention of a symbol.
typedef uint32_t Mention(EditSymbol *symbol, uint32_t number);

static uint32_t mention(Edit *edit, uint64_t number, Mention *visit) {
    if (number == 0)
        return 0;
    if (number >= edit->symbols.count)
        elf_fail_damaged(&edit->file, "a relocation or group names a symbol that it lacks");
    return visit(&edit->symbols.items[number], (uint32_t)number);
}

static void visit_relocations(Edit *edit, EditSection *section, Mention *visit) {
    size_t size = section->header.sh_type == SHT_RELA ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel);
    uint32_t count;
    char *records = (char *)section->contents.text;
    if (records == elf_records(&edit->file, section->original, size, &count))
        records = edit_own_contents(edit, section);
    for (size_t i = 0; i < count; i++) {
        Elf64_Rel *record = (Elf64_Rel *)(records + i * size);
        record->r_info = ELF64_R_INFO(mention(edit, ELF64_R_SYM(record->r_info), visit),
                                      ELF64_R_TYPE(record->r_info));
    }
}

static void visit_mentions(Edit *edit, Mention *visit) {
    for (uint32_t i = 1; edit->symbol_table && i < edit->sections.count; i++) {
        EditSection *section = &edit->sections.items[i];
        Elf64_Shdr *header = &section->header;
        if (section->is_removed || header->sh_link != edit->symbol_table)
            continue;
        if (holds_link_relocations(edit, section))
            visit_relocations(edit, section, visit);
        else if (header->sh_type == SHT_GROUP)
            header->sh_info = mention(edit, header->sh_info, visit);
        else if (header->sh_type != SECTION_ADDRESS_SIGNIFICANCE &&
                 header->sh_type != SECTION_CALL_GRAPH && !(header->sh_flags & SHF_ALLOC))
            fail("%s: section '%s' uses the symbol table in a way that is not supported",
                 edit->file.name, section->name);
    }
}

static uint32_t mark_needed(EditSymbol *symbol, uint32_t number) {
    symbol->is_needed = true;
    return number;
}

static uint32_t renumber(EditSymbol *symbol, uint32_t number) {
    (void)number;
    return symbol->index;
}

static unsigned type_of(const EditSymbol *symbol) {
    return ELF64_ST_TYPE(symbol->record.st_info);
}

static bool is_local(const EditSymbol *symbol) {
    return ELF64_ST_BIND(symbol->record.st_info) == STB_LOCAL;
}

static bool is_in(const Edit *edit, SymbolSet set, const EditSymbol *symbol) {
    const NameSet *names = &edit->options->symbols[set];
    return !name_set_is_empty(names) && type_of(symbol) != STT_SECTION &&
           name_set_has(names, symbol->name);
}

static void rename_symbol(const Edit *edit, EditSymbol *symbol) {
    const EditOptions *options = edit->options;
    if (type_of(symbol) == STT_SECTION)
        return;
    const char *name = options->new_symbol_names.count
                           ? map_get(&options->new_symbol_names, str_from(symbol->name))
                           : NULL;
    if (name)
        symbol->name = name;
    if (options->symbol_prefix)
        symbol->name = arena_format(edit->arena, "%s%s", options->symbol_prefix, symbol->name);
}

// What becomes of a symbol that nothing needs and no option names.
static bool stays_by_kind(const Edit *edit, const EditSymbol *symbol) {
    if (edit->shedding == SHED_ALL)
        return false;
    // A later link must still be able to tell code from data.
    if (edit->header.e_type == ET_REL && symbol->name[0] == '$' &&
        marker_named(processor_of(&edit->file)->link, symbol->name))
        return true;
    if (edit->shedding == SHED_UNNEEDED)
        return edit->header.e_type == ET_REL && !is_local(symbol) &&
               (symbol->record.st_shndx != SHN_UNDEF ||
                ELF64_ST_BIND(symbol->record.st_info) == STB_WEAK);
    if (!is_local(symbol))
        return true;
    if (type_of(symbol) == STT_FILE || type_of(symbol) == STT_SECTION)
        return edit->shedding != SHED_DEBUG;
    LocalsFate fate = edit->options->locals;
    return fate == LOCALS_STAY ||
           (fate == LOCALS_TEMPORARY_GO && strncmp(symbol->name, ".L", 2) != 0);
}

static bool stays(const Edit *edit, const EditSymbol *symbol) {
    const EditSection *section = &edit->sections.items[symbol->section];
    if (section->is_removed && symbol->is_needed)
        fail("%s: section '%s' cannot be removed: a relocation needs its symbol `%s'",
             edit->file.name, section->name, *symbol->name ? symbol->name : section->name);
    if (section->is_removed)
        return false;
    if (is_in(edit, SYMBOLS_KEPT, symbol) ||
        (edit->options->keeps_file_symbols && type_of(symbol) == STT_FILE))
        return true;
    if (is_in(edit, SYMBOLS_STRIPPED, symbol)) {
        if (symbol->is_needed)
            inspection_remark(edit->inspection,
                              "%s: not stripping symbol `%s' because it is named in a relocation",
                              edit->file.name, symbol->name);
        return symbol->is_needed;
    }
    return symbol->is_needed ||
           (stays_by_kind(edit, symbol) && !is_in(edit, SYMBOLS_STRIPPED_IF_UNNEEDED, symbol));
}

static bool becomes_local(const Edit *edit, const EditSymbol *symbol) {
    const EditOptions *options = edit->options;
    unsigned visibility = ELF64_ST_VISIBILITY(symbol->record.st_other);
    if (!symbol->section && symbol->record.st_shndx != SHN_ABS)
        return false;
    return is_in(edit, SYMBOLS_LOCALIZED, symbol) ||
           (options->localizes_hidden &&
            (visibility == STV_HIDDEN || visibility == STV_INTERNAL)) ||
           (!name_set_is_empty(&options->symbols[SYMBOLS_KEPT_GLOBAL]) &&
            !is_in(edit, SYMBOLS_KEPT_GLOBAL, symbol));
}

static unsigned new_binding(const Edit *edit, const EditSymbol *symbol) {
    unsigned binding = ELF64_ST_BIND(symbol->record.st_info);
    if (binding == STB_LOCAL)
        return type_of(symbol) != STT_FILE && is_in(edit, SYMBOLS_GLOBALIZED, symbol) ? STB_GLOBAL
                                                                                      : STB_LOCAL;
    if (binding != STB_GNU_UNIQUE && becomes_local(edit, symbol))
        return STB_LOCAL;
    bool weakens = edit->options->weakens || is_in(edit, SYMBOLS_WEAKENED, symbol);
    return weakens && symbol->record.st_shndx != SHN_COMMON ? STB_WEAK : binding;
}

// Local symbols come first. Returns whether any symbol has a new number.
static bool number_symbols(Edit *edit) {
    uint32_t next_local = 1, next_global = edit->first_global;
    bool has_moved = false;
    for (uint32_t i = 1; i < edit->symbols.count; i++) {
        EditSymbol *symbol = &edit->symbols.items[i];
        if (symbol->index)
            symbol->index = is_local(symbol) ? next_local++ : next_global++;
        has_moved |= symbol->index != i;
    }
    edit->kept_symbol_count = next_global;
    return has_moved;
}

void edit_symbols(Edit *edit) {
    visit_mentions(edit, mark_needed);
    edit->first_global = 1;
    for (uint32_t i = 1; i < edit->symbols.count; i++) {
        EditSymbol *symbol = &edit->symbols.items[i];
        rename_symbol(edit, symbol);
        if (!stays(edit, symbol))
            continue;
        symbol->index = i;
        symbol->record.st_info = ELF64_ST_INFO(new_binding(edit, symbol), type_of(symbol));
        edit->first_global += is_local(symbol);
    }
    if (!number_symbols(edit))
        return;
    visit_mentions(edit, renumber);
    for (uint32_t i = 1; i < edit->sections.count; i++) {
        EditSection *section = &edit->sections.items[i];
        section->is_removed |= section->header.sh_type == SECTION_ADDRESS_SIGNIFICANCE;
    }
}
