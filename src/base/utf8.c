// Reading and writing UTF-8.
#include "base/utf8.h"

// The least code point that takes each number of bytes.
static const uint32_t least_of_length[] = {0, 0, 0x80, 0x800, 0x10000};

size_t utf8_decode(const char *text, uint32_t *code) {
    uint8_t lead = (uint8_t)text[0];
    *code = lead;
    if (lead < 0xc0 || lead > 0xf7)
        return lead < 0x80;
    size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    *code &= 0x7fu >> length;
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (text[i] & 0x3f);
    }
    return *code >= least_of_length[length] && is_scalar_value(*code) ? length : 0;
}

void utf8_append(Buffer *buffer, uint32_t code) {
    unsigned length = 4;
    while (code < least_of_length[length])
        length--;
    unsigned shift = 6 * (length - 1);
    buffer_byte(buffer, (int)(length == 1 ? code : 0xff00u >> length | code >> shift));
    for (; shift > 0; shift -= 6)
        buffer_byte(buffer, (int)(0x80 | (code >> (shift - 6) & 0x3f)));
}

Str without_byte_order_mark(Str text) {
    return str_starts_with(text, STR(BYTE_ORDER_MARK)) ? (Str){text.text + 3, text.length - 3}
                                                       : text;
}
