// Reading the text that ssa_print and ssa_print_symbols write, or that a person does.
#pragma once

#include "diag/diag.h"
#include "ir/ssa.h"

typedef struct {
    IrSymbols symbols;
    Vector(const Ssa *) functions; // frozen, in the order of the text
} IrFile;

// `start` is the position of the text's first byte, and each function gets `features`. The first
// fault in the text, or promise that a function breaks, is a fatal error.
const IrFile *ir_read(Arena *arena, Diagnostics *diag, Str text, Position start,
                      FeatureSet features);
