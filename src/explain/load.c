// The stage `load`: the program's memory when main begins, and the libraries that come with it.
#include "explain/program.h"

#include "base/file.h"
#include "inspect/ldd.h"

#include <stdlib.h>

static const char *sections_between(Arena *arena, const ElfFile *file, uint64_t start,
                                    uint64_t end) {
    Buffer names = {.arena = arena};
    for (const ElfSection *section = file->sections; section < file->sections + file->section_count;
         section++) {
        if (section->sh_flags & SHF_ALLOC && section->sh_size != 0 && section->sh_addr >= start &&
            section->sh_addr < end)
            buffer_format(&names, "%s%s", names.length ? " " : "", elf_section_name(file, section));
    }
    return buffer_terminate(&names);
}

// Each of the user's functions and variables gets a row of its own under its region.
static void add_residents(Explanation *explanation, ReportTable *table, uint64_t start,
                          uint64_t end) {
    for (uint32_t i = 0; i < explanation->units.count; i++) {
        const ExaminedObject *object = examine_unit(explanation, &explanation->units.items[i]);
        const RecordedSymbol *placed = record_of(explanation->linked, object)->symbols;
        for (uint32_t j = 1; j < object->symbols.count; j++) {
            const ListedSymbol *symbol = &object->symbols.items[j];
            if (symbol->section && (symbol->type == STT_FUNC || symbol->type == STT_OBJECT) &&
                placed[j].is_defined && placed[j].definer == object->file.name &&
                placed[j].address >= start && placed[j].address < end)
                ADD_ROW(explanation, table, line_of_place(object, symbol->section, symbol->value),
                        show_hex(explanation->arena, placed[j].address), "", "", "", symbol->name);
        }
    }
}

static void add_region(Explanation *explanation, ReportTable *table, uint64_t start, uint64_t end,
                       const char *access, const char *purpose) {
    Arena *arena = explanation->arena;
    if (start == end)
        return;
    ADD_ROW(explanation, table, NO_LINE, show_hex(arena, start),
            show_count(arena, end - start, "byte"), access, purpose,
            sections_between(arena, &explanation->linked->file, start, end));
    add_residents(explanation, table, start, end);
}

// The start of a writable segment may be made read-only once it has been relocated.
static void add_segment(Explanation *explanation, ReportTable *table, const ElfSegment *segment) {
    const ElfSegment *relro = elf_find_segment(&explanation->linked->file, PT_GNU_RELRO);
    uint64_t start = segment->p_vaddr, end = start + segment->p_memsz;
    if (relro && relro->p_vaddr == start && segment->p_flags & PF_W) {
        start = MIN(end, start + relro->p_memsz);
        add_region(explanation, table, segment->p_vaddr, start, "r--",
                   "Addresses, locked once loaded (RELRO)");
    }
    uint32_t flags = segment->p_flags;
    add_region(explanation, table, start, end,
               arena_format(explanation->arena, "%c%c%c", flags & PF_R ? 'r' : '-',
                            flags & PF_W ? 'w' : '-', flags & PF_X ? 'x' : '-'),
               flags & PF_X             ? "Code"
               : flags & PF_W           ? "Variables"
               : segment->p_offset == 0 ? "Headers, tables and constants"
                                        : "Constants");
}

static void tell_memory(Explanation *explanation, const NeededLibraries *libraries) {
    const ElfFile *file = &explanation->linked->file;
    ReportTable table = {"memory", .columns = {"Address", "Size", "Access", "Purpose", "Holds"}};
    ElfSegments segments = elf_segments(file);
    for (uint32_t i = 0; i < segments.count; i++) {
        if (segments.items[i].p_type == PT_LOAD)
            add_segment(explanation, &table, &segments.items[i]);
    }
    if (!explanation->command->is_shared) {
        const ElfSegment *stack = elf_find_segment(file, PT_GNU_STACK);
        Buffer names = {.arena = explanation->arena};
        for (uint32_t i = 0; i < libraries->count; i++)
            buffer_format(&names, "%s%s", i ? " " : "", libraries->items[i].name);
        ADD_ROW(explanation, &table, NO_LINE, "", "", "rw-", "Heap, which grows as malloc needs it",
                "");
        if (libraries->count != 0)
            ADD_ROW(explanation, &table, NO_LINE, "", "", "",
                    "Shared libraries, each with segments like these", buffer_terminate(&names));
        ADD_ROW(explanation, &table, NO_LINE, "", "",
                stack && stack->p_flags & PF_X ? "rwx" : "rw-",
                "Stack: calls, local variables and arguments", "");
    }
    report_begin(explanation, PART_PLAIN, "Memory");
    report_note(
        explanation,
        file->header->e_type == ET_DYN
            ? "Each segment of the file is mapped with its own permissions: read (r), write (w), "
              "execute (x). Addresses count from a base that is picked at random on each run."
            : "Each segment of the file is mapped with its own permissions: read (r), write (w), "
              "execute (x). The program lies at these very addresses on each run.");
    report_table(explanation, &table);
    report_end(explanation);
}

static void tell_libraries(Explanation *explanation, const char *interpreter,
                           const NeededLibraries *libraries) {
    Arena *arena = explanation->arena;
    const char *entry = show_hex(arena, explanation->linked->file.header->e_entry);
    ReportTable table = {.columns = {"Library:code", "Needed by:code", "Found at:code", "Through"}};
    for (uint32_t i = 0; i < libraries->count; i++) {
        const NeededLibrary *library = &libraries->items[i];
        ADD_ROW(explanation, &table, NO_LINE, library->name,
                library->requester ? path_base_name(library->requester) : "the program",
                library->path ? library->path : "not found", library->path ? library->reason : "");
    }
    report_begin(explanation, PART_PLAIN, "Shared libraries");
    if (interpreter)
        report_note(explanation,
                    arena_format(arena,
                                 "The kernel first starts the dynamic linker, %s. That maps the "
                                 "libraries, fills in the addresses that were left to it, and "
                                 "jumps to the entry point, %s, whose code calls main.",
                                 interpreter, entry));
    else if (!explanation->command->is_shared)
        report_note(explanation,
                    arena_format(arena,
                                 "There are none: the program holds all that it needs. The kernel "
                                 "jumps straight to its entry point, %s, whose code calls main.",
                                 entry));
    report_table(explanation, &table);
    report_end(explanation);
}

bool explain_load(Explanation *explanation) {
    if (!explanation->linked || explanation->command->is_relocatable)
        return false;
    const ElfFile *file = &explanation->linked->file;
    const ElfSegment *segment = elf_find_segment(file, PT_INTERP);
    const char *interpreter =
        segment ? arena_string(explanation->arena, elf_segment_bytes(file, segment)) : NULL;
    // musl searches in its own way, and never binds lazily.
    bool is_musl = interpreter && strstr(interpreter, "ld-musl");
    NeededLibraries libraries = {0};
    if (!is_musl)
        libraries = ldd_list(explanation->arena, file,
                             &(LddOptions){.library_path = getenv("LD_LIBRARY_PATH")});
    report_begin(explanation, PART_PLAIN, NULL);
    tell_memory(explanation, &libraries);
    tell_libraries(explanation, interpreter, &libraries);
    if (!is_musl)
        tell_calls(explanation);
    report_end(explanation);
    return true;
}
