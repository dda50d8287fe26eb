// Emission for the tuned generator: machine IR with its registers goes into the stream. It works
// through the file's quick generator, whose labels are indexed by BlockId here.
#pragma once

#include "target/x86_64/tuned.h"

// The comparison of registers, or of a register and a number, that the flags stand for.
typedef struct {
    uint16_t opcode; // 0 if there is none
    uint8_t size;
    uint8_t first;
    uint8_t second;  // X86_NO_REGISTER for the number
    bool is_partial; // only the flags for zero and the sign are right
    int32_t number;
} Flags;

typedef struct {
    Quick *quick;
    Stream *stream;
    TunedFunction *tuned;
    Mir *mir;
    BlockId block; // whose code is being written
    BlockId next;  // in the layout, or NO_BLOCK

    Flags flags;
    bool are_flags_wanted;
    bool has_cleared;          // the result of the TUNED_SET that comes next
    const MirInstruction *end; // of the block
    Flags *inherited;          // by each block from its only predecessor

    // Offsets in the frame are from where the frame pointer is or would be.
    RegisterSet saved;    // by pushes, apart from a frame pointer
    int32_t depth;        // of the stack pointer, once the frame is open
    int32_t extension;    // how far the prologue lowers the stack pointer after its pushes
    int32_t spills;       // the offset of their area
    int32_t temporaries;  // the depth below which the quick generator's go
    ObjSymbol smashed;    // made when first needed
    bool has_frame;       // here
    bool describes_frame; // the unwind information says so of the stack pointer
    bool describes_saves; // and of the saved registers
} Emitter;

// The offset in the frame of an operand's slot.
static inline int32_t emit_slot_of(const Emitter *e, const MirOperand *operand) {
    return e->spills + (int32_t)e->mir->virtuals.items[operand->value].slot;
}

// ---- emit_frame.c

// Gives the slots and the spills their places.
void emit_lay_out_frame(Emitter *e);
// The memory at an offset in the frame.
X86Operand emit_in_frame(const Emitter *e, int32_t offset);
// Points %rbp at the frame, for the quick generator, unless it always does.
void emit_lend_frame_pointer(Emitter *e);
// Makes the unwind information right for a block that starts with the frame open, or not.
void emit_frame_state(Emitter *e, bool has_frame);
void emit_prologue(Emitter *e);
// All up to the instruction that leaves. May change %r11.
void emit_epilogue(Emitter *e);
// What follows the last block.
void emit_frame_end(Emitter *e);

// ---- emit_instruction.c

void emit_instruction(Emitter *e, MirInstruction *instruction);
// The machine's operands of an instruction, by their fields; and its tied operand.
X86Operand emit_gather(const Emitter *e, MirInstruction *instruction, X86Instruction *gathered);
X86Operand emit_place_of(const Emitter *e, const MirOperand *operand);

// `memory` has its registers and displacement so far.
X86Operand emit_anchored(const Emitter *e, const Details *details, X86Operand memory);

// ---- emit_asm.c

void emit_asm(Emitter *e, MirInstruction *instruction);

// ---- emit_control.c

// An opcode from TUNED_CALL on.
void emit_control(Emitter *e, MirInstruction *instruction);
// Jumps to a block unless it comes next.
void emit_jump(Emitter *e, BlockId block);
