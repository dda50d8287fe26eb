// What a link is made of: files, sections and symbols, and the state that the passes share.
#pragma once

#include "base/affixes.h"
#include "base/fail.h"
#include "base/map.h"
#include "base/output.h"
#include "base/thread.h"
#include "link/link.h"
#include "obj/archive.h"
#include "obj/demangle.h"
#include "obj/elf_header.h"

typedef struct Object Object;
typedef struct Library Library;
typedef struct Section Section;
typedef struct OutputSection OutputSection;
typedef struct Pieces Pieces;
typedef struct Pool Pool;
typedef struct Frame Frame;
typedef struct Script Script;
typedef struct ArchiveSearch ArchiveSearch;
typedef struct Inquiry Inquiry;
typedef struct Errands Errands;
typedef struct Islands Islands;

enum { WORD = 8 };      // the size of an address
enum { LOOKAHEAD = 8 }; // how many turns of a loop a prefetch is given

// Symbols

typedef enum {
    SYMBOL_UNDEFINED,
    SYMBOL_SHARED, // defined by a shared library
    SYMBOL_COMMON,
    SYMBOL_DEFINED, // absolute if it has no section
} SymbolKind;

// What relocations ask of a symbol.
enum {
    NEEDS_GOT = 1,
    NEEDS_PLT = 2,
    NEEDS_ADDRESS = 4, // its PLT entry, or a copy, must stand for it everywhere
    NEEDS_TLS_GENERAL = 8,
    NEEDS_TLS_DESCRIPTOR = 16,
    NEEDS_TLS_ENTRY = 32,
    NEEDS_DYNAMIC_SYMBOL = 64,
    NEEDS_LISTING = 128, // in the symbol table, for a relocation that is passed on
};

// A symbol's places in the tables that the linker makes. Few symbols have any.
typedef struct {
    uint32_t got, tls_general, tls_descriptor, tls_entry; // offsets in the GOT
    uint32_t plt;                                         // the number of its entry
    uint32_t dynamic_index;
    uint32_t dynamic_name;
    uint32_t table_index; // with NEEDS_LISTING
} Slots;

typedef struct {
    const char *name; // may go on past `length`, with "@@VERSION"
    union {
        Object *object;   // that defines it, or first refers to it; NULL if the linker does
        Library *library; // for SYMBOL_SHARED
    };
    Section *section;
    // Its offset in `section` until addresses are assigned, and then its address. Before that, a
    // common symbol has its alignment here, and a shared one its address in its library.
    uint64_t value;
    uint64_t size;
    Slots *slots;
    uint32_t length;
    uint32_t gnu_hash; // 0 until it is needed
    uint16_t version;  // an index among the versions of the output, or of its library
    uint8_t kind;
    uint8_t type;
    uint8_t binding;
    uint8_t visibility : 2;
    bool is_large : 1;      // a common symbol that belongs among the large data
    bool is_discarded : 1;  // with its section; known once sections are placed
    uint8_t marks : 4;      // the high half of st_other, which is the processor's
    uint8_t needs;          // set by many threads
    bool is_referenced : 1; // by an object or an option
    bool is_required : 1;   // the same, and not weakly
    bool is_wanted : 1;     // worth an archive member: required, or needed by a shared library
    bool has_version : 1;   // its name holds an '@'
    bool is_localized : 1;  // global in its object, local in the output
    bool is_exported : 1;
    bool is_preemptible : 1; // the dynamic linker decides what it means
    bool is_wrapped : 1;     // references to it go to another name
} Symbol;

static_assert(sizeof(Symbol) == 64, "a symbol fills one cache line");

enum { MARKS_SHIFT = 4 };

typedef Vector(Symbol *) SymbolList;

// Symbols that lie side by side: an object's locals, or a block of globals. One thread takes one.
typedef struct {
    Symbol *symbols;
    uint32_t count;
    // Their places in the output's symbol table and its strings; while it is measured, their
    // shares.
    uint32_t next_local, next_global;
    uint64_t next_name;
} SymbolRun;

