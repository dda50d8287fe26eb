// Words, % patterns and lists of file names, as all parts of make see them.
#pragma once

#include "base/bytes.h"
#include "make/make.h"

typedef Vector(Str) Words;

static inline bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

static inline bool is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline Str str_between(const char *start, const char *end) {
    return (Str){start, (size_t)(end - start)};
}

static inline Str str_after(Str text, size_t count) {
    return (Str){text.text + count, text.length - count};
}

static inline const char *str_end(Str text) {
    return text.text + text.length;
}

static inline const char *str_find(Str text, char wanted) {
    return text.length > 0 ? memchr(text.text, wanted, text.length) : NULL;
}

static inline const char *str_find_text(Str text, Str wanted) {
    return memmem(text.text, text.length, wanted.text, wanted.length);
}

// Returns `name` up to and with its last slash.
static inline Str folder_part(Str name) {
    const char *slash = memrchr(name.text, '/', name.length);
    return str_between(name.text, slash ? slash + 1 : name.text);
}

// Returns the first of the characters in `set`, a literal, from `at` on; or else `end`.
static ALWAYS_INLINE const char *find_any(const char *at, const char *end, Str set) {
    for (; end - at >= BYTES_WIDTH; at += BYTES_WIDTH) {
        Bytes bytes = bytes_load(at);
        Bytes found = bytes_splat(0);
#pragma GCC unroll 16
        for (size_t i = 0; i < set.length; i++)
            found = bytes_or(found, bytes_equal(bytes, set.text[i]));
        if (bytes_mask(found))
            return at + mask_first(bytes_mask(found));
    }
    for (; at < end; at++)
#pragma GCC unroll 16
        for (size_t i = 0; i < set.length; i++)
            if (*at == set.text[i])
                return at;
    return end;
}

// How many backslashes stand right before `position`, looking back no further than `start`.
size_t backslashes_before(const char *start, const char *position);
// Returns the first `wanted` that no backslash quotes, or NULL.
const char *find_unquoted(Str text, char wanted);

Str trim_start(Str text);
Str trim_end(Str text);
Str trim(Str text);
// Takes the next word off the front of `text`. Returns false if there is none.
bool next_word(Str *text, Str *word);

// A pattern split at its first unquoted %. Without one, all of it is in `prefix`.
typedef struct {
    Str prefix;
    Str suffix;
    bool has_percent;
} Pattern;

// The result points into `text`, or into `arena` if backslashes had to be removed.
Pattern pattern_parse(Arena *arena, Str text);
// The stem may be empty.
bool pattern_match(const Pattern *pattern, Str word, Str *stem);
void pattern_fill(const Pattern *pattern, Str stem, Buffer *result);

static inline bool pattern_equal(const Pattern *a, const Pattern *b) {
    return str_equal(a->suffix, b->suffix) && str_equal(a->prefix, b->prefix) &&
           a->has_percent == b->has_percent;
}

// For qsort, on Strs that end in a NUL.
int compare_strings(const void *a, const void *b);
// Returns `name` without any leading "./".
Str without_dot_slash(Str name);

// names.c

// Replaces the `~` or `~user` that `name` begins with, if that home folder is known.
Str expand_tilde(Make *make, Str name);

enum {
    NAMES_GLOB = 1,     // expand ~ and wildcards; a wildcard that matches nothing stays
    NAMES_EXISTING = 2, // with NAMES_GLOB: leave out what does not exist
    NAMES_KEEP_DOT = 4, // keep a leading "./"
    NAMES_ARCHIVES = 8, // lib(a b) is lib(a) lib(b)
};

// Appends the file names in expanded text, with quoted blanks and colons unquoted. They point into
// `text` or `make->arena`, and need not end in a NUL.
void split_names(Make *make, Str text, unsigned flags, Words *names);
// The same for prerequisites, of which those after a `|` are order-only.
void split_prerequisites(Make *make, Str text, unsigned flags, Words *normal, Words *order_only);
