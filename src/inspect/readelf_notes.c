// readelf's notes. Those whose owner and type are known are decoded, and the rest shown as bytes.
#include "inspect/readelf_part.h"

static void put_bytes(Buffer *out, Str bytes, const char *after_each) {
    for (size_t i = 0; i < bytes.length; i++) {
        put_hex(out, (uint8_t)bytes.text[i], 2);
        buffer_text(out, after_each);
    }
}

// These take a field off the front of `rest`.

static Str take_bytes(const Display *display, Str *rest, size_t size) {
    if (size > rest->length)
        elf_fail_damaged(display->file, "a note is cut short");
    *rest = (Str){rest->text + size, rest->length - size};
    return (Str){rest->text - size, size};
}

static uint32_t take_word(const Display *display, Str *rest) {
    return *(const ElfWord *)take_bytes(display, rest, sizeof(ElfWord)).text;
}

static uint64_t take_long(const Display *display, Str *rest) {
    return *(const ElfLong *)take_bytes(display, rest, sizeof(ElfLong)).text;
}

static const char *take_string(const Display *display, Str *rest) {
    return take_bytes(display, rest, strnlen(rest->text, rest->length) + 1).text;
}

static void put_abi_tag(const Display *display, Str rest) {
    static const char *const systems[] = {"Linux",  "Hurd",     "Solaris", "FreeBSD",
                                          "NetBSD", "Syllable", "NaCl"};
    uint32_t system = take_word(display, &rest);
    buffer_format(display->out,
                  "    OS: %s, ABI: ", system < COUNT_OF(systems) ? systems[system] : "Unknown");
    for (const char *after = "..\n"; *after; after++)
        buffer_format(display->out, "%u%c", take_word(display, &rest), *after);
}

static void put_build_id(const Display *display, Str contents) {
    buffer_text(display->out, "    Build ID: ");
    put_bytes(display->out, contents, "");
    buffer_byte(display->out, '\n');
}

static void put_linker_version(const Display *display, Str contents) {
    buffer_format(display->out, "    Version: %.*s\n", STR_ARGS(contents));
}

static void put_package(const Display *display, Str contents) {
    buffer_format(display->out, "    Packaging Metadata: %.*s\n", STR_ARGS(contents));
}

static void put_probe(const Display *display, Str rest) {
    uint64_t place = take_long(display, &rest);
    uint64_t base = take_long(display, &rest);
    uint64_t semaphore = take_long(display, &rest);
    buffer_format(display->out, "    Provider: %s\n", take_string(display, &rest));
    buffer_format(display->out, "    Name: %s\n", take_string(display, &rest));
    buffer_format(display->out,
                  "    Location: 0x%016" PRIx64 ", Base: 0x%016" PRIx64 ", Semaphore: 0x%016" PRIx64
                  "\n",
                  place, base, semaphore);
    buffer_format(display->out, "    Arguments: %s\n", take_string(display, &rest));
}

static const NamedValue needs[] = {{1, "indirect external access"}, {0}};
static const FlagProperty common_properties[] = {
    {GNU_PROPERTY_1_NEEDED, "1_needed", needs, "<None>"}, {0}};

static void put_property(const Display *display, uint32_t type, Str value) {
    Buffer *out = display->out;
    const FlagProperty *known =
        type >= GNU_PROPERTY_LOPROC ? display->processor->properties : common_properties;
    while (known && known->label && known->type != type)
        known++;
    if (known && known->label) {
        uint32_t flags = take_word(display, &value);
        buffer_format(out, "%s: %s", known->label, flags ? "" : known->if_empty);
        put_flag_names(out, known->names, flags, ", ", "<unknown: %" PRIx64 ">");
    } else if (type == GNU_PROPERTY_STACK_SIZE) {
        buffer_format(out, "stack size: %#" PRIx64, take_long(display, &value));
    } else if (type == GNU_PROPERTY_NO_COPY_ON_PROTECTED) {
        buffer_text(out, "no copy on protected ");
    } else {
        buffer_format(out, "<%s type %#x data: ",
                      type < GNU_PROPERTY_LOPROC   ? "unknown"
                      : type < GNU_PROPERTY_LOUSER ? "processor-specific"
                                                   : "application-specific",
                      type);
        put_bytes(out, value, " ");
        buffer_byte(out, '>');
    }
}

static void put_properties(const Display *display, Str rest) {
    buffer_text(display->out, "      Properties: ");
    while (rest.length != 0) {
        uint32_t type = take_word(display, &rest);
        uint32_t size = take_word(display, &rest);
        put_property(display, type,
                     (Str){take_bytes(display, &rest, align_up(size, 8)).text, size});
        buffer_text(display->out, rest.length == 0 ? "" : display->is_wide ? ", " : "\n\t");
    }
    buffer_byte(display->out, '\n');
}

static void put_undecoded(const Display *display, Str contents) {
    if (contents.length != 0) {
        buffer_text(display->out, "   description data: ");
        put_bytes(display->out, contents, " ");
    }
    buffer_text(display->out, contents.length != 0 || display->is_wide ? "\n" : "");
}

