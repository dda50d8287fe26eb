// The AArch64 instruction table, which the assembler searches by mnemonic and the printer by bits,
// and the operands that pass between text and words in both directions.
#pragma once

#include "target/aarch64/instruction.h"

// ---- An operand as it is written

typedef enum {
    A64_IS_ABSENT,
    A64_IS_GENERAL, // x1
    A64_IS_SCALAR,  // s1
    A64_IS_VECTOR,  // v1.4s
    A64_IS_ELEMENT, // v1.s[2]
    A64_IS_LIST,    // {v1.4s, v2.4s} or {v1.s, v2.s}[2]
    A64_IS_NUMBER,  // #4 or :lo12:name
    A64_IS_REAL,    // #1.5, whose value is the bits of a double
    A64_IS_SHIFT,   // lsl #2 or sxtw
    A64_IS_NAME,    // eq or tpidr_el0
    A64_IS_ADDRESS, // all that is in square brackets, and a '!' after them
    A64_IS_TARGET,  // a place in the program; as a number, its distance
} A64OperandClass;

enum { A64_WRITTEN_SP = 32, A64_NO_LANE = UINT8_MAX, A64_MAX_OPERANDS = 5 };

// After the values of A64Shift. An extension is the last of these plus an A64Extension.
enum { A64_MSL = A64_ROR + 1, A64_FIRST_EXTENSION, A64_SHIFT_NAME_COUNT = A64_FIRST_EXTENSION + 8 };

extern const char a64_shift_names[A64_SHIFT_NAME_COUNT][5];

typedef struct {
    uint8_t class;
    uint8_t reg;   // the first of a list, or the base. 31 is zr, and sp is A64_WRITTEN_SP.
    uint8_t scale; // the logarithm of the size of the register, a lane, or an address's index
    uint8_t lanes; // zero if the text gives no number
    uint8_t lane;
    uint8_t count; // of the registers in a list
    uint8_t index; // an address's second register
    uint8_t shift;
    uint8_t modifier;
    bool has_index;
    bool has_value; // a shift has a count, or an address an offset or a count
    bool writes_back;
    bool is_hexadecimal;
    ObjValue value;
    Str name;
} A64Operand;

static inline bool a64_needs_fixup(const A64Operand *operand) {
    return operand->modifier || operand->class == A64_IS_TARGET;
}

// ---- Kinds of operand: what a row accepts in one place, and where that goes in the word

typedef enum {
    A64_CODEC_NONE,
    A64_CODEC_GENERAL,
    A64_CODEC_SCALAR,
    A64_CODEC_VECTOR,
    A64_CODEC_ELEMENT,
    A64_CODEC_LIST,
    A64_CODEC_STEP,
    // The rest are no registers.
    A64_CODEC_NUMBER,
    A64_CODEC_OFFSET,
    A64_CODEC_INDEXED,
    A64_CODEC_RANGE,
    A64_CODEC_ARITHMETIC,
    A64_CODEC_LOGICAL,
    A64_CODEC_MOVE,
    A64_CODEC_BYTES,
    A64_CODEC_REAL,
    A64_CODEC_SHIFT,
    A64_CODEC_EXTENSION,
    A64_CODEC_NAME,
    A64_CODEC_TARGET,
    A64_CODEC_COUNT
} A64Codec;

// A kind's `scale`: the logarithm of a size, or one of these.
enum { A64_SAME = 5, A64_DOUBLED, A64_OF_ACCESS, A64_OF_PAIR };

// A kind's `style`, for each codec that has several.
enum { A64_ANY_REGISTER, A64_OR_SP, A64_ONLY_SP, A64_EVEN, A64_FOLLOWING, A64_EXTENDED };
enum { A64_AS_FULL, A64_ALWAYS_FULL, A64_TWO_LANES, A64_AS_MANY };
enum { A64_COPIED, A64_INSERTED, A64_FACTOR, A64_COMPLEX, A64_GROUP, A64_UPPER, A64_ROUND };
enum { A64_WHOLE, A64_ONE_LANE, A64_LOOKED_UP };
typedef enum {
    A64_RANGE_BIT,
    A64_RANGE_RIGHT,
    A64_RANGE_LEFT,
    A64_RANGE_UP,
    A64_RANGE_UP_WIDTH,
    A64_RANGE_DOWN_WIDTH,
    A64_RANGE_TESTED,
    A64_RANGE_FRACTION,
    A64_RANGE_LANES_LEFT,
    A64_RANGE_LANES_RIGHT,
    A64_RANGE_LANE_BITS,
    A64_RANGE_BYTE_INDEX,
    A64_RANGE_ROTATION,
} A64Range;
enum { A64_BY_REGISTER, A64_BY_4096, A64_BY_HALF_WORDS, A64_BY_BYTES, A64_BY_ONES };
typedef enum {
    A64_CONDITIONS,
    A64_PREFETCHES,
    A64_BARRIERS,
    A64_WHOLE_SYSTEM,
    A64_LANDINGS,
    A64_CSYNC,
    A64_CONTROLS,
    A64_STATE_BITS,
    A64_STATE_MASKS,
    A64_SYSTEM_REGISTERS,
    A64_AT_OPERATIONS,
    A64_DC_OPERATIONS,
    A64_IC_OPERATIONS,
    A64_IC_BARE_OPERATIONS,
    A64_TLBI_OPERATIONS,
    A64_TLBI_BARE_OPERATIONS,
    A64_VOCABULARY_COUNT
} A64Vocabulary;

