// Scalar replacement: split_plan.c cuts slots into pieces, and split.c makes variables of those.
#pragma once

#include "opt/pass.h"

typedef struct {
    uint32_t offset;
    uint8_t size;
    uint8_t type; // IrType
    IrSlot variable;
} Piece;

typedef struct Byte Byte;

// A slot whose address is used only to reach known bytes of it.
typedef struct {
    IrSlot slot;
    uint32_t size;
    int64_t strange_uses;
    uint8_t kinds; // of its uses: a bit for each UseKind
    bool is_in_many_blocks;
    BlockId block;
    Byte *bytes;
    Piece **pieces; // the one that each byte is in, or NULL if it stays in memory
    bool is_split;
} Aggregate;

// One end of an access. Without an aggregate, it is any other memory.
typedef struct {
    Aggregate *aggregate;
    int64_t offset;
} Spot;

typedef enum {
    USE_LOAD,
    USE_STORE,
    USE_COPY,
    USE_ZERO,
    USE_BEFORE, // the instruction needs the bytes in memory
    USE_AFTER,  // it leaves them there; with no instruction, the caller has
} UseKind;

typedef struct {
    IrValue instruction;
    UseKind kind;
    uint64_t size;
    Spot spot;
    Spot source;          // of a copy
    const IrShape *shape; // of what is passed
} Use;

typedef Vector(Use) UseList;

// Whether a value of this type cannot be taken apart as an integer can.
static inline bool is_rigid(IrType type) {
    return ir_types[type].size > 8 && type != IR_I128;
}

// Lists the uses of the slots that may be split, in order, and cuts those slots into pieces.
// Returns an empty list if none gains by it.
UseList split_plan(Optimizer *o);
