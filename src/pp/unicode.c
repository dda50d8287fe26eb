// The characters of names.
#include "pp/unicode.h"

typedef struct {
    uint16_t first;
    uint16_t last;
} CodeRange;

static const CodeRange name_ranges[] = {
    {0xa8, 0xa8},     {0xaa, 0xaa},     {0xad, 0xad},     {0xaf, 0xaf},     {0xb2, 0xb5},
    {0xb7, 0xba},     {0xbc, 0xbe},     {0xc0, 0xd6},     {0xd8, 0xf6},     {0xf8, 0x167f},
    {0x1681, 0x180d}, {0x180f, 0x1fff}, {0x200b, 0x200d}, {0x202a, 0x202e}, {0x203f, 0x2040},
    {0x2054, 0x2054}, {0x2060, 0x218f}, {0x2460, 0x24ff}, {0x2776, 0x2793}, {0x2c00, 0x2dff},
    {0x2e80, 0x2fff}, {0x3004, 0x3007}, {0x3021, 0x302f}, {0x3031, 0xd7ff}, {0xf900, 0xfd3d},
    {0xfd40, 0xfdcf}, {0xfdf0, 0xfe44}, {0xfe47, 0xfffd},
};

static const CodeRange combining_ranges[] = {
    {0x300, 0x36f}, {0x1dc0, 0x1dff}, {0x20d0, 0x20ff}, {0xfe20, 0xfe2f}};

static bool is_among(uint32_t code, const CodeRange *ranges, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (code >= ranges[i].first && code <= ranges[i].last)
            return true;
    return false;
}

bool may_be_in_name(uint32_t code) {
    if (code > 0xffff)
        return code < 0xf0000 && (code & 0xffff) < 0xfffe;
    return is_among(code, name_ranges, COUNT_OF(name_ranges));
}

bool may_begin_name(uint32_t code) {
    return !is_among(code, combining_ranges, COUNT_OF(combining_ranges));
}

bool is_valid_universal(uint32_t code) {
    return code < 0xa0 ? code == '$' || code == '@' || code == '`' : is_scalar_value(code);
}
