// What the files of the disassembler share: the decoder, and the instruction being written out.
#pragma once

#include "inspect/disassembler.h"

#include <Zydis/Zydis.h>

// A name that is copied as a whole, whatever its length.
typedef struct {
    char text[23];
    uint8_t length;
} Word;

// How GNU's text for an instruction departs from its name followed by its operands.
typedef enum {
    STYLE_PLAIN,
    STYLE_SIZED,     // a suffix, where no register gives the size
    STYLE_BY_MEMORY, // a suffix for an operand in memory
    STYLE_STACK,     // a suffix only for 16 bits
    STYLE_EXTEND,    // a suffix for each operand
    STYLE_STRING,
    STYLE_FLOAT,
    STYLE_FLOAT_INTEGER,
    STYLE_ONE_FLOAT,   // the top of the stack is not named
    STYLE_NARROW,      // x, y or z where the destination does not give the vector's size
    STYLE_COMPARE,     // the immediate becomes part of the name
    STYLE_CARRYLESS,   // likewise
    STYLE_CACHE_LINE,  // in Intel syntax its operand is a byte
    STYLE_UNSIZED,     // in Intel syntax its operand has no size
    STYLE_BARE,        // its operands are not named
    STYLE_WIDENED,     // its general register is as wide as the operand size says
    STYLE_WIDE_SUFFIX, // a suffix only for 64 bits
    STYLE_BLEND,       // xmm0 is named
    STYLE_SAME_ORDER,  // AT&T syntax does not reverse the operands
} Style;

struct Decoder {
    ZydisDecoder zydis;
    __typeof__(ZydisDecoderDecodeInstruction) *decode_instruction;
    __typeof__(ZydisDecoderDecodeOperands) *decode_operands;
    __typeof__(ZydisMnemonicGetString) *mnemonic_name;
    bool is_intel;
    Word registers[ZYDIS_REGISTER_MAX_VALUE + 1];
};

typedef struct {
    const Decoder *decoder;
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand decoded[ZYDIS_MAX_OPERAND_COUNT];
    const ZydisDecodedOperand *operands[ZYDIS_MAX_OPERAND_COUNT]; // those shown, in Intel's order
    unsigned count;
    const ZydisDecodedOperand *memory; // the last of them that is in memory, or NULL
    Style style;
    bool waits; // an fwait is taken as part of it
    uint64_t end;
    DecodedInstruction *result;
    char *out;
} Disassembly;

static inline void write_char(Disassembly *line, char character) {
    *line->out++ = character;
}

static inline void write_text(Disassembly *line, const char *text) {
    char *out = line->out;
    while (*text)
        *out++ = *text++;
    line->out = out;
}

static inline bool is_register_in(const ZydisDecodedOperand *operand, ZydisRegister first,
                                  ZydisRegister last) {
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->reg.value >= first &&
           operand->reg.value <= last;
}

// Whether no register shows how long the vector in memory is.
static inline bool hides_vector_size(const Disassembly *line) {
    return line->style == STYLE_NARROW &&
           !is_register_in(line->operands[0], ZYDIS_REGISTER_YMM0, ZYDIS_REGISTER_YMM31);
}

Style x86_style_of(const ZydisDecodedInstruction *instruction);
// Drops an operand that becomes part of the name.
void x86_write_mnemonic(Disassembly *line);
void x86_write_operands(Disassembly *line);
void x86_write_hex(Disassembly *line, uint64_t value);
