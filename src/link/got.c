// The GOT, the PLT, and the relocations that are left to the dynamic linker. Each word of the GOT
// is described as such a relocation; those whose values are known at link time the linker applies
// itself.
#include "link/passes.h"

// The dynamic section's address, and two words for the dynamic linker's use.
enum { RESERVED_PLT_SLOTS = 3, PROGRAM_MODULE = 1 };
enum { PLT_ALIGNMENT = 16 };

Slots *symbol_slots(Link *link, Symbol *symbol) {
    if (!symbol->slots)
        symbol->slots = NEW(link->arena, Slots);
    return symbol->slots;
}

static Stage stage_of(const DynamicRelocation *relocation) {
    if (relocation->kind == DYNAMIC_RELATIVE)
        return STAGE_RELATIVE;
    return relocation->symbol && relocation->symbol->type == STT_GNU_IFUNC ? STAGE_INDIRECT
                                                                           : STAGE_SYMBOLIC;
}

void add_dynamic_relocation(Arena *arena, DynamicRelocations *relocations,
                            DynamicRelocation relocation) {
    PUSH(arena, &relocations->list, relocation);
    relocations->places[stage_of(&relocation)]++;
}

// Returns the offset of a new word in the GOT.
static uint32_t add_sum(Link *link, Sum sum, DynamicKind kind, bool is_dynamic) {
    uint64_t offset = extend_section(link->tables.got, WORD, WORD);
    DynamicRelocation word = {link->tables.got, offset, sum.symbol, sum.addend, kind};
    bool is_packed =
        is_dynamic && kind == DYNAMIC_RELATIVE && can_be_packed(link, word.section, offset);
    if (is_packed)
        PUSH(link->arena, &link->packed_words, (PackedWord){word.section, offset});
    if (is_dynamic && !is_packed)
        add_dynamic_relocation(link->arena, &link->dynamic, word);
    else
        PUSH(link->arena, &link->got_constants, word);
    return (uint32_t)offset;
}

static uint32_t add_word(Link *link, const Symbol *symbol, DynamicKind kind, bool is_dynamic) {
    return add_sum(link, (Sum){symbol, 0}, kind, is_dynamic);
}

static uint32_t add_address(Link *link, Sum sum) {
    bool is_foreign = sum.symbol->is_preemptible;
    return add_sum(link, sum, is_foreign ? DYNAMIC_GOT_ENTRY : DYNAMIC_RELATIVE,
                   is_foreign || (link->is_pic && sum.symbol->section));
}

// An assembler refers to a local symbol's entry by its section and an addend.
static void allocate_sums(Link *link, const Object *object) {
    for (uint32_t i = 0; i < object->got_sums.count; i++) {
        MapEntry *entry = map_entry(&link->got_sums, BYTES_OF(object->got_sums.items[i]));
        if (!entry->value) {
            uint32_t offset = add_address(link, object->got_sums.items[i]);
            entry->value = arena_copy(link->arena, &offset, sizeof offset);
        }
    }
}

static void allocate_words(Link *link, Symbol *symbol) {
    Slots *slots = symbol_slots(link, symbol);
    bool is_foreign = symbol->is_preemptible;
    if (symbol->needs & NEEDS_GOT)
        slots->got = add_address(link, (Sum){symbol, 0});
    if (symbol->needs & NEEDS_TLS_GENERAL) {
        slots->tls_general =
            add_word(link, symbol, DYNAMIC_TLS_MODULE, is_foreign || link->is_shared);
        add_word(link, symbol, DYNAMIC_MODULE_OFFSET, is_foreign);
    }
    if (symbol->needs & NEEDS_TLS_DESCRIPTOR) {
        slots->tls_descriptor = add_word(link, symbol, DYNAMIC_TLS_DESCRIPTOR, true);
        extend_section(link->tables.got, WORD, WORD);
    }
    if (symbol->needs & NEEDS_TLS_ENTRY) {
        slots->tls_entry =
            add_word(link, symbol, DYNAMIC_THREAD_OFFSET, is_foreign || link->is_shared);
        link->has_static_tls = true;
    }
}

// A function whose address is in the GOT anyway is called through that word, unless the word will
// hold the address of the PLT entry itself.
static bool is_bound_on_loading(const Link *link, const Symbol *symbol) {
    return symbol->needs & NEEDS_GOT && link->plt_form->write_jump && !symbol_lives_in_plt(symbol);
}

static void add_plt_entry(Link *link, Symbol *symbol) {
    SymbolList *list =
        is_bound_on_loading(link, symbol) ? &link->bound_plt_symbols : &link->plt_symbols;
    symbol->slots->plt = list->count;
    PUSH(link->arena, list, symbol);
}

