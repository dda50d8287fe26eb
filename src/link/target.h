// All that the linker knows of a processor. A relocation type is described by what it computes, so
// the decisions about the GOT, the PLT and the dynamic linker are made once, for every target.
#pragma once

#include "machine/machine.h"
#include "obj/elf_read.h"

enum { MOST_NO_OP_BYTES = 1 << 20 };

// A relocation stores `subject + addend - origin`.
typedef enum {
    SUBJECT_UNSUPPORTED,
    SUBJECT_NONE,
    SUBJECT_SYMBOL,
    SUBJECT_CALL, // the symbol, or its PLT entry
    SUBJECT_SIZE,
    SUBJECT_GOT,
    SUBJECT_GOT_ENTRY,
    SUBJECT_SUM_ENTRY, // a GOT entry that holds the symbol plus the addend
    // The rest are thread-local.
    SUBJECT_TLS_GENERAL,    // the GOT entries for the symbol's module and offset
    SUBJECT_TLS_MODULE,     // the GOT entries for this module
    SUBJECT_TLS_DESCRIPTOR, // the GOT entries for a function and its argument
    SUBJECT_TLS_CALL,       // marks the call through a descriptor
    SUBJECT_TLS_ENTRY,      // the GOT entry for the offset from the thread pointer
    SUBJECT_MODULE_OFFSET,
    SUBJECT_THREAD_OFFSET,
} Subject;

typedef enum {
    ORIGIN_ZERO,
    ORIGIN_PLACE,
    ORIGIN_GOT,
    ORIGIN_PLACE_PAGE, // the start of the place's page
    ORIGIN_GOT_PAGE,
    ORIGIN_OWN_PAGE, // only the offset in the page is left, which loading does not change
} Origin;

enum { RELOCATION_PAGE = 4096 };

typedef enum { RANGE_ANY, RANGE_SIGNED, RANGE_UNSIGNED, RANGE_EITHER } FieldRange;
enum { FORM_DATA }; // a field of whole bytes; a target numbers those inside instructions from 1

typedef struct {
    _Alignas(8) uint8_t subject;
    uint8_t origin;
    uint8_t size; // of the field, or of the instruction that holds it, in bytes
    uint8_t range;
    uint8_t bits; // of the range
    uint8_t form;
    uint8_t shift;   // how many low bits of the value an instruction leaves out
    bool is_address; // it stores just that, as data
} RelocationType;

// A target lists its types once, in a relocations.def of DATA, CODE and LOADER rows. These make
// the table of types from it.
#define DATA_TYPE(subject, origin, size, range)                                                    \
    {                                                                                              \
        SUBJECT_##subject, ORIGIN_##origin, size, RANGE_##range, 8 * (size), FORM_DATA, 0,         \
            SUBJECT_##subject == SUBJECT_SYMBOL &&ORIGIN_##origin == ORIGIN_ZERO                   \
    }
