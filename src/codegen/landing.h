// The table that tells a personality routine where each call of a function lands when an exception
// comes out of it: the language-specific data area of the Itanium C++ ABI, with cleanups only.
#pragma once

#include "as/stream.h"

typedef struct {
    ObjSymbol start;
    ObjSymbol end;
    ObjSymbol landing;
} CallSite;

// Lasts for a file. It starts as zeros.
typedef struct {
    ObjSymbol function_start; // a label
    Vector(CallSite) sites;   // in order of address
    ObjSymbol personality;
    ObjSymbol personality_pointer; // a word that holds its address
} LandingTable;

// Writes the sites out and forgets them. The function's unwind entry must still be open.
void landing_emit_table(LandingTable *table, Stream *stream, ObjSymbol personality);
