// The instruction table as data, with the short names that its rows give to operand patterns.
#include "target/x86_64/table.h"

#define RM_OF(class, width) (PLACE_RM | CLASS_##class << 3 | WIDTH_##width << 8 | OR_MEMORY)

// R is a general register, V a vector register of the instruction's length, X an %xmm register,
// Y a %ymm register, MM an MMX register and K a mask. They go in the reg field; with M after them
// they go in the r/m field and may be memory, with _RM they go there but may not, and with 2 they
// go in VEX.vvvv. A number is a width in bits, and where there is none it is the operand size.
enum {
    NONE = 0,
    R = PATTERN(REG, GENERAL, SIZE),
    R32 = PATTERN(REG, GENERAL, 32),
    R64 = PATTERN(REG, GENERAL, 64),
    RL = PATTERN(REG, LONG, 32),
    R2 = PATTERN(VVVV, GENERAL, SIZE),
    R_OP = PATTERN(OPCODE, GENERAL, SIZE),
    R_RM = PATTERN(RM, GENERAL, SIZE),
    R_BOTH = PATTERN(RM, GENERAL, SIZE) | SPECIAL(ALSO_IN_REG),
    R8_RM = PATTERN(RM, GENERAL, 8),
    R16_RM = PATTERN(RM, GENERAL, 16),
    R32_RM = PATTERN(RM, GENERAL, 32),
    R64_RM = PATTERN(RM, GENERAL, 64),
    RL_RM = PATTERN(RM, LONG, 32),
    RM = RM_OF(GENERAL, SIZE),
    RM8 = RM_OF(GENERAL, 8),
    RM16 = RM_OF(GENERAL, 16),
    RM32 = RM_OF(GENERAL, 32),
    RM64 = RM_OF(GENERAL, 64),
    RLM8 = RM_OF(LONG, 8),
    RLM16 = RM_OF(LONG, 16),
    RLM32 = RM_OF(LONG, 32),

    M = RM_OF(NONE, ANY),
    M16 = RM_OF(NONE, 16),
    M32 = RM_OF(NONE, 32),
    M48 = RM_OF(NONE, 48),
    M64 = RM_OF(NONE, 64),
    M80 = RM_OF(NONE, 80),
    M128 = RM_OF(NONE, 128),
    M256 = RM_OF(NONE, 256),
    M_SIZED = RM_OF(NONE, SIZE),
    M_FULL = RM_OF(NONE, FULL),
    M_INDICES = M_FULL | SPECIAL(VECTOR_INDEX),
    M_HALF_INDICES = RM_OF(NONE, HALF) | SPECIAL(VECTOR_INDEX),
    M_ABSOLUTE = PATTERN(IMMEDIATE, NONE, SIZE) | OR_MEMORY | SPECIAL(ABSOLUTE),
    M_SOURCE = PATTERN(IMPLIED, NONE, SIZE) | OR_MEMORY | SPECIAL(SOURCE),
    M_DESTINATION = PATTERN(IMPLIED, NONE, SIZE) | OR_MEMORY | SPECIAL(DESTINATION),
    M_TABLE = PATTERN(IMPLIED, NONE, 8) | OR_MEMORY | SPECIAL(FOURTH),

    I = PATTERN(IMMEDIATE, NONE, SIZE),
    I_FULL = I | SPECIAL(WHOLE),
    I8 = PATTERN(IMMEDIATE, NONE, 8),
    I16 = PATTERN(IMMEDIATE, NONE, 16),
    I32 = PATTERN(IMMEDIATE, NONE, 32),
    REL8 = PATTERN(TARGET, NONE, 8),
    REL32 = PATTERN(TARGET, NONE, 32),

    ACCUMULATOR = PATTERN(IMPLIED, GENERAL, SIZE) | SPECIAL(FIRST),
    AX = PATTERN(IMPLIED, GENERAL, 16) | SPECIAL(FIRST),
    CL = PATTERN(IMPLIED, GENERAL, 8) | SPECIAL(SECOND),
    DX = PATTERN(IMPLIED, GENERAL, 16) | SPECIAL(THIRD),
    EAX = PATTERN(IMPLIED, GENERAL, 32) | SPECIAL(FIRST),
    RAX = PATTERN(IMPLIED, GENERAL, 64) | SPECIAL(FIRST),
    LONG_B = PATTERN(IMPLIED, LONG, ANY) | SPECIAL(FOURTH),
    LONG_C = PATTERN(IMPLIED, LONG, ANY) | SPECIAL(SECOND),
    LONG_D = PATTERN(IMPLIED, LONG, ANY) | SPECIAL(THIRD),
    LONG_A = PATTERN(IMPLIED, LONG, 32) | SPECIAL(FIRST),
    ADDRESS = PATTERN(REG, LONG, ANY) | SPECIAL(ADDRESS),
    ADDRESS_RM = PATTERN(RM, LONG, ANY) | SPECIAL(ADDRESS),
    SEGMENT = PATTERN(REG, SEGMENT, ANY),
    FS = PATTERN(IMPLIED, SEGMENT, ANY) | SPECIAL(FS),
    GS = PATTERN(IMPLIED, SEGMENT, ANY) | SPECIAL(GS),
    CONTROL = PATTERN(REG, CONTROL, ANY),
    DEBUG = PATTERN(REG, DEBUG, ANY),
    ST = PATTERN(IMPLIED, X87, ANY) | SPECIAL(FIRST),
    STI = PATTERN(RM, X87, ANY),

