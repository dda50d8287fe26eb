// A target as plain data, and the dialect of C that is being compiled for it.
#pragma once

#include "base/buffer.h"
#include "machine/features.h"
#include "machine/lanes.h"
#include "machine/sanitizer.h"

typedef enum {
    FLOAT_BINARY16,
    FLOAT_BINARY32,
    FLOAT_BINARY64,
    FLOAT_EXTENDED80,
    FLOAT_BINARY128,
} FloatFormat;

// One member of the structure that a va_list is made of.
typedef struct {
    const char *name;
    enum { VA_POINTER, VA_SIGNED, VA_UNSIGNED } type; // the last two are ints
} VaListMember;

// A built-in function that is a piece of extended asm. Its result, if any, and then its arguments
// are the operands, each in a general register.
typedef struct {
    const char *name;      // after "__builtin_"; NULL ends a list
    const char *signature; // as in c/builtin/call.h
    const char *text;
    const char *clobbers; // each followed by a space
    FeatureSet needs;
} MachineBuiltin;

// How the atomic operations differ from those of a machine that keeps memory in order.
typedef struct {
    bool is_weak; // an atomic change is no fence, which a __sync_ function must be
    // libatomic takes a lock for 16 bytes, so only the __sync_ functions may do without.
    bool locks_wide;
    // With the first of these and not the second, a change calls a helper of libgcc's, which uses
    // the best instructions that the running processor has.
    FeatureSet calls_helpers, needs_no_helpers;
    const char *helper_prefix;
} AtomicFacts;

// An instruction that the optimiser asks for by name.
typedef struct {
    const char *mnemonic;
    FeatureSet needs;
    // If it does the work of a library function: that, and which argument each operand is.
    const char *function;
    const char *operands; // digits, from '0'
    uint8_t immediate;    // 0 if it has none
} MachineInstruction;

// What the optimiser weighs.
typedef struct {
    // How many more values may be kept alive through a loop: of each bank, and if it calls.
    uint8_t spare_registers;
    uint8_t spare_across_calls[2]; // integers, and the rest
    // An address is a base plus either an offset or an index, which only the size of the access may
    // scale; but an access can step its base. Otherwise it has both, and any scale up to 8.
    bool has_plain_addresses;
    bool compares_narrow_integers;
} MachineCosts;

typedef struct Dialect Dialect;

// Every target is little-endian, with 32-bit int and 64-bit long and pointers.
typedef struct {
    const char *triple;
    const char *processor_names; // how a triple may start; '=' joins them, and a space ends them
    uint16_t elf_machine;
    const char *dynamic_linker;
    const char *linker_emulation;                               // for ld -m
    void (*list_macros)(const Dialect *dialect, Buffer *lines); // its own, a line for each
    const char *errata;      // that the linker works around unless -mno-fix-NAME, each with a space
    const char *debian_name; // of the architecture, as in the names of its packages
    const char *extensions;  // the attributes, built-ins and types that not every machine has
    bool unnamed_bit_fields_align;    // as named ones do, their struct or union
    bool passes_by_natural_alignment; // an argument is aligned only as its members are, up to 16
    unsigned largest_vector_alignment;
    unsigned largest_bit_int_alignment;
    const char *profiler;       // what -pg calls
    bool profiler_takes_caller; // as an argument: the function's return address
    bool char_is_signed;
    bool wchar_is_signed;
    FloatFormat long_double_format;
    unsigned largest_alignment;
    unsigned function_alignment; // that pays in optimised code
    int64_t shadow_offset;       // where the address sanitizer keeps what it knows of address 0
    const char *va_list_tag;
    bool va_list_is_array;
    const VaListMember *va_list_members;
    unsigned va_list_member_count;
    const MachineBuiltin *builtins; // setjmp and longjmp among them
    // Compares and swaps 16 bytes, given the object, the expected value and the desired, by
    // address.
    MachineBuiltin wide_exchange;
    AtomicFacts atomics;
    const char *memory_constraints; // of asm, beside m, o and V, each followed by a space
    const char *whole_moves; // the intrinsics' mnemonics that only load or store a whole vector
    const LaneInstruction *lanes;
    MachineCosts costs;
    bool has_half_vectors; // one of 8 bytes is held, and passed, as a double is
    const FeatureTable *features;
    const MachineInstruction *mathematics; // ends in a row of zeros
    const MachineInstruction *prefetches;  // by an IR_PREFETCH's number; NULL if it has a rule
} Machine;

