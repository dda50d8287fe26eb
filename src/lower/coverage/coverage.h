// --coverage: what its files share. Each function's IR is seen as a graph of blocks and arcs. The
// graph goes into the .gcno notes, and some of its arcs get counters, which libgcov writes to the
// .gcda file; from the two, gcov works out the rest. The formats are those of gcc 12.
#pragma once

#include "lower/lowering.h"

enum { GCOV_VERSION = 'B' << 24 | '2' << 16 | '2' << 8 | '*' }; // 12.2
enum { GRAPH_ENTRY, GRAPH_EXIT };
enum { COUNTER_BYTES = 8 };

// As the notes have them.
enum {
    ARC_DERIVED = 1, // has no counter: its count follows from the others
    ARC_FAKE = 2,    // to the exit from a call, which may not return
    ARC_FALLS_THROUGH = 4,
};

// Where the counter of an arc can stand.
typedef enum {
    SITE_NONE,
    SITE_AFTER,  // after the instruction
    SITE_DETOUR, // on the way from the instruction to the arc's block
} SiteKind;

typedef struct {
    uint32_t to;
    uint8_t flags;
    uint8_t site; // a SiteKind
    IrValue instruction;
    uint32_t counter; // in the unit
} Arc;

typedef struct {
    Vector(Arc) arcs;
    Vector(Position) positions;
} Block;

typedef struct {
    Vector(Block) blocks;   // without those that cannot be reached
    uint32_t *label_blocks; // where each label leads, if it can be reached; for the function's time
    const Symbol *symbol;
    Position position;
    Position end;
    uint32_t first_counter;
    uint32_t counter_count;
} Graph;

struct Coverage {
    Vector(Graph) graphs;
    ObjSymbol counters;
    uint32_t counter_count;
};

// Finds the blocks and arcs of the function that has just been built.
Graph coverage_graph(Lowering *l, const Function *function);

// What ties a function's notes to its counts.
static inline uint32_t coverage_checksum(const Graph *graph) {
    return graph->blocks.count << 16 ^ graph->counter_count;
}

// Emits the counters, their description for libgcov, and the code that starts and stops it.
void coverage_emit_data(Lowering *l, const char *data_path, uint32_t stamp);
