// Places and names as messages give them: by function and source line, and demangled.
#include "dwarf/read.h"
#include "link/inquiry.h"

#include <inttypes.h>

Inquiry *link_inquiry(Link *link) {
    if (!link->inquiry) {
        link->inquiry = NEW(link->arena, Inquiry);
        link->inquiry->debug_readers.arena = link->arena;
    }
    return link->inquiry;
}

typedef struct {
    Link *link;
    const char *name;
} Naming;

static void demangle_name(void *argument) {
    Naming *naming = argument;
    naming->name =
        demangle(&link_inquiry(naming->link)->demangler, naming->link->arena, naming->name);
}

const char *shown_name(Link *link, const char *name) {
    Naming naming = {link, name};
    if (!link->options->no_demangle)
        attempt(demangle_name, &naming, &(Failure){0});
    return naming.name;
}

// Returns the number of the symbol of a type that holds a place, or 0.
static uint32_t holder_of(const Section *section, uint64_t offset, unsigned type) {
    const Object *object = section->object;
    const ElfSymbols *table = &object->table;
    for (uint32_t i = 1; i < table->count; i++) {
        const ElfSymbol *symbol = &table->items[i];
        if (ELF64_ST_TYPE(symbol->st_info) == type && offset - symbol->st_value < symbol->st_size &&
            object->sections[elf_symbol_section(&object->file, table, i)] == section)
            return i;
    }
    return 0;
}

const char *function_at(const Section *section, uint64_t offset) {
    const Object *object = section->object;
    uint32_t index = holder_of(section, offset, STT_FUNC);
    return index
               ? elf_string(&object->file, object->table.names, object->table.items[index].st_name)
               : NULL;
}

const char *describe_place_in(Arena *arena, const Section *section, uint64_t offset,
                              const char *function) {
    const char *file = section->object->file.name;
    if (function)
        return arena_format(arena, "%s: in function `%s'", file, function);
    return arena_format(arena, "%s:(%s+%#" PRIx64 ")", file, section->name, offset);
}

const char *describe_place(Arena *arena, const Section *section, uint64_t offset) {
    return describe_place_in(arena, section, offset, function_at(section, offset));
}

const char *describe_symbol(const Symbol *symbol) {
    return symbol->type == STT_SECTION && symbol->section ? symbol->section->name : symbol->name;
}

uint32_t section_number(const Section *section) {
    for (uint32_t i = 1; section && section->object && i < section->object->file.section_count;
         i++) {
        if (section->object->sections[i] == section)
            return i;
    }
    return 0;
}

typedef struct {
    Link *link;
    const ElfFile *file;
    bool (*find)(DwarfReader *reader, uint32_t section, uint64_t value, SourcePlace *place);
    uint32_t section;
    uint64_t value;
    const char *answer;
} Question;

static void consult_debug_information(void *argument) {
    Question *question = argument;
    Arena *arena = question->link->arena;
    // Two members of an archive may have one name, but not one address.
    const Str *image = arena_copy(arena, &question->file->image, sizeof *image);
    MapEntry *entry = map_entry(&link_inquiry(question->link)->debug_readers, BYTES_OF(*image));
    // The entry stays empty while the reader is in use, so that one which fails is not asked again.
    DwarfReader *reader = entry->value ? entry->value : dwarf_open(arena, question->file);
    entry->value = NULL;
    SourcePlace place;
    if (reader && question->find(reader, question->section, question->value, &place) &&
        place.name && place.line != 0)
        question->answer = arena_format(arena, "%s:%u", place.name, place.line);
    entry->value = reader;
}

static const char *ask(Question question) {
    if (question.section != 0)
        attempt(consult_debug_information, &question, &(Failure){0});
    return question.answer;
}

const char *source_of_definition(Link *link, const ElfFile *file, uint32_t section,
                                 uint64_t value) {
    return ask((Question){link, file, dwarf_find_declaration, section, .value = value});
}

const char *source_of_use(Link *link, const Section *section, uint64_t offset) {
    const Object *object = section->object;
    uint32_t number = section_number(section), variable = holder_of(section, offset, STT_OBJECT);
    if (variable)
        return source_of_definition(link, &object->file, number,
                                    object->table.items[variable].st_value);
    return ask((Question){link, &object->file, dwarf_find_line, number, .value = offset});
}
