// Addresses and file offsets for the sections, in their order, and the segments that load them.
// Each change of permissions starts a new page both in memory and in the file, so that nothing but
// code is ever executable.
#include "link/passes.h"
#include "link/script/script.h"

#define LARGEST_ADDRESS ((uint64_t)1 << 47)

typedef struct {
    Link *link;
    uint64_t address; // the next free one
    uint64_t offset;
    Segments segments;
    bool in_relro;
} Layout;

static uint64_t checked(uint64_t address) {
    if (address > LARGEST_ADDRESS)
        fail("the output is too large for the address space");
    return address;
}

void measure_output(OutputSection *output) {
    Elf64_Shdr *header = &output->header;
    header->sh_size = 0;
    for (uint32_t i = 0; i < output->members.count; i++) {
        Section *section = output->members.items[i];
        header->sh_addralign = MAX(header->sh_addralign, section_alignment(section));
        section->address = align_up(header->sh_size, section_alignment(section));
        header->sh_size = checked(section->address + section->size);
    }
}

void number_sections(Link *link) {
    Section *table = link->tables.section_names;
    Buffer names = {.arena = link->arena};
    buffer_byte(&names, '\0');
    link->section_count = 1;
    for (uint32_t i = 0; i < link->outputs.count; i++) {
        OutputSection *output = link->outputs.items[i];
        if (!link->has_script_layout)
            measure_output(output);
        output->is_listed =
            output->header.sh_size != 0 || output == table->output || link->options->relocatable;
        output->index = output->is_listed ? link->section_count++ : MAX(link->section_count - 1, 1);
        output->header.sh_name = (uint32_t)names.length;
        if (output->is_listed)
            buffer_append(&names, output->name, strlen(output->name) + 1);
    }
    if (link->section_count >= SHN_LORESERVE && !link->options->relocatable)
        fail("more than %d output sections", SHN_LORESERVE - 1);
    table->bytes = names.bytes;
    table->size = names.length;
    measure_output(table->output);
}

uint32_t section_permissions(const Elf64_Shdr *header) {
    return PF_R | (header->sh_flags & (SHF_WRITE | SHF_TLS) ? PF_W : 0) |
           (header->sh_flags & SHF_EXECINSTR ? PF_X : 0);
}

static Elf64_Phdr segment_at(uint32_t type, uint32_t flags, uint64_t address, uint64_t offset,
                             uint64_t alignment) {
    return (Elf64_Phdr){type, flags, offset, address, address, 0, 0, alignment};
}

static void start_load(Layout *layout, uint32_t flags) {
    uint64_t page = layout->link->options->page_size;
    layout->offset = align_up(layout->offset, layout->link->options->file_page_size);
    layout->address = align_up(layout->address, page) + layout->offset % page;
    PUSH(layout->link->arena, &layout->segments.loads,
         segment_at(PT_LOAD, flags, layout->address, layout->offset, page));
}

void cover_section(Elf64_Phdr *segment, const Elf64_Shdr *header) {
    segment->p_memsz = header->sh_addr + header->sh_size - segment->p_vaddr;
    if (header->sh_type != SHT_NOBITS)
        segment->p_filesz = segment->p_memsz;
}

// Protection goes by whole pages, so what stays writable starts on a new one.
static void end_relro(Layout *layout) {
    layout->in_relro = false;
    layout->address = align_up(layout->address, layout->link->options->page_size);
    layout->segments.relro.p_memsz = layout->address - layout->segments.relro.p_vaddr;
    Elf64_Phdr *load = &LAST(&layout->segments.loads);
    layout->segments.relro.p_filesz =
        load->p_vaddr + load->p_filesz - layout->segments.relro.p_vaddr;
    load->p_memsz = layout->address - load->p_vaddr;
}

