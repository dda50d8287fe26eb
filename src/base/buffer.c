// Growing and formatting into buffers.
#include "base/buffer.h"

#include <stdio.h>

enum { FIRST_CAPACITY = 64, USUAL_LINE = 128, DECIMAL_DIGITS = 20 };

void buffer_grow(Buffer *buffer, size_t extra) {
    size_t capacity = MAX(2 * buffer->capacity, buffer->length + extra + FIRST_CAPACITY);
    buffer->bytes = arena_grow(buffer->arena, buffer->bytes, buffer->capacity, capacity);
    buffer->capacity = capacity;
}

void buffer_fill(Buffer *buffer, int byte, size_t count) {
    memset(buffer_reserve(buffer, count), byte, count);
    buffer->length += count;
}

void buffer_decimal(Buffer *buffer, int64_t value) {
    char digits[DECIMAL_DIGITS];
    size_t start = sizeof digits;
    uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do {
        digits[--start] = (char)('0' + magnitude % 10);
        magnitude /= 10;
    } while (magnitude != 0);
    if (value < 0)
        buffer_byte(buffer, '-');
    buffer_append(buffer, digits + start, sizeof digits - start);
}

void buffer_format(Buffer *buffer, const char *format, ...) {
    for (size_t room = USUAL_LINE;;) {
        va_list arguments;
        va_start(arguments, format);
        size_t length = (size_t)vsnprintf(buffer_reserve(buffer, room), room, format, arguments);
        va_end(arguments);
        if (length < room) {
            buffer->length += length;
            return;
        }
        room = length + 1;
    }
}

const char *buffer_terminate(Buffer *buffer) {
    *buffer_reserve(buffer, 1) = '\0';
    return buffer->bytes;
}
