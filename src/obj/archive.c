// Reading archives. After the magic come members, each a 60-byte header of text fields and its
// contents at an even length. The first two may be special: "/" or "/SYM64/" is the index of
// symbols, and "//" holds the names that are too long for a header.
#include "obj/archive.h"

#include "base/fail.h"
#include "base/file.h"
#include "obj/elf_read.h"

#include <ar.h>
#include <errno.h>
#include <sys/stat.h>
#include <time.h>

typedef struct ar_hdr Header;

#define FIELD(array) ((Str){array, sizeof(array)})

static _Noreturn COLD void fail_damaged(const Archive *archive, const char *what) {
    fail("%s: damaged archive: %s", archive->path, what);
}

bool archive_has_magic(Str image) {
    return str_starts_with(image, STR(ARMAG)) || str_starts_with(image, STR(ARCHIVE_THIN_MAGIC));
}

static Str trim_spaces(Str field) {
    while (field.length != 0 && field.text[field.length - 1] == ' ')
        field.length--;
    return field;
}

static uint64_t read_number(const Archive *archive, Str field, unsigned base) {
    uint64_t value = 0;
    field = trim_spaces(field);
    for (size_t i = 0; i < field.length; i++) {
        unsigned digit = (unsigned)(field.text[i] - '0');
        if (digit >= base)
            fail_damaged(archive, "a member's header holds a malformed number");
        value = value * base + digit;
    }
    return value;
}

static const Header *header_at(const Archive *archive, size_t offset) {
    if (offset > archive->image.length || archive->image.length - offset < sizeof(Header))
        fail_damaged(archive, "it ends inside a member's header");
    const Header *header = (const Header *)(archive->image.text + offset);
    if (!str_equal(FIELD(header->ar_fmag), STR(ARFMAG)))
        fail_damaged(archive, "a member's header is malformed");
    return header;
}

static Str stored_contents(const Archive *archive, const Header *header) {
    Str contents = {(const char *)(header + 1), read_number(archive, FIELD(header->ar_size), 10)};
    if (contents.length > (size_t)(archive->image.text + archive->image.length - contents.text))
        fail_damaged(archive, "it ends inside a member");
    return contents;
}

Archive archive_open(const char *path, Str image) {
    if (!archive_has_magic(image))
        fail("%s: not an archive", path);
    Archive archive = {.path = path, .image = image, .first_member = SARMAG};
    archive.is_thin = str_starts_with(image, STR(ARCHIVE_THIN_MAGIC));
    while (archive.first_member < image.length) {
        const Header *header = header_at(&archive, archive.first_member);
        Str name = trim_spaces(FIELD(header->ar_name));
        bool is_wide_index = str_equal(name, STR("/SYM64/"));
        Str *table = &archive.long_names;
        if (is_wide_index || str_equal(name, STR("/"))) {
            table = &archive.index;
            archive.index_word = is_wide_index ? 8 : 4;
        } else if (!str_equal(name, STR("//"))) {
            break;
        }
        *table = stored_contents(&archive, header);
        archive.first_member += sizeof *header + align_up(table->length, 2);
    }
    return archive;
}

static Str member_name(const Archive *archive, const Header *header, size_t *origin) {
    Str name = trim_spaces(FIELD(header->ar_name));
    if (str_starts_with(name, STR("#1/")) && name.length > 3)
        fail("%s: archives in the BSD format are not supported", archive->path);
    if (name.length > 1 && name.text[0] == '/') {
        // GNU ar leaves the slash of a 15-letter name behind in the last column of a thin header.
        Str digits = {header->ar_name + 1, sizeof header->ar_name - 2};
        const char *colon = archive->is_thin ? memchr(digits.text, ':', digits.length) : NULL;
        if (colon) {
            digits.length = (size_t)(colon - digits.text);
            Str rest = {colon + 1, (size_t)(name.text + name.length - colon) - 1};
            rest.length -= str_ends_with(rest, STR("/"));
            *origin = read_number(archive, rest, 10);
        }
        size_t start = read_number(archive, digits, 10);
        Str names = archive->long_names;
        const char *end =
            start < names.length ? memchr(names.text + start, '\n', names.length - start) : NULL;
        if (!end)
            fail_damaged(archive, "a member's name lies outside the table of names");
        name = (Str){names.text + start, (size_t)(end - names.text) - start};
    }
    name.length -= str_ends_with(name, STR("/"));
    return name;
}

