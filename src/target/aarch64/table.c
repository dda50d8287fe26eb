// The instruction table, and finding a word in it. Where several rows fit, the first wins: so an
// alias comes before the instruction that it is a case of.
#include "target/aarch64/table.h"

enum {
#define KIND(id, ...) KIND_##id,
#include "target/aarch64/table_kinds.def"
#undef KIND
};

enum {
#define KIND(id, mask, ...) MASK_##id = (mask),
#include "target/aarch64/table_kinds.def"
#undef KIND
};

const A64Kind a64_kinds[] = {
#define KIND(id, owned, ...) {.mask = (owned), __VA_ARGS__},
#include "target/aarch64/table_kinds.def"
#undef KIND
};

// The schemes: which of a row's bits flip for registers or lanes of 1, 2, 4, 8 and 16 bytes.
#define SCHEMES(X)                                                                                 \
    X(FIXED, 0, 0, 0, 0, 0)                                                                        \
    X(WIDTH, 0, 0, 0, A64_WIDE, 0)                                                                 \
    X(FIELD_WIDTH, 0, 0, 0, A64_WIDE | 1 << 22, 0)                                                 \
    X(ACCESS, 0, 1 << 30, 2u << 30, 3u << 30, 1 << 23)                                             \
    X(WIDENED, 0, 0, 1 << 22, 0, 0)                                                                \
    X(PAIR, 0, 0, 0, 1 << 30, 2u << 30)                                                            \
    X(STRUCTURE, 0, 1 << 10, 2 << 10, 3 << 10, 0)                                                  \
    X(MEMBER, 0, 1 << 14, 2 << 14, 2 << 14, 0)                                                     \
    X(PRECISION, 0, 3 << 22, 0, 1 << 22, 0)                                                        \
    X(LANES, 0, 1 << 22, 2 << 22, 3 << 22, 0)                                                      \
    X(FLOAT_BINARY, 0, 0x60c000, 0, 1 << 22, 0)                                                    \
    X(FLOAT_UNARY, 0, 0x580000, 0, 1 << 22, 0)                                                     \
    X(FLOAT_FACTOR, 0, 1 << 23, 0, 1 << 22, 0)                                                     \
    X(FLOAT_ACROSS, 0, 1 << 29, 0, 1 << 22, 0)                                                     \
    X(COPY, 1 << 16, 2 << 16, 4 << 16, 8 << 16, 0)

#define SCHEME_ID(id, ...) SCHEME_##id,
#define SCHEME_MASK(id, b, h, s, d, q) FLIPS_##id = (b) | (h) | (s) | (d) | (q),
#define SCHEME_ROW(id, ...) {__VA_ARGS__},
enum { SCHEMES(SCHEME_ID) };
enum { SCHEMES(SCHEME_MASK) };
static const uint32_t schemes[][5] = {SCHEMES(SCHEME_ROW)};

A64Coding a64_begin_coding(const A64Row *row, unsigned shape, A64Operand *operands) {
    const uint32_t *scheme = schemes[(row->shapes & ~A64_ONLY_READ) >> A64_SCHEME_SHIFT];
    return (A64Coding){.word = row->bits ^ scheme[shape / 2] ^ (shape & 1) * A64_FULL,
                       .scale = shape / 2,
                       .is_full = shape & 1,
                       .operands = operands};
}

// Sets of shapes: scalars or 8-byte vectors, then 16-byte vectors, then both.
enum {
    B = 1 << 0,
    H = 1 << 2,
    S = 1 << 4,
    D = 1 << 6,
    Q = 1 << 8,
    V16B = B << 1,
    V8H = H << 1,
    V4S = S << 1,
    V2D = D << 1,
    VB = B | V16B,
    VH = H | V8H,
    VS = S | V4S,
    FULL_SHAPES = V16B | V8H | V4S | V2D,
    SD = S | D,
    HSD = H | SD,
    BHS = B | H | S,
    BHSD = BHS | D,
    VHS = VH | VS,
    VBHS = VB | VHS,
    VSD = VS | V2D,
    VHSD = VH | VSD,
    VALL = VB | VHSD,
    READ = A64_ONLY_READ,
};

