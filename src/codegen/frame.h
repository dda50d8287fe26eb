// Where a function's slots live: the most used scalars in registers, for the whole of their scope,
// and the rest below the frame pointer, with room for temporaries after them.
#pragma once

#include "codegen/registers.h"
#include "ir/ir.h"

enum { FRAME_ALIGNMENT = 16, NOT_IN_REGISTER = 0xff };

typedef struct {
    int32_t offset; // from the frame pointer; zero until it is given a place
    uint8_t reg;    // or NOT_IN_REGISTER
    uint8_t wish;   // the register that it would like best, or NOT_IN_REGISTER
    // Aligned more than the frame is: it lies at the first aligned address from `offset` up.
    bool is_realigned;
} SlotHome;

// The registers that variables may have.
typedef struct {
    const RegisterSet *for_type; // indexed by IrType: which can hold it
    RegisterSet preserved;       // by calls; the function must save those that it uses
    RegisterSet clobbered;       // for scopes with no call
} VariableRegisters;

typedef struct {
    RegisterSet own;    // by the scope's variables
    RegisterSet inside; // by those of the scope and of all within it
    uint64_t size;
    uint64_t depth; // of its start below the frame pointer
    uint32_t alignment;
} ScopeUse;

typedef Vector(int32_t) OffsetList;

// Its arrays are used again for each function.
typedef struct {
    Vector(SlotHome) homes; // of each slot
    uint64_t size;          // so far, below the frame pointer
    OffsetList free[2];     // temporaries of 8 bytes, and large ones
    OffsetList released[2];
    uint32_t large_size; // 16 unless it is changed after frame_begin
    bool has_released;
    Vector(ScopeUse) scopes;
    Vector(uint64_t) candidates;
    Arena *arena;
} Frame;

// Starts on a function, none of whose slots has a home yet.
void frame_begin(Frame *frame, const IrFunction *function);
// Gives registers to the variables that repay it, and returns all that it gave.
RegisterSet frame_choose_registers(Frame *frame, const IrFunction *function,
                                   const VariableRegisters *registers);
// Whether the stack protector that the function has asks for a guard in its frame.
bool frame_needs_guard(const IrFunction *function);
// Places each slot that has no home yet, below `reserved` bytes. Whole words may be written to a
// block, and four bytes to any scalar. Slots of disjoint scopes share memory. Buffers lie highest,
// so that an overrun meets no other kind of slot.
void frame_lay_out(Frame *frame, const IrFunction *function, uint64_t reserved);

// Returns the offset of `size` more bytes, a multiple of 8, which are never used again.
int32_t frame_extend(Frame *frame, uint64_t size);
// Returns the offset of a temporary of 8 bytes or, if it is large, `large_size`.
int32_t frame_temporary(Frame *frame, bool is_large);
// Forgets all temporaries, and has the next lie below `size` bytes.
void frame_restart_temporaries(Frame *frame, uint64_t size);
// A released temporary keeps its contents until the next frame_recycle.
void frame_release(Frame *frame, int32_t offset, bool is_large);
void frame_recycle(Frame *frame);
