// The order of readelf's parts, and how all of them show names.
#include "inspect/readelf_part.h"

#include "base/fail.h"

#include <stdlib.h>

const char *name_of_value(const NamedValue *table, uint64_t value) {
    while (table && table->name && table->value != value)
        table++;
    return table ? table->name : NULL;
}

void put_flag_names(Buffer *out, const NamedValue *table, uint64_t flags, const char *separator,
                    const char *unknown) {
    while (flags != 0) {
        uint64_t bit = flags & -flags;
        const char *name = name_of_value(table, bit);
        if (name)
            buffer_text(out, name);
        else
            buffer_format(out, unknown, bit);
        flags -= bit;
        buffer_text(out, flags ? separator : "");
    }
}

// Appends as much of `name` as fits in `room`, and returns how much that is.
static size_t put_visible(Buffer *out, const char *name, size_t room) {
    char *start = buffer_reserve(out, 2 * strlen(name)), *next = start;
    for (; *name && (size_t)(next - start) + is_control(*name) < room; name++) {
        if (is_control(*name))
            *next++ = '^';
        *next++ = (char)(is_control(*name) ? *name + '@' : *name);
    }
    out->length += (size_t)(next - start);
    return (size_t)(next - start);
}

size_t display_name(const Display *display, const char *name, int width) {
    static const Str ellipsis = {"[...]", 5};
    if (width == 0)
        return 0;
    unsigned flags = display->options->flags;
    size_t columns = (size_t)abs(width), room = display->is_wide ? SIZE_MAX : columns;
    bool is_marked =
        !display->is_wide && !(flags & READELF_SILENT_TRUNCATION) && strlen(name) > room;
    if (flags & READELF_DEMANGLE)
        name = demangle(&display->inspection->demangler, display->arena, name);
    size_t length =
        put_visible(display->out, name, is_marked ? room - MIN(room, ellipsis.length) : room);
    if (is_marked) {
        buffer_str(display->out, ellipsis);
        length += ellipsis.length;
    }
    if (width > 0 || length >= columns)
        return length;
    buffer_fill(display->out, ' ', columns - length);
    return columns;
}

const char *display_section_name(const Display *display, const ElfSection *section) {
    enum { LONGEST = 256 };
    Buffer text = {.arena = display->arena};
    put_visible(&text, elf_section_name(display->file, section), LONGEST);
    return buffer_terminate(&text);
}

static void display_unwind(const Display *display) {
    if (!display->processor->unwind_remark)
        fail("%s: its processor's unwind tables cannot be shown", display->file->name);
    buffer_text(display->out, display->processor->unwind_remark);
}

static void display_attributes(const Display *display) {
    if (elf_find_section(display->file, SHT_GNU_ATTRIBUTES) || !display->processor->title)
        fail("%s: its processor's attributes cannot be shown", display->file->name);
}

static void show_file(Inspection *inspection, const InspectedFile *input, const void *context) {
    static const struct {
        unsigned flags; // any of which asks for it; 0 if it decides for itself
        void (*show)(const Display *);
    } parts[] = {
        {READELF_HEADER, display_header},
        {READELF_SECTIONS, display_sections},
        {READELF_GROUPS, display_groups},
        {READELF_SEGMENTS, display_segments},
        {READELF_DYNAMIC, display_dynamic},
        {READELF_RELOCATIONS, display_relocations},
        {READELF_UNWIND, display_unwind},
        {READELF_SYMBOLS | READELF_DYNAMIC_SYMBOLS, display_symbols},
        {READELF_HISTOGRAM, display_histograms},
        {READELF_VERSIONS, display_versions},
        {0, display_dumps},
        {READELF_NOTES, display_notes},
        {READELF_ATTRIBUTES, display_attributes},
    };
    const ReadelfOptions *options = context;
    Display display = {
        inspection, &inspection->scratch,          &inspection->out,          &input->file,
        options,    options->flags & READELF_WIDE, processor_of(&input->file)};
    if (input->is_thin_member)
        buffer_format(display.out, "\nFile: %s[%s]\n", input->path, input->member);
    else if (input->member || options->names_each_file)
        buffer_format(display.out, "\nFile: %s\n", input->file.name);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i].flags == 0 || parts[i].flags & options->flags)
            parts[i].show(&display);
    }
}

int readelf_show(Inspection *inspection, StringList paths, const ReadelfOptions *options) {
    return inspection_walk(inspection, paths, (InspectionVisitor){show_file, NULL, options});
}
