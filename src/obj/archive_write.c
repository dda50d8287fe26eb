// Writing archives. The index and the table of long names come first, and the index holds the
// offsets of the members, so everything is measured before a byte is written.
#include "obj/archive.h"

#include "base/buffer.h"
#include "base/fail.h"
#include "base/output.h"

#include <ar.h>

typedef struct ar_hdr Header;

enum { BATCH_BYTES = 256 << 10 };

typedef struct {
    const char *path;
    Output *output;
    Buffer batch; // gathers small pieces into one system call
} Writer;

static void flush(Writer *writer) {
    output_write(writer->output, buffer_contents(&writer->batch));
    writer->batch.length = 0;
}

static void put(Writer *writer, Str bytes) {
    if (writer->batch.length + bytes.length > BATCH_BYTES)
        flush(writer);
    if (bytes.length > BATCH_BYTES)
        output_write(writer->output, bytes);
    else
        buffer_str(&writer->batch, bytes);
}

static void put_contents(Writer *writer, Str bytes) {
    put(writer, bytes);
    put(writer, (Str){"\n", bytes.length % 2});
}

// Returns false, with the field cut short, if the number does not fit.
static bool set_number(char *field, size_t size, uint64_t value, unsigned base) {
    size_t length = 1;
    for (uint64_t rest = value; rest >= base && length < size; rest /= base)
        length++;
    for (; length != 0; value /= base)
        field[--length] = (char)('0' + value % base);
    return value == 0;
}

// `details` is NULL for a table, whose header has only a name and a size.
static void put_header(Writer *writer, Str name, const ArchiveMember *details, uint64_t size) {
    Header header;
    memset(&header, ' ', sizeof header);
    memcpy(header.ar_name, name.text, name.length);
    memcpy(header.ar_fmag, ARFMAG, sizeof header.ar_fmag);
    if (details) {
        set_number(header.ar_date, sizeof header.ar_date, details->modified, 10);
        set_number(header.ar_uid, sizeof header.ar_uid, details->user, 10);
        set_number(header.ar_gid, sizeof header.ar_gid, details->group, 10);
        set_number(header.ar_mode, sizeof header.ar_mode, details->mode, 8);
    }
    if (!set_number(header.ar_size, sizeof header.ar_size, size, 10))
        fail("%s: a member of ten billion bytes or more does not fit in an archive", writer->path);
    put(writer, BYTES_OF(header));
}

// Returns the name for a member's header, which for a long name is its offset in `long_names`.
static Str header_name(Arena *arena, Str name, bool is_thin, Buffer *long_names) {
    if (memchr(name.text, '\n', name.length))
        fail("the name of a member cannot hold a line break");
    Buffer text = {.arena = arena};
    if (!is_thin && name.length < sizeof((Header){0}.ar_name) &&
        !memchr(name.text, '/', name.length)) {
        buffer_str(&text, name);
        buffer_byte(&text, '/');
    } else {
        buffer_byte(&text, '/');
        buffer_decimal(&text, (int64_t)long_names->length);
        buffer_str(long_names, name);
        buffer_text(long_names, "/\n");
    }
    return buffer_contents(&text);
}

// The same for a member taken from an ordinary archive. Neighbours share that archive's name.
static Str nested_header_name(Arena *arena, const ArchiveMember *member, bool repeats_name,
                              Buffer *long_names) {
    if (!repeats_name)
        header_name(arena, member->name, true, long_names);
    size_t start = long_names->length - member->name.length - strlen("/\n");
    Str name = str_from(arena_format(arena, "/%zu:%zu", start, member->origin));
    if (name.length > sizeof((Header){0}.ar_name))
        fail("%.*s: the archive is too large to go into a thin one", STR_ARGS(member->name));
    return name;
}

static void append_big_endian(Buffer *buffer, uint64_t value, unsigned size) {
    value = __builtin_bswap64(value);
    buffer_append(buffer, (const char *)&value + sizeof value - size, size);
}

// The symbols' offsets count from the first member, which only `gap` bytes part from the index.
static void put_index(Writer *writer, ArchiveSymbols symbols, uint64_t gap) {
    uint64_t name_bytes = 0;
    for (uint32_t i = 0; i < symbols.count; i++)
        name_bytes += symbols.items[i].length + 1;
    uint64_t words = (uint64_t)symbols.count + 1;
    uint64_t first_member = SARMAG + sizeof(Header) + align_up(name_bytes, 2) + gap;
    uint64_t last_member = symbols.count ? LAST(&symbols).member : 0;
    unsigned word = first_member + 4 * words + last_member > UINT32_MAX ? 8 : 4;
    Buffer index = {.arena = writer->batch.arena};
    buffer_reserve(&index, word * words + name_bytes + 1);
    append_big_endian(&index, symbols.count, word);
    for (uint32_t i = 0; i < symbols.count; i++)
        append_big_endian(&index, first_member + word * words + symbols.items[i].member, word);
    for (uint32_t i = 0; i < symbols.count; i++)
        buffer_append(&index, symbols.items[i].name, symbols.items[i].length + 1);
    buffer_fill(&index, '\0', name_bytes % 2);
    put_header(writer, word == 4 ? STR("/") : STR("/SYM64/"), &(ArchiveMember){0}, index.length);
    put(writer, buffer_contents(&index));
}

bool archive_write(Arena *arena, const char *path, ArchiveMembers members, ArchiveStyle style) {
    Str *names = NEW_ARRAY(arena, Str, members.count);
    Buffer long_names = {.arena = arena};
    ArchiveSymbols symbols = {0};
    bool has_objects = false;
    uint64_t offset = 0;
    for (uint32_t i = 0; i < members.count; i++) {
        const ArchiveMember *member = &members.items[i];
        if (member->origin != 0)
            names[i] = nested_header_name(
                arena, member, i != 0 && str_equal(member[-1].name, member->name), &long_names);
        else
            names[i] = header_name(arena, member->name, style.is_thin, &long_names);
        if (style.has_index)
            has_objects |= archive_add_symbols(arena, path, member, offset, &symbols);
        offset += sizeof(Header) + (style.is_thin ? 0 : align_up(member->contents.length, 2));
    }
    buffer_fill(&long_names, '\n', long_names.length % 2);

    Writer writer = {path, output_open(arena, path, style.mode), {.arena = arena}};
    buffer_reserve(&writer.batch, MIN(offset, BATCH_BYTES));
    put(&writer, style.is_thin ? STR(ARCHIVE_THIN_MAGIC) : STR(ARMAG));
    if (has_objects)
        put_index(&writer, symbols, long_names.length ? sizeof(Header) + long_names.length : 0);
    if (long_names.length != 0) {
        put_header(&writer, STR("//"), NULL, long_names.length);
        put(&writer, buffer_contents(&long_names));
    }
    for (uint32_t i = 0; i < members.count; i++) {
        put_header(&writer, names[i], &members.items[i], members.items[i].contents.length);
        if (!style.is_thin)
            put_contents(&writer, members.items[i].contents);
    }
    flush(&writer);
    return output_commit(writer.output);
}
