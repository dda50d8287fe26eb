// Adding to the table of names, and the names that it starts with.
#include "pp/names.h"

#include "base/fail.h"

enum { FEWEST_SLOTS = 8 << 10, MOST_FIRST_SLOTS = 64 << 10, SOURCE_BYTES_PER_SLOT = 48 };

typedef enum { ALWAYS, GNU, C99_OR_GNU, C99, C23_OR_GNU, C23 } Since;

// The spellings lie in the rows, which pads them for names_intern.
static const struct {
    char spelling[2 * NAME_BLOCK];
    uint8_t length;
    uint8_t kind;
    uint8_t since;
} fixed_names[] = {
#define ROW(kind, spelling, since) {spelling, sizeof spelling - 1, kind, since},
#define PUNCTUATOR(kind, spelling) ROW(TOKEN_##kind, spelling, ALWAYS)
#define KEYWORD(kind, spelling, since) ROW(TOKEN_##kind, spelling, since)
#define SYNONYM(kind, spelling, since) ROW(TOKEN_##kind, spelling, since)
#include "pp/token.def"
};

static const struct {
    const char *spelling;
    TokenKind kind;
} digraphs[] = {
    {"<:", TOKEN_OPEN_BRACKET}, {":>", TOKEN_CLOSE_BRACKET}, {"<%", TOKEN_OPEN_BRACE},
    {"%>", TOKEN_CLOSE_BRACE},  {"%:", TOKEN_HASH},          {"%:%:", TOKEN_HASH_HASH},
};

const char *token_kind_spelling(TokenKind kind) {
    for (size_t i = 0; i < COUNT_OF(fixed_names); i++)
        if (fixed_names[i].kind == kind)
            return fixed_names[i].spelling;
    return "";
}

static bool is_reserved(Since since, const Dialect *dialect) {
    bool by_gnu = since == GNU || since == C99_OR_GNU || since == C23_OR_GNU;
    bool by_c99 = since == C99 || since == C99_OR_GNU;
    bool by_c23 = since == C23 || since == C23_OR_GNU;
    return since == ALWAYS || (by_gnu && !dialect->is_strict && !dialect->no_gnu_keywords) ||
           (by_c99 && dialect->standard >= STANDARD_C99) ||
           (by_c23 && dialect->standard >= STANDARD_C23);
}

static void resize(Names *names, size_t capacity) {
    NameSlot *slots = heap_take(names->arena.heap, capacity * sizeof *slots, 64);
    uint32_t mask = (uint32_t)capacity - 1;
    for (size_t i = 0; names->slots && i <= names->mask; i++) {
        if (!names->slots[i].offset)
            continue;
        uint32_t index = names->slots[i].hash;
        while (slots[index & mask].offset)
            index++;
        slots[index & mask] = names->slots[i];
    }
    names->slots = slots;
    names->mask = mask;
}

void names_create(Names *names, Heap *heap, const Dialect *dialect, size_t source_size) {
    *names = (Names){.base = heap->base, .arena = {.heap = heap}};
    size_t capacity = FEWEST_SLOTS;
    while (capacity < MIN(source_size / SOURCE_BYTES_PER_SLOT, MOST_FIRST_SLOTS))
        capacity *= 2;
    resize(names, capacity);
    for (size_t i = 0; i < COUNT_OF(fixed_names); i++)
        if (is_reserved(fixed_names[i].since, dialect))
            names_intern(names, (Str){fixed_names[i].spelling, fixed_names[i].length},
                         fixed_names[i].kind);
    if (dialect->standard > STANDARD_C89 || !dialect->is_strict)
        for (size_t i = 0; i < COUNT_OF(digraphs); i++)
            names_intern_unpadded(names, str_from(digraphs[i].spelling), digraphs[i].kind);
}

static ALWAYS_INLINE uint32_t new_name(Names *names, Str spelling, TokenKind kind) {
    // The arena is never reused, so the rest of the Name and the end of its last word are zero.
    // names_probe reads on into whatever follows, which in the checking mode must not be a gap.
    size_t tail = ARENA_GAP != 0 ? NAME_BLOCK : 1;
    Name *name = arena_allocate(&names->arena, offsetof(Name, text) + spelling.length + tail);
    size_t offset = (size_t)((char *)name - names->base);
    if (UNLIKELY(offset + spelling.length > UINT32_MAX))
        fail("preprocessing exceeds the limit of 4 GiB of memory");
    name->length = (uint32_t)spelling.length;
    name->kind = (uint8_t)kind;
    memcpy(name->text, spelling.text, spelling.length);
    return (uint32_t)offset;
}

uint32_t names_add_unlisted(Names *names, Str spelling, TokenKind kind) {
    return new_name(names, spelling, kind);
}

NO_INLINE uint32_t names_add(Names *names, NameSlot *slot, Str spelling, TokenKind kind) {
    uint32_t offset = slot->offset = new_name(names, spelling, kind);
    if (++names->count > names->mask / 8 * 5)
        resize(names, 2 * ((size_t)names->mask + 1));
    return offset;
}

NO_INLINE uint32_t names_intern_long(Names *names, Str spelling, TokenKind kind) {
    NameSlot *slot = names_probe(names, spelling, true);
    return slot->offset ? slot->offset : names_add(names, slot, spelling, kind);
}

uint32_t names_intern_unpadded(Names *names, Str spelling, TokenKind kind) {
    char small[8 * NAME_BLOCK] = {0};
    size_t size = spelling.length + NAME_BLOCK;
    char *copy = size <= sizeof small ? small : arena_allocate(&names->arena, size);
    if (spelling.length != 0)
        memcpy(copy, spelling.text, spelling.length);
    return names_intern(names, (Str){copy, spelling.length}, kind);
}
