// The regions of MEMORY: which one each section goes in, and how full they get.
#include "link/script/tree.h"

#include <inttypes.h>

Region *find_region(const Script *script, const char *name, ScriptPlace place) {
    Region *region = map_get(&script->regions_by_name, str_from(name));
    if (!region)
        script_fail_at(place, "memory region '%s' is not declared", name);
    return region;
}

static Region *region_by_attributes(const Script *script, const Elf64_Shdr *header) {
    unsigned attributes = REGION_ANY |
                          (header->sh_flags & SHF_WRITE ? REGION_WRITABLE : REGION_READ_ONLY) |
                          (header->sh_flags & SHF_EXECINSTR ? REGION_CODE : 0) |
                          (header->sh_type != SHT_NOBITS ? REGION_LOADED : 0);
    for (uint32_t i = 0; i < script->regions.count; i++) {
        Region *region = script->regions.items[i];
        bool is_wanted = region->wanted & attributes || (!region->wanted && region->unwanted);
        if (is_wanted && !(region->unwanted & attributes))
            return region;
    }
    return NULL;
}

void bind_regions(Link *link) {
    const Script *script = link->script;
    const Definition *previous = NULL;
    for (uint32_t i = 0; i < link->outputs.count; i++) {
        Definition *definition = definition_at(link, i);
        const Elf64_Shdr *header = &definition->output.header;
        if (!(header->sh_flags & SHF_ALLOC))
            continue;
        if (definition->region_name)
            definition->region = find_region(script, definition->region_name, definition->place);
        else if (!definition->address)
            definition->region = region_by_attributes(script, header);
        if (!definition->region && !definition->address && previous)
            definition->region = previous->region;
        if (definition->load_region_name)
            definition->load_region =
                find_region(script, definition->load_region_name, definition->place);
        else if (!definition->address && !definition->load_address && previous &&
                 previous->region == definition->region)
            definition->load_region = previous->load_region;
        previous = definition;
    }
}

void reset_regions(Pass *pass) {
    for (uint32_t i = 0; i < pass->script->regions.count; i++) {
        Region *region = pass->script->regions.items[i];
        uint64_t start = evaluate_in_pass(pass, region->origin).number;
        uint64_t size = evaluate_in_pass(pass, region->length).number;
        pass->has_changed |= start != region->start || size != region->size;
        region->next = region->start = start;
        region->size = size;
        region->last = region->first_spilt = NULL;
    }
}

void occupy_region(Pass *pass, Region *region, const Definition *definition, uint64_t start) {
    uint64_t end = start + definition->output.header.sh_size;
    bool is_outside =
        start < region->start || (start - region->start > region->size &&
                                  start > region->next + definition->output.header.sh_addralign);
    if (is_outside && pass->is_final)
        link_error(pass->link, "address %#" PRIx64 " of section `%s' is not within region `%s'",
                   start, definition->output.name, region->name);
    if (is_outside)
        return;
    region->next = definition->overlaid ? MAX(region->next, end) : end;
    if (end - region->start > region->size && !region->first_spilt)
        region->first_spilt = definition;
}

static void print_size(Buffer *text, uint64_t size) {
    static const char *const units[] = {"B", "KB", "MB", "GB"};
    size_t unit = 0;
    for (; unit + 1 < COUNT_OF(units) && size % 1024 == 0; unit++)
        size /= 1024;
    buffer_format(text, "%*" PRIu64 " %s", unit == 0 ? 11 : 10, size, units[unit]);
}

static void print_usage(Buffer *text, const Region *region) {
    uint64_t used = region->next - region->start;
    buffer_format(text, "%16s: ", region->name);
    print_size(text, used);
    print_size(text, region->size);
    if (region->size != 0)
        buffer_format(text, "    %6.2f%%", 100.0 * (double)used / (double)region->size);
    buffer_byte(text, '\n');
}

void report_regions(Link *link) {
    if (link->options->print_memory_usage)
        buffer_text(link->report, "Memory region         Used Size  Region Size  %age Used\n");
    for (uint32_t i = 0; i < link->script->regions.count; i++) {
        const Region *region = link->script->regions.items[i];
        if (link->options->print_memory_usage)
            print_usage(link->report, region);
        if (region->first_spilt)
            link_error(link,
                       "%s: section `%s' will not fit in region `%s', which overflowed by %" PRIu64
                       " bytes",
                       script_describe_place(link->arena, region->length->place),
                       region->first_spilt->output.name, region->name,
                       region->next - region->start - region->size);
    }
}