#define ROW(mnemonic, bits, scheme, shapes, ...)                                                   \
    FULL_ROW(mnemonic, bits, scheme, shapes, __VA_ARGS__, None, None, None, None, None)
#define FULL_ROW(mnemonic, bits, scheme, shapes, a, b, c, d, e, ...)                               \
    {mnemonic,                                                                                     \
     (uint32_t)(bits),                                                                             \
     ~(uint32_t)(FIELDS(a, b, c, d, e) | FLIPS_##scheme | ((shapes)&FULL_SHAPES ? A64_FULL : 0)),  \
     FIELDS(a, b, c, d, e),                                                                        \
     (shapes) | SCHEME_##scheme << A64_SCHEME_SHIFT,                                               \
     {KIND_##a, KIND_##b, KIND_##c, KIND_##d, KIND_##e}},
#define FIELDS(a, b, c, d, e) (MASK_##a | MASK_##b | MASK_##c | MASK_##d | MASK_##e)

// A row for 4-byte and 8-byte registers, and one that has a single form.
#define INTEGER(mnemonic, bits, ...) ROW(mnemonic, bits, WIDTH, SD, __VA_ARGS__)
#define SINGLE(mnemonic, bits, ...) ROW(mnemonic, bits, FIXED, D, __VA_ARGS__)

enum { ZR_D = 31, ZR_N = 31 << 5, ZR_A = 31 << 10, ZR_M = 31 << 16 };

static const A64Row immediate_rows[] = {
#include "target/aarch64/table_immediate.def"
};
static const A64Row control_rows[] = {
#include "target/aarch64/table_control.def"
};
static const A64Row memory_rows[] = {
#include "target/aarch64/table_memory.def"
};
static const A64Row register_rows[] = {
#include "target/aarch64/table_register.def"
};
static const A64Row float_and_vector_rows[] = {
#include "target/aarch64/table_float.def"
#include "target/aarch64/table_vector.def"
};

const A64Rows a64_groups[A64_GROUP_COUNT] = {
    {immediate_rows, COUNT_OF(immediate_rows)},
    {control_rows, COUNT_OF(control_rows)},
    {memory_rows, COUNT_OF(memory_rows)},
    {register_rows, COUNT_OF(register_rows)},
    {float_and_vector_rows, COUNT_OF(float_and_vector_rows)},
};

static bool decode_shape(const A64Row *row, unsigned shape, uint32_t word, A64Operand *operands) {
    A64Coding coding = a64_begin_coding(row, shape, operands);
    if ((coding.word ^ word) & ~row->operand_fields)
        return false;
    coding.word = word;
    for (unsigned i = 0; i < A64_MAX_OPERANDS; i++) {
        operands[i] = (A64Operand){0};
        if (row->kinds[i] && !a64_decode_operand(&coding, &a64_kinds[row->kinds[i]], &operands[i]))
            return false;
    }
    return true;
}

const A64Row *a64_decode(uint32_t word, A64Operand operands[A64_MAX_OPERANDS]) {
    // By bits 25 to 28, as in the manual's first table of encodings.
    static const uint8_t groups[16] = {1, 1, 1, 1, 2, 3, 2, 4, 0, 0, 1, 1, 2, 3, 2, 4};
    A64Rows group = a64_groups[groups[word >> 25 & 15]];
    for (const A64Row *row = group.rows, *end = row + group.count; row < end; row++) {
        if ((word ^ row->bits) & row->fixed || row->shapes & A64_ONLY_READ)
            continue;
        for (unsigned shapes = row->shapes & A64_SHAPE_SET; shapes; shapes &= shapes - 1)
            if (decode_shape(row, __builtin_ctz(shapes), word, operands))
                return row;
    }
    return NULL;
}
