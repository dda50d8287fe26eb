// A target as plain data.
#pragma once

#include "base/buffer.h"
#include "machine/dialect.h"
#include "machine/lanes.h"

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

// Every target is little-endian, with 32-bit int and 64-bit long and pointers.
struct Machine {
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
};

static inline bool machine_has_extension(const Machine *machine, Str name) {
    return feature_place_in(machine->extensions, name) >= 0;
}

extern const Machine machine_x86_64, machine_aarch64;
extern const Machine *const machines[]; // ends in NULL
extern const Machine *const host_machine;

// The machine that the first word of a triple names, or NULL.
const Machine *machine_named(Str processor);

// Whether `name` is among the extensions of other machines only.
bool is_foreign_extension(const Machine *machine, Str name);

static inline bool wide_char_is_signed(const Dialect *dialect) {
    return dialect->machine->wchar_is_signed && !dialect->short_wchar;
}
