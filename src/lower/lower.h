// Lowering: typed trees become IR, which goes straight to the code generator, and the file's
// static objects and symbols go into the stream. This is the one place that knows what C's
// constructs do. One thread at a time may use a Lowering, and it need not be the parser's.
#pragma once

#include "c/c.h"
#include "codegen/codegen.h"
#include "opt/options.h"

typedef struct Lowering Lowering;

typedef struct {
    bool counts;             // -fprofile-arcs
    bool writes_notes;       // -ftest-coverage
    bool is_atomic;          // -fprofile-update
    bool has_absolute_paths; // -fprofile-abs-path
} CoverageOptions;

typedef struct {
    bool function_sections;   // -ffunction-sections
    bool data_sections;       // -fdata-sections
    bool instruments;         // -finstrument-functions
    bool realigns_stack;      // -mstackrealign
    bool profiles;            // -pg
    bool zeros_in_data;       // -fno-zero-initialized-in-bss
    bool keeps_slots_apart;   // -fstack-reuse=none
    bool keeps_code_together; // -fno-reorder-functions
    unsigned function_alignment;
    uint8_t tls_model; // -ftls-model: a TlsChoice
    unsigned dwarf_version;
    StringList debug_prefix_maps; // -fdebug-prefix-map: "old=new"
    Buffer *ir_text;              // if not NULL, the IR of each function is printed here
    OptOptions opt;
    CoverageOptions coverage;
} LowerOptions;

static inline bool wants_coverage(const LowerOptions *options) {
    return options->coverage.counts || options->coverage.writes_notes;
}

// Allocates from the stream's arena and heap, reports to the stream's diagnostics, and makes its
// own code generator. Keeps `dialect`.
Lowering *lower_create(Stream *stream, const Dialect *dialect, const LowerOptions *options);

// Has the dialect's sanitizers at work in the unit `path`. From then on only the thread that
// preprocesses may lower.
void lower_enable_sanitizers(Lowering *lowering, Sources *sources, const char *path);

// Lowers a function and generates its code. The parser may go on meanwhile. The tree may be freed
// afterwards.
void lower_function(Lowering *lowering, const Function *function);

// Once parsing has ended with no error, and every function has been lowered: emits static objects,
// file-scope asm and the inline functions that are needed, and gives symbols their names and
// bindings. stream_finish comes next.
void lower_finish(Lowering *lowering, const Unit *unit);

// What debug information needs from outside the unit.
typedef struct {
    Sources *sources;
    Preprocessor *pp;
    const char *path;
    const char *directory; // in which the compiler runs
    Str producer;
} DebugInput;

// Writes the debug information that the dialect asks for, after lower_finish and on the thread
// that preprocessed.
void lower_describe(Lowering *lowering, const Unit *unit, const DebugInput *input);

typedef struct {
    Sources *sources;
    const char *directory; // in which the compiler runs
    const char *data_path; // where the program is to write its counts
} CoverageInput;

// Emits what the counters need, and returns the contents of the .gcno file. This too comes after
// lower_finish, on the thread that preprocessed.
Str lower_finish_coverage(Lowering *lowering, const CoverageInput *input);
