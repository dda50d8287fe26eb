// AArch64 machine instructions, as a code generator hands them to a stream. An instruction is its
// 32-bit word: an opcode's fixed bits, or-ed with the fields that the functions here make.
//
//     a64_emit(stream, a64_dnm(A64_ADD | a64_width(8), d, n, m) | a64_shifted(A64_LSL, 3));
//     a64_emit(stream, a64_at_offset(a64_dn(A64_LDR_X, d, A64_SP), 24));
#pragma once

#include "as/stream.h"
#include "target/aarch64/opcode.h"

// For stream_create.
extern const AsTarget a64_assembly;

// A register has no width: that comes from the instruction. The low five bits are its number.
typedef enum {
    A64_X0, // up to A64_X0 + 30
    A64_X8 = 8,
    A64_X16 = 16,
    A64_X17,
    A64_X18,
    A64_X19,
    A64_FP = 29,
    A64_LR,
    A64_SP, // or zr, as the instruction has it
    A64_ZR = A64_SP,
    A64_V0, // up to A64_V0 + 31
    A64_V8 = A64_V0 + 8,
    A64_V16 = A64_V0 + 16,
    A64_V31 = A64_V0 + 31,
    A64_NO_REGISTER,
} A64Register;

static inline bool a64_is_vector(unsigned reg) {
    return reg & A64_V0;
}

static inline unsigned a64_dwarf_register(unsigned reg) {
    return a64_is_vector(reg) ? reg + 32 : reg;
}

// The call frame operation, for CFI_ESCAPE, that says the return address is now signed, or is not.
enum { A64_CFA_NEGATE_RA_STATE = 0x2d };

// Flipping the lowest bit gives the opposite condition.
typedef enum {
    A64_EQ,
    A64_NE,
    A64_HS, // carry set
    A64_LO,
    A64_MI,
    A64_PL,
    A64_VS,
    A64_VC,
    A64_HI,
    A64_LS,
    A64_GE,
    A64_LT,
    A64_GT,
    A64_LE,
    A64_ALWAYS,
} A64Condition;

typedef enum { A64_LSL, A64_LSR, A64_ASR, A64_ROR } A64Shift;

// The logarithm of the size, plus four if signed. In an address, A64_UXTX is "lsl".
typedef enum {
    A64_UXTB,
    A64_UXTH,
    A64_UXTW,
    A64_UXTX,
    A64_SXTB,
    A64_SXTH,
    A64_SXTW,
    A64_SXTX
} A64Extension;

// ---- Fields. Sizes are in bytes.

// Where the registers lie. What a load or store moves is d, and the second of a pair is a.
enum { A64_FIELD_D = 0, A64_FIELD_N = 5, A64_FIELD_A = 10, A64_FIELD_M = 16 };

#define A64_WIDE 0x80000000u // 8-byte general registers
enum {
    A64_FULL = 1 << 30,         // a 16-byte vector
    A64_DOUBLE_LANES = 1 << 22, // of a floating-point vector
    A64_SETS_FLAGS = 1 << 29,   // turns add, sub, adc and sbc into adds and so on
    A64_SUBTRACTS = 1 << 30,    // turns them into their opposites
    A64_TIMES_4096 = 1 << 22,   // shifts the immediate of add or sub
    A64_LOADS = 1 << 22,        // turns str and stp into ldr and ldp
};

// What an encoder of immediates returns for a value that has no encoding.
#define A64_NO_ENCODING UINT32_MAX

static inline uint32_t a64_field(unsigned reg, unsigned field) {
    return (reg & 31) << field;
}

static inline uint32_t a64_d(uint32_t bits, unsigned d) {
    return bits | (d & 31);
}

static inline uint32_t a64_dn(uint32_t bits, unsigned d, unsigned n) {
    return bits | (d & 31) | (n & 31) << A64_FIELD_N;
}

static inline uint32_t a64_dnm(uint32_t bits, unsigned d, unsigned n, unsigned m) {
    return a64_dn(bits, d, n) | (m & 31) << A64_FIELD_M;
}

static inline uint32_t a64_dnma(uint32_t bits, unsigned d, unsigned n, unsigned m, unsigned a) {
    return a64_dnm(bits, d, n, m) | (a & 31) << A64_FIELD_A;
}

// Sizes below 8 use the 4-byte registers.
static inline uint32_t a64_width(unsigned size) {
    return (size & 8) << 28;
}

