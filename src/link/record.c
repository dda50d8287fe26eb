// Copying a finished link's decisions out of its model. No pass records anything as it goes.
#include "link/record.h"

#include "link/passes.h"

static RecordedSymbol record_symbol(const Symbol *symbol) {
    if (symbol->kind == SYMBOL_SHARED)
        return (RecordedSymbol){.definer = symbol->library->elf.file.name, .is_shared = true};
    if (symbol->kind == SYMBOL_UNDEFINED)
        return (RecordedSymbol){0};
    return (RecordedSymbol){symbol->object ? symbol->object->file.name : NULL, symbol->value,
                            .is_defined = !symbol->is_discarded};
}

static RecordedObject record_object(Arena *arena, const Object *object) {
    RecordedObject record = {object->file,
                             object->archive,
                             object->taken_for ? object->taken_for->name : NULL,
                             object->taken_by ? object->taken_by->file.name : NULL,
                             NEW_ARRAY(arena, RecordedSection, object->file.section_count),
                             NEW_ARRAY(arena, RecordedSymbol, object->table.count)};
    for (uint32_t i = 0; i < object->file.section_count; i++) {
        const Section *section = object->sections[i];
        if (section && section->is_live && section->output && !section->is_merged &&
            section->size == object->file.sections[i].sh_size &&
            strcmp(section->name, ".eh_frame") != 0)
            record.sections[i] =
                (RecordedSection){section->output->name, section->address, section_offset(section)};
    }
    uint32_t locals = object->table.first_global;
    for (uint32_t i = 1; i < object->table.count; i++)
        record.symbols[i] =
            record_symbol(i < locals ? &object->locals[i] : object->globals[i - locals]);
    return record;
}

void record_link(const Link *link, LinkRecord *record) {
    for (uint32_t i = 0; i < link->objects.count; i++)
        PUSH(link->arena, &record->objects, record_object(link->arena, link->objects.items[i]));
}
