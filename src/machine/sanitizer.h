// The checks that a build may ask to have made at run time, as bits of a set.
#pragma once

#include "base/core.h"

enum {
    SANITIZE_ADDRESS = 1 << 0,
    SANITIZE_LEAK = 1 << 1, // only a library to link
    SANITIZE_SHIFT_BASE = 1 << 2,
    SANITIZE_SHIFT_EXPONENT = 1 << 3,
    SANITIZE_DIVIDE = 1 << 4,
    SANITIZE_UNREACHABLE = 1 << 5,
    SANITIZE_VLA_BOUND = 1 << 6,
    SANITIZE_NULL = 1 << 7,
    SANITIZE_OVERFLOW = 1 << 8,
    SANITIZE_BOUNDS = 1 << 9,
    SANITIZE_ALIGNMENT = 1 << 10,
    SANITIZE_NONNULL = 1 << 11,
    SANITIZE_RETURNS_NONNULL = 1 << 12,
    SANITIZE_BOOL = 1 << 13,
    SANITIZE_POINTER_OVERFLOW = 1 << 14,
    SANITIZE_BUILTIN = 1 << 15,
    SANITIZE_OBJECT_SIZE = 1 << 16,
    // Those above, from SANITIZE_SHIFT_BASE on, are -fsanitize=undefined.
    SANITIZE_BOUNDS_STRICT = 1 << 17,
    SANITIZE_FLOAT_DIVIDE = 1 << 18,
    SANITIZE_FLOAT_CAST = 1 << 19,
    SANITIZE_UNSUPPORTED = 1 << 20, // stands for every sanitizer that Kiln does not have
    SANITIZE_TRAPV = 1 << 21,       // -ftrapv, which needs no library

    SANITIZE_UNDEFINED = SANITIZE_BOUNDS_STRICT - SANITIZE_SHIFT_BASE,
    SANITIZE_BY_UBSAN = SANITIZE_UNSUPPORTED - SANITIZE_SHIFT_BASE,
    SANITIZE_ALL = SANITIZE_TRAPV - 1,
};

typedef struct {
    uint32_t enabled;
    uint32_t recovered;  // the program goes on after a report
    uint32_t trapped;    // it stops at a trap, with no report
    bool ignores_scopes; // -fno-sanitize-address-use-after-scope
} Sanitizers;

// Sets `*checks` to what a name in -fsanitize= stands for. Returns false if it is unknown.
bool sanitizer_named(Str name, uint32_t *checks);
