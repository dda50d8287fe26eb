// Code points: universal character names, and which of them may be part of a name.
#pragma once

#include "base/utf8.h"

// Whether \u or \U may name `code` (C17 6.4.3).
bool is_valid_universal(uint32_t code);
// C17 annex D.
bool may_be_in_name(uint32_t code);
bool may_begin_name(uint32_t code);

// The value of a digit in any base up to 16, or 16 if `character` is none.
static inline unsigned digit_value(char character) {
    unsigned letter = (unsigned)(character | 0x20) - 'a';
    return (unsigned)character - '0' < 10 ? (unsigned)character - '0'
           : letter < 6                   ? letter + 10
                                          : 16;
}
