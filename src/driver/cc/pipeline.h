// Feeding functions from the parser to lowering and code generation.
#pragma once

#include "lower/lower.h"

// When the lowering of a large file runs on a second thread. WORKER_IF_HUGE is WORKER_IF_IDLE for a
// caller to whom a thread costs much more than its start.
typedef enum { WORKER_NEVER, WORKER_IF_HUGE, WORKER_IF_IDLE, WORKER_IF_LARGE } WorkerPolicy;

// Parses the whole file and lowers each function, in order. A second thread has ended by the time
// this returns or gives up. What is parsed and lowered is the same with it or without.
void pipeline_run(Heap *heap, Parser *parser, Lowering *lowering, WorkerPolicy policy,
                  size_t source_size);
