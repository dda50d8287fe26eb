// What the parts of readelf share.
#pragma once

#include "inspect/processor.h"
#include "inspect/readelf.h"

#include <inttypes.h>

// One file being shown.
typedef struct {
    Inspection *inspection;
    Arena *arena;
    Buffer *out;
    const ElfFile *file;
    const ReadelfOptions *options;
    bool is_wide;
    const Processor *processor;
} Display;

// Appends the names of the bits in `flags`, lowest first. One with no name is `unknown`, a format
// that may show its value.
void put_flag_names(Buffer *out, const NamedValue *table, uint64_t flags, const char *separator,
                    const char *unknown);

// Appends a name with control characters spelled out, cut to `width` unless the display is wide,
// and padded if the width is given as negative. Returns how many characters that took.
size_t display_name(const Display *display, const char *name, int width);
// Returns a section's name with control characters spelled out.
const char *display_section_name(const Display *display, const ElfSection *section);

typedef struct {
    uint32_t type; // SHT_SYMTAB or SHT_DYNSYM
    ElfSymbols symbols;
    ElfVersions versions;
} VersionedSymbols;

VersionedSymbols display_read_symbols(const Display *display, uint32_t type);
// Returns "@VERSION" or its like, which the symbol that names a version goes without.
const char *display_version_suffix(const Display *display, const VersionedSymbols *table,
                                   uint32_t index, bool shows_index);

static inline bool is_control(char byte) {
    return (uint8_t)byte < ' ' || byte == '\x7f';
}

static inline const char *entries_word(uint64_t count) {
    return count == 1 ? "entry" : "entries";
}

void display_header(const Display *display);
void display_sections(const Display *display);
void display_groups(const Display *display);
void display_segments(const Display *display);
void display_dynamic(const Display *display);
void display_relocations(const Display *display);
void display_symbols(const Display *display);
void display_histograms(const Display *display);
void display_versions(const Display *display);
void display_dumps(const Display *display);
void display_notes(const Display *display);
