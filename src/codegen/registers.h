// Sets of a target's registers, which it numbers from zero.
#pragma once

#include "base/core.h"

enum { MOST_REGISTERS = 64 };

// Bit n stands for the target's register n.
typedef uint64_t RegisterSet;

static inline RegisterSet register_bit(unsigned reg) {
    return (RegisterSet)1 << reg;
}

static inline unsigned first_register(RegisterSet set) {
    return __builtin_ctzll(set);
}

static inline unsigned count_registers(RegisterSet set) {
    unsigned count = 0;
    for (; set != 0; set &= set - 1)
        count++;
    return count;
}

// The empty set for any number that is no register.
static inline RegisterSet set_of(unsigned reg) {
    return reg < MOST_REGISTERS ? register_bit(reg) : 0;
}

// Constant sets.
#define REGISTERS_FROM(first, last) (((RegisterSet)2 << (last)) - ((RegisterSet)1 << (first)))
#define ONLY(reg) REGISTERS_FROM(reg, reg)

// From the lowest up.
// NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name to declare.
#define FOR_EACH_REGISTER(reg, set)                                                                \
    for (RegisterSet reg##_rest = (set), reg;                                                      \
         reg##_rest != 0 && (reg = first_register(reg##_rest), true);                              \
         reg##_rest &= reg##_rest - 1)
// NOLINTEND(bugprone-macro-parentheses)
