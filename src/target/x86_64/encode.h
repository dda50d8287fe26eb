// The encoder, as the assembler uses it: with every choice that assembly text can spell out.
#pragma once

#include "target/x86_64/numbers.h"
#include "target/x86_64/table.h"

// The modifiers of fix-ups that no text spells.
enum {
    FIXUP_BRANCH = X86_MODIFIER_COUNT, // through the PLT, unless the target turns out local
    FIXUP_GOT_LOAD,                    // a load from the GOT that the linker may rewrite
    FIXUP_GOT_LOAD_REX,
    FIXUP_ADDRESS, // in a lea, which becomes a load from the GOT unless the symbol binds locally
    FIXUP_MODIFIER_COUNT
};

// Prefixes are written in this order.
typedef enum {
    SLOT_SEGMENT,
    SLOT_ADDRESS,
    SLOT_DATA,
    SLOT_REPEAT,
    SLOT_LOCK,
    SLOT_REX,
    SLOT_COUNT
} PrefixSlot;

typedef enum { FORM_LEGACY, FORM_MMX, FORM_VEX, FORM_EVEX } X86Form;

typedef struct {
    uint8_t prefixes[SLOT_COUNT]; // zero for none
    uint8_t form;
    uint8_t length;            // of a vector, in bytes
    uint8_t displacement_size; // 1 or 4 if one was asked for
    bool wants_long_vex;
    uint8_t mask; // the number of a mask register
    bool zeroes;
    bool broadcasts;
    bool suppresses_exceptions;
    uint8_t rounding; // the mode, with `suppresses_exceptions`
} X86Options;

extern const uint8_t x86_segment_prefixes[X86_SEGMENT_GS + 1];

// Appends an instruction. There is an operand for each pattern that the row has in this form.
void x86_encode(Stream *stream, const X86Row *row, unsigned size, const X86Operand *operands,
                const X86Options *options);

// The size of the element that a row can broadcast, or zero.
static inline unsigned broadcast_bytes(const X86Row *row) {
    return row->flags & B64 ? 8 : row->flags & B32 ? 4 : row->flags & B16 ? 2 : 0;
}

// Writes the opcode of the long form of a branch whose short form has `code`; returns its length.
unsigned x86_write_long_branch_opcode(uint8_t *place, unsigned code);

static inline bool x86_is_got(const SymbolDetails *details) {
    return details && str_equal(details->name, STR("_GLOBAL_OFFSET_TABLE_"));
}

extern const ObjTarget x86_object;
extern const char *const x86_modifier_names[X86_MODIFIER_COUNT];
uint32_t x86_relocation_named(Str name);
