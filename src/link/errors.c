// The errors about symbols, each with its cause where that can be found. Their first lines keep the
// wording and the quotes of GNU ld, which people search for and scripts match.
#include "link/inquiry.h"

enum { MOST_REPORTED = 200 };

static const char *describe_use(Link *link, const Section *section, uint64_t offset) {
    const char *function = function_at(section, offset);
    const char *place = describe_place_in(link->arena, section, offset,
                                          function ? shown_name(link, function) : NULL);
    const char *source = source_of_use(link, section, offset);
    return source ? arena_format(link->arena, "%s: %s", place, source) : place;
}

#define report_unresolved(link, ...)                                                               \
    ((link)->options->warn_unresolved ? link_warning(link, __VA_ARGS__)                            \
                                      : link_error(link, __VA_ARGS__))

static void report_reference(Link *link, const Reference *reference, size_t others) {
    const Object *user = reference->section->object;
    report_unresolved(link, "%s: undefined reference to `%s'%s",
                      describe_use(link, reference->section, reference->offset),
                      shown_name(link, reference->symbol->name),
                      others ? arena_format(link->arena, " (and %zu more)", others) : "");
    explain_undefined(link, reference->symbol, user->archive ? user->archive : user->file.name);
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
        report_unresolved(link, "%u more symbols are undefined", firsts.count - MOST_REPORTED);
}

void report_library_reference(Link *link, const Library *library, Symbol *symbol) {
    const char *user = library->elf.file.name;
    report_unresolved(link, "%s: undefined reference to `%s'", user,
                      shown_name(link, symbol->name));
    if (symbol->kind != SYMBOL_DEFINED && diag_error_count(link->diag) <= MOST_REPORTED)
        explain_undefined(link, symbol, user);
    else if (symbol->kind == SYMBOL_DEFINED && symbol->object)
        link_note(link, "'%s' defines it, but as a hidden symbol", symbol->object->file.name);
}

static const char *source_of_symbol(Link *link, const Symbol *symbol) {
    if (!symbol->object || diag_error_count(link->diag) >= MOST_REPORTED)
        return NULL;
    return source_of_definition(link, &symbol->object->file, section_number(symbol->section),
                                symbol->value);
}

const char *definer_name(const Symbol *symbol) {
    return symbol->object ? symbol->object->file.name : "an option or a script";
}

static const char *describe_definition(Link *link, const Symbol *symbol, const char *source) {
    const char *file = definer_name(symbol);
    return source ? arena_format(link->arena, "%s: %s", file, source) : file;
}

// `sources` are those of the two definitions, if they are known.
static void explain_multiple(Link *link, const Symbol *first, const Symbol *second,
                             const char *const sources[2]) {
    bool is_variable = second->type == STT_OBJECT || second->type == STT_TLS;
    const char *cure = is_variable
                           ? "declare it 'extern' there and define it in one source file"
                           : "make it 'static inline' there, or move its body to one source file";
    if (!first->object || !second->object)
        return;
    if (str_equal(first->object->file.image, second->object->file.image)) {
        link_note(link, "the same object is in the link twice; name it once");
    } else if (!sources[0] || !sources[1]) {
        if (is_variable && first->size == second->size)
            link_note(link, "if a header defines this variable, %s", cure);
    } else if (strcmp(path_base_name(sources[0]), path_base_name(sources[1])) == 0) {
        const char *suffix = strrchr(path_base_name(sources[0]), '.');
        if (suffix && (suffix[1] == 'c' || suffix[1] == 'C'))
            link_note(
                link,
                "both come from %s; if one source file includes another, include a header instead",
                sources[0]);
        else
            link_note(link, "the header %s defines this %s in every file that includes it; %s",
                      sources[0], is_variable ? "variable" : "function", cure);
    }
}

void report_multiple_definition(Link *link, const Symbol *first, const Symbol *second) {
    const char *const sources[] = {source_of_symbol(link, first), source_of_symbol(link, second)};
    link_error(link, "%s: multiple definition of `%s'",
               describe_definition(link, second, sources[1]), shown_name(link, second->name));
    link_note(link, "first defined in %s", describe_definition(link, first, sources[0]));
    if (diag_error_count(link->diag) <= MOST_REPORTED)
        explain_multiple(link, first, second, sources);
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