// Thread-local zeros take no room among the other sections: only each thread's copy has them.
static void place_loaded(Layout *layout, OutputSection *output) {
    Elf64_Shdr *header = &output->header;
    bool is_tls = header->sh_flags & SHF_TLS;
    bool has_bytes = header->sh_type != SHT_NOBITS;
    const Elf64_Phdr *last = &LAST(&layout->segments.loads);
    bool follows_zeros = last->p_memsz != last->p_filesz;
    if (layout->in_relro && !output->is_relro)
        end_relro(layout);
    if (section_permissions(header) != last->p_flags || (has_bytes && follows_zeros))
        start_load(layout, section_permissions(header));
    Elf64_Phdr *load = &LAST(&layout->segments.loads);
    if (output->is_relro && !layout->in_relro)
        layout->segments.relro = segment_at(PT_GNU_RELRO, PF_R, load->p_vaddr, load->p_offset, 1);
    layout->in_relro = output->is_relro;

    bool starts_tls = is_tls && layout->segments.tls.p_type == PT_NULL;
    uint64_t start = is_tls && !starts_tls
                         ? layout->segments.tls.p_vaddr + layout->segments.tls.p_memsz
                         : layout->address;
    if (start < layout->address)
        fail("the thread-local section '%s' lies apart from the others, since its flags differ",
             output->name);
    uint64_t alignment = starts_tls ? layout->segments.tls.p_align : header->sh_addralign;
    header->sh_addr = align_up(start, alignment);
    header->sh_offset = load->p_offset + (header->sh_addr - load->p_vaddr);
    if (starts_tls)
        layout->segments.tls =
            segment_at(PT_TLS, PF_R, header->sh_addr, header->sh_offset, alignment);
    if (is_tls)
        cover_section(&layout->segments.tls, header);
    if (is_tls && !has_bytes)
        return;
    cover_section(load, header);
    // The dynamic linker honours the largest alignment, which address and offset must agree in.
    // In the first segment they always do.
    Elf64_Phdr *bearer =
        (load->p_vaddr - load->p_offset) % alignment == 0 ? load : layout->segments.loads.items;
    bearer->p_align = MAX(bearer->p_align, alignment);
    layout->address = checked(header->sh_addr + header->sh_size);
    layout->offset = load->p_offset + load->p_filesz;
}

static void add_segment_for(Link *link, uint32_t type, const Elf64_Shdr *header) {
    Elf64_Phdr segment = segment_at(type, section_permissions(header), header->sh_addr,
                                    header->sh_offset, header->sh_addralign);
    cover_section(&segment, header);
    PUSH(link->arena, &link->segments, segment);
}

// A script may have put the table among other sections, or discarded it.
static void add_table_segment(Link *link, uint32_t type, const Section *table) {
    if (!table || !(table->output->header.sh_flags & SHF_ALLOC))
        return;
    Elf64_Shdr header = table->output->header;
    header.sh_offset = section_offset(table);
    header.sh_addr = table->address;
    header.sh_size = table->size;
    header.sh_addralign = section_alignment(table);
    add_segment_for(link, type, &header);
}

static void add_note_segments(Link *link) {
    const OutputSection *previous = NULL;
    for (uint32_t i = 0; i < link->outputs.count; i++) {
        const OutputSection *output = link->outputs.items[i];
        const Elf64_Shdr *header = &output->header;
        if (header->sh_type != SHT_NOTE || !(header->sh_flags & SHF_ALLOC) || !output->is_listed)
            continue;
        if (previous && previous->index + 1 == output->index &&
            previous->header.sh_flags == header->sh_flags &&
            header->sh_addr == align_up(previous->header.sh_addr + previous->header.sh_size,
                                        header->sh_addralign) &&
            previous->header.sh_addralign == header->sh_addralign)
            cover_section(&LAST(&link->segments), header);
        else
            add_segment_for(link, PT_NOTE, header);
        previous = output;
    }
}

uint64_t headers_size(const Link *link) {
    return sizeof(Elf64_Ehdr) + link->segments.count * sizeof(Elf64_Phdr);
}

Elf64_Phdr header_table_segment(const Link *link, uint32_t type) {
    Elf64_Phdr table =
        segment_at(type, PF_R, link->base + sizeof(Elf64_Ehdr), sizeof(Elf64_Ehdr), WORD);
    table.p_filesz = table.p_memsz = link->segments.count * sizeof table;
    return table;
}

void list_segments(Link *link, const Segments *segments) {
    enum { STACK_ALIGNMENT = 16 };
    const Tables *tables = &link->tables;
    Elf64_Phdr table = header_table_segment(link, PT_PHDR);
    link->segments.count = 0;
    const OutputSection *interpreter = map_get(&link->outputs_by_name, STR(".interp"));
    if (interpreter && segments->loads_headers)
        PUSH(link->arena, &link->segments, table);
    if (interpreter)
        add_segment_for(link, PT_INTERP, &interpreter->header);
    else
        add_table_segment(link, PT_INTERP, tables->interpreter);
    for (uint32_t i = 0; i < segments->loads.count; i++)
        PUSH(link->arena, &link->segments, segments->loads.items[i]);
    add_table_segment(link, PT_DYNAMIC, tables->dynamic);
    add_note_segments(link);
    if (segments->tls.p_type != PT_NULL)
        PUSH(link->arena, &link->segments, segments->tls);
    add_table_segment(link, PT_GNU_PROPERTY, tables->properties);
    add_table_segment(link, PT_GNU_EH_FRAME, tables->frame_header);
    Elf64_Phdr stack = segment_at(PT_GNU_STACK, link->stack_flags, 0, 0, STACK_ALIGNMENT);
    stack.p_memsz = link->options->stack_size;
    PUSH(link->arena, &link->segments, stack);
    if (segments->relro.p_memsz != 0)
        PUSH(link->arena, &link->segments, segments->relro);
}

