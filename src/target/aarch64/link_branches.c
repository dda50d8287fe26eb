// The code that the linker adds among AArch64's: thunks for far calls, and ways round two faults
// of early Cortex-A53 processors (Arm's errata notice ARM-EPM-048406).
#include "target/aarch64/link.h"

enum { THUNK_WORDS = 7, FEATURE_GUARDED_STACK = 4 };

static void write_branch(char *out, uint64_t distance) {
    *(ElfWord *)out = a64_with_field(A64_B, FORM_OFFSET26, distance / INSTRUCTION_BYTES);
}

// Whether "br x16" may land on this instruction where branch targets are checked.
static bool is_landing_pad(uint32_t word) {
    return word == A64_BTI_C || word == A64_BTI_J || word == A64_BTI_JC || word == A64_PACIASP ||
           word == WORD_PACIBSP;
}

// The ABI gives up x16 and x17 at every call. A function that is only called directly need not be
// marked as a branch target; a return is the one indirect branch that is not checked for that.
static bool write_thunk(char *out, const Thunk *thunk) {
    ElfWord *word = (ElfWord *)out;
    uint64_t distance = thunk->destination - thunk->address;
    if (distance + ((uint64_t)1 << 31) < (uint64_t)1 << 32) {
        *word++ = a64_page_word(A64_X16, thunk->address, thunk->destination);
        *word++ = a64_with_field(WORD_ADD_X16, FORM_ADD, thunk->destination);
    } else {
        *word++ = a64_d(A64_ADR, A64_X17);
        for (unsigned shift = 0; shift < 64; shift += 16)
            *word++ = a64_d((shift ? A64_MOVK : A64_MOVZ) | A64_WIDE, A64_X16) |
                      a64_half_word((uint16_t)(distance >> shift), shift);
        *word++ = a64_dnm(A64_ADD | A64_WIDE, A64_X16, A64_X16, A64_X17);
    }
    bool returns = thunk->protections & GNU_PROPERTY_AARCH64_FEATURE_1_BTI &&
                   thunk->landing.length != 0 && !is_landing_pad(word_at(thunk->landing, 0));
    *word = a64_dn(returns ? A64_RET_TO : A64_BR, 0, A64_X16);
    return !returns || !(thunk->protections & FEATURE_GUARDED_STACK);
}

static bool is_memory_access(uint32_t word) {
    return (word & 0x0a000000) == 0x08000000;
}

// Whether it is a load or store at an unsigned offset from the page that `adrp` gave.
static bool uses_page(uint32_t word, uint32_t adrp) {
    return (word & 0x3b000000) == 0x39000000 &&
           (word >> 5 & REGISTER_MASK) == (adrp & REGISTER_MASK);
}

// 843419: after an adrp in the last two words of a page and then a load or store, an access through
// the adrp's register within two more instructions may go to the wrong address.
static size_t find_late_page_use(Str code, uint64_t address, size_t from) {
    enum { LATE = RELOCATION_PAGE - 8, LONGEST = 12 };
    for (size_t at = from > LONGEST ? from - LONGEST : 0; at < code.length; at += 4) {
        size_t in_page = (address + at) % RELOCATION_PAGE;
        at += in_page < LATE ? LATE - in_page : 0;
        uint32_t adrp = word_at(code, at);
        if (!is_adrp(adrp) || !is_memory_access(word_at(code, at + 4)))
            continue;
        size_t use = at + (uses_page(word_at(code, at + 8), adrp) ? 8 : LONGEST);
        if (use >= from && uses_page(word_at(code, use), adrp))
            return use;
    }
    return code.length;
}

// Whether it loads the general register d at a base and an offset or an index.
static bool is_plain_load(uint32_t word) {
    bool is_single = (word & 0x3e000000) == 0x38000000 &&
                     (word & A64_SCALED || !(word & 1 << 21) || (word & 3 << 10) == 2 << 10);
    bool is_prefetch = (word & 0xc0c00000) == 0xc0800000;
    return is_single ? word & 3 << 22 && !is_prefetch : (word & 0x3e400000) == A64_LDP_W;
}

// 835769: see a64_is_wide_accumulation.
static size_t find_late_accumulation(Str code, uint64_t address, size_t from) {
    (void)address;
    for (size_t at = MAX(from, 4); at < code.length; at += 4) {
        uint32_t word = word_at(code, at), before = word_at(code, at - 4);
        if (a64_is_wide_accumulation(word) && is_memory_access(before) &&
            !(is_plain_load(before) && a64_accumulation_reads(word, before & REGISTER_MASK)))
            return at;
    }
    return code.length;
}

static const Erratum errata[] = {
    {"cortex-a53-843419", find_late_page_use},
    {"cortex-a53-835769", find_late_accumulation},
    {0},
};

const ShortBranches a64_short_branches = {
    .form = FORM_OFFSET26,
    .step = INSTRUCTION_BYTES,
    .thunk_size = THUNK_WORDS * INSTRUCTION_BYTES,
    .reach = 128 << 20,
    .write_branch = write_branch,
    .write_thunk = write_thunk,
    .errata = errata,
};
