// What objdump shows of headers: the file's, the segments', the dynamic section's, the sections'.
#include "inspect/objdump_file.h"
#include "inspect/readelf.h"
#include "inspect/section_kind.h"

#include <inttypes.h>

// GNU's tools describe files and sections by flags of their own, which are worked out here.
typedef struct {
    bool holds;
    const char *name;
    unsigned bit;
} Property;

static void put_properties(Buffer *out, const Property *properties, size_t count) {
    const char *joint = "";
    for (size_t i = 0; i < count; i++) {
        if (properties[i].holds) {
            buffer_text(out, joint);
            buffer_text(out, properties[i].name);
            joint = ", ";
        }
    }
    buffer_byte(out, '\n');
}

void dump_file_header(const Dump *dump) {
    const ElfFile *file = dump->file;
    bool has_relocations = false;
    for (uint32_t i = 1; i < file->section_count; i++)
        has_relocations |=
            file->sections[i].sh_type == SHT_RELA && !section_is_listed(file, &file->sections[i]);
    const Property properties[] = {
        {has_relocations, "HAS_RELOC", 0x1},
        {file->header->e_type == ET_EXEC, "EXEC_P", 0x2},
        {elf_find_section(file, SHT_SYMTAB) || elf_find_section(file, SHT_DYNSYM), "HAS_SYMS",
         0x10},
        {file->header->e_type == ET_DYN, "DYNAMIC", 0x40},
        {file->header->e_phnum != 0, "D_PAGED", 0x100},
    };
    unsigned flags = 0;
    for (size_t i = 0; i < COUNT_OF(properties); i++)
        flags |= properties[i].holds ? properties[i].bit : 0;
    buffer_format(dump->out, "architecture: %s, flags 0x%08x:\n",
                  dump->processor->link->architecture, flags);
    put_properties(dump->out, properties, COUNT_OF(properties));
    buffer_format(dump->out, "start address 0x%016" PRIx64 "\n", file->header->e_entry);
}

static int alignment_power(uint64_t alignment) {
    return alignment > 1 ? 64 - __builtin_clzll(alignment - 1) : 0;
}

static const char *segment_name(const Dump *dump, uint32_t type) {
    static const char *const standard[] = {"NULL", "LOAD",  "DYNAMIC", "INTERP",
                                           "NOTE", "SHLIB", "PHDR",    "TLS"};
    static const char *const gnu[] = {"EH_FRAME", "STACK", "RELRO"};
    return type < COUNT_OF(standard)                ? standard[type]
           : type - PT_GNU_EH_FRAME < COUNT_OF(gnu) ? gnu[type - PT_GNU_EH_FRAME]
                                                    : arena_format(dump->arena, "0x%x", type);
}

static void put_segments(const Dump *dump) {
    ElfSegments segments = elf_segments(dump->file);
    buffer_text(dump->out, segments.count ? "\nProgram Header:\n" : "");
    for (const ElfSegment *segment = segments.items; segments.count--; segment++) {
        buffer_format(dump->out,
                      "%8s off    0x%016" PRIx64 " vaddr 0x%016" PRIx64 " paddr 0x%016" PRIx64
                      " align 2**%d\n         filesz 0x%016" PRIx64 " memsz 0x%016" PRIx64
                      " flags %c%c%c\n",
                      segment_name(dump, segment->p_type), segment->p_offset, segment->p_vaddr,
                      segment->p_paddr, alignment_power(segment->p_align), segment->p_filesz,
                      segment->p_memsz, segment->p_flags & PF_R ? 'r' : '-',
                      segment->p_flags & PF_W ? 'w' : '-', segment->p_flags & PF_X ? 'x' : '-');
    }
}

static void put_dynamic_section(const Dump *dump) {
    if (!elf_find_section(dump->file, SHT_DYNAMIC))
        return;
    ElfDynamic dynamic = elf_dynamic(dump->file);
    buffer_text(dump->out, "\nDynamic Section:\n");
    for (uint32_t i = 0; i < dynamic.count && dynamic.items[i].d_tag != DT_NULL; i++) {
        uint64_t value = dynamic.items[i].d_un.d_val;
        bool is_string;
        const char *name = dynamic_tag_name(dynamic.items[i].d_tag, &is_string);
        buffer_format(dump->out, "  %-20s ",
                      name ? name : arena_format(dump->arena, "%#" PRIx64, dynamic.items[i].d_tag));
        if (is_string)
            buffer_format(dump->out, "%s\n", elf_string(dump->file, dynamic.strings, value));
        else
            buffer_format(dump->out, "0x%016" PRIx64 "\n", value);
    }
}

