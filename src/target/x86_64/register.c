// The names and DWARF numbers of the registers.
#include "target/x86_64/register.h"

// By the logarithm of the width, and then by number.
static const char general_names[4][8][4] = {
    {"al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil"},
    {"ax", "cx", "dx", "bx", "sp", "bp", "si", "di"},
    {"eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi"},
    {"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"},
};
static const char numbered_suffixes[4][2] = {"b", "w", "d", ""};
static const char high_names[4][4] = {"ah", "ch", "dh", "bh"};
static const char rex_names[4][4] = {"axl", "cxl", "dxl", "bxl"};
static const char segment_names[6][4] = {"es", "cs", "ss", "ds", "fs", "gs"};

// Registers that are named by a stem and a number.
static const struct {
    char stem[4];
    NamedRegister first;
    uint8_t count;
} families[] = {
    {"xmm", {X86_XMM0, CLASS_VECTOR, 16}, 32}, {"ymm", {X86_XMM0, CLASS_VECTOR, 32}, 32},
    {"zmm", {X86_XMM0, CLASS_VECTOR, 64}, 32}, {"mm", {X86_MM0, CLASS_MMX, 8}, 8},
    {"k", {X86_K0, CLASS_MASK, 0}, 8},         {"cr", {X86_CR0, CLASS_CONTROL, 0}, 16},
    {"dr", {X86_DR0, CLASS_DEBUG, 0}, 16},     {"db", {X86_DR0, CLASS_DEBUG, 0}, 16},
    {"tmm", {X86_TMM0, CLASS_TILE, 0}, 8},
};

static int find_name(const char (*names)[4], int count, const char *name) {
    for (int i = 0; i < count; i++)
        if (memcmp(names[i], name, 4) == 0)
            return i;
    return -1;
}

static NamedRegister find_unnumbered(const char *name) {
    for (int width = 3; width >= 0; width--) {
        int number = find_name(general_names[width], 8, name);
        if (number >= 0)
            return (NamedRegister){number, CLASS_GENERAL, 1 << width};
    }
    if (find_name(high_names, 4, name) >= 0)
        return (NamedRegister){X86_AH + find_name(high_names, 4, name), CLASS_GENERAL, 1};
    if (find_name(rex_names, 4, name) >= 0)
        return (NamedRegister){X86_AXL + find_name(rex_names, 4, name), CLASS_GENERAL, 1};
    if (find_name(segment_names, 6, name) >= 0)
        return (NamedRegister){X86_ES + find_name(segment_names, 6, name), CLASS_SEGMENT, 0};
    if (strcmp(name, "riz") == 0 || strcmp(name, "eiz") == 0)
        return (NamedRegister){X86_RIZ, CLASS_ZERO, name[0] == 'r' ? 8 : 4};
    if (strcmp(name, "rip") == 0 || strcmp(name, "eip") == 0)
        return (NamedRegister){X86_RIP, CLASS_POINTER, name[0] == 'r' ? 8 : 4};
    return (NamedRegister){X86_ST0, strcmp(name, "st") == 0 ? CLASS_X87 : CLASS_NONE, 0};
}

NamedRegister x86_find_register(Str name) {
    char stem[8] = {0}, suffix[8] = {0};
    if (name.length > LONGEST_REGISTER_NAME)
        return (NamedRegister){0};
    size_t at = 0;
    for (; at < name.length && name.text[at] >= 'A' && name.text[at] != '_'; at++)
        stem[at] = (char)(name.text[at] | 0x20);
    if (at == name.length)
        return at <= 3 ? find_unnumbered(stem) : (NamedRegister){0};
    size_t first_digit = at;
    unsigned number = 0;
    for (; at < name.length && name.text[at] >= '0' && name.text[at] <= '9'; at++)
        number = number * 10 + (name.text[at] - '0');
    if (at == first_digit || (name.text[first_digit] == '0' && at > first_digit + 1))
        return (NamedRegister){0};
    for (size_t i = 0; at + i < name.length; i++)
        suffix[i] = (char)(name.text[at + i] | 0x20);

    if (strcmp(stem, "r") == 0 && number >= 8 && number < 16)
        for (int width = 0; width < 4; width++)
            if (strcmp(suffix, numbered_suffixes[width]) == 0)
                return (NamedRegister){number, CLASS_GENERAL, 1 << width};
    for (size_t i = 0; i < COUNT_OF(families) && !suffix[0]; i++)
        if (strcmp(stem, families[i].stem) == 0 && number < families[i].count) {
            NamedRegister found = families[i].first;
            found.reg += number;
            return found;
        }
    return (NamedRegister){0};
}

X86Register x86_register_named(Str name) {
    if (name.length == 5 && str_starts_with(name, STR("st(")) && name.text[4] == ')' &&
        name.text[3] >= '0' && name.text[3] <= '7')
        return X86_ST0 + (name.text[3] - '0');
    NamedRegister found = x86_find_register(name);
    if (found.class == CLASS_NONE)
        return X86_NO_REGISTER;
    return found.class == CLASS_GENERAL && found.reg >= X86_AH ? found.reg & 3 : found.reg;
}

static void append_numbered(Buffer *text, X86Register reg, unsigned bytes) {
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        NamedRegister first = families[i].first;
        if (reg - first.reg < families[i].count &&
            (first.class != CLASS_VECTOR || bytes <= first.bytes)) {
            buffer_text(text, families[i].stem);
            buffer_decimal(text, reg - first.reg);
            return;
        }
    }
}

void x86_append_register(Buffer *text, X86Register reg, unsigned bytes) {
    unsigned width = bytes == 1 ? 0 : bytes == 2 ? 1 : bytes == 4 ? 2 : 3;
    buffer_byte(text, '%');
    if (reg < X86_R8) {
        buffer_text(text, general_names[width][reg]);
    } else if (reg <= X86_R15) {
        buffer_byte(text, 'r');
        buffer_decimal(text, reg);
        buffer_text(text, numbered_suffixes[width]);
    } else if (reg == X86_RIP) {
        buffer_text(text, "rip");
    } else if (reg >= X86_AH) {
        buffer_text(text, high_names[reg & 3]);
    } else if (reg - X86_ES < COUNT_OF(segment_names)) {
        buffer_text(text, segment_names[reg - X86_ES]);
    } else if (reg - X86_ST0 < 8) {
        buffer_format(text, reg == X86_ST0 ? "st" : "st(%d)", reg - X86_ST0);
    } else {
        append_numbered(text, reg, bytes);
    }
}

// The System V ABI's figure 3.36.
unsigned x86_dwarf_register(X86Register reg) {
    static const uint8_t first_eight[] = {0, 2, 1, 3, 7, 6, 4, 5};
    static const uint8_t first_of_class[16] = {
        [X86_XMM0 >> 4] = 17, [X86_XMM16 >> 4] = 67, [X86_ST0 >> 4] = 33, [X86_MM0 >> 4] = 41,
        [X86_K0 >> 4] = 118,  [X86_ES >> 4] = 50,    [X86_RIP >> 4] = 16};
    return reg < X86_R8 ? first_eight[reg] : first_of_class[reg >> 4] + (reg & 15U);
}
