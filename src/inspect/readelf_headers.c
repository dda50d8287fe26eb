// readelf's file header, section headers, groups and program headers.
#include "inspect/readelf_part.h"

enum { SECTION_MBIND = 0x01000000, SECTION_TYPE_WIDTH = 15, SECTION_NAME_WIDTH = 17 };

static const NamedValue systems[] = {
    {ELFOSABI_SYSV, "UNIX - System V"},   {ELFOSABI_HPUX, "UNIX - HP-UX"},
    {ELFOSABI_NETBSD, "UNIX - NetBSD"},   {ELFOSABI_GNU, "UNIX - GNU"},
    {ELFOSABI_SOLARIS, "UNIX - Solaris"}, {ELFOSABI_FREEBSD, "UNIX - FreeBSD"},
    {ELFOSABI_OPENBSD, "UNIX - OpenBSD"}, {0},
};

static const NamedValue file_types[] = {
    {ET_NONE, "NONE (None)"},
    {ET_REL, "REL (Relocatable file)"},
    {ET_EXEC, "EXEC (Executable file)"},
    {ET_DYN, "DYN (Shared object file)"},
    {ET_CORE, "CORE (Core file)"},
    {0},
};

// Those that Kiln knows only by name.
static const NamedValue other_machines[] = {
    {EM_NONE, "None"}, {EM_RISCV, "RISC-V"}, {EM_PPC64, "PowerPC64"}, {EM_BPF, "Linux BPF"}, {0},
};

static const NamedValue section_types[] = {
    {SHT_NULL, "NULL"},
    NAMED(SHT_, PROGBITS),
    NAMED(SHT_, SYMTAB),
    NAMED(SHT_, STRTAB),
    NAMED(SHT_, RELA),
    NAMED(SHT_, HASH),
    NAMED(SHT_, DYNAMIC),
    NAMED(SHT_, NOTE),
    NAMED(SHT_, NOBITS),
    NAMED(SHT_, REL),
    NAMED(SHT_, SHLIB),
    NAMED(SHT_, DYNSYM),
    NAMED(SHT_, INIT_ARRAY),
    NAMED(SHT_, FINI_ARRAY),
    NAMED(SHT_, PREINIT_ARRAY),
    NAMED(SHT_, GROUP),
    NAMED(SHT_, RELR),
    NAMED(SHT_, GNU_HASH),
    NAMED(SHT_, GNU_ATTRIBUTES),
    NAMED(SHT_, GNU_LIBLIST),
    {SHT_SYMTAB_SHNDX, "SYMTAB SECTION INDICES"},
    {SHT_GNU_verdef, "VERDEF"},
    {SHT_GNU_verneed, "VERNEED"},
    {SHT_GNU_versym, "VERSYM"},
    {0},
};

static const NamedValue section_flags[] = {
    {SHF_WRITE, "W"},      {SHF_ALLOC, "A"},
    {SHF_EXECINSTR, "X"},  {SHF_MERGE, "M"},
    {SHF_STRINGS, "S"},    {SHF_INFO_LINK, "I"},
    {SHF_LINK_ORDER, "L"}, {SHF_OS_NONCONFORMING, "O"},
    {SHF_GROUP, "G"},      {SHF_TLS, "T"},
    {SHF_COMPRESSED, "C"}, {SHF_EXCLUDE, "E"},
    {SECTION_MBIND, "D"},  {0},
};

static const NamedValue segment_types[] = {
    {PT_NULL, "NULL"},
    NAMED(PT_, LOAD),
    NAMED(PT_, DYNAMIC),
    NAMED(PT_, INTERP),
    NAMED(PT_, NOTE),
    NAMED(PT_, SHLIB),
    NAMED(PT_, PHDR),
    NAMED(PT_, TLS),
    NAMED(PT_, GNU_EH_FRAME),
    NAMED(PT_, GNU_STACK),
    NAMED(PT_, GNU_RELRO),
    NAMED(PT_, GNU_PROPERTY),
    {PT_GNU_PROPERTY + 1, "GNU_SFRAME"},
    {0},
};

static const char *name_or_number(const Display *display, const NamedValue *table, unsigned value,
                                  const char *format) {
    const char *name = name_of_value(table, value);
    return name ? name : arena_format(display->arena, format, value);
}

