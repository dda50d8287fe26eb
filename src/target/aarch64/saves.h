// The saved registers and the frame record, for the prologues and epilogues of both generators.
#pragma once

#include "target/aarch64/quick.h"

// Saves registers from `memory` up, in pairs where it can, or with A64_LOADS restores them.
void a64_move_saved(Quick *quick, uint32_t direction, RegisterSet registers, A64Memory memory);
// Tells the unwinder that they lie from `offset` up, counted from the canonical frame address.
void a64_describe_saved(Stream *stream, RegisterSet registers, int64_t offset);
void a64_describe_restored(Stream *stream, RegisterSet registers);
// Pushes the frame record and points x29 at it; and the opposite, once sp is there again.
void a64_push_record(Stream *stream);
void a64_pop_record(Stream *stream);

#define RECORD_REGISTERS REGISTERS_FROM(A64_FP, A64_LR)
