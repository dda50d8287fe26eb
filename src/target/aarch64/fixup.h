// The fields of AArch64 instructions that a symbol can fill, for the emitter and the assembler.
#pragma once

#include "target/aarch64/instruction.h"

extern const ObjTarget a64_object;

typedef enum {
    A64_IN_NOTHING,
    // Those that hold a distance from the instruction.
    A64_IN_CALL,
    A64_IN_JUMP,
    A64_IN_BRANCH,
    A64_IN_TEST,
    A64_IN_LITERAL,
    A64_IN_ADR,
    // The rest.
    A64_IN_ADRP,
    A64_IN_ADD,
    A64_IN_MOVE, // movz or movn
    A64_IN_MOVK,
    A64_IN_ACCESS_1,
    A64_IN_ACCESS_2,
    A64_IN_ACCESS_4,
    A64_IN_ACCESS_8,
    A64_IN_ACCESS_16,
    A64_SLOT_COUNT
} A64Slot;

// The field of `word` that a symbol would fill.
A64Slot a64_slot_of(uint32_t word);

typedef struct {
    const char *name;
    uint8_t shift;
    uint8_t traits;
    uint16_t relocations[A64_SLOT_COUNT];
} A64ModifierFacts;

extern const A64ModifierFacts a64_modifiers[A64_MODIFIER_COUNT];

// A fix-up's modifier is zero in data. In an instruction it is one of these, or an A64Modifier plus
// A64_FIXUP_FIELD.
enum {
    A64_FIXUP_ADDRESS = 1, // either half of a64_load_address
    A64_FIXUP_FIELD,
};

// Records a fix-up for the instruction that comes next.
static inline void a64_fixup(Stream *stream, unsigned modifier, ObjValue value) {
    object_fixup(stream->object, stream->section, stream->section->data.length,
                 (FixupKind){.size = 4, .modifier = (uint8_t)modifier}, value, stream->position);
}

// Gives the instruction that comes next a relocation that only marks it for the linker.
void a64_mark_for_linker(Stream *stream, uint32_t relocation, ObjValue value);

// The `code` of a branch's stretch is how many bytes its long form adds after it.
enum { A64_LONG_BRANCH_EXTRA = 4 };

uint32_t a64_relocation_named(Str name);
