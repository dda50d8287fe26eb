// The ELF reader: views of a file's tables, in place. Whatever it hands out lies inside the file;
// a truncated or damaged file ends in fail(), with a message that names it.
#pragma once

#include "base/vector.h"

#include <elf.h>

// A member of an archive starts at any even address, so no record may be assumed to be aligned.
#define ELF_UNALIGNED __attribute__((aligned(1)))
typedef Elf64_Ehdr ElfHeader ELF_UNALIGNED;
typedef Elf64_Shdr ElfSection ELF_UNALIGNED;
typedef Elf64_Sym ElfSymbol ELF_UNALIGNED;
typedef Elf64_Rela ElfRelocation ELF_UNALIGNED;
typedef Elf64_Phdr ElfSegment ELF_UNALIGNED;
typedef Elf64_Dyn ElfDynamicEntry ELF_UNALIGNED;
typedef uint16_t ElfHalf ELF_UNALIGNED;
typedef uint32_t ElfWord ELF_UNALIGNED;
typedef uint64_t ElfLong ELF_UNALIGNED;

typedef struct {
    const char *name;
    Str image;
    const ElfHeader *header;
    const ElfSection *sections;
    uint32_t section_count;
    Str section_names;
} ElfFile;

typedef struct {
    const ElfSymbol *items;
    uint32_t count;
    uint32_t first_global;
    Str names;
    const ElfWord *wide_sections; // the contents of SHT_SYMTAB_SHNDX, or NULL
} ElfSymbols;

bool elf_has_magic(Str image);
// Whether `image` starts with the header of a 64-bit little-endian file, the kind that can be read.
bool elf_is_readable(Str image);
// Checks the header and finds the section table.
ElfFile elf_open(const char *name, Str image);

_Noreturn COLD void elf_fail_damaged(const ElfFile *file, const char *what);

static inline const ElfSection *elf_section(const ElfFile *file, uint64_t index) {
    if (UNLIKELY(index >= file->section_count))
        elf_fail_damaged(file, "a section index is out of range");
    return &file->sections[index];
}

// Returns the contents of a section that is not SHT_NOBITS.
static inline Str elf_section_bytes(const ElfFile *file, const ElfSection *section) {
    size_t size = file->image.length;
    if (UNLIKELY(section->sh_offset > size || section->sh_size > size - section->sh_offset))
        elf_fail_damaged(file, "a section lies past the end of the file");
    return (Str){file->image.text + section->sh_offset, section->sh_size};
}

// Returns the string at `offset` in a table from elf_strings.
static inline const char *elf_string(const ElfFile *file, Str table, uint64_t offset) {
    if (UNLIKELY(offset >= table.length))
        elf_fail_damaged(file, "a name lies outside its string table");
    return table.text + offset;
}

static inline const char *elf_section_name(const ElfFile *file, const ElfSection *section) {
    return elf_string(file, file->section_names, section->sh_name);
}

// Returns the string table in section `index`.
Str elf_strings(const ElfFile *file, uint64_t index);
// Returns the records of `size` bytes in a section, and sets `*count`.
const void *elf_records(const ElfFile *file, const ElfSection *section, size_t size,
                        uint32_t *count);
// Returns the first section of a type, or NULL.
const ElfSection *elf_find_section(const ElfFile *file, uint32_t type);
// Returns the first section of a name, or NULL.
const ElfSection *elf_find_named_section(const ElfFile *file, const char *name);

// Returns the table of type SHT_SYMTAB or SHT_DYNSYM, which is empty if the file has none.
ElfSymbols elf_symbols(const ElfFile *file, uint32_t type);
// Returns the index of the section that holds a symbol: 0 if it is undefined, absolute or common.
uint32_t elf_symbol_section(const ElfFile *file, const ElfSymbols *symbols, uint32_t index);
// Returns a symbol's name, which for a section's nameless one is that of the section.
const char *elf_symbol_name(const ElfFile *file, const ElfSymbols *symbols, uint32_t index);
// Returns the name by which the copies of the section `group` know each other.
const char *elf_group_signature(const ElfFile *file, const ElfSymbols *symbols,
                                const ElfSection *group);

// Whether this is the symbol by which gcc marks an object that holds only LTO code.
static inline bool elf_marks_lto_only(const ElfSymbol *symbol, const char *name) {
    return symbol->st_shndx == SHN_COMMON && strcmp(name, "__gnu_lto_slim") == 0;
}

// Programs and libraries.

typedef struct {
    const ElfSegment *items;
    uint32_t count;
} ElfSegments;