// For 2, 4 or 8 bytes.
static inline uint32_t a64_precision(unsigned size) {
    return size == 2 ? 3 << 22 : (size & 8) << 19;
}

static inline uint32_t a64_access_size(unsigned size) {
    return (uint32_t)__builtin_ctz(size) << 30;
}

static inline uint32_t a64_shifted(A64Shift shift, unsigned count) {
    return shift << 22 | count << 10;
}

// `count` is a shift to the left of at most 4.
static inline uint32_t a64_extended(A64Extension extension, unsigned count) {
    return extension << 13 | count << 10;
}

static inline uint32_t a64_if(A64Condition condition) {
    return condition << 12;
}

// `value` shifted left by `shift`, a multiple of 16.
static inline uint32_t a64_half_word(uint16_t value, unsigned shift) {
    return shift << 17 | (uint32_t)value << 5;
}

static inline uint32_t a64_tested_bit(unsigned bit) {
    return (bit & 32) << 26 | (bit & 31) << 19;
}

static inline uint32_t a64_lanes(unsigned lane_size) {
    return (uint32_t)__builtin_ctz(lane_size) << 22;
}

static inline uint32_t a64_lane(unsigned lane_size, unsigned index) {
    return (2 * index + 1) * lane_size << 16;
}

static inline uint32_t a64_vector_byte(uint8_t byte) {
    return (byte & 0xe0u) << 11 | (byte & 31u) << 5;
}

// ---- Immediates. Each returns its field, or A64_NO_ENCODING.

// Twelve bits, perhaps shifted left by twelve.
static inline uint32_t a64_arithmetic_immediate(uint64_t value) {
    if (value < 1 << 12)
        return (uint32_t)value << 10;
    return value & ~(uint64_t)0xfff000 ? A64_NO_ENCODING : (uint32_t)value >> 2 | A64_TIMES_4096;
}

// A rotated run of ones, repeated. Below size 8, only the low 4 bytes of `value` count.
uint32_t a64_logical_immediate(uint64_t value, unsigned size);
// `bits` is a floating-point number of 2, 4 or 8 bytes. Zero has no encoding.
uint32_t a64_float_immediate(uint64_t bits, unsigned size);
// The whole movi, mvni or fmov, less d and A64_FULL, that fills each 8 bytes with `bits`.
uint32_t a64_vector_constant(uint64_t bits);

enum { A64_LONGEST_CONSTANT = 4 };
// Fills `words` with the fewest instructions, less d, that make `value`, and returns how many.
// All but the first also read d. Below size 8, only the low 4 bytes count, and the rest are zeroed.
unsigned a64_constant_words(uint32_t words[A64_LONGEST_CONSTANT], uint64_t value, unsigned size);

// ---- Instructions that are special cases of others, less the registers named

// d, m. Neither is sp, which an add of zero moves.
static inline uint32_t a64_mov(unsigned size) {
    return A64_ORR | a64_width(size) | A64_ZR << A64_FIELD_N;
}

// d
static inline uint32_t a64_cset(A64Condition condition) {
    return a64_dnm(A64_CSINC, 0, A64_ZR, A64_ZR) | a64_if(condition ^ 1);
}

// d, n, for A64_SBFM, A64_BFM or A64_UBFM.
static inline uint32_t a64_bit_field(uint32_t opcode, unsigned size, unsigned rotation,
                                     unsigned top_bit) {
    return opcode | a64_width(size) | (size & 8) << 19 | rotation << 16 | top_bit << 10;
}

// d, n: sbfx, bfxil or ubfx, which bring `count` bits down from `position`.
static inline uint32_t a64_bits_down(uint32_t opcode, unsigned size, unsigned position,
                                     unsigned count) {
    return a64_bit_field(opcode, size, position, position + count - 1);
}

// d, n: sbfiz, bfi or ubfiz, which take the low `count` bits up to `position`.
static inline uint32_t a64_bits_up(uint32_t opcode, unsigned size, unsigned position,
                                   unsigned count) {
    return a64_bit_field(opcode, size, -position & (size == 8 ? 63 : 31), count - 1);
}

// d, n, m: the low half of n:m shifted right. With n and m the same, a rotation.
static inline uint32_t a64_extract(unsigned size, unsigned count) {
    return a64_bit_field(A64_EXTR, size, 0, count);
}

