// What the object tools share: the walk over operands and archive members, in which a bad file is
// reported and the rest are still done, and buffered standard output.
#pragma once

#include "base/buffer.h"
#include "obj/archive.h"
#include "obj/demangle.h"
#include "obj/elf_read.h"

typedef struct {
    const char *tool; // such as "nm", for messages
    Arena *arena;     // lasts for the whole run
    Arena scratch;    // emptied after each file or member
    Buffer out;       // standard output
    Demangler demangler;
    int status;        // 1 once an error has been reported
    bool cannot_write; // which ends the run
} Inspection;

// A file, or a member of an archive.
typedef struct {
    const char *path;   // the operand
    const char *member; // its name in the archive (its path, in a thin one), or NULL
    ElfFile file;       // whose name is "path" or "path(member)"
    bool is_thin_member;
    const ArchiveMember *header; // of a member, or NULL
} InspectedFile;

typedef struct {
    void (*visit)(Inspection *inspection, const InspectedFile *input, const void *context);
    // Called before an archive's members are visited. May be NULL.
    void (*enter_archive)(Inspection *inspection, const Archive *archive, const void *context);
    const void *context;
} InspectionVisitor;

Inspection *inspection_create(Arena *arena, const char *tool);

// Visits each ELF file and each member of each archive, and then writes out the output. If one
// cannot be read or its visit calls fail(), that is reported and the walk goes on. Returns the
// exit status.
int inspection_walk(Inspection *inspection, StringList paths, InspectionVisitor visitor);

// Writes out all output so far. Fails if it cannot.
void inspection_flush(Inspection *inspection);

// The same, once enough has gathered. A long listing calls this after each line.
static inline void inspection_drain(Inspection *inspection) {
    if (UNLIKELY(inspection->out.length >= 64 << 10))
        inspection_flush(inspection);
}

// Prints "kiln-TOOL: MESSAGE" on standard error, after the output so far.
PRINTF_LIKE(2) void inspection_remark(Inspection *inspection, const char *format, ...);
// The same for an error, which sets the status.
PRINTF_LIKE(2) void inspection_error(Inspection *inspection, const char *format, ...);

// Appends `value` in `radix`, at most 16, with `fill` before it up to `width` characters. This is
// several times faster than buffer_format.
void put_number(Buffer *out, uint64_t value, unsigned radix, unsigned width, char fill);

// A number of a table after its `gap`, filled out with zeros in hexadecimal and else with spaces.
static inline void put_column(Buffer *out, const char *gap, uint64_t value, unsigned radix,
                              unsigned width) {
    buffer_text(out, gap);
    put_number(out, value, radix, width, radix == 16 ? '0' : ' ');
}

static inline void put_hex(Buffer *out, uint64_t value, unsigned width) {
    put_number(out, value, 16, width, '0');
}

// Appends `text`, and spaces after it up to `width` characters.
void put_padded(Buffer *out, const char *text, size_t width);

static inline bool is_printable(char byte) {
    return byte >= ' ' && byte <= '~';
}

// Returns the byte as the margin of a dump shows it.
static inline char printable(char byte) {
    return is_printable(byte) ? byte : '.';
}
