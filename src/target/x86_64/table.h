// The form of the instruction table, and the vocabulary that its rows are written in. A row gives
// an instruction's assembly syntax, its encoding and, if it is named, a code generator's handle.
#pragma once

#include "target/x86_64/instruction.h"

typedef struct {
    char mnemonic[19]; // AT&T's, with no size suffix; held here, so a table needs no relocations
    uint8_t shape;     // an X86Shape; SHAPE_ANY unless the row is named
    uint32_t opcode;
    uint64_t flags;
    uint16_t operands[X86_MAX_OPERANDS]; // patterns, destination first
} X86Row;

// The named rows come first, each at the index of its X86Opcode.
extern const X86Row x86_rows[];
extern const size_t x86_row_count;

// The commonest kinds of row, for each of which the encoder has a quick way. None has a prefix.
typedef enum {
    SHAPE_ANY,
    SHAPE_LOAD, // these five have a one-byte opcode, and take REX.W just when their size is 8
    SHAPE_STORE,
    SHAPE_WITH_NUMBER,
    SHAPE_CONSTANT,
    SHAPE_SHIFT,
    SHAPE_BYTE_LOAD,
    SHAPE_OTHER_LOAD,
    SHAPE_OTHER_STORE,
    SHAPE_UNARY,
    SHAPE_IN_OPCODE,
    SHAPE_BARE,
} X86Shape;

// ---- The opcode column: the opcode byte, combined with these.

enum {
    M0F = 1 << 8, // the opcode map
    M38 = 2 << 8,
    M3A = 3 << 8,
    MAP5 = 5 << 8,
    MAP6 = 6 << 8,
    P66 = 1 << 11, // the mandatory prefix, numbered as in VEX
    PF3 = 2 << 11,
    PF2 = 3 << 11,
    S0F = P66 | M0F, // the maps as most SSE instructions use them
    S38 = P66 | M38,
    S3A = P66 | M3A,
    HAS_LAST_BYTE = 1 << 24,
    WAITS = 1 << 25, // an fwait comes first
    P67 = 1 << 26,
};
// What goes in the reg field of ModRM, if no operand does.
#define DIGIT(digit) ((digit) << 13)
// A fixed byte that ends the instruction.
#define THEN(byte) (HAS_LAST_BYTE | (byte) << 16)
// The bits that an opcode with no prefix and no last byte may have.
enum { ONE_BYTE_OPCODE = 0xff | DIGIT(7), PLAIN_OPCODE = ONE_BYTE_OPCODE | M0F };

#define OPCODE_MAP(opcode) ((opcode) >> 8 & 7)
#define OPCODE_PREFIX(opcode) ((opcode) >> 11 & 3)
#define OPCODE_DIGIT(opcode) ((opcode) >> 13 & 7)
#define OPCODE_LAST_BYTE(opcode) ((opcode) >> 16 & 0xff)

// ---- The flags column

#define FLAG(bit) ((uint64_t)1 << (bit))

// Operand sizes; the flag for a size is its number of bytes. The opcode given is that of the wider
// sizes, and a row with B alone gives that of the byte form.
#define B FLAG(0)
#define W FLAG(1)
#define L FLAG(2)
#define Q FLAG(3)
#define LQ (L | Q)
#define WQ (W | Q)
#define WLQ (W | L | Q)
#define BWL (B | W | L)
#define BWLQ (B | W | L | Q)
#define STACK FLAG(4)     // the size is 8 unless stated, and that needs no REX.W
#define DEFAULT_L FLAG(5) // the size is 4 unless stated
#define W1 FLAG(6)        // REX.W, VEX.W or EVEX.W is set
#define NO_SUFFIX FLAG(7) // is printed with no size suffix

// Shorter encodings that are taken when the operands allow.
#define SHORT_I FLAG(8)     // a sign-extended byte, with 2 added to the opcode
#define SHORT_A FLAG(9)     // the accumulator's own opcode
#define SHORT_ONE FLAG(10)  // a shift by one
#define SHORT_MOVE FLAG(11) // a 64-bit move of a sign-extended 32-bit value
#define SHORT_XCHG FLAG(12) // an exchange with the accumulator
#define RELAXES FLAG(13)    // a branch with a short and a long form

#define GOT_LOAD FLAG(14) // the linker may turn a load from the GOT into an address
#define LOCKS FLAG(15)    // takes the lock prefix
#define INDIRECT FLAG(16) // AT&T puts a '*' before the operand
#define TYPED FLAG(17)    // the last letter gives the type in memory, and Intel leaves it out
#define SWAPPED FLAG(18)  // Intel has the mnemonic of the reversed operation
#define IN_ORDER FLAG(19) // AT&T does not reverse the operands
#define ONLY_INTEL FLAG(20)
#define ONLY_ATT FLAG(21) // Intel has no such mnemonic

