// Reading what programs and libraries have beyond objects: segments, the dynamic section and notes.
#include "obj/elf_read.h"

typedef Elf64_Nhdr NoteHeader ELF_UNALIGNED;

ElfSegments elf_segments(const ElfFile *file) {
    const ElfHeader *header = file->header;
    uint32_t count = header->e_phnum;
    if (count == PN_XNUM && file->section_count != 0 && file->sections->sh_info != 0)
        count = file->sections->sh_info;
    if (count == 0)
        return (ElfSegments){0};
    if (header->e_phentsize != sizeof(ElfSegment))
        elf_fail_damaged(file, "its program headers have the wrong size");
    size_t size = file->image.length;
    if (header->e_phoff > size || count > (size - header->e_phoff) / sizeof(ElfSegment))
        elf_fail_damaged(file, "it ends inside its program headers");
    return (ElfSegments){(const ElfSegment *)(file->image.text + header->e_phoff), count};
}

const ElfSegment *elf_find_segment(const ElfFile *file, uint32_t type) {
    ElfSegments segments = elf_segments(file);
    for (uint32_t i = 0; i < segments.count; i++) {
        if (segments.items[i].p_type == type)
            return &segments.items[i];
    }
    return NULL;
}

Str elf_segment_bytes(const ElfFile *file, const ElfSegment *segment) {
    size_t size = file->image.length;
    if (segment->p_filesz == 0)
        return STR("");
    if (segment->p_offset > size || segment->p_filesz > size - segment->p_offset)
        elf_fail_damaged(file, "a segment lies past the end of the file");
    return (Str){file->image.text + segment->p_offset, segment->p_filesz};
}

// An empty section at the very end is outside, and so at the start is one in `has_records`.
static bool range_holds(uint64_t start, uint64_t length, uint64_t place, uint64_t size,
                        bool has_records) {
    if (has_records && size == 0 && place == start)
        return false;
    return place >= start && place - start <= length - 1 && place - start + size <= length;
}

bool elf_segment_holds(const ElfSegment *segment, const ElfSection *section) {
    uint32_t type = segment->p_type;
    bool is_in_file = section->sh_type != SHT_NOBITS;
    bool is_in_memory = section->sh_flags & SHF_ALLOC;
    bool is_image = type == PT_LOAD || type == PT_GNU_RELRO;
    if (section->sh_flags & SHF_TLS ? type != PT_TLS && !(is_image && is_in_file)
                                    : type == PT_TLS || type == PT_PHDR)
        return false;
    if (!is_in_memory &&
        (is_image || type == PT_DYNAMIC || type == PT_GNU_EH_FRAME || type == PT_GNU_STACK))
        return false;
    bool has_records = (type == PT_DYNAMIC || type == PT_NOTE) && segment->p_memsz != 0;
    return (!is_in_file || range_holds(segment->p_offset, segment->p_filesz, section->sh_offset,
                                       section->sh_size, has_records)) &&
           (!is_in_memory || range_holds(segment->p_vaddr, segment->p_memsz, section->sh_addr,
                                         section->sh_size, has_records));
}

uint64_t elf_load_address(const ElfFile *file, const ElfSection *section) {
    ElfSegments segments = elf_segments(file);
    for (uint32_t i = 0; i < segments.count; i++) {
        const ElfSegment *segment = &segments.items[i];
        if (segment->p_type == PT_LOAD && elf_segment_holds(segment, section))
            return section->sh_addr - segment->p_vaddr + segment->p_paddr;
    }
    return section->sh_addr;
}

Str elf_bytes_from(const ElfFile *file, uint64_t address) {
    ElfSegments segments = elf_segments(file);
    for (uint32_t i = 0; i < segments.count; i++) {
        const ElfSegment *segment = &segments.items[i];
        uint64_t offset = address - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && offset < segment->p_filesz)
            return (Str){elf_segment_bytes(file, segment).text + offset,
                         segment->p_filesz - offset};
    }
    return STR("");
}

static Str dynamic_strings(const ElfFile *file, uint64_t address, uint64_t size) {
    Str bytes = size ? elf_bytes_from(file, address) : STR("");
    if (bytes.length == 0)
        return (Str){"", 1};
    if (size > bytes.length || bytes.text[size - 1] != '\0')
        elf_fail_damaged(file, "a string table has no end");
    return (Str){bytes.text, size};
}

ElfDynamic elf_dynamic(const ElfFile *file) {
    const ElfSegment *segment = elf_find_segment(file, PT_DYNAMIC);
    Str bytes = segment ? elf_segment_bytes(file, segment) : STR("");
    ElfDynamic dynamic = {.items = (const ElfDynamicEntry *)bytes.text};
    size_t room = MIN(bytes.length / sizeof *dynamic.items, UINT32_MAX);
    while (dynamic.count < room && dynamic.items[dynamic.count++].d_tag != DT_NULL) {
    }
    dynamic.strings = dynamic_strings(file, elf_dynamic_value(&dynamic, DT_STRTAB),
                                      elf_dynamic_value(&dynamic, DT_STRSZ));
    return dynamic;
}

uint64_t elf_dynamic_value(const ElfDynamic *dynamic, int64_t tag) {
    for (uint32_t i = 0; i < dynamic->count; i++) {
        if (dynamic->items[i].d_tag == tag)
            return dynamic->items[i].d_un.d_val;
    }
    return 0;
}

bool elf_next_note(const ElfFile *file, Str *rest, uint64_t alignment, ElfNote *note) {
    if (rest->length == 0)
        return false;
    if (rest->length < sizeof(NoteHeader))
        elf_fail_damaged(file, "a note is cut short");
    const NoteHeader *header = (const NoteHeader *)rest->text;
    alignment = alignment == 8 ? 8 : 4;
    uint64_t start = align_up(sizeof *header + header->n_namesz, alignment);
    if (start + header->n_descsz > rest->length)
        elf_fail_damaged(file, "a note is cut short");
    *note = (ElfNote){{rest->text + sizeof *header, header->n_namesz},
                      header->n_type,
                      {rest->text + start, header->n_descsz}};
    note->owner.length -= str_ends_with(note->owner, STR("\0"));
    size_t used = MIN(align_up(start + header->n_descsz, alignment), rest->length);
    *rest = (Str){rest->text + used, rest->length - used};
    return true;
}
