// Putting the output together and writing it. No two of the tasks touch the same bytes.
#include "link/passes.h"

#include <stdlib.h>

void find_entry(Link *link) {
    const Symbol *entry = link->entry;
    if (!entry)
        return;
    if (entry->kind == SYMBOL_DEFINED) {
        link->entry_address = target_address(link, entry, 0);
        return;
    }
    char *end;
    link->entry_address = strtoull(entry->name, &end, 0);
    if (*end == '\0')
        return;
    const OutputSection *text = map_get(&link->outputs_by_name, STR(".text"));
    link->entry_address = text && !link->is_shared ? text->header.sh_addr : 0;
    if (!link->may_lack_entry)
        link_warning(link, "cannot find entry symbol %s; defaulting to %#llx", entry->name,
                     (unsigned long long)link->entry_address);
}

static void write_headers(Link *link) {
    Elf64_Ehdr *header = (Elf64_Ehdr *)link->image;
    uint16_t type = link->options->relocatable ? ET_REL : link->is_pic ? ET_DYN : ET_EXEC;
    *header = elf_file_header(type, link->target->machine, link->has_gnu_symbols);
    header->e_entry = link->entry_address;
    if (link->segments.count != 0) {
        header->e_phoff = sizeof *header;
        header->e_phentsize = sizeof(Elf64_Phdr);
        header->e_phnum = (uint16_t)link->segments.count;
        memcpy(header + 1, link->segments.items, link->segments.count * sizeof(Elf64_Phdr));
    }
    Elf64_Shdr *table = (Elf64_Shdr *)(link->image + link->section_table_offset);
    elf_set_section_table(header, table, link->section_table_offset, link->section_count,
                          link->tables.section_names->output->index);
    for (uint32_t i = 0; i < link->outputs.count; i++) {
        const OutputSection *output = link->outputs.items[i];
        if (!output->is_listed)
            continue;
        table[output->index] = output->header;
        table[output->index].sh_link = output->linked ? output->linked->output->index : 0;
        if (output->described) {
            table[output->index].sh_info = output->described->index;
            table[output->index].sh_flags |= SHF_INFO_LINK;
        }
    }
    close_stretch(link, image_stretch(link, 0, headers_size(link)));
    close_stretch(
        link, image_stretch(link, link->section_table_offset, link->section_count * sizeof *table));
}

static void write_own_tables(Link *link) {
    write_headers(link);
    if (!link->options->relocatable)
        write_got_and_plt(link);
    if (link->is_dynamic) {
        write_dynamic_symbols(link);
        write_dynamic_section(link);
        write_packed_relocations(link);
    }
}

// The tasks that may be long come first. One for each object and each run of symbols fills the
// gaps.
enum { FRAME_HEADER_TASK, OWN_TABLES_TASK, FIRST_OBJECT_TASK };

static void write_table(Link *link, size_t index, Arena *arena) {
    size_t object = index - FIRST_OBJECT_TASK;
    if (index == FRAME_HEADER_TASK)
        write_frame_header(link, arena);
    else if (index == OWN_TABLES_TASK)
        write_own_tables(link);
    else if (object < link->objects.count)
        write_dynamic_relocations(link, &link->objects.items[object]->dynamic);
    else
        write_symbol_runs(link, object - link->objects.count, arena);
}

static uint64_t section_end(const Section *section) {
    return section->address + section->size;
}

static void cut_batches(Link *link, const OutputSection *output) {
    Section *const *members = output->members.items;
    for (uint32_t first = 0, end; first < output->members.count; first = end) {
        uint64_t limit = members[first]->address + STRETCH_BYTES;
        end = first + 1;
        for (uint32_t count = output->members.count - end; count != 0;) {
            bool fits = section_end(members[end + count / 2]) <= limit;
            end += fits ? count / 2 + 1 : 0;
            count = (count - fits) / 2;
        }
        PUSH(link->arena, &link->batches, (Batch){output, first, end});
    }
}

