// Text or bytes being put together. `(Buffer){.arena = arena}` is an empty buffer.
#pragma once

#include "base/arena.h"

typedef struct {
    char *bytes;
    size_t length;
    size_t capacity;
    Arena *arena;
} Buffer;

void buffer_grow(Buffer *buffer, size_t extra);

// Makes room for `extra` more bytes and returns where they go. The caller advances `length`.
static inline char *buffer_reserve(Buffer *buffer, size_t extra) {
    if (UNLIKELY(extra >= buffer->capacity - buffer->length))
        buffer_grow(buffer, extra);
    return buffer->bytes + buffer->length;
}

static inline void buffer_append(Buffer *buffer, const void *bytes, size_t size) {
    if (size != 0)
        memcpy(buffer_reserve(buffer, size), bytes, size);
    buffer->length += size;
}

static inline void buffer_byte(Buffer *buffer, int byte) {
    *buffer_reserve(buffer, 1) = (char)byte;
    buffer->length++;
}

static inline void buffer_str(Buffer *buffer, Str string) {
    buffer_append(buffer, string.text, string.length);
}

static inline void buffer_text(Buffer *buffer, const char *text) {
    buffer_append(buffer, text, strlen(text));
}

static inline Str buffer_contents(const Buffer *buffer) {
    return (Str){buffer->bytes, buffer->length};
}

void buffer_fill(Buffer *buffer, int byte, size_t count);
// Appends a number in decimal, several times faster than buffer_format.
void buffer_decimal(Buffer *buffer, int64_t value);
PRINTF_LIKE(2) void buffer_format(Buffer *buffer, const char *format, ...);
// Returns the contents with a NUL after them, which `length` does not count.
const char *buffer_terminate(Buffer *buffer);
