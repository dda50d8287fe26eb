// readelf's dumps of a section's contents, as bytes or as strings.
#include "inspect/readelf_part.h"

#include "obj/compress.h"

#include <stdlib.h>

enum { AS_HEX = 1, AS_STRINGS = 2, IS_RELOCATED = 4, LINE_BYTES = 16 };

static void put_hex_lines(const Display *display, Str bytes, uint64_t address) {
    Buffer *out = display->out;
    for (size_t start = 0; start < bytes.length; start += LINE_BYTES) {
        buffer_text(out, "  0x");
        put_hex(out, address + start, 8);
        for (size_t i = start; i < start + LINE_BYTES; i++) {
            buffer_fill(out, ' ', (i % 4 == 0) + (i < bytes.length ? 0 : 2));
            if (i < bytes.length)
                put_hex(out, (uint8_t)bytes.text[i], 2);
        }
        buffer_byte(out, ' ');
        for (size_t i = start; i < MIN(start + LINE_BYTES, bytes.length); i++)
            buffer_byte(out, printable(bytes.text[i]));
        buffer_byte(out, '\n');
        inspection_drain(display->inspection);
    }
}

// Shows a string up to its end or its next line break, and returns the offset after that.
static size_t put_string_line(Buffer *out, Str bytes, size_t at) {
    size_t start = at;
    while (at < bytes.length && is_printable(bytes.text[at]))
        at++;
    buffer_append(out, bytes.text + start, at - start);
    while (at < bytes.length) {
        char byte = bytes.text[at++];
        if (byte == '\0' || byte == '\n') {
            buffer_text(out, byte ? "\\n" : "");
            break;
        }
        buffer_fill(out, '^', is_control(byte));
        buffer_byte(out, is_control(byte) ? byte + '@' : byte);
    }
    buffer_byte(out, '\n');
    return at;
}

static void put_strings(const Display *display, Str bytes) {
    bool has_any = false, continues = false;
    for (size_t at = 0; at < bytes.length;) {
        if (!is_printable(bytes.text[at])) {
            at++;
            continue;
        }
        if (continues) {
            buffer_text(display->out, "            ");
        } else {
            buffer_text(display->out, "  [");
            put_number(display->out, at, 16, 6, ' ');
            buffer_text(display->out, "]  ");
        }
        at = put_string_line(display->out, bytes, at);
        continues = bytes.text[at - 1] == '\n' && at < bytes.length && bytes.text[at] != '\0';
        has_any = true;
        inspection_drain(display->inspection);
    }
    buffer_text(display->out, has_any ? "" : "  No strings found in this section.");
}

static void put_dump(const Display *display, const ElfSection *section, bool is_hex,
                     bool is_relocated) {
    const char *name = display_section_name(display, section);
    if (section->sh_size == 0 || section->sh_type == SHT_NOBITS) {
        buffer_format(display->out, "Section '%s' has no data to dump.\n", name);
        return;
    }
    Str bytes = display->options->flags & READELF_DECOMPRESS
                    ? elf_section_contents(display->arena, display->file, section).bytes
                    : elf_section_bytes(display->file, section);
    buffer_format(display->out, "\n%s dump of section '%s':\n", is_hex ? "Hex" : "String", name);
    if (is_relocated)
        buffer_format(display->out,
                      "%s This section has relocations against it, but these have NOT been applied "
                      "to this dump.\n",
                      is_hex ? " NOTE:" : "  Note:");
    if (is_hex)
        put_hex_lines(display, bytes, section->sh_addr);
    else
        put_strings(display, bytes);
    buffer_byte(display->out, '\n');
}

static void mark_sections(const Display *display, StringList requests, uint8_t mark,
                          uint8_t *marks) {
    const ElfFile *file = display->file;
    for (uint32_t i = 0; i < requests.count; i++) {
        const char *request = requests.items[i];
        char *end;
        unsigned long number = strtoul(request, &end, 0);
        bool is_found = false;
        for (uint32_t j = 0; j < file->section_count; j++) {
            if (*end ? strcmp(elf_section_name(file, &file->sections[j]), request) == 0
                     : j == number) {
                marks[j] |= mark;
                is_found = true;
            }
        }
        if (!is_found)
            inspection_remark(display->inspection,
                              "warning: %s: section '%s' was not dumped because it does not exist",
                              file->name, request);
    }
}

void display_dumps(const Display *display) {
    const ElfFile *file = display->file;
    uint8_t *marks = NEW_ARRAY(display->arena, uint8_t, file->section_count);
    mark_sections(display, display->options->hex_dumps, AS_HEX, marks);
    mark_sections(display, display->options->string_dumps, AS_STRINGS, marks);
    for (uint32_t i = 0; i < file->section_count; i++) {
        const ElfSection *section = &file->sections[i];
        if ((section->sh_type == SHT_RELA || section->sh_type == SHT_REL) &&
            section->sh_size != 0 && section->sh_info < file->section_count)
            marks[section->sh_info] |= IS_RELOCATED;
    }
    for (uint32_t i = 0; i < file->section_count; i++) {
        if (marks[i] & AS_HEX)
            put_dump(display, &file->sections[i], true, marks[i] & IS_RELOCATED);
        if (marks[i] & AS_STRINGS)
            put_dump(display, &file->sections[i], false, marks[i] & IS_RELOCATED);
    }
}
