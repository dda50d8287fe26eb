// --compress-debug-sections. How large a compressed section is can only be known once it has been
// written, so this works on the finished image: it packs anew all that follows the loaded part.
#include "link/passes.h"

static void compress_output(Link *link, size_t index, Arena *arena) {
    const OutputSection *output = link->outputs.items[index];
    const Elf64_Shdr *header = &output->header;
    if (!output->is_listed || header->sh_flags & SHF_ALLOC || header->sh_type == SHT_NOBITS ||
        !str_starts_with(str_from(output->name), STR(".debug")) ||
        (link->tables.build_id && link->tables.build_id->output == output))
        return;
    ElfContents plain = {
        output->name, {link->image + header->sh_offset, header->sh_size}, header->sh_addralign};
    link->compressed[index] = elf_compress(arena, link->options->compression, plain);
}

static uint64_t loaded_end(const Link *link) {
    uint64_t end = headers_size(link);
    for (uint32_t i = 0; i < link->segments.count; i++)
        end = MAX(end, link->segments.items[i].p_offset + link->segments.items[i].p_filesz);
    for (uint32_t i = 0; link->segments.count != 0 && i < link->outputs.count; i++) {
        const Elf64_Shdr *header = &link->outputs.items[i]->header;
        if (header->sh_flags & SHF_ALLOC && header->sh_type != SHT_NOBITS)
            end = MAX(end, header->sh_offset + header->sh_size);
    }
    return MIN(end, link->section_table_offset);
}

typedef struct {
    uint64_t offset;
    Str bytes;
} Part;

// The new image, while it is being planned.
typedef struct {
    Arena *arena;
    Vector(Part) parts;
    uint64_t size;
} Plan;

static uint64_t append_aligned(Plan *file, Str bytes, uint64_t alignment) {
    uint64_t offset = align_up(file->size, alignment);
    PUSH(file->arena, &file->parts, (Part){offset, bytes});
    file->size = offset + bytes.length;
    return offset;
}

static void append_output(Link *link, Plan *file, OutputSection *output, ElfContents packed,
                          Buffer *names) {
    Elf64_Shdr *header = &output->header;
    Str bytes = {link->image + header->sh_offset, header->sh_size};
    if (packed.bytes.text) {
        bytes = packed.bytes;
        header->sh_addralign = packed.alignment;
        if (link->options->compression == COMPRESSION_ZLIB_GNU) {
            header->sh_name = (uint32_t)names->length;
            buffer_append(names, packed.name, strlen(packed.name) + 1);
        } else {
            header->sh_flags |= SHF_COMPRESSED;
        }
    }
    header->sh_offset = append_aligned(file, bytes, header->sh_addralign);
    header->sh_size = bytes.length;
}

void compress_debug_sections(Link *link) {
    link->compressed = NEW_ARRAY(link->arena, ElfContents, link->outputs.count);
    for_each(link, link->outputs.count, compress_output);
    const Section *name_table = link->tables.section_names;
    Buffer names = {.arena = link->arena};
    buffer_append(&names, name_table->bytes, name_table->size);
    Plan file = {.arena = link->arena};
    uint64_t start = loaded_end(link);
    append_aligned(&file, (Str){link->image, start}, 1);
    for (uint32_t i = 0; i < link->outputs.count; i++) {
        OutputSection *output = link->outputs.items[i];
        if (output->is_listed && output->header.sh_type != SHT_NOBITS &&
            output->header.sh_offset >= start && output != name_table->output)
            append_output(link, &file, output, link->compressed[i], &names);
    }
    name_table->output->header.sh_offset = append_aligned(&file, buffer_contents(&names), 1);
    name_table->output->header.sh_size = names.length;
    link->section_table_offset = align_up(file.size, WORD);
    link->file_size = link->section_table_offset + link->section_count * sizeof(Elf64_Shdr);
    link->image = heap_take(link->arena->heap, link->file_size, PAGE_BYTES);
    for (uint32_t i = 0; i < file.parts.count; i++)
        copy_sparsely(link->image + file.parts.items[i].offset, file.parts.items[i].bytes);
}
