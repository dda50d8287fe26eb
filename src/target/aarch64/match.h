// From a mnemonic and its operands to a word.
#pragma once

#include "target/aarch64/parse.h"

// A row, with the classes that it accepts: 12 bits for each operand.
typedef struct {
    const A64Row *row;
    uint64_t classes;
} A64Candidate;

// The rows that have one mnemonic, in the order in which they are tried.
struct A64Forms {
    Vector(A64Candidate) forms;
    uint16_t classes[A64_MAX_OPERANDS]; // all that some row accepts
};

// Returns no forms if there is no such mnemonic.
A64Forms a64_forms_of(Arena *arena, Str mnemonic);

// Returns the word of the first row that the operands fit, or refuses the statement. The field of
// an operand that needs a fix-up is left zero.
uint32_t a64_match(Assembler *assembler, const A64Forms *forms, A64Operand *operands);