// d, n, for any shift but A64_ROR.
static inline uint32_t a64_shift(A64Shift shift, unsigned size, unsigned count) {
    unsigned kept = (size == 8 ? 64 : 32) - count;
    if (shift == A64_LSL)
        return a64_bits_up(A64_UBFM, size, count, kept);
    return a64_bits_down(shift == A64_ASR ? A64_SBFM : A64_UBFM, size, count, kept);
}

// d, n: widens 1, 2 or 4 bytes to `size`.
static inline uint32_t a64_extend(unsigned size, unsigned from_size, bool is_signed) {
    return is_signed ? a64_bits_down(A64_SBFM, size, 0, 8 * from_size)
                     : a64_bits_down(A64_UBFM, from_size == 4 ? 8 : 4, 0, 8 * from_size);
}

// ---- Loads and stores. `access` is one of them, with or without its registers.

// The store of `size` bytes from that kind of register.
static inline uint32_t a64_store(unsigned size, bool is_vector) {
    return size == 16 ? A64_STR_Q : (is_vector ? A64_STR_B : A64_STRB) | a64_access_size(size);
}

// The load, which fills the rest of the register with zeros.
static inline uint32_t a64_load(unsigned size, bool is_vector) {
    return a64_store(size, is_vector) | A64_LOADS;
}

// The load of `size` bytes that extends their sign to `to_size`, which is greater.
static inline uint32_t a64_load_signed(unsigned size, unsigned to_size) {
    return (to_size == 8 ? A64_LDRSB_X : A64_LDRSB_W) | a64_access_size(size);
}

// The logarithm of how many bytes it moves.
static inline unsigned a64_access_scale(uint32_t access) {
    return (access & 0x04800000) == 0x04800000 ? 4 : access >> 30;
}

enum {
    A64_SCALED = 1 << 24,     // the form for a64_emit_symbol
    A64_POST_INDEX = 1 << 10, // the base moves by the offset afterwards
    A64_PRE_INDEX = 3 << 10,  // or beforehand
};

static inline bool a64_fits_unscaled(int64_t offset) {
    return offset >= -256 && offset < 256;
}

// Alone, or with A64_POST_INDEX or A64_PRE_INDEX.
static inline uint32_t a64_unscaled(int64_t offset) {
    return ((uint32_t)offset & 511) << 12;
}

// The access at n + `offset`, or A64_NO_ENCODING.
static inline uint32_t a64_at_offset(uint32_t access, int64_t offset) {
    unsigned scale = a64_access_scale(access);
    if (LIKELY(((uint64_t)offset & ~((uint64_t)0xfff << scale)) == 0))
        return access | A64_SCALED | (uint32_t)offset << (10 - scale);
    return a64_fits_unscaled(offset) ? access | a64_unscaled(offset) : A64_NO_ENCODING;
}

// The form n + m, where m is 4 or 8 bytes and is perhaps multiplied by the size of the access.
static inline uint32_t a64_indexed(A64Extension extension, bool is_scaled) {
    return 0x200800 | extension << 13 | (uint32_t)is_scaled << 12;
}

typedef enum {
    A64_PAIR_POST_INDEX = 1 << 23,
    A64_PAIR_OFFSET = 2 << 23,
    A64_PAIR_PRE_INDEX = 3 << 23
} A64PairForm;

// The store of two registers of 4, 8 or 16 bytes each; add A64_LOADS for the load.
static inline uint32_t a64_store_pair(unsigned size, bool is_vector) {
    return is_vector ? A64_STP_S | (size >> 3) << 30 : A64_STP_W | a64_width(size);
}

static inline unsigned a64_pair_scale(uint32_t access) {
    return 2 + (access >> (access & 1 << 26 ? 30 : 31));
}

// d, a, n: the pair at n + `offset`, or A64_NO_ENCODING.
static inline uint32_t a64_pair(uint32_t access, A64PairForm form, int64_t offset) {
    unsigned scale = a64_pair_scale(access);
    if ((uint64_t)(offset + (64 << scale)) & ~((uint64_t)127 << scale))
        return A64_NO_ENCODING;
    return access | form | ((uint32_t)(offset >> scale) & 127) << 15;
}

