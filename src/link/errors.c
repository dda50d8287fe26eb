// The errors about symbols, each with its cause where that can be found. Their first lines keep the
// wording and the quotes of GNU ld, which people search for and scripts match.
#include "link/passes.h"

#include <inttypes.h>

enum { MOST_REPORTED = 200 };

// Returns the name of the function that holds a place, or NULL.
static const char *function_at(const Section *section, uint64_t offset) {
    const Object *object = section->object;
    const ElfSymbols *table = &object->table;
    for (uint32_t i = 1; i < table->count; i++) {
        const ElfSymbol *symbol = &table->items[i];
        if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
            offset - symbol->st_value < symbol->st_size &&
            object->sections[elf_symbol_section(&object->file, table, i)] == section)
            return elf_string(&object->file, table->names, symbol->st_name);
    }
    return NULL;
}

const char *describe_place(Arena *arena, const Section *section, uint64_t offset) {
    const char *file = section->object->file.name;
    const char *function = function_at(section, offset);
    if (function)
        return arena_format(arena, "%s: in function `%s'", file, function);
    return arena_format(arena, "%s:(%s+%#" PRIx64 ")", file, section->name, offset);
}

const char *describe_symbol(const Symbol *symbol) {
    return symbol->type == STT_SECTION && symbol->section ? symbol->section->name : symbol->name;
}

static bool explain_by_order(Link *link, Symbol *symbol, const char *user) {
    for (uint32_t i = 0; i < link->searched.count; i++) {
        const InputFile *file = link->searched.items[i];
        if (file->archive ? !archive_defines(link, file->archive, symbol)
                          : !library_definition(file->library, symbol))
            continue;
        if (file->library && symbol->visibility != STV_DEFAULT)
            link_note(link,
                      "'%s' defines it, but a hidden symbol must be defined in the link itself",
                      file->path);
        else if (strcmp(file->path, user) == 0)
            link_note(link, "the index of '%s' is out of date; run ranlib on it", file->path);
        else
            link_note(
                link,
                "'%s' defines it, but comes too early on the command line; move '%s' after '%s'",
                file->path, file->path, user);
        return true;
    }
    return false;
}

static bool explain_by_dependency(Link *link, Symbol *symbol) {
    for (uint32_t i = 0; i < link->dependencies.count; i++) {
        const Library *library = link->dependencies.items[i];
        if (!library->is_needed && library_definition(library, symbol)) {
            link_note(link, "'%s' defines it, but is missing from the command line",
                      library->elf.file.name);
            return true;
        }
    }
    return false;
}

static void report_reference(Link *link, const Reference *reference, size_t others) {
    Symbol *symbol = reference->symbol;
    const Object *user = reference->section->object;
    link_error(link, "%s: undefined reference to `%s'%s",
               describe_place(link->arena, reference->section, reference->offset), symbol->name,
               others ? arena_format(link->arena, " (and %zu more)", others) : "");
    if (!explain_by_order(link, symbol, user->archive ? user->archive : user->file.name) &&
        !explain_by_dependency(link, symbol) && strcmp(symbol->name, "main") == 0)
        link_note(link, "no input defines 'main', where a program starts");
}

void report_undefined_references(Link *link) {
    Map counts = {.arena = link->arena};
    Vector(const Reference *) firsts = {0};
    for (uint32_t i = 0; i < link->objects.count; i++) {
        const Object *object = link->objects.items[i];
        for (uint32_t j = 0; j < object->undefined.count; j++) {
            const Reference *reference = &object->undefined.items[j];
            MapEntry *entry = map_entry(&counts, symbol_key(reference->symbol));
            if (!entry->value) {
                entry->value = NEW(link->arena, size_t);
                PUSH(link->arena, &firsts, reference);
            }
            ++*(size_t *)entry->value;
        }
    }
    for (uint32_t i = 0; i < MIN(firsts.count, MOST_REPORTED); i++) {
        const size_t *count = map_get(&counts, symbol_key(firsts.items[i]->symbol));
        report_reference(link, firsts.items[i], *count - 1);
    }
    if (firsts.count > MOST_REPORTED)
        link_error(link, "%u more symbols are undefined", firsts.count - MOST_REPORTED);
}

void report_library_reference(Link *link, const Library *library, Symbol *symbol) {
    const char *user = library->elf.file.name;
    link_error(link, "%s: undefined reference to `%s'", user, symbol->name);
    if (symbol->kind != SYMBOL_DEFINED)
        explain_by_order(link, symbol, user);
    else if (symbol->object)
        link_note(link, "'%s' defines it, but as a hidden symbol", symbol->object->file.name);
}

void report_multiple_definition(Link *link, const Symbol *first, const Symbol *second) {
    link_error(link, "%s: multiple definition of `%s'", second->object->file.name, second->name);
    link_note(link, "first defined in %s", first->object->file.name);
    if (second->type == STT_OBJECT && second->section && !second->section->bytes)
        link_note(link,
                  "if a header defines this variable, declare it 'extern' there and define it "
                  "in one source file");
}

// The text for NAME is in the section ".gnu.warning.NAME" of `file`, which is that of `owner`.
static void report_marks(Link *link, const ElfFile *file, const void *owner) {
    Str prefix = STR(".gnu.warning.");
    for (uint32_t i = 1; i < file->section_count; i++) {
        const ElfSection *section = &file->sections[i];
        if (section->sh_flags != 0 || section->sh_type != SHT_PROGBITS)
            continue;
        const char *name = elf_section_name(file, section);
        if (strncmp(name, prefix.text, prefix.length) != 0)
            continue;
        const Symbol *symbol = find_symbol(link, str_from(name + prefix.length));
        if (symbol && symbol->is_referenced && symbol->object == owner &&
            (!symbol->section || symbol->section->is_live))
            link_warning(link, "%.*s", STR_ARGS(elf_section_bytes(file, section)));
    }
}

void report_marked_symbols(Link *link) {
    for (uint32_t i = 0; i < link->objects.count; i++) {
        if (link->objects.items[i]->has_warnings)
            report_marks(link, &link->objects.items[i]->file, link->objects.items[i]);
    }
    for (uint32_t i = 0; i < link->libraries.count; i++)
        report_marks(link, &link->libraries.items[i]->elf.file, link->libraries.items[i]);
}
