// The symbols that the linker defines for those who ask: the edges of sections and of the image.
#include "link/passes.h"

typedef enum {
    EDGE_START, // of the named section
    EDGE_END,
    EDGE_IMAGE_START,
    EDGE_TLS_BASE, // what offsets within the module count from
    EDGE_CODE_END,
    EDGE_DATA_END,
    EDGE_IMAGE_END,
} Edge;

typedef enum { WHEN_ALWAYS, WHEN_DYNAMIC, WHEN_NOT_DYNAMIC } Condition;

static const struct {
    const char *name;
    const char *section;
    Edge edge;
    uint8_t visibility;
    Condition condition;
} boundaries[] = {
    {"_DYNAMIC", ".dynamic", EDGE_START, STV_HIDDEN, WHEN_DYNAMIC},
    {"__GNU_EH_FRAME_HDR", ".eh_frame_hdr", EDGE_START, STV_HIDDEN, WHEN_ALWAYS},
    {"__preinit_array_start", ".preinit_array", EDGE_START, STV_HIDDEN, WHEN_ALWAYS},
    {"__preinit_array_end", ".preinit_array", EDGE_END, STV_HIDDEN, WHEN_ALWAYS},
    {"__init_array_start", ".init_array", EDGE_START, STV_HIDDEN, WHEN_ALWAYS},
    {"__init_array_end", ".init_array", EDGE_END, STV_HIDDEN, WHEN_ALWAYS},
    {"__fini_array_start", ".fini_array", EDGE_START, STV_HIDDEN, WHEN_ALWAYS},
    {"__fini_array_end", ".fini_array", EDGE_END, STV_HIDDEN, WHEN_ALWAYS},
    // With no dynamic section, the C library finds the indirect functions between these.
    {"__rela_iplt_start", ".rela.plt", EDGE_START, STV_HIDDEN, WHEN_NOT_DYNAMIC},
    {"__rela_iplt_end", ".rela.plt", EDGE_END, STV_HIDDEN, WHEN_NOT_DYNAMIC},
    {"__ehdr_start", NULL, EDGE_IMAGE_START, STV_HIDDEN, WHEN_ALWAYS},
    {"__executable_start", NULL, EDGE_IMAGE_START, STV_DEFAULT, WHEN_ALWAYS},
    {"etext", NULL, EDGE_CODE_END, STV_DEFAULT, WHEN_ALWAYS},
    {"_etext", NULL, EDGE_CODE_END, STV_DEFAULT, WHEN_ALWAYS},
    {"__etext", NULL, EDGE_CODE_END, STV_DEFAULT, WHEN_ALWAYS},
    {"edata", NULL, EDGE_DATA_END, STV_DEFAULT, WHEN_ALWAYS},
    {"_edata", NULL, EDGE_DATA_END, STV_DEFAULT, WHEN_ALWAYS},
    {"__bss_start", NULL, EDGE_DATA_END, STV_DEFAULT, WHEN_ALWAYS},
    {"end", NULL, EDGE_IMAGE_END, STV_DEFAULT, WHEN_ALWAYS},
    {"_end", NULL, EDGE_IMAGE_END, STV_DEFAULT, WHEN_ALWAYS},
};

// Defines `symbol` if something refers to it and no object defines it. Its section is an empty one
// that settle_boundaries moves into place. Returns whether the symbol is, or was, so defined.
static bool provide(Link *link, Symbol *symbol, const char *section, Edge edge,
                    uint8_t visibility) {
    if (!symbol || symbol->kind == SYMBOL_DEFINED)
        return symbol && !symbol->object;
    define_by_linker(symbol);
    symbol->section = NEW(link->arena, Section);
    *symbol->section = (Section){.name = symbol->name, .flags = SHF_ALLOC, .is_live = true};
    if (symbol->visibility == STV_DEFAULT)
        symbol->visibility = visibility;
    PUSH(link->arena, &link->boundaries, (Boundary){symbol, edge, section});
    return true;
}

static void provide_start_and_stop(Link *link, Section *section) {
    static const char *const prefixes[] = {[EDGE_START] = "__start_", [EDGE_END] = "__stop_"};
    for (Edge edge = EDGE_START; edge <= EDGE_END; edge++) {
        const char *name = arena_format(link->arena, "%s%s", prefixes[edge], section->name);
        if (provide(link, find_symbol(link, str_from(name)), section->name, edge, STV_PROTECTED))
            section->is_retained |= !link->options->start_stop_gc;
    }
}

static const char *got_base_name(const Link *link) {
    return link->target->got_starts_at_entries ? ".got" : ".got.plt";
}