// Sections and segments set aside the same ranges of types.
static const char *type_name(const Display *display, const NamedValue *table, const NamedValue *own,
                             uint32_t type, const char *unknown) {
    table = name_of_value(own, type) ? own : table;
    if (name_of_value(table, type) || type < SHT_LOOS)
        return name_or_number(display, table, type, unknown);
    const char *range = type >= SHT_LOUSER ? "LOUSER" : type >= SHT_LOPROC ? "LOPROC" : "LOOS";
    uint32_t start = type >= SHT_LOUSER ? SHT_LOUSER : type >= SHT_LOPROC ? SHT_LOPROC : SHT_LOOS;
    return arena_format(display->arena, "%s+%#x", range, type - start);
}

static const char *file_type_name(const Display *display) {
    unsigned type = display->file->header->e_type;
    ElfDynamic dynamic = type == ET_DYN ? elf_dynamic(display->file) : (ElfDynamic){0};
    if (elf_dynamic_value(&dynamic, DT_FLAGS_1) & DF_1_PIE)
        return "DYN (Position-Independent Executable file)";
    return name_or_number(display, file_types, type, "<unknown>: %x");
}

static PRINTF_LIKE(3) void put_field(const Display *display, const char *label, const char *format,
                                     ...) {
    va_list arguments;
    va_start(arguments, format);
    buffer_format(display->out, "  %-35s%s\n", label,
                  arena_vformat(display->arena, format, arguments));
    va_end(arguments);
}

// A number too large for the header is followed by the true one.
static void put_count(const Display *display, const char *label, uint32_t stated, uint32_t actual) {
    if (stated == actual)
        put_field(display, label, "%u", stated);
    else
        put_field(display, label, "%u (%u)", stated, actual);
}

void display_header(const Display *display) {
    const ElfFile *file = display->file;
    const ElfHeader *header = file->header;
    const unsigned char *identity = header->e_ident;
    buffer_text(display->out, "ELF Header:\n  Magic:   ");
    for (unsigned i = 0; i < EI_NIDENT; i++)
        buffer_format(display->out, "%02x ", identity[i]);
    buffer_byte(display->out, '\n');
    put_field(display, "Class:", "ELF64");
    put_field(display, "Data:", "2's complement, little endian");
    put_field(display, "Version:", "%u%s", identity[EI_VERSION],
              identity[EI_VERSION] == EV_CURRENT ? " (current)"
              : identity[EI_VERSION]             ? " <unknown>"
                                                 : "");
    put_field(display, "OS/ABI:", "%s",
              name_or_number(display, systems, identity[EI_OSABI], "<unknown: %x>"));
    put_field(display, "ABI Version:", "%u", identity[EI_ABIVERSION]);
    put_field(display, "Type:", "%s", file_type_name(display));
    put_field(display, "Machine:", "%s",
              display->processor->title
                  ? display->processor->title
                  : name_or_number(display, other_machines, header->e_machine, "<unknown>: 0x%x"));
    put_field(display, "Version:", "0x%x", header->e_version);
    put_field(display, "Entry point address:", "0x%" PRIx64, header->e_entry);
    put_field(display, "Start of program headers:", "%" PRId64 " (bytes into file)",
              header->e_phoff);
    put_field(display, "Start of section headers:", "%" PRId64 " (bytes into file)",
              header->e_shoff);
    put_field(display, "Flags:", "0x%x", header->e_flags);
    put_field(display, "Size of this header:", "%u (bytes)", header->e_ehsize);
    put_field(display, "Size of program headers:", "%u (bytes)", header->e_phentsize);
    put_count(display, "Number of program headers:", header->e_phnum, elf_segments(file).count);
    put_field(display, "Size of section headers:", "%u (bytes)", header->e_shentsize);
    put_count(display, "Number of section headers:", header->e_shnum, file->section_count);
    bool is_extended = header->e_shstrndx == SHN_XINDEX && file->section_count != 0;
    put_count(display, "Section header string table index:", header->e_shstrndx,
              is_extended ? file->sections->sh_link : header->e_shstrndx);
}

static bool can_retain(const ElfFile *file) {
    unsigned system = file->header->e_ident[EI_OSABI];
    return system == ELFOSABI_GNU || system == ELFOSABI_FREEBSD;
}

