// Sixteen bytes at a time: the few vector operations that scanning text needs. A test gives Bytes
// that are all ones where it holds, and bytes_mask turns those into one bit for each byte.
#pragma once

#include "base/core.h"

enum { BYTES_WIDTH = 16, BYTES_ALL = 0xffff };

#if defined(__SSE2__) && __has_include(<emmintrin.h>)
#include <emmintrin.h>

typedef __m128i Bytes;

static ALWAYS_INLINE Bytes bytes_load(const char *text) {
    return _mm_loadu_si128((const __m128i *)text);
}

static ALWAYS_INLINE Bytes bytes_splat(char byte) {
    return _mm_set1_epi8(byte);
}

static ALWAYS_INLINE Bytes bytes_or(Bytes a, Bytes b) {
    return _mm_or_si128(a, b);
}

static ALWAYS_INLINE Bytes bytes_equal(Bytes bytes, char byte) {
    return _mm_cmpeq_epi8(bytes, bytes_splat(byte));
}

// `low` and `high` are ASCII, and both count as inside.
static ALWAYS_INLINE Bytes bytes_between(Bytes bytes, char low, char high) {
    Bytes shifted = _mm_add_epi8(bytes, bytes_splat((char)(127 - high)));
    return _mm_cmpgt_epi8(shifted, bytes_splat((char)(126 - high + low)));
}

static ALWAYS_INLINE unsigned bytes_mask(Bytes test) {
    return (unsigned)_mm_movemask_epi8(test);
}

#elif defined(__ARM_NEON)
// GNU's vectors say all but the last step, and spare each source the reading of <arm_neon.h>.
typedef uint8_t Bytes __attribute__((vector_size(BYTES_WIDTH)));

static ALWAYS_INLINE Bytes bytes_load(const char *text) {
    Bytes bytes;
    memcpy(&bytes, text, sizeof bytes);
    return bytes;
}

static ALWAYS_INLINE Bytes bytes_splat(char byte) {
    return (Bytes){0} + (uint8_t)byte;
}

static ALWAYS_INLINE Bytes bytes_or(Bytes a, Bytes b) {
    return a | b;
}

static ALWAYS_INLINE Bytes bytes_equal(Bytes bytes, char byte) {
    return (Bytes)(bytes == bytes_splat(byte));
}

static ALWAYS_INLINE Bytes bytes_between(Bytes bytes, char low, char high) {
    return (Bytes)(bytes - bytes_splat(low) <= bytes_splat((char)(high - low)));
}

// Each byte keeps a bit of its own, and neighbours are added until two bytes are left.
static ALWAYS_INLINE unsigned bytes_mask(Bytes test) {
    Bytes bits = test & (Bytes){1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    unsigned mask;
    __asm__("addp %1.16b, %1.16b, %1.16b\n"
            "addp %1.16b, %1.16b, %1.16b\n"
            "addp %1.16b, %1.16b, %1.16b\n"
            "umov %w0, %1.h[0]"
            : "=r"(mask), "+w"(bits));
    return mask;
}

#else

// The same in two words, where a test sets only the top bit of each byte.
typedef struct {
    uint64_t low;
    uint64_t high;
} Bytes;

#define EACH_BYTE(byte) (0x0101010101010101u * (uint8_t)(byte))
#define WORD_BETWEEN(word, low, high)                                                              \
    ((((word)&EACH_BYTE(127)) + EACH_BYTE(128 - (low))) &                                          \
     ~(((word)&EACH_BYTE(127)) + EACH_BYTE(127 - (high))) & ~(word)&EACH_BYTE(128))

static inline Bytes bytes_load(const char *text) {
    Bytes bytes;
    memcpy(&bytes, text, sizeof bytes);
    return bytes;
}

static inline Bytes bytes_splat(char byte) {
    return (Bytes){EACH_BYTE(byte), EACH_BYTE(byte)};
}

static inline Bytes bytes_or(Bytes a, Bytes b) {
    return (Bytes){a.low | b.low, a.high | b.high};
}

static inline Bytes bytes_between(Bytes bytes, char low, char high) {
    return (Bytes){WORD_BETWEEN(bytes.low, low, high), WORD_BETWEEN(bytes.high, low, high)};
}

static inline Bytes bytes_equal(Bytes bytes, char byte) {
    return bytes_between(bytes, byte, byte);
}

static inline unsigned bytes_mask(Bytes test) {
    uint64_t gather = 0x0002040810204081u; // moves the top bit of each byte into the top byte
    return (unsigned)(test.low * gather >> 56 | test.high * gather >> 56 << 8);
}

#endif

// The index of the first byte in a mask that is not empty.
static ALWAYS_INLINE unsigned mask_first(unsigned mask) {
    return (unsigned)__builtin_ctz(mask);
}
