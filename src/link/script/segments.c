// Segments and file offsets for sections whose addresses a script has chosen. PHDRS says which
// sections share a segment; without it, neighbours do unless something sets them apart.
#include "link/script/tree.h"

#include <stdlib.h>

#define LARGEST_FILE ((uint64_t)1 << 33)

typedef Vector(Definition *) Definitions;

// The file, as it is handed out from its start.
typedef struct {
    Pass *pass;
    Link *link;
    uint64_t offset;
    uint64_t page;      // what addresses and offsets must agree in
    uint64_t alignment; // the largest of the sections that are loaded
    Segments segments;
} Filing;

uint64_t checked_file_size(uint64_t size) {
    if (size > LARGEST_FILE)
        fail("the linker script makes an output of more than %d GB: is there a wide gap within a "
             "section or a segment?",
             (int)(LARGEST_FILE >> 30));
    return size;
}

static const Elf64_Shdr *header_of(const Definition *definition) {
    return &definition->output.header;
}

static bool is_loaded(const Definition *definition) {
    return definition->output.is_listed && header_of(definition)->sh_flags & SHF_ALLOC;
}

// Starts a segment that loads `first`, and before it the file's headers if `has_headers`.
static Elf64_Phdr open_load(Filing *filing, const Definition *first, bool has_headers) {
    const Elf64_Shdr *header = header_of(first);
    uint64_t page = filing->page > 1 ? filing->page : MAX(header->sh_addralign, WORD);
    uint64_t offset = filing->offset + (header->sh_addr - filing->offset) % page;
    uint64_t lead = has_headers ? offset : 0;
    if (has_headers) {
        filing->link->base = header->sh_addr - lead;
        filing->segments.loads_headers = true;
    }
    uint64_t size = has_headers ? filing->offset : 0;
    return (Elf64_Phdr){PT_LOAD, PF_R, offset - lead, header->sh_addr - lead, first->load - lead,
                        size,    size, page};
}

// What has bytes lies in the file as it is to be loaded.
static void add_to_load(Filing *filing, Elf64_Phdr *load, Definition *definition) {
    Elf64_Shdr *header = &definition->output.header;
    bool has_bytes = header->sh_type != SHT_NOBITS;
    uint64_t distance =
        has_bytes ? definition->load - load->p_paddr : header->sh_addr - load->p_vaddr;
    if ((int64_t)distance < 0 && filing->pass->is_final)
        fail("section `%s' lies before the start of its segment", definition->output.name);
    header->sh_offset = load->p_offset + distance;
    definition->is_filed = true;
    if (is_thread_zeros(header))
        return;
    load->p_flags |= section_permissions(header);
    load->p_memsz = MAX(load->p_memsz, distance + header->sh_size);
    if (has_bytes)
        load->p_filesz = MAX(load->p_filesz, distance + header->sh_size);
    if (header->sh_addralign > load->p_align &&
        (load->p_vaddr - load->p_offset) % header->sh_addralign == 0)
        load->p_align = header->sh_addralign;
    filing->alignment = MAX(filing->alignment, header->sh_addralign);
    filing->offset = MAX(filing->offset, load->p_offset + load->p_filesz);
}

static void extend_segment(Elf64_Phdr *segment, const Definition *definition, bool is_first) {
    const Elf64_Shdr *header = header_of(definition);
    if (is_first) {
        segment->p_offset = header->sh_offset;
        segment->p_vaddr = header->sh_addr;
        segment->p_paddr = definition->load;
    }
    cover_section(segment, header);
    segment->p_align = MAX(segment->p_align, header->sh_addralign);
}

// Without PHDRS

static int compare_addresses(const void *left, const void *right) {
    const Definition *a = *(Definition *const *)left;
    const Definition *b = *(Definition *const *)right;
    if (header_of(a)->sh_addr != header_of(b)->sh_addr)
        return THREE_WAY(header_of(a)->sh_addr, header_of(b)->sh_addr);
    return THREE_WAY(a->output.index, b->output.index);
}

