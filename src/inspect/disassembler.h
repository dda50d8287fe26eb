// All that the object tools know of a processor's instructions.
#pragma once

#include "base/arena.h"

typedef enum {
    REFERS_TO_NOTHING,
    REFERS_TO_DATA,    // `target` belongs in a comment
    REFERS_TO_CODE,    // the text lacks its last operand, which is `target`
    REFERS_TO_OPERAND, // likewise, but the instruction does not go there
    REFERS_TO_PAGE,    // likewise, and it is only the start of a page
} InstructionReference;

// A jump or call to the address that a word in memory holds. It may take several instructions.
typedef struct {
    uint32_t size; // of them all; 0 if there is none
    bool is_call;
    uint64_t slot;
} SlotJump;

enum { LONGEST_INSTRUCTION_TEXT = 320 };

typedef struct {
    uint32_t size;
    uint32_t text_length;
    uint32_t remark_length; // of a comment that follows the text, and goes after any target
    InstructionReference reference;
    uint64_t target;
    SlotJump jump; // that starts here
    char text[LONGEST_INSTRUCTION_TEXT];
} DecodedInstruction;

typedef struct Decoder Decoder;

typedef struct {
    const char *syntaxes[3];      // that can be asked for by name, the default first; ends in NULL
    const char *register_pattern; // a regular expression for them in the default syntax
    unsigned bytes_per_line;
    unsigned plt_entry_size; // where the section does not say; 0 if an entry starts with its jump
    // Instructions are words, shown as numbers. One that a relocation completes holds no part of
    // its target, which is then named after the relocation's symbol.
    bool shows_words;
    // Loads whatever decoding needs, or fails.
    Decoder *(*create)(Arena *arena, unsigned syntax);
    // Decodes the start of `code`, which is not empty. What is no instruction gets a text that says
    // so, and a size of at least 1.
    void (*decode)(const Decoder *decoder, Str code, uint64_t address, DecodedInstruction *result);
} Disassembler;