#define CODE_TYPE(subject, origin, range, bits, form, shift)                                       \
    { SUBJECT_##subject, ORIGIN_##origin, 4, RANGE_##range, bits, FORM_##form, shift, false }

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

// What a PLT may be hardened against. A set of these chooses its form.
enum { PLT_MARKED = 1, PLT_SIGNED = 2, PLT_FORM_COUNT = 4 };

typedef struct {
    uint32_t header_size, entry_size;
    void (*write_header)(char *out, uint64_t plt, uint64_t got);
    // Returns what the entry's GOT slot holds until the first call.
    uint64_t (*write_entry)(char *out, uint64_t entry, uint64_t slot, uint64_t plt, uint32_t index);
    // Where there is one, a plain jump through the GOT serves a function that has a word there.
    void (*write_jump)(char *out, uint64_t entry, uint64_t slot);
    bool is_split;   // calls go to such a jump, and the entry is only a stub for the first call
    int64_t tags[2]; // entries of the dynamic section that announce the form, or 0
} PltForm;

// Code that leads a branch to a destination beyond its reach.
typedef struct {
    uint64_t address, destination;
    Str landing;          // the code at the destination; empty if that is in the PLT or unknown
    uint32_t protections; // that the output claims
} Thunk;

// A fault of some processors, which is avoided by running one instruction from elsewhere.
typedef struct {
    const char *name; // after --fix-
    // Returns the offset of the first such instruction from `from` on, or the length of `code`.
    size_t (*find)(Str code, uint64_t address, size_t from);
} Erratum;

// For a processor whose calls have a short reach. Its instructions are all `step` bytes long.
typedef struct {
    uint8_t form; // of the branches that may go through a thunk
    uint32_t step, thunk_size;
    uint64_t reach;
    void (*write_branch)(char *out, uint64_t distance);
    bool (*write_thunk)(char *out, const Thunk *thunk); // false if the protections forbid it
    const Erratum *errata;                              // ends in a row of zeros
} ShortBranches;

// A keyword of -z that sets bits in a property, or hardens the PLT.
typedef struct {
    const char *name;
    uint32_t type;
    uint32_t bits;
    const char *help;
    uint8_t plt;
    bool is_checked; // objects that lack the property are reported
} PropertyKeyword;

typedef struct {
    const char *name;            // of the processor, for messages
    const Machine *system;       // which names its triple, dynamic linker and usual emulation
    const char *other_emulation; // for -m, or NULL
    const char *format;          // for OUTPUT_FORMAT
    const char *architecture;    // for OUTPUT_ARCH
    uint16_t machine;
    uint64_t page_size, common_page_size; // the largest that a system may use, and the usual
    uint64_t fixed_base;
    uint32_t unwind_section_type; // may stand for SHT_PROGBITS in .eh_frame
    uint64_t large_section_flag;  // marks data that may lie out of reach of short offsets
    uint16_t large_common_index;
    const char *markers; // the letters after "$" in the local symbols that start code and data
    // Makes zeros into instructions that lead to their end: jumps while more than MOST_NO_OP_BYTES
    // are left, and then no-ops.
    void (*fill_code)(char *out, size_t size);

    const RelocationType *relocation_types;
    uint32_t relocation_type_count;
    const char *(*relocation_name)(uint32_t type); // NULL for one that has none
    uint32_t dynamic_types[DYNAMIC_KIND_COUNT];
    // Puts a value that is in range into an instruction. Returns false if it is misaligned.
    bool (*fill_instruction)(char *field, const RelocationType *type, uint64_t value);
    const ShortBranches *short_branches; // or NULL

    bool got_starts_at_entries; // _GLOBAL_OFFSET_TABLE_ is .got, and not .got.plt
    const PltForm *plt_forms[PLT_FORM_COUNT];
    // Functions with this bit in st_other must be bound on loading, which this dynamic tag says.
    uint8_t eager_mark;
    int64_t eager_tag;

    const PropertyRange *property_ranges; // both end in a row of zeros
    const PropertyKeyword *property_keywords;
    const char *report_keyword; // of -z, which has objects without the protections reported
    uint32_t protections_property;
    uint32_t branch_protection; // the bit in it that calls for a marked PLT

    // Returns where the thread pointer stands in relation to a program's thread-local segment.
    uint64_t (*thread_pointer)(const Elf64_Phdr *segment);

    // Whether a use of a GOT entry can become a direct use of the symbol. May be NULL.
    bool (*can_bypass_got)(const Site *site);
    // Does so; the relocation's field is then filled in as for SUBJECT_SYMBOL.
    void (*bypass_got)(char *field);

    // Returns how many relocations make up the thread-local access at `site`, or 0 if its code is
    // not of a form that can be rewritten.
    unsigned (*tls_sequence_length)(const Site *site);
    // Rewrites the code, and returns the relocation that completes it, which may be of type 0.
    Elf64_Rela (*rewrite_tls)(const Site *site, char *field, TlsRewrite rewrite);
} LinkTarget;

typedef enum { MARKER_NONE, MARKER_CODE, MARKER_DATA } MarkerKind;

// Returns what a symbol of this name says of the bytes that follow it.
static inline MarkerKind marker_named(const LinkTarget *target, const char *name) {
    if (LIKELY(name[0] != '$') || !target->markers || !name[1] || (name[2] && name[2] != '.'))
        return MARKER_NONE;
    return name[1] == target->markers[0]   ? MARKER_CODE
           : name[1] == target->markers[1] ? MARKER_DATA
                                           : MARKER_NONE;
}

// These are in src/target. The list ends in NULL.
extern const LinkTarget *const link_targets[];
// Returns NULL for a processor that Kiln does not link for.
const LinkTarget *link_target_for(uint32_t machine);
// Returns the type that an assembler's .reloc means by `name`, or 0. None is thread-local.
uint32_t relocation_named(const LinkTarget *target, Str name);
