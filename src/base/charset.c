// Character sets, by way of the C library's iconv.
#include "base/charset.h"

#include <errno.h>
#include <iconv.h>

// More than any one character takes, with the escapes around it.
enum { SPARE_ROOM = 32 };

// With no `in`, goes back to the first shift state. Returns whether it stopped for lack of room.
static bool convert_some(iconv_t converter, char **in, size_t *left, Buffer *out) {
    size_t room = *left + SPARE_ROOM;
    char *next = buffer_reserve(out, room);
    bool is_full = iconv(converter, in, left, &next, &room) == (size_t)-1 && errno == E2BIG;
    out->length = (size_t)(next - out->bytes);
    return is_full;
}

size_t charset_convert(Buffer *out, Str text, const char *from, const char *to) {
    iconv_t converter = iconv_open(to, from);
    if ((intptr_t)converter == -1)
        return 0;
    char *in = (char *)text.text;
    size_t left = text.length;
    while (convert_some(converter, &in, &left, out))
        continue;
    convert_some(converter, NULL, &(size_t){0}, out);
    iconv_close(converter);
    return text.length - left;
}

bool charset_extends_ascii(Arena *arena, const char *name) {
    Buffer ascii = {.arena = arena};
    Buffer converted = {.arena = arena};
    buffer_text(&ascii, "\a\b\t\n\v\f\r");
    for (int character = ' '; character <= '~'; character++)
        buffer_byte(&ascii, (char)character);
    charset_convert(&converted, buffer_contents(&ascii), "UTF-8", name);
    return converted.length != 0 && str_equal(buffer_contents(&ascii), buffer_contents(&converted));
}