ElfSegments elf_segments(const ElfFile *file);
// Returns the first segment of a type, or NULL.
const ElfSegment *elf_find_segment(const ElfFile *file, uint32_t type);
// Returns the part of a segment that the file holds.
Str elf_segment_bytes(const ElfFile *file, const ElfSegment *segment);
// Returns what the file holds from an address to the end of its segment, which may be nothing.
Str elf_bytes_from(const ElfFile *file, uint64_t address);
// Whether a section lies in a segment, both in the file and in memory.
bool elf_segment_holds(const ElfSegment *segment, const ElfSection *section);
// Returns the address at which a section is loaded, which a script may set apart from sh_addr.
uint64_t elf_load_address(const ElfFile *file, const ElfSection *section);

typedef struct {
    const ElfDynamicEntry *items; // up to and with the first DT_NULL
    uint32_t count;
    Str strings; // for elf_string
} ElfDynamic;

// Finds the dynamic section as the dynamic linker does, with no need of a section table. It is
// empty if the file has none.
ElfDynamic elf_dynamic(const ElfFile *file);
// Returns the value of the first entry with a tag, or 0.
uint64_t elf_dynamic_value(const ElfDynamic *dynamic, int64_t tag);

typedef struct {
    Str owner; // without its NUL
    uint32_t type;
    Str contents;
} ElfNote;

// Takes the first note off `*rest`, the contents of a section or segment with that alignment.
// Returns false if there is none.
bool elf_next_note(const ElfFile *file, Str *rest, uint64_t alignment, ElfNote *note);

// Symbol versions.

// One name in SHT_GNU_verdef or SHT_GNU_verneed. Names that share a record are neighbours.
typedef struct {
    const char *name;
    const char *library;           // that it is needed from; NULL if it is defined here
    uint32_t record;               // the offset of its record in the section
    uint32_t offset;               // the same for the name itself
    uint16_t revision, name_count; // of the record
    uint16_t position;             // in the record; for a definition, all but 0 are its parents
    uint16_t index, flags;
} ElfVersion;

typedef Vector(ElfVersion) ElfVersionList;

// Returns the names in a section of either type.
ElfVersionList elf_version_list(Arena *arena, const ElfFile *file, const ElfSection *section);
// The same for the first section of a type, if the file has one.
ElfVersionList elf_find_version_list(Arena *arena, const ElfFile *file, uint32_t type);
// Returns the version of each dynamic symbol, or NULL if the file has no such table.
const ElfHalf *elf_symbol_versions(const ElfFile *file, const ElfSymbols *dynamic_symbols);

typedef struct {
    const ElfHalf *of_symbols; // one for each dynamic symbol, or NULL
    Vector(const ElfVersion *) by_index;
} ElfVersions;

ElfVersions elf_versions(Arena *arena, const ElfFile *file, const ElfSymbols *dynamic_symbols);
// Returns the version that a dynamic symbol has or needs, or NULL if it is local or the base one.
const ElfVersion *elf_version_of(const ElfVersions *versions, uint32_t symbol);
// Returns what joins the symbol's name to that version: "@@" for a default, or else "@".
const char *elf_version_joint(const ElfVersions *versions, uint32_t symbol);

typedef struct {
    bool is_gnu;
    uint32_t bucket_count, first_symbol, chain_count, filter_mask, filter_shift;
    const ElfLong *filter;
    const ElfWord *buckets, *chains;
} ElfHashTable;

// Returns the table, in GNU's form or System V's, at the start of `bytes`.
ElfHashTable elf_hash_table(const ElfFile *file, Str bytes, bool is_gnu);

// The dynamic side of a shared library.
typedef struct {
    ElfFile file;
    ElfSymbols symbols;
    uint32_t import_end;      // no symbol from here on is undefined
    const ElfHalf *versions;  // one for each symbol, or NULL
    StringList version_names; // of the versions that it defines, by index; NULL in the gaps
    const char *soname;       // or NULL
    const char *run_path;     // or NULL
    const char *auditors;     // or NULL
    StringList needed;
    ElfHashTable hash;
} ElfLibrary;

enum { ELF_VERSION_HIDDEN = 0x8000 };

ElfLibrary elf_open_library(Arena *arena, const ElfFile *file);

uint32_t elf_gnu_hash(Str name);
uint32_t elf_sysv_hash(Str name);

// Returns a symbol's entry in the table of versions, with its ELF_VERSION_HIDDEN bit.
static inline uint16_t elf_symbol_version(const ElfLibrary *library, uint32_t index) {
    return library->versions ? library->versions[index] : VER_NDX_GLOBAL;
}

// Returns the name of a version that the library defines, or NULL for the base version.
const char *elf_version_name(const ElfLibrary *library, uint16_t version);

// Finds a definition through the library's own hash table; returns its index, or 0. `version` is
// the name of a version, NULL for the default one, or "" for any.
uint32_t elf_find_export(const ElfLibrary *library, Str name, uint32_t gnu_hash,
                         const char *version);