static inline bool machine_has_extension(const Machine *machine, Str name) {
    return feature_place_in(machine->extensions, name) >= 0;
}

extern const Machine machine_x86_64, machine_aarch64;
extern const Machine *const machines[]; // ends in NULL
extern const Machine *const host_machine;

// The machine that the first word of a triple names, or that of an ELF header's number; or NULL.
const Machine *machine_named(Str processor);
const Machine *machine_of_elf(uint32_t elf_machine);
// Whether `name` is among the extensions of other machines only.
bool is_foreign_extension(const Machine *machine, Str name);

typedef enum {
    STANDARD_C89,
    STANDARD_C94,
    STANDARD_C99,
    STANDARD_C11,
    STANDARD_C17,
    STANDARD_C23
} Standard;

typedef enum {
    VISIBILITY_DEFAULT,
    VISIBILITY_INTERNAL,
    VISIBILITY_HIDDEN,
    VISIBILITY_PROTECTED
} Visibility;

// Where the code may be loaded: at a fixed address, anywhere as a program, or as a shared library.
typedef enum { PIC_NONE, PIC_PROGRAM, PIC_LIBRARY } PicLevel;

// How much a debugger is told: -g0 to -g3.
typedef enum { DEBUG_NOTHING, DEBUG_LINES, DEBUG_VARIABLES, DEBUG_MACROS } DebugLevel;

// Which functions keep a guard between their locals and their return address. The numbers are
// those of __SSP__ and its kin.
typedef enum {
    GUARDS_NONE,
    GUARDS_TEXT_BUFFERS, // those with an array of characters, or that allocate on the stack
    GUARDS_ALL,
    GUARDS_ADDRESSED, // those with any array, or any local whose address is taken
    GUARDS_ON_REQUEST,
} StackProtector;

// -fcf-protection and -mbranch-protection.
typedef enum {
    PROTECTS_BRANCHES = 1, // indirect ones must land on a mark
    PROTECTS_RETURNS = 2,  // by a shadow stack, or by signing the return address
    SIGNS_IN_LEAVES = 4,   // even where that address stays in its register
    SIGNS_WITH_SECOND_KEY = 8,
} FlowProtection;

// What a local with no initialiser starts as.
typedef enum { FILL_NOTHING, FILL_ZERO, FILL_PATTERN } AutomaticFill;

typedef struct {
    StackProtector stack_protector;
    unsigned smallest_text_buffer; // --param ssp-buffer-size
    bool probes_stack;             // -fstack-clash-protection
    FlowProtection flow;
    AutomaticFill fill;
} Hardening;

enum { LARGEST_PACKING = 16 };

// -O0, -Og, -O1, -Os, -O2 and -O3.
typedef enum {
    OPTIMIZE_NOTHING,
    OPTIMIZE_FOR_DEBUGGING,
    OPTIMIZE_SOME,
    OPTIMIZE_SIZE,
    OPTIMIZE_SPEED,
    OPTIMIZE_MOST
} OptimizationLevel;

// What the level and the options allow. All zeros is -O0.
typedef struct {
    OptimizationLevel level;
    bool strict_aliasing;     // an object is reached only through the types that C allows
    bool omits_frame_pointer; // -fomit-frame-pointer
    bool deletes_null_checks; // a pointer that has been followed, and a symbol's address, is not
                              // null
    bool inlines;             // -finline
    bool ignores_preemption;  // -fno-semantic-interposition
    bool makes_tail_calls;    // -foptimize-sibling-calls
    bool ignores_math_errno;  // -fno-math-errno
    bool vectorizes;          // -ftree-vectorize
    bool unrolls_loops;       // -funroll-loops
    bool makes_library_calls; // out of loops and printf: -ftree-loop-distribute-patterns
} Optimization;

