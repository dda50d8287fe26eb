// All that the object tools know of a processor's instructions.
#pragma once

#include "base/arena.h"

typedef enum { SYNTAX_DEFAULT, SYNTAX_INTEL } InstructionSyntax;

typedef enum {
    REFERS_TO_NOTHING,
    REFERS_TO_CODE, // the text lacks its last operand, which is `target`
    REFERS_TO_DATA, // `target` belongs in a comment
    JUMPS_THROUGH,  // likewise, and it holds where the instruction goes
    CALLS_THROUGH,  // the same for a call
} InstructionReference;

enum { LONGEST_INSTRUCTION_TEXT = 320 };

typedef struct {
    uint32_t size;
    uint32_t text_length;
    InstructionReference reference;
    uint64_t target;
    char text[LONGEST_INSTRUCTION_TEXT];
} DecodedInstruction;

typedef struct Decoder Decoder;

typedef struct {
    const char *format;       // GNU's name for the kind of file
    const char *architecture; // and for the processor
    unsigned bytes_per_line;
    unsigned plt_entry_size; // where the section does not say
    // Loads whatever decoding needs, or fails.
    Decoder *(*create)(Arena *arena, InstructionSyntax syntax);
    // Decodes the start of `code`, which is not empty. What is no instruction gets a text that says
    // so, and a size of at least 1.
    void (*decode)(const Decoder *decoder, Str code, uint64_t address, DecodedInstruction *result);
} Disassembler;

extern const Disassembler disassembler_x86_64;

// Returns the disassembler for an EM_ machine, or NULL. It is in src/target.
const Disassembler *disassembler_for(uint32_t machine);
