// readelf's view of dynamic linking: the dynamic section and the hash tables.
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
