// .note.gnu.property: what the code needs of the processor, and which protections it is ready for.
// The range that a property's type lies in says how the objects' values make the output's.
#include "link/passes.h"

#include <stdlib.h>

typedef struct {
    uint32_t type;
    uint32_t size;
} PropertyHeader ELF_UNALIGNED;

typedef struct {
    uint32_t type;
    uint32_t size;
    uint64_t value;
    uint32_t object_count; // of those that have it
} Property;

typedef Vector(Property) Properties;

enum { MOST_PROPERTIES = 1024 };

static const PropertyRange common_ranges[] = {
    {GNU_PROPERTY_STACK_SIZE, GNU_PROPERTY_STACK_SIZE, PROPERTY_LARGEST},
    {GNU_PROPERTY_NO_COPY_ON_PROTECTED, GNU_PROPERTY_NO_COPY_ON_PROTECTED, PROPERTY_OR},
    {0xb0000000, 0xb0007fff, PROPERTY_AND},
    {0xb0008000, 0xb000ffff, PROPERTY_OR},
    {0},
};

static PropertyRule rule_for(const Link *link, uint32_t type) {
    const PropertyRange *range =
        type >= GNU_PROPERTY_LOPROC ? link->target->property_ranges : common_ranges;
    while (range->rule != PROPERTY_UNKNOWN && (type < range->first || type > range->last))
        range++;
    return range->rule;
}

static Property *find_property(Link *link, Properties *list, uint32_t type, uint32_t size) {
    for (uint32_t i = 0; i < list->count; i++) {
        if (list->items[i].type == type)
            return &list->items[i];
    }
    if (list->count == MOST_PROPERTIES)
        fail("more than %d kinds of program property", MOST_PROPERTIES);
    PUSH(link->arena, list, (Property){.type = type, .size = size});
    return &LAST(list);
}

// Takes a field of `size` bytes, and its padding, from the front of `rest`.
static Str take(const Object *object, Str *rest, uint64_t size, uint64_t alignment) {
    if (size > rest->length)
        elf_fail_damaged(&object->file, "a program property lies outside its note");
    Str field = {rest->text, size};
    size = MIN(align_up(size, alignment), rest->length);
    *rest = (Str){rest->text + size, rest->length - size};
    return field;
}

static void read_properties(Link *link, const Object *object, Str rest, Properties *own) {
    while (rest.length != 0) {
        const PropertyHeader *header = (const void *)take(object, &rest, sizeof *header, 1).text;
        Str data = take(object, &rest, header->size, WORD);
        PropertyRule rule = rule_for(link, header->type);
        if (rule == PROPERTY_UNKNOWN) {
            link_warning(link, "%s: leaving out the unknown program property %#x",
                         object->file.name, header->type);
            continue;
        }
        uint64_t value = 0;
        if (data.length > sizeof value)
            elf_fail_damaged(&object->file, "a program property has the wrong size");
        memcpy(&value, data.text, data.length);
        Property *property = find_property(link, own, header->type, header->size);
        property->value =
            rule == PROPERTY_LARGEST ? MAX(property->value, value) : property->value | value;
    }
}

static void read_notes(Link *link, const Object *object, Properties *own) {
    for (uint32_t i = 0; object->has_properties && i < object->file.section_count; i++) {
        const ElfSection *section = &object->file.sections[i];
        if (section->sh_type != SHT_NOTE ||
            strcmp(elf_section_name(&object->file, section), NOTE_GNU_PROPERTY_SECTION_NAME) != 0)
            continue;
        Str rest = elf_section_bytes(&object->file, section);
        for (ElfNote note; elf_next_note(&object->file, &rest, WORD, &note);) {
            if (note.type == NT_GNU_PROPERTY_TYPE_0)
                read_properties(link, object, note.contents, own);
        }
    }
}

static void report_protections(Link *link, const Object *object, Properties *own) {
    const LinkTarget *target = link->target;
    uint64_t held = find_property(link, own, target->protections_property, 4)->value;
    for (const PropertyKeyword *keyword = target->property_keywords; keyword->name; keyword++) {
        if (keyword->type != target->protections_property || held & keyword->bits)
            continue;
        const char *text = arena_format(link->arena, "%s: lacks the property that -z %s stands for",
                                        object->file.name, keyword->name);
        if (link->options->missing_protections == REPORT_ERROR)
            link_error(link, "%s", text);
        else
            link_warning(link, "%s", text);
    }
}

static Properties combine_objects(Link *link) {
    Properties all = {0};
    Properties own = {0};
    bool is_checked = link->options->missing_protections != REPORT_NOTHING;
    for (uint32_t i = 0; i < link->options->properties.count; i++)
        is_checked |= link->options->properties.items[i]->is_checked;
    for (uint32_t i = 0; i < link->objects.count; i++) {
        own.count = 0;
        read_notes(link, link->objects.items[i], &own);
        for (uint32_t j = 0; j < own.count; j++) {
            const Property *offer = &own.items[j];
            Property *property = find_property(link, &all, offer->type, offer->size);
            PropertyRule rule = rule_for(link, offer->type);
            if (property->object_count++ != 0 && rule == PROPERTY_AND)
                property->value &= offer->value;
            else if (rule == PROPERTY_LARGEST)
                property->value = MAX(property->value, offer->value);
            else
                property->value |= offer->value;
        }
        if (is_checked)
            report_protections(link, link->objects.items[i], &own);
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < all.count; i++) {
        const Property *property = &all.items[i];
        PropertyRule rule = rule_for(link, property->type);
        bool needs_all = rule == PROPERTY_AND || rule == PROPERTY_OR_IF_ALL;
        bool says_something = property->value || !property->size || rule == PROPERTY_OR_IF_ALL;
        if (says_something && (!needs_all || property->object_count == link->objects.count))
            all.items[count++] = *property;
    }
    all.count = count;
    return all;
}

static int compare_types(const void *left, const void *right) {
    return THREE_WAY(((const Property *)left)->type, ((const Property *)right)->type);
}

void merge_properties(Link *link) {
    const LinkOptions *options = link->options;
    Properties all = combine_objects(link);
    unsigned hardening = 0;
    for (uint32_t i = 0; i < options->properties.count; i++) {
        const PropertyKeyword *keyword = options->properties.items[i];
        hardening |= keyword->plt;
        if (keyword->bits != 0)
            find_property(link, &all, keyword->type, 4)->value |= keyword->bits;
    }
    for (uint32_t i = 0; i < all.count; i++) {
        if (all.items[i].type == link->target->protections_property)
            link->protections = (uint32_t)all.items[i].value;
    }
    hardening |= link->protections & link->target->branch_protection ? PLT_MARKED : 0;
    link->plt_form = link->target->plt_forms[hardening];
    if (all.count == 0)
        return;
    qsort(all.items, all.count, sizeof(Property), compare_types);
    Buffer bytes = {.arena = link->arena};
    for (const Property *property = all.items; property < all.items + all.count; property++) {
        buffer_append(&bytes, &(PropertyHeader){property->type, property->size},
                      sizeof(PropertyHeader));
        buffer_append(&bytes, &property->value, align_up(property->size, WORD));
    }
    link->tables.properties = make_note(link, NOTE_GNU_PROPERTY_SECTION_NAME,
                                        NT_GNU_PROPERTY_TYPE_0, WORD, buffer_contents(&bytes));
}