void end_file(Link *link, uint64_t offset, const Elf64_Phdr *tls) {
    link->section_table_offset = align_up(offset, WORD);
    link->file_size = link->section_table_offset + link->section_count * sizeof(Elf64_Shdr);
    link->tls_start = tls->p_vaddr;
    link->thread_pointer = link->target->thread_pointer(tls);
}

// Leaves room for as many program headers as the previous call made.
static Segments lay_out(Link *link, uint64_t tls_alignment) {
    Layout layout = {link, link->base,
                     .segments = {.tls.p_align = tls_alignment, .loads_headers = true}};
    start_load(&layout, PF_R);
    layout.offset = headers_size(link);
    layout.address += layout.offset;
    layout.segments.loads.items[0].p_filesz = layout.segments.loads.items[0].p_memsz =
        layout.offset;
    for (uint32_t i = 0; i < link->outputs.count; i++) {
        OutputSection *output = link->outputs.items[i];
        Elf64_Shdr *header = &output->header;
        if (!(header->sh_flags & SHF_ALLOC)) {
            header->sh_offset = align_up(layout.offset, header->sh_addralign);
            layout.offset =
                checked(header->sh_offset + (header->sh_type == SHT_NOBITS ? 0 : header->sh_size));
        } else if (output->is_listed) {
            place_loaded(&layout, output);
        } else {
            header->sh_addr = align_up(layout.address, header->sh_addralign);
        }
    }
    if (layout.in_relro)
        end_relro(&layout);
    end_file(link, layout.offset, &layout.segments.tls);
    list_segments(link, &layout.segments);
    return layout.segments;
}

static bool needs_executable_stack(Link *link) {
    if (link->options->executable_stack != CHOICE_DEFAULT)
        return link->options->executable_stack == CHOICE_YES;
    for (uint32_t i = 0; i < link->objects.count; i++) {
        if (link->objects.items[i]->wants_executable_stack) {
            if (link->options->warn_executable_stack)
                link_warning(link, "%s: requires executable stack",
                             link->objects.items[i]->file.name);
            return true;
        }
    }
    return false;
}

static void settle_run(Link *link, size_t index, Arena *arena) {
    (void)arena;
    const SymbolRun *run = symbol_run(link, index);
    FOR_EACH_IN_RUN (symbol, run) {
        const Section *section = symbol->section;
        if (symbol->kind == SYMBOL_SHARED)
            symbol->value = 0;
        if (!section || !section->is_live)
            continue;
        if (!section->is_merged)
            symbol->value += section->address;
        else if (symbol->type != STT_SECTION)
            symbol->value = merged_address(section, symbol->value);
    }
}

void settle_symbols(Link *link) {
    for_each(link, run_count(link), settle_run);
}

static void lay_out_by_rules(Link *link) {
    number_sections(link);
    uint64_t alignment = link->options->page_size;
    uint64_t tls_alignment = 1;
    for (uint32_t i = 0; i < link->outputs.count; i++) {
        const Elf64_Shdr *header = &link->outputs.items[i]->header;
        alignment = MAX(alignment, header->sh_addralign);
        tls_alignment = MAX(tls_alignment, header->sh_flags & SHF_TLS ? header->sh_addralign : 1);
    }
    const LinkHost *host = link->options->host;
    uint64_t fixed_base = host ? host->fixed_base : link->target->fixed_base;
    link->base = link->is_pic ? 0 : align_up(fixed_base, alignment);
    lay_out(link, tls_alignment);
    Segments segments = lay_out(link, tls_alignment);
    for (uint32_t i = 0; i < link->outputs.count; i++) {
        const OutputSection *output = link->outputs.items[i];
        for (uint32_t j = 0; j < output->members.count; j++)
            output->members.items[j]->address += output->header.sh_addr;
    }
    list_segments(link, &segments);
    settle_boundaries(link);
    if (link->script)
        settle_script(link);
}

void assign_addresses(Link *link) {
    link->stack_flags = PF_R | PF_W | (needs_executable_stack(link) ? PF_X : 0);
    if (link->has_script_layout) {
        lay_out_by_script(link);
    } else {
        do
            lay_out_by_rules(link);
        while (grow_islands(link));
        if (link->script)
            evaluate_script(link);
    }
    settle_symbols(link);
}
