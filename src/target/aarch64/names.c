// The words that stand for numbers in AArch64 operands: conditions, barriers, system registers.
#include "target/aarch64/table.h"

#include <strings.h>

const char a64_shift_names[A64_SHIFT_NAME_COUNT][5] = {"lsl",  "lsr",  "asr",  "ror",  "msl",
                                                       "uxtb", "uxth", "uxtw", "uxtx", "sxtb",
                                                       "sxth", "sxtw", "sxtx"};

typedef struct {
    char text[22];
    uint16_t value;
} Name;

static const Name conditions[] = {
    {"eq", A64_EQ}, {"ne", A64_NE}, {"cs", A64_HS}, {"cc", A64_LO}, {"mi", A64_MI},
    {"pl", A64_PL}, {"vs", A64_VS}, {"vc", A64_VC}, {"hi", A64_HI}, {"ls", A64_LS},
    {"ge", A64_GE}, {"lt", A64_LT}, {"gt", A64_GT}, {"le", A64_LE}, {"al", A64_ALWAYS},
    {"nv", 15},     {"hs", A64_HS}, {"lo", A64_LO}, {"ul", A64_LO}};

#define LEVEL(stem, value)                                                                         \
    {stem "keep", value}, {                                                                        \
        stem "strm", (value) + 1                                                                   \
    }
#define LEVELS(stem, value)                                                                        \
    LEVEL(stem "l1", value), LEVEL(stem "l2", (value) + 2), LEVEL(stem "l3", (value) + 4)
static const Name prefetches[] = {LEVELS("pld", 0), LEVELS("pli", 8), LEVELS("pst", 16)};

static const Name barriers[] = {{"oshld", 1}, {"oshst", 2}, {"osh", 3},   {"nshld", 5},
                                {"nshst", 6}, {"nsh", 7},   {"ishld", 9}, {"ishst", 10},
                                {"ish", 11},  {"ld", 13},   {"st", 14},   {"sy", 15}};
static const Name whole_system[] = {{"sy", 15}};
static const Name landings[] = {{"c", 1}, {"j", 2}, {"jc", 3}};
static const Name csync[] = {{"csync", 0}};
static const Name controls[] = {{"C0", 0},   {"C1", 1},   {"C2", 2},   {"C3", 3},
                                {"C4", 4},   {"C5", 5},   {"C6", 6},   {"C7", 7},
                                {"C8", 8},   {"C9", 9},   {"C10", 10}, {"C11", 11},
                                {"C12", 12}, {"C13", 13}, {"C14", 14}, {"C15", 15}};

#define SYSTEM_VALUE(op0, op1, n, m, op2) ((op0) << 14 | (op1) << 11 | (n) << 7 | (m) << 3 | (op2))
#define N(text, ...) {text, SYSTEM_VALUE(__VA_ARGS__)},
#include "target/aarch64/names.def"

#define ALL(names)                                                                                 \
    { names, COUNT_OF(names) }
static const struct {
    const Name *names;
    size_t count;
} vocabularies[A64_VOCABULARY_COUNT] = {
    [A64_CONDITIONS] = ALL(conditions),
    [A64_PREFETCHES] = ALL(prefetches),
    [A64_BARRIERS] = ALL(barriers),
    [A64_WHOLE_SYSTEM] = ALL(whole_system),
    [A64_LANDINGS] = ALL(landings),
    [A64_CSYNC] = ALL(csync),
    [A64_CONTROLS] = ALL(controls),
    [A64_STATE_BITS] = ALL(state_bits),
    [A64_STATE_MASKS] = ALL(state_masks),
    [A64_SYSTEM_REGISTERS] = ALL(system_registers),
    [A64_AT_OPERATIONS] = ALL(at_operations),
    [A64_DC_OPERATIONS] = ALL(dc_operations),
    [A64_IC_OPERATIONS] = ALL(ic_operations),
    [A64_IC_BARE_OPERATIONS] = ALL(ic_bare_operations),
    [A64_TLBI_OPERATIONS] = ALL(tlbi_operations),
    [A64_TLBI_BARE_OPERATIONS] = ALL(tlbi_bare_operations),
};

// Any system register may be written by its numbers, as s3_3_c13_c0_2.
static int numbered_register(Str name) {
    static const struct {
        char before[3];
        uint8_t width;
    } parts[] = {{"s", 2}, {"_", 3}, {"_c", 4}, {"_c", 4}, {"_", 3}};
    size_t at = 0;
    int value = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        size_t start = at + strlen(parts[i].before);
        if (start > name.length || strncasecmp(name.text + at, parts[i].before, start - at) != 0)
            return -1;
        int number = 0;
        for (at = start; at < MIN(name.length, start + 2) && (unsigned)name.text[at] - '0' < 10;
             at++)
            number = 10 * number + name.text[at] - '0';
        if (at == start || number >> parts[i].width)
            return -1;
        value = value << parts[i].width | number;
    }
    return at == name.length ? value : -1;
}

int a64_value_of_name(A64Vocabulary vocabulary, Str name) {
    const Name *names = vocabularies[vocabulary].names;
    for (size_t i = 0; i < vocabularies[vocabulary].count && name.length < sizeof names->text; i++)
        if (((names[i].text[0] ^ name.text[0]) & ~0x20) == 0 && !names[i].text[name.length] &&
            strncasecmp(names[i].text, name.text, name.length) == 0)
            return names[i].value;
    return vocabulary == A64_SYSTEM_REGISTERS ? numbered_register(name) : -1;
}

const char *a64_name_of_value(A64Vocabulary vocabulary, unsigned value) {
    const Name *names = vocabularies[vocabulary].names;
    for (size_t i = 0; i < vocabularies[vocabulary].count; i++)
        if (names[i].value == value)
            return names[i].text;
    return NULL;
}
