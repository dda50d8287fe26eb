// An instruction as it was written, in any syntax, and the search for the row that it means.
#pragma once

#include "as/assembler.h"
#include "target/x86_64/encode.h"
#include "target/x86_64/register.h"

typedef struct {
    X86Operand operand;
    uint8_t class; // of a register
    uint8_t bytes; // of a register, or of a vector of indices
    uint8_t segment;
    uint8_t stated_bytes; // by "DWORD PTR" and the like
    bool is_indirect;
    bool has_short_address; // its registers are of 32 bits
} WrittenOperand;

typedef enum { PREFER_NOTHING, PREFER_VEX, PREFER_EVEX } FormPreference;
typedef enum { PREFER_LOAD = 1, PREFER_STORE, PREFER_OTHER } DirectionPreference;

typedef struct {
    WrittenOperand *operands; // in AT&T's order
    unsigned count;
    X86Options options;
    uint8_t broadcast_count;
    bool is_intel;
    bool has_rounding;
    bool needs_evex;
    uint8_t form_preference;
    uint8_t direction_preference;
} WrittenInstruction;

// A row that a mnemonic may mean, in one family of forms.
typedef struct {
    const X86Row *row;
    uint8_t form;   // FORM_VEX stands for EVEX too
    uint8_t size;   // from a suffix, or zero
    uint8_t length; // likewise
    uint8_t count;
    bool is_in_order; // the patterns are in the order of the row, and not reversed
    bool lacks_type;  // the mnemonic of a TYPED row has come without its last letter
    uint16_t kinds;   // the operand_kind_bit of all that it might take, to reject it quickly
    uint16_t patterns[X86_MAX_OPERANDS]; // in the order of the written operands
} Candidate;

// Registers other than the general ones take the bit that an absent operand does not need.
static inline unsigned operand_kind_bit(unsigned index, X86OperandKind kind, X86Class class) {
    if (kind == X86_REGISTER && class != CLASS_GENERAL && class != CLASS_LONG)
        kind = X86_ABSENT;
    return 1U << (4 * index + kind);
}

typedef Vector(Candidate) Candidates;

enum { MNEMONIC_BUCKETS = 32 };

// Chains of rows by their first letter. Each link is one more than a row's index.
typedef struct {
    uint16_t first[MNEMONIC_BUCKETS];
    uint16_t *next; // NULL until the index is first needed
} MnemonicIndex;

// Lists what the mnemonic may mean in AT&T's syntax, and then in Intel's.
void x86_find_candidates(Arena *arena, MnemonicIndex *index, Str mnemonic, Candidates by_syntax[2]);
// Encodes the instruction with the first candidate that fits, or reports why none does.
void x86_match(Assembler *assembler, Str mnemonic, const Candidates *candidates,
               WrittenInstruction *written);
