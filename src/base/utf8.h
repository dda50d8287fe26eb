// Code points as UTF-8.
#pragma once

#include "base/buffer.h"

enum { LAST_CODE_POINT = 0x10ffff };

static inline bool is_scalar_value(uint32_t code) {
    return code <= LAST_CODE_POINT && (code < 0xd800 || code > 0xdfff);
}

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

Str without_byte_order_mark(Str text);
// Decodes the character at `text`. Returns its length, or 0 if it is not well-formed UTF-8.
size_t utf8_decode(const char *text, uint32_t *code);
void utf8_append(Buffer *buffer, uint32_t code);
