// Emission of tuned code for AArch64.
#pragma once

#include "codegen/quick/call.h"
#include "codegen/tuned/emit.h"
#include "target/aarch64/tuned.h"

// The immediate of a TUNED_SEQUENCE is one of these.
typedef void A64Writer(Emitter *e, MirInstruction *instruction);

// ---- emit_frame.c

// For EmissionTarget.
void a64_lay_out_frame(Emitter *e);
void a64_mark_entry(Emitter *e);
void a64_frame_state(Emitter *e, bool has_frame);
void a64_emit_prologue(Emitter *e);

// A TUNED_CALL or a TUNED_TAIL_CALL.
void a64_emit_call(Emitter *e, MirInstruction *instruction);
void a64_emit_return(Emitter *e);
// The memory at an offset in the frame.
A64Memory a64_emit_in_frame(const Emitter *e, int32_t offset);

// ---- emit_instruction.c

void a64_emit_instruction(Emitter *e, MirInstruction *instruction);
// The details' word with the registers of the operands in their fields.
uint32_t a64_word_with_registers(const Emitter *e, MirInstruction *instruction);

// ---- emit_control.c

// Writes an instruction that may change the flags, and forgets what they stood for.
void a64_emit_control(Emitter *e, MirInstruction *instruction);
