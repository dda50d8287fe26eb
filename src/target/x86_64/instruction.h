// x86-64 machine instructions, as a code generator hands them to a stream. An opcode is a row of
// the instruction table, so nothing is searched for. Operands are in the order of Intel's manual,
// destination first. The encoder picks the short forms (8-bit immediates and displacements, the
// accumulator's own opcodes) exactly as it does for assembly text.
#pragma once

#include "as/stream.h"

// For stream_create.
extern const AsTarget x86_assembly;

// A register has no width: that comes from the instruction. The low four bits are its number.
typedef enum {
    X86_RAX,
    X86_RCX,
    X86_RDX,
    X86_RBX,
    X86_RSP,
    X86_RBP,
    X86_RSI,
    X86_RDI,
    X86_R8,
    X86_R9,
    X86_R10,
    X86_R11,
    X86_R12,
    X86_R13,
    X86_R14,
    X86_R15,
    X86_XMM0 = 0x10, // up to X86_XMM0 + 31
    X86_XMM15 = 0x1f,
    X86_XMM16 = 0x20,
    X86_ST0 = 0x30,
    X86_MM0 = 0x40,
    X86_K0 = 0x50,
    X86_ES = 0x60, // then CS, SS, DS, FS and GS
    X86_CR0 = 0x70,
    X86_DR0 = 0x80,
    X86_AH = 0x94, // then CH, DH and BH
    X86_RIP = 0xa0,
    X86_NO_REGISTER = 0xb0,
    X86_RIZ = 0xb4, // an index that is always zero, but takes a SIB byte
    X86_TMM0 = 0xc0,
    X86_AXL = 0xd0, // then CXL, DXL and BXL: the low bytes, with a REX prefix
} X86Register;

// Flipping the lowest bit gives the opposite condition.
typedef enum {
    X86_CC_O,
    X86_CC_NO,
    X86_CC_B,
    X86_CC_AE,
    X86_CC_E,
    X86_CC_NE,
    X86_CC_BE,
    X86_CC_A,
    X86_CC_S,
    X86_CC_NS,
    X86_CC_P,
    X86_CC_NP,
    X86_CC_L,
    X86_CC_GE,
    X86_CC_LE,
    X86_CC_G,
    X86_CC_ALWAYS, // for x86_jump only
} X86Condition;

// The named rows of the table, which also shows the operands and sizes that each takes.
// X86_SETO + condition and X86_CMOVO + condition are the conditional instructions.
typedef enum {
#define NAMED(id, ...) X86_##id,
#define ROW(...)
#include "target/x86_64/table.def"
#undef NAMED
#undef ROW
    X86_NAMED_COUNT
} X86Opcode;

// What follows a symbol after '@'.
typedef enum {
    X86_PLAIN,
    X86_AT_PLT,
    X86_AT_GOTPCREL,
    X86_AT_TPOFF,
    X86_AT_GOTTPOFF,
    X86_AT_TLSGD,
    X86_AT_TLSLD,
    X86_AT_DTPOFF,
    X86_AT_GOT,
    X86_AT_GOTOFF,
    X86_AT_GOTPLT,
    X86_AT_PLTOFF,
    X86_AT_SIZE,
    X86_AT_TLSDESC,
    X86_AT_TLSCALL,
    X86_MODIFIER_COUNT
} X86Modifier;

typedef enum { X86_ABSENT, X86_REGISTER, X86_MEMORY, X86_IMMEDIATE } X86OperandKind;

typedef enum {
    X86_SEGMENT_NONE,
    X86_SEGMENT_ES,
    X86_SEGMENT_CS,
    X86_SEGMENT_SS,
    X86_SEGMENT_DS,
    X86_SEGMENT_FS,
    X86_SEGMENT_GS
} X86Segment;

typedef struct {
    uint8_t kind;
    uint8_t base; // or the register itself
    uint8_t index;
    uint8_t scale : 2; // as a shift count
    uint8_t modifier : 6;
    ObjSymbol symbol;
    int64_t value; // the displacement or immediate, added to the symbol
} X86Operand;
_Static_assert(sizeof(X86Operand) == 16, "an operand is passed in two registers");

