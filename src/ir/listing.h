// A function's text with the source position of each instruction, for one who watches it change.
#pragma once

#include "ir/ssa.h"

typedef struct {
    size_t offset; // of an instruction's line in the text
    Position position;
} IrMark;

typedef Vector(IrMark) IrMarks;

typedef struct {
    IrSymbol symbol;
    Str name;
    Position position; // somewhere in its definition
    Buffer text;
    IrMarks marks;
} IrListing;

// Is shown each function once it is lowered, and after each pass. The compile must have one thread.
typedef struct IrWatcher {
    Arena scratch; // holds the listing, until `see` returns
    void (*see)(struct IrWatcher *watcher, const char *pass, const IrListing *listing);
} IrWatcher;

COLD void ir_show(const IrFunction *function, IrWatcher *watcher,
                  Str (*symbol_name)(void *, IrSymbol), void *context);
COLD void ssa_show(const Ssa *ssa, IrWatcher *watcher, const char *pass);