static void write_section(const Link *link, Arena *arena, const Section *section, char *out) {
    if (section->bytes)
        memcpy(out, section->bytes, section->size);
    else if (!section->object && section->pool)
        copy_pool(section->pool, out);
    else if (!section->object && link->stream)
        memcpy(out, section_image(link, section), section->size);
    if (section->relocation_count != 0 && section->size != 0 && !link->options->relocatable)
        relocate_section(link, arena, section, out);
}

// Fetches, in three steps, what the sections after `members[0]` will need.
static void look_ahead(Section *const *members, uint32_t count) {
    enum { MOST_PREFETCHED = 128 };
    if (count > LOOKAHEAD) {
        __builtin_prefetch(members[LOOKAHEAD]);
        __builtin_prefetch(&members[LOOKAHEAD]->relocation_count);
    }
    if (count > LOOKAHEAD / 2) {
        __builtin_prefetch(members[LOOKAHEAD / 2]->bytes);
        __builtin_prefetch(members[LOOKAHEAD / 2]->relocations);
    }
    for (uint32_t i = 0; count > 1 && i < MIN(members[1]->relocation_count, MOST_PREFETCHED); i++)
        prefetch_symbol(members[1]->object, &members[1]->relocations[i]);
}

// A batch has the gap before each of its sections. Those in code are filled, since .init and .fini
// run through them.
static void write_batch(Link *link, size_t index, Arena *arena) {
    Batch batch = link->batches.items[index];
    const Elf64_Shdr *header = &batch.output->header;
    Section *const *members = batch.output->members.items;
    uint64_t start = batch.first ? section_end(members[batch.first - 1]) : header->sh_addr;
    uint64_t offset = header->sh_offset + (start - header->sh_addr);
    uint64_t size = section_end(members[batch.end - 1]) - start;
    const Section *first = members[batch.first];
    if (first->size == size && !first->bytes && !first->object) {
        if (first->pool)
            write_pool(link, first->pool);
        else
            close_stretch(link, image_stretch(link, offset, size));
        return;
    }
    if (first->size == size && first->bytes && batch.end == batch.first + 1 &&
        (first->relocation_count == 0 || link->options->relocatable)) {
        write_stretch(link, offset, (Str){first->bytes, size});
        return;
    }
    ArenaMark mark = arena_mark(arena);
    Stretch stretch = open_stretch(link, arena, offset, size);
    char *end = stretch.bytes;
    for (uint32_t i = batch.first; i < batch.end; i++) {
        char *out = stretch.bytes + (members[i]->address - start);
        look_ahead(members + i, batch.end - i);
        if (out != end && header->sh_flags & SHF_EXECINSTR)
            link->target->fill_code(end, (size_t)(out - end));
        write_section(link, arena, members[i], out);
        end = out + members[i]->size;
    }
    close_stretch(link, stretch);
    arena_rewind(arena, mark);
}

static bool has_own_writer(const Link *link, const OutputSection *output) {
    const Tables *tables = &link->tables;
    const Section *kept = output->described ? output->described->relocations : NULL;
    return (kept && output == kept->output) ||
           (tables->symbols &&
            (output == tables->symbols->output || output == tables->symbol_names->output));
}

void write_output(Link *link) {
    start_file(link);
    write_kept_relocations(link);
    size_t runs = link->tables.symbols ? run_count(link) : 0;
    for_each(link, FIRST_OBJECT_TASK + (size_t)link->objects.count + runs, write_table);
    for (uint32_t i = 0; i < link->outputs.count; i++) {
        const OutputSection *output = link->outputs.items[i];
        if (output->is_listed && output->header.sh_type != SHT_NOBITS &&
            !has_own_writer(link, output))
            cut_batches(link, output);
    }
    for_each(link, link->batches.count, write_batch);
    if (link->options->compression != COMPRESSION_NONE) {
        compress_debug_sections(link);
        write_headers(link);
    }
    write_build_id(link);
    finish_file(link);
}