// Sections

// A section of an object, or one that the linker makes, which has no `object`.
struct Section {
    Object *object;
    OutputSection *output; // NULL until it is placed, and if it is left out
    const char *name;
    const char *bytes; // NULL for zeros, and for a table that is written in place
    uint64_t size;
    uint64_t address; // outside memory, the offset in its output section
    const ElfRelocation *relocations;
    union {
        Pieces *pieces;      // if `is_merged`
        Pool *pool;          // if the linker makes it of merged sections
        Section *survivor;   // if a discarded duplicate: the copy that debug information may use
        const Frame *frames; // if code: its unwind records, chained
    };
    uint32_t relocation_count;
    uint32_t type;
    uint32_t flags;
    uint32_t entry_size;
    uint32_t subject; // with SHF_LINK_ORDER: the index of the section that it describes
    uint8_t alignment_log;
    uint8_t rule; // what its name says of its place, if that has been looked up; otherwise 0
    bool is_live;
    bool is_duplicate; // of an earlier COMDAT group; or in some other way never in the output
    bool is_retained;  // a root for --gc-sections
    bool is_merged;
};

typedef Vector(Section *) SectionList;

// A section that joins an output section after the members have been put in order.
typedef struct {
    Section *section, *beside;
    bool comes_first;
} Neighbour;

typedef Vector(Neighbour) Neighbours;

struct OutputSection {
    const char *name;
    SectionList members;
    Elf64_Shdr header;
    const Section *linked;          // what sh_link refers to
    const OutputSection *described; // what sh_info refers to
    Section *relocations;           // those that are passed on
    uint32_t symbol_index;          // of its own symbol, if they are
    uint32_t rank;                  // orders the sections
    uint32_t index;                 // in the section table; if it is left out, that of a neighbour
    bool is_relro;
    bool is_listed; // in the section table, which an empty one is not
    bool is_blank;  // has only empty input sections, so a local symbol has nowhere to lie
};

// A record of .eh_frame: common information (a CIE), or that for one function (an FDE).
struct Frame {
    Section *section;
    const Frame *common; // NULL in a CIE
    const Frame *next;   // for the same section of code
    const ElfRelocation *relocations;
    uint32_t relocation_count;
    uint32_t offset;
    uint32_t size;
    bool is_live;
};

// A job for the dynamic linker.
typedef struct {
    const Section *section;
    uint64_t offset;
    const Symbol *symbol; // or NULL
    int64_t addend;
    DynamicKind kind;
} DynamicRelocation;

// The dynamic linker applies the relative ones in a quick loop of their own. Those that call the
// resolver of an indirect function must wait until all that it may use has been done.
typedef enum { STAGE_RELATIVE, STAGE_SYMBOLIC, STAGE_INDIRECT, STAGE_COUNT } Stage;

typedef struct {
    Vector(DynamicRelocation) list;
    uint32_t places[STAGE_COUNT]; // where each stage's go in .rela.dyn; until then, how many
} DynamicRelocations;

// An address near a symbol. As bytes, it is a key for maps.
typedef struct {
    const Symbol *symbol;
    int64_t addend;
} Sum;

// A word that is listed in .relr.dyn.
typedef struct {
    const Section *section;
    uint64_t offset;
} PackedWord;

typedef Vector(PackedWord) PackedWords;

// A relocation that cannot be resolved.
typedef struct {
    const Section *section;
    uint64_t offset;
    Symbol *symbol;
} Reference;

// Files

typedef struct {
    uint32_t length; // without "@@VERSION"
    uint32_t hash;
    bool has_version;
} NameKey;

// A COMDAT group.
typedef struct {
    const Object *object;
    const char *signature;
    const ElfWord *members;
    uint32_t count;
    NameKey key;
} Group;

