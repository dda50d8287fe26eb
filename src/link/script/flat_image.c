// The output format "binary": memory as it is to be loaded, from the lowest section that has bytes
// to the highest, as a boot sector or a flash chip holds it.
#include "link/script/tree.h"

static bool has_loaded_bytes(const Elf64_Shdr *header) {
    return header->sh_flags & SHF_ALLOC && header->sh_type != SHT_NOBITS && header->sh_size != 0;
}

Str flatten_image(const Link *link) {
    uint64_t start = UINT64_MAX;
    uint64_t last = 0;
    for (uint32_t i = 0; i < link->outputs.count; i++) {
        const Definition *definition = definition_at(link, i);
        if (has_loaded_bytes(&definition->output.header)) {
            start = MIN(start, definition->load);
            last = MAX(last, definition->load + definition->output.header.sh_size - 1);
        }
    }
    if (start > last)
        return STR("");
    uint64_t size = checked_file_size(last - start) + 1;
    char *bytes = heap_take(link->arena->heap, size, PAGE_BYTES);
    for (uint32_t i = 0; i < link->outputs.count; i++) {
        const Definition *definition = definition_at(link, i);
        const Elf64_Shdr *header = &definition->output.header;
        if (has_loaded_bytes(header))
            copy_sparsely(bytes + (definition->load - start),
                          (Str){link->image + header->sh_offset, header->sh_size});
    }
    return (Str){bytes, size};
}