ArchiveMember archive_member(const Archive *archive, size_t offset) {
    const Header *header = header_at(archive, offset);
    ArchiveMember member = {
        .offset = offset,
        .next = offset + sizeof *header,
        .modified = read_number(archive, FIELD(header->ar_date), 10),
        .user = (uint32_t)read_number(archive, FIELD(header->ar_uid), 10),
        .group = (uint32_t)read_number(archive, FIELD(header->ar_gid), 10),
        .mode = (uint32_t)read_number(archive, FIELD(header->ar_mode), 8),
    };
    member.name = member_name(archive, header, &member.origin);
    if (archive->is_thin) {
        member.contents.length = read_number(archive, FIELD(header->ar_size), 10);
    } else {
        member.contents = stored_contents(archive, header);
        member.next += align_up(member.contents.length, 2);
    }
    return member;
}

ArchiveMembers archive_members(Arena *arena, const Archive *archive) {
    ArchiveMembers members = {0};
    for (size_t at = archive->first_member; at < archive->image.length; at = LAST(&members).next)
        PUSH(arena, &members, archive_member(archive, at));
    return members;
}

const char *archive_member_path(Arena *arena, const char *archive_path, Str name) {
    const char *folder = str_starts_with(name, STR("/")) ? "" : path_folder(arena, archive_path);
    return arena_format(arena, "%s%.*s", folder, STR_ARGS(name));
}

void archive_load(Arena *arena, const Archive *archive, ArchiveMember *member) {
    if (member->contents.text)
        return;
    const char *path = archive_member_path(arena, archive->path, member->name);
    File file;
    if (!file_map(arena->heap, path, &file))
        fail("%s: cannot read its member '%s': %s", archive->path, path, strerror(errno));
    file_note_input(arena->heap, path, &file);
    member->contents = file.contents;
    if (member->origin == 0)
        return;
    Archive inner = archive_open(path, file.contents);
    if (inner.is_thin)
        fail_damaged(archive, "it takes a member from another thin archive");
    ArchiveMember source = archive_member(&inner, member->origin);
    member->contents = source.contents;
    member->inner_name = source.name;
}

const char *archive_shown_name(Arena *arena, const char *archive_path, bool is_thin,
                               const ArchiveMember *member) {
    if (is_thin && member->origin == 0)
        return archive_member_path(arena, archive_path, member->name);
    return arena_string(arena, is_thin ? member->inner_name : member->name);
}

const char *archive_label(Arena *arena, const char *archive_path, const ArchiveMember *member) {
    Str name = member->inner_name.text ? member->inner_name : member->name;
    return arena_format(arena, "%s(%.*s)", archive_path, STR_ARGS(name));
}

// An object that holds only gcc's LTO code has its symbols in a table of gcc's: for each a name,
// the name of its group, and fields of which the first says what kind of symbol it is.
static void add_lto_symbols(Arena *arena, const ElfFile *file, size_t offset,
                            ArchiveSymbols *symbols) {
    enum { UNDEFINED = 2, WEAK_UNDEFINED = 3, FIELD_BYTES = 14 };
    for (uint32_t i = 1; i < file->section_count; i++) {
        const ElfSection *section = &file->sections[i];
        if (!str_starts_with(str_from(elf_section_name(file, section)), STR(".gnu.lto_.symtab")))
            continue;
        Str table = elf_section_bytes(file, section);
        for (size_t at = 0; at < table.length; at += FIELD_BYTES) {
            ArchiveSymbol symbol = {table.text + at,
                                    (uint32_t)strnlen(table.text + at, table.length - at), offset};
            at = MIN(at + symbol.length + 1, table.length);
            at += strnlen(table.text + at, table.length - at) + 1;
            if (at + FIELD_BYTES > table.length)
                elf_fail_damaged(file, "a table ends inside a record");
            if (table.text[at] != UNDEFINED && table.text[at] != WEAK_UNDEFINED)
                PUSH(arena, symbols, symbol);
        }
    }
}