struct Object {
    ElfFile file;
    ElfSymbols table;
    const char *archive; // the path of the one that it came from, or NULL
    Section **sections;  // by index; NULL for those that are not content
    Symbol *locals;
    Symbol **globals;
    NameKey *keys; // of the globals
    Vector(Group) groups;
    SectionList frame_sections;
    SectionList root_sections; // for --gc-sections
    Vector(Frame) frames;
    uint32_t function_count; // of its live FDEs
    DynamicRelocations dynamic;
    PackedWords packed_words;
    Vector(Reference) undefined;
    Vector(Sum) got_sums;    // those with an addend that need entries in the GOT
    const Symbol *taken_for; // what a member was taken from its archive to define
    const Object *taken_by;  // that needed it, or NULL if no object did
    bool is_mapped;          // its image is part of a mapped file
    bool has_linkonce;
    bool has_link_order;
    bool has_properties;
    bool has_warnings;       // about the use of its symbols
    bool has_named_sections; // whose names C can spell, for __start_ and __stop_
    bool wants_executable_stack;
};

struct Library {
    ElfLibrary elf;
    const char *name;   // as DT_NEEDED records it
    uint16_t *versions; // for each of its own, the output's index, or 0 if it is not used
    uint32_t used_version_count;
    uint32_t name_offset; // in .dynstr
    bool is_needed;       // the output names it
    bool is_loaded;       // it will be there at run time, if only for another library's sake
};

typedef Vector(Library *) LibraryList;

// A file that was named as an input. With none of the three it is a script.
typedef struct {
    const char *path;
    const char *searched_name; // what was looked for in the library folders, if anything
    File file;
    Object *object;
    Library *library;
    ArchiveSearch *archive;
    bool is_used; // its object is in the link
} InputFile;

// Versions

typedef struct {
    Str name;
    Vector(Str) parents;
} Version;

typedef struct {
    const char *text;
    uint16_t version; // VER_NDX_LOCAL hides the symbol
    bool is_cxx;      // it is matched against demangled names
} Pattern;

// The names and patterns of version scripts, or of dynamic lists.
typedef struct {
    Map exact, exact_cxx;
    bool has_cxx;
    Demangler demangler;
    Vector(Pattern *) names;
    Vector(Pattern *) globs;
    Affixes glob_index; // in step with `globs`
} PatternSet;

// The link

// A symbol that the linker defines at an edge of something whose address comes later.
typedef struct {
    Symbol *symbol;
    int edge;
    const char *section_name;
} Boundary;

// A range of the output file, and the memory in which it is made.
typedef struct {
    char *bytes;
    uint64_t offset, size;
} Stretch;

enum { STRETCH_BYTES = 256 << 10 }; // the usual size, which leaves room for the inputs in the cache

// The neighbours in an output section that make up one stretch.
typedef struct {
    const OutputSection *output;
    uint32_t first, end;
} Batch;

// The same for a stretch of the relocations that are passed on.
typedef struct {
    Batch sections;
    uint64_t before, count; // relocations in the table
} RelocationBatch;

typedef Vector(Elf64_Phdr) SegmentList;

// The sections that the linker makes; NULL where the output has none.
typedef struct {
    Section *build_id, *got, *plt_got, *plt, *plt_relocations, *dynamic_relocations, *dynamic;
    Section *dynamic_symbols, *dynamic_names, *gnu_hash, *sysv_hash;
    Section *symbol_versions, *defined_versions, *needed_versions;
    Section *interpreter, *frame_end, *frame_header, *symbols, *symbol_names, *section_names;
    Section *properties, *marked_plt, *bound_plt, *packed_relocations;
} Tables;

