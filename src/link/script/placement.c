// Putting each section in the selection whose pattern takes it, and ordering a selection's members.
#include "link/script/tree.h"

#include <stdlib.h>

// The file's own tables are out of a script's reach.
static bool is_file_table(const Section *section) {
    return !section->object && !(section->flags & SHF_ALLOC) &&
           (section->type == SHT_SYMTAB || section->type == SHT_STRTAB);
}

static void register_output(Link *link, const char *name, OutputSection *output) {
    MapEntry *entry = map_entry(&link->outputs_by_name, str_from(name));
    if (!entry->value)
        entry->value = output;
}

// In a static program, scripts know the relocations for indirect functions by a name of their own.
static uint64_t find_own_pattern(const Link *link, const Section *section) {
    if (is_file_table(section))
        return NO_PATTERN;
    Section indirect = {.name = ".rela.iplt", .flags = section->flags};
    uint64_t number = !link->is_dynamic && strcmp(section->name, ".rela.plt") == 0
                          ? find_pattern(link->script, &indirect, NULL)
                          : NO_PATTERN;
    return number != NO_PATTERN ? number : find_pattern(link->script, section, NULL);
}

OutputSection *place_by_script(Link *link, Section *section) {
    Script *script = link->script;
    if (section->output)
        section->address = NO_PATTERN;
    else if (section->address == 0)
        section->address = find_own_pattern(link, section);
    const SectionPattern *pattern = pattern_of(script, section);
    Selection *selection = pattern ? pattern->selection : adopt_orphan(link, section);
    Definition *definition = selection->definition;
    if (definition->is_discarded) {
        script->dropped->output.header = first_header(section);
        return &script->dropped->output;
    }
    PUSH(link->arena, &selection->members, (Member){section, pattern, selection->members.count});
    OutputSection *output = &definition->output;
    if (output->members.count == 0 && !section->output) {
        PUSH(link->arena, &link->outputs, output);
        output->header = first_header(section);
        register_output(link, output->name, output);
    }
    if (section->name[0] == '.' && section->name[1] == 'e' &&
        strcmp(section->name, ".eh_frame") == 0)
        register_output(link, section->name, output);
    if (definition->is_unloaded && section->object) {
        section->bytes = NULL;
        section->relocation_count = 0;
    }
    return output;
}

const char *scripted_output_name(const Link *link, const Section *section) {
    const SectionPattern *pattern = pattern_of(link->script, section);
    return pattern ? pattern->selection->definition->output.name : section->name;
}

Section *place_common_by_script(Link *link, const Symbol *common, uint32_t flags) {
    Section *section = NEW(link->arena, Section);
    *section = (Section){.name = flags & SHF_TLS                            ? ".tcommon"
                                 : flags & link->target->large_section_flag ? "LARGE_COMMON"
                                                                            : "COMMON",
                         .type = SHT_NOBITS,
                         .flags = flags,
                         .is_live = true};
    extend_section(section, common->size, MAX(common->value, 1));
    section->address = find_pattern(link->script, section, common->object);
    place_section(link, section);
    return section;
}

// Sorting

static int compare_by(SortKey key, const Section *a, const Section *b) {
    if (key == SORT_ALIGNMENT)
        return THREE_WAY(b->alignment_log, a->alignment_log);
    if (key == SORT_PRIORITY)
        return THREE_WAY(constructor_priority(a), constructor_priority(b));
    return key == SORT_NAME ? strcmp(a->name, b->name) : 0;
}

static const char *file_name(const Section *section) {
    return section->object ? section->object->file.name : "";
}

static int compare_members(const void *left, const void *right) {
    const Member *a = left;
    const Member *b = right;
    int order = a->pattern->selection->sorts_files
                    ? strcmp(file_name(a->section), file_name(b->section))
                    : 0;
    if (order == 0)
        order = THREE_WAY(a->pattern->group, b->pattern->group);
    for (size_t i = 0; order == 0 && i < COUNT_OF(a->pattern->keys); i++)
        order = compare_by(a->pattern->keys[i], a->section, b->section);
    return order ? order : THREE_WAY(a->arrival, b->arrival);
}

void sort_selection(Selection *selection) {
    if (selection->is_sorted && selection->members.count > 1)
        qsort(selection->members.items, selection->members.count, sizeof(Member), compare_members);
}