enum {
    X86_NOTRACK = 0x3e,
    X86_LOCK = 0xf0,
    X86_REPNE = 0xf2,
    X86_REP = 0xf3,
    X86_MAX_OPERANDS = 4
};

typedef struct {
    uint16_t opcode;
    uint8_t size;       // 1, 2, 4 or 8 bytes for a row that lists sizes; otherwise ignored
    uint8_t prefix;     // X86_LOCK, X86_REP, X86_REPNE, X86_NOTRACK or zero
    uint8_t segment;    // of the memory operand
    uint8_t vex_length; // 16 or 32 for the VEX form, which may have an operand more; otherwise zero
    X86Operand operands[X86_MAX_OPERANDS];
} X86Instruction;

static inline X86Operand x86_register(X86Register reg) {
    return (X86Operand){.kind = X86_REGISTER, .base = reg, .index = X86_NO_REGISTER};
}

// Only X86_MOV_R_I takes a value that does not fit 32 bits, sign-extended if the size is 8.
static inline X86Operand x86_immediate(int64_t value) {
    return (X86Operand){.kind = X86_IMMEDIATE, .value = value};
}

// base + (index << scale) + displacement. Either register may be X86_NO_REGISTER.
static inline X86Operand x86_indexed(X86Register base, X86Register index, unsigned scale,
                                     int32_t displacement) {
    return (X86Operand){
        .kind = X86_MEMORY, .base = base, .index = index, .scale = scale, .value = displacement};
}

static inline X86Operand x86_memory(X86Register base, int32_t displacement) {
    return x86_indexed(base, X86_NO_REGISTER, 0, displacement);
}

// symbol@modifier+addend(%rip)
static inline X86Operand x86_symbol(ObjSymbol symbol, X86Modifier modifier, int32_t addend) {
    X86Operand operand = x86_memory(X86_RIP, addend);
    operand.symbol = symbol;
    operand.modifier = modifier;
    return operand;
}

// The general form, for prefixes and more than two operands.
void x86_emit(Stream *stream, const X86Instruction *instruction);

// Whether the VEX form has an operand that the SSE form lacks.
bool x86_has_second_source(X86Opcode opcode);

// How many bytes operand `index` takes if it is in memory, or 0 if it cannot be.
unsigned x86_memory_width(X86Opcode opcode, unsigned size, unsigned vex_length, unsigned index);

// The quick form, all in registers. `code` is the opcode, plus the size shifted left by 16.
void x86_emit_pair(Stream *stream, uint32_t code, X86Operand first, X86Operand second);

static inline void x86_emit2(Stream *stream, X86Opcode opcode, unsigned size, X86Operand first,
                             X86Operand second) {
    x86_emit_pair(stream, opcode | size << 16, first, second);
}

static inline void x86_emit1(Stream *stream, X86Opcode opcode, unsigned size, X86Operand operand) {
    x86_emit2(stream, opcode, size, operand, (X86Operand){0});
}

static inline void x86_emit0(Stream *stream, X86Opcode opcode, unsigned size) {
    x86_emit1(stream, opcode, size, (X86Operand){0});
}

// A jump, as short as it can be, to a label or symbol.
void x86_jump(Stream *stream, X86Condition condition, ObjSymbol target);
// A call, which the linker sends through the PLT if need be.
void x86_call(Stream *stream, ObjSymbol target);
// Loads a symbol's address: with lea if it turns out to bind locally, else from the GOT.
void x86_load_address(Stream *stream, X86Register destination, ObjSymbol symbol);
// The general-dynamic sequence: calls __tls_get_addr, which leaves the variable's address in %rax.
void x86_call_tls_get_addr(Stream *stream, ObjSymbol variable);

// Appends an operand in AT&T syntax, for the text of an asm statement. `size` is the width of a
// register. A symbol in it is printed with the name that it has now; a bare label gets one.
void x86_format_operand(Stream *stream, Buffer *text, X86Operand operand, unsigned size);
// The register that `name` (with no '%') means at any width, or X86_NO_REGISTER.
X86Register x86_register_named(Str name);
unsigned x86_dwarf_register(X86Register reg);
