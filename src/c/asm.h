// An asm statement in the typed tree. The target reads its text and most of its constraints.
#pragma once

#include "c/tree.h"

typedef struct {
    Str name; // may be empty
    Str constraint;
    Node *value;
    bool is_memory; // the constraint allows nothing else; `value` is then an lvalue
} AsmOperand;

typedef struct Assembly {
    Str text;
    bool is_basic;
    uint32_t output_count;
    Vector(AsmOperand) operands; // outputs, then inputs
    Vector(Str) clobbers;
    Vector(Label *) labels;
} Assembly;
