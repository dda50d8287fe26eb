// Definitions that an undefined symbol was probably meant to reach: one that is static or not
// exported, one in the other of C and C++, another overload, or one that is spelt almost alike.
#include "base/spelling.h"
#include "link/inquiry.h"

#include <ctype.h>
#include <stdlib.h>

enum { MOST_SPELLINGS = 20 };

struct Definition {
    const char *name;
    Str stem;
    const ElfFile *file;
    uint64_t value;
    uint32_t section;
    bool is_local;
    bool is_from_library; // shared or not
};

static bool is_mangled(const char *name) {
    return name[0] == '_' && name[1] == 'Z';
}

// Takes a name with its length before it off `*rest`. Returns an empty one if there is none.
static Str take_identifier(const char **rest) {
    char *start;
    size_t length = isdigit((unsigned char)**rest) ? strtoul(*rest, &start, 10) : 0;
    if (length == 0 || strnlen(start, length) < length)
        return (Str){0};
    *rest = start + length;
    return (Str){start, length};
}

// Returns what a name has in common with its overloads: for one outside any class or namespace,
// just what C would call it. See the Itanium C++ ABI, 5.1.2.
static Str stem_of(const char *name) {
    Str whole = {name, strcspn(name, "@")};
    if (!is_mangled(name))
        return whole;
    const char *rest = name + 2;
    if (*rest != 'N') {
        rest += *rest == 'L';
        Str identifier = take_identifier(&rest);
        return identifier.length ? identifier : whole;
    }
    rest += 1 + strspn(rest + 1, "rVKRO");
    const char *start = rest;
    while (take_identifier(&rest).length != 0)
        continue;
    if (rest == start || !*rest || *rest == 'I')
        return whole;
    // A constructor or an operator has a code of two letters in place of a name.
    return (Str){start, (size_t)(rest - start) + (strchr("EB", *rest) ? 0 : strnlen(rest, 2))};
}

static void add_definitions(Link *link, const ElfFile *file, uint32_t table_type,
                            bool is_from_library) {
    ElfSymbols table = elf_symbols(file, table_type);
    bool only_locals = table_type == SHT_SYMTAB && file->header->e_type == ET_DYN;
    // What is static in the system's libraries is nothing that a user meant, or can change.
    bool only_globals = str_starts_with(str_from(file->name), STR("/usr/lib")) ||
                        str_starts_with(str_from(file->name), STR("/lib"));
    for (uint32_t i = only_globals ? table.first_global : 1;
         i < (only_locals ? table.first_global : table.count); i++) {
        const ElfSymbol *record = &table.items[i];
        unsigned type = ELF64_ST_TYPE(record->st_info);
        if (record->st_shndx == SHN_UNDEF || type == STT_FILE || type == STT_SECTION)
            continue;
        const char *name = elf_string(file, table.names, record->st_name);
        PUSH(link->arena, &link->inquiry->definitions,
             (Definition){name, stem_of(name), file, record->st_value,
                          elf_symbol_section(file, &table, i), i < table.first_global,
                          is_from_library});
    }
}

static void add_members(Link *link, const InputFile *file) {
    Arena *arena = link->arena;
    Archive archive = archive_open(file->path, file->file.contents);
    ArchiveMembers members = archive_members(arena, &archive);
    for (ArchiveMember *member = members.items; member != members.items + members.count; member++) {
        archive_load(arena, &archive, member);
        if (!elf_is_readable(member->contents))
            continue;
        ElfFile elf = elf_open(archive_label(arena, file->path, member), member->contents);
        add_definitions(link, arena_copy(arena, &elf, sizeof elf), SHT_SYMTAB, true);
    }
}

static void gather_definitions(Link *link) {
    if (link_inquiry(link)->has_definitions)
        return;
    link->inquiry->has_definitions = true;
    for (uint32_t i = 0; i < link->objects.count; i++) {
        if (!link->objects.items[i]->archive)
            add_definitions(link, &link->objects.items[i]->file, SHT_SYMTAB, false);
    }
    for (uint32_t i = 0; i < link->files.count; i++) {
        const InputFile *file = link->files.items[i];
        if (file->archive)
            add_members(link, file);
        if (file->library) {
            add_definitions(link, &file->library->elf.file, SHT_DYNSYM, true);
            add_definitions(link, &file->library->elf.file, SHT_SYMTAB, true);
        }
    }
}