// By custom a dynamic output has the GOT's first word, but -z rodynamic is there to save such
// pages.
static bool is_got_named(const Link *link) {
    return (link->is_dynamic && !link->options->read_only_dynamic) ||
           find_symbol(link, STR("_GLOBAL_OFFSET_TABLE_"));
}

// Indirect functions come last, so that what their resolvers call has been bound.
static void make_plt(Link *link, SymbolList symbols) {
    for (uint32_t i = 0; i < symbols.count; i++) {
        if (symbols.items[i]->is_preemptible)
            add_plt_entry(link, symbols.items[i]);
    }
    for (uint32_t i = 0; i < symbols.count; i++) {
        if (!symbols.items[i]->is_preemptible)
            add_plt_entry(link, symbols.items[i]);
    }
    const PltForm *form = link->plt_form;
    Tables *tables = &link->tables;
    if (link->bound_plt_symbols.count != 0)
        tables->bound_plt =
            make_section(link, ".plt.got", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, PLT_ALIGNMENT,
                         (uint64_t)link->bound_plt_symbols.count * form->entry_size);
    uint64_t count = link->plt_symbols.count;
    bool is_used = count != 0 || is_got_named(link);
    tables->plt_got = make_section(link, ".got.plt", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE, WORD,
                                   is_used ? (RESERVED_PLT_SLOTS + count) * WORD : 0);
    if (count == 0)
        return;
    tables->plt = make_section(link, ".plt", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, PLT_ALIGNMENT,
                               form->header_size + count * form->entry_size);
    if (form->is_split)
        tables->marked_plt = make_section(link, ".plt.sec", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR,
                                          PLT_ALIGNMENT, count * form->entry_size);
    tables->plt_relocations = make_dynamic_table(link, ".rela.plt", SHT_RELA, sizeof(Elf64_Rela),
                                                 NULL, count * sizeof(Elf64_Rela));
    tables->plt_relocations->output->described = tables->plt_got->output;
}

static void make_relocation_table(Link *link) {
    uint32_t total = 0;
    for (Stage stage = 0; stage < STAGE_COUNT; stage++) {
        for (uint32_t i = 0; i <= link->objects.count; i++) {
            DynamicRelocations *share =
                i < link->objects.count ? &link->objects.items[i]->dynamic : &link->dynamic;
            uint32_t count = share->places[stage];
            share->places[stage] = total;
            total += count;
        }
        if (stage == STAGE_RELATIVE)
            link->relative_count = total;
    }
    if (total != 0)
        link->tables.dynamic_relocations = make_dynamic_table(
            link, ".rela.dyn", SHT_RELA, sizeof(Elf64_Rela), NULL, total * sizeof(Elf64_Rela));
}

void allocate_slots(Link *link) {
    link->tables.got = make_section(link, ".got", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE, WORD, 0);
    bool is_base = link->target->got_starts_at_entries;
    if (is_base && is_got_named(link))
        extend_section(link->tables.got, WORD, WORD); // for the dynamic section's address
    if (link->needs_tls_module) {
        link->tls_module = add_word(link, NULL, DYNAMIC_TLS_MODULE, link->is_shared);
        add_word(link, NULL, DYNAMIC_MODULE_OFFSET, false);
    }
    link->got_sums.arena = link->arena;
    for (uint32_t i = 0; i < link->objects.count; i++)
        allocate_sums(link, link->objects.items[i]);
    SymbolList called = {0};
    SymbolList copied = {0};
    for (size_t i = 0; i < run_count(link); i++) {
        const SymbolRun *run = symbol_run(link, i);
        FOR_EACH_IN_RUN (symbol, run) {
            if (LIKELY(symbol->needs == 0))
                continue;
            allocate_words(link, symbol);
            if (symbol->needs & NEEDS_PLT)
                PUSH(link->arena, &called, symbol);
            else if (symbol->needs & NEEDS_ADDRESS)
                PUSH(link->arena, &copied, symbol);
        }
    }
    make_copies(link, copied);
    make_plt(link, called);
    link->got_base = is_base ? link->tables.got : link->tables.plt_got;
    make_relocation_table(link);
}

uint64_t plt_address(const Link *link, const Symbol *symbol) {
    const Tables *tables = &link->tables;
    uint64_t first = is_bound_on_loading(link, symbol) ? tables->bound_plt->address
                     : tables->marked_plt              ? tables->marked_plt->address
                                          : tables->plt->address + link->plt_form->header_size;
    return first + (uint64_t)symbol->slots->plt * link->plt_form->entry_size;
}

