// Make's pool of job slots: a pipe that holds one byte for each slot that is free. Every process
// has one slot without asking, and must return each byte that it takes.
#pragma once

#include "base/arena.h"

// Make closes a plain pipe for commands that are not recursive. kiln-make gives those, in this
// variable, a path by which Kiln's tools can open it all the same.
#define JOBSERVER_VARIABLE "KILN_JOBSERVER"

typedef struct {
    int reader; // does not block
    int writer;
} Jobserver;

// Joins the pool named by the value of --jobserver-auth, which is "READER,WRITER" or "fifo:PATH".
// Returns false if that is not an open pipe.
bool jobserver_join(Jobserver *pool, const char *name);
// Returns a byte that stands for a slot, or -1 if none is free.
int jobserver_take(const Jobserver *pool);
void jobserver_give(const Jobserver *pool, int token);

// Returns how many of `wanted` more threads may be started: all, unless the environment names a
// pool. Their slots go back when the heap's cleanups run.
unsigned jobserver_claim(Heap *heap, unsigned wanted);