static const char *section_flag_letters(const Display *display, uint64_t flags) {
    Buffer letters = {.arena = display->arena};
    while (flags != 0) {
        uint64_t bit = flags & -flags;
        const char *letter = name_of_value(section_flags, bit);
        if (bit == SHF_GNU_RETAIN && can_retain(display->file))
            letter = "R";
        else if (bit == display->processor->link->large_section_flag)
            letter = "l";
        // One letter stands for all the unknown bits of a range.
        uint64_t range = letter               ? bit
                         : bit & SHF_MASKOS   ? SHF_MASKOS
                         : bit & SHF_MASKPROC ? SHF_MASKPROC
                                              : bit;
        buffer_text(&letters, letter                  ? letter
                              : range == SHF_MASKOS   ? "o"
                              : range == SHF_MASKPROC ? "p"
                                                      : "x");
        flags &= ~range;
    }
    return buffer_terminate(&letters);
}

static void put_section(const Display *display, uint32_t index) {
    const ElfFile *file = display->file;
    const ElfSection *section = &file->sections[index];
    Buffer *out = display->out;
    const char *type = type_name(display, section_types, display->processor->section_types,
                                 section->sh_type, "%08x: <unknown>");
    const char *flags = section_flag_letters(display, section->sh_flags);
    put_column(out, "  [", index, 10, 2);
    buffer_text(out, "] ");
    display_name(display, elf_section_name(file, section), -SECTION_NAME_WIDTH);
    bool is_wide = display->is_wide;
    size_t length = is_wide ? strlen(type) : strnlen(type, SECTION_TYPE_WIDTH);
    buffer_byte(out, ' ');
    buffer_append(out, type, length);
    buffer_fill(out, ' ', SECTION_TYPE_WIDTH - MIN(length, SECTION_TYPE_WIDTH));
    put_column(out, is_wide ? " " : "  ", section->sh_addr, 16, 16);
    put_column(out, is_wide ? " " : "  ", section->sh_offset, 16, is_wide ? 6 : 8);
    put_column(out, is_wide ? " " : "\n       ", section->sh_size, 16, is_wide ? 6 : 16);
    put_column(out, is_wide ? " " : "  ", section->sh_entsize, 16, is_wide ? 2 : 16);
    buffer_fill(out, ' ', 4 - strnlen(flags, 3));
    buffer_text(out, flags);
    put_column(out, is_wide ? " " : "      ", section->sh_link, 10, 2);
    put_column(out, is_wide ? " " : "   ", section->sh_info, 10, 3);
    put_column(out, is_wide ? " " : "     ", section->sh_addralign, 10, is_wide ? 2 : 0);
    buffer_byte(out, '\n');
    inspection_drain(display->inspection);
}

static void put_table_place(const Display *display, uint32_t count, const char *kind,
                            const char *offset) {
    buffer_format(display->out, "There %s %u %s header%s, starting at offset %s\n",
                  count == 1 ? "is" : "are", count, kind, count == 1 ? "" : "s", offset);
}

void display_sections(const Display *display) {
    const ElfFile *file = display->file;
    Buffer *out = display->out;
    if (file->section_count == 0) {
        buffer_text(out, "\nThere are no sections in this file.\n");
        return;
    }
    if (!(display->options->flags & READELF_HEADER))
        put_table_place(display, file->section_count, "section",
                        arena_format(display->arena, "%#" PRIx64 ":", file->header->e_shoff));
    buffer_text(out, file->section_count == 1 ? "\nSection Header:\n" : "\nSection Headers:\n");
    buffer_text(out, display->is_wide
                         ? "  [Nr] Name              Type            Address          Off    Size  "
                           " ES Flg Lk Inf Al\n"
                         : "  [Nr] Name              Type             Address           Offset\n"
                           "       Size              EntSize          Flags  Link  Info  Align\n");
    for (uint32_t i = 0; i < file->section_count; i++)
        put_section(display, i);
    buffer_format(out,
                  "Key to Flags:\n"
                  "  W (write), A (alloc), X (execute), M (merge), S (strings), I (info),\n"
                  "  L (link order), O (extra OS processing required), G (group), T (TLS),\n"
                  "  C (compressed), x (unknown), o (OS specific), E (exclude),\n"
                  "  %sD (mbind), %sp (processor specific)\n",
                  can_retain(file) ? "R (retain), " : "",
                  display->processor->link->large_section_flag ? "l (large), " : "");
}