void define_boundaries(Link *link) {
    Condition barred = link->is_dynamic ? WHEN_NOT_DYNAMIC : WHEN_DYNAMIC;
    // Tools look for this one in a program's symbol table, whether or not it is used.
    if (!link->is_shared && !link->has_script_layout)
        intern_symbol(link, "_end");
    provide(link, find_symbol(link, STR("_GLOBAL_OFFSET_TABLE_")), got_base_name(link), EDGE_START,
            STV_HIDDEN);
    for (size_t i = 0; i < COUNT_OF(boundaries); i++) {
        if (boundaries[i].condition != barred)
            provide(link, find_symbol(link, str_from(boundaries[i].name)), boundaries[i].section,
                    boundaries[i].edge, boundaries[i].visibility);
    }
    // Local-dynamic code that uses descriptors reaches its module's block through this.
    Symbol *module_base = find_symbol(link, STR("_TLS_MODULE_BASE_"));
    if (provide(link, module_base, NULL, EDGE_TLS_BASE, STV_HIDDEN))
        module_base->type = STT_TLS;
    for (uint32_t i = 0; i < link->objects.count; i++) {
        const Object *object = link->objects.items[i];
        if (!object->has_named_sections)
            continue;
        FOR_EACH_LIVE_SECTION (section, object) {
            if (section->name[0] != '.')
                provide_start_and_stop(link, section);
        }
    }
}

void withdraw_boundaries(Link *link) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < link->boundaries.count; i++) {
        Boundary boundary = link->boundaries.items[i];
        const char *name = boundary.section_name;
        if (!link->options->start_stop_gc || !name || name[0] == '.' ||
            map_get(&link->outputs_by_name, str_from(name))) {
            link->boundaries.items[kept++] = boundary;
            continue;
        }
        boundary.symbol->kind = SYMBOL_UNDEFINED;
        boundary.symbol->section = NULL;
        boundary.symbol->is_exported = boundary.symbol->is_preemptible = false;
    }
    link->boundaries.count = kept;
}

static bool comes_before(const OutputSection *output, Edge edge) {
    const Elf64_Shdr *header = &output->header;
    if (!(header->sh_flags & SHF_ALLOC) || !output->is_listed)
        return false;
    if (edge == EDGE_CODE_END)
        return !(header->sh_flags & SHF_WRITE);
    return header->sh_type != SHT_NOBITS ||
           (edge == EDGE_IMAGE_END && !(header->sh_flags & SHF_TLS));
}

static void settle(const Link *link, const Boundary *boundary) {
    Section *anchor = boundary->symbol->section;
    Edge edge = boundary->edge;
    anchor->output = link->outputs.items[0];
    anchor->address = link->base;
    if (edge == EDGE_TLS_BASE)
        anchor->address = link->is_shared ? link->tls_start : link->thread_pointer;
    for (uint32_t i = 0; i < link->outputs.count; i++) {
        OutputSection *output = link->outputs.items[i];
        if (boundary->section_name ? strcmp(output->name, boundary->section_name) == 0
                                   : edge >= EDGE_CODE_END && comes_before(output, edge)) {
            anchor->output = output;
            anchor->address = output->header.sh_addr;
            if (edge != EDGE_START)
                anchor->address += output->header.sh_size;
        }
    }
}

// A script may put the sections of a name in an output section of another, or among others.
static void settle_among_members(const Link *link, const Boundary *boundary) {
    Section *anchor = boundary->symbol->section;
    const char *name = boundary->section_name;
    if (map_get(&link->outputs_by_name, str_from(name)) && strcmp(name, got_base_name(link)) != 0)
        return;
    bool is_found = false;
    for (uint32_t i = 0; i < link->outputs.count; i++) {
        const SectionList *members = &link->outputs.items[i]->members;
        for (uint32_t j = 0; j < members->count; j++) {
            const Section *section = members->items[j];
            if (strcmp(output_name(section), name) != 0)
                continue;
            uint64_t edge = section->address + (boundary->edge == EDGE_START ? 0 : section->size);
            if (!is_found || (edge < anchor->address) == (boundary->edge == EDGE_START)) {
                anchor->output = section->output;
                anchor->address = edge;
            }
            is_found = true;
        }
    }
}

void settle_boundaries(Link *link) {
    for (uint32_t i = 0; i < link->boundaries.count; i++) {
        settle(link, &link->boundaries.items[i]);
        if (link->has_script_layout && link->boundaries.items[i].section_name)
            settle_among_members(link, &link->boundaries.items[i]);
    }
}