typedef struct {
    const LinkOptions *options;
    const LinkTarget *target;
    Diagnostics *diag;
    Buffer *report;
    Inquiry *inquiry; // NULL until there is something to explain
    Map keepers;      // for --why, by section
    Arena *arena;
    Arena **worker_arenas;
    Team *team;
    unsigned workers; // 0 while the link is small
    bool is_pic;      // it may be loaded anywhere
    bool is_shared;   // it is a shared library
    bool is_dynamic;  // it has a dynamic section
    bool has_loader;  // the dynamic linker will resolve its symbols

    // Inputs
    StringList library_folders;
    StringList symbol_lists; // the version scripts and dynamic lists, where they were found
    Map files_by_name;
    Vector(InputFile *) files;
    InputFile **opened;           // for each of the inputs that the options name
    Vector(InputFile *) searched; // archives and libraries, once for each mention
    Vector(Object *) objects;
    uint64_t object_bytes;
    LibraryList libraries;    // the needed ones, in order
    LibraryList dependencies; // those, and then what they need in turn
    Map groups;
    Errands *errands; // while the inputs are being taken

    // Scripts
    Script *parsed_script;
    Script *script; // the same, if it does more than name inputs
    bool has_script_layout;
    bool may_lack_entry;

    // Symbols
    Map symbols;
    Vector(SymbolRun) local_runs, global_runs;
    SymbolList unresolved;   // what a shared library might yet define
    SymbolList wanted;       // each symbol, from when it became worth an archive member
    uint32_t wanted_settled; // all of those before this one have been defined
    SymbolList roots;        // those that options and scripts ask for
    SymbolList versioned;    // those whose names hold a version
    Map wraps;
    bool has_commons;
    Symbol *entry;
    Vector(Boundary) boundaries;
    Vector(Version) versions; // the first has index 2
    Map version_indices;
    PatternSet version_patterns;
    PatternSet dynamic_list;

    // Tables
    Tables tables;
    SymbolList plt_symbols, bound_plt_symbols, dynamic_symbols;
    Vector(DynamicRelocation) got_constants; // GOT entries that the linker can fill in itself
    Map got_sums;                            // the offsets of the entries with an addend
    DynamicRelocations dynamic;              // those that no object asks for
    PackedWords packed_words;
    Buffer dynamic_names;
    Vector(Elf64_Dyn) dynamic_strings; // the entries of the dynamic section that hold names
    uint32_t relative_count;
    uint32_t tls_module; // the offset of its entries in the GOT
    uint32_t frame_count;
    uint32_t section_symbol_count;
    const Section *got_base; // the table that _GLOBAL_OFFSET_TABLE_ names
    const PltForm *plt_form;
    uint32_t protections; // that the output claims
    bool has_absolute_calls;
    bool needs_tls_module, has_static_tls, has_text_relocations, has_gnu_symbols;

    // Output
    Vector(Pool *) pools;
    Islands *islands;    // NULL if the target has no need of them
    SectionList reached; // for --gc-sections: live ones, shared among threads to be followed
    Map outputs_by_name;
    OutputSection *outputs_by_rule[64];
    Vector(OutputSection *) outputs;
    SegmentList segments;
    uint32_t stack_flags;
    uint32_t section_count;
    uint64_t base, tls_start, thread_pointer, entry_address, section_table_offset, file_size;
    char *image;    // if there is a stream, it holds only the headers and the linker's own tables
    Output *stream; // NULL if the file is written all at once
    Vector(Batch) batches;
    Vector(RelocationBatch) relocation_batches;
    ElfContents *compressed; // for each of the outputs
    uint64_t digest[2];      // for the build id
} Link;

static inline Str symbol_key(const Symbol *symbol) {
    return (Str){symbol->name, symbol->length};
}

// Returns the name without any version.
static inline Str symbol_bare_name(const Symbol *symbol) {
    return (Str){symbol->name, symbol->has_version ? strcspn(symbol->name, "@") : symbol->length};
}

// Returns what follows the "@" or "@@" in the name of a symbol that has a version.
static inline const char *symbol_version_name(const Symbol *symbol) {
    const char *at = symbol->name + symbol_bare_name(symbol).length;
    return at + strspn(at, "@");
}

