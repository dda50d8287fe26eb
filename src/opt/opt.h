// The optimiser as lowering sees it: a file's functions go in, and those that turn out to be needed
// come back one at a time, ready to be emitted.
#pragma once

#include "codegen/codegen.h"
#include "ir/symbol.h"
#include "opt/options.h"

// When a definition goes into the object.
typedef enum { EMIT_NEVER, EMIT_IF_CALLED, EMIT_IF_USED, EMIT_ALWAYS } Emission;

// What the optimiser is told of a symbol besides its facts, and what it finds.
typedef struct {
    IrFunction *code;          // NULL unless it is a function whose body is here
    Vector(IrSymbol) mentions; // the addresses in its data, or what it is another name for
    Emission emission;
    unsigned restraints; // that the function asks for
    unsigned call_flags; // that its attributes give to each call of it
    bool is_local;       // nothing names it but the code and the mentions that are given here
    bool is_final;       // the code is what a call runs, and callers may rely on what it does
    bool is_opaque;      // the code is for the quick generator, as it stands
    bool is_label;
    bool never_returns;
    bool is_inline;
    bool must_be_inlined;
    bool refuses_inlining;
    bool flattens; // every call in it is to be inlined

    // The findings.
    bool is_used;        // by what is emitted, or it is emitted itself
    bool is_emitted;     // its definition is needed
    bool is_cold;        // it seldom runs
    Position first_call; // in what is emitted
} OptSymbol;

typedef struct {
    Arena *arena;
    const Dialect *dialect;
    const OptOptions *options;
    Buffer *text; // where the IR is printed, if it is; nothing is then emitted
    // With the contents of every object whose initial value is known. The optimiser finds which are
    // private, and which more are read-only.
    IrSymbols facts;
    IrLibrarySymbols library;
    OptSymbol *symbols;     // in step with the facts
    Vector(IrSymbol) order; // those that have code, as they are to be emitted
    // Called for each function that is emitted, in order, on one thread at a time but not always
    // the same one. `mir` is NULL for opaque code.
    void (*emit)(void *context, IrSymbol function, Mir *mir);
    void *context;
} OptUnit;

// Optimises and emits the functions, and fills in the findings. The result does not depend on the
// number of threads.
void opt_unit(OptUnit *unit);
