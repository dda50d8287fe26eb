// The five ways in which two integers can be ordered. A comparison is a set of them.
#pragma once

#include "ir/ir.h"

// Less or more, as signed numbers and then as unsigned ones.
enum {
    EQUAL = 1,
    LESS_LESS = 2,
    LESS_MORE = 4,
    MORE_LESS = 8,
    MORE_MORE = 16,
    ANY_RELATION = 31,
    SIGNED_LESS = LESS_LESS | LESS_MORE,
    SIGNED_MORE = MORE_LESS | MORE_MORE,
    UNSIGNED_LESS = LESS_LESS | MORE_LESS,
    UNSIGNED_MORE = LESS_MORE | MORE_MORE,
};

// From IR_EQ to IR_ULE.
static const uint8_t relations_of[] = {
    EQUAL,         ANY_RELATION - EQUAL,  SIGNED_LESS,   SIGNED_MORE | EQUAL,
    SIGNED_MORE,   SIGNED_LESS | EQUAL,   UNSIGNED_LESS, UNSIGNED_MORE | EQUAL,
    UNSIGNED_MORE, UNSIGNED_LESS | EQUAL,
};