// A kind's `traits`.
enum {
    A64_SIGNED = 1,
    A64_HEXADECIMAL = 2,
    A64_OPTIONAL = 4, // left out, it is all ones
    A64_WRITES_BACK = 8,
    A64_INVERTED = 16,
    A64_SYMBOLIC = 32, // it may have a modifier
    A64_OR_NUMBER = 64,
    A64_IMPLIED = 128, // it is not written, and has its least value
    A64_ROTATES = 256,
};

typedef struct {
    uint32_t mask;
    uint8_t codec;
    uint8_t position;
    uint8_t width; // of the field, or for a list its length
    uint8_t scale;
    uint8_t style;
    uint16_t traits;
    uint8_t twin; // the position of a second field that holds the same register, or zero
} A64Kind;

extern const A64Kind a64_kinds[];

// ---- Rows

// A row comes in shapes: a size for its registers or their lanes and, for a vector, a length. A
// shape's number is twice the logarithm of that size, plus one for 16 bytes.
enum { A64_SHAPE_SET = 0x3ff, A64_SCHEME_SHIFT = 10, A64_ONLY_READ = 1 << 15 };

typedef struct {
    char mnemonic[12];
    uint32_t bits;
    uint32_t fixed; // the bits that no shape or operand changes
    uint32_t operand_fields;
    uint16_t shapes; // the set, the scheme by which they change the bits, and perhaps A64_ONLY_READ
    uint8_t kinds[A64_MAX_OPERANDS];
} A64Row;

typedef struct {
    const A64Row *rows;
    size_t count;
} A64Rows;

enum { A64_GROUP_COUNT = 5 };
extern const A64Rows a64_groups[A64_GROUP_COUNT];

// ---- Between words and operands (operand.c)

// One row in one shape, on its way to or from a word.
typedef struct {
    uint32_t word;
    uint8_t scale;
    bool is_full;
    A64Operand *operands;
    // Why an operand of the right class did not fit: words, or else a range.
    const char *problem;
    int64_t least, most, step;
} A64Coding;

// Starts with the row's bits for that shape.
A64Coding a64_begin_coding(const A64Row *row, unsigned shape, A64Operand *operands);
// The classes that a kind accepts, as a set.
unsigned a64_classes_of(const A64Kind *kind);
// Adds the operand to `coding->word`, or returns false.
bool a64_encode_operand(A64Coding *coding, const A64Kind *kind, const A64Operand *operand);
// Returns false if the word is not one that this kind gives, or is better spelled by a later row.
bool a64_decode_operand(const A64Coding *coding, const A64Kind *kind, A64Operand *operand);

// The halves of those two for registers (operand_register.c).
bool a64_encode_register(A64Coding *coding, const A64Kind *kind, const A64Operand *operand);
bool a64_decode_register(const A64Coding *coding, const A64Kind *kind, A64Operand *operand);

static inline uint32_t a64_bits_at(uint32_t word, unsigned position, unsigned width) {
    return word >> position & ((1u << width) - 1);
}

static inline bool a64_refuse(A64Coding *coding, const char *problem) {
    coding->problem = problem;
    return false;
}

static inline bool a64_is_within(A64Coding *coding, int64_t value, int64_t least, int64_t most,
                                 int64_t step) {
    if (value >= least && value <= most && (value - least) % step == 0)
        return true;
    coding->least = least;
    coding->most = most;
    coding->step = step;
    return false;
}

// The row that objdump would print for the word, with its operands, or NULL.
const A64Row *a64_decode(uint32_t word, A64Operand operands[A64_MAX_OPERANDS]);

// ---- Names (names.c)

// The value of a name in either case, or -1.
int a64_value_of_name(A64Vocabulary vocabulary, Str name);
// The first name with that value, or NULL.
const char *a64_name_of_value(A64Vocabulary vocabulary, unsigned value);
