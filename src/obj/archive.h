// Archives in the GNU form of the `ar` format, thin ones included. Reading is in place, and a
// damaged archive ends in fail(), with a message that names it.
#pragma once

#include "base/output.h"
#include "base/vector.h"

#define ARCHIVE_THIN_MAGIC "!<thin>\n"

typedef struct {
    const char *path;
    Str image;
    bool is_thin;        // its members are files of their own, which it only names
    unsigned index_word; // the size of the index's numbers, or 0 if there is no index
    Str index;
    Str long_names;
    size_t first_member; // the offset of its header
} Archive;

typedef struct {
    Str name;
    Str contents;  // in a thin archive only the length, until archive_load
    size_t offset; // of its header
    size_t next;   // of the next header; not below the archive's size after the last member
    uint64_t modified;
    uint32_t user, group, mode;
    // A thin archive may take a member from an ordinary one, which `name` then names.
    size_t origin;  // the offset of its header there, or 0
    Str inner_name; // its name there, after archive_load
} ArchiveMember;

typedef Vector(ArchiveMember) ArchiveMembers;

typedef struct {
    const char *name;
    uint32_t length;
    size_t member; // the offset of its header
} ArchiveSymbol;

typedef Vector(ArchiveSymbol) ArchiveSymbols;

bool archive_has_magic(Str image);
Archive archive_open(const char *path, Str image);

// Returns the member whose header is at `offset`.
ArchiveMember archive_member(const Archive *archive, size_t offset);
ArchiveMembers archive_members(Arena *arena, const Archive *archive);
// Returns the path of the file that a thin archive's member stands for.
const char *archive_member_path(Arena *arena, const char *archive_path, Str name);
// The member's mode, owner, size and date, as a listing has them before its name.
const char *archive_describe(Arena *arena, const ArchiveMember *member);
// Makes the member's contents available, which for a thin archive means reading its file.
void archive_load(Arena *arena, const Archive *archive, ArchiveMember *member);
// Returns what listings call a member: in a thin archive its path, or its name in the archive that
// it is taken from, for which it must be loaded.
const char *archive_shown_name(Arena *arena, const char *archive_path, bool is_thin,
                               const ArchiveMember *member);
// Returns "archive(member)", for messages.
const char *archive_label(Arena *arena, const char *archive_path, const ArchiveMember *member);

// Returns the global definitions in order: the index, or what it would hold if there is none.
ArchiveSymbols archive_symbols(Arena *arena, const Archive *archive);
// Appends the global definitions of a loaded member, as found at `offset`. Returns whether it is
// an object.
bool archive_add_symbols(Arena *arena, const char *archive_path, const ArchiveMember *member,
                         size_t offset, ArchiveSymbols *symbols);

typedef struct {
    bool is_thin;
    bool has_index;
    OutputMode mode;
} ArchiveStyle;

// Writes the archive `path` with these members, which are loaded. Returns as output_commit does.
bool archive_write(Arena *arena, const char *path, ArchiveMembers members, ArchiveStyle style);