static const char *describe_definition(Link *link, const Definition *definition) {
    const char *source =
        source_of_definition(link, definition->file, definition->section, definition->value);
    return source ? arena_format(link->arena, "%s (%s)", definition->file->name, source)
                  : definition->file->name;
}

// Returns the first global definition with that stem, or else the first local one, or NULL.
static const Definition *find_by_stem(const Inquiry *inquiry, Str stem) {
    const Definition *found = NULL;
    for (uint32_t i = 0; i < inquiry->definitions.count; i++) {
        const Definition *definition = &inquiry->definitions.items[i];
        if (str_equal(definition->stem, stem) &&
            (!found || (found->is_local && !definition->is_local)))
            found = definition;
    }
    return found;
}

static void explain_by_namesake(Link *link, const Symbol *symbol, const Definition *definition) {
    const char *where = describe_definition(link, definition);
    const char *name = shown_name(link, definition->name);
    bool is_shared = definition->file->header->e_type == ET_DYN;
    bool is_same = str_equal(symbol_bare_name(symbol),
                             (Str){definition->name, strcspn(definition->name, "@")});
    if (definition->is_local && is_shared)
        link_note(link,
                  "%s defines '%s', but does not export it: it is static, hidden, or local in a "
                  "version script",
                  where, name);
    else if (definition->is_local)
        link_note(
            link,
            "%s defines '%s', but as static, which no other file can use; remove 'static' there",
            where, name);
    else if (is_same && (is_shared || symbol->has_version || strchr(definition->name, '@')))
        link_note(link, "%s defines '%s', but not in the version that is needed", where, name);
    else if (is_same && definition->is_from_library)
        link_note(link, "%s defines it, but the archive's index is out of date; run ranlib on it",
                  where);
    else if (is_same)
        link_note(link, "%s defines it, but in a section that is discarded", where);
    else if (!is_mangled(symbol->name))
        link_note(link,
                  "%s defines '%s' in C++, which mangles its name; declare it extern \"C\" there",
                  where, name);
    else if (!is_mangled(definition->name))
        link_note(link, "%s defines '%s' in C; declare it extern \"C\" in the C++ that uses it",
                  where, name);
    else
        link_note(link,
                  "%s defines '%s', whose signature differs; make the declaration and the "
                  "definition agree",
                  where, name);
}

// Libraries have so many names that one of them is close to any short word.
static const Definition *find_by_spelling(const Inquiry *inquiry, Str stem) {
    enum { ONE_EDIT = 2, SHORT_NAME = 4, LONG_NAME = 10 };
    Speller speller = speller_for(stem);
    const Definition *found = NULL;
    for (uint32_t i = 0; i < inquiry->definitions.count; i++) {
        const Definition *definition = &inquiry->definitions.items[i];
        if (definition->is_local || (definition->is_from_library && stem.length <= SHORT_NAME) ||
            definition->stem.length > stem.length + 2 || definition->stem.length + 2 < stem.length)
            continue;
        speller_consider(&speller, definition->stem);
        if (speller.best.text == definition->stem.text)
            found = definition;
    }
    return speller.distance <= (stem.length >= LONG_NAME ? 2 * ONE_EDIT : ONE_EDIT) ? found : NULL;
}

void explain_by_lookalike(Link *link, const Symbol *symbol) {
    gather_definitions(link);
    Str stem = stem_of(symbol->name);
    const Definition *definition = find_by_stem(link->inquiry, stem);
    if (definition)
        explain_by_namesake(link, symbol, definition);
    else if (link->inquiry->spellings++ < MOST_SPELLINGS &&
             (definition = find_by_spelling(link->inquiry, stem)))
        link_note(link, "did you mean '%s', which %s defines?", shown_name(link, definition->name),
                  describe_definition(link, definition));
}
