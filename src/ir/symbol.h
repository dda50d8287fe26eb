// What is known of a file's symbols once all of it has been read.
#pragma once

#include "ir/library.h"

// A word of constant data that holds an address.
typedef struct {
    uint64_t offset;
    IrSymbol symbol;
    int64_t addend;
} IrPointer;

// All zeros promises nothing.
typedef struct {
    Str name;
    bool is_function;
    bool is_direct;     // ends up in this very module, and cannot be preempted
    bool is_not_null;   // as a weak reference may be
    bool is_distinct;   // no other symbol names the same memory
    bool is_private;    // only this file's code reaches it, and never through a stored address
    bool is_never_read; // is private, and that code only stores to it
    bool is_read_only;  // nothing changes it while the program runs
    // What it holds is known: the bytes, then zeros up to its size, with the pointers laid over.
    bool has_contents;
    uint32_t alignment;
    uint64_t size; // of an object; 0 if that is unknown
    Str bytes;
    const IrPointer *pointers; // in order of offset
    uint32_t pointer_count;

    uint8_t size_arguments[2]; // from 1: those whose product is the size of what it returns
    const LibraryFunction
        *library;     // if it has such a name, and this file gives it no other meaning
    IrSymbol simpler; // see library_simpler_function; 0 if it may not be called
} IrSymbolFacts;

// The functions to which the optimiser adds calls, or 0 where it may not.
typedef struct {
    IrSymbol fill; // memset
    IrSymbol copy; // memcpy
    IrSymbol move; // memmove
    IrSymbol puts;
    IrSymbol putchar;
    IrSymbol fputs;
    IrSymbol fputc;
} IrLibrarySymbols;

// Indexed by IrSymbol.
typedef Vector(IrSymbolFacts) IrSymbols;

static inline const IrSymbolFacts *ir_symbol_facts(const IrSymbols *symbols, IrSymbol symbol) {
    static const IrSymbolFacts unknown;
    return symbol < symbols->count ? &symbols->items[symbol] : &unknown;
}