// What one function may ask not to be done to it, with the `optimize` attribute or pragma.
enum {
    RESTRAIN_ALL = 1,
    RESTRAIN_OVERFLOW = 2,
    RESTRAIN_ALIASING = 4,
    RESTRAIN_FRAME_POINTER = 8,
    RESTRAIN_NULL_CHECKS = 16,
    RESTRAIN_TAIL_CALLS = 32,
    RESTRAIN_VECTORS = 64,
    RESTRAIN_LIBRARY_CALLS = 128,
    RESTRAIN_ROUNDING = 256, // #pragma STDC FENV_ACCESS ON
    // The IR itself obeys these, wherever it is inlined.
    RESTRAINTS_OF_LOWERING = RESTRAIN_OVERFLOW | RESTRAIN_ALIASING,
};

// The options that change what a source file means. Every stage reads the same copy.
struct Dialect {
    const Machine *machine;
    FeatureSet features; // -march and -m
    Standard standard;
    bool is_strict;       // -std=c17 and not -std=gnu17
    bool is_freestanding; // -ffreestanding
    bool char_is_signed;
    bool gnu89_inline;        // -fgnu89-inline, or C89
    bool common;              // -fcommon
    bool no_builtin;          // -fno-builtin
    bool short_enums;         // -fshort-enums
    bool short_wchar;         // -fshort-wchar
    bool packs_structs;       // -fpack-struct
    unsigned packing;         // -fpack-struct=N, or 0
    bool ms_bit_fields;       // -mms-bitfields
    bool unsigned_bit_fields; // -funsigned-bitfields
    bool no_gnu_keywords;     // -fno-asm
    bool plan9_extensions;
    bool ms_extensions; // -fms-extensions: a named struct may be an anonymous member

    bool rounding_math;              // -frounding-math
    bool signaling_nans;             // -fsignaling-nans
    bool single_precision_constants; // -fsingle-precision-constant
    bool ignores_traps;              // -fno-trapping-math
    bool wraps;                      // -fwrapv
    bool wraps_pointers;             // -fwrapv-pointer
    bool exceptions;                 // -fexceptions: cleanups run when the stack is unwound
    Visibility visibility;           // -fvisibility
    PicLevel pic;
    bool keeps_inline_functions; // -fkeep-inline-functions
    bool keeps_static_functions; // -fkeep-static-functions
    bool keeps_static_locals;    // -fno-toplevel-reorder
    bool has_far_data; // -mcmodel=medium: a large object may be out of an instruction's reach
    bool no_jump_tables;
    bool no_plt;
    bool no_red_zone;              // nothing is kept below the stack pointer
    const char *input_charset;     // NULL for UTF-8
    const char *execution_charset; // likewise
    DebugLevel debug;              // says what each stage must keep
    Optimization optimization;
    Hardening hardening;
    Sanitizers sanitizers;
};

static inline void dialect_restrain(Dialect *dialect, unsigned restraints) {
    Optimization *allowed = &dialect->optimization;
    dialect->wraps |= (restraints & RESTRAIN_OVERFLOW) != 0;
    dialect->rounding_math |= (restraints & RESTRAIN_ROUNDING) != 0;
    allowed->strict_aliasing &= !(restraints & RESTRAIN_ALIASING);
    allowed->omits_frame_pointer &= !(restraints & RESTRAIN_FRAME_POINTER);
    allowed->deletes_null_checks &= !(restraints & RESTRAIN_NULL_CHECKS);
    allowed->makes_tail_calls &= !(restraints & RESTRAIN_TAIL_CALLS);
    allowed->vectorizes &= !(restraints & RESTRAIN_VECTORS);
    allowed->makes_library_calls &= !(restraints & RESTRAIN_LIBRARY_CALLS);
}

static inline bool wide_char_is_signed(const Dialect *dialect) {
    return dialect->machine->wchar_is_signed && !dialect->short_wchar;
}