// What is known of a relocation's value if its symbol is the output's own.
static uint64_t own_value(const Link *link, const DynamicRelocation *relocation) {
    const Symbol *symbol = relocation->symbol;
    switch (relocation->kind) {
    case DYNAMIC_RELATIVE:
        return target_address(link, symbol, relocation->addend);
    case DYNAMIC_INDIRECT:
        return symbol->value;
    case DYNAMIC_TLS_MODULE:
        return link->is_shared ? 0 : PROGRAM_MODULE;
    default:
        if (!symbol) // where offsets in the module count from
            return link->is_shared ? 0 : link->thread_pointer - link->tls_start;
        return symbol->value + (uint64_t)relocation->addend -
               (relocation->kind == DYNAMIC_THREAD_OFFSET && !link->is_shared ? link->thread_pointer
                                                                              : link->tls_start);
    }
}

static Elf64_Rela encode(const Link *link, const DynamicRelocation *relocation) {
    const Symbol *symbol = relocation->symbol;
    bool is_foreign = symbol && symbol->is_preemptible;
    return (Elf64_Rela){
        .r_offset = relocation->section->address + relocation->offset,
        .r_info = ELF64_R_INFO(is_foreign ? symbol->slots->dynamic_index : 0,
                               link->target->dynamic_types[relocation->kind]),
        .r_addend =
            is_foreign || !symbol ? relocation->addend : (int64_t)own_value(link, relocation),
    };
}

void write_dynamic_relocations(Link *link, const DynamicRelocations *relocations) {
    if (relocations->list.count == 0)
        return;
    ElfRelocation *table = (ElfRelocation *)section_image(link, link->tables.dynamic_relocations);
    uint32_t next[STAGE_COUNT];
    memcpy(next, relocations->places, sizeof next);
    for (uint32_t i = 0; i < relocations->list.count; i++) {
        const DynamicRelocation *relocation = &relocations->list.items[i];
        table[next[stage_of(relocation)]++] = encode(link, relocation);
    }
}

static void write_plt(Link *link, ElfLong *slots) {
    const Tables *tables = &link->tables;
    const PltForm *form = link->plt_form;
    char *plt = section_image(link, tables->plt);
    ElfRelocation *relocations = (ElfRelocation *)section_image(link, tables->plt_relocations);
    form->write_header(plt, tables->plt->address, tables->plt_got->address);
    for (uint32_t i = 0; i < link->plt_symbols.count; i++) {
        const Symbol *symbol = link->plt_symbols.items[i];
        uint64_t entry = plt_address(link, symbol);
        DynamicRelocation slot = {tables->plt_got, (uint64_t)(RESERVED_PLT_SLOTS + i) * WORD,
                                  symbol, 0,
                                  symbol->is_preemptible ? DYNAMIC_PLT_ENTRY : DYNAMIC_INDIRECT};
        relocations[i] = encode(link, &slot);
        uint64_t offset = (uint64_t)i * form->entry_size;
        uint64_t stub = form->header_size + offset;
        slots[RESERVED_PLT_SLOTS + i] =
            form->write_entry(plt + stub, tables->plt->address + stub, relocations[i].r_offset,
                              tables->plt->address, i);
        if (form->is_split)
            form->write_jump(section_image(link, tables->marked_plt) + offset, entry,
                             relocations[i].r_offset);
    }
}

static void write_bound_plt(Link *link) {
    const Section *plt = link->tables.bound_plt;
    for (uint32_t i = 0; i < link->bound_plt_symbols.count; i++) {
        const Symbol *symbol = link->bound_plt_symbols.items[i];
        uint64_t entry = plt_address(link, symbol);
        link->plt_form->write_jump(section_image(link, plt) + (entry - plt->address), entry,
                                   link->tables.got->address + symbol->slots->got);
    }
}

void write_got_and_plt(Link *link) {
    for (uint32_t i = 0; i < link->got_constants.count; i++) {
        const DynamicRelocation *word = &link->got_constants.items[i];
        *(ElfLong *)(section_image(link, word->section) + word->offset) = own_value(link, word);
    }
    ElfLong *slots = (ElfLong *)section_image(link, link->tables.plt_got);
    if (link->tables.dynamic && is_got_named(link))
        *(ElfLong *)section_image(link, link->got_base) = link->tables.dynamic->address;
    if (link->tables.plt)
        write_plt(link, slots);
    write_bound_plt(link);
    write_dynamic_relocations(link, &link->dynamic);
}
