// The table of names. Looking one up is the innermost work of the lexer, so it is inline, and takes
// sixteen bytes at a time with no branch on the length of a short spelling.
#pragma once

#include "base/bytes.h"
#include "machine/machine.h"
#include "pp/token.h"

typedef struct {
    uint32_t hash;
    uint32_t offset; // of the Name in the heap; 0 in a free slot
} NameSlot;

typedef struct {
    char *base; // of the heap
    NameSlot *slots;
    uint32_t mask;
    uint32_t count;
    Arena arena;
} Names;

enum { NAME_BLOCK = 16 };

// Makes the table, with the punctuators and the keywords of `dialect` in it.
void names_create(Names *names, Heap *heap, const Dialect *dialect, size_t source_size);
// Adds a name for which names_probe has found the free `slot`.
uint32_t names_add(Names *names, NameSlot *slot, Str spelling, TokenKind kind);

// A bit for each of the sixteen bytes at `text` that is an ASCII letter, a digit or an underscore.
static ALWAYS_INLINE unsigned word_mask(const char *text) {
    Bytes bytes = bytes_load(text);
    Bytes letters = bytes_between(bytes_or(bytes, bytes_splat(0x20)), 'a', 'z');
    Bytes others = bytes_or(bytes_between(bytes, '0', '9'), bytes_equal(bytes, '_'));
    return bytes_mask(bytes_or(letters, others));
}

// The end of the run of those at `text`, which is padded.
static ALWAYS_INLINE const char *word_end(const char *text) {
    for (;; text += BYTES_WIDTH) {
        unsigned outside = word_mask(text) ^ BYTES_ALL;
        if (LIKELY(outside))
            return text + mask_first(outside);
    }
}

static ALWAYS_INLINE uint64_t load_word(const void *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static ALWAYS_INLINE uint64_t mix_block(uint64_t hash, uint64_t low, uint64_t high) {
    unsigned __int128 product =
        (unsigned __int128)(hash ^ low ^ 0x9e3779b97f4a7c15u) * (high ^ 0xd6e8feb86659fd93u);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

// Returns the slot that holds `spelling`, or else the free one where it belongs, with its hash set.
// The spelling is not empty, and NAME_BLOCK bytes may be read after it. `is_long` says whether it
// is longer than that.
static ALWAYS_INLINE NameSlot *names_probe(Names *names, Str spelling, bool is_long) {
    static const uint64_t ones_then_zeros[] = {UINT64_MAX, UINT64_MAX, 0, 0};
    const char *text = spelling.text;
    uint64_t mixed = 0;
    size_t last = 0;
    for (; is_long && spelling.length - last > NAME_BLOCK; last += NAME_BLOCK)
        mixed = mix_block(mixed, load_word(text + last), load_word(text + last + 8));
    const char *keep = (const char *)ones_then_zeros + NAME_BLOCK - (spelling.length - last);
    uint64_t low = load_word(text + last) & load_word(keep);
    uint64_t high = load_word(text + last + 8) & load_word(keep + 8);
    uint32_t hash = (uint32_t)mix_block(mixed, low, high);
    for (uint32_t index = hash;; index++) {
        NameSlot *slot = &names->slots[index & names->mask];
        if (UNLIKELY(!slot->offset)) {
            slot->hash = hash;
            return slot;
        }
        const Name *name = (const Name *)(names->base + slot->offset);
        if (LIKELY(slot->hash == hash && name->length == spelling.length &&
                   load_word(name->text + last) == low &&
                   (load_word(name->text + last + 8) & load_word(keep + 8)) == high &&
                   (!is_long || memcmp(name->text, text, last) == 0)))
            return slot;
    }
}

// Out of line, so that the search for a short name calls nothing and keeps all in registers.
uint32_t names_intern_long(Names *names, Str spelling, TokenKind kind);

// Returns the offset of the Name for `spelling`, which has `kind` if it is new.
static ALWAYS_INLINE uint32_t names_intern(Names *names, Str spelling, TokenKind kind) {
    if (UNLIKELY(spelling.length > NAME_BLOCK))
        return names_intern_long(names, spelling, kind);
    NameSlot *slot = names_probe(names, spelling, false);
    return LIKELY(slot->offset) ? slot->offset : names_add(names, slot, spelling, kind);
}

// The same for a spelling that may be empty and has no padding after it.
uint32_t names_intern_unpadded(Names *names, Str spelling, TokenKind kind);
// Makes a Name that no spelling leads to.
uint32_t names_add_unlisted(Names *names, Str spelling, TokenKind kind);
