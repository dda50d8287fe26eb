// The inside of the work on a whole file.
//
// Functions take turns, callees first. One may learn from any whose turn comes before its own, and
// waits for that one if need be; of the others it knows only what was found before the turns began.
#pragma once

#include "base/thread.h"
#include "opt/opt.h"
#include "opt/pipeline.h"

enum { MOST_WEIGHED_PARAMETERS = 16, MOST_SAVINGS = 8 };

// Code that goes away when all of some parameters are constants.
typedef struct {
    uint16_t parameters;
    uint16_t size;
} Saving;

// What callers know of a function that has had its turn. Sizes are roughly in instructions.
typedef struct {
    unsigned call_flags;
    bool never_returns;
    uint64_t unused_parameters;             // a bit for each of the first 64
    uint8_t loans[MOST_WEIGHED_PARAMETERS]; // an IrLoan for each parameter
    const Ssa *body;                        // NULL if it is never inlined
    uint32_t size;
    uint64_t frame; // bytes of locals that are in memory
    float time;     // how many instructions a call may be expected to run
    uint32_t depth; // of large functions that have been inlined into one another in it
    Saving savings[MOST_SAVINGS];
    uint8_t accesses[MOST_WEIGHED_PARAMETERS]; // loads and stores that a parameter points right at
} Summary;

// A mention of a symbol in code that is ready to be emitted.
typedef struct {
    IrSymbol symbol;
    Position call; // NO_POSITION unless it is called
} Need;

// What is worked out about one symbol.
typedef struct {
    // From the code as it was lowered.
    bool is_reached; // from what is always emitted
    bool is_exposed; // its address may go where it cannot be followed
    bool is_read;
    bool is_written;
    bool is_in_data;
    bool is_named;            // by some code or data
    Vector(IrSymbol) callees; // and the functions that it names
    uint32_t call_count;
    IrSymbol caller;          // if it has only one
    IrInstruction *arguments; // what all calls pass for each parameter; IR_NOTHING if they differ
    uint32_t turn;            // from 1; 0 if it has none

    bool has_had_turn;
    Summary summary;
    const Ssa *result; // after the late passes
    Vector(Need) needs;
} Entity;

// A function's memory while it is worked on.
typedef struct {
    _Alignas(64) Arena arena;
    Ssa ssa;
    Dialect dialect;
    // The long arrays, which outlast each function.
    IrInstruction *instructions;
    SsaLinks *links;
    BasicBlock *blocks;
    uint32_t room;
} Workspace;

typedef struct {
    Workspace space;
    Arena scratch;
    Arena kept;
    Optimizer optimizer;
} OptThread;

typedef struct Program {
    OptUnit *unit;
    Entity *entities; // in step with the symbols
    Vector(IrSymbol) turns;
    size_t instruction_count; // in the functions that have turns
    size_t longest;           // of those
    bool has_flattening;
    OptThread *threads;
    unsigned thread_count;
    pthread_mutex_t lock;
    pthread_cond_t has_changed;
} Program;

// The symbol that a call names, or 0.
static inline IrSymbol opt_callee(const IrFunction *function, const IrInstruction *call) {
    const IrInstruction *address = &function->instructions.items[call->a];
    return address->operation == IR_SYMBOL_ADDRESS ? address->a : 0;
}

// The symbol is 0 if the instruction needs none.
static inline Need opt_need_of(const IrFunction *function, const IrInstruction *at) {
    if (at->operation == IR_SYMBOL_ADDRESS || at->operation == IR_THREAD_ADDRESS)
        return (Need){at->a, NO_POSITION};
    return (Need){at->operation == IR_CALL ? opt_callee(function, at) : 0, at->position};
}

// Whether every call of a function is one that has been counted.
static inline bool opt_knows_all_calls(const Program *program, IrSymbol function) {
    return program->unit->symbols[function].is_final && !program->entities[function].is_exposed;
}

static inline bool opt_is_called_once(const Program *program, IrSymbol function) {
    return opt_knows_all_calls(program, function) && program->entities[function].call_count == 1;
}

// ---- unit_survey.c

// Reads the code that can be reached, for the call graph and for the facts that are still missing.
void opt_survey(Program *program);
// Whether a call passes and receives what the function's definition expects.
bool opt_call_fits(const IrFunction *caller, const IrInstruction *call, const IrFunction *callee);

// ---- unit_order.c

// Gives the functions their turns, and then finds those that only cold ones call.
void opt_order_turns(Program *program);

// ---- unit.c

// What `caller` may know of `callee`, or NULL. Waits for the callee's turn to end.
const Summary *opt_summary_for(Program *program, IrSymbol caller, IrSymbol callee);
// Empties a workspace for `function`, and gives it that function's dialect.
void opt_prepare_workspace(const Program *program, Workspace *space, Arena *scratch,
                           IrSymbol function);

// ---- unit_emit.c

// Generates code for the functions that are emitted, on the threads of `team`.
void opt_emit_functions(Program *program, Team *team);

// ---- unit_calls.c

// Replaces the parameters for which every caller passes the same constant.
Pass opt_bind_parameters;
// Tells each direct call what is known of its callee.
Pass opt_inform_calls;
// Sets the summary's flags, and says whether the function returns and which parameters it uses.
void opt_infer_effects(Optimizer *o, Summary *summary);

// ---- inline_size.c, inline_choice.c, inline_self.c, inline.c

// The size of a tidy function, and the bytes that its locals take.
uint32_t opt_size_of(const Ssa *ssa, uint64_t *frame);
// Whether the code would mean something else in another call's frame.
bool opt_needs_own_frame(const Program *program, const Ssa *ssa);
// Fills in the part of the summary that the inliner weighs, and returns whether any call of the
// function may come to be inlined.
bool opt_weigh_for_inlining(const Optimizer *o, Summary *summary);
// The most by which inlining a function may ever grow a caller, unless it is the only one.
uint32_t opt_largest_growth(const Program *program, IrSymbol callee);
// Inlines the calls that are worth it.
Pass opt_inline_calls;
// Inlines a few levels of a small function that calls only itself.
Pass opt_inline_self;
// Puts a copy of `callee` in place of a call that fits it. Takes time for all that follows the call
// in its block.
void opt_inline(Optimizer *o, IrValue call, const Ssa *callee);