static inline uint32_t symbol_gnu_hash(Symbol *symbol) {
    if (symbol->gnu_hash == 0)
        symbol->gnu_hash = elf_gnu_hash(symbol_bare_name(symbol));
    return symbol->gnu_hash;
}

static inline bool symbol_is_function(const Symbol *symbol) {
    return symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC;
}

// Whether this output picks the function's body at start-up. Its PLT entry then stands for it.
static inline bool symbol_is_indirect(const Symbol *symbol) {
    return symbol->type == STT_GNU_IFUNC && !symbol->is_preemptible;
}

// Whether the address of a symbol that has a PLT entry is that of the entry.
static inline bool symbol_lives_in_plt(const Symbol *symbol) {
    return symbol->needs & NEEDS_ADDRESS || symbol_is_indirect(symbol);
}

static inline uint32_t global_count(const Object *object) {
    return object->table.count - object->table.first_global;
}

// Returns the symbol that a relocation refers to.
static inline Symbol *relocation_symbol(const Object *object, const ElfRelocation *relocation) {
    uint32_t index = ELF64_R_SYM(relocation->r_info);
    if (index < object->table.first_global)
        return &object->locals[index];
    if (UNLIKELY(index >= object->table.count))
        elf_fail_damaged(&object->file, "a relocation names a symbol that it lacks");
    return object->globals[index - object->table.first_global];
}

// Most of the time that a relocation takes is the wait for its symbol, and the waits can overlap.
static inline void prefetch_symbol(const Object *object, const ElfRelocation *relocation) {
    uint32_t index = ELF64_R_SYM(relocation->r_info);
    if (index < object->table.count)
        __builtin_prefetch(relocation_symbol(object, relocation));
}

static inline size_t run_count(const Link *link) {
    return (size_t)link->local_runs.count + link->global_runs.count;
}

// Numbers the runs of local symbols first, and then those of global ones.
static inline SymbolRun *symbol_run(const Link *link, size_t index) {
    size_t locals = link->local_runs.count;
    return index < locals ? &link->local_runs.items[index]
                          : &link->global_runs.items[index - locals];
}

// NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name to declare.
#define FOR_EACH_IN_RUN(symbol, run)                                                               \
    for (Symbol *symbol = (run)->symbols, *symbol##_end = symbol + (run)->count;                   \
         symbol != symbol##_end; symbol++)

// Two loops, so `break` does not leave it. The body must not add symbols.
#define FOR_EACH_GLOBAL(symbol, link)                                                              \
    for (uint32_t symbol##_block = 0; symbol##_block < (link)->global_runs.count;                  \
         symbol##_block++)                                                                         \
        FOR_EACH_IN_RUN (symbol, &(link)->global_runs.items[symbol##_block])

#define FOR_EACH_LIVE_SECTION(section, object)                                                     \
    for (Section **section##_slot = (object)->sections,                                            \
                 **section##_end = section##_slot + (object)->file.section_count, *section;        \
         section##_slot != section##_end; section##_slot++)                                        \
        if ((section = *section##_slot) && section->is_live)
// NOLINTEND(bugprone-macro-parentheses)

// Returns the section that one with SHF_LINK_ORDER describes, or NULL.
static inline const Section *section_subject(const Section *section) {
    const Object *object = section->object;
    return object && section->flags & SHF_LINK_ORDER &&
                   section->subject < object->file.section_count
               ? object->sections[section->subject]
               : NULL;
}

static inline uint64_t section_alignment(const Section *section) {
    return (uint64_t)1 << section->alignment_log;
}

// Return where a placed section goes in the output's file, and in its image.
static inline uint64_t section_offset(const Section *section) {
    const Elf64_Shdr *header = &section->output->header;
    return header->sh_offset + (section->address - header->sh_addr);
}

static inline char *section_image(const Link *link, const Section *section) {
    return link->image + section_offset(section);
}
