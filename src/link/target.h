// All that the linker knows of a processor. A relocation type is described by what it computes, so
// the decisions about the GOT, the PLT and the dynamic linker are made once, for every target.
#pragma once

#include "obj/elf_read.h"

// A relocation stores `subject + addend - origin`.
typedef enum {
    SUBJECT_UNSUPPORTED,
    SUBJECT_NONE,
    SUBJECT_SYMBOL,
    SUBJECT_CALL, // the symbol, or its PLT entry
    SUBJECT_SIZE,
    SUBJECT_GOT,
    SUBJECT_GOT_ENTRY,
    // The rest are thread-local.
    SUBJECT_TLS_GENERAL,    // the GOT entries for the symbol's module and offset
    SUBJECT_TLS_MODULE,     // the GOT entries for this module
    SUBJECT_TLS_DESCRIPTOR, // the GOT entries for a function and its argument
    SUBJECT_TLS_CALL,       // marks the call through a descriptor
    SUBJECT_TLS_ENTRY,      // the GOT entry for the offset from the thread pointer
    SUBJECT_MODULE_OFFSET,
    SUBJECT_THREAD_OFFSET,
} Subject;

typedef enum { ORIGIN_ZERO, ORIGIN_PLACE, ORIGIN_GOT } Origin;
typedef enum { RANGE_ANY, RANGE_SIGNED, RANGE_UNSIGNED, RANGE_EITHER } FieldRange;

typedef struct {
    const char *name;
    uint8_t subject;
    uint8_t origin;
    uint8_t size; // of the field, in bytes
    uint8_t range;
} RelocationType;

// What the dynamic linker can be asked to do.
typedef enum {
    DYNAMIC_RELATIVE,
    DYNAMIC_ADDRESS,
    DYNAMIC_GOT_ENTRY,
    DYNAMIC_PLT_ENTRY,
    DYNAMIC_INDIRECT,
    DYNAMIC_COPY,
    DYNAMIC_SIZE,
    DYNAMIC_SHORT_SIZE,
    DYNAMIC_TLS_MODULE,
    DYNAMIC_MODULE_OFFSET,
    DYNAMIC_THREAD_OFFSET,
    DYNAMIC_TLS_DESCRIPTOR,
    DYNAMIC_KIND_COUNT
} DynamicKind;

// A relocation amid its section, for the rewrites that look at the code around it.
typedef struct {
    const ElfRelocation *relocation; // its field lies inside `code`
    const ElfRelocation *next;       // or NULL
    Str code;
} Site;

// A cheaper way to reach a thread-local variable, which a program can use.
typedef enum { TLS_UNCHANGED, TLS_TO_INITIAL_EXEC, TLS_TO_LOCAL_EXEC } TlsRewrite;

// How the objects' values of a program property make the output's.
typedef enum {
    PROPERTY_UNKNOWN,
    PROPERTY_AND, // an object that lacks it has no bit set
    PROPERTY_OR,
    PROPERTY_OR_IF_ALL, // it is left out if an object lacks it
    PROPERTY_LARGEST,
} PropertyRule;

typedef struct {
    uint32_t first, last;
    PropertyRule rule;
} PropertyRange;

// A keyword of -z that sets bits in a property.
typedef struct {
    const char *name;
    uint32_t type;
    uint32_t bits;
    const char *help;
} PropertyKeyword;

typedef struct {
    const char *name;         // of the processor, for messages
    const char *emulation;    // for -m
    const char *format;       // for OUTPUT_FORMAT
    const char *architecture; // for OUTPUT_ARCH
    const char *multiarch;    // the folder of the system's libraries below /usr/lib
    const char *interpreter;
    uint16_t machine;
    uint64_t page_size;
    uint64_t fixed_base;
    uint32_t unwind_section_type; // may stand for SHT_PROGBITS in .eh_frame
    uint64_t large_section_flag;  // marks data that may lie out of reach of short offsets
    uint16_t large_common_index;
    uint8_t code_filler; // an instruction that does nothing, for gaps that are run through

    const RelocationType *relocation_types;
    uint32_t relocation_type_count;
    uint32_t dynamic_types[DYNAMIC_KIND_COUNT];

    uint32_t plt_header_size;
    uint32_t plt_entry_size;
    void (*write_plt_header)(char *out, uint64_t plt, uint64_t got);
    // Returns what the entry's GOT slot holds until the first call.
    uint64_t (*write_plt_entry)(char *out, uint64_t entry, uint64_t slot, uint64_t plt,
                                uint32_t index);
    // Where indirect branches may only reach marked places, an entry is in two parts: a jump
    // through the slot, and a stub for the first call. The jump alone serves a slot that is filled
    // on loading.
    void (*write_plt_jump)(char *out, uint64_t entry, uint64_t slot);
    void (*write_plt_stub)(char *out, uint64_t stub, uint64_t plt, uint32_t index);

    const PropertyRange *property_ranges; // both end in a row of zeros
    const PropertyKeyword *property_keywords;
    uint32_t protections_property;
    uint32_t branch_protection; // the bit in it that calls for a marked PLT

    // Returns where the thread pointer stands in relation to a program's thread-local segment.
    uint64_t (*thread_pointer)(const Elf64_Phdr *segment);

    // Whether a use of a GOT entry can become a direct use of the symbol.
    bool (*can_bypass_got)(const Site *site);
    // Does so; the relocation's field is then filled in as for SUBJECT_SYMBOL.
    void (*bypass_got)(char *field);

    // Returns how many relocations make up the thread-local access at `site`, or 0 if its code is
    // not of a form that can be rewritten.
    unsigned (*tls_sequence_length)(const Site *site);
    // `value` is the offset from the thread pointer, or the distance from `field` to the GOT entry
    // that holds it. Returns false if it does not fit.
    bool (*rewrite_tls)(const Site *site, char *field, TlsRewrite rewrite, uint64_t value);
} LinkTarget;

extern const LinkTarget link_target_x86_64;