typedef struct {
    const char *owner; // NULL for any
    uint32_t type;
    const char *name;
    void (*put)(const Display *display, Str contents);
} NoteKind;

static const NoteKind kinds[] = {
    {"GNU", NT_GNU_ABI_TAG, "NT_GNU_ABI_TAG (ABI version tag)", put_abi_tag},
    {"GNU", NT_GNU_HWCAP, "NT_GNU_HWCAP (DSO-supplied software HWCAP info)", put_undecoded},
    {"GNU", NT_GNU_BUILD_ID, "NT_GNU_BUILD_ID (unique build ID bitstring)", put_build_id},
    {"GNU", NT_GNU_GOLD_VERSION, "NT_GNU_GOLD_VERSION (gold version)", put_linker_version},
    {"GNU", NT_GNU_PROPERTY_TYPE_0, "NT_GNU_PROPERTY_TYPE_0", put_properties},
    {"stapsdt", 3, "NT_STAPSDT (SystemTap probe descriptors)", put_probe},
    {"FDO", NT_FDO_PACKAGING_METADATA, "FDO_PACKAGING_METADATA", put_package},
    {NULL, NT_VERSION, "NT_VERSION (version)", put_undecoded},
    {NULL, 2, "NT_ARCH (architecture)", put_undecoded},
    {NULL, 4, "GO BUILDID", put_undecoded},
};

static NoteKind kind_of_note(const Display *display, const ElfNote *note) {
    for (size_t i = 0; display->file->header->e_type != ET_CORE && i < COUNT_OF(kinds); i++) {
        if (kinds[i].type == note->type &&
            (!kinds[i].owner || str_equal(note->owner, str_from(kinds[i].owner))))
            return kinds[i];
    }
    return (NoteKind){NULL, note->type,
                      arena_format(display->arena, "Unknown note type: (0x%08x)", note->type),
                      put_undecoded};
}

static void put_notes(const Display *display, Str rest, uint64_t alignment) {
    enum { OWNER_WIDTH = 20 };
    buffer_text(display->out, "  Owner                Data size \tDescription\n");
    for (ElfNote note; elf_next_note(display->file, &rest, alignment, &note);) {
        NoteKind kind = kind_of_note(display, &note);
        buffer_text(display->out, "  ");
        display_name(display,
                     note.owner.length ? arena_string(display->arena, note.owner) : "(NONE)",
                     -OWNER_WIDTH);
        buffer_format(display->out, " 0x%08zx\t%s%c", note.contents.length, kind.name,
                      display->is_wide ? '\t' : '\n');
        kind.put(display, note.contents);
        inspection_drain(display->inspection);
    }
}

// In an object, the addresses of probes are still to be filled in. All are whole and absolute.
static Str relocate_probes(const Display *display, uint32_t index, Str notes) {
    const ElfFile *file = display->file;
    ElfSymbols symbols = elf_symbols(file, SHT_SYMTAB);
    char *copy = arena_copy(display->arena, notes.text, notes.length);
    for (uint32_t i = 1; i < file->section_count; i++) {
        if (file->sections[i].sh_type != SHT_RELA || file->sections[i].sh_info != index)
            continue;
        uint32_t count;
        const ElfRelocation *items = elf_records(file, &file->sections[i], sizeof *items, &count);
        for (uint32_t j = 0; j < count; j++) {
            uint64_t offset = items[j].r_offset, symbol = ELF64_R_SYM(items[j].r_info);
            if (symbol >= symbols.count || offset > notes.length ||
                notes.length - offset < sizeof(ElfLong))
                elf_fail_damaged(file, "a relocation is malformed");
            *(ElfLong *)(copy + offset) =
                symbols.items[symbol].st_value + (uint64_t)items[j].r_addend;
        }
    }
    return (Str){copy, notes.length};
}

void display_notes(const Display *display) {
    const ElfFile *file = display->file;
    for (uint32_t i = 1; i < file->section_count; i++) {
        const ElfSection *section = &file->sections[i];
        if (section->sh_type != SHT_NOTE || section->sh_size == 0)
            continue;
        buffer_format(display->out, "\nDisplaying notes found in: %s\n",
                      display_section_name(display, section));
        Str notes = elf_section_bytes(file, section);
        if (file->header->e_type == ET_REL &&
            strcmp(elf_section_name(file, section), ".note.stapsdt") == 0)
            notes = relocate_probes(display, i, notes);
        put_notes(display, notes, section->sh_addralign);
    }
    ElfSegments segments = elf_find_section(file, SHT_NOTE) ? (ElfSegments){0} : elf_segments(file);
    for (uint32_t i = 0; i < segments.count; i++) {
        const ElfSegment *segment = &segments.items[i];
        if (segment->p_type != PT_NOTE || segment->p_filesz == 0)
            continue;
        buffer_format(display->out,
                      "\nDisplaying notes found at file offset 0x%08" PRIx64
                      " with length 0x%08" PRIx64 ":\n",
                      segment->p_offset, segment->p_filesz);
        put_notes(display, elf_segment_bytes(file, segment), segment->p_align);
    }
}