// One page cannot be mapped in two ways, so sections that share a page share a segment.
static bool can_join(const Filing *filing, const Elf64_Phdr *load, const Definition *definition) {
    const Elf64_Shdr *header = header_of(definition);
    uint64_t page = filing->link->options->page_size;
    uint64_t end = load->p_vaddr + load->p_memsz;
    bool has_bytes = header->sh_type != SHT_NOBITS;
    if (is_thread_zeros(header))
        return true;
    if (header->sh_addr < end ||
        (has_bytes && definition->load - header->sh_addr != load->p_paddr - load->p_vaddr))
        return false;
    uint64_t pages_on = header->sh_addr / page - (end - 1) / page;
    return pages_on == 0 || (pages_on == 1 && section_permissions(header) == load->p_flags &&
                             (!has_bytes || load->p_filesz == load->p_memsz));
}

// The headers are loaded if they fit in the first section's page, or if a loader will want them.
static bool should_load_headers(const Filing *filing, const Definition *first) {
    const Link *link = filing->link;
    uint64_t lowest = MIN(header_of(first)->sh_addr, first->load);
    if (filing->page == 1 || lowest < filing->offset)
        return false;
    return lowest % filing->page >= filing->offset || link->has_loader ||
           link->script->wants_headers || find_symbol(link, STR("__ehdr_start"));
}

static void make_relro(Filing *filing, Definitions loaded) {
    const Pass *pass = filing->pass;
    Elf64_Phdr *relro = &filing->segments.relro;
    for (uint32_t i = 0; i < loaded.count; i++) {
        const Elf64_Shdr *header = header_of(loaded.items[i]);
        if (header->sh_addr < pass->data_start || header->sh_addr >= pass->relro_end ||
            is_thread_zeros(header))
            continue;
        uint64_t size = pass->relro_end - header->sh_addr;
        *relro = (Elf64_Phdr){
            PT_GNU_RELRO, PF_R, header->sh_offset, header->sh_addr, loaded.items[i]->load, size,
            size,         1};
        return;
    }
}

static void make_loads(Filing *filing) {
    Link *link = filing->link;
    Definitions loaded = {0};
    for (uint32_t i = 0; i < link->outputs.count; i++) {
        if (is_loaded(definition_at(link, i)))
            PUSH(link->arena, &loaded, definition_at(link, i));
    }
    if (loaded.count != 0)
        qsort(loaded.items, loaded.count, sizeof(Definition *), compare_addresses);
    SegmentList *loads = &filing->segments.loads;
    for (uint32_t i = 0; i < loaded.count; i++) {
        Definition *definition = loaded.items[i];
        if (i == 0 || !can_join(filing, &LAST(loads), definition))
            PUSH(link->arena, loads,
                 open_load(filing, definition, i == 0 && should_load_headers(filing, definition)));
        add_to_load(filing, &LAST(loads), definition);
    }
    make_relro(filing, loaded);
}

// With PHDRS

static void join_segments(Link *link, Definition *definition, StringList names) {
    const Script *script = link->script;
    for (uint32_t i = 0; i < names.count; i++) {
        bool is_found = strcmp(names.items[i], "NONE") == 0;
        for (uint32_t j = 0; j < script->segments.count; j++) {
            SegmentDefinition *segment = &script->segments.items[j];
            if (strcmp(segment->name, names.items[i]) != 0)
                continue;
            is_found = true;
            if (!definition->is_orphan || segment->type->number != PT_INTERP)
                PUSH(link->arena, &segment->members, definition);
        }
        if (!is_found)
            script_fail_at(definition->place, "section `%s' assigned to non-existent phdr `%s'",
                           definition->output.name, names.items[i]);
    }
}