bool archive_add_symbols(Arena *arena, const char *archive_path, const ArchiveMember *member,
                         size_t offset, ArchiveSymbols *symbols) {
    if (!elf_has_magic(member->contents))
        return false;
    ElfFile file = elf_open(archive_label(arena, archive_path, member), member->contents);
    ElfSymbols table = elf_symbols(&file, SHT_SYMTAB);
    for (uint32_t i = table.first_global; i < table.count; i++) {
        if (table.items[i].st_shndx == SHN_UNDEF)
            continue;
        const char *name = elf_string(&file, table.names, table.items[i].st_name);
        if (elf_marks_lto_only(&table.items[i], name))
            add_lto_symbols(arena, &file, offset, symbols);
        else
            PUSH(arena, symbols, (ArchiveSymbol){name, (uint32_t)strlen(name), offset});
    }
    return true;
}

static uint64_t index_number(const Archive *archive, size_t position) {
    const char *bytes = archive->index.text + position * archive->index_word;
    return archive->index_word == 4 ? __builtin_bswap32(*(const ElfWord *)bytes)
                                    : __builtin_bswap64(*(const ElfLong *)bytes);
}

// The index is a count, that many offsets of members, and that many names.
static ArchiveSymbols read_index(Arena *arena, const Archive *archive) {
    size_t words = archive->index.length / archive->index_word;
    if (words == 0 || index_number(archive, 0) >= words)
        fail_damaged(archive, "its index is too short");
    size_t count = index_number(archive, 0);
    const char *name = archive->index.text + (count + 1) * archive->index_word;
    const char *end = archive->index.text + archive->index.length;
    ArchiveSymbols symbols = {0};
    RESERVE(arena, &symbols, count);
    for (; symbols.count < count; symbols.count++) {
        const char *stop = memchr(name, '\0', (size_t)(end - name));
        if (!stop)
            fail_damaged(archive, "its index is too short");
        symbols.items[symbols.count] = (ArchiveSymbol){name, (uint32_t)(stop - name),
                                                       index_number(archive, symbols.count + 1)};
        name = stop + 1;
    }
    return symbols;
}

ArchiveSymbols archive_symbols(Arena *arena, const Archive *archive) {
    if (archive->index_word != 0)
        return read_index(arena, archive);
    ArchiveSymbols symbols = {0};
    ArchiveMembers members = archive_members(arena, archive);
    for (uint32_t i = 0; i < members.count; i++) {
        ArchiveMember *member = &members.items[i];
        archive_load(arena, archive, member);
        archive_add_symbols(arena, archive->path, member, member->offset, &symbols);
    }
    return symbols;
}

const char *archive_describe(Arena *arena, const ArchiveMember *member) {
    char permissions[] = "rwxrwxrwx";
    for (unsigned i = 0; permissions[i]; i++)
        permissions[i] = member->mode & S_IRUSR >> i ? permissions[i] : '-';
    char date[64] = "";
    struct tm parts;
    if (localtime_r(&(time_t){(time_t)member->modified}, &parts))
        strftime(date, sizeof date, "%b %e %H:%M %Y", &parts);
    return arena_format(arena, "%s %u/%u %6zu %s ", permissions, member->user, member->group,
                        member->contents.length, date);
}
