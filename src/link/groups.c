// COMDAT groups, and the .gnu.linkonce sections that came before them: of all those with one
// signature, the first is kept.
#include "link/passes.h"

typedef struct {
    const Object *object;
    const ElfWord *members;
    uint32_t count;
} Group;

static const char *group_signature(const Object *object, const ElfSection *header) {
    const ElfFile *file = &object->file;
    if (header->sh_info >= object->table.count)
        elf_fail_damaged(file, "a group names a symbol that it lacks");
    const ElfSymbol *symbol = &object->table.items[header->sh_info];
    if (ELF64_ST_TYPE(symbol->st_info) != STT_SECTION)
        return elf_string(file, object->table.names, symbol->st_name);
    uint32_t section = elf_symbol_section(file, &object->table, header->sh_info);
    return elf_section_name(file, &file->sections[section]);
}

static MapEntry *group_entry(Link *link, const Object *object, const ElfSection *header) {
    const char *signature = group_signature(object, header);
    if (header->sh_info < object->table.first_global || !*signature)
        return map_entry(&link->groups, str_from(signature));
    const NameKey *key = &object->keys[header->sh_info - object->table.first_global];
    return map_entry_hashed(&link->groups, (Str){signature, key->length}, key->hash);
}

static Section *group_member(const Group *group, uint32_t position) {
    elf_section(&group->object->file, group->members[position]);
    return group->object->sections[group->members[position]];
}

static void discard(Section *section) {
    section->is_live = section->is_merged = false;
    section->is_duplicate = true;
}

static void discard_group(const Group *group, const Group *kept) {
    for (uint32_t i = 0; i < group->count; i++) {
        Section *section = group_member(group, i);
        if (!section)
            continue;
        discard(section);
        Section *twin =
            !(section->flags & SHF_ALLOC) && i < kept->count ? group_member(kept, i) : NULL;
        if (twin && twin->size == section->size && strcmp(twin->name, section->name) == 0)
            section->survivor = twin;
    }
}

void discard_duplicate_groups(Link *link, Object *object) {
    for (uint32_t i = 0; i < object->groups.count; i++) {
        const ElfSection *header = object->groups.items[i];
        uint32_t count;
        const ElfWord *words = elf_records(&object->file, header, sizeof *words, &count);
        if (count == 0 || !(words[0] & GRP_COMDAT))
            continue;
        Group group = {object, words + 1, count - 1};
        MapEntry *entry = group_entry(link, object, header);
        if (entry->value)
            discard_group(&group, entry->value);
        else
            entry->value = arena_copy(link->arena, &group, sizeof group);
    }
    for (uint32_t i = 0; object->has_linkonce && i < object->file.section_count; i++) {
        Section *section = object->sections[i];
        if (!section || !str_starts_with(str_from(section->name), STR(".gnu.linkonce.")))
            continue;
        MapEntry *entry = map_entry(&link->groups, str_from(section->name));
        if (entry->value)
            discard(section);
        else
            entry->value = NEW(link->arena, Group);
    }
}