// The forms of a vector instruction. The mnemonic of a row with SSE gets a 'v' in VEX and EVEX.
#define SSE FLAG(22)
#define MMX FLAG(23) // also on MMX registers, without the prefix 66
#define VEX128 FLAG(24)
#define VEX256 FLAG(25)
#define EVEX128 FLAG(26)
#define EVEX256 FLAG(27)
#define EVEX512 FLAG(28)
#define VEX (VEX128 | VEX256)
#define EVEX (EVEX128 | EVEX256 | EVEX512)
#define EVEX_WIDE (EVEX256 | EVEX512)
#define EW1 FLAG(29) // EVEX.W is set, but not REX.W or VEX.W
#define B16 FLAG(30) // may broadcast an element of this many bits
#define B32 FLAG(31)
#define B64 FLAG(32)
#define ROUNDS FLAG(33) // takes {rn-sae} and its kin
#define SAE FLAG(34)    // takes {sae}
#define NO_MASK FLAG(35)
#define BY_ELEMENT FLAG(36)       // an 8-bit displacement counts elements of 4 bytes, or 8 with W
#define BY_SMALL_ELEMENT FLAG(37) // or of 1 byte, or 2 with W
#define LENGTH_SUFFIX FLAG(38)    // AT&T gives the length of a memory operand as x, y or z
#define REVERSIBLE FLAG(39) // a later row moves between the same registers the other way round

#define SHORT_INT FLAG(40) // interrupt 3 has an opcode of its own
#define NO_RM FLAG(41)     // has a ModRM byte, but no operand in it
#define XOP FLAG(42)       // has AMD's prefix in place of VEX, and 8 is added to the map
#define NEEDS_SIB FLAG(43)

// ---- The operand columns. A pattern is a place, a class of register, and a width.

typedef enum {
    PLACE_IMPLIED,
    PLACE_REG,
    PLACE_RM,
    PLACE_VVVV,
    PLACE_OPCODE,
    PLACE_IMMEDIATE,
    PLACE_IMMEDIATE_REGISTER, // the top four bits of a last byte
    PLACE_TARGET,             // of a branch
} X86Place;

typedef enum {
    CLASS_NONE,
    CLASS_GENERAL,
    CLASS_VECTOR,
    CLASS_MMX,
    CLASS_MASK,
    CLASS_X87,
    CLASS_SEGMENT,
    CLASS_CONTROL,
    CLASS_DEBUG,
    CLASS_POINTER, // %rip
    CLASS_ZERO,    // %riz
    CLASS_LONG,    // a general register of 32 or 64 bits, whatever the width in memory
    CLASS_TILE,
} X86Class;

// A vector register is the smallest that holds the width.
typedef enum {
    WIDTH_ANY,
    WIDTH_8,
    WIDTH_16,
    WIDTH_32,
    WIDTH_64,
    WIDTH_128,
    WIDTH_256,
    WIDTH_512,
    WIDTH_80,
    WIDTH_48,
    WIDTH_SIZE, // the operand size
    WIDTH_FULL, // the vector length
    WIDTH_HALF,
    WIDTH_QUARTER,
    WIDTH_EIGHTH,
} X86Width;

typedef enum {
    SPECIAL_NONE,
    SPECIAL_FIRST, // only register 0, 1, 2 or 3 of the class
    SPECIAL_SECOND,
    SPECIAL_THIRD,
    SPECIAL_FOURTH,
    SPECIAL_FS,
    SPECIAL_GS,
    SPECIAL_VECTOR_INDEX, // memory with a vector of indices, which the width describes
    SPECIAL_ABSOLUTE,     // memory at a 64-bit address
    SPECIAL_SOURCE,       // (%rsi)
    SPECIAL_DESTINATION,  // %es:(%rdi)
    SPECIAL_WHOLE,        // an immediate that is as wide as the operand size, even at 8 bytes
    SPECIAL_NOT_IN_SSE,
    SPECIAL_ALSO_IN_REG,
    SPECIAL_ADDRESS, // a register that holds an address, so its width is the address size
} X86Special;

enum { OR_MEMORY = 1 << 7 };
#define PATTERN(place, class, width) (PLACE_##place | CLASS_##class << 3 | WIDTH_##width << 8)
#define SPECIAL(special) (SPECIAL_##special << 12)

#define PATTERN_PLACE(pattern) ((X86Place)((pattern)&7))
#define PATTERN_CLASS(pattern) ((X86Class)((pattern) >> 3 & 15))
#define PATTERN_WIDTH(pattern) ((X86Width)((pattern) >> 8 & 15))
#define PATTERN_SPECIAL(pattern) ((X86Special)((pattern) >> 12))

// The width in bytes, given the operand size and the vector length; zero for any.
static inline unsigned pattern_bytes(unsigned pattern, unsigned size, unsigned length) {
    X86Width width = PATTERN_WIDTH(pattern);
    if (width >= WIDTH_FULL)
        return length >> (width - WIDTH_FULL);
    if (width >= WIDTH_80)
        return width == WIDTH_SIZE ? size : width == WIDTH_80 ? 10 : 6;
    return 1U << width >> 1;
}

// Copies the patterns that a form of the row has, and returns how many there are.
static inline unsigned row_patterns(const X86Row *row, bool is_legacy, uint16_t *patterns) {
    unsigned count = 0;
    for (unsigned i = 0; i < X86_MAX_OPERANDS && row->operands[i]; i++)
        if (!is_legacy || PATTERN_SPECIAL(row->operands[i]) != SPECIAL_NOT_IN_SSE)
            patterns[count++] = row->operands[i];
    return count;
}
