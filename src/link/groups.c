// COMDAT groups, and the .gnu.linkonce sections that came before them: of all those with one
// signature, the first is kept.
#include "link/passes.h"

void read_groups(Object *object, uint32_t count, Arena *arena) {
    RESERVE(arena, &object->groups, count);
    for (uint32_t i = 1; count != 0; i++) {
        const ElfSection *header = &object->file.sections[i];
        if (header->sh_type != SHT_GROUP)
            continue;
        count--;
        uint32_t length;
        const ElfWord *words = elf_records(&object->file, header, sizeof *words, &length);
        if (length == 0 || !(words[0] & GRP_COMDAT))
            continue;
        const char *signature = elf_group_signature(&object->file, &object->table, header);
        Group group = {object, signature, words + 1, length - 1, {0}};
        if (header->sh_info >= object->table.first_global && *group.signature) {
            group.key = object->keys[header->sh_info - object->table.first_global];
        } else {
            Str name = str_from(group.signature);
            group.key = (NameKey){(uint32_t)name.length, (uint32_t)hash_bytes(name), false};
        }
        PUSH(arena, &object->groups, group);
    }
}

Section *section_of_group(const Group *group, uint32_t position) {
    elf_section(&group->object->file, group->members[position]);
    return group->object->sections[group->members[position]];
}

void discard_section(Section *section) {
    section->is_live = section->is_merged = false;
    section->is_duplicate = true;
}

static void discard_group(const Group *group, const Group *kept) {
    for (uint32_t i = 0; i < group->count; i++) {
        Section *section = section_of_group(group, i);
        if (!section)
            continue;
        discard_section(section);
        Section *twin =
            !(section->flags & SHF_ALLOC) && i < kept->count ? section_of_group(kept, i) : NULL;
        if (twin && twin->size == section->size && strcmp(twin->name, section->name) == 0)
            section->survivor = twin;
    }
}

static void settle_group(Link *link, Group *group) {
    Str signature = {group->signature, group->key.length};
    MapEntry *entry = map_entry_hashed(&link->groups, signature, group->key.hash);
    if (entry->value)
        discard_group(group, entry->value);
    else
        entry->value = group;
}

void discard_duplicate_groups(Link *link, Object *object) {
    Group *groups = object->groups.items;
    uint32_t count = object->groups.count;
    map_reserve(&link->groups, (size_t)link->groups.count + count);
    for (uint32_t i = 0; i < count + 2 * LOOKAHEAD && count != 0; i++) {
        if (i < count)
            map_prefetch_entry(&link->groups, groups[i].key.hash);
        if (i - LOOKAHEAD < count)
            map_prefetch_contents(&link->groups, groups[i - LOOKAHEAD].key.hash);
        if (i >= 2 * LOOKAHEAD)
            settle_group(link, &groups[i - 2 * LOOKAHEAD]);
    }
    for (uint32_t i = 0; object->has_linkonce && i < object->file.section_count; i++) {
        Section *section = object->sections[i];
        if (!section || !str_starts_with(str_from(section->name), STR(".gnu.linkonce.")))
            continue;
        MapEntry *entry = map_entry(&link->groups, str_from(section->name));
        if (entry->value)
            discard_section(section);
        else
            entry->value = NEW(link->arena, Group);
    }
}
