// The segments of a program or library. What they hold stays at its place in the file and in
// memory, so an edit can only shrink them.
#include "inspect/edit_model.h"

#include <inttypes.h>

// No linker makes more, and each is compared with every section.
enum { MOST_SEGMENTS = 4096 };

static bool lies_within(uint64_t start, uint64_t size, uint64_t outer_start, uint64_t outer_size) {
    return start >= outer_start && start - outer_start <= outer_size &&
           size <= outer_size - (start - outer_start);
}

// Whether the segment held the section in the input.
static bool holds(const Elf64_Phdr *segment, const EditSection *section) {
    return section->original && !section->is_rebuilt && segment->p_type != PT_NULL &&
           (section->original->sh_size != 0 || section->original->sh_flags & SHF_ALLOC) &&
           elf_segment_holds(segment, section->original);
}

void edit_read_segments(Edit *edit) {
    ElfSegments segments = elf_segments(&edit->file);
    if (segments.count > MOST_SEGMENTS)
        fail("%s: more than %d segments", edit->file.name, MOST_SEGMENTS);
    for (uint32_t i = 0; i < segments.count; i++) {
        Elf64_Phdr segment = segments.items[i];
        if (segment.p_filesz != 0)
            elf_segment_bytes(&edit->file, &segment);
        PUSH(edit->arena, &edit->segments, segment);
        for (uint32_t j = 1; j < edit->sections.count; j++)
            edit->sections.items[j].is_pinned |= holds(&segment, &edit->sections.items[j]);
    }
}

static uint64_t size_in_file(Elf64_Shdr header) {
    return header.sh_type == SHT_NOBITS ? 0 : header.sh_size;
}

static bool loses_memory(const EditSection *section) {
    return section->is_removed || section->header.sh_size < section->original->sh_size;
}

// The part of a segment that is still in use, counted from its start.
typedef struct {
    uint64_t start, file_end, memory_end;
    bool has_lost_file, has_lost_memory;
} Remains;

static Remains find_remains(const Edit *edit, const Elf64_Phdr *segment) {
    Remains remains = {.start = UINT64_MAX};
    const Elf64_Ehdr *file = &edit->header;
    uint64_t table_size = edit->segments.count * sizeof *segment;
    if (lies_within(file->e_phoff, table_size, segment->p_offset, segment->p_filesz)) {
        remains.start = 0;
        remains.file_end = remains.memory_end = file->e_phoff + table_size - segment->p_offset;
    }
    for (uint32_t i = 1; i < edit->sections.count; i++) {
        const EditSection *section = &edit->sections.items[i];
        const Elf64_Shdr *header = &section->header;
        if (!holds(segment, section))
            continue;
        remains.has_lost_memory |= loses_memory(section);
        remains.has_lost_file |= size_in_file(*header) < size_in_file(*section->original);
        if (section->is_removed)
            continue;
        uint64_t start = section->original->sh_flags & SHF_ALLOC
                             ? header->sh_addr - segment->p_vaddr
                             : header->sh_offset - segment->p_offset;
        remains.start = MIN(remains.start, start);
        remains.memory_end = MAX(remains.memory_end, start + header->sh_size);
        if (size_in_file(*header) != 0)
            remains.file_end = MAX(remains.file_end, start + header->sh_size);
    }
    return remains;
}

static void fit_segment(const Edit *edit, Elf64_Phdr *segment) {
    Remains remains = find_remains(edit, segment);
    if (remains.has_lost_file || remains.has_lost_memory || edit->shedding == SHED_ALL_BUT_DEBUG)
        segment->p_filesz = MIN(segment->p_filesz, remains.file_end);
    if (!remains.has_lost_memory)
        return;
    if (remains.start == UINT64_MAX) {
        *segment = (Elf64_Phdr){.p_type = PT_NULL};
    } else if (segment->p_type == PT_LOAD || segment->p_type == PT_NOTE) {
        // The bounds of the others, such as the thread-local block, are built into the code.
        segment->p_offset += remains.start;
        segment->p_vaddr += remains.start;
        segment->p_paddr += remains.start;
        segment->p_filesz -= MIN(segment->p_filesz, remains.start);
        segment->p_memsz = remains.memory_end - remains.start;
    }
}

void edit_fit_segments(Edit *edit) {
    for (uint32_t i = 1; i < edit->sections.count; i++) {
        const EditSection *section = &edit->sections.items[i];
        if (section->is_pinned && !section->is_removed &&
            size_in_file(section->header) > size_in_file(*section->original))
            fail("%s: section '%s' is in a segment, and cannot grow beyond its %" PRIu64
                 " bytes in the file",
                 edit->file.name, section->name, size_in_file(*section->original));
    }
    for (uint32_t i = 0; i < edit->segments.count; i++)
        fit_segment(edit, &edit->segments.items[i]);
}