void bind_segments(Link *link) {
    StringList names = {0};
    for (uint32_t i = 0; names.count == 0 && i < link->outputs.count; i++)
        names = definition_at(link, i)->segment_names;
    for (uint32_t i = 0; i < link->outputs.count; i++) {
        Definition *definition = definition_at(link, i);
        if (definition->segment_names.count != 0)
            names = definition->segment_names;
        join_segments(link, definition, names);
    }
}

// A segment may hold the headers alone. They then lie below the lowest section.
static Elf64_Phdr open_bare_load(Filing *filing, const SegmentDefinition *plan) {
    Link *link = filing->link;
    uint64_t lowest = UINT64_MAX;
    for (uint32_t i = 0; i < link->outputs.count; i++) {
        if (is_loaded(definition_at(link, i)))
            lowest = MIN(lowest, link->outputs.items[i]->header.sh_addr);
    }
    uint64_t size = filing->offset;
    link->base =
        lowest == UINT64_MAX || lowest < size ? 0 : (lowest - size) / filing->page * filing->page;
    if (plan->load_address)
        link->base = evaluate_in_pass(filing->pass, plan->load_address).number;
    filing->segments.loads_headers = true;
    return (Elf64_Phdr){PT_LOAD, PF_R, 0, link->base, link->base, size, size, filing->page};
}

static void leave_out_file_header(Elf64_Phdr *segment) {
    segment->p_offset += sizeof(Elf64_Ehdr);
    segment->p_vaddr += sizeof(Elf64_Ehdr);
    segment->p_paddr += sizeof(Elf64_Ehdr);
    segment->p_filesz -= sizeof(Elf64_Ehdr);
    segment->p_memsz -= sizeof(Elf64_Ehdr);
}

static void fill_in_load(Filing *filing, const SegmentDefinition *plan, Elf64_Phdr *segment) {
    bool has_headers = plan->has_file_header || plan->has_program_headers;
    bool is_final = filing->pass->is_final;
    if (has_headers && is_final && filing->offset != headers_size(filing->link))
        script_fail_at(plan->place, "only the first segment that loads can hold the headers");
    bool is_open = false;
    segment->p_align = filing->page;
    for (uint32_t i = 0; i < plan->members.count; i++) {
        Definition *definition = plan->members.items[i];
        if (!is_loaded(definition))
            continue;
        if (!is_open)
            *segment = open_load(filing, definition, has_headers);
        if (!is_open && is_final && segment->p_vaddr > header_of(definition)->sh_addr)
            script_fail_at(plan->place, "not enough room for the headers in segment '%s'",
                           plan->name);
        is_open = true;
        add_to_load(filing, segment, definition);
    }
    if (has_headers && !is_open)
        *segment = open_bare_load(filing, plan);
    if (has_headers && !plan->has_file_header)
        leave_out_file_header(segment);
}

static void fill_in_other(const Filing *filing, const SegmentDefinition *plan,
                          Elf64_Phdr *segment) {
    segment->p_flags = segment->p_type == PT_GNU_STACK ? filing->link->stack_flags : PF_R;
    if (segment->p_type == PT_PHDR || plan->has_program_headers) {
        *segment = header_table_segment(filing->link, segment->p_type);
        return;
    }
    for (uint32_t i = 0; i < plan->members.count; i++) {
        const Definition *definition = plan->members.items[i];
        bool is_named = definition->output.is_listed && definition->segment_names.count != 0;
        if (!(is_loaded(definition) || is_named) ||
            (segment->p_type == PT_TLS && !(header_of(definition)->sh_flags & SHF_TLS)))
            continue;
        extend_segment(segment, definition, segment->p_align == 0);
        if (segment->p_type != PT_TLS && segment->p_type != PT_GNU_RELRO)
            segment->p_flags |= section_permissions(header_of(definition));
    }
}

