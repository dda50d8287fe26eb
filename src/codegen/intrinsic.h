// What can be wrong with an IR_INTRINSIC on any target.
#pragma once

#include "ir/ir.h"

// Returns the message for a request that lacks a feature or has an immediate out of range, or NULL.
const char *intrinsic_fault(Arena *arena, const FeatureTable *features, const IrIntrinsic *request);
// The message for one that names no instruction with such operands.
const char *intrinsic_misfit(Arena *arena, const IrIntrinsic *request);
