// The walk over a tool's operands, and its output.
#include "inspect/inspection.h"

#include "base/fail.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

typedef struct {
    Inspection *inspection;
    InspectionVisitor visitor;
    const char *path;
    Archive archive;
    ArchiveMember member;
} Walk;

Inspection *inspection_create(Arena *arena, const char *tool) {
    Inspection *inspection = NEW(arena, Inspection);
    *inspection = (Inspection){tool, arena, {.heap = arena->heap}, .out = {.arena = arena}};
    return inspection;
}

void inspection_flush(Inspection *inspection) {
    Str text = buffer_contents(&inspection->out);
    inspection->out.length = 0;
    if (text.length != 0 &&
        (fwrite(text.text, 1, text.length, stdout) != text.length || fflush(stdout) != 0)) {
        inspection->cannot_write = true;
        fail("cannot write to standard output: %s", strerror(errno));
    }
}

static void report(Inspection *inspection, const char *level, const char *format,
                   va_list arguments) {
    const char *message = arena_vformat(&inspection->scratch, format, arguments);
    inspection_flush(inspection);
    fprintf(stderr, "kiln-%s: %s%s\n", inspection->tool, level, message);
}

void inspection_remark(Inspection *inspection, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(inspection, "", format, arguments);
    va_end(arguments);
}

void inspection_error(Inspection *inspection, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(inspection, "error: ", format, arguments);
    va_end(arguments);
    inspection->status = 1;
}

static void attempt_step(Walk *walk, void (*step)(void *)) {
    Inspection *inspection = walk->inspection;
    Failure failure;
    if (!attempt(step, walk, &failure)) {
        if (inspection->cannot_write)
            fail("%s", failure.message);
        if (inspection->out.length != 0 &&
            inspection->out.bytes[inspection->out.length - 1] != '\n')
            buffer_byte(&inspection->out, '\n');
        inspection_error(inspection, "%s", failure.message);
    }
    arena_reset(&inspection->scratch);
    inspection_drain(inspection);
}

static void visit_member(void *argument) {
    Walk *walk = argument;
    Arena *scratch = &walk->inspection->scratch;
    ArchiveMember *member = &walk->member;
    archive_load(scratch, &walk->archive, member);
    const char *label = archive_label(scratch, walk->path, member);
    if (str_starts_with(member->contents, STR("BC\xc0\xde")))
        fail("%s: LLVM bitcode is not supported", label);
    // An archive may hold anything, such as a Rust library's metadata.
    if (!elf_has_magic(member->contents)) {
        inspection_remark(walk->inspection, "%s: file format not recognized", label);
        return;
    }
    InspectedFile input = {walk->path,
                           archive_shown_name(scratch, walk->path, walk->archive.is_thin, member),
                           elf_open(label, member->contents), walk->archive.is_thin, member};
    walk->visitor.visit(walk->inspection, &input, walk->visitor.context);
}

static void visit_operand(void *argument) {
    Walk *walk = argument;
    struct stat status;
    if (stat(walk->path, &status) == 0 && S_ISCHR(status.st_mode))
        fail("'%s' is not an ordinary file", walk->path);
    File file = file_map_or_fail(walk->inspection->arena->heap, walk->path);
    if (!archive_has_magic(file.contents)) {
        InspectedFile input = {walk->path, NULL, elf_open(walk->path, file.contents), false, NULL};
        walk->visitor.visit(walk->inspection, &input, walk->visitor.context);
        return;
    }
    walk->archive = archive_open(walk->path, file.contents);
    if (walk->visitor.enter_archive)
        walk->visitor.enter_archive(walk->inspection, &walk->archive, walk->visitor.context);
    for (size_t at = walk->archive.first_member; at < file.contents.length;
         at = walk->member.next) {
        walk->member = archive_member(&walk->archive, at);
        attempt_step(walk, visit_member);
    }
}

int inspection_walk(Inspection *inspection, StringList paths, InspectionVisitor visitor) {
    for (uint32_t i = 0; i < paths.count; i++)
        attempt_step(&(Walk){inspection, visitor, .path = paths.items[i]}, visit_operand);
    inspection_flush(inspection);
    return inspection->status;
}

static ALWAYS_INLINE char *write_digits(char *end, uint64_t value, unsigned radix) {
    do {
        *--end = "0123456789abcdef"[value % radix];
        value /= radix;
    } while (value != 0);
    return end;
}

void put_number(Buffer *out, uint64_t value, unsigned radix, unsigned width, char fill) {
    enum { WIDEST = 64 };
    assert(width <= WIDEST);
    char text[WIDEST];
    char *end = text + sizeof text;
    memset(text, fill, sizeof text);
    // A constant radix needs no division.
    char *start = radix == 16   ? write_digits(end, value, 16)
                  : radix == 10 ? write_digits(end, value, 10)
                                : write_digits(end, value, radix);
    size_t length = MAX((size_t)(end - start), width);
    buffer_append(out, end - length, length);
}

void put_padded(Buffer *out, const char *text, size_t width) {
    size_t length = strlen(text);
    buffer_append(out, text, length);
    if (length < width)
        buffer_fill(out, ' ', width - length);
}
