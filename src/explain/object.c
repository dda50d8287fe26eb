// The stage `object`: the sections, symbols and relocations of each source's object.
#include "explain/examine.h"

static const struct {
    const char *prefix, *purpose;
} purposes[] = {
    {".text", "machine code"},
    {".rodata", "constants and strings"},
    {".data.rel.ro", "constants that hold addresses"},
    {".data", "variables with a starting value"},
    {".bss", "variables that start as zero, and so take no room in the file"},
    {".tdata", "each thread's variables with a starting value"},
    {".tbss", "each thread's variables that start as zero"},
    {".init_array", "functions to call before main"},
    {".fini_array", "functions to call on exit"},
    {".eh_frame", "how to find each function's caller on the stack"},
    {".rela", "relocations: the blanks in the section that it is named after"},
    {".debug", "information for a debugger"},
    {".comment", "the name of the compiler"},
    {".note.GNU-stack", "says whether the stack must be executable"},
    {".note", "notes for the linker and the loader"},
    {".symtab", "the table of symbols"},
    {".strtab", "the names of the symbols"},
    {".shstrtab", "the names of the sections"},
};

static const char *purpose_of(const char *name) {
    for (size_t i = 0; i < COUNT_OF(purposes); i++) {
        if (str_starts_with(str_from(name), str_from(purposes[i].prefix)))
            return purposes[i].purpose;
    }
    return "";
}

static void tell_sections(Explanation *explanation, const ExaminedObject *object) {
    Arena *arena = explanation->arena;
    ReportTable table = {
        .columns = {"Section:code", "Size:size", "In memory:access", "What it holds"}};
    for (uint32_t i = 1; i < object->file.section_count; i++) {
        uint64_t flags = object->file.sections[i].sh_flags;
        const char *name = object->sections[i].name;
        ADD_ROW(explanation, &table, NO_LINE, name,
                show_count(arena, object->file.sections[i].sh_size, "byte"),
                flags & SHF_ALLOC ? arena_format(arena, "r%c%c", flags & SHF_WRITE ? 'w' : '-',
                                                 flags & SHF_EXECINSTR ? 'x' : '-')
                                  : "",
                purpose_of(name));
    }
    report_begin(explanation, PART_OPEN, "Sections");
    report_note(explanation, "Bytes of one kind are kept together, so that each kind can be given "
                             "its own permissions: to read (r), write (w) or execute (x).");
    report_table(explanation, &table);
    report_end(explanation);
}

static const char *home_of(const ExaminedObject *object, const ListedSymbol *symbol) {
    if (symbol->section)
        return show_offset(object->explanation->arena, object->sections[symbol->section].name,
                           (int64_t)symbol->value);
    return symbol->raw_section == SHN_UNDEF ? "undefined"
           : symbol->raw_section == SHN_ABS ? "absolute"
                                            : "common";
}

static void tell_symbols(Explanation *explanation, const ExaminedObject *object) {
    static const char *const kinds[16] = {[STT_OBJECT] = "variable",
                                          [STT_FUNC] = "function",
                                          [STT_TLS] = "thread's variable",
                                          [STT_GNU_IFUNC] = "indirect function"};
    const SourceLine *lines = lines_of_symbols(object);
    ReportTable table = {.columns = {"Symbol:code", "Where:code", "Size:size", "Kind", "Seen by"}};
    for (uint32_t i = 1; i < object->symbols.count; i++) {
        const ListedSymbol *symbol = &object->symbols.items[i];
        if (symbol->type != STT_SECTION && symbol->type != STT_FILE && !symbol->marker)
            ADD_ROW(explanation, &table, lines[i], symbol->name, home_of(object, symbol),
                    symbol->size ? show_count(explanation->arena, symbol->size, "byte") : "",
                    kinds[symbol->type] ? kinds[symbol->type] : "",
                    symbol->binding == STB_LOCAL  ? "this file"
                    : symbol->binding == STB_WEAK ? "all files (weak)"
                                                  : "all files");
    }
    report_begin(explanation, PART_OPEN, "Symbols");
    report_note(explanation, "The names that this file offers to others, and the undefined ones "
                             "that it needs from them.");
    report_table(explanation, &table);
    report_end(explanation);
}

static void tell_relocations(Explanation *explanation, const ExaminedObject *object) {
    Arena *arena = explanation->arena;
    ReportTable table = {
        .columns = {"Place:code", "Type:dim", "Symbol and addend:code", "Bytes:bytes"}};
    for (uint32_t i = 1; i < object->file.section_count; i++) {
        const ExaminedSection *section = &object->sections[i];
        for (uint32_t j = 0; j < section->relocations.count; j++) {
            const Elf64_Rela *relocation = &section->relocations.items[j];
            Patch patch = patch_of(object, i, relocation);
            const char *symbol = object->symbols.items[ELF64_R_SYM(relocation->r_info)].name;
            ADD_ROW(explanation, &table, line_of_place(object, i, relocation->r_offset),
                    name_of_place(object, i, relocation->r_offset),
                    processor_of(&object->file)
                        ->link->relocation_name(ELF64_R_TYPE(relocation->r_info)),
                    show_offset(arena, symbol, relocation->r_addend),
                    show_patch(arena, section->bytes.text, patch, relocation));
        }
    }
    report_begin(explanation, PART_OPEN, "Relocations");
    report_note(explanation, table.rows.count == 0
                                 ? "There are none: nothing here depends on an address."
                                 : "Each is a blank for the linker: fill in these bytes from the "
                                   "address of this symbol, by the formula that the type names.");
    report_table(explanation, &table);
    report_end(explanation);
}

static void tell_object(Explanation *explanation, const ExaminedObject *object) {
    report_begin(explanation, PART_PLAIN,
                 arena_format(explanation->arena, "%s: an object of %s", object->file.name,
                              show_count(explanation->arena, object->file.image.length, "byte")));
    tell_sections(explanation, object);
    tell_symbols(explanation, object);
    tell_relocations(explanation, object);
    report_end(explanation);
}

bool explain_object(Explanation *explanation) {
    return explain_each_object(explanation, tell_object);
}
