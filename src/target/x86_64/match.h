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
    bool is_indirect;
    bool has_short_address; // its registers are of 32 bits
} WrittenOperand;

typedef enum { PREFER_NOTHING, PREFER_VEX, PREFER_EVEX } FormPreference;
typedef enum { PREFER_LOAD = 1, PREFER_STORE } DirectionPreference;

typedef struct {
    WrittenOperand *operands; // in the order of the text
    unsigned count;
    X86Options options;
    uint8_t broadcast_count;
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
    uint16_t kinds; // the operand_kind_bit of all that it might take, to reject it quickly
    uint16_t patterns[X86_MAX_OPERANDS]; // in the order of the text
} Candidate;

typedef Vector(Candidate) Candidates;

Candidates x86_find_candidates(Arena *arena, Str mnemonic);
// Encodes the instruction with the first candidate that fits, or reports why none does.
void x86_match(Assembler *assembler, Str mnemonic, const Candidates *candidates,
               WrittenInstruction *written);

// Reads the operands of an instruction in AT&T syntax.
void x86_read_operands(Assembler *assembler, WrittenInstruction *written);
// Reads a register's name, after its '%'.
NamedRegister x86_read_register(Assembler *assembler);
