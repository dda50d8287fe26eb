// The search for separate debug files. One that belongs to another build is passed over.
#include "inspect/debug_file.h"

#include "base/file.h"
#include "inspect/inspection.h"

#include <libdeflate.h>
#include <limits.h>
#include <stdlib.h>

#define DEBUG_ROOT "/usr/lib/debug"

static Str build_id(const ElfFile *file) {
    for (uint32_t i = 1; i < file->section_count; i++) {
        const ElfSection *section = &file->sections[i];
        Str rest = section->sh_type == SHT_NOTE ? elf_section_bytes(file, section) : STR("");
        for (ElfNote note; elf_next_note(file, &rest, section->sh_addralign, &note);) {
            if (note.type == NT_GNU_BUILD_ID && str_equal(note.owner, STR("GNU")))
                return note.contents;
        }
    }
    return STR("");
}

static bool open_candidate(Arena *arena, const char *path, ElfFile *found) {
    File file;
    if (!file_map_regular(arena->heap, path, &file) || !elf_is_readable(file.contents))
        return false;
    *found = elf_open(path, file.contents);
    return true;
}

static bool open_with_id(Arena *arena, const char *path, Str id, ElfFile *found) {
    return open_candidate(arena, path, found) && str_equal(build_id(found), id);
}

static bool find_by_id(Arena *arena, Str id, ElfFile *found) {
    Buffer path = {.arena = arena};
    buffer_text(&path, DEBUG_ROOT "/.build-id/");
    for (size_t i = 0; i < id.length; i++) {
        put_hex(&path, (uint8_t)id.text[i], 2);
        buffer_text(&path, i == 0 ? "/" : "");
    }
    buffer_text(&path, ".debug");
    return id.length != 0 && open_with_id(arena, buffer_terminate(&path), id, found);
}

// Returns the name that a link starts with, or NULL if there is no link, and sets what follows it.
static const char *read_link(const ElfFile *file, const char *section_name, Str *rest) {
    const ElfSection *section = elf_find_named_section(file, section_name);
    if (!section || section->sh_type == SHT_NOBITS)
        return NULL;
    Str link = elf_section_bytes(file, section);
    size_t size = strnlen(link.text, link.length) + 1;
    if (size + sizeof(ElfWord) > link.length)
        elf_fail_damaged(file, "its link to a debug file is cut short");
    *rest = (Str){link.text + size, link.length - size};
    return link.text;
}

// Returns the folder that a file really lies in, with a slash at its end.
static const char *folder_of(Arena *arena, const ElfFile *file) {
    char resolved[PATH_MAX];
    return path_folder(arena, realpath(file->name, resolved) ? resolved : file->name);
}

bool debug_file_find(Arena *arena, const ElfFile *file, ElfFile *debug) {
    static const struct {
        const char *before, *after; // the file's own folder
    } places[] = {{"", ""}, {"", ".debug/"}, {DEBUG_ROOT, ""}};
    if (find_by_id(arena, build_id(file), debug))
        return true;
    Str rest;
    const char *name = read_link(file, ".gnu_debuglink", &rest);
    if (!name)
        return false;
    uint32_t checksum = *(const ElfWord *)(rest.text + rest.length - sizeof checksum);
    const char *folder = folder_of(arena, file);
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *path =
            arena_format(arena, "%s%s%s%s", places[i].before, folder, places[i].after, name);
        if (open_candidate(arena, path, debug) &&
            libdeflate_crc32(0, debug->image.text, debug->image.length) == checksum)
            return true;
    }
    return false;
}

bool debug_file_find_supplement(Arena *arena, const ElfFile *file, ElfFile *supplement) {
    Str id;
    const char *path = read_link(file, ".gnu_debugaltlink", &id);
    if (path && *path != '/')
        path = arena_format(arena, "%s%s", folder_of(arena, file), path);
    return path && (open_with_id(arena, path, id, supplement) || find_by_id(arena, id, supplement));
}
