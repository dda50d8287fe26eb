// readelf's view of dynamic linking: the dynamic section, the hash tables and the versions.
#include "inspect/readelf_part.h"

typedef enum { HEX, DECIMAL, BYTES, NOTHING, STRING, TAG, FLAGS, MORE_FLAGS } Form;

typedef struct {
    int64_t tag;
    const char *name;
    Form form;
    const char *label; // of a string
} Tag;

#define ROW(name, form)                                                                            \
    { DT_##name, #name, form, NULL }
#define TEXT(name, label)                                                                          \
    { DT_##name, #name, STRING, label }

static const Tag tags[] = {
    TEXT(NEEDED, "Shared library"),
    TEXT(SONAME, "Library soname"),
    TEXT(RPATH, "Library rpath"),
    TEXT(RUNPATH, "Library runpath"),
    TEXT(AUXILIARY, "Auxiliary library"),
    TEXT(FILTER, "Filter library"),
    TEXT(CONFIG, "Configuration file"),
    TEXT(DEPAUDIT, "Dependency audit library"),
    TEXT(AUDIT, "Audit library"),
    {DT_NULL, "NULL", HEX, NULL},
    ROW(PLTRELSZ, BYTES),
    ROW(PLTGOT, HEX),
    ROW(HASH, HEX),
    ROW(STRTAB, HEX),
    ROW(SYMTAB, HEX),
    ROW(RELA, HEX),
    ROW(RELASZ, BYTES),
    ROW(RELAENT, BYTES),
    ROW(STRSZ, BYTES),
    ROW(SYMENT, BYTES),
    ROW(INIT, HEX),
    ROW(FINI, HEX),
    ROW(SYMBOLIC, HEX),
    ROW(REL, HEX),
    ROW(RELSZ, BYTES),
    ROW(RELENT, BYTES),
    ROW(PLTREL, TAG),
    ROW(DEBUG, HEX),
    ROW(TEXTREL, HEX),
    ROW(JMPREL, HEX),
    ROW(BIND_NOW, NOTHING),
    ROW(INIT_ARRAY, HEX),
    ROW(FINI_ARRAY, HEX),
    ROW(INIT_ARRAYSZ, BYTES),
    ROW(FINI_ARRAYSZ, BYTES),
    ROW(FLAGS, FLAGS),
    ROW(PREINIT_ARRAY, HEX),
    ROW(PREINIT_ARRAYSZ, BYTES),
    ROW(SYMTAB_SHNDX, HEX),
    ROW(RELRSZ, BYTES),
    ROW(RELR, HEX),
    ROW(RELRENT, BYTES),
    ROW(CHECKSUM, HEX),
    ROW(GNU_HASH, HEX),
    ROW(TLSDESC_PLT, HEX),
    ROW(TLSDESC_GOT, HEX),
    ROW(VERSYM, HEX),
    ROW(RELACOUNT, DECIMAL),
    ROW(RELCOUNT, DECIMAL),
    ROW(FLAGS_1, MORE_FLAGS),
    ROW(VERDEF, HEX),
    ROW(VERDEFNUM, DECIMAL),
    ROW(VERNEED, HEX),
    ROW(VERNEEDNUM, DECIMAL),
};

static const NamedValue flags[] = {
    NAMED(DF_, ORIGIN),   NAMED(DF_, SYMBOLIC),   NAMED(DF_, TEXTREL),
    NAMED(DF_, BIND_NOW), NAMED(DF_, STATIC_TLS), {0},
};

static const NamedValue more_flags[] = {
    NAMED(DF_1_, NOW),        NAMED(DF_1_, GLOBAL),
    NAMED(DF_1_, GROUP),      NAMED(DF_1_, NODELETE),
    NAMED(DF_1_, LOADFLTR),   NAMED(DF_1_, INITFIRST),
    NAMED(DF_1_, NOOPEN),     NAMED(DF_1_, ORIGIN),
    NAMED(DF_1_, DIRECT),     NAMED(DF_1_, TRANS),
    NAMED(DF_1_, INTERPOSE),  NAMED(DF_1_, NODEFLIB),
    NAMED(DF_1_, NODUMP),     NAMED(DF_1_, CONFALT),
    NAMED(DF_1_, ENDFILTEE),  NAMED(DF_1_, DISPRELDNE),
    NAMED(DF_1_, DISPRELPND), NAMED(DF_1_, NODIRECT),
    NAMED(DF_1_, IGNMULDEF),  NAMED(DF_1_, NOKSYMS),
    NAMED(DF_1_, NOHDR),      NAMED(DF_1_, EDITED),
    NAMED(DF_1_, NORELOC),    NAMED(DF_1_, SYMINTPOSE),
    NAMED(DF_1_, GLOBAUDIT),  NAMED(DF_1_, SINGLETON),
    NAMED(DF_1_, STUB),       NAMED(DF_1_, PIE),
    NAMED(DF_1_, KMOD),       NAMED(DF_1_, WEAKFILTER),
    NAMED(DF_1_, NOCOMMON),   {0},
};

static const Tag *find_tag(int64_t tag) {
    for (size_t i = 0; i < COUNT_OF(tags); i++) {
        if (tags[i].tag == tag)
            return &tags[i];
    }
    return NULL;
}

static Tag describe_tag(const Display *display, int64_t tag) {
    const Tag *known = find_tag(tag);
    if (known)
        return *known;
    const char *name = name_of_value(display->processor->dynamic_tags, (uint64_t)tag);
    if (name)
        return (Tag){tag, name, tag <= display->processor->last_bare_tag ? NOTHING : HEX, NULL};
    const char *range = tag >= DT_LOPROC && tag <= DT_HIPROC ? "Processor Specific"
                        : tag >= DT_LOOS && tag <= DT_HIOS   ? "Operating System specific"
                                                             : "<unknown>";
    return (Tag){tag, arena_format(display->arena, "%s: %" PRIx64, range, tag), HEX, NULL};
}

const char *dynamic_tag_name(int64_t tag, bool *is_string) {
    // GNU's objdump has no names for these two.
    const Tag *known = tag == DT_TLSDESC_PLT || tag == DT_TLSDESC_GOT ? NULL : find_tag(tag);
    *is_string = known && known->form == STRING;
    return known ? known->name : NULL;
}

static void put_entry(const Display *display, const ElfDynamic *dynamic,
                      const ElfDynamicEntry *entry) {
    enum { TAG_WIDTH = 19 };
    Buffer *out = display->out;
    Tag tag = describe_tag(display, entry->d_tag);
    uint64_t value = entry->d_un.d_val;
    buffer_format(out, " 0x%016" PRIx64 " (%s)%*s", tag.tag, tag.name,
                  TAG_WIDTH - (int)strlen(tag.name), " ");
    if (tag.form == HEX) {
        buffer_format(out, "0x%" PRIx64, value);
    } else if (tag.form == DECIMAL || tag.form == BYTES) {
        buffer_format(out, "%" PRIu64 "%s", value, tag.form == BYTES ? " (bytes)" : "");
    } else if (tag.form == STRING) {
        buffer_format(out, "%s: [%s]", tag.label,
                      elf_string(display->file, dynamic->strings, value));
    } else if (tag.form == TAG) {
        buffer_text(out, describe_tag(display, (int64_t)value).name);
    } else if (tag.form == FLAGS) {
        put_flag_names(out, flags, value, " ", "unknown");
    } else if (tag.form == MORE_FLAGS) {
        buffer_text(out, value ? "Flags: " : "Flags: None");
        put_flag_names(out, more_flags, value, " ", "%" PRIx64);
    }
    buffer_byte(out, '\n');
    inspection_drain(display->inspection);
}

void display_dynamic(const Display *display) {
    ElfDynamic dynamic = elf_dynamic(display->file);
    if (dynamic.count == 0) {
        buffer_text(display->out, "\nThere is no dynamic section in this file.\n");
        return;
    }
    buffer_format(display->out,
                  "\nDynamic section at offset %#tx contains %u %s:\n  Tag        Type             "
                  "            Name/Value\n",
                  (const char *)dynamic.items - display->file->image.text, dynamic.count,
                  entries_word(dynamic.count));
    for (uint32_t i = 0; i < dynamic.count; i++)
        put_entry(display, &dynamic, &dynamic.items[i]);
}

static void put_histogram(const Display *display, uint64_t address, bool is_gnu) {
    if (address == 0)
        return;
    ElfHashTable table =
        elf_hash_table(display->file, elf_bytes_from(display->file, address), is_gnu);
    Vector(uint32_t) counts = {0}; // of the chains of each length
    uint32_t total = 0;
    for (uint32_t i = 0; i < table.bucket_count; i++) {
        uint32_t length = 0;
        for (uint32_t symbol = table.buckets[i]; symbol != 0; length++) {
            if (symbol - table.first_symbol >= table.chain_count || total++ == table.chain_count)
                elf_fail_damaged(display->file, "its hash table is malformed");
            uint32_t link = table.chains[symbol - table.first_symbol];
            symbol = !table.is_gnu ? link : link & 1 ? 0 : symbol + 1;
        }
        while (counts.count <= length)
            PUSH(display->arena, &counts, 0);
        counts.items[length]++;
    }
    if (table.is_gnu && total == 0)
        return;
    buffer_format(display->out,
                  "\nHistogram for %sbucket list length (total of %u bucket%s):\n Length  Number   "
                  "  %% of total  Coverage\n",
                  table.is_gnu ? "`.gnu.hash' " : "", table.bucket_count,
                  table.bucket_count == 1 ? "" : "s");
    for (uint32_t length = 0, covered = 0; length < counts.count; length++) {
        covered += length * counts.items[length];
        buffer_format(display->out, "%7u  %-10u (%5.1f%%)", length, counts.items[length],
                      counts.items[length] * 100.0 / table.bucket_count);
        if (length != 0)
            buffer_format(display->out, "    %5.1f%%", covered * 100.0 / total);
        buffer_byte(display->out, '\n');
    }
}

void display_histograms(const Display *display) {
    ElfDynamic dynamic = elf_dynamic(display->file);
    put_histogram(display, elf_dynamic_value(&dynamic, DT_HASH), false);
    put_histogram(display, elf_dynamic_value(&dynamic, DT_GNU_HASH), true);
}

static void put_version_heading(const Display *display, const ElfSection *section, const char *kind,
                                uint32_t count) {
    buffer_format(display->out,
                  "\nVersion %s section '%s' contains %u %s:\n Addr: 0x%016" PRIx64
                  "  Offset: 0x%08" PRIx64 "  Link: %u (%s)\n",
                  kind, display_section_name(display, section), count, entries_word(count),
                  section->sh_addr, section->sh_offset, section->sh_link,
                  display_section_name(display, elf_section(display->file, section->sh_link)));
}

static void put_symbol_versions(const Display *display, const ElfSection *section) {
    enum { IN_A_ROW = 4, NAME_WIDTH = 12 };
    ElfSymbols symbols = elf_symbols(display->file, SHT_DYNSYM);
    ElfVersions versions = elf_versions(display->arena, display->file, &symbols);
    Buffer *out = display->out;
    put_version_heading(display, section, "symbols", symbols.count);
    for (uint32_t i = 0; i < symbols.count; i++) {
        if (i % IN_A_ROW == 0)
            buffer_format(out, "  %03x:", i);
        unsigned index = versions.of_symbols[i];
        const ElfVersion *version = elf_version_of(&versions, i);
        const char *name = version                   ? version->name
                           : index == VER_NDX_LOCAL  ? "*local*"
                           : index == VER_NDX_GLOBAL ? "*global*"
                                                     : NULL;
        buffer_format(out, "%4x%c", index & ~ELF_VERSION_HIDDEN,
                      index & ELF_VERSION_HIDDEN ? 'h' : ' ');
        // A name that is too long is padded by as much as it sticks out.
        if (name)
            buffer_format(out, "(%s%-*s", name, NAME_WIDTH - (int)strlen(name), ")");
        else
            buffer_fill(out, ' ', NAME_WIDTH + 1);
        if (i % IN_A_ROW == IN_A_ROW - 1 || i + 1 == symbols.count)
            buffer_byte(out, '\n');
        inspection_drain(display->inspection);
    }
}

static void put_version(const Display *display, const ElfVersion *version) {
    static const NamedValue version_flags[] = {
        NAMED(VER_FLG_, BASE), NAMED(VER_FLG_, WEAK), {4, "INFO"}, {0}};
    Buffer *out = display->out;
    Buffer names = {.arena = display->arena};
    put_flag_names(&names, version_flags, version->flags, " | ", "<unknown>");
    const char *flag_names = version->flags ? buffer_terminate(&names) : "none";
    if (version->library && version->position == 0)
        buffer_format(out, "  %#06x: Version: %u  File: %s  Cnt: %u\n", version->record,
                      version->revision, version->library, version->name_count);
    if (version->library)
        buffer_format(out, "  %#06x:   Name: %s  Flags: %s  Version: %u\n", version->offset,
                      version->name, flag_names, version->index);
    else if (version->position == 0)
        buffer_format(out, "  %#06x: Rev: %u  Flags: %s  Index: %u  Cnt: %u  Name: %s\n",
                      version->record, version->revision, flag_names, version->index,
                      version->name_count, version->name);
    else
        buffer_format(out, "  %#06x: Parent %u: %s\n", version->offset, version->position,
                      version->name);
    inspection_drain(display->inspection);
}

void display_versions(const Display *display) {
    bool has_any = false;
    for (uint32_t i = 1; i < display->file->section_count; i++) {
        const ElfSection *section = &display->file->sections[i];
        if (section->sh_type == SHT_GNU_versym) {
            put_symbol_versions(display, section);
        } else if (section->sh_type == SHT_GNU_verdef || section->sh_type == SHT_GNU_verneed) {
            put_version_heading(display, section,
                                section->sh_type == SHT_GNU_verdef ? "definition" : "needs",
                                section->sh_info);
            ElfVersionList list = elf_version_list(display->arena, display->file, section);
            for (uint32_t j = 0; j < list.count; j++)
                put_version(display, &list.items[j]);
        } else {
            continue;
        }
        has_any = true;
    }
    if (!has_any)
        buffer_text(display->out, "\nNo version information found in this file.\n");
}
