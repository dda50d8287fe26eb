// Moving bytes between values as memory would, least significant first.
#pragma once

#include "ir/ssa.h"

// The largest power of two that is no more than `size`, nor than 8.
static inline uint32_t bits_chunk(uint64_t size) {
    return 1U << (31 - __builtin_clz(MIN(size, 8)));
}

// These add their instructions before `before`. Bytes that a value gains are zeros.
static inline IrValue bits_convert(Ssa *ssa, IrValue before, IrValue value, IrType type) {
    IrType from = ssa_type(ssa, value);
    int64_t bits;
    if (from == type)
        return value;
    if (ssa_is_constant(ssa, value, &bits) && ir_types[type].size <= ir_types[from].size)
        return ssa_constant(ssa, type, bits, 0);
    if (ir_types[from].size == ir_types[type].size)
        return ssa_insert(ssa, before, IR_BITCAST, type, value, 0, 0);
    if (!ir_is_integer(from))
        value =
            ssa_insert(ssa, before, IR_BITCAST, ir_sized_integer(ir_types[from].size), value, 0, 0);
    IrType integer = ir_sized_integer(ir_types[type].size);
    value = ssa_insert(ssa, before, ssa_type(ssa, value) < integer ? IR_ZEXT : IR_TRUNCATE, integer,
                       value, 0, 0);
    return integer == type ? value : ssa_insert(ssa, before, IR_BITCAST, type, value, 0, 0);
}

static inline IrValue bits_shift(Ssa *ssa, IrValue before, IrOperation operation, IrValue integer,
                                 uint32_t bytes) {
    return bytes == 0 ? integer
                      : ssa_insert(ssa, before, operation, ssa_type(ssa, integer), integer,
                                   ssa_integer(ssa, IR_I32, (int64_t)8 * bytes), 0);
}

// What a load of `type` would find `offset` bytes into `value`.
static inline IrValue bits_extract(Ssa *ssa, IrValue before, IrValue value, uint32_t offset,
                                   IrType type) {
    if (offset != 0) {
        value =
            bits_convert(ssa, before, value, ir_sized_integer(ir_types[ssa_type(ssa, value)].size));
        value = bits_shift(ssa, before, IR_SHR, value, offset);
    }
    return bits_convert(ssa, before, value, type);
}

// A load or store before `before`, with the given tag.
static inline IrValue bits_load(Ssa *ssa, IrValue before, IrType type, IrValue address,
                                int64_t offset, uint32_t access) {
    IrValue load = ssa_insert(ssa, before, IR_LOAD, type, address, 0, (uint32_t)offset);
    ssa_links(ssa, load)->access = access;
    return load;
}

static inline void bits_store(Ssa *ssa, IrValue before, IrValue address, int64_t offset,
                              IrValue value, uint32_t access) {
    IrValue store = ssa_insert(ssa, before, IR_STORE, IR_VOID, address, value, (uint32_t)offset);
    ssa_links(ssa, store)->access = access;
}

static inline IrValue bits_address(Ssa *ssa, IrValue before, IrValue address, int64_t offset) {
    return offset == 0 ? address
                       : ssa_insert(ssa, before, IR_ADD, IR_POINTER, address,
                                    ssa_integer(ssa, IR_POINTER, offset), 0);
}

// The size of an IR_COPY or IR_ZERO.
static inline uint64_t bits_block_size(const Ssa *ssa, IrValue block) {
    return ir_block_size(&ssa->function, ssa_at(ssa, block));
}

// Adds an IR_COPY before `before`, or with no `from` an IR_ZERO.
static inline IrValue bits_block(Ssa *ssa, IrValue before, IrValue to, IrValue from,
                                 uint64_t size) {
    PUSH(ssa->function.arena, &ssa->function.wides, (IrWide){.low = size});
    return ssa_insert(ssa, before, from ? IR_COPY : IR_ZERO, IR_VOID, to, from,
                      ssa->function.wides.count - 1);
}

// Adds an IR_COPY or IR_ZERO for `size` of the bytes that `block` covers, from `offset` on.
static inline void bits_repeat_part(Ssa *ssa, IrValue block, int64_t offset, uint64_t size) {
    const IrInstruction *whole = ssa_at(ssa, block);
    IrValue to = bits_address(ssa, block, whole->a, offset);
    IrValue from = whole->operation == IR_COPY ? bits_address(ssa, block, whole->b, offset) : 0;
    IrValue part = bits_block(ssa, block, to, from, size);
    ssa_links(ssa, part)->access = ssa_links(ssa, block)->access;
}
