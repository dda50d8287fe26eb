// Putting the output together in memory and writing it. No two of the tasks touch the same bytes.
#include "link/passes.h"

#include <stdlib.h>
#include <xxhash.h>

enum { HASHED_BLOCK = 1 << 20 };

typedef struct {
    Elf64_Nhdr header;
    char owner[sizeof ELF_NOTE_GNU];
} GnuNote;

void make_build_id(Link *link) {
    const LinkOptions *options = link->options;
    size_t size = options->hashed_build_id ? sizeof(XXH128_canonical_t) : options->build_id.length;
    if (size == 0)
        return;
    Buffer bytes = {.arena = link->arena};
    GnuNote note = {{sizeof note.owner, (uint32_t)size, NT_GNU_BUILD_ID}, ELF_NOTE_GNU};
    buffer_append(&bytes, &note, sizeof note);
    buffer_str(&bytes, options->build_id);
    buffer_fill(&bytes, 0, align_up(size, 4) - options->build_id.length);
    link->tables.build_id =
        make_section(link, ".note.gnu.build-id", SHT_NOTE, SHF_ALLOC, 4, bytes.length);
    link->tables.build_id->bytes = bytes.bytes;
}

static void hash_block(Link *link, size_t index, Arena *arena) {
    (void)arena;
    size_t start = index * HASHED_BLOCK;
    XXH128_canonicalFromHash(
        (XXH128_canonical_t *)link->block_hashes + index,
        XXH3_128bits(link->image + start, MIN(HASHED_BLOCK, link->file_size - start)));
}

// The id is the hash of the hashes of the file's blocks, taken while it is itself zero.
static void write_build_id(Link *link) {
    size_t count = (link->file_size + HASHED_BLOCK - 1) / HASHED_BLOCK;
    size_t size = count * sizeof(XXH128_canonical_t);
    link->block_hashes = arena_allocate(link->arena, size);
    for_each(link, count, hash_block);
    char *id = section_image(link, link->tables.build_id) + sizeof(GnuNote);
    XXH128_canonicalFromHash((XXH128_canonical_t *)id, XXH3_128bits(link->block_hashes, size));
}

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
    link_warning(link, "cannot find entry symbol %s; defaulting to %#llx", entry->name,
                 (unsigned long long)link->entry_address);
}

static void write_headers(Link *link) {
    Elf64_Ehdr *header = (Elf64_Ehdr *)link->image;
    *header = (Elf64_Ehdr){
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT,
                    link->has_gnu_symbols ? ELFOSABI_GNU : ELFOSABI_NONE},
        .e_type = link->is_pic ? ET_DYN : ET_EXEC,
        .e_machine = link->target->machine,
        .e_version = EV_CURRENT,
        .e_entry = link->entry_address,
        .e_phoff = sizeof *header,
        .e_shoff = link->section_table_offset,
        .e_ehsize = sizeof *header,
        .e_phentsize = sizeof(Elf64_Phdr),
        .e_phnum = (uint16_t)link->segments.count,
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = (uint16_t)link->section_count,
        .e_shstrndx = (uint16_t)link->tables.section_names->output->index,
    };
    memcpy(header + 1, link->segments.items, link->segments.count * sizeof(Elf64_Phdr));
    Elf64_Shdr *table = (Elf64_Shdr *)(link->image + link->section_table_offset);
    for (uint32_t i = 0; i < link->outputs.count; i++) {
        const OutputSection *output = link->outputs.items[i];
        if (!output->is_listed)
            continue;
        table[output->index] = output->header;
        table[output->index].sh_link = output->linked ? output->linked->output->index : 0;
    }
}

// Writes what no object provides: the linker's ready-made sections, and the gaps in code, which
// .init and .fini run through.
static void write_between_objects(Link *link, const OutputSection *output) {
    uint64_t end = output->header.sh_addr;
    for (uint32_t i = 0; i < output->members.count; i++) {
        const Section *section = output->members.items[i];
        if (output->header.sh_flags & SHF_EXECINSTR && section->address != end)
            memset(section_image(link, section) - (section->address - end),
                   link->target->code_filler, section->address - end);
        if (!section->object && section->bytes)
            memcpy(section_image(link, section), section->bytes, section->size);
        end = section->address + section->size;
    }
}

static void write_own_parts(Link *link) {
    write_headers(link);
    for (uint32_t i = 0; i < link->outputs.count; i++)
        write_between_objects(link, link->outputs.items[i]);
    write_got_and_plt(link);
    write_frame_header(link);
    if (link->is_dynamic) {
        write_dynamic_symbols(link);
        write_dynamic_section(link);
    }
}

static void write_object(Link *link, const Object *object, Arena *arena) {
    for (uint32_t i = 0; i < object->file.section_count; i++) {
        const Section *section = object->sections[i];
        if (!section || !section->is_live || section->is_merged || !section->bytes ||
            section->size == 0)
            continue;
        char *out = memcpy(section_image(link, section), section->bytes, section->size);
        relocate_section(link, arena, section, out);
    }
    write_dynamic_relocations(link, &object->dynamic);
}

// The tasks that may be long come first, and the many small ones fill the gaps.
static void write_part(Link *link, size_t index, Arena *arena) {
    if (index-- == 0)
        write_own_parts(link);
    else if (index < link->pools.count)
        write_pool(link, link->pools.items[index]);
    else if ((index -= link->pools.count) < link->objects.count)
        write_object(link, link->objects.items[index], arena);
    else
        write_symbol_run(link, symbol_run(link, index - link->objects.count));
}

void write_output(Link *link) {
    link->image = heap_take(link->arena->heap, link->file_size, PAGE_BYTES);
    size_t runs = link->tables.symbols ? run_count(link) : 0;
    for_each(link, 1 + (size_t)link->pools.count + link->objects.count + runs, write_part);
    if (link->options->hashed_build_id)
        write_build_id(link);
    file_write(link->arena, link->options->output, OUTPUT_EXECUTABLE,
               (Str){link->image, link->file_size});
}