static void put_group(const Display *display, uint32_t index, const ElfSymbols *symbols) {
    const ElfFile *file = display->file;
    const ElfSection *section = &file->sections[index];
    uint32_t count;
    const ElfWord *words = elf_records(file, section, sizeof *words, &count);
    if (count == 0)
        elf_fail_damaged(file, "a group is malformed");
    const char *signature = elf_group_signature(file, symbols, section);
    buffer_format(display->out,
                  "\n%sgroup section [%5u] `%s' [%s] contains %u sections:\n   [Index]    Name\n",
                  words[0] & GRP_COMDAT ? "COMDAT " : "", index, elf_section_name(file, section),
                  signature, count - 1);
    for (uint32_t i = 1; i < count; i++) {
        buffer_format(display->out, "   [%5u]   %s\n", words[i],
                      display_section_name(display, elf_section(file, words[i])));
        inspection_drain(display->inspection);
    }
}

void display_groups(const Display *display) {
    const ElfFile *file = display->file;
    if (!elf_find_section(file, SHT_GROUP)) {
        buffer_text(display->out, "\nThere are no section groups in this file.\n");
        return;
    }
    ElfSymbols symbols = elf_symbols(file, SHT_SYMTAB);
    for (uint32_t i = 1; i < file->section_count; i++) {
        if (file->sections[i].sh_type == SHT_GROUP)
            put_group(display, i, &symbols);
    }
}

static void put_segment(const Display *display, const ElfSegment *segment) {
    uint32_t flags = segment->p_flags;
    buffer_format(display->out,
                  display->is_wide ? "  %-14.14s 0x%06" PRIx64 " 0x%016" PRIx64 " 0x%016" PRIx64
                                     " 0x%06" PRIx64 " 0x%06" PRIx64 " %c%c%c %#" PRIx64 "\n"
                                   : "  %-14.14s 0x%016" PRIx64 " 0x%016" PRIx64 " 0x%016" PRIx64
                                     "\n                 0x%016" PRIx64 " 0x%016" PRIx64
                                     "  %c%c%c    0x%" PRIx64 "\n",
                  type_name(display, segment_types, display->processor->segment_types,
                            segment->p_type, "<unknown>: %x"),
                  segment->p_offset, segment->p_vaddr, segment->p_paddr, segment->p_filesz,
                  segment->p_memsz, flags & PF_R ? 'R' : ' ', flags & PF_W ? 'W' : ' ',
                  flags & PF_X ? 'E' : ' ', segment->p_align);
    if (segment->p_type == PT_INTERP && segment->p_filesz != 0)
        buffer_format(display->out, "      [Requesting program interpreter: %.*s]\n",
                      STR_ARGS(elf_segment_bytes(display->file, segment)));
}

static void put_mapping(const Display *display, ElfSegments segments) {
    const ElfFile *file = display->file;
    buffer_text(display->out, "\n Section to Segment mapping:\n  Segment Sections...\n");
    for (uint32_t i = 0; i < segments.count; i++) {
        buffer_format(display->out, "   %02u     ", i);
        for (uint32_t j = 1; j < file->section_count; j++) {
            if (elf_segment_holds(&segments.items[i], &file->sections[j]))
                buffer_format(display->out, "%s ",
                              display_section_name(display, &file->sections[j]));
        }
        buffer_byte(display->out, '\n');
        inspection_drain(display->inspection);
    }
}

void display_segments(const Display *display) {
    const ElfFile *file = display->file;
    ElfSegments segments = elf_segments(file);
    Buffer *out = display->out;
    if (segments.count == 0) {
        buffer_text(out, "\nThere are no program headers in this file.\n");
        return;
    }
    if (!(display->options->flags & READELF_HEADER)) {
        buffer_format(out, "\nElf file type is %s\nEntry point 0x%" PRIx64 "\n",
                      file_type_name(display), file->header->e_entry);
        put_table_place(display, segments.count, "program",
                        arena_format(display->arena, "%" PRIu64, file->header->e_phoff));
    }
    buffer_text(out, "\nProgram Headers:\n");
    buffer_text(out,
                display->is_wide
                    ? "  Type           Offset   VirtAddr           PhysAddr           FileSiz  "
                      "MemSiz   Flg Align\n"
                    : "  Type           Offset             VirtAddr           PhysAddr\n"
                      "                 FileSiz            MemSiz              Flags  Align\n");
    for (uint32_t i = 0; i < segments.count; i++)
        put_segment(display, &segments.items[i]);
    if (file->section_count != 0)
        put_mapping(display, segments);
}
