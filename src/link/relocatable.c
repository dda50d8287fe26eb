// -r: the output is an object for a later link. Sections of one name are joined, except for those
// that the later link must be able to take or leave on their own; no address is assigned, and the
// relocations are passed on.
#include "link/passes.h"
#include "link/script/script.h"

// A section group of the output.
typedef struct {
    Section *table;
    Symbol *signature;
    uint32_t flags;
    SectionList members;
} KeptGroup;

typedef Vector(KeptGroup) KeptGroups;

static void isolate(Link *link, Section *section, uint64_t flags) {
    section->output = new_output(link, section->name, section);
    section->output->header.sh_flags |= flags;
}

// A signature that is nothing else lies in the group's own section, and so needs a new symbol.
static Symbol *keep_signature(Link *link, const Object *object, uint32_t index, Section *table) {
    Symbol *symbol = relocation_symbol(object, &(Elf64_Rela){.r_info = ELF64_R_INFO(index, 0)});
    if (symbol->section && !symbol->section->is_live) {
        const char *name = symbol->type == STT_SECTION ? symbol->section->name : symbol->name;
        symbol = NEW(link->arena, Symbol);
        *symbol = (Symbol){.name = name, .section = table, .kind = SYMBOL_DEFINED};
        PUSH(link->arena, &link->local_runs, (SymbolRun){.symbols = symbol, .count = 1});
    }
    keep_symbol(link->arena, symbol);
    return symbol;
}

static void keep_group(Link *link, const Object *object, const ElfSection *header,
                       KeptGroups *groups) {
    uint32_t count;
    const ElfWord *words = elf_records(&object->file, header, sizeof *words, &count);
    KeptGroup group = {0};
    for (uint32_t i = 1; i < count; i++) {
        elf_section(&object->file, words[i]);
        Section *member = object->sections[words[i]];
        if (member && member->is_live && !member->output)
            PUSH(link->arena, &group.members, member);
    }
    if (group.members.count == 0)
        return;
    group.flags = words[0];
    // A group's header must come before those of its members.
    group.table = make_lone_table(link, ".group", SHT_GROUP, sizeof *words, 0);
    group.signature = keep_signature(link, object, header->sh_info, group.table);
    for (uint32_t i = 0; i < group.members.count; i++)
        isolate(link, group.members.items[i], SHF_GROUP);
    PUSH(link->arena, groups, group);
}

static KeptGroups isolate_sections(Link *link) {
    KeptGroups groups = {0};
    for (uint32_t i = 0; i < link->objects.count; i++) {
        const Object *object = link->objects.items[i];
        for (uint32_t j = 0; !link->options->dissolve_groups && j < object->file.section_count;
             j++) {
            if (object->file.sections[j].sh_type == SHT_GROUP)
                keep_group(link, object, &object->file.sections[j], &groups);
        }
        FOR_EACH_LIVE_SECTION (section, object) {
            if (!section->output && section->flags & (SHF_LINK_ORDER | SHF_EXCLUDE))
                isolate(link, section, 0);
        }
    }
    return groups;
}

static void carry_flags(Link *link) {
    for (uint32_t i = 0; i < link->outputs.count; i++) {
        OutputSection *output = link->outputs.items[i];
        for (uint32_t j = 0; j < output->members.count; j++)
            output->header.sh_flags |=
                output->members.items[j]->flags & (SHF_GNU_RETAIN | SHF_EXCLUDE);
        link->has_gnu_symbols |= output->header.sh_flags & SHF_GNU_RETAIN;
    }
}

static void mark_stack(Link *link) {
    Choice choice = link->options->executable_stack;
    for (uint32_t i = 0; choice == CHOICE_DEFAULT && i < link->objects.count; i++)
        choice = link->objects.items[i]->wants_executable_stack ? CHOICE_YES : choice;
    make_section(link, ".note.GNU-stack", SHT_PROGBITS, choice == CHOICE_YES ? SHF_EXECINSTR : 0, 1,
                 0);
}

// An undefined symbol takes archive members in the later link, even if no relocation uses it.
static void keep_references(Link *link) {
    for (uint32_t i = 0; i < link->roots.count; i++)
        keep_symbol(link->arena, link->roots.items[i]);
    for (uint32_t i = 0; !link->options->gc_sections && i < link->objects.count; i++) {
        const Object *object = link->objects.items[i];
        for (uint32_t j = object->table.first_global; j < object->table.count; j++) {
            if (object->table.items[j].st_shndx == SHN_UNDEF)
                keep_symbol(link->arena, object->globals[j - object->table.first_global]);
        }
    }
}

static void measure_group(Link *link, KeptGroup *group) {
    SectionList members = {0};
    for (uint32_t i = 0; i < group->members.count; i++) {
        const OutputSection *output = group->members.items[i]->output;
        PUSH(link->arena, &members, group->members.items[i]);
        if (output->relocations) {
            output->relocations->output->header.sh_flags |= SHF_GROUP;
            PUSH(link->arena, &members, output->relocations);
        }
    }
    group->members = members;
    group->table->size = (1 + (uint64_t)members.count) * sizeof(uint32_t);
    group->table->output->linked = link->tables.symbols;
}

static void fill_group(Link *link, const KeptGroup *group) {
    uint32_t *words = arena_allocate(link->arena, group->table->size);
    words[0] = group->flags;
    for (uint32_t i = 0; i < group->members.count; i++)
        words[1 + i] = group->members.items[i]->output->index;
    group->table->bytes = (const char *)words;
    group->table->output->header.sh_info = kept_symbol_index(group->signature);
}

static Section *make_wide_indices(Link *link) {
    Section *table = make_lone_table(link, ".symtab_shndx", SHT_SYMTAB_SHNDX, sizeof(uint32_t),
                                     link->tables.symbols->size / sizeof(Elf64_Sym));
    table->output->linked = link->tables.symbols;
    return table;
}

static void assign_offsets(Link *link) {
    if (link->script)
        lay_out_object_by_script(link);
    number_sections(link);
    uint64_t offset = sizeof(Elf64_Ehdr);
    for (uint32_t i = 0; i < link->outputs.count; i++) {
        Elf64_Shdr *header = &link->outputs.items[i]->header;
        header->sh_offset = align_up(offset, header->sh_addralign);
        offset = header->sh_type == SHT_NOBITS ? offset : header->sh_offset + header->sh_size;
    }
    link->section_table_offset = align_up(offset, WORD);
    link->file_size = link->section_table_offset + link->section_count * sizeof(Elf64_Shdr);
    settle_symbols(link);
}

void lay_out_object(Link *link) {
    KeptGroups groups = isolate_sections(link);
    place_sections(link);
    note_discarded_symbols(link);
    if (link->script)
        classify_script_symbols(link);
    carry_flags(link);
    mark_stack(link);
    merge_properties(link);
    make_build_id(link);

    keep_references(link);
    keep_relocations(link);
    make_symbol_table(link);
    Section *wide_indices =
        link->outputs.count + 1 >= SHN_LORESERVE ? make_wide_indices(link) : NULL;
    link->tables.section_names = make_section(link, ".shstrtab", SHT_STRTAB, 0, 1, 0);
    for (uint32_t i = 0; i < groups.count; i++)
        measure_group(link, &groups.items[i]);

    assign_offsets(link);
    if (wide_indices)
        wide_indices->bytes = (const char *)wide_section_indices(link);
    for (uint32_t i = 0; i < groups.count; i++)
        fill_group(link, &groups.items[i]);
}
