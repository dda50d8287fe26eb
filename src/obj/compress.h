// Compressed sections: ELF's own form, marked SHF_COMPRESSED, and GNU's older one, which is known
// by a name that starts with ".zdebug".
#pragma once

#include "obj/elf_read.h"

typedef enum {
    COMPRESSION_NONE,
    COMPRESSION_ZLIB,
    COMPRESSION_ZLIB_GNU,
    COMPRESSION_ZSTD,
} Compression;

// The method that an option names, where NULL names the usual one. Fails on an unknown name.
Compression compression_named(const char *name);

// A section as it would be without compression.
typedef struct {
    const char *name;
    Str bytes;
    uint64_t alignment;
} ElfContents;

// Returns COMPRESSION_NONE for an ordinary section, and fails if the method is unknown.
Compression elf_section_compression(const ElfFile *file, const ElfSection *section);

// Returns the contents of a section that is not SHT_NOBITS: in place if it is an ordinary one, and
// otherwise expanded into `arena`.
ElfContents elf_section_contents(Arena *arena, const ElfFile *file, const ElfSection *section);

// Returns the compressed form of `plain`, with its header and, for GNU's form, its new name. If
// that would be no smaller, its `bytes.text` is NULL. The caller sets SHF_COMPRESSED, but for GNU's
// form.
ElfContents elf_compress(Arena *arena, Compression method, ElfContents plain);
