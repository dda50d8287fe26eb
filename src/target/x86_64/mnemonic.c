// From a mnemonic, in either syntax, to the rows of the table that it may mean.
#include "target/x86_64/match.h"

static unsigned kinds_of_pattern(unsigned index, unsigned pattern) {
    bool takes_memory = pattern & OR_MEMORY || PATTERN_PLACE(pattern) == PLACE_TARGET;
    bool takes_register = PATTERN_CLASS(pattern) != CLASS_NONE;
    if (!takes_memory && !takes_register)
        return operand_kind_bit(index, X86_IMMEDIATE, CLASS_NONE);
    return (takes_memory ? operand_kind_bit(index, X86_MEMORY, CLASS_NONE) : 0) |
           (takes_register ? operand_kind_bit(index, X86_REGISTER, PATTERN_CLASS(pattern)) : 0);
}

static void add_candidate(Arena *arena, Candidates *candidates, Candidate candidate) {
    uint16_t patterns[X86_MAX_OPERANDS];
    candidate.count = row_patterns(candidate.row, candidate.form <= FORM_MMX, patterns);
    for (unsigned i = 0; i < candidate.count; i++) {
        unsigned pattern = patterns[candidate.is_in_order ? i : candidate.count - 1 - i];
        if (candidate.form == FORM_MMX && PATTERN_CLASS(pattern) == CLASS_VECTOR)
            pattern += (CLASS_MMX - CLASS_VECTOR) << 3;
        candidate.patterns[i] = pattern;
        candidate.kinds |= kinds_of_pattern(i, pattern);
    }
    PUSH(arena, candidates, candidate);
}

enum { SWAPPED_STEM = 4 }; // "fsub" or "fdiv"

// Returns the row's mnemonic in Intel's syntax, which may be put in `room`.
static Str intel_mnemonic(const X86Row *row, char *room) {
    Str name = str_from(row->mnemonic);
    if (!(row->flags & SWAPPED))
        return name;
    bool is_reversed = name.text[SWAPPED_STEM] == 'r';
    memcpy(room, name.text, SWAPPED_STEM);
    room[SWAPPED_STEM] = 'r';
    memcpy(room + SWAPPED_STEM + !is_reversed, name.text + SWAPPED_STEM + is_reversed,
           name.length - SWAPPED_STEM - is_reversed + 1);
    return str_from(room);
}

// Returns whether the row takes the suffix.
static bool apply_suffix(Candidate *candidate, char letter, bool is_intel) {
    uint64_t flags = candidate->row->flags;
    candidate->size = letter == 'b'                      ? 1
                      : letter == 'w'                    ? 2
                      : letter == (is_intel ? 'd' : 'l') ? 4
                      : letter == 'q'                    ? 8
                                                         : 0;
    if (flags & LENGTH_SUFFIX && candidate->form == FORM_VEX && letter >= 'x' && letter <= 'z')
        candidate->length = 16 << (letter - 'x');
    return flags & candidate->size || candidate->length;
}

// Adds the candidate if `name` is its row's mnemonic or, if `is_inexact`, that with a letter more
// or less.
static void consider(Arena *arena, Candidates *candidates, Candidate candidate, Str name,
                     bool is_intel, bool is_inexact) {
    const X86Row *row = candidate.row;
    char room[sizeof row->mnemonic];
    Str own = is_intel ? intel_mnemonic(row, room) : str_from(row->mnemonic);
    if (row->flags & (is_intel ? ONLY_ATT : ONLY_INTEL) ||
        memcmp(own.text, name.text, MIN(own.length, name.length)) != 0)
        return;
    candidate.is_in_order = row->flags & IN_ORDER && !is_intel;
    candidate.lacks_type = row->flags & TYPED && own.length == name.length + 1 &&
                           (is_intel || own.text[name.length] == 's');
    if (!is_inexact
            ? own.length != name.length
            : !candidate.lacks_type && (own.length + 1 != name.length ||
                                        !apply_suffix(&candidate, name.text[own.length], is_intel)))
        return;
    add_candidate(arena, candidates, candidate);
    if (candidate.form == FORM_LEGACY && row->flags & MMX) {
        candidate.form = FORM_MMX;
        add_candidate(arena, candidates, candidate);
    }
}

// Whether the row's mnemonic and the name agree up to where a suffix or the syntax may part them.
static bool starts_alike(const X86Row *row, Str name) {
    size_t length = row->flags & SWAPPED ? MIN(name.length - 1, SWAPPED_STEM) : name.length - 1;
    size_t same = 0;
    while (same < length && row->mnemonic[same] == name.text[same])
        same++;
    return same == length;
}

// The same for a mnemonic with a 'v' before it and without.
static unsigned bucket_of(const char *mnemonic) {
    return (uint8_t)mnemonic[mnemonic[0] == 'v'] % MNEMONIC_BUCKETS;
}

static void build_index(Arena *arena, MnemonicIndex *index) {
    index->next = arena_allocate(arena, x86_row_count * sizeof *index->next);
    for (size_t i = x86_row_count; i-- > 0;) {
        uint16_t *first = &index->first[bucket_of(x86_rows[i].mnemonic)];
        index->next[i] = *first;
        *first = (uint16_t)(i + 1);
    }
}

void x86_find_candidates(Arena *arena, MnemonicIndex *index, Str mnemonic,
                         Candidates by_syntax[2]) {
    if (mnemonic.length < 2)
        return;
    if (!index->next)
        build_index(arena, index);
    Str after_v = {mnemonic.text + 1, mnemonic.length - 1};
    bool has_v = mnemonic.text[0] == 'v';
    Vector(const X86Row *) alike = {0};
    for (unsigned link = index->first[bucket_of(mnemonic.text)]; link;
         link = index->next[link - 1]) {
        const X86Row *row = &x86_rows[link - 1];
        if (starts_alike(row, mnemonic) || (has_v && starts_alike(row, after_v)))
            PUSH(arena, &alike, row);
    }
    for (int pass = 0; pass < 4; pass++)
        for (uint32_t i = 0; i < alike.count; i++) {
            const X86Row *row = alike.items[i];
            bool is_intel = pass & 1, is_inexact = pass >= 2;
            bool has_vex = row->flags & (VEX | EVEX), has_legacy = !has_vex || row->flags & SSE;
            consider(arena, &by_syntax[is_intel],
                     (Candidate){.row = row, .form = has_legacy ? FORM_LEGACY : FORM_VEX}, mnemonic,
                     is_intel, is_inexact);
            if (has_v && has_vex && has_legacy)
                consider(arena, &by_syntax[is_intel], (Candidate){.row = row, .form = FORM_VEX},
                         after_v, is_intel, is_inexact);
        }
}
