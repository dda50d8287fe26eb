// Plain bytes as a format: any file made into an object, and a program made into an image of
// memory.
#include "inspect/edit_model.h"
#include "obj/binary_name.h"
#include "obj/elf_header.h"

#include <inttypes.h>

// Sections that lie further apart than this are meant for different memories.
#define MOST_GAP_BYTES ((uint64_t)1 << 30)

static void add_symbol(Edit *edit, const char *suffix, uint32_t section, uint64_t value) {
    char *name = binary_symbol_name(edit->arena, edit->file.name, suffix);
    Elf64_Sym record = {.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_NOTYPE),
                        .st_shndx = section ? (uint16_t)section : SHN_ABS,
                        .st_value = value};
    PUSH(edit->arena, &edit->symbols, (EditSymbol){name, record, .section = section});
}

void edit_read_binary(Edit *edit, Str bytes) {
    edit->header = elf_file_header(ET_REL, edit->options->machine, false);
    PUSH(edit->arena, &edit->sections, (EditSection){.name = ""});
    edit_add_section(edit, ".data", SHT_PROGBITS, bytes)->header.sh_flags = SHF_ALLOC | SHF_WRITE;
    // Without this, GNU ld gives the whole program an executable stack.
    bool is_marked = false;
    for (uint32_t i = 0; i < edit->options->added.count; i++)
        is_marked |= strcmp(edit->options->added.items[i].name, ".note.GNU-stack") == 0;
    if (!is_marked)
        edit_add_section(edit, ".note.GNU-stack", SHT_PROGBITS, STR(""));
    PUSH(edit->arena, &edit->symbols, (EditSymbol){.name = ""});
    add_symbol(edit, "start", 1, 0);
    add_symbol(edit, "end", 1, bytes.length);
    add_symbol(edit, "size", 0, bytes.length);
}

static bool is_loaded(const EditSection *section) {
    return !section->is_removed && !section->is_not_loaded && section->header.sh_size != 0 &&
           section->header.sh_flags & SHF_ALLOC && section->header.sh_type != SHT_NOBITS;
}

Str edit_write_binary(const Edit *edit) {
    const EditSection *sections = edit->sections.items, *end = sections + edit->sections.count;
    uint64_t low = UINT64_MAX, high = edit->options->pad_to, filled = 0;
    for (const EditSection *section = sections; section < end; section++) {
        if (!is_loaded(section))
            continue;
        if (section->header.sh_size > UINT64_MAX - section->load_address)
            elf_fail_damaged(&edit->file, "a section goes past the last address");
        low = MIN(low, section->load_address);
        high = MAX(high, section->load_address + section->header.sh_size);
        filled += section->contents.length;
    }
    if (low == UINT64_MAX)
        return STR("");
    if (high - low > filled + MOST_GAP_BYTES)
        fail("%s: the image from %#" PRIx64 " to %#" PRIx64
             " would have more than 1 GB of gaps; choose its sections with -j or -R",
             edit->file.name, low, high);
    char *image = heap_take(edit->arena->heap, high - low, 64);
    if (edit->options->gap_fill)
        memset(image, edit->options->gap_fill, high - low);
    for (const EditSection *section = sections; section < end; section++) {
        if (!is_loaded(section))
            continue;
        char *place = mempcpy(image + (section->load_address - low), section->contents.text,
                              section->contents.length);
        memset(place, 0, section->header.sh_size - section->contents.length);
    }
    return (Str){image, high - low};
}
