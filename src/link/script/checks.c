// What must hold of a finished layout, which a script is free to get wrong.
#include "link/script/tree.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    uint64_t first, last;
    const Definition *definition;
} Extent;

static int compare_extents(const void *left, const void *right) {
    const Extent *a = left;
    const Extent *b = right;
    if (a->first != b->first)
        return THREE_WAY(a->first, b->first);
    return THREE_WAY(a->definition->output.index, b->definition->output.index);
}

// Sections that start at the same address are taken for overlays, and need only be loaded apart.
static void check_overlaps(Link *link, bool as_loaded) {
    Vector(Extent) extents = {0};
    for (uint32_t i = 0; i < link->outputs.count; i++) {
        const Definition *definition = definition_at(link, i);
        const Elf64_Shdr *header = &definition->output.header;
        uint64_t start = as_loaded ? definition->load : header->sh_addr;
        if (header->sh_size != 0 && header->sh_flags & SHF_ALLOC && !is_thread_zeros(header) &&
            !(as_loaded && header->sh_type == SHT_NOBITS))
            PUSH(link->arena, &extents, (Extent){start, start + header->sh_size - 1, definition});
    }
    if (extents.count < 2)
        return;
    qsort(extents.items, extents.count, sizeof(Extent), compare_extents);
    for (const Extent *a = extents.items, *b = a + 1; b < extents.items + extents.count; b++) {
        const char *kind = as_loaded ? "LMA" : "VMA";
        if (b->first <= a->last && (as_loaded || b->first != a->first))
            link_error(link,
                       "section %s %s [%#" PRIx64 ",%#" PRIx64 "] overlaps section %s %s [%#" PRIx64
                       ",%#" PRIx64 "]",
                       b->definition->output.name, kind, b->first, b->last,
                       a->definition->output.name, kind, a->first, a->last);
        if (b->last > a->last)
            a = b;
    }
}

static bool is_separated(const Separation *separation, const char *from, const char *to) {
    bool has_from = false;
    bool has_to = false;
    for (uint32_t i = 0; i < separation->names.count; i++) {
        has_from |= strcmp(separation->names.items[i], from) == 0;
        has_to |=
            (i == 0 || !separation->guards_first) && strcmp(separation->names.items[i], to) == 0;
    }
    return has_from && has_to;
}

static void check_references(Link *link, const Separation *separation, const Section *section) {
    for (uint32_t i = 0; i < section->relocation_count; i++) {
        const Symbol *symbol = relocation_symbol(section->object, &section->relocations[i]);
        const OutputSection *target = symbol->section ? symbol->section->output : NULL;
        if (target && target != section->output &&
            is_separated(separation, section->output->name, target->name))
            link_error(link, "%s: prohibited cross reference from %s to `%s' in %s",
                       describe_place(link->arena, section, section->relocations[i].r_offset),
                       section->output->name, describe_symbol(symbol), target->name);
    }
}

static void check_separation(Link *link, const Separation *separation) {
    for (uint32_t i = 0; i < separation->names.count; i++) {
        const OutputSection *output =
            map_get(&link->script->definitions_by_name, str_from(separation->names.items[i]));
        for (uint32_t j = 0; output && j < output->members.count; j++)
            check_references(link, separation, output->members.items[j]);
    }
}

// Code that uses the GOT, the PLT or a variable cannot do without it.
static void check_dropped(Link *link) {
    const OutputSection *dropped = &link->script->dropped->output;
    const Tables *tables = &link->tables;
    for (uint32_t i = 0; i < dropped->members.count; i++) {
        const Section *section = dropped->members.items[i];
        bool is_spare = section == tables->dynamic || (section == tables->plt_got && !tables->plt);
        if (section->size != 0 && section->flags & (SHF_WRITE | SHF_EXECINSTR) && !is_spare)
            link_error(link, "the linker script discards '%s', which the output needs",
                       section->name);
    }
}

static void check_unloaded(Link *link, const OutputSection *output) {
    for (uint32_t i = 0; i < output->members.count; i++) {
        const Section *section = output->members.items[i];
        bool has_contents = section->object
                                ? section->bytes != NULL
                                : section->type != SHT_NOBITS && section->type != SHT_NULL;
        if (has_contents && section->size != 0 && section != link->tables.frame_end)
            link_error(link, "'%s' has contents, and cannot be in '%s', which has none in the file",
                       section->name, output->name);
    }
}

static void check_permissions(Link *link) {
    const LinkOptions *options = link->options;
    if (!options->warn_writable_code || options->paging == PAGING_NONE || options->is_flat)
        return;
    for (uint32_t i = 0; i < link->segments.count; i++) {
        const Elf64_Phdr *segment = &link->segments.items[i];
        if (segment->p_type == PT_LOAD && segment->p_flags == (PF_R | PF_W | PF_X)) {
            link_warning(link, "%s has a LOAD segment with RWX permissions", options->output);
            return;
        }
    }
}

void check_script_layout(Link *link) {
    if (link->options->check_sections && diag_error_count(link->diag) == 0)
        check_overlaps(link, true);
    if (link->options->check_sections && diag_error_count(link->diag) == 0)
        check_overlaps(link, false);
    for (uint32_t i = 0; i < link->script->separations.count; i++)
        check_separation(link, &link->script->separations.items[i]);
    check_dropped(link);
    check_permissions(link);
}

static bool wraps(uint64_t start, uint64_t size) {
    return size != 0 && size - 1 > UINT64_MAX - start;
}

// A script's arithmetic is modulo 2^64, so any of these can have gone round.
static bool lies_in_order(const Link *link, const Definition *definition) {
    const OutputSection *output = &definition->output;
    const Elf64_Shdr *header = &output->header;
    uint64_t used = 0;
    for (uint32_t i = 0; i < output->members.count; i++) {
        const Section *section = output->members.items[i];
        uint64_t start = section->address - header->sh_addr;
        if (start < used || start > header->sh_size || section->size > header->sh_size - start)
            return false;
        used = start + section->size;
    }
    if (wraps(header->sh_addr, header->sh_size) || wraps(definition->load, header->sh_size))
        return false;
    return !output->is_listed || header->sh_type == SHT_NOBITS ||
           (header->sh_offset <= link->section_table_offset &&
            header->sh_size <= link->section_table_offset - header->sh_offset);
}

void check_script_filing(Link *link) {
    checked_file_size(link->section_table_offset);
    for (uint32_t i = 0; i < link->outputs.count; i++) {
        const Definition *definition = definition_at(link, i);
        if (!lies_in_order(link, definition))
            link_error(link, "section '%s' runs past the end of the address space",
                       definition->output.name);
        if (definition->output.header.sh_type == SHT_NOBITS)
            check_unloaded(link, &definition->output);
    }
}
