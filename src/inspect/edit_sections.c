// Which sections stay, and under what names, flags and contents. Options name a section as the
// input does, whatever it is renamed to.
#include "base/buffer.h"
#include "base/file.h"
#include "base/output.h"
#include "inspect/edit_model.h"
#include "inspect/section_kind.h"

#include <fnmatch.h>
#include <libdeflate.h>

EditSection *edit_add_section(Edit *edit, const char *name, uint32_t type, Str contents) {
    Elf64_Shdr header = {.sh_type = type, .sh_size = contents.length, .sh_addralign = 1};
    PUSH(edit->arena, &edit->sections, (EditSection){name, header, .contents = contents});
    return &LAST(&edit->sections);
}

static EditSection *find_section(const Edit *edit, const char *name) {
    for (uint32_t i = 1; i < edit->sections.count; i++) {
        EditSection *section = &edit->sections.items[i];
        if (!section->is_removed && strcmp(section->name, name) == 0)
            return section;
    }
    return NULL;
}

static EditSection *section_with_contents(const Edit *edit, const char *name, const char *verb) {
    EditSection *section = find_section(edit, name);
    if (!section || section->header.sh_type == SHT_NOBITS)
        fail("%s: cannot %s section '%s': %s", edit->file.name, verb, name,
             section ? "it has no contents" : "it does not exist");
    return section;
}

void edit_dump_sections(const Edit *edit) {
    for (uint32_t i = 0; i < edit->options->dumped.count; i++) {
        const SectionFile *dump = &edit->options->dumped.items[i];
        file_write(edit->arena, dump->path, OUTPUT_DATA,
                   section_with_contents(edit, dump->name, "dump")->contents);
    }
}

static bool is_debug_section(const EditSection *section) {
    return !(section->header.sh_flags & SHF_ALLOC) && is_debug_name(section->name);
}

static bool is_unwanted(const Edit *edit, const EditSection *section) {
    const NameSet *sets = edit->options->sections;
    if (name_set_has(&sets[SECTIONS_KEPT], section->name))
        return false;
    if (name_set_has(&sets[SECTIONS_REMOVED], section->name))
        return true;
    if (holds_link_relocations(edit, section))
        return edit->shedding == SHED_ALL && edit->header.e_type != ET_REL;
    if (section->header.sh_type == SHT_GROUP)
        return false;
    if (!name_set_is_empty(&sets[SECTIONS_ONLY]) &&
        !name_set_has(&sets[SECTIONS_ONLY], section->name))
        return true;
    bool sheds_debug = edit->options->locals == LOCALS_GO ||
                       (edit->shedding != SHED_NOTHING && edit->shedding != SHED_ALL_BUT_DEBUG);
    return sheds_debug && is_debug_section(section);
}

// A file of debug information describes the program's sections, but holds only its notes.
static void hollow_out(EditSection *section) {
    if (section->header.sh_flags & SHF_ALLOC && section->header.sh_type != SHT_NOTE) {
        section->header.sh_type = SHT_NOBITS;
        section->contents.length = 0;
    }
}

// Takes the removed members out of a group. The members of a removed group become ordinary.
static void prune_group(Edit *edit, EditSection *group) {
    uint32_t count, kept = 1;
    elf_records(&edit->file, group->original, sizeof(uint32_t), &count);
    uint32_t *words = edit_own_contents(edit, group);
    for (uint32_t i = 1; i < count; i++) {
        elf_section(&edit->file, words[i]);
        EditSection *member = &edit->sections.items[words[i]];
        if (group->is_removed)
            member->header.sh_flags &= ~(uint64_t)SHF_GROUP;
        else if (!member->is_removed)
            words[kept++] = words[i];
    }
    group->is_removed |= kept == 1;
    group->header.sh_size = group->contents.length = MIN(kept, count) * sizeof(uint32_t);
}

// What only describes a removed section goes with it.
static void remove_sections(Edit *edit) {
    EditSection *sections = edit->sections.items, *end = sections + edit->sections.count;
    for (EditSection *section = sections + 1; section < end; section++) {
        section->is_removed = section->is_removed || is_unwanted(edit, section);
        if (edit->shedding == SHED_ALL_BUT_DEBUG)
            hollow_out(section);
    }
    for (EditSection *section = sections + 1; section < end; section++) {
        if (section->header.sh_flags & SHF_LINK_ORDER)
            section->is_removed |= sections[section->header.sh_link].is_removed;
    }
    for (EditSection *section = sections + 1; section < end; section++) {
        if (holds_link_relocations(edit, section)) {
            const EditSection *subject = &sections[section->header.sh_info];
            section->is_removed |= subject->is_removed || subject->header.sh_type == SHT_NOBITS;
        }
    }
    for (EditSection *section = sections + 1; section < end; section++) {
        if (section->header.sh_type == SHT_GROUP)
            prune_group(edit, section);
    }
}

