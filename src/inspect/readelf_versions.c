// readelf's tables of symbol versions: those defined, those needed, and that of each symbol.
#include "inspect/readelf_part.h"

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
