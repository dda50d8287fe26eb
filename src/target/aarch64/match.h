// From a mnemonic and its operands to a word.
#pragma once

#include "target/aarch64/parse.h"

// A row, with the classes that it accepts: 12 bits for each operand.
typedef struct {
    const A64Row *row;
    uint64_t classes;
} A64Form;

// The rows that have one mnemonic, in the order in which they are tried.
typedef struct {
    Vector(A64Form) forms;
    uint16_t classes[A64_MAX_OPERANDS]; // all that some row accepts
} A64Forms;

// Returns no forms if there is no such mnemonic.
A64Forms a64_forms_of(Arena *arena, Str mnemonic);

// Reads the operands, and returns the word of the first row that they fit, or refuses the
// statement. `deferred` gets the operand that a fix-up must fill in, or else is absent.
uint32_t a64_match(Assembler *assembler, const A64Forms *forms, A64Operand *deferred);