// Whether it adds a product to 64 bits. On an early Cortex-A53 that may go wrong straight after a
// load or store, unless it reads what was loaded: erratum 835769.
static inline bool a64_is_wide_accumulation(uint32_t word) {
    enum { PLAIN = 0, SIGNED_LONG = 1, UNSIGNED_LONG = 5 };
    uint32_t kind = word >> 21 & 7;
    return word >> 24 == 0x9b && (word >> A64_FIELD_A & 31) != A64_ZR &&
           (kind == PLAIN || kind == SIGNED_LONG || kind == UNSIGNED_LONG);
}

static inline bool a64_accumulation_reads(uint32_t word, unsigned reg) {
    return reg != A64_ZR &&
           (reg == (word >> A64_FIELD_N & 31) || reg == (word >> A64_FIELD_M & 31) ||
            reg == (word >> A64_FIELD_A & 31));
}

// ---- Emission

// Which part of a symbol's value an instruction takes. The instruction tells the rest: with
// A64_PLAIN or A64_GOT, adrp takes the page.
typedef enum {
    A64_PLAIN,
#define MODIFIER(id, ...) A64_##id,
#include "target/aarch64/modifiers.def"
#undef MODIFIER
    A64_MODIFIER_COUNT
} A64Modifier;

void a64_emit_slowly(Stream *stream, uint32_t word);

static inline void a64_emit(Stream *stream, uint32_t word) {
    // A section of a text stream never has room, so one test serves for both.
    Buffer *data = &stream->section->data;
    size_t length = data->length;
    if (UNLIKELY(length + sizeof word >= data->capacity)) {
        a64_emit_slowly(stream, word);
        return;
    }
    data->length = length + sizeof word;
    memcpy(data->bytes + length, &word, sizeof word);
}

// An instruction whose immediate, left zero in `word`, comes from symbol + addend.
void a64_emit_symbol(Stream *stream, uint32_t word, A64Modifier modifier, ObjSymbol symbol,
                     int64_t addend);
// Any direct branch but a call. A conditional one that cannot reach its target becomes the opposite
// branch around a plain one. A plain one may leave the function, as a tail call.
void a64_branch(Stream *stream, uint32_t word, ObjSymbol target);

static inline uint32_t a64_opposite_branch(uint32_t word) {
    return word ^ ((word & 0xff000000) == A64_B_IF ? 1 : 1 << 24);
}

static inline void a64_jump(Stream *stream, A64Condition condition, ObjSymbol target) {
    a64_branch(stream, condition == A64_ALWAYS ? A64_B : A64_B_IF | condition, target);
}

// A call, which the linker sends through the PLT or a thunk if need be.
static inline void a64_call(Stream *stream, ObjSymbol target) {
    a64_emit_symbol(stream, A64_BL, A64_PLAIN, target, 0);
}

// Loads a symbol's address with adrp, and then add if it turns out to bind locally, or else a load
// from the GOT.
void a64_load_address(Stream *stream, unsigned reg, ObjSymbol symbol);
// Calls the variable's TLS descriptor, which leaves its offset from the thread pointer in x0. That
// changes x30, the flags and the general register `scratch`, and nothing else.
void a64_call_tls_descriptor(Stream *stream, ObjSymbol variable, unsigned scratch);
// Puts `value` in a general register other than 31. The flags stay as they are.
void a64_load_constant(Stream *stream, unsigned reg, uint64_t value, unsigned size);
// d = n + value, in 8 bytes, where either may be sp. Past 24 bits it changes `scratch`, which is
// not n. The flags stay as they are.
void a64_add_constant(Stream *stream, unsigned d, unsigned n, int64_t value, unsigned scratch);

// ---- Text

// The word for one instruction in GNU's syntax that names no symbol, such as "add v0.4s, v1.4s,
// v2.4s": this is how an intrinsic finds its own. Nothing is emitted, and either kind of stream
// will do. Reports an error at `at` and returns A64_NO_ENCODING if there is no such instruction.
uint32_t a64_word_of(Stream *stream, Str line, Position at);

// Appends the instruction as GNU objdump spells it, with a tab after the mnemonic. If it refers to
// a place relative to its own `address`, that operand, which is the last, is left out: the function
// then sets `*target` and returns true. `remark`, unless NULL, gets the comment that objdump
// adds after all operands, with the space before it.
bool a64_print_word(Buffer *text, uint32_t word, uint64_t address, uint64_t *target,
                    Buffer *remark);

// The register that `name` means at any width, or A64_NO_REGISTER.
A64Register a64_register_named(Str name);
