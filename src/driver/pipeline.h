// Feeding functions from the parser to lowering and code generation.
#pragma once

#include "lower/lower.h"

// Parses the whole file and lowers each function, in order. If `may_use_worker`, the lowering of a
// large file runs on a second thread, which has ended by the time this returns or gives up. What is
// parsed and lowered is the same either way.
void pipeline_run(Heap *heap, Parser *parser, Lowering *lowering, bool may_use_worker);