static void set_compression(Edit *edit, EditSection *section) {
    Compression method = edit->options->compression;
    if (elf_section_compression(&edit->file, section->original) == method)
        return;
    ElfContents plain = elf_section_contents(edit->arena, &edit->file, section->original);
    ElfContents packed = {0};
    if (method != COMPRESSION_NONE && str_starts_with(str_from(plain.name), STR(".debug_")))
        packed = elf_compress(edit->arena, method, plain);
    ElfContents result = packed.bytes.text ? packed : plain;
    section->name = result.name;
    section->contents = result.bytes;
    section->header.sh_size = result.bytes.length;
    section->header.sh_addralign = result.alignment;
    section->header.sh_flags &= ~(uint64_t)SHF_COMPRESSED;
    if (packed.bytes.text && method != COMPRESSION_ZLIB_GNU)
        section->header.sh_flags |= SHF_COMPRESSED;
}

static void update_section(Edit *edit, const SectionFile *update) {
    EditSection *section = section_with_contents(edit, update->name, "update");
    if (section->header.sh_type == SHT_GROUP || holds_link_relocations(edit, section))
        fail("%s: cannot update section '%s': it holds the numbers of symbols or sections",
             edit->file.name, update->name);
    section->contents = edit_read_file(edit->arena, update->path);
    section->header.sh_size = section->contents.length;
    section->header.sh_flags &= ~(uint64_t)SHF_COMPRESSED;
}

static EditSection *add_new_section(Edit *edit, const char *name, Str contents) {
    if (find_section(edit, name))
        fail("%s: cannot add section '%s': it exists already", edit->file.name, name);
    bool is_note =
        str_starts_with(str_from(name), STR(".note")) && strcmp(name, ".note.GNU-stack") != 0;
    return edit_add_section(edit, name, is_note ? SHT_NOTE : SHT_PROGBITS, contents);
}

// The link is the file's name without its folder, and a checksum by which a debugger knows it.
static void add_debug_link(Edit *edit, const char *path) {
    Str debug = edit_read_file(edit->arena, path);
    uint32_t checksum = libdeflate_crc32(0, debug.text, debug.length);
    Buffer link = {.arena = edit->arena};
    buffer_text(&link, path_base_name(path));
    buffer_fill(&link, 0, sizeof checksum - link.length % sizeof checksum);
    buffer_append(&link, &checksum, sizeof checksum);
    add_new_section(edit, ".gnu_debuglink", buffer_contents(&link))->header.sh_addralign =
        sizeof checksum;
}

static void set_flags(EditSection *section, SectionFlags flags) {
    const uint64_t settable =
        SHF_ALLOC | SHF_WRITE | SHF_EXECINSTR | SHF_MERGE | SHF_STRINGS | (uint32_t)SHF_EXCLUDE;
    Elf64_Shdr *header = &section->header;
    header->sh_flags = (header->sh_flags & ~settable) | flags.bits;
    if (header->sh_type == SHT_NOBITS && flags.has_contents)
        header->sh_type = SHT_PROGBITS;
    section->is_not_loaded = flags.is_not_loaded;
}

static void change_section(const Edit *edit, EditSection *section) {
    const char *name = section->name;
    for (uint32_t i = 0; i < edit->options->changes.count; i++) {
        const SectionChange *change = &edit->options->changes.items[i];
        if ((change->new_name ? strcmp(change->name, name) : fnmatch(change->name, name, 0)) != 0)
            continue;
        if (change->new_name)
            section->name = change->new_name;
        if (change->flags.is_given)
            set_flags(section, change->flags);
        if (change->alignment)
            section->header.sh_addralign = change->alignment;
    }
}

static void name_after_subject(const Edit *edit, EditSection *relocations) {
    const EditSection *subject = &edit->sections.items[relocations->header.sh_info];
    if (subject->original && subject->name != elf_section_name(&edit->file, subject->original))
        relocations->name =
            arena_format(edit->arena, "%s%s",
                         relocations->header.sh_type == SHT_RELA ? ".rela" : ".rel", subject->name);
}

void edit_sections(Edit *edit) {
    const EditOptions *options = edit->options;
    remove_sections(edit);
    for (uint32_t i = 1; options->sets_compression && i < edit->sections.count; i++) {
        EditSection *section = &edit->sections.items[i];
        if (!section->is_removed && section->header.sh_type == SHT_PROGBITS &&
            is_debug_section(section))
            set_compression(edit, section);
    }
    for (uint32_t i = 0; i < options->updated.count; i++)
        update_section(edit, &options->updated.items[i]);
    for (uint32_t i = 0; i < options->added.count; i++)
        add_new_section(edit, options->added.items[i].name,
                        edit_read_file(edit->arena, options->added.items[i].path));
    if (options->debug_link)
        add_debug_link(edit, options->debug_link);
    for (uint32_t i = 1; i < edit->sections.count; i++) {
        if (!holds_link_relocations(edit, &edit->sections.items[i]))
            change_section(edit, &edit->sections.items[i]);
    }
    for (uint32_t i = 1; i < edit->sections.count; i++) {
        if (holds_link_relocations(edit, &edit->sections.items[i]))
            name_after_subject(edit, &edit->sections.items[i]);
    }
}