// Makes either the segments that load, or the others, which only point into them.
static void make_listed_segments(Filing *filing, bool are_loads) {
    Pass *pass = filing->pass;
    for (uint32_t i = 0; i < pass->script->segments.count; i++) {
        const SegmentDefinition *plan = &pass->script->segments.items[i];
        Elf64_Phdr segment = {.p_type = (uint32_t)evaluate_in_pass(pass, plan->type).number};
        if ((segment.p_type == PT_LOAD) != are_loads)
            continue;
        if (are_loads)
            fill_in_load(filing, plan, &segment);
        else
            fill_in_other(filing, plan, &segment);
        if (plan->flags)
            segment.p_flags = (uint32_t)evaluate_in_pass(pass, plan->flags).number;
        if (plan->load_address)
            segment.p_paddr = evaluate_in_pass(pass, plan->load_address).number;
        filing->link->segments.items[i] = segment;
    }
}

// The rest of the file

static void file_unloaded(Filing *filing, OutputSection *output) {
    Elf64_Shdr *header = &output->header;
    header->sh_offset = align_up(filing->offset, header->sh_addralign);
    filing->offset = header->sh_offset + (header->sh_type == SHT_NOBITS ? 0 : header->sh_size);
}

// The linker's own sections are written even if they are discarded, to where nothing points.
static void file_dropped(Filing *filing, OutputSection *output) {
    output->header = (Elf64_Shdr){.sh_type = SHT_PROGBITS, .sh_addralign = 1};
    measure_output(output);
    file_unloaded(filing, output);
}

static void check_headers_unused(Link *link) {
    const Symbol *symbol = find_symbol(link, STR("__ehdr_start"));
    if (symbol && symbol->is_required && !symbol->object &&
        !variable_named(link, symbol->name)->symbol)
        link_error(link,
                   "'__ehdr_start' is used, but the linker script does not load the file's header");
}

// The loader places a movable output by the largest alignment of any segment, whose address and
// offset must agree in it.
static void ask_for_alignment(const Link *link, uint64_t alignment) {
    for (uint32_t i = 0; link->is_pic && i < link->segments.count; i++) {
        Elf64_Phdr *load = &link->segments.items[i];
        if (load->p_type == PT_LOAD && alignment > load->p_align &&
            (load->p_vaddr - load->p_offset) % alignment == 0) {
            load->p_align = alignment;
            return;
        }
    }
}

void make_script_segments(Pass *pass) {
    Link *link = pass->link;
    const Script *script = pass->script;
    if (script->has_segments) {
        link->segments.count = 0;
        RESERVE(link->arena, &link->segments, script->segments.count);
        link->segments.count = script->segments.count;
    }
    Filing filing = {pass, link, headers_size(link),
                     .page = link->options->paging == PAGING_DEMAND ? link->options->page_size : 1};
    for (uint32_t i = 0; i < link->outputs.count; i++)
        definition_at(link, i)->is_filed = false;
    link->base = 0;
    if (script->has_segments)
        make_listed_segments(&filing, true);
    else
        make_loads(&filing);
    Elf64_Phdr *tls = &filing.segments.tls;
    for (uint32_t i = 0; i < link->outputs.count; i++) {
        Definition *definition = definition_at(link, i);
        if (!definition->is_filed && definition->output.is_listed)
            file_unloaded(&filing, &definition->output);
        if (is_loaded(definition) && header_of(definition)->sh_flags & SHF_TLS) {
            extend_segment(tls, definition, tls->p_type == PT_NULL);
            tls->p_type = PT_TLS;
            tls->p_flags = PF_R;
        }
    }
    tls->p_align = MAX(tls->p_align, 1);
    if (pass->is_final && !filing.segments.loads_headers)
        check_headers_unused(link);
    file_dropped(&filing, &script->dropped->output);
    end_file(link, pass->is_final ? checked_file_size(filing.offset) : filing.offset, tls);
    if (script->has_segments)
        make_listed_segments(&filing, false);
    else
        list_segments(link, &filing.segments);
    ask_for_alignment(link, filing.alignment);
}
