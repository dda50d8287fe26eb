// The dialect of C that is being compiled: what the options say of meaning, safety and
// optimisation.
#pragma once

#include "machine/features.h"
#include "machine/sanitizer.h"

typedef struct Machine Machine; // see machine.h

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
    bool deletes_null_checks; // of a pointer that has been followed, or of a symbol's address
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
typedef struct {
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
} Dialect;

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
