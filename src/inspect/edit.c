// The course of an edit: from a file to its objects, from each to a model, and back again.
#include "base/file.h"
#include "base/output.h"
#include "inspect/edit_model.h"
#include "obj/archive.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

// The edit of one file, whose memory goes when it is done.
typedef struct {
    Inspection *inspection;
    const EditOptions *options;
    const char *input, *output;
    Arena arena;
} Job;

void name_set_add(Arena *arena, NameSet *set, const char *text, bool is_pattern) {
    set->names.arena = arena;
    if (is_pattern && (text[0] == '!' || strpbrk(text, "*?[\\")))
        PUSH(arena, &set->patterns, text);
    else
        map_entry(&set->names, str_from(text))->value = set;
}

bool name_set_has(const NameSet *set, const char *name) {
    bool is_found = set->names.count != 0 && map_get(&set->names, str_from(name));
    for (uint32_t i = 0; i < set->patterns.count; i++) {
        const char *pattern = set->patterns.items[i];
        if (pattern[0] != '!')
            is_found = is_found || fnmatch(pattern, name, 0) == 0;
        else if (fnmatch(pattern + 1, name, 0) == 0)
            return false;
    }
    return is_found;
}

Str edit_read_file(Arena *arena, const char *path) {
    File file = file_map_or_fail(arena->heap, path);
    file_note_input(arena->heap, path, &file);
    return file.contents;
}

void *edit_own_contents(Edit *edit, EditSection *section) {
    char *copy = arena_copy(edit->arena, section->contents.text, section->contents.length);
    section->contents.text = copy;
    return copy;
}

static void read_sections(Edit *edit) {
    const ElfFile *file = &edit->file;
    if (file->section_count == 0)
        fail("%s: the file has no sections", file->name);
    RESERVE(edit->arena, &edit->sections, file->section_count + 8);
    PUSH(edit->arena, &edit->sections, (EditSection){.name = ""});
    for (uint32_t i = 1; i < file->section_count; i++) {
        const ElfSection *header = &file->sections[i];
        EditSection section = {elf_section_name(file, header), *header, STR(""),
                               .original = header};
        if (header->sh_flags & SHF_ALLOC)
            section.load_address = elf_load_address(file, header);
        if (header->sh_type != SHT_NOBITS)
            section.contents = elf_section_bytes(file, header);
        elf_section(file, header->sh_link);
        if (header->sh_flags & SHF_INFO_LINK || is_relocation_table(&section.header))
            elf_section(file, header->sh_info);
        if (header->sh_type == SHT_SYMTAB && !edit->symbol_table)
            edit->symbol_table = i;
        PUSH(edit->arena, &edit->sections, section);
    }
}

static void mark_rebuilt_tables(Edit *edit) {
    EditSection *sections = edit->sections.items;
    const EditSection *table = &sections[edit->symbol_table];
    if (table->header.sh_flags & SHF_ALLOC)
        fail("%s: a symbol table that is loaded into memory is not supported", edit->file.name);
    for (uint32_t i = 1; i < edit->sections.count; i++) {
        EditSection *section = &sections[i];
        bool holds_names =
            i == table->header.sh_link || section->contents.text == edit->file.section_names.text;
        section->is_rebuilt = section->is_removed =
            !(section->header.sh_flags & SHF_ALLOC) &&
            (section == table || section->header.sh_type == SHT_SYMTAB_SHNDX ||
             (section->header.sh_type == SHT_STRTAB && holds_names));
    }
}

static void read_symbols(Edit *edit) {
    const ElfFile *file = &edit->file;
    ElfSymbols table = elf_symbols(file, SHT_SYMTAB);
    RESERVE(edit->arena, &edit->symbols, table.count);
    for (uint32_t i = 0; i < table.count; i++)
        PUSH(edit->arena, &edit->symbols,
             (EditSymbol){elf_string(file, table.names, table.items[i].st_name), table.items[i],
                          .section = elf_symbol_section(file, &table, i)});
}

