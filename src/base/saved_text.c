// What editors put around text. Nearly every file has none of it, which its ends and its first line
// show. CRLF is left to each reader, so that it costs no copy.
#include "base/saved_text.h"

#include "base/fail.h"
#include "base/file.h"
#include "base/utf8.h"

enum { MARK = 0xfeff, END_OF_DOS_FILE = 0x1a };

static uint32_t unit_at(const char *bytes, size_t size, bool is_big_endian) {
    uint32_t unit = 0;
    for (size_t i = 0; i < size; i++)
        unit = unit << 8 | (uint8_t)bytes[is_big_endian ? i : size - 1 - i];
    return unit;
}

// With no mark, it is known by a character of ASCII that another character follows.
static bool has_units_of(Str text, size_t size) {
    for (int is_big_endian = 0; is_big_endian < 2 && text.length >= size; is_big_endian++) {
        uint32_t first = unit_at(text.text, size, is_big_endian);
        uint32_t second =
            text.length >= 2 * size ? unit_at(text.text + size, size, is_big_endian) : 0;
        if (first == MARK ||
            (first >= '\t' && first <= '~' && second != 0 && second <= LAST_CODE_POINT))
            return true;
    }
    return false;
}

const char *text_flaw(Str saved) {
    // Each such beginning has a zero or a byte of the mark among its first two.
    if (saved.length >= 2 && (int8_t)saved.text[0] > 0 && (int8_t)saved.text[1] > 0)
        return NULL;
    return has_units_of(saved, 4)   ? "the file is in UTF-32, and must be saved as UTF-8"
           : has_units_of(saved, 2) ? "the file is in UTF-16, and must be saved as UTF-8"
                                    : NULL;
}

Str plain_text(Heap *heap, Str saved) {
    Str whole = without_byte_order_mark(saved), text = whole;
    while (text.length != 0 && text.text[text.length - 1] == END_OF_DOS_FILE)
        text.length--;
    bool has_only_returns = text.length != 0 && !memchr(text.text, '\n', text.length) &&
                            memchr(text.text, '\r', text.length);
    if (text.length == whole.length && !has_only_returns)
        return text;
    char *copy = (char *)file_from_text(heap, text).contents.text;
    for (size_t i = 0; has_only_returns && i < text.length; i++) {
        if (copy[i] == '\r')
            copy[i] = '\n';
    }
    return (Str){copy, text.length};
}

Str checked_text(Heap *heap, const char *path, Str saved) {
    const char *flaw = text_flaw(saved);
    if (flaw)
        fail("%s: %s", path, flaw);
    return plain_text(heap, saved);
}