static void put_version(Buffer *out, const ElfVersion *version) {
    uint32_t hash = elf_sysv_hash(str_from(version->name));
    if (version->library && version->position == 0)
        buffer_format(out, "  required from %s:\n", version->library);
    if (version->library)
        buffer_format(out, "    0x%08x 0x%02x %02d %s\n", hash, version->flags, version->index,
                      version->name);
    else if (version->position == 0)
        buffer_format(out, "%d 0x%02x 0x%08x %s\n", version->index, version->flags, hash,
                      version->name);
    else
        buffer_format(out, "%s%s %s", version->position == 1 ? "\t" : "", version->name,
                      version->position + 1 == version->name_count ? "\n" : "");
}

static void put_versions(const Dump *dump, uint32_t type, const char *title) {
    const ElfSection *section = elf_find_section(dump->file, type);
    if (!section)
        return;
    ElfVersionList versions = elf_version_list(dump->arena, dump->file, section);
    buffer_text(dump->out, title);
    for (uint32_t i = 0; i < versions.count; i++)
        put_version(dump->out, &versions.items[i]);
}

void dump_private_headers(const Dump *dump) {
    put_segments(dump);
    put_dynamic_section(dump);
    put_versions(dump, SHT_GNU_verdef, "\nVersion definitions:\n");
    put_versions(dump, SHT_GNU_verneed, "\nVersion References:\n");
    uint32_t flags = dump->file->header->e_flags;
    if (dump->processor->shows_header_flags)
        buffer_format(dump->out, "private flags = 0x%x:%s\n", flags,
                      flags ? " <Unrecognised flag bits set>" : "");
}

static bool starts_with(const char *name, const char *prefix) {
    return strncmp(name, prefix, strlen(prefix)) == 0;
}

static void put_section_flags(const Dump *dump, uint32_t index) {
    const ElfSection *section = &dump->file->sections[index];
    const char *name = elf_section_name(dump->file, section);
    uint64_t flags = section->sh_flags;
    bool has_contents = section->sh_type != SHT_NOBITS, is_allocated = flags & SHF_ALLOC;
    bool is_dwarf = !is_allocated && (starts_with(name, ".debug") || starts_with(name, ".zdebug") ||
                                      starts_with(name, ".gnu.debuglto_.debug_"));
    bool is_gnu_note = !is_allocated && (starts_with(name, ".note.gnu") ||
                                         starts_with(name, ".gnu.build.attributes"));
    bool is_group = section->sh_type == SHT_GROUP;
    const Property properties[] = {
        {has_contents, "CONTENTS", 0},
        {is_allocated, "ALLOC", 0},
        {is_allocated && has_contents, "LOAD", 0},
        {dump->relocation_tables[index] != NULL, "RELOC", 0},
        {!(flags & SHF_WRITE), "READONLY", 0},
        {flags & SHF_EXECINSTR, "CODE", 0},
        {is_allocated && has_contents && !(flags & SHF_EXECINSTR), "DATA", 0},
        {!is_allocated && is_debug_name(name), "DEBUGGING", 0},
        {flags & SHF_EXCLUDE, "EXCLUDE", 0},
        {is_dwarf || is_gnu_note, "OCTETS", 0},
        {flags & SHF_TLS, "THREAD_LOCAL", 0},
        {is_group, "GROUP", 0},
        {is_group && section->sh_size >= sizeof(ElfWord) &&
             (*(const ElfWord *)elf_section_bytes(dump->file, section).text & GRP_COMDAT),
         "LINK_ONCE_DISCARD", 0},
    };
    put_properties(dump->out, properties, COUNT_OF(properties));
}

void dump_section_headers(const Dump *dump) {
    const ElfFile *file = dump->file;
    bool is_wide = dump_wants(dump, DUMP_WIDE);
    int width = 13;
    for (uint32_t i = 1; is_wide && i < file->section_count; i++) {
        if (dump_selects(dump, &file->sections[i]))
            width = MAX(width, (int)strlen(elf_section_name(file, &file->sections[i])));
    }
    buffer_format(
        dump->out,
        "Sections:\nIdx %-*s Size      VMA               LMA               File off  Algn%s\n",
        width, "Name", is_wide ? "  Flags" : "");
    for (uint32_t i = 1, number = 0; i < file->section_count; i++) {
        const ElfSection *section = &file->sections[i];
        number += section_is_listed(file, section);
        if (!dump_selects(dump, section))
            continue;
        put_number(dump->out, number - 1, 10, 3, ' ');
        buffer_byte(dump->out, ' ');
        put_padded(dump->out, elf_section_name(file, section), (size_t)width);
        put_column(dump->out, " ", section->sh_size, 16, 8);
        put_column(dump->out, "  ", section->sh_addr, 16, 16);
        put_column(dump->out, "  ", elf_load_address(file, section), 16, 16);
        put_column(dump->out, "  ", section->sh_offset, 16, 8);
        put_column(dump->out, "  2**", (uint64_t)alignment_power(section->sh_addralign), 10, 0);
        buffer_text(dump->out, is_wide ? "  " : "\n                  ");
        put_section_flags(dump, i);
        inspection_drain(dump->inspection);
    }
}