static void read_elf(Edit *edit, Str image) {
    const char *name = edit->file.name;
    edit->file = elf_open(name, image);
    edit->header = *edit->file.header;
    if (edit->header.e_type == ET_CORE || edit->header.e_machine == EM_MIPS)
        fail("%s: core files and files for MIPS cannot be edited", name);
    if (edit->options->machine && edit->options->machine != edit->header.e_machine)
        fail("%s: the file is for another processor than the output format", name);
    read_sections(edit);
    mark_rebuilt_tables(edit);
    edit_read_segments(edit);
    if (!edit->options->writes_binary)
        read_symbols(edit);
}

static Str edit_image(Job *job, const char *name, Str image) {
    const EditOptions *options = job->options;
    Edit edit = {&job->arena, job->inspection, options, options->shedding, .file.name = name};
    if (options->reads_binary)
        edit_read_binary(&edit, image);
    else
        read_elf(&edit, image);
    if (edit.shedding == SHED_USUAL)
        edit.shedding = edit.header.e_type == ET_REL ? SHED_UNNEEDED : SHED_ALL;
    edit_dump_sections(&edit);
    edit_sections(&edit);
    if (options->writes_binary)
        return edit_write_binary(&edit);

    edit_symbols(&edit);
    edit_fit_segments(&edit);
    return edit_write_elf(&edit);
}

// Members that are not ELF files are copied as they are.
static void edit_archive(Job *job, const Archive *archive, const char *output, OutputMode mode) {
    Arena *arena = &job->arena;
    const EditOptions *options = job->options;
    if (archive->is_thin)
        fail("%s: a thin archive cannot be edited; name its members instead", archive->path);
    if (options->writes_binary)
        fail("%s: an archive cannot be written as a binary image", archive->path);
    ArchiveMembers members = archive_members(arena, archive);
    for (uint32_t i = 0; i < members.count; i++) {
        ArchiveMember *member = &members.items[i];
        if (elf_has_magic(member->contents))
            member->contents =
                edit_image(job, archive_label(arena, archive->path, member), member->contents);
        if (!options->keeps_member_details)
            *member = (ArchiveMember){member->name, member->contents, .mode = 0644};
    }
    archive_write(arena, output, members, (ArchiveStyle){.has_index = true, .mode = mode});
}

static void run_job(void *argument) {
    Job *job = argument;
    const EditOptions *options = job->options;
    const char *input = job->input, *output = job->output;
    Arena *arena = &job->arena;
    arena->heap = heap_create();
    struct stat old, target;
    if (stat(input, &old) != 0)
        fail("cannot read '%s': %s", input, strerror(errno));
    bool exists = stat(output, &target) == 0;
    bool is_in_place = exists && target.st_dev == old.st_dev && target.st_ino == old.st_ino;
    bool is_ordinary = output_is_file(arena, output);
    if (is_in_place && !is_ordinary)
        fail("'%s' is not an ordinary file", input);
    Str image = edit_read_file(arena, input);
    OutputMode mode = is_in_place ? OUTPUT_EDITED : (old.st_mode & ACCESSPERMS) | S_IWUSR;
    if (!options->reads_binary && archive_has_magic(image)) {
        Archive archive = archive_open(input, image);
        edit_archive(job, &archive, output, mode);
    } else {
        file_write(arena, output, mode, edit_image(job, input, image));
    }
    if (options->keeps_dates && is_ordinary &&
        utimensat(AT_FDCWD, output, (struct timespec[]){old.st_atim, old.st_mtim}, 0) != 0)
        fail("cannot set the time of '%s': %s", output, strerror(errno));
}

void edit_file(Inspection *inspection, const EditOptions *options, const char *input,
               const char *output) {
    Job job = {inspection, options, input, .output = output};
    Failure failure;
    if (!attempt(run_job, &job, &failure))
        inspection_error(inspection, "%s", failure.message);
    if (job.arena.heap)
        heap_destroy(job.arena.heap);
}