    V = PATTERN(REG, VECTOR, FULL),
    V2 = PATTERN(VVVV, VECTOR, FULL) | SPECIAL(NOT_IN_SSE),
    V4 = PATTERN(IMMEDIATE_REGISTER, VECTOR, FULL),
    V_RM = PATTERN(RM, VECTOR, FULL),
    VM = RM_OF(VECTOR, FULL),
    V_HALF = PATTERN(REG, VECTOR, HALF),
    V_QUARTER = PATTERN(REG, VECTOR, QUARTER),
    V2_HALF = PATTERN(VVVV, VECTOR, HALF),
    VM_HALF = RM_OF(VECTOR, HALF),
    VM_QUARTER = RM_OF(VECTOR, QUARTER),
    VM_EIGHTH = RM_OF(VECTOR, EIGHTH),
    X = PATTERN(REG, VECTOR, 128),
    X0 = PATTERN(IMPLIED, VECTOR, 128) | SPECIAL(FIRST),
    X2 = PATTERN(VVVV, VECTOR, 128) | SPECIAL(NOT_IN_SSE),
    X_RM = PATTERN(RM, VECTOR, 128),
    XM8 = RM_OF(VECTOR, 8),
    XM16 = RM_OF(VECTOR, 16),
    XM32 = RM_OF(VECTOR, 32),
    XM64 = RM_OF(VECTOR, 64),
    XM = RM_OF(VECTOR, 128),
    YM = RM_OF(VECTOR, 256),

    MM = PATTERN(REG, MMX, 64),
    MM_RM = PATTERN(RM, MMX, 64),
    MMM = RM_OF(MMX, 64),
    K = PATTERN(REG, MASK, ANY),
    K2 = PATTERN(VVVV, MASK, ANY),
    K_RM = PATTERN(RM, MASK, ANY),
    TILE = PATTERN(REG, TILE, ANY),
    TILE2 = PATTERN(VVVV, TILE, ANY),
    TILE_RM = PATTERN(RM, TILE, ANY),
    KM = RM_OF(MASK, ANY),
};

#define ONE_BYTE_SHAPE(first, second)                                                              \
    ((first) == R && ((second) == RM || (second) == M) ? SHAPE_LOAD                                \
     : (first) == RM && (second) == R                  ? SHAPE_STORE                               \
     : (first) == RM && (second) == I                  ? SHAPE_WITH_NUMBER                         \
     : (first) == R_OP && (second) == I_FULL           ? SHAPE_CONSTANT                            \
     : (first) == RM && (second) == I8                 ? SHAPE_SHIFT                               \
                                                       : PLAIN_SHAPE(first, second))
#define PLAIN_SHAPE(first, second)                                                                 \
    ((first) == R && (second) == RM8                                          ? SHAPE_BYTE_LOAD    \
     : PATTERN_PLACE(first) == PLACE_REG                                      ? SHAPE_OTHER_LOAD   \
     : PATTERN_PLACE(first) == PLACE_RM && PATTERN_PLACE(second) == PLACE_REG ? SHAPE_OTHER_STORE  \
     : (first) == RM && ((second) == NONE || (second) == CL)                  ? SHAPE_UNARY        \
     : (first) == R_OP && (second) == NONE                                    ? SHAPE_IN_OPCODE    \
     : (first) == NONE                                                        ? SHAPE_BARE         \
                                                                              : SHAPE_ANY)
#define SHAPE(mnemonic, opcode, flags, first, second, ...)                                         \
    ((opcode) & ~PLAIN_OPCODE || SHORT_XCHG & (flags) ? SHAPE_ANY                                  \
     : (opcode) & ~ONE_BYTE_OPCODE                    ? PLAIN_SHAPE(first, second)                 \
                                                      : ONE_BYTE_SHAPE(first, second))

#define ENTRY(shape, mnemonic, opcode, flags, ...) {mnemonic, shape, opcode, flags, {__VA_ARGS__}},

// NOLINTBEGIN(misc-redundant-expression): a shape is worked out from constants
const X86Row x86_rows[] = {
#define NAMED(id, ...) ENTRY(SHAPE(__VA_ARGS__, NONE, NONE), __VA_ARGS__)
#define ROW(...)
#include "target/x86_64/table.def"
#undef NAMED
#undef ROW

#define NAMED(...)
#define ROW(...) ENTRY(SHAPE_ANY, __VA_ARGS__)
#include "target/x86_64/table.def" // NOLINT(readability-duplicate-include): now the other rows
};
// NOLINTEND(misc-redundant-expression)

const size_t x86_row_count = COUNT_OF(x86_rows);
