// The vocabulary that every room shares: integer helpers, hints to the compiler and byte strings.
#pragma once

#include <assert.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
// -1, 0 or 1, as qsort wants it.
#define THREE_WAY(a, b) (((a) > (b)) - ((a) < (b)))

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define COLD __attribute__((cold, noinline))
#define NO_INLINE __attribute__((noinline))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

// What two threads write should lie this far apart.
enum { CACHE_LINE = 64 };

// `alignment` is a power of two.
static inline uint64_t align_up(uint64_t value, uint64_t alignment) {
    return (value + alignment - 1) & ~(alignment - 1);
}

// These are modulo 2^64, as addresses and addends are.
static inline int64_t wrapping_sum(int64_t a, int64_t b) {
    return (int64_t)((uint64_t)a + (uint64_t)b);
}

static inline int64_t wrapping_product(int64_t a, int64_t b) {
    return (int64_t)((uint64_t)a * (uint64_t)b);
}

// For qsort.
static inline int compare_uint64(const void *left, const void *right) {
    return THREE_WAY(*(const uint64_t *)left, *(const uint64_t *)right);
}

static inline bool is_power_of_two(uint64_t value) {
    return value != 0 && (value & (value - 1)) == 0;
}

// Bytes that something else owns. They need not end in a NUL.
typedef struct {
    const char *text;
    size_t length;
} Str;

#define STR(literal) ((Str){"" literal, sizeof(literal) - 1})
// The bytes of a variable, which makes it a key for a map.
#define BYTES_OF(variable) ((Str){(const char *)&(variable), sizeof(__typeof__(variable))})
// The two arguments that "%.*s" takes.
#define STR_ARGS(string) (int)(string).length, (string).text

static inline Str str_from(const char *text) {
    return (Str){text, strlen(text)};
}

static inline bool str_equal(Str a, Str b) {
    return a.length == b.length && (a.length == 0 || memcmp(a.text, b.text, a.length) == 0);
}

// As strcmp, for a `string` with no NUL in it.
static inline int str_compare_text(Str string, const char *text) {
    int order = strncmp(string.text, text, string.length);
    return order != 0 ? order : -(text[string.length] != '\0');
}

// Takes what comes before the next `separator` off `text`, with the separator, and returns it.
static inline Str str_take_until(Str *text, char separator) {
    const char *end = text->length != 0 ? memchr(text->text, separator, text->length) : NULL;
    Str first = {text->text, end ? (size_t)(end - text->text) : text->length};
    *text = end ? (Str){end + 1, text->length - first.length - 1} : (Str){"", 0};
    return first;
}

static inline bool str_starts_with(Str string, Str prefix) {
    return string.length >= prefix.length && str_equal((Str){string.text, prefix.length}, prefix);
}

// Takes `prefix` off `text`. Returns false if it is not there.
static inline bool str_take_prefix(Str *text, Str prefix) {
    if (!str_starts_with(*text, prefix))
        return false;
    *text = (Str){text->text + prefix.length, text->length - prefix.length};
    return true;
}

static inline bool str_ends_with(Str string, Str suffix) {
    return string.length >= suffix.length &&
           str_equal((Str){string.text + string.length - suffix.length, suffix.length}, suffix);
}
