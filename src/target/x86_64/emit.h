// Emission of tuned code for x86-64.
#pragma once

#include "codegen/tuned/emit.h"
#include "target/x86_64/tuned.h"

// ---- emit_frame.c

// Gives the slots and the spills their places.
void x86_lay_out_frame(Emitter *e);
// The memory at an offset in the frame.
X86Operand x86_emit_in_frame(const Emitter *e, int32_t offset);
// Points %rbp at the frame, for the quick generator, unless it always does.
void x86_emit_lend_frame_pointer(Emitter *e);
// Makes the unwind information right for a block that starts with the frame open, or not.
void x86_frame_state(Emitter *e, bool has_frame);
void x86_emit_prologue(Emitter *e);
// All up to the instruction that leaves. May change %r11.
void x86_emit_epilogue(Emitter *e);

// ---- emit_instruction.c

void x86_emit_instruction(Emitter *e, MirInstruction *instruction);
// The machine's operands of an instruction, by their fields; and its tied operand.
X86Operand x86_emit_gather(const Emitter *e, MirInstruction *instruction, X86Instruction *gathered);

// `memory` has its registers and displacement so far.
X86Operand x86_emit_anchored(const Emitter *e, const Details *details, X86Operand memory);

// ---- emit_control.c

// An opcode from TUNED_CALL on.
void x86_emit_control(Emitter *e, MirInstruction *instruction);
